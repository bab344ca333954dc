//! The eight ways in which two regions can stand to each other.

use std::fmt;

/// A relation of RCC-8. Exactly one holds between any two regions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Relation {
    /// They are apart.
    Dc,
    /// They touch, as two rooms with no wall between.
    Ec,
    /// They overlap in part, as a room and its door.
    Po,
    /// They are the same.
    Eq,
    /// The first is in the second, and touches its edge.
    Tpp,
    /// The first is in the second, and clear of its edge.
    Ntpp,
    /// The inverse of `Tpp`.
    Tppi,
    /// The inverse of `Ntpp`.
    Ntppi,
}

impl Relation {
    /// All eight.
    pub const ALL: [Self; 8] =
        [Self::Dc, Self::Ec, Self::Po, Self::Eq, Self::Tpp, Self::Ntpp, Self::Tppi, Self::Ntppi];

    pub(super) fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|relation| relation.name().eq_ignore_ascii_case(name))
    }

    fn name(self) -> &'static str {
        ["dc", "ec", "po", "eq", "tpp", "ntpp", "tppi", "ntppi"][self as usize]
    }
}

impl fmt::Display for Relation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}
