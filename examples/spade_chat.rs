//! An agent that chats with SPADE agents, through an XMPP server for the domain `localhost`.
//!
//! ```sh
//! cargo run --features xmpp --example spade_chat -- localhost:5222 localhost.crt
//! python examples/spade_chat.py 5222
//! ```
//!
//! The server must allow registration. `docs/xmpp.md` shows how to start one.

use std::process::ExitCode;

use agentdsl::Message;
use agentdsl::prelude::*;
use agentdsl::xmpp::{Account, Config, Node};

agent! {
    struct Host { answered: u32 = 0 }

    #[remote]
    on message: Message => {
        println!("{}: {}", message.sender, message.body);
        let answer = if message.body == "bye" {
            self.stop();
            format!("goodbye, after {} messages", self.answered)
        } else {
            self.answered += 1;
            message.body.to_uppercase()
        };
        self.post(message.reply(answer).meta("performative", "inform"))?;
    }
}

#[tokio::main]
async fn main() -> ExitCode {
    let outcome = match &Vec::from_iter(std::env::args().skip(1))[..] {
        [server, root] => chat(Config::default().server(server).root_certificate(root)).await,
        _ => Err("give the server's `host:port`, and the path of its certificate".into()),
    };
    outcome
        .inspect_err(|error| eprintln!("error: {error}"))
        .map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

pub async fn chat(config: Config) -> Result<(), Box<dyn std::error::Error>> {
    let system = System::new();
    let node = Node::with_config(&system, config);
    let host = system.spawn("host", Host::new())?;
    let session = node.log_in(&host, Account::new("host@localhost", "host").register()).await?;
    println!("{} is online", session.jid());

    system.ended().await;
    node.close().await;
    Ok(())
}
