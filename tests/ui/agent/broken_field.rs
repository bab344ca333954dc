use agentdsl::agent;

agent! {
    struct Robot { name: String, level: = 3 }
    start => println!("{} {}", self.name, self.level),
}

fn main() {}
