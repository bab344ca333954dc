//! The macros' diagrams, as Mermaid text and on rustdoc's pages.

mod awkward;
mod pages;

use agentdsl::prelude::*;
use agentdsl::{Diagram, protocols};
use agentdsl_fixture::{agents, behaviours};

/// The statements after the first, which names the kind of diagram.
fn statements<T: Diagram>() -> Vec<&'static str> {
    T::MERMAID.lines().skip(1).map(str::trim).collect()
}

agent! {
    struct Porter;
    belief at: u8 = 0;
    pub goal carry(to: u8) requires not at(to);
    #[exclusive] #[backtrack] goal walk(to: u8);
    #[maintain] goal rest until at(0);

    start => { !!carry(2); !!carry(3); }
    +!carry(to) => { defer { !!rest; } !walk(to); !walk(0); }
    -!carry(_) as failure => fail!(failure),
    +!walk(to) if at(to) => {}
    +!walk(to) => { +at(to); !walk(to) }
    +!rest => { !walk(0); }
    #[cfg(any())]
    stop => {}

    const MERMAID: u8 = 7;
}

#[test]
fn an_agent_links_goals_to_plans_and_plans_to_what_they_pursue() {
    let expected = [
        r#"g0(["pub goal carry(to: u8) requires not at(to)"])"#,
        r#"g1(["exclusive backtracking goal walk(to: u8)"])"#,
        r#"g2(["maintained goal rest until at(0)"])"#,
        r#"p0["start"]"#,
        "p0 -.->|starts| g0",
        r#"p1["+!carry(to)"]"#,
        "g0 --- p1",
        "p1 --> g1",
        "p1 -.->|starts| g2",
        r#"p2["-!carry(#95;) as failure"]"#,
        "g0 -.-|fails| p2",
        r#"p3["+!walk(to) if at(to)"]"#,
        "g1 --- p3",
        r#"p4["+!walk(to)"]"#,
        "g1 --- p4",
        "p4 --> g1",
        r#"p5["+!rest"]"#,
        "g2 --- p5",
        "p5 --> g1",
    ];
    assert_eq!(statements::<Porter>(), expected);
}

#[test]
fn the_constant_takes_no_name_from_the_type() {
    assert_eq!(Porter::MERMAID, 7);
}

