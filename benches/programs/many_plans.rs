//! An agent whose plans are filled in before it is built.

use agentdsl::prelude::*;

agent! {
    struct Shop;

    belief stock: u64 = 1_000;
    pub goal handle(code: u64) -> u64;

    PLANS
}

#[tokio::main]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let shop = System::new().spawn("shop", Shop::new())?;
    println!("{}", shop.achieve(shop::goal::Handle { code: 0 }).await?);
    Ok(())
}
