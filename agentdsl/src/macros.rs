//! The macros as users call them. Each hands `$crate` on, so the dependency may be renamed.

/// Declares an agent: a struct, with beliefs, goals and plans.
///
/// ```
/// use agentdsl::prelude::*;
///
/// struct Reading(f64);
///
/// agent! {
///     struct Thermostat { switched: u32 = 0 }
///
///     belief celsius: f64 = 20.0;
///     rule cold if celsius(c), c < 18.0;
///     #[maintain] goal warm_up until not cold;
///
///     on Reading(c) => { +celsius(c); }
///     +!warm_up => {
///         self.switched += 1;
///         self.sleep(minutes(5)).await;
///         +celsius(21.0);
///     }
/// }
///
/// fn main() -> Result<(), Box<dyn std::error::Error>> {
///     let mut sim = Sim::new(0);
///     let thermostat = sim.spawn("hall", Thermostat::new())?;
///     thermostat.send(Reading(15.0))?;
///     sim.run_for(hours(1))?;
///     assert_eq!(sim.peek(&thermostat).switched, 1);
///     Ok(())
/// }
/// ```
///
/// | Item | Form |
/// | --- | --- |
/// | The struct, first | `struct Name { field: Type = default }`, or `module Name { .. }` for a library |
/// | Belief | `belief name(Key, ..): Value = initial;`, where each part after the name is optional |
/// | Rule | `rule name(a: Type, ..) if query;` |
/// | Goal | `goal name(a: Type, ..) -> Result requires query ensures query until query;` |
/// | Plan | `trigger if query => body` |
/// | Trigger | `start`, `stop`, `+belief(..)`, `-belief(..)`, `+!goal(..)`, `-!goal(..) as failure`, `on Message -> Reply from who` |
/// | Others | `accepts Message;`, `plays protocol::Role;`, `include Library;`, `fn` |
///
/// A body is Rust, with `+belief(..);`, `-belief(..);`, `!goal(..)`, `!!goal(..)`, `defer { .. }`,
/// `query!`, `holds!`, `wait!` and `fail!`. There, `self` has the methods of [`Agent`](crate::Agent).
/// The manual's `docs/agent.md` is the full reference.
#[macro_export]
macro_rules! agent {
    ($($input:tt)*) => { $crate::__private::agent! { $crate $($input)* } };
}

/// Declares a behaviour, which an agent starts with [`add_behaviour`](crate::Agent::add_behaviour).
///
/// ```
/// use agentdsl::prelude::*;
///
/// agent! {
///     struct Lamp { blinks: u32 = 0 }
///     start => { self.add_behaviour(Blink::new(3)); }
/// }
///
/// behaviour! {
///     fsm Blink for Lamp { times: u32 }
///
///     initial Off -> On | Done => if agent.blinks < self.times { On } else { Done },
///     On -> Off => {
///         agent.blinks += 1;
///         agent.sleep(secs(1)).await;
///         Off
///     }
///     final Done => {}
/// }
///
/// fn main() -> Result<(), Box<dyn std::error::Error>> {
///     let mut sim = Sim::new(0);
///     let lamp = sim.spawn("lamp", Lamp::new())?;
///     sim.run()?;
///     assert_eq!((sim.peek(&lamp).blinks, sim.now()), (3, secs(3)));
///     Ok(())
/// }
/// ```
///
/// | Item | Form |
/// | --- | --- |
/// | The header, first | `kind Name -> Exit for Agent { field: Type = default }` |
/// | Kind | `oneshot`, `cyclic`, `periodic(duration)`, `after(duration)`, `fsm`, `tree` |
/// | Template | `receives name: Type if query;` |
/// | Hooks | `start => ..`, `stop => ..`, and in an `fsm`, `enter State => ..` and `exit State => ..` |
/// | Work | `run => ..`, or states, or one tree |
///
/// `self` is the behaviour, and `agent` is the agent. The manual's `docs/behaviour.md` is the full
/// reference.
#[macro_export]
macro_rules! behaviour {
    ($($input:tt)*) => { $crate::__private::behaviour! { $crate $($input)* } };
}

/// Declares BSPL protocols, inline or from a file. One that is not safe and live does not compile.
///
/// ```
/// use agentdsl::prelude::*;
///
/// protocol! {
///     Quiz {
///         roles Teacher, Pupil
///         parameters out id: u32 key, out question: (u32, u32), out sum: u32
///
///         Teacher -> Pupil: ask[out id, out question]
///         Pupil -> Teacher: answer[in id, in question, out sum]
///     }
/// }
///
/// agent! {
///     struct Teacher { heard: u32 = 0 }
///     plays quiz::Teacher;
///     on enabled quiz::Ask(form) => self.emit(form.id(1).question((2, 3)))?,
///     on received quiz::Answer { sum, .. } => self.heard = sum,
/// }
///
/// agent! {
///     struct Pupil;
///     plays quiz::Pupil;
///     on enabled quiz::Answer(form) if let (a, b) = form.question => self.emit(form.sum(a + b))?,
/// }
///
/// fn main() -> Result<(), Box<dyn std::error::Error>> {
///     let mut sim = Sim::new(0);
///     let (teacher, pupil) = (sim.spawn("t", Teacher::new())?, sim.spawn("p", Pupil::new())?);
///     Space::<quiz::Protocol>::new("class").cast(quiz::Teacher, &teacher).cast(quiz::Pupil, &pupil).open()?;
///     sim.run()?;
///     assert_eq!(sim.peek(&teacher).heard, 5);
///     Ok(())
/// }
/// ```
///
/// Each protocol becomes a module, with a type for each role and message. To read a file, write
/// `include "path/from/the/package.bspl" { parameter: Type };`. The manual's `docs/protocol.md` is
/// the full reference.
#[macro_export]
macro_rules! protocol {
    ($($input:tt)*) => { $crate::__private::protocol! { $crate $($input)* } };
}
