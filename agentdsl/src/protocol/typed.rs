//! The traits through which `protocol!`'s types reach the untyped store, and `agent!`'s reach them.

use std::any::TypeId;
use std::hash::Hash;
use std::marker::PhantomData;

use super::instance::{Datum, Instance, Printer, Value, probe};
use super::roles::{self, Part};
use super::schema::Schema;
use crate::belief::argument::Term;
use crate::belief::columns::hash_one;
use crate::runtime::program::Program;
use crate::{Failure, Peer};

/// The `Protocol` type that [`protocol!`](crate::protocol!) puts in each protocol's module.
pub trait Protocol: 'static {
    #[doc(hidden)]
    const SCHEMA: &'static Schema;

    /// The type of its first public key, which names an enactment.
    type Key: Datum + Eq + Hash;

    #[doc(hidden)]
    fn print_key(parameter: usize) -> Printer;
}

/// A role, as a type: what `plays` names.
pub trait Role: 'static {
    /// The protocol that it is a role of.
    type Protocol: Protocol;

    #[doc(hidden)]
    const INDEX: usize;

    #[doc(hidden)]
    type Variables<'a>: From<super::variables::Variables<'a>>;
}

/// The type of the first key of a role's protocol.
pub type KeyOf<R> = <<R as Role>::Protocol as Protocol>::Key;

/// A role, as a value: what [`Space`](crate::Space) takes.
#[diagnostic::on_unimplemented(message = "this is not a role of `{P}`")]
pub trait RoleName<P: Protocol> {
    /// The role, as a type.
    type Role: Role<Protocol = P>;
}

/// What can be said of a role without knowing its protocol's generics.
pub trait RoleFacts {
    /// Why it cannot be played in the variable style, if it cannot.
    const AMBIGUITY: Option<&'static str>;
}

/// Refuses `#[auto]` on a role that would have to guess which message to send.
///
/// # Panics
/// While compiling, in that case.
#[track_caller]
pub const fn check_auto<N: RoleFacts>(_: &N) {
    if let Some(ambiguity) = N::AMBIGUITY {
        panic!("{}", ambiguity);
    }
}

/// The agent declares `plays R;`.
#[diagnostic::on_unimplemented(
    message = "agent `{Self}` does not play `{R}`",
    note = "add `plays` and the role to the agent"
)]
pub trait Plays<R: Role>: Program {
    #[doc(hidden)]
    const AUTO: bool;
}

/// The agent declares `#[auto] plays R;`.
#[diagnostic::on_unimplemented(
    message = "agent `{Self}` does not play `{R}` in the variable style",
    note = "write `#[auto]` before its `plays`"
)]
pub trait Automatic<R: Role>: Plays<R> {}

pub(super) fn part<A: Plays<R>, R: Role>() -> Part {
    Part {
        protocol: TypeId::of::<R::Protocol>(),
        schema: <R::Protocol>::SCHEMA,
        role: R::INDEX,
        auto: A::AUTO,
    }
}

/// A protocol's message, or its inputs.
pub trait ProtocolMessage: Sized + 'static {
    /// Its number.
    const INDEX: usize;

    /// Copies an instance's values.
    fn read(instance: &Instance) -> Self;
}

/// A message that some role sends.
#[diagnostic::on_unimplemented(message = "`{Self}` is not a message that a role sends")]
pub trait Sendable: ProtocolMessage {
    /// The role that sends it.
    type Sender: Role;
    /// Its form, with no `out` set.
    type Form;
    /// Narrows a search for its forms.
    type Search: Searches<Message = Self>;

    /// Wraps an enabled form.
    fn form(form: Instance) -> Self::Form;
}

/// A role sends this message.
#[diagnostic::on_unimplemented(
    message = "the role `{R}` never sends `{Self}`",
    note = "`on enabled` is for the messages that a role sends, and `on received` for those that it gets"
)]
pub trait SentBy<R>: Sendable {}

/// A role receives this message.
#[diagnostic::on_unimplemented(
    message = "the role `{R}` never receives `{Self}`",
    note = "`on received` is for the messages that a role gets, and `on enabled` for those that it sends"
)]
pub trait ReceivedBy<R>: ProtocolMessage {}

/// The agent plays the role that sends `M`.
#[diagnostic::on_unimplemented(
    message = "agent `{Self}` plays no role that sends `{M}`",
    note = "add `plays` and the message's sender to the agent"
)]
pub trait Sends<M>: Program {
    #[doc(hidden)]
    fn part() -> SendingPart;
}

/// The role in which an agent sends a message.
#[derive(Clone, Copy)]
pub struct SendingPart(Part);

crate::show::opaque_debug!(SendingPart);

#[diagnostic::do_not_recommend]
impl<A: Plays<M::Sender>, M: Sendable> Sends<M> for A {
    fn part() -> SendingPart {
        SendingPart(part::<A, M::Sender>())
    }
}

/// An enabled message. Its `in` values are its fields, and it has a setter for each `out`.
pub trait Form {
    /// The protocol that it belongs to.
    type Protocol: Protocol;

