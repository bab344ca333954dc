//! A game's own loop owns the world, and steps the agents in it.

use agentdsl::Reserved;
use agentdsl::prelude::*;

const FRAME: Duration = millis(100);

#[derive(Debug, PartialEq)]
enum Action {
    Step { sheep: usize, by: i32 },
    Bleat { sheep: usize },
}

agent! {
    /// Never spawned: its address is the game's inbox.
    struct Game;
    accepts Action;
}

agent! {
    struct Sheep { id: usize, game: Recipient<Action> }

    belief at: i32;
    belief grass(i32);
    rule fed if at(here), grass(here);
    #[maintain] goal graze until fed;

    +!graze => {
        let (here, there) = wait!(here, there if at(here), grass(there)).await;
        self.game.send(Action::Step { sheep: self.id, by: (there - here).signum() })?;
        wait!(not at(here)).await;
        !graze;
    }
    +fed => self.game.send(Action::Bleat { sheep: self.id })?,
}

struct Field {
    sim: Sim,
    inbox: Reserved<Game>,
    flock: Vec<Addr<Sheep>>,
    places: Vec<i32>,
    bleats: Vec<u32>,
}

impl Field {
    fn new(places: Vec<i32>) -> Self {
        let sim = Sim::new(1);
        let inbox = sim.reserve::<Game>("game").unwrap();
        let sheep = |id| sim.spawn_unnamed(Sheep::new(id, inbox.addr().into())).unwrap();
        let flock = (0..places.len()).map(sheep).collect();
        Self { sim, inbox, flock, bleats: vec![0; places.len()], places }
    }

    /// Percepts in, one frame of thought, actions out. Gives the number of steps taken.
    fn frame(&mut self, grass: i32) -> usize {
        for (sheep, place) in self.flock.iter().zip(&self.places) {
            self.sim.update(sheep, |sheep| {
                sheep.perceive([sheep::belief::At(*place)]);
                sheep.perceive([sheep::belief::Grass(grass)]);
            });
        }
        self.sim.run_for(FRAME).unwrap();
        let mut steps = 0;
        while let Some(action) = self.inbox.take() {
            match action {
                Action::Step { sheep, by } => {
                    self.places[sheep] += by;
                    steps += 1;
                }
                Action::Bleat { sheep } => self.bleats[sheep] += 1,
            }
        }
        steps
    }
}

#[test]
fn a_game_loop_steps_ten_thousand_agents() {
    let mut field = Field::new((0..10_000).map(|id| id % 5 - 2).collect());
    let steps: Vec<_> = (0..4).map(|_| field.frame(0)).collect();
    assert_eq!(steps, [8_000, 4_000, 0, 0]);
    assert!(field.places.iter().all(|place| *place == 0));
    assert!(field.bleats.iter().all(|bleats| *bleats == 1));

    let steps: Vec<_> = (0..3).map(|_| field.frame(1)).collect();
    assert_eq!(steps, [10_000, 0, 0]);
    assert!(field.places.iter().all(|place| *place == 1));
    assert!(field.bleats.iter().all(|bleats| *bleats == 2));
}

#[test]
fn an_update_shows_at_once_and_its_plans_run_in_the_next_step() {
    let Field { mut sim, mut inbox, flock, .. } = Field::new(vec![0]);
    sim.update(&flock[0], |sheep| {
        sheep.believe_at(3);
        sheep.believe_grass(3);
    });
    assert!(sim.peek(&flock[0]).believes(&sheep::belief::Fed));
    assert_eq!(inbox.take::<Action>(), None);
    assert!(sim.step().unwrap());
    assert_eq!(inbox.take(), Some(Action::Bleat { sheep: 0 }));
}

struct Open(u32);

agent! {
    struct Doors;
    on Open(_) -> bool => unreachable!("the game answers for it"),
}

agent! {
    struct Burglar { doors: Addr<Doors> }

    pub goal enter -> u32;

    +!enter => {
        let mut door = 0;
        while !self.doors.act(Open(door)).await? {
            door += 1;
        }
        door
    }
}

#[test]
fn the_game_answers_an_action_when_it_likes_and_sees_it_cancelled() {
    let mut sim = Sim::new(1);
    let mut doors = sim.reserve::<Doors>("doors").unwrap();
    let burglar = sim.spawn("burglar", Burglar::new(doors.addr())).unwrap();
    let entry = burglar.achieve(burglar::goal::Enter);
    for _ in 0..3 {
        sim.run_for(FRAME).unwrap();
        let (Open(door), answer) = doors.take_ask().unwrap();
        answer.reply(door == 2);
    }
    assert_eq!(sim.block_on(entry).unwrap().unwrap(), 2);

    let entry = burglar.achieve(burglar::goal::Enter);
    sim.run_for(FRAME).unwrap();
    let (Open(_), answer) = doors.take_ask().unwrap();
    assert!(!answer.is_cancelled());
    entry.cancel();
    sim.run_for(FRAME).unwrap();
    assert!(answer.is_cancelled());
}
