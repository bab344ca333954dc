//! Runs every example in the README and the manual as a doctest.

#![cfg(doctest)]

macro_rules! pages {
    ($($(#[$condition:meta])? $name:ident: $path:literal,)*) => {$(
        $(#[$condition])?
        #[doc = include_str!($path)]
        mod $name {}
    )*};
}

pages! {
    readme: "../README.md",
    agent: "agent.md",
    behaviour: "behaviour.md",
    coming_from_jason: "coming-from-jason.md",
    coming_from_spade: "coming-from-spade.md",
    diagrams: "diagrams.md",
    #[cfg(all(feature = "http", feature = "rdf"))]
    coming_from_ajan: "coming-from-ajan.md",
    #[cfg(feature = "http")]
    http: "http.md",
    #[cfg(feature = "inspector")]
    inspector: "inspector.md",
    #[cfg(feature = "rdf")]
    rdf: "rdf.md",
    #[cfg(feature = "nats")]
    deployment: "deployment.md",
    #[cfg(feature = "nats")]
    nats: "nats.md",
    protocol: "protocol.md",
    protocol_tutorial: "protocol-tutorial.md",
    #[cfg(feature = "udp")]
    udp: "udp.md",
    #[cfg(feature = "vesna")]
    bodies: "bodies.md",
    #[cfg(feature = "vesna")]
    navigation: "navigation.md",
    #[cfg(feature = "xmpp")]
    xmpp: "xmpp.md",
    running: "running.md",
    testing: "testing.md",
    debugging: "debugging.md",
}
