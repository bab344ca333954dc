//! What each kind of node means. A walk goes as far as it can, and resumes when something wakes it.

use std::sync::Arc;
use std::task::{Context, Poll, ready};

use super::{Action, Fields, Kind, Node, Tree};
use crate::behaviour::status::{NodeStatus, Status};
use crate::belief::watch::Watch;
use crate::failure::{Failed, Outcome};
use crate::runtime::baton::{self, Baton};
use crate::runtime::plan::Body;
use crate::runtime::turn;
use crate::time::Timer;
use crate::{Agent, Failure, FailureKind};

pub(super) struct Walk<'a, A: Agent, B: Tree<A>> {
    fields: &'a mut Fields<B>,
    /// Holds the state only within one poll.
    baton: Baton<A>,
    status: Arc<Status>,
    memory: Vec<Memory>,
    /// The last node to fail by itself, and its failure if it had one.
    blame: (usize, Option<Failure>),
    /// A reactive node is running, so any code that the agent runs may matter.
    reacting: bool,
    watch: Watch,
}

/// What a running node remembers.
#[derive(Default)]
struct Memory {
    /// A series' current child, or the runs that a loop has left.
    progress: Option<u64>,
    timer: Option<Timer>,
    action: Option<Body<()>>,
}

/// A goal in the tree was cancelled, which ends the whole intention. Its failure has the blame.
struct Unwinding;

type Tick = Poll<Result<bool, Unwinding>>;

impl<'a, A: Agent, B: Tree<A>> Walk<'a, A, B> {
    const NODES: &'static [Node] = B::OUTLINE.nodes;

    pub(super) fn new(fields: &'a mut Fields<B>, status: Arc<Status>) -> Self {
        let memory = Self::NODES.iter().map(|_| Memory::default()).collect();
        let (baton, watch) = (Baton::empty(), Watch::default());
        Self { fields, baton, status, memory, blame: (0, None), reacting: false, watch }
    }

    pub(super) fn poll(&mut self, cx: &mut Context<'_>) -> Poll<Outcome<()>> {
        self.reacting = false;
        let ticked = self.tick(0, cx);
        if self.reacting && ticked.is_pending() && self.baton.poll_borrow(cx).is_ready() {
            self.watch.fields(self.baton.state(), cx.waker());
        }
        self.release();
        Poll::Ready(match ready!(ticked) {
            Ok(true) => Ok(()),
            Ok(false) | Err(Unwinding) => Err(Failed(self.blame.1.take().unwrap_or_else(|| {
                let (tree, node) = (B::OUTLINE.name, Self::NODES[self.blame.0].label);
                Failure::new(FailureKind::Failed, format!("the tree `{tree}` failed at `{node}`"))
            }))),
        })
    }

    /// Frees the state and the fields for an action that is about to be polled or dropped.
    fn release(&mut self) {
        self.fields.put_back();
        self.baton.release();
    }

    fn children(node: usize) -> impl Iterator<Item = usize> {
        let within = move |child: usize| (child < Self::NODES[node].end).then_some(child);
        std::iter::successors(within(node + 1), move |child| within(Self::NODES[*child].end))
    }

