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
    #[cfg(feature = "nats")]
    deployment: "deployment.md",
    #[cfg(feature = "nats")]
    nats: "nats.md",
    protocol: "protocol.md",
    protocol_tutorial: "protocol-tutorial.md",
    #[cfg(feature = "udp")]
    udp: "udp.md",
    running: "running.md",
}
