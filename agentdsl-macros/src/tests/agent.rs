//! Each mistake in `agent!` gives one error, on its own token.

use super::check;
use crate::agent::expand;

const ROBOT: &str = "struct Robot { home: u8 }
    belief at: u8; belief road(u8, u8); belief busy; pub belief news(u8);
    rule near(a: u8) if road(a, _);
    goal go(to: u8); +!go(_) => {}
    goal nap; +!nap => sleep().await,";

#[test]
fn headers() {
    check(
        expand,
        "",
        &[
            ("«belief at: u8;", "starts with its struct"),
            ("struct «3;", "expected a name"),
            ("struct Robot«(u8);", "expected the agent's fields"),
            ("struct Robot { «3 }", "expected a field"),
            ("struct Robot { a: u8 «= }", "the field's default"),
            ("struct Robot { a: u8, «a: u8 }", "declared twice"),
            ("struct Robot; «struct Other;", "one agent in each"),
            ("module Power«<T>;", "cannot be generic"),
            ("struct Robot; «include;", "the path of a plan library"),
        ],
    );
}

#[test]
fn marks_for_the_network() {
    check(
        expand,
        ROBOT,
        &[
            ("#[«remote] belief level: u8;", "declare it as `pub`"),
            ("#[«remote] goal rest; +!rest => {}", "declare it as `pub`"),
            ("#[«remote] +busy => {}", "only a plan for a message"),
            ("«#[endpoint(\"a\")] pub belief level;", "does not apply to a belief"),
            ("«#[endpoint] on Ping => {}", "a name in quotes"),
            ("«#[remote(ping)] on Ping => {}", "a name in quotes"),
            ("#[«remote] accepts Vec<u8>;", "needs a name"),
            ("#[remote] on a::Ping => {} #[«remote] on b::Ping => {}", "already goes by"),
            ("#[remote] on Ping if busy => {} #[«remote(\"p\")] on Ping => {}", "here too"),
            ("#[remote] on Ping if busy => {} «on Ping => {}", "is not `#[remote]`"),
            ("«#[remot] on Ping => {}", "did you mean `remote`?"),
        ],
    );
}

#[test]
fn declarations() {
    check(
        expand,
        ROBOT,
        &[
            ("«beleif level: u8; start if level(1) => {}", "did you mean `belief`?"),
            ("belief «Level: u8;", "`snake_case`"),
            ("belief «at: u32;", "already a belief named `at`"),
            ("rule «busy if at(1);", "already a belief named `busy`"),
            ("goal «go;", "already a goal named `go`"),
            ("belief level: «u8\nbelief other;", "expected `;`"),
            ("belief level «u8; start => { +level(1); }", "expected `: Type`"),
            ("belief «wide(u8, u8, u8, u8, u8, u8, u8, u8): u8;", "the limit is 8"),
            ("«#[exclusive] belief level;", "does not apply to a belief"),
            ("«#[exclusiv] goal rest; +!rest => {}", "did you mean `exclusive`?"),
            ("«goal rest => {}", "has no body"),
            ("goal rest(«u8); +!rest(_) => {}", "a name and a type"),
            ("goal rest «untill busy; +!rest => {}", "did you mean `until`?"),
            ("goal rest until busy «until at(1); +!rest => {}", "unexpected `until`"),
            ("goal rest -> «u8 until busy; +!rest => 1,", "cannot have a result"),
            ("#[«maintain] goal rest; +!rest => {}", "has an `until`"),
            ("#[maintain] goal rest «untill busy; +!rest => {}", "did you mean `until`?"),
            ("«pub accepts u8;", "cannot be `pub`"),
            ("fn helper«(&self);", "the function's body"),
        ],
    );
}

#[test]
fn rules() {
    check(
        expand,
        ROBOT,
        &[
            ("rule «far(a) if at(a); start if far(1) => {}", "the type of each argument"),
            ("rule «near(a, b) if road(a, b);", "the first has 1"),
            ("rule far(a: u8) «:- at(a); start if far(1) => {}", "expected `if`"),
            ("rule «far(_: u8) if busy;", "gives this argument no value"),
            ("rule far(a: «f32) if at(a);", "cannot be a float"),
            ("rule far(a: u8) if not at(«a);", "`not` cannot give it one"),
            ("rule far(a: u8) if not at(«a), road(a, _);", "bind it earlier"),
            ("rule far(a: u8, a + «self.home: u8) if at(a);", "cannot read `self`"),
            ("rule far if holds!(at(«self.home));", "cannot read `self`"),
            ("rule far if enabled «p::Quote(_);", "cannot ask what is enabled"),
            ("rule near(«b) if near(a), let b = a + 1;", "cannot compute a new value"),
            ("rule far if not «close; rule close if far;", "depends on itself"),
            ("rule far if not «close; rule close if not far;", "depends on itself"),
        ],
    );
}

