//! Compares the reader with recorded verdicts on the sample protocols of the Python `bspl` package.

use std::fs;
use std::path::Path;

use quote::quote;

use super::assert_usable;
use crate::diagnostics::Errors;
use crate::protocol::read;

/// A column's value, or the correction that the row's note gives for it.
fn expected(column: &str, recorded: &str, note: &str) -> bool {
    let corrects = note.starts_with("WRONG") || note.starts_with("DOUBTFUL");
    let corrected = |value: &bool| corrects && note.contains(&format!("{column}={value}"));
    [true, false].into_iter().find(corrected).unwrap_or(recorded == "true")
}

#[test]
#[ignore = "needs the corpus and its verdicts in ../shared/bspl, beside the repository"]
fn every_recorded_verdict_is_reproduced() {
    let shared = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../shared/bspl");
    let table = fs::read_to_string(shared.join("verdicts.tsv")).expect("the verdicts are there");
    let rows: Vec<Vec<&str>> = table.lines().skip(1).map(|row| row.split('\t').collect()).collect();
    assert!(!rows.is_empty());

    let mut differences = Vec::new();
    for row in &rows {
        let &[file, title, wellformed, safe, live, _, note] = row.as_slice() else {
            panic!("malformed row: {row:?}");
        };
        let path = shared.join("corpus").join(file);
        let path = path.to_str().expect("the path is UTF-8");
        let mut errors = Errors::default();
        let protocols = read(quote!(include #path;), &mut errors).protocols;
        protocols.iter().for_each(assert_usable);

        let (verdicts, mistakes): (Vec<_>, Vec<_>) = (errors.messages().into_iter())
            .partition(|it| it.contains("` is not safe: ") || it.contains("` is not live: "));
        let is = |property| {
            let denial = format!("protocol `{title}` is not {property}");
            !verdicts.iter().any(|verdict| verdict.starts_with(&denial))
        };
        let agrees = if wellformed == "true" {
            mistakes.is_empty()
                && protocols.iter().any(|protocol| protocol.title == title)
                && is("safe") == expected("safe", safe, note)
                && is("live") == expected("live", live, note)
        } else {
            let is_located = |error: &String| error.contains(&format!("--> {path}:"));
            errors.count() > 0 && errors.messages().iter().all(is_located)
        };
        if !agrees {
            differences.push(format!("{row:?}\n{}", errors.messages().join("\n")));
        }
    }
    assert!(differences.is_empty(), "{}", differences.join("\n\n"));
}
