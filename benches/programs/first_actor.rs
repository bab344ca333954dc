//! A new user's first program on actix.

use actix::prelude::*;

#[derive(Message)]
#[rtype(result = "u32")]
struct Deliver(u32);

struct Courier;

impl Actor for Courier {
    type Context = Context<Self>;
}

impl Handler<Deliver> for Courier {
    type Result = u32;

    fn handle(&mut self, Deliver(parcel): Deliver, _: &mut Context<Self>) -> u32 {
        parcel
    }
}

#[actix::main]
async fn main() -> Result<(), MailboxError> {
    println!("{}", Courier.start().send(Deliver(EDIT)).await?);
    Ok(())
}
