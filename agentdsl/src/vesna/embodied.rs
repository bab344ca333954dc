//! A body's percepts, as its mind's beliefs and events.

crate::agent! {
    /// A plan library for the mind of a body, which it holds as `self.body`.
    ///
    /// | Belief | Holds |
    /// | --- | --- |
    /// | `at(place)` | From the end of a walk to `place` until the next walk begins |
    /// | `heading(place)` | From the start of a walk to `place` until it arrives or another begins |
    /// | `left(place)` | While the body is `at` no place: where it last was |
    /// | `sight(name, id)` | Once the body has seen that, until the agent removes it |
    /// | `signal(signal)` | For an instant, so that it raises `+signal` and is not kept |
    pub module Embodied { body: crate::vesna::Body }

    /// Where the body stands.
    belief at: ::std::string::String;
    /// Where the body was last sent, if it has not arrived.
    belief heading: ::std::string::String;
    /// Where the body last stood, if it no longer does.
    belief left: ::std::string::String;
    /// The body has seen the thing with this name and id.
    belief sight(::std::string::String, i64);
    /// The body is giving this signal.
    belief signal: crate::vesna::Signal;

    start => self.body.attach(self.addr())?,

    // None of this waits, so that it also reaches a pre-emptive agent at once.
    on sensation: crate::vesna::__private::Sensation => match sensation {
        crate::vesna::__private::Sensation::Sensed(crate::vesna::Percept::Signal(given)) => {
            +signal(given);
            -signal(_);
        }
        crate::vesna::__private::Sensation::Sensed(crate::vesna::Percept::Sight { name, id }) => {
            +sight(name, id);
        }
        crate::vesna::__private::Sensation::SetOut(destination) => {
            for place in query!(place if at(place)) {
                +left(place);
            }
            -at(_);
            match destination {
                ::core::option::Option::Some(place) => { +heading(place); }
                ::core::option::Option::None => { -heading(_); }
            }
        }
        crate::vesna::__private::Sensation::Reached(place) => {
            -heading(_);
            -left(_);
            +at(place);
        }
    },
}
