//! The beliefs and goals that code may name, where the macro can see them.

use std::collections::BTreeMap;

use proc_macro2::{Ident, TokenStream};

use crate::diagnostics::{Errors, did_you_mean};
use crate::sparql::Knowledge;
use crate::tokens::text;

#[derive(Default)]
pub(crate) struct Vocabulary {
    pub beliefs: BTreeMap<String, KnownBelief>,
    pub goals: BTreeMap<String, KnownGoal>,
    pub fields: Vec<String>,
    pub knowledge: Knowledge,
    /// Names whose declarations had errors. Using one is no second mistake.
    pub broken: Vec<String>,
}

pub(crate) struct KnownBelief {
    pub arity: usize,
    pub is_rule: bool,
    pub is_public: bool,
    /// The declaration's short form, for errors.
    pub signature: String,
}

pub(crate) struct KnownGoal {
    pub number: usize,
    /// The path of its struct.
    pub path: TokenStream,
    pub parameters: Vec<Ident>,
    pub has_result: bool,
    pub signature: String,
}

impl Vocabulary {
    /// The belief or rule, if `name` is one and takes that many arguments.
    pub(crate) fn belief(
        &self,
        name: &Ident,
        arguments: usize,
        errors: &mut Errors,
    ) -> Option<&KnownBelief> {
        let Some(belief) = self.beliefs.get(&text(name)) else {
            let help = match self.goals.contains_key(&text(name)) {
                true => format!("`{name}` is a goal; pursue it with `!{name}`"),
                false => did_you_mean(
                    &text(name),
                    self.beliefs.keys(),
                    format!(
                        "declare it with `belief {name}..;`, or put Rust in brackets: `({name}..)`"
                    ),
                ),
            };
            self.unknown(name, "belief", &help, errors);
            return None;
        };
        check_arity(name, &belief.signature, (belief.arity, arguments), errors).then_some(belief)
    }

    /// Whether `name` is such a [`belief`](Self::belief), and records its sources if `from` asks.
    pub(crate) fn can_be_read(
        &self,
        name: &Ident,
        arguments: usize,
        from: bool,
        errors: &mut Errors,
    ) -> bool {
        let Some(belief) = self.belief(name, arguments, errors) else { return false };
        let lacks_sources = from && (belief.is_rule || !belief.is_public);
        if lacks_sources {
            let problem = format!("`{name}` is not a `pub belief`, so nobody can have told it");
            errors.at(name.span(), problem, "remove the `from`, or declare it as `pub belief`");
        }
        !lacks_sources
    }

    /// The goal, if `name` is one and takes that many arguments.
    pub(crate) fn goal(
        &self,
        name: &Ident,
        arguments: usize,
        errors: &mut Errors,
    ) -> Option<&KnownGoal> {
        let Some(goal) = self.goals.get(&text(name)) else {
            let help = match self.beliefs.contains_key(&text(name)) {
                true => format!("`{name}` is a belief; test it with `holds!({name}..)`"),
                false => did_you_mean(
                    &text(name),
                    self.goals.keys(),
                    format!("declare it with `goal {name}..;`"),
                ),
            };
            self.unknown(name, "goal", &help, errors);
            return None;
        };
        check_arity(name, &goal.signature, (goal.parameters.len(), arguments), errors)
            .then_some(goal)
    }

    fn unknown(&self, name: &Ident, what: &str, help: &str, errors: &mut Errors) {
        if !self.broken.contains(&text(name)) {
            errors.at(name.span(), format!("unknown {what} `{name}`"), help);
        }
    }
}

fn check_arity(
    name: &Ident,
    signature: &str,
    (declared, given): (usize, usize),
    errors: &mut Errors,
) -> bool {
    if declared != given {
        let plural = if declared == 1 { "" } else { "s" };
        let problem = format!("`{name}` takes {declared} argument{plural}, not {given}");
        errors.at(name.span(), problem, format!("it is declared as `{signature}`"));
    }
    declared == given
}
