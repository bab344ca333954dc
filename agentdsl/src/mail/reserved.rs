//! An address before its agent exists.

use std::any::Any;
use std::collections::VecDeque;
use std::marker::PhantomData;
use std::sync::Arc;
use std::task::Waker;

use super::cell::Cell;
use super::envelope::Envelope;
use super::letter::{Accepts, Letter, Opener};
use super::reply::{self, Responder};
use crate::goal::depth;
use crate::runtime::program::Program;
use crate::runtime::spawn::{self, Spawnable};
use crate::show::opaque_debug;
use crate::{Addr, Agent, Exit, SpawnError};

/// A name and a mailbox with no agent yet: spawn into it later, or read it as a mock.
///
/// Mail waits in it. Dropping it closes the mailbox, and what is unread is reported.
pub struct Reserved<A: Agent> {
    cell: Arc<Cell<A>>,
    /// Mail that `take` has looked at and passed over.
    passed_over: VecDeque<Envelope<A>>,
    occupied: bool,
}

impl<A: Agent> Reserved<A> {
    pub(crate) fn new(cell: Arc<Cell<A>>) -> Self {
        Self { cell, passed_over: VecDeque::new(), occupied: false }
    }

    /// The address.
    #[must_use]
    pub fn addr(&self) -> Addr<A> {
        Addr(self.cell.clone())
    }

    /// Starts an agent here. It gets the mail that has been waiting.
    ///
    /// # Errors
    /// If the system has shut down, or the agent panics as it starts.
    pub fn spawn(mut self, agent: impl Spawnable<Agent = A>) -> Result<Addr<A>, SpawnError> {
        let _level = depth::Level::enter().ok_or(SpawnError::TooDeep)?;
        let parts = agent.into_parts();
        self.cell.identity.world.occupy()?;
        self.occupied = true;
        let mut mailbox = self.cell.lock();
        mailbox.collect(&mut self.passed_over);
        mailbox.queue = std::mem::take(&mut self.passed_over);
        drop(mailbox);
        spawn::start(self.cell.clone(), parts)
    }

    /// Takes the oldest message of type `M`. If it was an ask, the ask fails.
    pub fn take<M: Send + 'static>(&mut self) -> Option<M>
    where
        A: Accepts<M>,
    {
        self.take_ask().map(|(message, _)| message)
    }

    /// Takes the oldest message of type `M`, with the way to answer it.
    pub fn take_ask<M: Send + 'static>(&mut self) -> Option<(M, Responder<A::Reply>)>
    where
        A: Accepts<M>,
    {
        self.cell.lock().collect(&mut self.passed_over);
        let mut skipped = Vec::new();
        let found = loop {
            match self.passed_over.pop_front() {
                None => break None,
                Some(Envelope::Mail(inbox)) => match A::open(inbox, Pick::<M>(PhantomData)) {
                    Ok(letter) => break Some(letter),
                    Err(inbox) => skipped.push(Envelope::Mail(inbox)),
                },
                Some(Envelope::Caused(wrapped)) => self.passed_over.push_front(wrapped.1),
                Some(other) => skipped.push(other),
            }
        };
        skipped.into_iter().rev().for_each(|envelope| self.passed_over.push_front(envelope));
        let Letter { message, responder, .. } = found?;
        let senders = self.cell.lock().retire(1, self.cell.identity.world.config.backlog);
        senders.into_iter().flatten().for_each(Waker::wake);
        Some((message, responder.unwrap_or_else(reply::unheard)))
    }
}

impl<A: Agent> Drop for Reserved<A> {
    fn drop(&mut self) {
        if !self.occupied {
            self.cell.close(Exit::Stopped, std::mem::take(&mut self.passed_over), None);
        }
    }
}

/// Takes a letter if it holds an `M`, and otherwise seals it again.
struct Pick<M>(PhantomData<M>);

impl<A: Program + Accepts<M>, M: Send + 'static> Opener<A> for Pick<M> {
    type Output = Result<Letter<M, <A as Accepts<M>>::Reply>, A::Inbox>;

    fn open<N: Send + 'static>(self, letter: Letter<N, <A as Accepts<N>>::Reply>) -> Self::Output
    where
        A: Accepts<N>,
    {
        let mut letter = Some(letter);
        let picked = (&mut letter as &mut dyn Any).downcast_mut().and_then(Option::take);
        picked.ok_or_else(|| <A as Accepts<N>>::seal(letter.expect("a letter that was not picked")))
    }
}

opaque_debug!(Reserved<A: Agent>);
