//! A mind's hold on a body of any type, and the messages that pass between the two.

use super::{Action, Direction, Interaction, Percept, Rotation, Target, Walk};
use crate::{Accepts, Addr, Handle, Peer, Recipient, SendError};

/// Any body. Make one from the address of an agent that includes [`Motor`](super::Motor).
///
/// Each action is sent at once, and gives a [`Handle`]: await it to learn how the action ended.
/// Giving up that wait cancels an action that has not begun. A walk that has cannot be stopped.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Body {
    actions: Recipient<Action>,
    attach: Recipient<Attach>,
    settle: Recipient<Settle>,
}

/// Makes the sender the body's mind.
#[derive(Debug)]
pub struct Attach(pub Recipient<Sensation>);

/// Is answered when a new walk could begin.
#[derive(Debug)]
pub struct Settle;

/// What a body tells its mind.
#[derive(Clone, Debug)]
pub enum Sensation {
    /// The engine said this.
    Sensed(Percept),
    /// A walk has begun: to this place, or else a step.
    SetOut(Option<String>),
    /// A walk has ended at this place, whether or not anyone still waits for it.
    Reached(String),
}

impl Body {
    /// Any action.
    pub fn act(&self, action: Action) -> Handle<()> {
        self.actions.act(action)
    }

    /// Walks to a target: `"desk"`, or `("desk", id)`.
    pub fn walk_to(&self, target: impl Into<Target>) -> Handle<()> {
        self.act(Action::Walk(Walk::To(target.into())))
    }

    /// Takes a step, of a length that the body chooses.
    pub fn step(&self) -> Handle<()> {
        self.act(Action::Walk(Walk::Step { length: None }))
    }

    /// Takes a step of this length.
    pub fn step_by(&self, length: f64) -> Handle<()> {
        self.act(Action::Walk(Walk::Step { length: Some(length) }))
    }

    /// Turns to one side.
    pub fn rotate(&self, direction: Direction) -> Handle<()> {
        self.act(Action::Rotate(Rotation::Turn { direction }))
    }

    /// Turns to face a target: `"desk"`, or `("desk", id)`.
    pub fn look_at(&self, target: impl Into<Target>) -> Handle<()> {
        self.act(Action::Rotate(Rotation::LookAt(target.into())))
    }

    /// Jumps.
    pub fn jump(&self) -> Handle<()> {
        self.act(Action::Jump)
    }

    /// Does something with an artifact.
    pub fn interact(&self, how: Interaction, artifact: impl Into<String>) -> Handle<()> {
        self.act(Action::Interact(how, artifact.into()))
    }

    /// Picks an artifact up.
    pub fn grab(&self, artifact: impl Into<String>) -> Handle<()> {
        self.interact(Interaction::Grab, artifact)
    }

    /// Puts an artifact down.
    pub fn release(&self, artifact: impl Into<String>) -> Handle<()> {
        self.interact(Interaction::Release, artifact)
    }

    /// Waits for the walks that were asked for before, cancelled ones too, unless the body
    /// replaces those.
    pub fn settled(&self) -> Handle<()> {
        self.settle.act(Settle)
    }

    /// The body's agent.
    #[must_use]
    pub fn peer(&self) -> Peer {
        self.actions.peer()
    }

    #[doc(hidden)]
    pub fn attach(
        &self,
        mind: Addr<impl Accepts<Sensation, Reply = ()>>,
    ) -> Result<(), SendError<Attach>> {
        self.attach.send(Attach(Recipient::lapsing(mind)))
    }
}

impl<A> From<Addr<A>> for Body
where
    A: Accepts<Action, Reply = ()> + Accepts<Attach, Reply = ()> + Accepts<Settle, Reply = ()>,
{
    fn from(body: Addr<A>) -> Self {
        Self { actions: body.recipient(), attach: body.recipient(), settle: body.recipient() }
    }
}
