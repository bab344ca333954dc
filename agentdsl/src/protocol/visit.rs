//! Shows the types of a protocol's parameters to code that needs more of them than the store does.
//!
//! The bounds are the visitor's, so they bind only the protocols that are visited.

use super::instance::Value;

/// Can be shown a parameter of type `T`.
pub trait ParameterVisitor<T> {
    /// Takes the next parameter, with the way to make the store's value of it.
    fn parameter(&mut self, store: fn(T) -> Value);
}

/// A protocol whose every parameter can be shown to `V`.
pub trait VisitParameters<V> {
    /// Shows them in the order of the schema.
    fn visit_parameters(visitor: &mut V);
}