#[test]
fn empty_and_generic_agents_have_diagrams() {
    assert_eq!(agents::Idle::MERMAID, "flowchart LR\n");
    assert!(statements::<agents::Shelf<u8, 2>>().contains(&r#"p0["+!swap(old) if holds(old)"]"#));
}

agent! {
    module Greeting;
    goal greet;
    +!greet if crate::diagrams::is_polite() => {}
}

agent! {
    struct Host;
    include Greeting;
    start => { !greet; }
}

fn is_polite() -> bool {
    true
}

#[test]
fn a_library_is_drawn_in_its_includer_as_it_was_typed() {
    let expected = [
        r#"g0(["goal greet"])"#,
        r#"p0["+!greet if crate::diagrams::is_polite()"]"#,
        "g0 --- p0",
        r#"p1["start"]"#,
        "p1 --> g0",
    ];
    assert_eq!(statements::<Host>(), expected);
}

#[test]
fn a_state_machine_has_each_declared_move() {
    let expected = [
        r#"state "Walk" as s0"#,
        r#"state "Chase(Place)" as s1"#,
        r#"state "Done" as s2"#,
        "[*] --> s0",
        "s0 --> s0",
        "s0 --> s1",
        "s0 --> s2",
        "s1 --> s0",
        "s2 --> [*]",
    ];
    assert_eq!(statements::<behaviours::Patrol>(), expected);
}

#[test]
fn the_initial_state_comes_first_wherever_it_is_declared() {
    let expected = [
        r#"state "State" as s0"#,
        r#"state "End" as s1"#,
        r#"state "Note(Vec#60;[u8#59; 1]#62;)" as s2"#,
        r#"state "Größe" as s3"#,
        "[*] --> s0",
        "s0 --> s2",
    ];
    assert_eq!(statements::<awkward::Keywords>()[..6], expected);
}

behaviour! {
    tree Knock { heard: bool = false }
    sequence {
        retry(3) { fallback { check self.heard; wait secs(1); } }
        do self.heard = false;
    }
}

#[test]
fn a_tree_numbers_siblings_and_shapes_each_kind_of_node() {
    let expected = [
        r#"n0{{"sequence"}}"#,
        r#"n1{{"retry(3)"}}"#,
        "n0 -->|1| n1",
        r#"n2{{"fallback"}}"#,
        "n1 --> n2",
        r#"n3(["check self.heard"])"#,
        "n2 -->|1| n3",
        r#"n4["wait secs(1)"]"#,
        "n2 -->|2| n4",
        r#"n5["do self.heard = false"]"#,
        "n0 -->|2| n5",
    ];
    assert_eq!(statements::<Knock>(), expected);
}

protocol! {
    Backwards {
        roles A, B
        parameters in id key, out first, out second, out third
        A -> B: three[in id, in second, out third]
        B -> A: two[in id, in first, out second]
        A -> B: one[in id, out first, nil third]
    }

    #[allow(not_safe)]
    Race {
        roles A, B
        parameters in id key, out winner
        A -> B: mine[in id, out winner]
        B -> A: ours[in id, out winner]
    }
}

#[test]
fn a_message_is_drawn_after_what_it_needs() {
    let expected = [
        "r0-)r1: one[in id key, out first, nil third]",
        "r1-)r0: two[in id key, in first, out second]",
        "r0-)r1: three[in id key, in second, out third]",
    ];
    assert_eq!(statements::<backwards::Protocol>()[2..], expected);
}

#[test]
fn messages_are_framed_only_if_they_exclude_each_other() {
    let net = statements::<protocols::contract_net::Protocol<(), (), ()>>();
    let outline: Vec<_> = net[2..].iter().filter_map(|it| it.split('[').next()).collect();
    assert_eq!(
        outline.join("; "),
        "r0-)r1: call; alt binds answered; r1-)r0: bid; else; r1-)r0: refuse; end; \
         alt binds decided; r0-)r1: accept; else; r0-)r1: reject; end; \
         alt binds reported; r1-)r0: done; else; r1-)r0: failed; end"
    );
    let race = ["r0-)r1: mine[in id key, out winner]", "r1-)r0: ours[in id key, out winner]"];
    assert_eq!(statements::<race::Protocol>()[2..], race);
}

#[test]
fn keywords_are_labels_and_each_recipient_has_an_arrow() {
    let expected = [
        "participant r0 as end",
        "participant r1 as participant",
        "participant r2 as Käufer",
        "r0-)r1: over[out note key]",
        "r0-)r2: over[out note key]",
        "r1-)r1: activate[in note key, out alt]",
        "r2-)r0: par[in note key, out 値]",
    ];
    assert_eq!(statements::<awkward::reserved::Protocol>(), expected);
}

/// The text that Mermaid shows for a label, which must hold nothing that it would act on.
fn shown(label: &str) -> String {
    let mut parts = label.split('#');
    let mut text = parts.next().unwrap().to_owned();
    for part in parts {
        let (number, rest) = part.split_once(';').unwrap();
        text.extend(char::from_u32(number.parse().unwrap()));
        text += rest;
    }
    let active = ["\"", "<", "&", "`", "|", "*", "%", "$", "\\", "](", "://", "fa-", "direction"];
    assert!(!active.iter().any(|it| label.contains(it)), "{label}");
    text
}

fn labels<T: Diagram>() -> Vec<String> {
    let label = |line: &'static str| Some(line.split_once('"')?.1.rsplit_once('"')?.0);
    statements::<T>().into_iter().filter_map(label).map(shown).collect()
}

#[test]
fn code_in_a_label_stays_text() {
    let agent = [
        "pub goal end(words: Vec<String>) -> Option<u8>",
        "goal 待つ",
        r#"+!end(words) if words.len() < 2 || words[0] == "<script>alert(1)</script>""#,
        "+!end(_)",
        "+!待つ",
        r#"+heard("[Missing] [a](b) `code` | #35; &amp; *bold* _it_ https://example.com")"#,
        r#"+heard("%%{init: {'theme': 'dark'}}%% $$x$$ fa:fa-car style a:#f; direction TB \\n")"#,
        "+heard(\"one\n\n```\nassert!(false);\n```\n\n    </div> <!--\")",
        "- heard(_)",
    ];
    assert_eq!(labels::<awkward::Écho>(), agent);
    let tree = [
        "fallback",
        r#"check self.text == "\"]) --> end" || self.text.len() < 3"#,
        r#"do self.text.push_str("</text></svg> ``` [x] 日本語")"#,
    ];
    assert_eq!(labels::<awkward::Operators>(), tree);
}
