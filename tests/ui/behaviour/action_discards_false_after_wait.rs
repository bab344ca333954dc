use agentdsl::behaviour;

async fn knock() -> bool {
    false
}

behaviour! {
    tree Enter;
    do { knock().await; }
}

fn main() {}
