//! The programs whose builds are timed. Each prints the number that replaces [`EDIT`].

use super::package::EDIT;

pub const FIRST_AGENT: &str = include_str!("../../programs/first_agent.rs");
pub const FIRST_ACTOR: &str = include_str!("../../programs/first_actor.rs");

/// An agent whose plans each have a context, change a belief and wait. The edit is in the last.
pub fn agent_with_plans(plans: usize) -> String {
    let plan = |code| {
        let answer = if code == 0 { EDIT.to_owned() } else { format!("level + {code}") };
        format!(
            "+!handle({code}) if stock(level), level >= {code} => {{
                +stock(level - {code});
                self.sleep(millis({code})).await;
                {answer}
            }}\n"
        )
    };
    let plans: String = (0..plans).rev().map(plan).collect();
    include_str!("../../programs/many_plans.rs").replace("PLANS", &plans)
}

/// Any edit to a crate has its macros expanded again, so the protocol is verified again.
pub fn declaring(protocol: String) -> String {
    format!("agentdsl::protocol! {{ {protocol} }}\n\nfn main() {{ println!(\"{EDIT}\"); }}\n")
}
