use agentdsl::http::Service;
use agentdsl::prelude::*;

struct Add(u32);

agent! {
    struct Counter { total: u32 = 0 }

    #[endpoint("add")]
    on Add(n) => self.total += n,
}

fn main() {
    Service::new(&System::new()).register("urn:counter", "Counter", Counter::new).unwrap();
}
