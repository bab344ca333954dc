//! Reading and writing each format, and what is refused.

use agentdsl::rdf::{Format, Graph, LoadError};

use super::graph;

const RDF: &str = r#"xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:g="urn:g:""#;

#[track_caller]
fn refusal(text: impl AsRef<[u8]>, format: Format) -> String {
    Graph::parse(text, format).unwrap_err().to_string()
}

#[test]
fn every_format_gives_back_what_was_written_however_it_is_saved() {
    let original = graph("g:a g:b 1, 2.5, true, 'zwölf \"<&>\\n'@de, g:c . g:c g:d 'x' .");
    for format in Format::ALL {
        let text = original.to_text(format).unwrap();
        for saved in [text.clone(), format!("\u{feff}{text}"), text.replace('\n', "\r\n")] {
            assert_eq!(Graph::parse(&saved, format).unwrap(), original, "{format}: {saved}");
        }
        assert_eq!(Format::from_media_type(&format.media_type().to_uppercase()), Some(format));
    }
}

#[test]
fn named_graphs_are_kept_where_the_format_has_them_and_otherwise_united() {
    let named = graph("g:a g:b 1 . g:one { g:a g:b 1, 2 }");
    for format in Format::ALL {
        let keeps = [Format::TriG, Format::NQuads, Format::JsonLd].contains(&format);
        let expected = if keeps { named.clone() } else { graph("g:a g:b 1, 2 .") };
        assert_eq!(Graph::parse(named.to_text(format).unwrap(), format).unwrap(), expected);
    }
}

#[test]
fn two_documents_never_share_a_blank_node() {
    let mut both = graph("_:b g:c 1 .");
    both.merge(&graph("_:b g:c 1 ."));
    assert_eq!(both.len(), 2);
}

#[test]
fn a_mistake_is_named_with_its_line() {
    let xml = |body: &str| format!("<rdf:RDF {RDF}>\n<rdf:Description rdf:about='urn:a'>\n{body}");
    let end = "\n</rdf:Description>\n</rdf:RDF>\n";
    let cases = [
        (
            Format::Turtle,
            "\n\nx:a <urn:b> 1 .".to_owned(),
            "at line 3: The prefix x: has not been declared",
        ),
        (Format::TriG, "<urn:g> {\n<urn:a> <urn:b> }".into(), "at line 2: "),
        (
            Format::NTriples,
            "<urn:a> <urn:b> <urn:c> .\r\n<urn:a> <urn:b> 1 .".into(),
            "at line 2: ",
        ),
        (Format::NQuads, "<urn:a> <urn:b> .".into(), "at line 1: "),
        (
            Format::N3,
            "\n{ <urn:a> <urn:b> 1 } <urn:c> 2 .\n\n".into(),
            "at line 2: formulas are not",
        ),
        (Format::RdfXml, xml(&format!("<g:b>1</g:c>{end}")), "at line 3: "),
        (Format::RdfXml, xml(&format!("<x:b>1</x:b>{end}")), "at line 3: "),
        (Format::RdfXml, xml("<g:b>1</g:b>"), "at line 3: the text ends inside an element"),
        (Format::JsonLd, "{\n\"@id\": \"urn:a\",\n}".into(), "at line 3: trailing comma"),
        (Format::JsonLd, "[{\"@id\": 1},\n\n{}]".into(), "at or before line 1: "),
        (Format::JsonLd, "{\n\"celsius\": 3}".into(), "at line 2: `celsius` is not an IRI"),
    ];
    for (format, text, expected) in cases {
        let refusal = refusal(&text, format);
        assert!(refusal.starts_with(&format!("invalid {format} {expected}")), "{refusal}");
    }
    let latin1 = b"\n<urn:a> <urn:b> 'zw\xf6lf' .";
    assert!(refusal(latin1, Format::Turtle).contains("line 2: the text is not UTF-8"));
}

#[test]
fn a_remote_context_is_refused_and_never_fetched() {
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    listener.set_nonblocking(true).unwrap();
    let url = format!("http://{}/context", listener.local_addr().unwrap());
    for context in
        ["'URL'", "[{}, 'URL']", "{'@import': 'URL'}", "{'a': {'@id': 'urn:a', '@context': 'URL'}}"]
    {
        let text = format!("{{'@context':\n{context}}}").replace('\'', "\"").replace("URL", &url);
        assert!(
            refusal(text, Format::JsonLd).contains(&format!("line 2: the remote context `{url}`"))
        );
    }
    assert!(listener.accept().is_err());
}