    /// Most nodes are leaves, which so cost no call.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn tick(&mut self, node: usize, cx: &mut Context<'_>) -> Tick {
        let kind = Self::NODES[node].kind;
        let starts = kind == Kind::Check || !self.status.is_running(node);
        if starts {
            // An `#[atomic]` action in another branch may have kept the state.
            ready!(self.baton.poll_borrow(cx));
            self.status.set_node(node, NodeStatus::Running);
        }
        let succeeded = match kind {
            Kind::Check => {
                let holds = self.check(node);
                self.own(node, holds)
            }
            Kind::Action => ready!(self.action(node, starts, cx))?,
            _ => ready!(self.branch(node, starts, cx))?,
        };
        self.record(node, succeeded);
        Poll::Ready(Ok(succeeded))
    }

    fn branch(&mut self, node: usize, starts: bool, cx: &mut Context<'_>) -> Tick {
        if starts {
            self.enter(node);
        }
        match Self::NODES[node].kind {
            Kind::Series { on, reactive } => self.series(node, on, reactive, cx),
            Kind::Loop { on } => self.repeat(node, on, cx),
            _ => self.other_branch(node, cx),
        }
    }

    #[inline(never)]
    fn other_branch(&mut self, node: usize, cx: &mut Context<'_>) -> Tick {
        let kind = Self::NODES[node].kind;
        let succeeded = ready!(match kind {
            Kind::Parallel { on } => self.parallel(node, on, cx),
            Kind::Invert => self.tick(node + 1, cx).map_ok(|child| self.own(node, !child)),
            Kind::Force(result) => self.tick(node + 1, cx).map_ok(|_| self.own(node, result)),
            Kind::Timeout => match self.tick(node + 1, cx) {
                Poll::Pending => self.poll_timer(node, cx).map(|()| Ok(self.own(node, false))),
                ended => ended,
            },
            _ => self.poll_timer(node, cx).map(|()| Ok(true)),
        })?;
        if matches!(kind, Kind::Parallel { .. } | Kind::Timeout) {
            self.halt(node + 1..Self::NODES[node].end);
        }
        self.memory[node].timer = None;
        Poll::Ready(Ok(succeeded))
    }

    #[inline]
    fn enter(&mut self, node: usize) {
        self.status.reset(node + 1..Self::NODES[node].end);
        let memory = &mut self.memory[node];
        match Self::NODES[node].kind {
            Kind::Series { .. } => memory.progress = Some(node as u64 + 1),
            Kind::Loop { .. } => {
                memory.progress = self.fields.get().count(self.baton.state(), node)
            }
            Kind::Timeout | Kind::Wait => {
                let agent = self.baton.state();
                memory.timer = Some(agent.sleep(self.fields.get().duration(agent, node)).0);
            }
            _ => {}
        }
    }

    fn record(&self, node: usize, succeeded: bool) {
        self.status
            .set_node(node, if succeeded { NodeStatus::Succeeded } else { NodeStatus::Failed });
    }

    /// A result that the node decided itself, so that a failure is its own.
    fn own(&mut self, node: usize, succeeded: bool) -> bool {
        if !succeeded {
            self.blame = (node, None);
        }
        succeeded
    }

    fn check(&mut self, node: usize) -> bool {
        self.fields.get().check(self.baton.state(), node)
    }

    fn poll_timer(&mut self, node: usize, cx: &Context<'_>) -> Poll<()> {
        self.memory[node].timer.as_mut().map_or(Poll::Ready(()), |timer| timer.poll(cx))
    }

    /// Cancels whichever of these nodes are running, innermost first.
    fn halt(&mut self, nodes: std::ops::Range<usize>) {
        for node in nodes.rev() {
            if self.status.is_running(node) {
                self.release();
                self.memory[node] = Memory::default();
                self.status.set_node(node, NodeStatus::Cancelled);
            }
        }
    }

    #[inline]
    fn action(&mut self, node: usize, starts: bool, cx: &mut Context<'_>) -> Tick {
        let outcome = match starts.then(|| B::act(self.fields, self.baton.state(), node)) {
            Some(Action::Ran(outcome)) => {
                baton::note_user_code();
                outcome
            }
            Some(Action::Waits(body)) => {
                self.memory[node].action = Some(body);
                ready!(self.poll_action(node, cx))
            }
            None => ready!(self.poll_action(node, cx)),
        };
        let Err(Failed(failure)) = outcome else { return Poll::Ready(Ok(true)) };
        let is_unwinding = failure.is_unwinding();
        self.blame = (node, Some(failure));
        Poll::Ready(if is_unwinding { Err(Unwinding) } else { Ok(false) })
    }

    #[inline(never)]
    fn poll_action(&mut self, node: usize, cx: &mut Context<'_>) -> Poll<Outcome<()>> {
        self.release();
        let action = &mut self.memory[node].action;
        let outcome = ready!(action.as_mut().map_or(Poll::Pending, |it| it.as_mut().poll(cx)));
        *action = None;
        Poll::Ready(outcome)
    }

    fn series(&mut self, node: usize, on: bool, reactive: bool, cx: &mut Context<'_>) -> Tick {
        let mut child = self.memory[node].progress.map_or(node + 1, |child| child as usize);
        while child < Self::NODES[node].end {
            if reactive && self.baton.poll_borrow(cx).is_ready() {
                let mut earlier = Self::children(node).take_while(|earlier| *earlier < child);
                if let Some(upset) = earlier.find(|earlier| self.is_upset(*earlier, on)) {
                    self.halt(child..Self::NODES[child].end);
                    child = upset;
                    self.memory[node].progress = Some(child as u64);
                    self.status.set_node(child, NodeStatus::Idle);
                    ready!(Self::breathe(cx));
                }
            }
            self.memory[node].progress = Some(child as u64);
            let ticked = self.tick(child, cx);
            self.reacting |= reactive && ticked.is_pending();
            if ready!(ticked)? != on {
                return Poll::Ready(Ok(!on));
            }
            child = Self::NODES[child].end;
        }
        Poll::Ready(Ok(on))
    }

    /// Whether a child that ended with `result` should run again, because a condition that it
    /// tested has changed and it would no longer end that way without acting.
    fn is_upset(&mut self, child: usize, result: bool) -> bool {
        let changed = (child..Self::NODES[child].end).any(|node| {
            let last = self.status.node(node);
            Self::NODES[node].kind == Kind::Check
                && last != NodeStatus::Idle
                && self.check(node) != (last == NodeStatus::Succeeded)
        });
        changed && self.foresee(child) != Some(result)
    }

    /// How a node would end, if its conditions alone decide that.
    fn foresee(&mut self, node: usize) -> Option<bool> {
        self.status.reset(node + 1..Self::NODES[node].end);
        let succeeded = match Self::NODES[node].kind {
            Kind::Check => self.check(node),
            Kind::Invert => !self.foresee(node + 1)?,
            Kind::Force(result) => self.foresee(node + 1).map(|_| result)?,
            Kind::Timeout => self.foresee(node + 1)?,
            Kind::Series { on, .. } | Kind::Parallel { on } => {
                let mut results = Self::children(node).map(|child| self.foresee(child));
                results.find(|result| *result != Some(on)).unwrap_or(Some(on))?
            }
            Kind::Loop { on } => match self.fields.get().count(self.baton.state(), node) {
                Some(0) => on,
                count => {
                    self.foresee(node + 1).filter(|result| *result != on || count.is_some())?
                }
            },
            Kind::Wait | Kind::Action => return None,
        };
        self.record(node, succeeded);
        Some(succeeded)
    }

    fn parallel(&mut self, node: usize, on: bool, cx: &mut Context<'_>) -> Tick {
        let mut waiting = false;
        for child in Self::children(node) {
            if matches!(self.status.node(child), NodeStatus::Idle | NodeStatus::Running) {
                match self.tick(child, cx)? {
                    Poll::Ready(result) if result != on => return Poll::Ready(Ok(result)),
                    ticked => waiting |= ticked.is_pending(),
                }
            }
        }
        if waiting { Poll::Pending } else { Poll::Ready(Ok(on)) }
    }

    fn repeat(&mut self, node: usize, on: bool, cx: &mut Context<'_>) -> Tick {
        while self.memory[node].progress != Some(0) {
            if !self.status.is_running(node + 1) {
                ready!(Self::breathe(cx));
            }
            if ready!(self.tick(node + 1, cx))? != on {
                return Poll::Ready(Ok(!on));
            }
            self.memory[node].progress = self.memory[node].progress.map(|left| left - 1);
        }
        Poll::Ready(Ok(on))
    }

    fn breathe(cx: &Context<'_>) -> Poll<()> {
        if turn::with(turn::burn_fuel) {
            return Poll::Ready(());
        }
        turn::note_running(B::OUTLINE.name);
        turn::give_way(cx);
        Poll::Pending
    }
}

impl<A: Agent, B: Tree<A>> Drop for Walk<'_, A, B> {
    fn drop(&mut self) {
        self.halt(0..Self::NODES.len());
    }
}
