//! Shows what an agent marks `#[remote]` or `#[endpoint]` to the code that puts it on a network.
//!
//! The bounds are the visitor's, so they bind only the agents that are visited.

/// An agent whose every `#[remote]` item can be shown to `V`.
pub trait VisitRemote<V> {
    /// Shows them.
    fn visit(visitor: &mut V);
}

/// An agent whose every `#[endpoint]` can be shown to `V`.
pub trait VisitEndpoints<V> {
    /// Shows them.
    fn visit(visitor: &mut V);
}

/// Can be shown that `A` accepts `M`.
pub trait MessageVisitor<A, M> {
    /// Takes it, with its name on the network.
    fn message(&mut self, name: &'static str);
}

/// How a goal's or a belief's struct is made from the tuple of its arguments, and gives them back.
pub struct Layout<T, Row> {
    /// From the arguments.
    pub make: fn(Row) -> T,
    /// To a copy of them.
    pub split: fn(&T) -> Row,
}

macro_rules! visitors {
    ($($name:ident $what:literal),*) => {$(
        #[doc = concat!("Can be shown that `T` is a ", $what, " of `A`.")]
        pub trait $name<A, T, Row> {
            /// Takes it, with its name on the network.
            fn visit(&mut self, name: &'static str, layout: Layout<T, Row>);
        }
    )*};
}

visitors!(GoalVisitor "goal", BeliefVisitor "belief", RuleVisitor "rule");

crate::show::opaque_debug!(Layout<T, Row>);
