//! What generated code uses. None of it is public API: it may change in any release.

pub use std::any::TypeId;
pub use std::boxed::Box;
pub use std::clone::Clone;
pub use std::default::Default;
pub use std::future::Future;
pub use std::iter::{IntoIterator, Iterator};
pub use std::marker::{PhantomData, Send};
pub use std::ops::ControlFlow;
pub use std::option::Option::{self, None, Some};
pub use std::panic::Location;
pub use std::result::Result::{Err, Ok};
pub use std::string::String;
pub use std::sync::Arc;
pub use std::time::Duration;
pub use std::vec::Vec;
pub use std::{fmt, format};

pub use agentdsl_macros::{agent, behaviour, protocol};

pub use crate::__if_inspected as if_inspected;
pub use crate::behaviour::mailbox::Mailbox;
pub use crate::behaviour::passes::{Passes, Schedule, leave_state, may_go_on, run_passes};
pub use crate::behaviour::status::{Outline, Status};
pub use crate::behaviour::tree::{
    Action, Fields, GoalResult, Kind, Node, Tree, Verdict, count, run_tree,
};
pub use crate::belief::argument::{Any, Given, Term, initial, value};
pub use crate::belief::columns::{Derivable, Map, Set};
pub use crate::belief::demand::{Direct, Tabled, TabledRule, Tables};
pub use crate::belief::facts::{Facts, View};
pub use crate::belief::relation::Relation;
pub use crate::belief::rules::{Derives, Found, Keeps, Pass, Rule, Want, derive};
pub use crate::belief::single::Single;
pub use crate::belief::told::{Telling, Told};
pub use crate::belief::watch::wait;
pub use crate::diagram::Diagram;
pub use crate::failure::{Failed, Outcome};
pub use crate::goal::course::{Choice, Step, call, call_recursively};
pub use crate::goal::maintain::maintain;
pub use crate::goal::pursuit::{intend, pursue, pursue_boxed};
pub use crate::goal::{AtOnce, Declared};
pub use crate::mail::letter::{Letter, Opener};
pub use crate::mail::port::Lookup;
pub use crate::protocol::instance::{Datum, Instance, Printer, Value};
pub use crate::protocol::listeners::Listeners;
pub use crate::protocol::schema::{
    FieldSchema, MessageSchema, ParameterSchema, RoleSchema, Schema,
};
pub use crate::protocol::typed::{
    Among, Automatic, Binds, Complete, Filled, Form, Inputs, IsFilled, KeyOf, Otherwise, Parameter,
    Plays, Protocol, ProtocolMessage, ReceivedBy, Role, RoleFacts, RoleName, Search, Searches,
    Sendable, SentBy, check_auto, forms, search,
};
pub use crate::protocol::variables::{Variables, VariablesOf, enactment};
pub use crate::protocol::visit::{ParameterVisitor, VisitParameters};
#[cfg(feature = "rdf")]
pub use crate::rdf::__private as rdf;
pub use crate::runtime::baton::Baton;
pub use crate::runtime::defer::Deferred;
pub use crate::runtime::exposure::{
    BeliefVisitor, GoalVisitor, Layout, MessageVisitor, RuleVisitor, VisitEndpoints, VisitRemote,
};
pub use crate::runtime::mind::Mind;
pub use crate::runtime::plan::{Chosen, LAST_RANK, body};
pub use crate::runtime::program::{Event, Program};
pub use crate::show::{Show, shown, shown_fact};
#[cfg(feature = "inspector")]
pub use crate::snapshot::Beliefs;
pub use crate::trace::hooks::{Label, acting, chosen, rejected};
pub use crate::{
    Accepts, Agent, Behaviour, Believes, Failure, Handle, Offers, Peer, Pursues, Pursuit, Reveals,
    Shares, Stores,
};

/// The traits whose methods plans call, without their names.
pub mod methods {
    pub use crate::behaviour::tree::{OtherResult as _, Shelve as _};
    pub use crate::runtime::baton::Wait as _;
    pub use crate::show::{WithDebug as _, WithoutDebug as _};
    pub use crate::{Agent as _, Form as _, Within as _};
}

/// Stands in for code that has had its error, so that it causes no other. It is never built.
#[must_use]
pub fn mistake<T>() -> T {
    unreachable!("a program with a mistake does not compile")
}

/// `Clone`, with an error that says why a behaviour's message needs it.
#[diagnostic::on_unimplemented(
    message = "a behaviour can only receive a message that is `Clone`, and `{Self}` is not",
    note = "each behaviour whose template matches gets a copy: add `#[derive(Clone)]`"
)]
pub trait CopiedToBehaviours: Clone {}

#[diagnostic::do_not_recommend]
impl<M: Clone> CopiedToBehaviours for M {}

/// A behaviour's copy of a message.
pub fn copy_for_behaviour<M: CopiedToBehaviours>(message: &M) -> M {
    message.clone()
}

/// `Clone`, with an error that says why a pre-emptive agent's message needs it.
#[diagnostic::on_unimplemented(
    message = "a `#[preemptive]` agent can only wait in a plan for a message that is `Clone`, and `{Self}` is not",
    note = "a plan that is pre-empted starts again with a copy: add `#[derive(Clone)]`"
)]
pub trait CopiedToRestart: Clone {}

#[diagnostic::do_not_recommend]
impl<M: Clone> CopiedToRestart for M {}

/// A pre-emptive agent's copy of a message.
pub fn copy_for_restart<M: CopiedToRestart>(message: &M) -> M {
    message.clone()
}

/// Keeps code that only snapshots need.
#[cfg(feature = "inspector")]
#[doc(hidden)]
#[macro_export]
macro_rules! __if_inspected {
    ($($code:tt)*) => { $($code)* };
}

/// Drops code that only snapshots need.
#[cfg(not(feature = "inspector"))]
#[doc(hidden)]
#[macro_export]
macro_rules! __if_inspected {
    ($($code:tt)*) => {};
}
