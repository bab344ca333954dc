use agentdsl::prelude::*;

// The package root of a case is `target/tests/trybuild/<package>`.
protocol! { include "../../../../tests/ui/protocol/misspelt.bspl"; }

fn main() {}
