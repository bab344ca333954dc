//! A `Sim`'s run, kept to be saved as one HTML file.

use std::collections::{BTreeSet, HashMap};
use std::io;
use std::path::Path;
use std::sync::{Arc, Mutex};

use serde::Serialize;

use super::page::Page;
use super::update::{Update, recipients};
use crate::driver::onlookers::Onlooker;
use crate::runtime::turn;
use crate::runtime::world::World;
use crate::show::opaque_debug;
use crate::snapshot::Snapshot;
use crate::sync::lock;
use crate::trace::{Event, Listening};
use crate::{Peer, Sim};

/// About the largest file that a browser opens without trouble.
const LARGEST: usize = 64 << 20;

/// Keeps what a [`Sim`] does, without changing it, for a page with a time slider.
///
/// It stops once the file would be about 64 MiB, and the page says so.
#[must_use = "call `save` after the run"]
pub struct Recording {
    recorder: Arc<Recorder>,
    _listening: Listening,
}

struct Recorder {
    world: Arc<World>,
    tape: Mutex<Tape>,
}

#[derive(Default, Serialize)]
struct Tape {
    update: Update,
    /// The agents that were there when the recording began.
    roster: Vec<u64>,
    full: bool,
    #[serde(skip)]
    notes: Notes,
}

#[derive(Default)]
struct Notes {
    /// Agents that may have changed since the last moment.
    acted: BTreeSet<Peer>,
    /// Agents that have only been sent something.
    addressed: BTreeSet<Peer>,
    mailboxes: HashMap<u64, u32>,
    snapshots: HashMap<u64, Option<usize>>,
    last_event: u64,
    /// Roughly the size of all but the table, as text.
    bytes: usize,
}

impl Recording {
    /// Records from now on. Agents that are there already are shown as they stand.
    pub fn start(sim: &Sim) -> Self {
        let (world, mut tape) = (sim.world().clone(), Tape::default());
        tape.notes.acted.extend(world.everyone());
        tape.roster = tape.notes.acted.iter().map(|it| tape.update.mention(it)).collect();
        tape.mark(&world);
        let recorder = Arc::new(Recorder { world, tape: Mutex::new(tape) });
        sim.show_to(&recorder);
        let heard = recorder.clone();
        Self { recorder, _listening: sim.listen(move |event| lock(&heard.tape).add(event)) }
    }

    /// The page, with the run so far.
    #[must_use]
    pub fn html(&self) -> String {
        let mut tape = lock(&self.recorder.tape);
        tape.notes.acted.extend(self.recorder.world.everyone());
        tape.mark(&self.recorder.world);
        Page::saved(&*tape).html
    }

    /// Writes that page to a file.
    ///
    /// # Errors
    /// If the file cannot be written.
    pub fn save(&self, path: impl AsRef<Path>) -> io::Result<()> {
        std::fs::write(&path, self.html()).map_err(|error| {
            let text = format!("cannot save the run as `{}`: {error}", path.as_ref().display());
            io::Error::new(error.kind(), text)
        })
    }
}

impl Onlooker for Recorder {
    fn between_turns(&self) {
        let mut tape = lock(&self.tape);
        tape.mark(&self.world);
        // Its turn is next, and may change it without making an event.
        let next = turn::ready(|ready| ready.front().map(|task| Peer(Some(task.cell()))));
        tape.notes.acted.extend(next);
    }
}

impl Tape {
    fn add(&mut self, event: &Event) {
        let Self { update, notes, full, .. } = self;
        *full |= notes.bytes + update.table.bytes > LARGEST;
        if *full {
            return;
        }
        update.add(event);
        notes.bytes += serde_json::to_string(&update.events.last()).map_or(0, |json| json.len());
        notes.last_event = event.id.0.get();
        notes.acted.insert(event.agent.clone());
        notes.addressed.extend(recipients(event).iter().cloned());
    }

    /// Makes a moment of how things stand, unless nothing has changed.
    fn mark(&mut self, world: &World) {
        /// The text of a moment, a mailbox's depth or a snapshot's place.
        const ROW: usize = 20;

        let Self { update, notes, full, .. } = self;
        let [acted, addressed] = [&mut notes.acted, &mut notes.addressed].map(std::mem::take);
        *full |= notes.bytes + update.table.bytes > LARGEST;
        if *full {
            return;
        }
        let rows = |update: &Update| update.mailboxes.len() + update.snapshots.len();
        let (moment, before) = (update.moments.len(), rows(update));
        for agent in acted.union(&addressed).filter(|it| it.abroad().is_none()) {
            let Some(cell) = &agent.0 else { continue };
            let depth = if cell.is_closed() { 0 } else { cell.backlog() };
            if notes.mailboxes.insert(agent.id(), depth).unwrap_or(0) != depth {
                let id = update.mention(agent);
                update.mailboxes.push((moment, id, depth));
            }
        }
        for agent in &acted {
            let Some(snapshot) = Snapshot::in_place(agent) else { continue };
            let place = snapshot.map(|it| update.table.add(&it));
            if notes.snapshots.insert(agent.id(), place) != Some(place) {
                update.snapshots.push((moment, agent.id(), place));
            }
        }
        let added = rows(update) - before;
        if added > 0 || update.moments.last().is_none_or(|(last, _)| *last != notes.last_event) {
            update.mark(notes.last_event, world.driver.now());
            notes.bytes += (added + 1) * ROW;
        }
    }
}

opaque_debug!(Recording);
