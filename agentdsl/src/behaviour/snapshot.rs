//! A running behaviour as an onlooker sees it, and the switch with which that onlooker can stop it.

use std::future::Future;
use std::pin::Pin;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::task::{Context, Poll, Waker};

use pin_project_lite::pin_project;
use serde::Serialize;

use super::status::BehaviourView;
use crate::failure::{Failed, Outcome};
use crate::sync::lock;
use crate::{Failure, FailureKind};

#[derive(Serialize)]
pub(crate) struct Behaviour {
    name: &'static str,
    states: &'static [&'static str],
    moves: &'static [(Option<usize>, usize)],
    state: Option<&'static str>,
    nodes: Vec<Node>,
    #[serde(skip)]
    pub view: BehaviourView,
}

#[derive(Serialize)]
struct Node {
    label: &'static str,
    depth: usize,
    status: String,
}

impl Behaviour {
    pub(crate) fn of(view: BehaviourView) -> Self {
        let nodes = view.nodes().into_iter().map(|it| Node {
            label: it.label,
            depth: it.depth,
            status: format!("{:?}", it.status),
        });
        let (states, moves) = (view.0.outline.states, view.0.outline.moves);
        Self { name: view.name(), states, moves, state: view.state(), nodes: nodes.collect(), view }
    }
}

#[derive(Debug, Default)]
pub(super) struct Switch {
    is_off: AtomicBool,
    waker: Mutex<Option<Waker>>,
}

impl BehaviourView {
    /// Cancels its intention, from any thread.
    pub(crate) fn stop(&self) {
        self.0.switch.is_off.store(true, SeqCst);
        let waker = lock(&self.0.switch.waker).clone();
        waker.into_iter().for_each(Waker::wake);
    }
}

pin_project! {
    pub(super) struct Stoppable<F> {
        view: BehaviourView,
        // A copy of the switch's, so that a poll takes no lock.
        waker: Option<Waker>,
        #[pin]
        body: F,
    }

    impl<F> PinnedDrop for Stoppable<F> {
        // A view may outlive its agent, and a waker would keep that agent's mailbox.
        fn drop(this: Pin<&mut Self>) {
            lock(&this.view.0.switch.waker).take();
        }
    }
}

impl<F> Stoppable<F> {
    pub(super) fn new(view: BehaviourView, body: F) -> Self {
        Self { view, waker: None, body }
    }
}

impl<T, F: Future<Output = Outcome<T>>> Future for Stoppable<F> {
    type Output = Outcome<T>;

    #[inline]
    fn poll(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Outcome<T>> {
        let this = self.project();
        let switch = &this.view.0.switch;
        if !this.waker.as_ref().is_some_and(|it| it.will_wake(cx.waker())) {
            *lock(&switch.waker) = Some(this.waker.insert(cx.waker().clone()).clone());
        }
        if switch.is_off.load(SeqCst) {
            let stopped = Failure::new(FailureKind::Cancelled, "the behaviour was stopped");
            return Poll::Ready(Err(Failed(stopped.unwinding(true))));
        }
        this.body.poll(cx)
    }
}
