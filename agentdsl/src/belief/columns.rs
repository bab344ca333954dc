//! A fact is a tuple. This is what the stores need to know about tuples of each length.

use std::hash::{BuildHasher, Hash, Hasher};
use std::sync::LazyLock;

use foldhash::fast::RandomState;

use super::argument::{Term, hash_term};
use crate::Peer;

/// One bit for each column.
pub(crate) type Mask = u16;

/// The columns that a query has values for, and the hash of those values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Probe {
    pub(crate) mask: Mask,
    pub(crate) hash: u64,
}

impl Probe {
    pub(crate) const ALL: Self = Self { mask: 0, hash: 0 };
}

/// Seeded at random, because keys may come from a network. No order ever depends on a hash.
#[inline]
pub(crate) fn hasher() -> impl Hasher {
    static SEED: LazyLock<RandomState> = LazyLock::new(RandomState::default);
    SEED.build_hasher()
}

pub(crate) fn hash_one(value: &(impl Hash + ?Sized)) -> u64 {
    let mut hasher = hasher();
    value.hash(&mut hasher);
    hasher.finish()
}

/// Every column is part of the key.
#[derive(Debug)]
pub struct Set;

/// The last column is a value, and the others are its key.
#[derive(Debug)]
pub struct Map;

/// Which columns of `Row` are its key: [`Set`] or [`Map`].
pub trait Shape<Row> {
    /// The key columns.
    const KEY: Mask;

    /// Hashes some key columns.
    fn hash(row: &Row, mask: Mask) -> u64;

    /// Whether two rows have the same key.
    fn same_key(a: &Row, b: &Row) -> bool;

    /// Whether two rows with the same key are the same.
    fn same_value(_a: &Row, _b: &Row) -> bool {
        true
    }

    /// Finds the rows with this row's key.
    #[inline]
    fn probe(row: &Row) -> Probe {
        Probe { mask: Self::KEY, hash: Self::hash(row, Self::KEY) }
    }
}

/// The arguments of an atom: one [`Term`] for each column.
#[diagnostic::on_unimplemented(
    message = "wrong number of arguments for this belief",
    label = "its arguments are `{Row}`"
)]
pub trait Pattern<Row, S> {
    /// Finds the rows that may match.
    fn probe(&self) -> Probe;

    /// Whether a row does.
    fn matches(&self, row: &Row) -> bool;
}

/// A rule's fact, part of which a query may ask for.
pub trait Derivable: Clone + Eq + Hash + Send + 'static {
    /// An `Option` for each column.
    type Want: Clone + Default + Eq + Hash + Send;

    /// Asks for the facts that agree with this one in the columns of `mask`.
    fn want(&self, mask: Mask) -> Self::Want;

    /// Forgets the values outside `mask`.
    fn narrow(want: &Self::Want, mask: Mask) -> Self::Want;

    /// Whether this fact is one of those wanted.
    fn fits(&self, want: &Self::Want) -> bool;
}

/// A pattern that can be kept.
pub trait Wants<Row: Derivable>: Pattern<Row, Set> {
    /// Copies the values that it asks for.
    fn to_want(&self) -> Row::Want;
}

/// A fact that can be stored together with who told it.
pub trait Sourced: Sized {
    /// The source, and then the fact's columns.
    type With: Clone + PartialEq;

    /// Puts the source in front.
    fn with(self, source: Peer) -> Self::With;

    /// Takes it off again.
    fn split(with: Self::With) -> (Peer, Self);

    /// Whether `with` is this fact, from anyone.
    fn is(&self, with: &Self::With) -> bool;
}

