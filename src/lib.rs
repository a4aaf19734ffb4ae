#![doc = include_str!("../README.md")]
#![cfg_attr(docsrs, feature(doc_cfg))]

mod block;
mod decimal;
mod error;
mod infer;
mod kernel;
mod layout;
mod pattern;
mod quality;
mod read;
mod sample;
mod source;
pub mod spec;
mod table;
mod tag;
mod template;
mod timestamp;
mod token;
mod value;

pub use error::{Error, ErrorKind, Result};
pub use read::{Decoder, Parser, Reader};
pub use sample::{Batch, Quality, Sample, SampleRef, Samples, Summary, Tag, TagId, Timestamp, Value, ValueKind};
#[doc(no_inline)]
pub use spec::Spec;
