//! A protocol as constant tables. Its parts refer to each other by index.

/// One protocol.
#[derive(Debug)]
pub struct Schema {
    /// Its title.
    pub name: &'static str,
    /// It was verified to be safe, so no two roles bind one parameter.
    pub safe: bool,
    /// Its roles.
    pub roles: &'static [RoleSchema],
    /// Its parameters, public and private.
    pub parameters: &'static [ParameterSchema],
    /// Its messages. If it has inputs, the last is the one that carries them.
    pub messages: &'static [MessageSchema],
    /// Its first public key, which names an enactment to users.
    pub key: usize,
}

/// One role.
#[derive(Debug)]
pub struct RoleSchema {
    /// Its name.
    pub name: &'static str,
    /// The fewest players that a space needs.
    pub min: usize,
    /// The most that it admits.
    pub max: usize,
}

/// One parameter.
#[derive(Debug)]
pub struct ParameterSchema {
    /// Its name.
    pub name: &'static str,
    /// It is a public `out`, which an enactment must bind to be complete.
    pub completes: bool,
}

/// One message.
#[derive(Debug)]
pub struct MessageSchema {
    /// `Protocol/message`, as on the wire.
    pub name: &'static str,
    /// `None` for the inputs, which come from outside.
    pub sender: Option<usize>,
    /// The roles that receive it.
    pub recipients: &'static [usize],
    /// Its `in` and `out` parameters. Those that are a key of any message come first.
    pub fields: &'static [FieldSchema],
    /// How many those are.
    pub links: usize,
    /// Its `nil` parameters.
    pub nils: &'static [usize],
}

/// A parameter that a message carries.
#[derive(Debug)]
pub struct FieldSchema {
    /// Which.
    pub parameter: usize,
    /// Its name on the wire.
    pub name: &'static str,
    /// The message binds it.
    pub out: bool,
    /// It is a key of this message.
    pub key: bool,
}

impl MessageSchema {
    pub(crate) fn position(&self, parameter: usize) -> Option<usize> {
        self.fields.iter().position(|field| field.parameter == parameter)
    }

    pub(crate) fn carries(&self, parameter: usize) -> bool {
        self.position(parameter).is_some()
    }

    pub(crate) fn keys(&self) -> impl Iterator<Item = usize> + Clone {
        self.fields[..self.links].iter().filter(|field| field.key).map(|field| field.parameter)
    }

    pub(crate) fn has_key(&self, parameter: usize) -> bool {
        self.keys().any(|key| key == parameter)
    }

    /// Whether its keys are all among `other`'s, so that its enactment is the same or a parent.
    pub(crate) fn encloses(&self, other: &Self) -> bool {
        self.keys().all(|key| other.has_key(key))
    }

    pub(crate) fn ins(&self) -> impl Iterator<Item = usize> {
        self.fields.iter().filter(|field| !field.out).map(|field| field.parameter)
    }

    pub(crate) fn outs(&self) -> impl Iterator<Item = usize> {
        self.fields.iter().filter(|field| field.out).map(|field| field.parameter)
    }

    /// The parameters that its sender must not know.
    pub(crate) fn unknowns(&self) -> impl Iterator<Item = usize> {
        self.outs().chain(self.nils.iter().copied())
    }

    /// Whether it needs nothing to be known, and so opens an enactment.
    pub(crate) fn opens(&self) -> bool {
        self.ins().next().is_none()
    }

    pub(crate) fn involves(&self, role: usize) -> bool {
        self.sender == Some(role) || self.recipients.contains(&role)
    }
}

impl Schema {
    /// The messages that a role sends, with their numbers.
    pub(crate) fn sent_by(
        &self,
        role: usize,
    ) -> impl Iterator<Item = (usize, &'static MessageSchema)> + use<> {
        self.messages.iter().enumerate().filter(move |(_, message)| message.sender == Some(role))
    }

    /// The numbers of the messages with which a role opens an enactment.
    pub(crate) fn openings(&self, role: usize) -> impl Iterator<Item = usize> + use<> {
        self.sent_by(role).filter(|(_, message)| message.opens()).map(|(at, _)| at)
    }
}
