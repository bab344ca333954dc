//! Where a behaviour stands, readable from any thread while it runs.

use std::panic::Location;
use std::sync::atomic::{AtomicBool, AtomicU8, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Weak};

use super::tree::Node;
use crate::trace::{What, context, hooks};

/// The shape of a behaviour, from its declaration.
#[derive(Debug)]
pub struct Outline {
    /// The behaviour's name.
    pub name: &'static str,
    /// A state machine's states.
    pub states: &'static [&'static str],
    /// Its moves, from one state to another. The one from no state is to the initial one.
    pub moves: &'static [(Option<usize>, usize)],
    /// A tree's nodes, each before its children.
    pub nodes: &'static [Node],
}

const LEFT: usize = 1 << (usize::BITS - 1);

/// What a running behaviour publishes.
#[derive(Debug)]
pub struct Status {
    this: Weak<Self>,
    pub(super) outline: &'static Outline,
    /// With [`LEFT`] once it has been.
    state: AtomicUsize,
    nodes: Box<[AtomicU8]>,
    finished: AtomicBool,
    #[cfg(feature = "inspector")]
    pub(super) switch: super::snapshot::Switch,
}

/// Marks the behaviour as finished when it is dropped.
pub(super) struct Running(pub Arc<Status>);

impl Drop for Running {
    fn drop(&mut self) {
        self.0.finished.store(true, Relaxed);
        if context::is_on() {
            context::emit(None, What::BehaviourEnded { view: self.0.view() });
        }
    }
}

impl Status {
    pub(super) fn start(outline: &'static Outline) -> (BehaviourView, Running) {
        let nodes = outline.nodes.iter().map(|_| AtomicU8::new(NodeStatus::Idle as u8)).collect();
        let status = Arc::new_cyclic(|this| Self {
            this: this.clone(),
            outline,
            state: usize::MAX.into(),
            nodes,
            finished: false.into(),
            #[cfg(feature = "inspector")]
            switch: Default::default(),
        });
        (BehaviourView(status.clone()), Running(status))
    }

    /// A state machine enters a state.
    #[inline]
    #[track_caller]
    pub fn enter(&self, state: usize) {
        self.state.store(state, Relaxed);
        if context::is_on() {
            self.note_state(state, Location::caller());
        }
    }

    fn view(&self) -> BehaviourView {
        BehaviourView(
            self.this.upgrade().expect("a status is in an `Arc` for as long as it exists"),
        )
    }

    #[cold]
    fn note_state(&self, state: usize, at: &'static Location<'static>) {
        hooks::leading(
            Some(at),
            What::Entered { view: self.view(), state: self.outline.states[state] },
        );
    }

    #[cold]
    fn note_node(&self, node: usize, status: NodeStatus) {
        let Node { label, place, .. } = self.outline.nodes[node];
        hooks::leading(Some(place), What::Node { view: self.view(), node, label, status });
    }

    /// It leaves it. The result is the state, if its `exit` hook has yet to run.
    #[inline]
    pub(super) fn leave(&self) -> Option<usize> {
        let state = self.state.load(Relaxed);
        self.state.store(state | LEFT, Relaxed);
        (state & LEFT == 0).then_some(state)
    }

    #[inline]
    pub(super) fn is_running(&self, node: usize) -> bool {
        self.nodes[node].load(Relaxed) == NodeStatus::Running as u8
    }

    #[inline]
    pub(super) fn reset(&self, nodes: std::ops::Range<usize>) {
        self.nodes[nodes].iter().for_each(|node| node.store(NodeStatus::Idle as u8, Relaxed));
    }

    #[inline]
    pub(super) fn node(&self, node: usize) -> NodeStatus {
        use NodeStatus::{Cancelled, Failed, Idle, Running, Succeeded};
        [Idle, Running, Succeeded, Failed, Cancelled][usize::from(self.nodes[node].load(Relaxed))]
    }

    #[inline]
    pub(super) fn set_node(&self, node: usize, status: NodeStatus) {
        self.nodes[node].store(status as u8, Relaxed);
        if context::is_on() {
            self.note_node(node, status);
        }
    }
}

/// A live view of one behaviour. Two are equal if they are of the same run of it.
#[derive(Clone, Debug)]
pub struct BehaviourView(pub(super) Arc<Status>);

impl PartialEq for BehaviourView {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for BehaviourView {}

impl BehaviourView {
    /// The behaviour's name.
    #[must_use]
    pub fn name(&self) -> &'static str {
        self.0.outline.name
    }

    /// Whether it has ended, in any way.
    #[must_use]
    pub fn is_finished(&self) -> bool {
        self.0.finished.load(Relaxed)
    }

    /// The state that a state machine is in, or ended in.
    #[must_use]
    pub fn state(&self) -> Option<&'static str> {
        self.0.outline.states.get(self.0.state.load(Relaxed) & !LEFT).copied()
    }

    /// A tree's nodes, each before its children.
    #[must_use]
    pub fn nodes(&self) -> Vec<NodeView> {
        let mut open: Vec<usize> = Vec::new();
        let view = |(at, node): (usize, &Node)| {
            open.retain(|end| at < *end);
            let depth = open.len();
            open.push(node.end);
            NodeView { label: node.label, depth, status: self.0.node(at) }
        };
        self.0.outline.nodes.iter().enumerate().map(view).collect()
    }
}

/// One node of a behaviour tree.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct NodeView {
    /// The node as it was written, without its children.
    pub label: &'static str,
    /// 0 for the root.
    pub depth: usize,
    /// How it stands.
    pub status: NodeStatus,
}

/// How a node of a behaviour tree stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NodeStatus {
    /// It has not run since its parent last started.
    Idle,
    /// It has started and not ended.
    Running,
    /// It succeeded.
    Succeeded,
    /// It failed.
    Failed,
    /// It was cut short.
    Cancelled,
}
