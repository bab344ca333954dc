//! The example's template, through the calls that the manual shows.

use agentdsl::http::Service;
use agentdsl::prelude::*;
use agentdsl::rdf::Graph;

use super::rig::{client, text};

#[path = "../../../examples/greenhouse/template.rs"]
mod template;

const G: &str = "http://example.org/greenhouse#";

const CREATION: &str =
    "@prefix ajan: <http://www.ajan.de/ajan-ns#> . @prefix g: <http://example.org/greenhouse#> .
    [] a ajan:AgentInitialisation ; ajan:agentId 'north' ;
    ajan:agentTemplate g:Greenhouse ; ajan:agentInitKnowledge g:bed . g:bed g:limit 28 .";

/// One graph, as a client would write it in each format.
const READINGS: [(&str, &str); 7] = [
    ("text/turtle", "@prefix g: <G#> .\ng:bed g:celsius NUMBER ;\n  g:note '''süd\nost''' .\n"),
    ("text/n3", "@prefix g: <G#> .\ng:bed g:celsius NUMBER ;\n  g:note 'süd\\nost' .\n"),
    ("application/trig", "PREFIX g: <G#>\n{ g:bed g:celsius NUMBER ; g:note 'süd\\nost' }\n"),
    ("application/n-triples", LINES),
    ("application/n-quads", LINES),
    (
        "application/ld+json",
        "{ \"@context\": { \"g\": \"G#\" },\n\"@id\": \"g:bed\", \"g:celsius\": NUMBER, \"g:note\": \"süd\\nost\" }\n",
    ),
    (
        "application/rdf+xml",
        "<?xml version='1.0' encoding='UTF-8'?>
        <rdf:RDF xmlns:rdf='http://www.w3.org/1999/02/22-rdf-syntax-ns#' xmlns:g='G#'>
          <rdf:Description rdf:about='G#bed'>
            <g:celsius rdf:datatype='http://www.w3.org/2001/XMLSchema#integer'>NUMBER</g:celsius>
            <g:note>süd\nost</g:note>
          </rdf:Description>
        </rdf:RDF>\n",
    ),
];

const LINES: &str = "<G#bed> <G#celsius> \"NUMBER\"^^<http://www.w3.org/2001/XMLSchema#integer> .\n\
                     <G#bed> <G#note> \"süd\\nost\" .\n";

#[tokio::test]
async fn the_scenario_is_the_same_in_every_format_however_it_is_saved() {
    let service = Service::new(&System::new());
    service.register(template::IRI, "Greenhouse", template::Greenhouse::new).unwrap();
    let server = service.bind("127.0.0.1:0").await.unwrap();
    let (client, agents) = (client(), format!("http://{}/ajan/agents/", server.address()));
    let north = format!("{agents}north");
    let post = |url: &str, media_type: &str, body: String| {
        text(client.post(url).header("content-type", media_type).body(body))
    };
    let read = async |url: &str| {
        text(client.get(url).header("accept", "text/turtle")).await.1.parse::<Graph>().unwrap()
    };
    let ways =
        [("", "\n", ""), ("\u{feff}", "\n", ""), ("", "\r\n", ""), ("", "\n", "; charset=UTF-8")];

    for ((media_type, reading), (mark, line_end, charset)) in
        READINGS.into_iter().flat_map(|reading| ways.map(|way| (reading, way)))
    {
        let save = |text: &str| format!("{mark}{}", text.replace('\n', line_end));
        assert_eq!(post(&agents, &format!("text/turtle{charset}"), save(CREATION)).await.0, 200);
        assert_eq!(post(&agents, "text/turtle", CREATION.into()).await.0, 403);
        let link = read(&north)
            .await
            .values::<String>(&north, "http://www.ajan.de/ajan-ns#agentKnowledge");

        for (celsius, vent) in [("22", &[][..]), ("31", &["open"])] {
            let body = save(&reading.replace("G#", G).replace("NUMBER", celsius));
            let (url, media_type) =
                (format!("{north}?capability=reading"), format!("{media_type}{charset}"));
            let (status, answer) = post(&url, &media_type, body).await;
            assert_eq!(status, 200, "{answer}");
            let knowledge = read(&link[0]).await;
            let values =
                |of, name| knowledge.values::<String>(&format!("{G}{of}"), &format!("{G}{name}"));
            assert_eq!(
                [values("bed", "celsius"), values("bed", "note")],
                [[celsius], ["süd\nost"]]
            );
            assert_eq!(values("vent", "state"), vent, "{media_type}");
        }
        assert_eq!(text(client.delete(&north)).await, (200, String::new()));
        assert_eq!(text(client.get(&north)).await.0, 404);
    }
}
