use agentdsl::agent;

agent! {
    struct Robot;
    belief battery: u8;
}

fn drain(robot: &agentdsl::Addr<Robot>) {
    let _ = robot.tell(robot::belief::Battery(0));
}

fn main() {}