/// `keys` are the key columns, and `value` is the one after them, if there is one.
macro_rules! shape {
    ($shape:ident: $($key:ident $term:ident $i:tt)* $(; $value:ident $value_term:ident $j:tt)?) => {
        #[allow(unused_variables, unused_mut, reason = "a flag has no columns")]
        impl<$($key: Eq + Hash,)* $($value: PartialEq)?> Shape<($($key,)* $($value,)?)> for $shape {
            const KEY: Mask = 0 $(| 1 << $i)*;

            #[inline]
            fn hash(row: &($($key,)* $($value,)?), mask: Mask) -> u64 {
                let mut hasher = hasher();
                $(if mask & (1 << $i) != 0 { row.$i.hash(&mut hasher); })*
                hasher.finish()
            }

            #[inline]
            fn same_key(a: &($($key,)* $($value,)?), b: &($($key,)* $($value,)?)) -> bool {
                true $(&& a.$i == b.$i)*
            }

            #[inline]
            fn same_value(a: &($($key,)* $($value,)?), b: &($($key,)* $($value,)?)) -> bool {
                true $(&& a.$j == b.$j)?
            }
        }

        #[allow(unused_variables, unused_mut, reason = "a flag has no columns")]
        impl<$($key, $term: Term<$key, Wanted: Hash>,)* $($value, $value_term: Term<$value>)?>
            Pattern<($($key,)* $($value,)?), $shape> for ($($term,)* $($value_term,)?)
        {
            #[inline]
            fn probe(&self) -> Probe {
                if true $(&& self.$i.wanted().is_none())* {
                    return Probe::ALL;
                }
                let mut hasher = hasher();
                let mask = 0 $(| Mask::from(hash_term(&self.$i, &mut hasher)) << $i)*;
                Probe { mask, hash: hasher.finish() }
            }

            #[inline]
            fn matches(&self, row: &($($key,)* $($value,)?)) -> bool {
                true $(&& self.$i.matches(&row.$i))* $(&& self.$j.matches(&row.$j))?
            }
        }
    };
}

macro_rules! tuples {
    ([$($column:ident $term:ident $i:tt $after:tt)*] $($next:ident $next_term:ident $j:tt $k:tt $($rest:tt)*)?) => {
        shape!(Set: $($column $term $i)*);

        #[allow(unused_variables, clippy::unused_unit, reason = "a flag has no columns")]
        impl<$($column: Clone + Eq + Hash + Send + 'static),*> Derivable for ($($column,)*) {
            type Want = ($(Option<$column>,)*);

            #[inline]
            fn want(&self, mask: Mask) -> Self::Want {
                ($((mask & (1 << $i) != 0).then(|| self.$i.clone()),)*)
            }

            fn narrow(want: &Self::Want, mask: Mask) -> Self::Want {
                ($(want.$i.as_ref().filter(|_| mask & (1 << $i) != 0).cloned(),)*)
            }

            #[inline]
            fn fits(&self, want: &Self::Want) -> bool {
                true $(&& want.$i.as_ref().is_none_or(|wanted| *wanted == self.$i))*
            }
        }

        #[allow(clippy::unused_unit, reason = "a flag has no columns")]
        impl<$($column: Clone + Eq + Hash + Send + 'static, $term: Term<$column, Wanted: Hash>),*>
            Wants<($($column,)*)> for ($($term,)*)
        {
            fn to_want(&self) -> ($(Option<$column>,)*) {
                ($(self.$i.to_value(),)*)
            }
        }

        #[allow(unused_variables, reason = "a flag has no columns")]
        impl<$($column: Clone + PartialEq),*> Sourced for ($($column,)*) {
            type With = (Peer, $($column,)*);

            fn with(self, source: Peer) -> Self::With {
                (source, $(self.$i,)*)
            }

            fn split(with: Self::With) -> (Peer, Self) {
                (with.0, ($(with.$after,)*))
            }

            fn is(&self, with: &Self::With) -> bool {
                true $(&& self.$i == with.$after)*
            }
        }

        tuples!(@longer [$($column $term $i $after)*] $($next $next_term $j $k $($rest)*)?);
    };
    (@longer [$($done:tt)*]) => {};
    (@longer [$($column:ident $term:ident $i:tt $after:tt)*] $next:ident $next_term:ident $j:tt $k:tt $($rest:tt)*) => {
        shape!(Map: $($column $term $i)*; $next $next_term $j);
        tuples!([$($column $term $i $after)* $next $next_term $j $k] $($rest)*);
    };
}

// Eight columns for users, and one more for a source.
tuples!([] A P0 0 1  B P1 1 2  C P2 2 3  D P3 3 4  E P4 4 5  F P5 5 6  G P6 6 7  H P7 7 8  I P8 8 9);
