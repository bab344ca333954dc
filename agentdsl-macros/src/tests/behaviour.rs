//! Each mistake in `behaviour!` gives one error, on its own token.

use super::check;
use crate::behaviour::expand;

#[test]
fn headers_and_hooks() {
    check(
        expand,
        "",
        &[
            ("«ciclic Loop; run => {}", "did you mean `cyclic`?"),
            ("«periodic Beat; run => {}", "`periodic(duration)`"),
            ("cyclic «3; run => {}", "the behaviour's name"),
            ("cyclic Loop«<T>; run => {}", "unexpected `<`"),
            ("tree Ask «-> u8; check true;", "not for a tree"),
            ("cyclic «Loop;", "has nothing to do"),
            ("cyclic Loop; «rnu => {}", "did you mean `run`?"),
            ("cyclic Loop; run => {} «run => {}", "has one `run`"),
            ("cyclic Loop; «run if busy => {}", "with no condition"),
            ("cyclic Loop; run => {} stop => f().«await,", "`stop` cannot wait"),
            ("cyclic Loop; run => {} stop => { !«go; }", "`stop` cannot wait"),
            ("cyclic Loop; run => {} start => «finish!(),", "from its `run`"),
            ("cyclic Loop { n: u8 } run => { «defer { self.n = 0; } }", "cannot use `self`"),
        ],
    );
}

#[test]
fn templates() {
    check(
        expand,
        "cyclic Loop { n: u8 } run => self.n += 1,",
        &[
            ("receives «Alarm;", "a name and a type"),
            ("receives a: u8; receives «a: u32;", "already a template"),
            ("receives a: u8 if *a > self.«n;", "the behaviour changes it"),
            ("receives a: u8 if level(«b);", "never used"),
        ],
    );
}

#[test]
fn states() {
    check(
        expand,
        "fsm Light;",
        &[
            ("initial Red -> Red => Red, «Red -> Red => Red,", "declared twice"),
            ("initial «red -> Red => Red,", "`CamelCase`"),
            ("«intial Red -> Red => Red,", "did you mean `initial`?"),
            ("initial Red -> Red«, Off => Red, final Off => {}", "`-> Next | Other`"),
            ("initial «Red(n: u8) -> Red => Red(n),", "nobody to give it data"),
            ("initial Red -> Off => Off(1), final Off(«u8) => {}", "a name and a type"),
            ("initial Red -> Off => Off, final Off -> «Red => Red,", "moves nowhere"),
            ("initial Red -> Off => Off, «Off => {}", "nowhere to go"),
            ("initial Red -> Red => Red, enter «Rde => {}", "did you mean `Red`?"),
            ("initial Red -> Red => Red, enter «3 => {}", "expected a state"),
            (
                "initial Red -> Red => Red, exit Red => {} «exit Red => {}",
                "already has an `exit` hook",
            ),
            ("initial Red -> Red => Red, enter Red => f().«await,", "hook cannot wait"),
            ("initial Red -> Red => «finish!(),", "ends in a `final` state"),
            (
                "initial Red -> Red => Red, «Amber -> Green => Green, Green -> Red => Red,",
                "can never be reached",
            ),
        ],
    );
}

#[test]
fn trees() {
    check(
        expand,
        "tree Errand;",
        &[
            ("check true; «check false;", "has one root"),
            ("sequence «{}", "has no children"),
            ("«invert { check true; check false; }", "takes one child"),
            ("«parallel { check true; }", "`parallel all { .. }`"),
            ("«retry { check true; }", "`retry(count) { .. }`"),
            ("sequence { «agent.work(); }", "an action starts with `do`"),
            ("sequence { «do; }", "expected an expression"),
            ("sequence { «#[atomic] do f(); }", "takes no attributes"),
            ("check f().«await;", "a condition cannot wait"),
        ],
    );
}
