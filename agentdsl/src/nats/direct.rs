//! Takes what is sent straight to a node: all its mail if it has no JetStream, and otherwise word
//! of answers that could not be stored.

use std::sync::Arc;

use async_nats::{Client, Subscriber};
use futures_util::StreamExt as _;

use super::ledger::Seen;
use super::parcel::{self, Label};
use super::station::Station;

/// A parcel is acknowledged once its frames are in their agents' mailboxes.
pub(super) async fn serve(station: Arc<Station>, client: Client, mut parcels: Subscriber) {
    let (exchange, mut seen) = (&station.exchange, Seen::default());
    while let Some(Some(message)) = station.unless_closing(parcels.next()).await {
        if Label::on(&message).is_none_or(|label| seen.admit(label)) {
            for line in parcel::lines(&message.payload) {
                if let Some(frame) = parcel::read(exchange, line) {
                    exchange.receive(frame, None, Some(station.track(drop).only_once())).await;
                }
            }
        }
        if let Some(sender) = message.reply {
            _ = client.publish(sender, "{}".into()).await;
        }
    }
}
