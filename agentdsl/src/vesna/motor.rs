//! What every body does alike: one walk at a time, its time limit, and news for the mind.

use std::time::Duration;

use super::body::Sensation;
use super::{BodyError, Percept, Walk};
use crate::{Failure, FailureKind, Peer, Recipient, minutes, secs};

crate::agent! {
    /// A plan library that makes an agent a body. The agent adds plans for `+!begin(action)`.
    ///
    /// Such a plan sets the action going. If it is a walk, the agent calls `self.sense(signal)`
    /// when that ends, then or later. One whose engine can be away calls `self.link_down(why)` and
    /// `self.link_up()`. The library gives the agent these settings:
    ///
    /// | Method | Default | Meaning |
    /// | --- | --- | --- |
    /// | `walk_timeout(d)` | One minute | How long a walk may go unsignalled |
    /// | `connect_timeout(d)` | 30 s | How long an action waits for the link |
    /// | `replacing_walks()` | Off | A walk does not wait for a cancelled one to end |
    pub module Motor {
        motor: crate::vesna::__private::MotorState = ::core::default::Default::default(),
    }

    /// A mind has come, or an action has.
    belief in_use;
    /// Why the engine cannot be reached.
    belief offline: ::std::string::String;
    /// How the latest walk ended. There is no value while it is outstanding.
    belief walk_outcome: ::core::result::Result<(), crate::vesna::BodyError> =
        ::core::result::Result::Ok(());

    /// Sets an action going.
    goal begin(action: crate::vesna::Action);
    /// With no walk, it only waits its turn.
    #[exclusive] goal walk_in_turn(walk: ::core::option::Option<crate::vesna::Walk>);
    goal await_link;
    goal await_signal;

    on crate::vesna::Action::Walk(walk) => !walk_in_turn(::core::option::Option::Some(walk)),
    on action: crate::vesna::Action => {
        !await_link;
        !begin(action);
    }
    on _settle: crate::vesna::__private::Settle => !walk_in_turn(::core::option::Option::None),
    on percept: crate::vesna::Percept => self.sense(percept)?,
    on crate::vesna::__private::Attach(mind) => {
        let ended = mind.peer().ended();
        self.motor.attach(mind)?;
        +in_use;
        ended.await;
        self.stop();
    }

    +!walk_in_turn(walk) => {
        // Any walk that is outstanding now has been cancelled, and its signal would pass for ours.
        if !self.motor.replaces_walks {
            !await_signal;
        }
        let ::core::option::Option::Some(walk) = walk else { return };
        !await_link;

        // The record comes first, since the signal may come before `begin` has ended.
        let now = self.now();
        self.motor.set_out(&walk, now)?;
        -walk_outcome(_);
        let begun = self.achieve_begin(crate::vesna::Action::Walk(walk.clone()));
        match begun.within(self.motor.walk_timeout).await {
            ::core::result::Result::Ok(::core::result::Result::Err(failure)) => {
                self.motor.forget_walk();
                +walk_outcome(::core::result::Result::Ok(()));
                fail!(failure);
            }
            _ => { !await_signal; }
        }
        let outcome = query!(outcome if walk_outcome(outcome)).next();
        outcome.ok_or_else(|| self.motor.no_signal(walk))??;
    }

    +!await_signal => {
        _ = crate::either(wait!(walk_outcome(_)), self.sleep_until(self.motor.deadline)).await;
    }

    +!await_link => {
        +in_use;
        let waited = self.motor.connect_timeout;
        _ = wait!(not offline(_)).within(waited).await;
        for why in query!(why if offline(why)) {
            fail!(crate::vesna::BodyError::NotConnected { waited, why });
        }
    }

    /// How long a walk may go without its signal before it fails. The default is one minute.
    #[must_use]
    pub fn walk_timeout(mut self, limit: ::core::time::Duration) -> Self {
        self.motor.walk_timeout = limit;
        self
    }

    /// How long an action waits for the link to the engine before it fails. The default is 30 s.
    #[must_use]
    pub fn connect_timeout(mut self, limit: ::core::time::Duration) -> Self {
        self.motor.connect_timeout = limit;
        self
    }

    /// Has a walk replace a cancelled one at once. If the old one's signal is already on its way,
    /// it passes for the new one's.
    #[must_use]
    pub fn replacing_walks(mut self) -> Self {
        self.motor.replaces_walks = true;
        self
    }

    /// Passes a percept to the mind, and ends the walk if it is a `movement` signal.
    fn sense(
        &mut self,
        percept: impl ::core::convert::Into<crate::vesna::Percept>,
    ) -> ::core::result::Result<(), crate::Failure> {
        let (outcome, told) = self.motor.sense(percept.into());
        if let ::core::option::Option::Some(outcome) = outcome {
            +walk_outcome(outcome);
        }
        told
    }

    /// Fails the walk in hand, and has later actions wait for `link_up`.
    #[allow(dead_code, reason = "not every body has a link")]
    fn link_down(&mut self, why: impl ::std::string::ToString) {
        let why = why.to_string();
        +offline(why);
        if !holds!(walk_outcome(_)) {
            +walk_outcome(::core::result::Result::Err(crate::vesna::BodyError::LinkLost(why)));
        }
    }

    /// Lets actions begin again.
    #[allow(dead_code, reason = "likewise")]
    fn link_up(&mut self) {
        -offline(_);
    }
}

