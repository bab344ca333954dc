//! The latest events. Agents add to it and never wait for a reader, who works on shared pages.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use crate::sync::lock;
use crate::trace::Event;

const PAGE: usize = 128;

pub(super) struct Journal {
    most_pages: usize,
    pages: Mutex<Pages>,
}

#[derive(Clone, Default)]
pub(super) struct Pages {
    full: VecDeque<Arc<Vec<Event>>>,
    open: Vec<Event>,
    /// How many events there have been, with those that are forgotten.
    pub total: u64,
}

impl Journal {
    /// One that keeps at least this many events.
    pub(super) fn keeping(events: usize) -> Self {
        Self { most_pages: events.div_ceil(PAGE), pages: Mutex::default() }
    }

    pub(super) fn add(&self, event: &Event) {
        let event = event.clone();
        let mut pages = lock(&self.pages);
        pages.open.push(event);
        pages.total += 1;
        if pages.open.len() == PAGE {
            let page = std::mem::replace(&mut pages.open, Vec::with_capacity(PAGE));
            pages.full.push_back(Arc::new(page));
            let forgotten = (pages.full.len() > self.most_pages).then(|| pages.full.pop_front());
            drop((pages, forgotten));
        }
    }

    pub(super) fn read(&self) -> Pages {
        lock(&self.pages).clone()
    }
}

impl Pages {
    /// Those that came after the first `seen`, newest first.
    pub(super) fn after(&self, seen: u64) -> impl Iterator<Item = &Event> {
        let all = self.full.iter().flat_map(|page| page.iter()).chain(&self.open);
        all.rev().take(usize::try_from(self.total.saturating_sub(seen)).unwrap_or(usize::MAX))
    }
}
