//! Large protocols, all safe and live, in the shapes that make a search of their runs explode.

/// Two roles take turns, and each message needs the one before.
pub fn chain(messages: usize) -> String {
    let steps = list(messages - 1, "\n", |n| {
        format!("{}: step{n}[in id, in v{}, out v{n}]", turn(n), n - 1)
    });
    two_party("Chain", messages - 1, "", &steps)
}

/// Two roles take turns to pick one of two messages.
pub fn choices(count: usize) -> String {
    let private = format!("private {}", list(count, ", ", |n| format!("l{n}, r{n}")));
    let steps = list(count, "\n", |n| {
        let (roles, last) = (turn(n), n - 1);
        format!(
            "{roles}: left{n}[in id, in v{last}, out v{n}, out l{n}]
             {roles}: right{n}[in id, in v{last}, out v{n}, out r{n}]"
        )
    });
    two_party("Choices", count, &private, &steps)
}

/// One role gives each worker a job, and closes once all have answered, in any order.
pub fn fan_out(workers: usize) -> String {
    let each = |separator, item: fn(usize) -> String| list(workers, separator, item);
    format!(
        "FanOut {{
            roles Boss, {roles}
            parameters out id key, out summary, {results}
            private {jobs}
            Boss -> Worker1: begin[out id]
            {exchanges}
            Boss -> Worker1: finish[in id, {answers}, out summary]
        }}",
        roles = each(", ", |n| format!("Worker{n}")),
        results = each(", ", |n| format!("out result{n}")),
        jobs = each(", ", |n| format!("job{n}")),
        exchanges = each("\n", |n| format!(
            "Boss -> Worker{n}: assign{n}[in id, out job{n}]
             Worker{n} -> Boss: answer{n}[in id, in job{n}, out result{n}]"
        )),
        answers = each(", ", |n| format!("in result{n}")),
    )
}

fn two_party(name: &str, values: usize, private: &str, steps: &str) -> String {
    let values = list(values, ", ", |n| format!("out v{n}"));
    format!(
        "{name} {{
            roles Ann, Bob
            parameters out id key, out v0, {values}
            {private}
            {}: begin[out id, out v0]
            {steps}
        }}",
        turn(0)
    )
}

fn turn(step: usize) -> &'static str {
    if step.is_multiple_of(2) { "Ann -> Bob" } else { "Bob -> Ann" }
}

fn list(count: usize, separator: &str, item: impl Fn(usize) -> String) -> String {
    (1..=count).map(item).collect::<Vec<_>>().join(separator)
}
