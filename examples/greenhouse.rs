//! An agent template behind AJAN's HTTP interface: a greenhouse opens its vent when a reading is
//! over its limit.
//!
//! With `--listen 127.0.0.1:8080` it serves until Ctrl-C, and `docs/http.md` has calls to try.
//! With no arguments it makes those calls itself, and ends.

#[path = "greenhouse/template.rs"]
mod template;

use std::error::Error;
use std::process::ExitCode;

use agentdsl::http::{Call, Service};
use agentdsl::prelude::*;

const AJAN: &str = "http://www.ajan.de/ajan-ns#";
const G: &str = "http://example.org/greenhouse#";

#[tokio::main]
async fn main() -> ExitCode {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let served = match &arguments[..] {
        [] => serve(None).await,
        [flag, address] if flag == "--listen" => serve(Some(address)).await,
        _ => Err("usage: greenhouse [--listen 127.0.0.1:8080]".into()),
    };
    served
        .inspect_err(|error| eprintln!("{error}"))
        .map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

async fn serve(address: Option<&str>) -> Result<(), Box<dyn Error>> {
    let system = System::new();
    let service = Service::new(&system);
    service.register(template::IRI, "Greenhouse", template::Greenhouse::new)?;
    let server = service.bind(address.unwrap_or("127.0.0.1:0")).await?;
    let agents = format!("http://{}/ajan/agents/", server.address());
    println!("listening at {agents}");
    match address {
        Some(_) => tokio::signal::ctrl_c().await?,
        None => visit(&agents).await?,
    }
    server.close().await;
    system.shutdown().await;
    Ok(())
}

/// What a client does.
async fn visit(agents: &str) -> Result<(), Box<dyn Error>> {
    let turtle = |text: &str| format!("@prefix ajan: <{AJAN}> . @prefix g: <{G}> . {text}").parse();
    let creation = turtle(
        "[] a ajan:AgentInitialisation ; ajan:agentId 'north' ; ajan:agentTemplate g:Greenhouse ;
            ajan:agentInitKnowledge g:bed . g:bed g:limit 28 .",
    )?;
    let north = format!("{agents}north");
    let description = Call::post(agents).graph(&creation).await?.graph()?;
    let link = description.values::<String>(&north, &format!("{AJAN}agentKnowledge")).concat();

    for celsius in [22, 31] {
        let reading = turtle(&format!("g:bed g:celsius {celsius} ."))?;
        Call::post(format!("{north}?capability=reading")).graph(&reading).await?;
        let knowledge = Call::get(&link).await?.graph()?;
        let state = knowledge.values::<String>(&format!("{G}vent"), &format!("{G}state"));
        println!("at {celsius} degrees, the vent is {}", state.first().map_or("shut", |it| it));
    }
    Call::delete(north).await?;
    Ok(())
}
