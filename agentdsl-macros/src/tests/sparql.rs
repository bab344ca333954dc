//! Each mistake in `sparql!`, `knowledge` and `prefix` gives one error, on its own token.

use super::check;
use crate::agent::expand;

#[cfg(not(feature = "rdf"))]
#[test]
fn each_says_which_feature_it_needs() {
    let cases = [
        (r#"«prefix g = "urn:g:"; knowledge "a.ttl";"#, "`prefix` needs the feature `rdf`"),
        (r#"start if «sparql!("ASK {}") => {}"#, "`sparql` needs the feature `rdf`"),
    ];
    check(expand, "struct Farm;", &cases);
}

#[cfg(feature = "rdf")]
mod with_rdf {
    use super::{check, expand};

    const FARM: &str = r#"struct Farm { limit: u8 } prefix g = "urn:g:"; belief at: u8;"#;

    #[test]
    fn declarations() {
        let cases = [
            (r#"prefix «h: "urn:h:";"#, "write `prefix name = "),
            (r#"prefix h = «"<urn:h:>"; start => sparql!("ASK { h:a h:b 1 }"),"#, "not an IRI"),
            (r#"prefix «g = "urn:other:";"#, "`g:` already stands for <urn:g:>"),
            ("knowledge «plants;", "expected the path"),
            (r#"knowledge «"absent.ttl";"#, "cannot read `absent.ttl`"),
            (r#"knowledge «"../tests/suite/rdf/broken.ttl";"#, "not valid Turtle, at line 3"),
        ];
        check(expand, FARM, &cases);
    }

    #[test]
    fn texts() {
        let cases = [
            ("", "this is no query"),
            ("ASK { g:a h:b 1 }", "unknown prefix `h:`"),
            (
                "ASK { $a g:b $c .\\n  $a g:é $c 7 }",
                "line 2 of the query:\n  $a g:é $c 7 }\n            ^",
            ),
            ("ASK { ?s ?p ?o FILTRE(?o) }", "?o FILTRE(?o) }\n                 ^"),
            ("INSERT DATA { ?a g:b 1 }", "`DATA` has no `?variable`"),
            ("ASK { BIND(1 AS $a) }", "`$a` is a Rust value, so it stands only where a term can"),
            ("ASK { $a g:b ?a }", "`?a` is another thing"),
            ("ASK { VALUES ?x { $a } }", "cannot stand in `VALUES`"),
            ("ASK { g:a g:b '1'^^$a }", "or be a datatype"),
            ("ASK { $self g:b 1 }", "does not name a Rust variable"),
            ("ASK { FILTER EXISTS { service SILENT <urn:x> {} } }", "`SERVICE` is not supported"),
            ("CLEAR ALL ; LOAD <urn:x>", "`LOAD` is not supported"),
            ("SELECT ?a { ?a g:b 1 }", "write `sparql!(a: Type, .. from"),
        ];
        for (text, expected) in cases {
            check(expand, FARM, &[(&format!("start => sparql!(«\"{text}\"),"), expected)]);
        }
    }

    #[test]
    fn what_only_looks_like_a_mistake_is_none() {
        let text = r#"PREFIX x: <urn:service#$a> ASK { # SERVICE h:b $c
            x:load g:service\\$ 'LOAD h:b \\' $c', '''it's $c''', ?load, 'a'@en-GB, _:b, ( $type ( 1 ) ) .
            FILTER(?load<$type&&2>1) }"#;
        let source = format!("{FARM} on r#type: u8 if sparql!(\"{text}\") => {{}}");
        let (output, errors) = crate::tests::expand(expand, source.parse().unwrap());
        assert!(errors.is_empty(), "{errors:?}");
        let output = output.to_string();
        assert!(
            output.contains("(  rust-value:0  ( 1 ) )")
                && output.contains("< rust-value:0(0, 0) &&")
        );
        assert!(!output.contains("rust-value:1"));
    }

    #[test]
    fn calls() {
        let cases = [
            ("start => sparql!(«text),", "as a string literal"),
            (r#"start => sparql!("ASK {}" «on graph),"#, "write `in graph`"),
            (r#"start => sparql!("ASK { g:a g:b $n }", «1),"#, "a value has a name"),
            (
                r#"start => sparql!("ASK { g:a g:b $number }", «numbr = 1),"#,
                "did you mean `number`?",
            ),
            (r#"start => sparql!("ASK { g:a g:b $n }", n = 1, «n = 2),"#, "given twice"),
            (r#"start => sparql!(«a from "SELECT ?a {}"),"#, "a name and a type"),
            (r#"start => sparql!(«b: u8 from "SELECT ?a { ?a g:b ?b }"),"#, "does not select `?b`"),
            (r#"start => sparql!(«a: u8 from "ASK {}"),"#, "only a `SELECT` binds"),
            (r#"start if sparql!(«"CLEAR ALL") => {}"#, "a condition cannot change a graph"),
            (
                r#"start if not sparql!(a: u8 from «"SELECT ?a {}") => {}"#,
                "`not` goes before an `ASK`",
            ),
            (
                r#"start if at(a), sparql!(«a: u8 from "SELECT ?a {}") => {}"#,
                "write `$a` in the query",
            ),
            (r#"start if sparql!(«limit: u8 from "SELECT ?limit {}") => {}"#, "not the field"),
            (r#"rule wet if «sparql!("ASK {}");"#, "a rule cannot use `sparql!`"),
            (
                r#"goal dry until sparql!("ASK { g:a g:b $n }", n = «self.limit); +!dry => {}"#,
                "cannot read `self`",
            ),
        ];
        check(expand, FARM, &cases);
    }

    #[test]
    fn a_behaviour_for_any_agent_has_no_prefixes_but_its_own() {
        let case =
            (r#"check sparql!(«"ASK { g:a rdf:type 1 }");"#, "start the query with `PREFIX g:");
        check(crate::behaviour::expand, "tree Vent;", &[case]);
    }
}
