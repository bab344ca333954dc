//! Borrows an agent's state between two runs of a `Sim`.

use std::any::Any;
use std::cell::RefCell;
use std::collections::HashMap;
use std::marker::PhantomData;
use std::rc::{Rc, Weak};
use std::sync::Arc;

use crate::{Addr, Agent, Sim};

thread_local! {
    /// The states that are out, by cell, so that two peeks at one agent can overlap.
    static LOANS: RefCell<HashMap<usize, Weak<dyn Any>>> = RefCell::default();
}

/// An agent's state, from [`Sim::peek`].
pub struct Peek<'a, A: Agent>(Rc<Loan<A>>, PhantomData<&'a Sim>);

struct Loan<A: Agent> {
    state: Option<Box<A>>,
    agent: Addr<A>,
}

fn key<A: Agent>(agent: &Addr<A>) -> usize {
    Arc::as_ptr(&agent.0).addr()
}

impl<A: Agent> Peek<'_, A> {
    pub(super) fn new(agent: &Addr<A>) -> Option<Self> {
        let out = LOANS.with_borrow(|loans| loans.get(&key(agent))?.upgrade()?.downcast().ok());
        let loan = out.or_else(|| {
            let state = agent.0.lock().agent.as_mut()?.state.take()?;
            let loan = Rc::new(Loan { state: Some(state), agent: agent.clone() });
            let listed = Rc::downgrade(&loan);
            LOANS.with_borrow_mut(|loans| loans.insert(key(agent), listed));
            Some(loan)
        })?;
        Some(Self(loan, PhantomData))
    }
}

impl<A: Agent> std::ops::Deref for Peek<'_, A> {
    type Target = A;

    fn deref(&self) -> &A {
        self.0.state.as_deref().expect("a loan holds the state until it is dropped")
    }
}

/// Makes the borrow of the `Sim` last until the state is back, so that no run can begin without it.
impl<A: Agent> Drop for Peek<'_, A> {
    fn drop(&mut self) {}
}

impl<A: Agent> Drop for Loan<A> {
    fn drop(&mut self) {
        LOANS.with_borrow_mut(|loans| loans.remove(&key(&self.agent)));
        if let Some(running) = &mut self.agent.0.lock().agent {
            running.state = self.state.take();
        }
    }
}

impl<A: Agent> std::fmt::Debug for Peek<'_, A> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Peek").field(&self.0.agent).finish()
    }
}
