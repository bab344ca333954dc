//! One agent on a one-thread `System`, for the workloads that happen inside an agent.

use agentdsl::{Accepts, Addr, Agent};

use crate::messages::libraries::{Library, Ours};

pub struct Solo<A: Agent> {
    agent: Addr<A>,
    system: Ours,
}

impl<A: Agent> Solo<A> {
    pub fn new(agent: A) -> Self {
        let system = Ours::system(1);
        Self { agent: system.spawn(agent), system }
    }

    pub fn send<M: Send + 'static>(&self, message: M)
    where
        A: Accepts<M>,
    {
        self.agent.send(message).expect("the agent should be running");
    }

    pub fn ask<M: Send + 'static>(&mut self, message: M) -> A::Reply
    where
        A: Accepts<M>,
    {
        self.system.run(self.agent.ask(message)).expect("an answer")
    }
}