    #[doc(hidden)]
    type Message: Sendable;

    #[doc(hidden)]
    fn draft(&self) -> &Instance;

    /// Who plays a role in the cast that this form is for.
    fn player<N: RoleName<Self::Protocol>>(&self, _role: N) -> Peer {
        self.draft().cast.players[<N::Role>::INDEX].port.peer()
    }

    /// The name of the space that this form is for.
    fn space(&self) -> &str {
        &self.draft().cast.space.name
    }
}

/// A form whose every `out` has been set.
pub trait Complete: Form {
    #[doc(hidden)]
    fn into_draft(self) -> Instance;
}

/// In a form's type, an `out` that has been set. One that has not is there as itself.
#[derive(Clone, Copy, Debug)]
pub struct Filled;

/// An `out` that has been set.
#[diagnostic::on_unimplemented(
    message = "this form is not complete: `{Self}` has not been set",
    label = "an `out` parameter is missing",
    note = "call the setter that is named after each `out` parameter before `emit`"
)]
pub trait IsFilled {}

#[diagnostic::do_not_recommend]
impl IsFilled for Filled {}

/// A parameter of type `T`, as `on bound` names it.
pub trait Parameter<T>: 'static {
    /// The protocol that has it.
    type Protocol;
    /// Its number.
    const INDEX: usize;
}

/// A role binds this parameter in some message.
#[diagnostic::on_unimplemented(
    message = "the role `{Self}` never binds `{P}`, so it cannot set it"
)]
pub trait Binds<P> {}

/// The values of an open protocol's public `in` parameters.
pub trait Inputs {
    /// The protocol that they are for.
    type Protocol;

    #[doc(hidden)]
    fn into_values(self) -> Vec<Value>;
}

/// The hashes of key values that a query goes on to compare with.
#[derive(Debug, Default)]
pub struct Search(Vec<(usize, u64)>);

impl Search {
    /// Only forms with this value of a key are of interest.
    #[must_use]
    pub fn with<T>(mut self, parameter: usize, value: impl Term<T, Wanted: Hash>) -> Self {
        self.0.extend(value.wanted().map(|value| (parameter, hash_one(value))));
        self
    }
}

/// A search for all of a message's forms. The arguments are only there to give their types.
pub fn search<A: Sends<M>, M: Sendable>(_: &A, _: fn(M)) -> M::Search {
    M::Search::all()
}

/// A search for one message's forms.
pub trait Searches {
    /// The message.
    type Message: Sendable;

    /// One that is not narrowed.
    fn all() -> Self;

    /// How it has been narrowed.
    fn into_search(self) -> Search;
}

/// `enabled Message(form)`: the forms that the search may want, oldest first.
pub fn forms<A: Sends<S::Message>, S: Searches>(
    agent: &A,
    search: S,
) -> impl Iterator<Item = <S::Message as Sendable>::Form> {
    let (SendingPart(part), Search(hints), index) =
        (A::part(), search.into_search(), <S::Message>::INDEX);
    let hint = |key| hints.iter().find(|(it, _)| *it == key).map(|(_, hash)| *hash);
    let probe = probe(&part.schema.messages[index], true, None, hint);
    let forms = roles::read(agent, part)
        .into_iter()
        .flat_map(move |store| store.forms[index].watched(probe));
    forms.map(|form| <S::Message>::form(Instance::clone(form)))
}

pub(crate) fn emit<A: Sends<F::Message>, F: Complete>(
    agent: &mut A,
    form: F,
) -> Result<(), Failure> {
    roles::emit(agent, A::part().0, form.into_draft())
}

pub(crate) fn drop_enactment<A: Plays<R>, R: Role>(agent: &mut A, key: KeyOf<R>) -> usize {
    roles::drop_enactments(agent, part::<A, R>(), &Value::key(key))
}

pub(crate) fn open_enactments<A: Plays<R>, R: Role>(agent: &A) -> usize {
    roles::read(agent, part::<A, R>()).map_or(0, |store| store.enactments.all.len())
}

/// An agent's roles, to try in turn: method lookup finds `role` on the first that receives `M`.
#[derive(Debug)]
pub struct Among<M, R, Rest>(pub fn(M), pub PhantomData<R>, pub Rest);

impl<M: ReceivedBy<R>, R, Rest> Among<M, R, Rest> {
    /// That role.
    pub fn role(&self) -> PhantomData<R> {
        self.1
    }
}

impl<M, R, Rest> std::ops::Deref for Among<M, R, Rest> {
    type Target = Rest;

    fn deref(&self) -> &Rest {
        &self.2
    }
}

/// The end of an [`Among`]: the role to blame if none receives the message.
#[derive(Debug)]
pub struct Otherwise<R>(pub PhantomData<R>);

impl<R> Otherwise<R> {
    /// That role.
    #[must_use]
    pub fn role(&self) -> PhantomData<R> {
        self.0
    }
}
