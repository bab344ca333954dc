//! Shows a value through `Debug` if its type has it, and otherwise as the type's name.
//!
//! Generated code writes `(&Show(&value)).debug()`. Method lookup tries [`WithDebug`] first, and
//! reaches [`WithoutDebug`] only by taking one more reference.

use std::any::type_name;
use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};

/// The value to show.
pub struct Show<'a, T>(pub &'a T);

/// The first choice.
pub trait WithDebug<'a> {
    /// The value itself.
    fn debug(&self) -> &'a dyn fmt::Debug;
}

/// The fallback.
pub trait WithoutDebug<'a> {
    /// The name of the value's type.
    fn debug(&self) -> TypeName;
}

impl<'a, T: fmt::Debug> WithDebug<'a> for Show<'a, T> {
    fn debug(&self) -> &'a dyn fmt::Debug {
        self.0
    }
}

impl<'a, T> WithoutDebug<'a> for &Show<'a, T> {
    fn debug(&self) -> TypeName {
        TypeName::of::<T>()
    }
}

/// The most bytes of a value's text that are kept.
const LONGEST: usize = 1024;

/// A value's text. A long one is cut, and the rest of it is never made.
#[must_use]
pub fn shown(value: &dyn fmt::Debug) -> String {
    struct Limited(String);

    impl fmt::Write for Limited {
        fn write_str(&mut self, text: &str) -> fmt::Result {
            let fits = text.floor_char_boundary(LONGEST - self.0.len());
            self.0.push_str(&text[..fits]);
            if fits == text.len() { Ok(()) } else { Err(fmt::Error) }
        }
    }

    let mut text = Limited(String::new());
    // A panic has been printed by the hook. Being looked at must not end an agent.
    let write = AssertUnwindSafe(|| fmt::write(&mut text, format_args!("{value:?}")));
    if !matches!(catch_unwind(write), Ok(Ok(()))) {
        text.0.push('…');
    }
    text.0
}

/// A fact as it is written in a query.
#[must_use]
pub fn shown_fact(name: &str, columns: &[&dyn fmt::Debug]) -> String {
    shown(&fmt::from_fn(|f| {
        columns.iter().fold(&mut f.debug_tuple(name), |tuple, it| tuple.field(it)).finish()
    }))
}

/// Prints a type's name as its user would write it, without module paths.
#[derive(Clone, Copy)]
pub struct TypeName(&'static str);

impl TypeName {
    pub(crate) fn of<T: ?Sized>() -> Self {
        Self(type_name::<T>())
    }
}

impl fmt::Display for TypeName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0
            .split_inclusive(|c: char| "<>()[],&; ".contains(c))
            .try_for_each(|path| f.write_str(path.rsplit("::").next().unwrap_or(path)))
    }
}

impl fmt::Debug for TypeName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// Gives types whose contents are nobody's business a `Debug` that prints their name.
macro_rules! opaque_debug {
    ($($name:ident $(<$($param:ident $(: $bound:path)?),*>)?),* $(,)?) => {$(
        impl $(<$($param $(: $bound)?),*>)? std::fmt::Debug for $name $(<$($param),*>)? {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.debug_struct(stringify!($name)).finish_non_exhaustive()
            }
        }
    )*};
}
pub(crate) use opaque_debug;

impl<T> fmt::Debug for Show<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        TypeName::of::<T>().fmt(f)
    }
}
