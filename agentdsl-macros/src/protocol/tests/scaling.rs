//! Large protocols of common shapes fit in the budget, and still get the right verdict.

use super::errors_of;

fn each(count: usize, separator: &str, item: impl Fn(usize) -> String) -> String {
    (1..=count).map(item).collect::<Vec<_>>().join(separator)
}

fn turn(step: usize) -> &'static str {
    ["B -> A", "A -> B"][step % 2]
}

/// Each of these takes further messages, with which to spoil it. Every parameter that must be bound
/// is public, which is the harder case.
fn chain(extra: &str) -> String {
    format!(
        "Chain {{ roles A, B parameters out id key, out x0, {} private stop
            B -> A: open[out id, out x0] {} {extra} }}",
        each(159, ", ", |n| format!("out x{n}")),
        each(159, " ", |n| {
            format!("{}: m{n}[in id, in x{}, out x{n}, nil stop]", turn(n), n - 1)
        }),
    )
}

fn fan_out(extra: &str) -> String {
    format!(
        "FanOut {{ roles A, {} parameters out id key, out done, {} private stop, {}
            A -> A: open[out id] {} A -> W1: close[in id, {}, out done, nil stop] {extra} }}",
        each(80, ", ", |n| format!("W{n}")),
        each(80, ", ", |n| format!("out x{n}")),
        each(80, ", ", |n| format!("task{n}")),
        each(80, " ", |n| format!(
            "A -> W{n}: ask{n}[in id, out task{n}] W{n} -> A: tell{n}[in id, in task{n}, out x{n}]"
        )),
        each(80, ", ", |n| format!("in x{n}")),
    )
}

fn choices(extra: &str) -> String {
    format!(
        "Choices {{ roles A, B parameters out id key, out x0, {} private stop, {}
            B -> A: open[out id, out x0] {} {extra} }}",
        each(30, ", ", |n| format!("out x{n}")),
        each(30, ", ", |n| format!("yes{n}, no{n}")),
        each(30, " ", |n| {
            let (turn, before) = (turn(n), n - 1);
            format!(
                "{turn}: accept{n}[in id, in x{before}, out x{n}, out yes{n}]
                 {turn}: reject{n}[in id, in x{before}, out x{n}, out no{n}, nil stop]"
            )
        }),
    )
}

#[track_caller]
fn assert_only_error(input: &str, start: &str) {
    let errors = errors_of(input);
    assert!(matches!(errors.as_slice(), [error] if error.contains(start)), "{errors:#?}");
    assert!(errors[0].lines().count() < 25, "{}", errors[0]);
}

#[test]
fn a_chain_of_160_messages() {
    assert_eq!(errors_of(&chain("")), [""; 0]);
    assert_only_error(&chain("B -> A: race[in id, in x158, out x159]"), "is not safe");
    assert_only_error(&chain("B -> A: quit[in id, in x158, out stop]"), "is not live");
}

#[test]
fn a_fan_out_to_80_workers() {
    assert_eq!(errors_of(&fan_out("")), [""; 0]);
    assert_only_error(&fan_out("W80 -> A: race[in id, in x80, out done]"), "is not safe");
    assert_only_error(&fan_out("W80 -> A: quit[in id, in x80, out stop]"), "is not live");
}

#[test]
fn thirty_choices_in_a_row() {
    assert_eq!(errors_of(&choices("")), [""; 0]);
    assert_only_error(&choices("A -> B: race[in id, in no29, out x30]"), "is not safe");
    let stuck = choices("A -> B: late[in id, in yes30, out done]");
    assert_only_error(&stuck.replacen("out x0,", "out x0, out done,", 1), "is not live");
}

/// Thirteen pigeons choose among twelve holes, so `full` is never sent. That is slow to rule out.
#[test]
fn past_the_budget_there_is_an_error_and_no_verdict() {
    let input = format!(
        "Pigeons {{ roles A, B parameters out id key private done, {}, {}
            A -> B: open[out id] {}
            A -> B: full[in id, {}, out done] B -> A: race[in id, out done] }}",
        each(13, ", ", |pigeon| format!("p{pigeon}")),
        each(12, ", ", |hole| format!("h{hole}")),
        each(13, " ", |pigeon| each(12, " ", |hole| {
            format!("A -> A: put[in id, out p{pigeon}, out h{hole}]")
        })),
        each(13, ", ", |pigeon| format!("in p{pigeon}")),
    );
    assert_only_error(&input, "protocol `Pigeons` is too complex to verify");
    assert_eq!(errors_of(&format!("#[allow(not_safe)] {input}")), [""; 0]);
}