#[test]
fn triggers() {
    check(
        expand,
        ROBOT,
        &[
            ("«+!go(1) => {}", "can never run"),
            ("start => {} «start if busy => {}", "can never run"),
            ("+«buzy => {}", "did you mean `busy`?"),
            ("+«at => {}", "takes 1 argument, not 0"),
            ("+«go(_) => {}", "`go` is a goal"),
            ("+«busy from who => drop(who),", "not a `pub belief`"),
            ("+«?at(_) => {}", "no test goals"),
            ("«!go(1);", "initial goals go in `start"),
            ("+busy «: at(1) => {}", "a context starts with `if`"),
            ("+busy «<- { }", "`=>`"),
            ("+«busy;", "has no body"),
            ("start if busy => f«()\n+busy => {}", "expected `,`"),
            ("«pub start => {}", "cannot be `pub`"),
            ("+busy «-> u8 => {}", "only a message's plan"),
            ("+busy «in id => {}", "has no `in`"),
            ("on Ping «from => {}", "expected a name"),
            ("on Ping from «home => {}", "not the field `home`"),
            ("on «message => {}", "write `on message: Type`"),
            ("on Ping -> u8 if busy => 1, on Ping -> «u32 => 1,", "the same type"),
        ],
    );
}

#[test]
fn contexts() {
    check(
        expand,
        ROBOT,
        &[
            ("start «if => {}", "is missing"),
            ("start «if busy,, at(1) => {}", "is missing"),
            ("start if «!busy => {}", "negated with `not`"),
            ("start if «!road(1, _) => {}", "negated with `not`"),
            ("start if «not (1 > 2) => {}", "before one belief"),
            ("start if at(a) «&& road(a, b) => drop(b),", "commas between"),
            ("start if at(1) «|| busy => {}", "has no \"or\""),
            ("start if «at > 3 => {}", "not a Rust value"),
            ("start if at(a), «let b => drop(b),", "has no value"),
            ("start if at(a), «is_odd(a) => {}", "put Rust in brackets"),
            ("start if «at(_) from _ => {}", "not a `pub belief`"),
            ("start if news(_) from «who => {}", "never used"),
            ("start if busy, f::g().«await => {}", "a condition cannot wait"),
            ("start if { +«busy; true } => {}", "cannot change beliefs"),
            ("start if f::g(!!«nap) => {}", "cannot start a goal"),
        ],
    );
}

#[test]
fn bodies() {
    check(
        expand,
        ROBOT,
        &[
            ("start => { +«near(1); }", "is a rule"),
            ("start => { +at(«_); }", "needs a value"),
            ("start => { «-+at(1); }", "there is no `-+`"),
            ("start => { !«busy; }", "`busy` is a belief"),
            ("start => { !!«go; }", "takes 1 argument, not 0"),
            ("start => { !!«npa; }", "did you mean `nap`?"),
            ("start => f(!«go(1)),", "only as a statement"),
            ("start => f(|| { !«go(1); }),", "in a closure"),
            ("start => f(async { «fail!() }),", "in a closure or an `async` block"),
            ("start => loop { «defer {} }", "cannot stand in a loop"),
            ("start => { defer { !«nap; } }", "the goal `nap` can"),
            ("start => f(query!(«a if busy)),", "nothing in this query binds `a`"),
            ("start => { #[atomic] { «wait!(busy).await; } }", "would never end"),
            ("start => «select! { a = b => c }", "hides its `.await`"),
            ("fn helper(&mut self) { !«go(1); }", "in a `fn`"),
        ],
    );
}

#[test]
fn endpoints_that_share_a_type() {
    let aliases = r#"#[endpoint("x")] #[endpoint("y")] on _: u16 => {}"#;
    let mixed = r#"#[endpoint("a")] on 0: u8 => {} #[«endpoint("b")] on _: u8 => {}"#;
    check(expand, &format!("{ROBOT} {aliases}"), &[(mixed, "either could run either plan")]);
}
