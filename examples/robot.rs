//! A single-minded robot keeps a room cool and its battery charged, but cannot do both at once.
//!
//! The room warms unless the robot stands holding the door open, and the plug is on the far side.
//! Charging interrupts airing, and overheating interrupts charging. The dynamics are those of the
//! robot in single-scriptCC (`gsileno/single-scriptcc`).

use agentdsl::prelude::*;

const STEP: Duration = secs(1);

#[derive(Clone, Copy, Debug, PartialEq)]
enum Place {
    Middle,
    Door,
    Plug,
}

#[derive(Clone, Debug)]
enum Action {
    Go(Place),
    OpenDoor,
    PlugIn,
}

struct Senses {
    temperature: i32,
    battery: i32,
    place: Place,
}

agent! {
    /// The robot's body, and the room around it.
    struct Body {
        mind: Recipient<Senses>,
        temperature: i32,
        battery: i32,
        place: Place = Place::Middle,
        door_open: bool = false,
        plugged_in: bool = false,
    }

    start => loop {
        self.report()?;
        self.sleep(STEP).await;
        self.door_open &= self.place == Place::Door;
        self.temperature += if self.door_open { -1 } else { 1 };
        self.battery = if self.plugged_in { 100.min(self.battery + 5) } else { self.battery - 1 };
    }

    // An action takes a step. If the mind drops it before then, it has no effect.
    on action: Action => {
        self.sleep(STEP).await;
        match action {
            Action::Go(place) => (self.place, self.plugged_in) = (place, false),
            Action::OpenDoor if self.place == Place::Door => self.door_open = true,
            Action::PlugIn if self.place == Place::Plug => self.plugged_in = true,
            _ => fail!("too far away to {action:?}"),
        }
        self.report()?;
    }

    fn report(&self) -> Result<(), agentdsl::SendError<Senses>> {
        let Self { temperature, battery, place, .. } = *self;
        self.mind.send(Senses { temperature, battery, place })
    }
}

agent! {
    #[preemptive]
    struct Robot { body: Addr<Body>, diary: Vec<String> = Vec::new() }

    belief temperature: i32;
    belief battery: i32;
    belief at: Place;

    rule overheated if temperature(t), t > 70;
    rule drained if battery(b), b < 20;
    rule stuffy if temperature(t), t >= 40;

    goal air until not stuffy;
    goal charge until battery(100);
    goal act_at(place: Place, action: Action);

    // Most urgent first.
    +overheated if stuffy => {
        self.note("cools the room");
        !air;
    }
    +drained => {
        self.note("charges");
        defer { if !holds!(battery(100)) { self.note("breaks off charging"); } }
        !charge;
    }
    +stuffy if stuffy => {
        self.note("airs the room");
        defer { if holds!(stuffy) { self.note("breaks off airing"); } }
        !air;
    }

    +!air => !act_at(Place::Door, Action::OpenDoor),
    +!charge => !act_at(Place::Plug, Action::PlugIn),

    +!act_at(place, action) if at(place) => self.body.act(action).await?,
    +!act_at(place, action) => {
        self.body.act(Action::Go(place)).await?;
        !act_at(place, action);
    }

    on senses: Senses => {
        +temperature(senses.temperature);
        +battery(senses.battery);
        +at(senses.place);
    }

    fn note(&mut self, deed: &str) {
        for (t, b) in query!(t, b if temperature(t), battery(b)) {
            println!("{:4}s {t:3}°C {b:3}%  the robot {deed}", self.now().as_secs());
        }
        self.diary.push(deed.into());
    }
}

/// What the robot does in the first minute and a quarter.
fn day(temperature: i32, battery: i32) -> Result<String, Box<dyn std::error::Error>> {
    println!("From {temperature}°C and {battery}%:");
    let mut sim = Sim::new(0);
    let body = sim.reserve::<Body>("body")?;
    let robot = sim.spawn("robot", Robot::new(body.addr()))?;
    body.spawn(Body::new(robot.recipient(), temperature, battery))?;
    sim.run_for(secs(75))?;
    Ok(sim.peek(&robot).diary.join(", "))
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    assert_eq!(day(30, 70)?, "airs the room, charges");
    assert_eq!(
        day(60, 25)?,
        "airs the room, breaks off airing, charges, breaks off charging, cools the room, \
         charges, airs the room"
    );
    Ok(())
}
