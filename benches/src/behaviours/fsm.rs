//! A traffic light whose states never wait. One operation is one transition.

use std::hint::black_box;

use crate::row::{Row, Target, time};
use crate::size::Size;
use crate::solo::Solo;

const RED: u64 = 30;
const GREEN: u64 = 25;
const AMBER: u64 = 5;

pub fn row(size: Size) -> Row {
    let cycles = size.of(1_000_000);
    let (transitions, expected) = (3 * cycles, (RED + GREEN + AMBER) * cycles);
    let ours = move || {
        let mut junction = Solo::new(with_agentdsl::Junction::new());
        time(transitions, expected, || junction.ask(Lamp::new(cycles)))
    };
    Row::new("behaviours/fsm_transition", Target::LEVEL, ours).beside("statig", move || {
        time(transitions, expected, || with_statig::run(Lamp::new(cycles)))
    })
}

/// The data of both machines.
struct Lamp {
    cycles_left: u64,
    seconds: u64,
}

impl Lamp {
    fn new(cycles: u64) -> Self {
        Self { cycles_left: black_box(cycles), seconds: 0 }
    }

    fn show_for(&mut self, seconds: u64) {
        self.seconds += black_box(seconds);
    }

    /// Ends a cycle, and says whether another follows.
    fn go_round(&mut self) -> bool {
        self.cycles_left -= 1;
        self.cycles_left > 0
    }
}

mod with_agentdsl {
    use agentdsl::prelude::*;

    use super::{AMBER, GREEN, Lamp, RED};

    agent! {
        pub(super) struct Junction;

        on lamp: Lamp -> u64 => self.add_behaviour(Light::new(lamp)).await?,
    }

    behaviour! {
        fsm Light -> u64 { lamp: Lamp }

        initial Red -> Green => { self.lamp.show_for(RED); Green }
        Green -> Amber => { self.lamp.show_for(GREEN); Amber }
        Amber -> Red | Off => {
            self.lamp.show_for(AMBER);
            if self.lamp.go_round() { Red } else { Off }
        }
        final Off => self.lamp.seconds,
    }
}

mod with_statig {
    use statig::prelude::*;

    use super::{AMBER, GREEN, Lamp, RED};

    pub(super) fn run(lamp: Lamp) -> u64 {
        // Initialising it first saves a check on every event.
        let mut light = Light { lamp }.uninitialized_state_machine().init();
        while !matches!(light.state(), State::Off {}) {
            light.handle(&());
        }
        light.lamp.seconds
    }

    struct Light {
        lamp: Lamp,
    }

    #[state_machine(initial = "State::red()")]
    impl Light {
        #[state]
        fn red(&mut self) -> Outcome<State> {
            self.lamp.show_for(RED);
            Transition(State::green())
        }

        #[state]
        fn green(&mut self) -> Outcome<State> {
            self.lamp.show_for(GREEN);
            Transition(State::amber())
        }

        #[state]
        fn amber(&mut self) -> Outcome<State> {
            self.lamp.show_for(AMBER);
            Transition(if self.lamp.go_round() { State::red() } else { State::off() })
        }

        #[state]
        fn off() -> Outcome<State> {
            Handled
        }
    }
}
