use agentdsl::agent;

agent! {
    struct Robot;
    goal charge;
    +!charge => {}
}

fn order(robot: &agentdsl::Addr<Robot>) {
    let _ = robot.achieve(robot::goal::Charge);
}

fn main() {}
