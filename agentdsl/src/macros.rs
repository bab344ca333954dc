//! The macros as users call them. Each hands `$crate` on, so the dependency may be renamed.

/// Declares an agent.
#[macro_export]
macro_rules! agent {
    ($($input:tt)*) => { $crate::__private::agent! { $crate $($input)* } };
}

/// Declares a behaviour.
#[macro_export]
macro_rules! behaviour {
    ($($input:tt)*) => { $crate::__private::behaviour! { $crate $($input)* } };
}

/// Declares protocols.
#[macro_export]
macro_rules! protocol {
    ($($input:tt)*) => { $crate::__private::protocol! { $crate $($input)* } };
}
