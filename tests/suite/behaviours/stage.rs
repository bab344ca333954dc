//! One agent to run behaviours on, for the tests of every kind.

use std::fmt::Display;
use std::sync::mpsc;

use agentdsl::prelude::*;
use agentdsl::{Accepts, Behaviour, BehaviourHandle, Message};

use crate::world::{Log, World, on_both};

pub struct Do(Box<dyn FnOnce(&mut Host) + Send>);

#[derive(Clone, Debug)]
pub struct Knock(pub u32);

agent! {
    pub struct Host { log: Log, busy: Vec<char> = Vec::new(), pub level: u32 = 0 }

    belief alarm;
    belief calm;
    accepts Message, Knock, u32;

    goal work(name: char, seconds: u64);
    goal botch(name: char, seconds: u64);
    goal occupy(name: char, seconds: u64);
    goal above(level: u32) -> bool;

    +!above(level) => self.level > level,
    +!work(name, seconds) => { !occupy(name, seconds); self.say(name); }
    +!botch(name, seconds) => {
        !occupy(name, seconds);
        self.say(format!("{name} failed"));
        fail!("{name} failed")
    }
    +!occupy(name, seconds) => {
        self.busy.push(name);
        defer { if self.release(name) { self.say(format!("{name} cut")); } }
        self.sleep(secs(seconds)).await;
        self.release(name);
    }

    on Do(change) => change(self),

    /// Logs `what@second`.
    pub fn say(&self, what: impl Display) {
        self.log.say(format!("{what}@{}", self.now().as_secs()));
    }

    fn release(&mut self, name: char) -> bool {
        self.busy.iter().position(|it| *it == name).map(|at| self.busy.remove(at)).is_some()
    }
}

pub struct Stage<'a> {
    pub world: &'a mut World,
    pub host: Addr<Host>,
    pub log: Log,
}

/// Runs the test with an agent named `host`, on both drivers and on virtual time.
pub fn on_stage(test: impl Fn(&mut Stage)) {
    on_both(|world| test(&mut Stage::new(world)));
}

impl<'a> Stage<'a> {
    pub fn new(world: &'a mut World) -> Self {
        let log = Log::default();
        let host = world.spawn("host", Host::new(log.clone()));
        Self { world, host, log }
    }

    /// Runs `change` as one of the host's plans.
    pub fn with<R: Send + 'static>(
        &mut self,
        change: impl FnOnce(&mut Host) -> R + Send + 'static,
    ) -> R {
        let (sender, result) = mpsc::channel();
        let change = Do(Box::new(move |host| sender.send(change(host)).unwrap()));
        self.world.wait(self.host.ask(change)).unwrap();
        result.recv().unwrap()
    }

    pub fn add<B: Behaviour<Host>>(&mut self, behaviour: B) -> BehaviourHandle<B::Output> {
        self.with(|host| host.add_behaviour(behaviour))
    }

    pub fn send<M: Send + 'static>(&self, message: M)
    where
        Host: Accepts<M>,
    {
        self.host.send(message).unwrap();
    }

    /// Lets these seconds pass, and a moment more for what is due at their end.
    pub fn pass(&mut self, seconds: u64) {
        self.world.pass(secs(seconds) + millis(1));
    }

    /// What has been logged since the last call, once these seconds have passed.
    pub fn after(&mut self, seconds: u64) -> String {
        self.pass(seconds);
        self.log.take()
    }

    /// The behaviour's exit value, or the cause of its failure.
    #[track_caller]
    pub fn join<T>(&mut self, behaviour: BehaviourHandle<T>) -> Result<T, String> {
        let ended = self.world.wait(behaviour.within(hours(1))).expect("it never ended");
        ended.map_err(|failure| failure.cause().to_string())
    }

    /// Cancels the behaviour, and checks that it ends for that reason.
    #[track_caller]
    pub fn cancel<T>(&mut self, behaviour: BehaviourHandle<T>) {
        behaviour.cancel();
        let ended = self.world.wait(behaviour.within(hours(1))).expect("it never ended");
        assert_eq!(ended.err().map(|failure| failure.kind()), Some(FailureKind::Cancelled));
    }

    /// The names of the behaviours that are running.
    pub fn running(&mut self) -> Vec<&'static str> {
        self.with(|host| host.behaviours().iter().map(|view| view.name()).collect())
    }
}