/// The fields of [`Motor`], under one name so that they take few from its includer.
#[derive(Debug)]
#[allow(missing_docs)]
pub struct MotorState {
    pub walk_timeout: Duration,
    pub connect_timeout: Duration,
    pub replaces_walks: bool,
    /// When the latest walk's time is up.
    pub deadline: Duration,
    /// It outlasts its deadline, since a late signal still says where the body is.
    unsignalled: Option<Walk>,
    mind: Option<Recipient<Sensation>>,
}

impl Default for MotorState {
    fn default() -> Self {
        Self {
            walk_timeout: minutes(1),
            connect_timeout: secs(30),
            replaces_walks: false,
            deadline: Duration::ZERO,
            unsignalled: None,
            mind: None,
        }
    }
}

type Told = Result<(), Failure>;

#[allow(missing_docs)]
impl MotorState {
    pub fn attach(&mut self, mind: Recipient<Sensation>) -> Result<(), String> {
        match self.mind.get_or_insert_with(|| mind.clone()) {
            first if *first == mind => Ok(()),
            first => Err(format!("this is the body of `{first}`: give `{mind}` one of its own")),
        }
    }

    pub(super) fn mind(&self) -> Option<Peer> {
        self.mind.as_ref().map(Recipient::peer)
    }

    pub fn set_out(
        &mut self,
        walk: &Walk,
        now: Duration,
    ) -> Result<(), Box<dyn std::error::Error + Send + Sync>> {
        if let Walk::Step { length: Some(length) } = *walk
            && !length.is_finite()
        {
            return Err(BodyError::BadLength(length).into());
        }
        self.tell(Sensation::SetOut(walk.destination().map(Into::into)))?;
        self.unsignalled = Some(walk.clone());
        self.deadline = now.saturating_add(self.walk_timeout);
        Ok(())
    }

    pub fn forget_walk(&mut self) {
        self.unsignalled = None;
    }

    #[must_use]
    pub fn no_signal(&self, walk: Walk) -> BodyError {
        BodyError::NoSignal { walk, waited: self.walk_timeout }
    }

    /// How the walk has ended, if this ends it, and whether the mind could be told.
    pub fn sense(&mut self, percept: Percept) -> (Option<Result<(), BodyError>>, Told) {
        let (mut outcome, mut told) = (None, Ok(()));
        if let Percept::Signal(signal) = &percept
            && let Some(walk) = self.unsignalled.take_if(|_| signal.ends_a_walk())
        {
            outcome = Some(if signal.is_success() {
                if let Walk::To(target) = walk {
                    told = self.tell(Sensation::Reached(target.name));
                }
                Ok(())
            } else {
                let (status, reason) = (signal.status.clone(), signal.reason.clone());
                Err(BodyError::Stopped { walk, status, reason })
            });
        }
        (outcome, told.and(self.tell(Sensation::Sensed(percept))))
    }

    /// A mind that has stopped has no use for news.
    fn tell(&self, news: Sensation) -> Told {
        let Some(mind) = &self.mind else { return Ok(()) };
        match mind.send(news) {
            Err(refused) if refused.is_full() => {
                Err(Failure::new(FailureKind::Undelivered, refused))
            }
            _ => Ok(()),
        }
    }
}
