//! What the verifier decides about small protocols, and how it says so.

use super::{errors_of, read_text};

/// Verifies the messages among roles A, B and C, which must bind `done`.
#[track_caller]
fn verdict(messages: &str) -> &'static str {
    let errors = errors_of(&format!(
        "P {{ roles A, B, C parameters out id key, out done
            private k key, j key, x, y {messages} }}"
    ));
    let headlines: Vec<_> = errors.iter().filter_map(|error| error.split(':').next()).collect();
    match headlines.as_slice() {
        [] => "fine",
        ["protocol `P` is not safe"] => "not safe",
        ["protocol `P` is not live"] => "not live",
        ["protocol `P` is not safe", "protocol `P` is not live"] => "neither",
        _ => panic!("{errors:#?}"),
    }
}

#[test]
fn one_role_may_choose_but_two_may_not_race() {
    let open = "A -> B: open[out id] B -> A: yes[in id, out done]";
    assert_eq!(verdict(&format!("{open} B -> A: no[in id, out done]")), "fine");
    assert_eq!(verdict(&format!("{open} A -> B: no[in id, out done]")), "not safe");
}

#[test]
fn two_openers_start_two_enactments() {
    assert_eq!(verdict("A -> B: a[out id, out done] B -> A: b[out id, out done]"), "fine");
}

#[test]
fn a_message_can_be_disabled_by_one_that_is_not_yet_possible() {
    let messages = "A -> B: open[out id] A -> B: nudge[in id, out y]
        A -> B: finish[in id, out x, out done] B -> A: answer[in id, in y, out x]";
    assert_eq!(verdict(messages), "neither");
}

#[test]
fn parents_and_children_see_each_other() {
    let down = "A -> B: open[out id, out x] B -> C: child[in id, out k, in x, out done]";
    assert_eq!(verdict(down), "fine");
    let up = "A -> B: open[out id] B -> A: child[in id, out k, out x]
        A -> C: end[in id, in x, out done]";
    assert_eq!(verdict(up), "fine");
}

#[test]
fn keys_that_only_overlap_still_conflict() {
    let messages = "A -> B: open[out id] A -> C: a[in id, out k, out done]
        B -> C: b[in id, out j, out done]";
    assert_eq!(verdict(messages), "not safe");
}

#[test]
fn a_role_follows_only_the_links_that_it_has_seen() {
    let messages = |linked: &str| {
        format!(
            "A -> B: open[out id] B -> {linked}: link[in id, out x]
             B -> A: result[in x key, out y] A -> B: end[in id, in y, out done]"
        )
    };
    assert_eq!(verdict(&messages("A")), "fine");
    assert_eq!(verdict(&messages("C")), "not live");
}

#[test]
fn a_link_disables_as_soon_as_it_is_complete() {
    let messages = "A -> B: open[out id] B -> A: link[in id, out x] B -> A: result[in x key, out y]
        A -> B: end[in id, in x, nil y, out done]";
    assert_eq!(verdict(messages), "not live");
}

#[test]
fn inputs_reach_every_role_even_without_a_key() {
    let input = "P { roles A, B parameters in rate, out id key, out total
        A -> B: open[out id] B -> A: bill[in id, in rate, out total] }";
    assert_eq!(errors_of(input), [""; 0]);
}

const SALE: &str = "Sale {
    roles Buyer, Seller, Clerk
    parameters out id key, out outcome, out receipt
    private note, paid
    Buyer -> Seller: order[out id]
    Buyer -> Clerk: gossip[in id, out note]
    Buyer -> Seller: cancel[in id, out outcome]
    Seller -> Buyer: ship[in id, out outcome, out paid]
    Buyer -> Clerk: file[in id, in paid, out receipt]
}";

#[test]
fn each_error_shows_only_the_steps_that_matter() {
    let errors = errors_of(SALE);
    let lines: Vec<Vec<&str>> = errors.iter().map(|error| error.lines().collect()).collect();
    assert_eq!(
        lines[0][..6],
        [
            "protocol `Sale` is not safe: two roles can both bind `outcome`, `Buyer` in `cancel` \
             and `Seller` in `ship`",
            "for example:",
            "  1. Buyer sends `order` to Seller",
            "  2. Seller receives `order`",
            "  3. Buyer sends `cancel` to Seller",
            "  4. Seller sends `ship` to Buyer",
        ]
    );
    assert_eq!(
        lines[1][..lines[1].len() - 1],
        [
            "protocol `Sale` is not live: an enactment can end with `receipt` unbound",
            "for example:",
            "  1. Buyer sends `order` to Seller",
            "  2. Seller receives `order`",
            "  3. Buyer sends `cancel` to Seller",
            "  4. Seller receives `cancel`",
            "and from then on:",
            "  - Buyer cannot send `file`, because it never learns `paid`",
            "  - Seller cannot send `ship`, because `outcome` is already bound",
        ]
    );
}

#[test]
fn each_verdict_is_waived_separately() {
    let remaining = |allow: &str| {
        let (read, errors) = read_text(&format!("{allow} include \"p.bspl\";"), SALE);
        assert_eq!(read.protocols[0].broken, errors.count() > 0);
        errors.messages().join("\n")
    };
    let not_live = remaining("#[allow(not_safe)]");
    assert!(not_live.contains("is not live") && !not_live.contains("is not safe"));
    assert!(not_live.contains(" --> p.bspl:8:22\n"), "{not_live}");
    let not_safe = remaining("#[allow(not_live)]");
    assert!(not_safe.contains("is not safe") && !not_safe.contains("is not live"));
    assert_eq!(remaining("#[allow(not_safe, not_live)]"), "");
    assert_eq!(remaining("#[allow(not_live)] #[allow(not_safe)]"), "");
}
