use std::fmt;

use serde::{Deserialize, Serialize};

/// How far a sample can be trusted, as an OPC DA code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Quality(u16);

impl Quality {
    /// Code 192.
    pub const GOOD: Self = Self(192);
    /// Code 64.
    pub const UNCERTAIN: Self = Self(64);
    /// Code 0.
    pub const BAD: Self = Self(0);
    /// Code 32768: the sample has no value.
    pub const NO_DATA: Self = Self(32768);

    /// The quality with this code.
    #[inline]
    pub const fn from_code(code: u16) -> Self {
        Self(code)
    }

    /// The code.
    #[inline]
    pub const fn code(self) -> u16 {
        self.0
    }

    /// Whether the code's two quality bits say good, whatever its substatus.
    #[inline]
    pub const fn is_good(self) -> bool {
        self.0 & Self::GOOD.0 == Self::GOOD.0
    }
}

impl fmt::Display for Quality {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::GOOD => f.pad("good"),
            Self::UNCERTAIN => f.pad("uncertain"),
            Self::BAD => f.pad("bad"),
            Self::NO_DATA => f.pad("no data"),
            Self(code) => code.fmt(f),
        }
    }
}
