//! What may stand as an argument of a belief or a goal: a `T`, a `&T`, or a `&str` for a `String`.

use std::hash::{Hash, Hasher};

/// Something that gives a `T` to store.
#[diagnostic::on_unimplemented(
    message = "mismatched types: expected `{T}`",
    label = "this argument is declared as `{T}`"
)]
pub trait Argument<T> {
    /// The value, cloned if it was borrowed.
    fn into_value(self) -> T;
}

#[diagnostic::do_not_recommend]
impl<T: Clone> Argument<T> for &T {
    #[inline]
    fn into_value(self) -> T {
        self.clone()
    }
}

#[diagnostic::do_not_recommend]
impl<T: Clone> Argument<T> for &&T {
    #[inline]
    fn into_value(self) -> T {
        (*self).clone()
    }
}

#[diagnostic::do_not_recommend]
impl Argument<String> for &&str {
    fn into_value(self) -> String {
        (*self).to_owned()
    }
}

/// Copies a borrowed argument. It takes only a reference, or clippy would tell users to remove
/// the `&` that the macro wrote.
#[inline]
pub fn value<'a, T, A: ?Sized>(argument: &'a A) -> T
where
    &'a A: Argument<T>,
{
    argument.into_value()
}

/// A value that a declaration gives for a `T`: a `T`, or a `&str` for a `String`.
#[diagnostic::on_unimplemented(
    message = "mismatched types: expected `{T}`, found `{Self}`",
    label = "this argument is declared as `{T}`"
)]
pub trait Given<T> {
    /// The value.
    fn into_given(self) -> T;
}

#[diagnostic::do_not_recommend]
impl<T> Given<T> for T {
    #[inline]
    fn into_given(self) -> T {
        self
    }
}

#[diagnostic::do_not_recommend]
impl Given<String> for &str {
    fn into_given(self) -> String {
        self.to_owned()
    }
}

/// Converts a given value.
#[inline]
pub fn initial<T>(given: impl Given<T>) -> T {
    given.into_given()
}

/// `_`, or a variable that the atom binds.
#[derive(Clone, Copy, Debug)]
pub struct Any;

/// What a query says about a column of type `T`.
#[diagnostic::on_unimplemented(
    message = "mismatched types: expected `{T}`",
    label = "this argument is declared as `{T}`"
)]
pub trait Term<T> {
    /// The value that the column must have, in a form that hashes as the column does.
    type Wanted: ?Sized;

    /// `None` matches anything.
    fn wanted(&self) -> Option<&Self::Wanted>;

    /// Whether a column's value fits.
    fn matches(&self, value: &T) -> bool;

    /// An owned copy of what is wanted.
    fn to_value(&self) -> Option<T>;
}

/// Feeds a key column's wanted value to `hasher`, and says whether there is one.
#[inline]
pub(crate) fn hash_term<T, P: Term<T>>(term: &P, hasher: &mut impl Hasher) -> bool
where
    P::Wanted: Hash,
{
    term.wanted().inspect(|wanted| wanted.hash(hasher)).is_some()
}

#[diagnostic::do_not_recommend]
impl<T> Term<T> for Any {
    type Wanted = ();

    #[inline]
    fn wanted(&self) -> Option<&()> {
        None
    }

    #[inline]
    fn matches(&self, _: &T) -> bool {
        true
    }

    fn to_value(&self) -> Option<T> {
        None
    }
}

macro_rules! terms {
    ($([$($generics:tt)*] $term:ty => $column:ty, $wanted:ty, |$it:ident| $get:expr;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> Term<$column> for $term {
            type Wanted = $wanted;

            #[inline]
            fn wanted(&self) -> Option<&$wanted> {
                let $it = self;
                $get
            }

            #[inline]
            fn matches(&self, value: &$column) -> bool {
                Term::<$column>::wanted(self).is_none_or(|wanted| wanted == value)
            }

            fn to_value(&self) -> Option<$column> {
                Term::<$column>::wanted(self).map(ToOwned::to_owned)
            }
        }
    )*};
}

terms! {
    [T: Clone + PartialEq] &T => T, T, |it| Some(*it);
    [T: Clone + PartialEq] &&T => T, T, |it| Some(**it);
    [T: Clone + PartialEq] Option<&T> => T, T, |it| *it;
    [] &&str => String, str, |it| Some(**it);
}
