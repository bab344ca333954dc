//! How large the workloads are.

use std::str::FromStr;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Size {
    /// Just enough to check the results in a debug build.
    Smoke,
    Small,
    Standard,
    Large,
}

impl Size {
    /// Scales a quantity that is given at the standard size.
    pub fn of(self, standard: u64) -> u64 {
        match self {
            Self::Smoke => standard.div_ceil(100),
            Self::Small => standard.div_ceil(10),
            Self::Standard => standard,
            Self::Large => standard * 10,
        }
    }

    /// A quantity that only a smoke run changes.
    pub fn fixed(self, quantity: u64) -> u64 {
        if self == Self::Smoke { self.of(quantity) } else { quantity }
    }
}

impl FromStr for Size {
    type Err = ();

    fn from_str(scale: &str) -> Result<Self, ()> {
        match scale {
            "1" => Ok(Self::Small),
            "10" => Ok(Self::Standard),
            "100" => Ok(Self::Large),
            _ => Err(()),
        }
    }
}