#[test]
fn text_that_would_expand_without_bound_is_refused() {
    let long = format!("urn:{}:", "x".repeat(100_000));
    let entities: String = (1..12)
        .map(|n| format!("<!ENTITY e{n} \"{}\">", format!("&e{};", n - 1).repeat(10)))
        .collect();
    let keys: Vec<_> = (0..1000).map(|n| format!("\"k{n}\": 1")).collect();
    let terms: String = (0..3000).map(|n| format!(r#""t{n}": "urn:t","#)).collect();
    let nested = r#"{"@context": {}},"#.repeat(3000);
    let cases = [
        (Format::JsonLd, format!(r#"{{"@context": {{{terms} "t": "urn:t"}}, "t": [{nested} 1]}}"#)),
        (Format::Turtle, format!("@prefix x: <{long}> . x:a x:b {} 1 .", "1,".repeat(1000))),
        (Format::RdfXml, format!("<!DOCTYPE r [<!ENTITY e0 \"ha\">{entities}]><rdf:RDF {RDF}/>")),
        (
            Format::JsonLd,
            format!("{{\"@context\": {{\"@vocab\": \"{long}\"}}, {}}}", keys.join(",")),
        ),
    ];
    for (format, text) in cases {
        assert!(refusal(text, format).ends_with("expand to over 100 times its size"), "{format}");
    }
    let usual = "<!DOCTYPE r [<!ENTITY g \"urn:g:\"><!ENTITY a \"&g;a\">]>";
    let usual =
        format!("{usual}<rdf:RDF {RDF}><rdf:Description rdf:about='&a;' g:b='c'/></rdf:RDF>");
    assert_eq!(Graph::parse(usual, Format::RdfXml).unwrap(), graph("<urn:g:a> <urn:g:b> 'c' ."));
}

#[test]
fn nesting_is_read_up_to_its_limit_and_refused_beyond() {
    let json = |n| format!("{}1{}", "{\"urn:p\":".repeat(n), "}".repeat(n));
    assert_eq!(Graph::parse(json(127), Format::JsonLd).unwrap().len(), 127);
    assert!(refusal(json(128), Format::JsonLd).contains("nested 128 deep"));

    let xml =
        |n| format!("<g:A {RDF}>{}{}</g:A>", "<g:p><g:A>".repeat(n), "</g:A></g:p>".repeat(n));
    assert_eq!(Graph::parse(xml(63), Format::RdfXml).unwrap().len(), 127);
    assert!(refusal(xml(64), Format::RdfXml).contains("nested more than 128 deep"));

    let chain = |n: usize| {
        let terms: String = (0..n).map(|at| format!("\"t{at}\": \"t{}:/\",", at + 1)).collect();
        format!("{{\"@context\": {{{terms} \"t{n}\": \"urn:x/\"}}, \"t0\": 1}}")
    };
    assert_eq!(Graph::parse(chain(33), Format::JsonLd).unwrap().len(), 1);
    assert!(refusal(chain(34), Format::JsonLd).contains("defined through one another"));

    let turtle = format!("{}1{} .", "[ g:p ".repeat(10_000), "]".repeat(10_000));
    assert_eq!(graph(&turtle).len(), 10_000);
}

#[test]
fn a_file_is_loaded_by_its_extension() {
    assert_eq!(Graph::load("tests/suite/rdf/plants.ttl").unwrap().len(), 3);
    let broken = Graph::load("tests/suite/rdf/broken.ttl");
    assert!(matches!(broken, Err(LoadError::Invalid(_, error)) if error.line() == 3));
    assert!(matches!(Graph::load("absent.ttl"), Err(LoadError::Unreadable(..))));
    assert!(matches!(Graph::load("Cargo.toml"), Err(LoadError::UnknownFormat(_))));
}

#[test]
fn a_graph_inside_json_is_a_string() {
    let original = vec![graph("g:a g:b 1 . g:one { g:a g:b 2 }")];
    let json = serde_json::to_value(&original).unwrap();
    assert!(json[0].is_string());
    assert_eq!(serde_json::from_value::<Vec<Graph>>(json).unwrap(), original);
}
