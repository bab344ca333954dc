use agentdsl::agent;

agent! {
    struct Robot;
    belief battery: u8 = 100;
    start if batery(level), level.is_power_of_two() => println!("{}", level.pow(2)),
}

fn main() {}
