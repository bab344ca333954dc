use agentdsl::agent;

struct Ping;
struct Pong;

agent! {
    struct Robot;
    on Ping => {}
}

fn greet(robot: &agentdsl::Addr<Robot>) {
    let _ = robot.send(Pong);
}

fn main() {}
