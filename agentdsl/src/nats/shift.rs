//! A node's tasks, from `connect` to its end.

use std::sync::Arc;

use async_nats::Client;
use tokio::task::JoinSet;
use tokio::time::timeout;

use super::address::Destination;
use super::dial::dial;
use super::error::{Error, closed};
use super::mailbox::Mailbox;
use super::roster::Roster;
use super::station::Station;
use super::{direct, herald, roll};
use crate::time::secs;

/// How long the server has to take a node's last words.
const LEAVE_TAKING: std::time::Duration = secs(5);

pub(super) struct Shift {
    station: Arc<Station>,
    client: Client,
    mailbox: Option<Mailbox>,
    /// They end with the shift.
    tasks: JoinSet<()>,
}

impl Shift {
    /// Nothing is sent or handled unless all of this succeeds.
    pub(super) async fn begin(station: &Arc<Station>, urls: &str) -> Result<(), Error> {
        let (line, client) = (&station.line, dial(station, urls).await?);
        let (mut tasks, mut mailbox) = (JoinSet::new(), None);
        tasks.spawn(roll::join(station.clone(), client.clone()).await?);
        if line.config.has_jetstream {
            let (opened, acknowledge) = Mailbox::open(station.clone(), client.clone()).await?;
            tasks.spawn(acknowledge);
            mailbox = Some(opened);
        }
        let parcels = client.subscribe(line.subjects.direct(Destination::Node(&line.node)));
        let parcels = parcels.await.map_err(closed)?;
        let bulletins = client.subscribe(line.subjects.bulletins()).await.map_err(closed)?;
        // Once this has been there and back, the server has the subscriptions.
        roll::call_self(line, &client).await;

        line.open(client.clone());
        tasks.spawn(direct::serve(station.clone(), client.clone(), parcels));
        tasks.spawn(Roster::new(station.clone(), client.clone()).keep(bulletins));
        tasks.spawn(herald::announce(station.clone()));
        tokio::spawn(Self { station: station.clone(), client, mailbox, tasks }.run());
        Ok(())
    }

    async fn run(mut self) {
        let station = self.station.clone();
        let served = match &mut self.mailbox {
            Some(mailbox) => mailbox.serve().await,
            None => {
                station.closing().await;
                Ok(())
            }
        };
        match served {
            Ok(()) if station.line.ending().is_none() => self.wind_down().await,
            _ => drop(self),
        }
        station.end(served.err().unwrap_or(Error::Closed));
    }

    async fn wind_down(self) {
        let Self { station, client, mailbox, mut tasks } = self;
        _ = timeout(station.line.config.silence, station.duties_done()).await;
        station.exchange.network().flush().await;
        let leave = async {
            if let Some(mailbox) = mailbox {
                mailbox.close(&client).await;
            }
            tasks.shutdown().await;
            herald::publish(&station, &client, &herald::farewell(&station.line)).await;
            // This also shows that the server has all of the above, and that the name is free.
            roll::call_self(&station.line, &client).await;
        };
        _ = timeout(LEAVE_TAKING, leave).await;
        _ = timeout(LEAVE_TAKING, client.drain()).await;
    }
}
