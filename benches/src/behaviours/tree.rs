//! A tree of eight nodes that picks one of three actions. One operation is one tick: a pass from
//! the root to the action that it picks.

use std::hint::black_box;

use agentdsl::prelude::*;
use bonsai_bt::{Action, ActionArgs, BT, Event, RUNNING, Select, Sequence, Status};

use crate::row::{Row, Target, time};
use crate::size::Size;
use crate::solo::Solo;

const FLEE: u64 = 100;
const EAT: u64 = 10;
const WANDER: u64 = 1;

pub fn row(size: Size) -> Row {
    let days = size.of(100_000);
    let (ticks, expected) = (3 * days, (FLEE + EAT + WANDER) * days);
    let ours = move || {
        let mut animal = Solo::new(Animal::new());
        time(ticks, expected, || animal.ask(Live(ticks)))
    };
    let bonsai = |memory| move || time(ticks, expected, || with_bonsai(ticks, memory));
    Row::new("behaviours/tree_tick", Target::Ratio(2.0), ours)
        .beside("bonsai-bt", bonsai(true))
        .beside("bonsai-bt (memoryless)", bonsai(false))
}

/// The data of both trees. Each of the three actions comes up in turn.
#[derive(Default)]
struct Life {
    tick: u64,
    effort: u64,
}

impl Life {
    fn is_threatened(&self) -> bool {
        black_box(self.tick).is_multiple_of(3)
    }

    fn is_hungry(&self) -> bool {
        black_box(self.tick) % 3 == 1
    }

    fn spend(&mut self, effort: u64) {
        self.effort += black_box(effort);
        self.tick += 1;
    }
}

struct Live(u64);

agent! {
    struct Animal { life: Life = Life::default() }

    on Live(ticks) -> u64 => {
        self.add_behaviour(Survive::new(ticks)).await?;
        self.life.effort
    }
}

behaviour! {
    tree Survive for Animal { ticks: u64 }

    repeat(self.ticks) {
        fallback {
            sequence { check agent.life.is_threatened(); do agent.life.spend(FLEE); }
            sequence { check agent.life.is_hungry(); do agent.life.spend(EAT); }
            do agent.life.spend(WANDER);
        }
    }
}

#[derive(Clone, Copy)]
enum Leaf {
    IsThreatened,
    IsHungry,
    Spend(u64),
}

/// With memory, the tree ends on each tick and is reset. Without, it starts from the root by itself,
/// so its actions stay running and it needs no reset.
fn with_bonsai(ticks: u64, memory: bool) -> u64 {
    let when = |check, effort| Sequence(vec![Action(check), Action(Leaf::Spend(effort))]);
    let root = Select(vec![
        when(Leaf::IsThreatened, FLEE).memory(memory),
        when(Leaf::IsHungry, EAT).memory(memory),
        Action(Leaf::Spend(WANDER)),
    ]);
    let mut tree = BT::new(root.memory(memory), Life::default());
    let mut run_leaf = |args: ActionArgs<Event, Leaf>, life: &mut Life| {
        let verdict = |holds| (if holds { Status::Success } else { Status::Failure }, args.dt);
        match *args.action {
            Leaf::IsThreatened => verdict(life.is_threatened()),
            Leaf::IsHungry => verdict(life.is_hungry()),
            Leaf::Spend(effort) => {
                life.spend(effort);
                if memory { verdict(true) } else { RUNNING }
            }
        }
    };
    let event = Event::zero_dt_args();
    for _ in 0..ticks {
        tree.tick(&event, &mut run_leaf);
        if tree.is_finished() {
            tree.reset_bt();
        }
    }
    tree.blackboard().effort
}
