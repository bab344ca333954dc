//! A tree's own fields, which its parallel actions pass around as they do the agent's state.

use std::sync::{Arc, Mutex};

use crate::show::opaque_debug;
use crate::sync::lock;

/// One action's access to the fields. It holds them while the action runs.
pub struct Fields<B> {
    held: Option<Box<B>>,
    shelf: Arc<Mutex<Option<Box<B>>>>,
}

impl<B> Fields<B> {
    pub(super) fn new(tree: B) -> Self {
        Self { held: Some(Box::new(tree)), shelf: Arc::default() }
    }

    /// Access for an action that is about to start.
    #[must_use]
    pub fn share(&self) -> Self {
        Self { held: None, shelf: self.shelf.clone() }
    }

    /// The fields, which are free whenever the agent's state is.
    #[inline]
    pub fn get(&mut self) -> &mut B {
        let shelf = &self.shelf;
        self.held
            .get_or_insert_with(|| lock(shelf).take().expect("a running action has the fields"))
    }

    #[inline]
    pub(super) fn put_back(&mut self) {
        if let Some(held) = self.held.take() {
            *lock(&self.shelf) = Some(held);
        }
    }
}

impl<B> Drop for Fields<B> {
    fn drop(&mut self) {
        self.put_back();
    }
}

/// What `behaviour!` puts in front of each wait in an action.
pub trait Shelve: Sized {
    /// Frees the fields for the time of the wait.
    fn __shelve<B>(self, fields: &mut Fields<B>) -> Self {
        fields.put_back();
        self
    }
}

impl<T> Shelve for T {}

opaque_debug!(Fields<B>);
