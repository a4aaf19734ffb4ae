//! The manual. Its examples are compiled and run with the tests.

// Rustdoc takes the first definition of a link, so the files in `manual/` replace those that lead to Markdown files.

#[doc = concat!(include_str!("manual/page-links.md"), include_str!("../docs/tutorial.md"))]
pub mod tutorial {}

#[doc = include_str!("../docs/spec.md")]
pub mod spec {}

#[doc = concat!(include_str!("manual/page-links.md"), include_str!("../docs/cookbook.md"))]
pub mod cookbook {}

#[doc = concat!(include_str!("manual/page-links.md"), include_str!("../docs/dialects.md"))]
pub mod dialects {}

#[doc = concat!(include_str!("manual/page-links.md"), include_str!("../docs/sources.md"))]
pub mod sources {}

#[doc = include_str!("../docs/writing.md")]
pub mod writing {}

#[doc = concat!(include_str!("manual/page-links.md"), include_str!("../docs/migrating.md"))]
pub mod migrating {}

#[cfg(feature = "canary")]
#[doc = include_str!("../docs/canary.md")]
pub mod canary {}

#[cfg(feature = "collect")]
#[doc = include_str!("../docs/collector.md")]
pub mod collector {}

#[cfg(feature = "atsd")]
#[doc = include_str!("../docs/atsd.md")]
pub mod atsd {}

#[doc = concat!(include_str!("manual/page-links.md"), include_str!("../docs/errors.md"))]
pub mod errors {}

#[doc = concat!(include_str!("../docs/performance.md"), "\n", include_str!("../docs/performance.svg"))]
pub mod performance {}

#[doc = include_str!("../docs/architecture.md")]
pub mod architecture {}
