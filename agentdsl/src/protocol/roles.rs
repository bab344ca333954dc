//! The roles that an agent plays.

pub(crate) struct Roles<A>(std::marker::PhantomData<fn(A)>);

impl<A> Default for Roles<A> {
    fn default() -> Self {
        Self(std::marker::PhantomData)
    }
}
