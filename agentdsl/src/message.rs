//! The untyped message that SPADE agents exchange, and templates that match it.

use std::collections::BTreeMap;
use std::ops::{BitAnd, BitOr, BitXor, Not};

/// A message made of text, addressed by name. Send one with [`Agent::post`](crate::Agent::post).
///
/// ```
/// # use agentdsl::{Message, Template};
/// let ask = Message::new("bob", "2 + 2").thread("sums").meta("performative", "query");
/// let wanted = Template::meta("performative", "query") & !Template::sender("spammer");
/// assert!(wanted.matches(&ask));
/// assert_eq!(ask.reply("4").thread, "sums");
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "remote", derive(serde::Serialize, serde::Deserialize), serde(default))]
pub struct Message {
    /// The recipient's name.
    pub to: String,
    /// The sender's name. Posting fills it in if it is empty.
    pub sender: String,
    /// The content.
    pub body: String,
    /// The conversation that it belongs to, or empty.
    pub thread: String,
    /// Anything else, such as a performative.
    pub metadata: BTreeMap<String, String>,
}

impl Message {
    /// A message with no thread and no metadata.
    pub fn new(to: impl Into<String>, body: impl Into<String>) -> Self {
        Self { to: to.into(), body: body.into(), ..Self::default() }
    }

    /// Sets the thread.
    #[must_use]
    pub fn thread(self, thread: impl Into<String>) -> Self {
        Self { thread: thread.into(), ..self }
    }

    /// Sets one entry of the metadata.
    #[must_use]
    pub fn meta(mut self, key: impl Into<String>, value: impl Into<String>) -> Self {
        self.metadata.insert(key.into(), value.into());
        self
    }

    /// An answer: to the sender, with the same thread and metadata.
    #[must_use]
    pub fn reply(&self, body: impl Into<String>) -> Self {
        Self {
            to: self.sender.clone(),
            sender: self.to.clone(),
            body: body.into(),
            thread: self.thread.clone(),
            metadata: self.metadata.clone(),
        }
    }
}

/// A name without the `/resource` that XMPP may put after `user@host`.
pub(crate) fn bare(name: &str) -> &str {
    name.split_once('/').filter(|(account, _)| account.contains('@')).map_or(name, |(it, _)| it)
}

/// A test on a [`Message`]. Templates combine with `&`, `|`, `^` and `!`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Template(Test);

#[derive(Clone, Debug, Default, PartialEq, Eq)]
enum Test {
    #[default]
    Any,
    To(String),
    Sender(String),
    Body(String),
    Thread(String),
    Meta(String, String),
    Not(Box<Template>),
    And(Box<[Template; 2]>),
    Or(Box<[Template; 2]>),
    Xor(Box<[Template; 2]>),
}

impl Template {
    /// Matches every message.
    #[must_use]
    pub fn any() -> Self {
        Self(Test::Any)
    }

    /// Matches the recipient. `user@host` matches with any resource.
    pub fn to(name: impl Into<String>) -> Self {
        Self(Test::To(name.into()))
    }

    /// Matches the sender. `user@host` matches with any resource.
    pub fn sender(name: impl Into<String>) -> Self {
        Self(Test::Sender(name.into()))
    }

    /// Matches the whole body.
    pub fn body(body: impl Into<String>) -> Self {
        Self(Test::Body(body.into()))
    }

    /// Matches the thread.
    pub fn thread(thread: impl Into<String>) -> Self {
        Self(Test::Thread(thread.into()))
    }

    /// Matches one entry of the metadata, whatever else is there.
    pub fn meta(key: impl Into<String>, value: impl Into<String>) -> Self {
        Self(Test::Meta(key.into(), value.into()))
    }

    /// Whether the message passes.
    #[must_use]
    pub fn matches(&self, message: &Message) -> bool {
        let names = |wanted: &str, name: &str| wanted == name || wanted == bare(name);
        match &self.0 {
            Test::Any => true,
            Test::To(name) => names(name, &message.to),
            Test::Sender(name) => names(name, &message.sender),
            Test::Body(body) => *body == message.body,
            Test::Thread(thread) => *thread == message.thread,
            Test::Meta(key, value) => message.metadata.get(key) == Some(value),
            Test::Not(template) => !template.matches(message),
            Test::And(both) => both.iter().all(|template| template.matches(message)),
            Test::Or(both) => both.iter().any(|template| template.matches(message)),
            Test::Xor(both) => both[0].matches(message) != both[1].matches(message),
        }
    }
}

impl Not for Template {
    type Output = Self;

    fn not(self) -> Self {
        Self(Test::Not(Box::new(self)))
    }
}

macro_rules! combinations {
    ($($operator:ident $method:ident $test:ident),*) => {$(
        impl $operator for Template {
            type Output = Self;

            fn $method(self, other: Self) -> Self {
                Self(Test::$test(Box::new([self, other])))
            }
        }
    )*};
}

combinations!(BitAnd bitand And, BitOr bitor Or, BitXor bitxor Xor);
