//! What beliefs are about.

use std::hash::Hash;

pub trait Key: Clone + Eq + Hash {
    /// What the names of its rows end with.
    const SUFFIX: &str;

    fn numbered(number: u64) -> Self;
}

impl Key for u64 {
    const SUFFIX: &str = "";

    fn numbered(number: u64) -> Self {
        number
    }
}

impl Key for String {
    const SUFFIX: &str = "/string";

    fn numbered(number: u64) -> Self {
        format!("warehouse-{number:08}")
    }
}

/// Defines `rows` from a macro that defines `rows` for one type, named `K`. An agent has no type
/// parameters, so each type of key needs agents of its own.
macro_rules! rows_for_each_key {
    ($define:ident) => {
        mod integer {
            use super::*;
            type K = u64;
            $define!();
        }

        mod string {
            use super::*;
            type K = String;
            $define!();
        }

        pub fn rows(size: Size) -> Vec<Row> {
            integer::rows(size).into_iter().chain(string::rows(size)).collect()
        }
    };
}
pub(super) use rows_for_each_key;
