use agentdsl::behaviour;

agentdsl::agent! {
    struct Guard { route: Vec<u8> }
}

behaviour! {
    oneshot Round for Guard;
    run => {
        let first = &agent.route[0];
        agent.sleep(agentdsl::secs(1)).await;
        println!("{first}");
    }
}

fn main() {}
