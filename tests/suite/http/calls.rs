//! Plans that call other services.

use agentdsl::http::{Call, CallError, Config};
use agentdsl::prelude::*;
use serde_json::{Value, json};

use super::rig::Rig;

struct Fetch(Call);

agent! {
    struct Caller;
    on Fetch(call) -> Value => call.await?.json()?,
}

async fn fetch(call: Call) -> Result<Value, Failure> {
    System::new().spawn("caller", Caller::new()).unwrap().ask(Fetch(call)).await
}

async fn refusal(call: Call) -> String {
    let failure = fetch(call).await.unwrap_err();
    failure.cause().downcast_ref::<CallError>().unwrap().to_string()
}

#[tokio::test]
async fn a_plan_gets_the_reply_or_the_reason_that_there_is_none() {
    let rig = Rig::with(agentdsl::Config::default(), Config::default().token("s3cret")).await;
    let to =
        |name: &str| Call::post(rig.url(&format!("agents/ann?capability={name}"))).token("s3cret");
    let divide = |by: u32| to("divide+it").json(&json!({ "by": by }));
    assert_eq!(to("add").json(&6).await.unwrap().status(), 200);
    assert_eq!(fetch(divide(2)).await.unwrap(), json!({ "whole": 3 }));

    let failed = refusal(divide(0)).await;
    assert!(failed.starts_with("the service answered 500") && failed.contains("division by zero"));
    assert_eq!(refusal(divide(2).limit(5)).await, "the reply is over the limit of 5 bytes");
    assert_eq!(
        refusal(to("slow").timeout(millis(50))).await,
        "the service did not answer within 50ms"
    );
    assert!(refusal(to("add").json(&1)).await.starts_with("the reply cannot be read"));
    assert!(refusal(divide(1).header("x-note", "a\r\nx-other: b")).await.contains("header value"));
    assert!(refusal(Call::get("ann")).await.contains("relative URL"));
}

#[test]
fn a_call_in_a_sim_fails_and_says_why() {
    let mut sim = Sim::new(0);
    let caller = sim.spawn("caller", Caller::new()).unwrap();
    let failure = sim.block_on(caller.ask(Fetch(Call::get("http://127.0.0.1:1")))).unwrap();
    assert!(failure.unwrap_err().to_string().contains("run the agent on a `System`"));
}
