//! An agent's goals and plans, as a Mermaid flowchart and as a table.

use proc_macro2::TokenStream;
use quote::quote;

use super::Printer;
use crate::agent::ast::{Goal, Trigger};
use crate::diagram::html::{code, row, table};
use crate::diagram::mermaid::label;
use crate::diagram::{constant, figure};
use crate::tokens::text;

impl Printer<'_> {
    /// `inherent` with the table as its docs, which leaves the struct's own alone, and `Diagram`.
    pub(super) fn with_diagram(&self, inherent: &TokenStream) -> TokenStream {
        let (goals, plans) = (&self.agent.goals, &self.agent.plans);
        let (mut mermaid, mut sections) = ("flowchart LR\n".to_owned(), Vec::new());
        for (at, goal) in goals.iter().enumerate() {
            let heading = heading(goal);
            mermaid += &format!("    g{at}([\"{}\"])\n", label(&heading));
            sections.push(section(&code(&heading)));
        }
        let mut events = String::new();
        for (at, (plan, body)) in plans.iter().zip(&self.checked.bodies).enumerate() {
            mermaid += &format!("    p{at}[\"{}\"]\n", label(&plan.heading));
            let goal =
                plan.trigger.goal().map(|it| self.checked.vocabulary.goals[&text(it)].number);
            if let Some(goal) = goal {
                let recovers = matches!(plan.trigger, Trigger::Failure { .. });
                let link = if recovers { "-.-|fails|" } else { "---" };
                mermaid += &format!("    g{goal} {link} p{at}\n");
            }
            let again = goal.filter(|_| body.tail_calls);
            let (mut drawn, mut pursued) = (Vec::new(), Vec::new());
            for (callees, sign, link) in [
                (&body.calls[..], "!", "-->"),
                (again.as_slice(), "!", "-->"),
                (&body.starts, "!!", "-.->|starts|"),
            ] {
                for &callee in callees {
                    if !drawn.contains(&(sign, callee)) {
                        drawn.push((sign, callee));
                        mermaid += &format!("    p{at} {link} g{callee}\n");
                        pursued.push(code(&format!("{sign}{}", goals[callee].name)));
                    }
                }
            }
            *goal.map_or(&mut events, |goal| &mut sections[goal]) +=
                &row(&[&code(&plan.heading), &pursued.join(", ")]);
        }
        if !events.is_empty() {
            sections.push(section("Events") + &events);
        }
        let caption = "The agent's goals and plans. Plans for the same trigger are tried in order.";
        let docs = (!plans.is_empty())
            .then(|| figure(caption, &table(&["Plan", "Pursues"], &sections.concat())));
        let diagram = self.implement(quote!(__rt::Diagram), constant(&mermaid));
        quote!(#docs #inherent #diagram)
    }
}

/// The declaration, after what its attributes and its `pub` say.
fn heading(goal: &Goal) -> String {
    let mut heading = String::new();
    for (is_so, word) in [
        (goal.public, "pub "),
        (goal.exclusive, "exclusive "),
        (goal.backtrack, "backtracking "),
        (goal.maintain.is_some(), "maintained "),
    ] {
        heading += if is_so { word } else { "" };
    }
    heading + &goal.heading
}

fn section(html: &str) -> String {
    format!(r#"<tr><th colspan="2" align="left">{html}</th></tr>"#)
}
