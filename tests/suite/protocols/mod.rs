//! Protocols, as the agents that play their roles see them.

mod generated;
mod keys;
mod language;
mod purchase;
mod random;
mod ready_made;
mod refusals;
mod spaces;
mod variables;

use std::sync::mpsc;

use agentdsl::Accepts;
use agentdsl::prelude::*;

use crate::world::World;

/// Something for an agent to do, as one of its plans.
pub struct Do<A>(Box<dyn FnOnce(&mut A) + Send>);

/// Has an agent act, and lets everything that follows at once from that happen.
fn visit<A: Accepts<Do<A>, Reply = ()>, R: Send + 'static>(
    world: &mut World,
    agent: &Addr<A>,
    act: impl FnOnce(&mut A) -> R + Send + 'static,
) -> R {
    let (sender, result) = mpsc::channel();
    world.wait(agent.ask(Do(Box::new(move |agent| sender.send(act(agent)).unwrap())))).unwrap();
    settle(world);
    result.recv().unwrap()
}

fn settle(world: &mut World) {
    world.pass(millis(1));
}

#[track_caller]
fn only<T>(items: impl IntoIterator<Item = T>) -> T {
    let mut items: Vec<_> = items.into_iter().collect();
    assert_eq!(items.len(), 1, "expected exactly one");
    items.remove(0)
}

fn sorted<T: Ord>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut items: Vec<_> = items.into_iter().collect();
    items.sort();
    items
}

/// Why an attempt to send failed.
#[track_caller]
fn why<T>(result: Result<T, Failure>) -> String {
    result.err().expect("it is refused").cause().to_string()
}
