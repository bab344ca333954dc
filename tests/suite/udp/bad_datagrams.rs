//! Whatever arrives is reported if it is bad, and harms nothing.

use serde_json::{Value, json};

use super::rig::*;

struct Shop {
    host: Host,
    buyer: Puppet,
}

impl Shop {
    async fn open() -> Self {
        let (host, buyer) = (Host::new(no_resends()).await, Puppet::new().await);
        host.seller(host.node.at(buyer.address()));
        Self { host, buyer }
    }

    async fn reports(&mut self, expected: &str) {
        let report = self.host.reports.next().await;
        assert!(report.starts_with("refused what 127.0.0."), "{report}");
        assert!(report.contains(expected), "expected {expected:?} in {report:?}");
    }

    /// Its next message is the quote for this order, and it has nothing more to report.
    async fn quotes(&mut self, order: u64) {
        assert_eq!(self.buyer.receive(1).await[0]["payload"]["orderID"], order);
        assert_eq!(self.host.reports.so_far(), [""; 0]);
    }
}

#[tokio::test]
async fn a_datagram_that_is_no_json_array_is_reported() {
    let (bare, deep) = (rfq(1).to_string(), "[".repeat(60_000));
    let datagrams: [(&[u8], _); _] = [
        (b"", "EOF while parsing"),
        (b"[\"\xff\xfe\"]", "invalid unicode"),
        (b"\xff\xfe[\0]\0", "expected value"),
        (b"hello", "expected value"),
        (b"[{\"schema\":", "EOF while parsing"),
        (b"[] []", "trailing characters"),
        (bare.as_bytes(), "invalid type: map"),
        (deep.as_bytes(), "EOF while parsing"),
    ];
    let mut shop = Shop::open().await;
    for (order, (datagram, why)) in (10..).zip(datagrams) {
        shop.buyer.send_to(shop.host.node.address(), datagram).await;
        shop.reports(&format!("it is not a JSON array: {why}")).await;
        shop.buyer.send(&shop.host, json!([rfq(order)])).await;
        shop.quotes(order).await;
    }
}

#[tokio::test]
async fn a_bad_entry_is_reported_and_the_good_one_after_it_counts() {
    let with = |field: &str, value: Value| {
        let mut message = rfq(1);
        message[field] = value;
        message
    };
    let payload = |payload| with("payload", payload);
    let quote = json!({ "orderID": 1, "item": "pen", "price": 1 });
    let reject = json!({ "orderID": 1, "price": 1, "outcome": "no", "decided": false });
    let entries = [
        (json!(7), "expected a message"),
        (json!([]), "it is not a message"),
        (json!({}), "missing field `schema`"),
        (with("meta", json!({})), "missing field `system`"),
        (with("meta", json!({ "system": "shop", "agentdsl": 1 })), "it is not a message"),
        (with("meta", json!({ "system": "mall" })), "there is no space named `mall`"),
        (with("schema", json!("Purchase/haggle")), "has no message `Purchase/haggle`"),
        (payload(json!("pen")), "it is not a message"),
        (payload(json!({ "orderID": 1 })), "in `Purchase/rfq`, `item` is missing"),
        (payload(json!({ "orderID": 1, "item": null })), "`item` is ill-formed"),
        (payload(json!({ "orderID": "1", "item": "pen" })), "`orderID` is ill-formed"),
        (payload(json!({ "orderID": -1, "item": "pen" })), "`orderID` is ill-formed"),
        (payload(json!({ "orderID": [1], "item": "pen" })), "`orderID` is ill-formed"),
        (message("Purchase/reject", reject), "`decided` is ill-formed: expected `true`"),
        (message("Purchase/quote", quote), "does not go from a remote player to a local one"),
    ];
    let mut shop = Shop::open().await;
    for (order, (entry, why)) in (10..).zip(entries) {
        shop.buyer.send(&shop.host, json!([entry, rfq(order)])).await;
        shop.reports(why).await;
        shop.quotes(order).await;
    }
}

#[tokio::test]
async fn surplus_fields_are_ignored() {
    let (mut shop, mut message) = (Shop::open().await, rfq(1));
    message["payload"]["colour"] = json!("red");
    message["meta"]["sent"] = json!("today");
    shop.buyer.send(&shop.host, json!([message])).await;
    shop.quotes(1).await;
}

#[tokio::test]
async fn nobody_can_speak_for_a_node_from_another_port() {
    let (mut shop, stranger) = (Shop::open().await, Puppet::new().await);
    let only_from = format!("`Purchase/rfq` may come only from `udp://{}`", shop.buyer.address());
    stranger.send(&shop.host, json!([stamped(rfq(1), 5, 0)])).await;
    shop.reports(&only_from).await;

    shop.buyer.send(&shop.host, json!([stamped(rfq(2), 5, 0)])).await;
    let sent = shop.buyer.receive(2).await;
    let quote = sent.iter().find(|it| it.is_object()).unwrap();
    assert_eq!(quote["payload"]["orderID"], 2);

    // The buyer is now known to be a node, so passing for Python is no way in either.
    stranger.send(&shop.host, json!([rfq(3), receipt_for(quote)])).await;
    shop.reports(&only_from).await;
    shop.reports("it is a receipt, and no player is at that address").await;
    assert_eq!(stranger.rest().await, [Value::Null; 0]);
}

#[cfg(target_os = "linux")] // Elsewhere, loopback may have only one address.
#[tokio::test]
async fn nobody_can_speak_for_python_from_another_host() {
    let mut shop = Shop::open().await;
    Puppet::at("127.0.0.2:0").await.send(&shop.host, json!([rfq(1)])).await;
    shop.reports("`Purchase/rfq` may come only from").await;
    Puppet::new().await.send(&shop.host, json!([rfq(2)])).await;
    shop.quotes(2).await;
}

#[tokio::test]
async fn a_report_is_one_short_line_whatever_it_quotes() {
    let mut shop = Shop::open().await;
    shop.buyer.send(&shop.host, json!([message(&"a\n\u{1b}é".repeat(4000), json!({}))])).await;
    let report = shop.host.reports.next().await;
    assert!(report.chars().count() < 500 && !report.contains(char::is_control), "{report:?}");
}

#[tokio::test]
async fn a_flood_gives_a_few_reports_and_a_count() {
    let Shop { mut host, buyer } = Shop::open().await;
    buyer.send(&host, std::iter::repeat_n(json!(0), 20_000).chain([rfq(1)]).collect()).await;
    buyer.send(&host, json!([receipt_for(&buyer.receive(1).await[0])])).await;
    eventually(host.node.close()).await;

    let reports = host.reports.so_far();
    assert_eq!(reports.len(), 21);
    assert_eq!(reports[20], "19980 more network problems were not reported one by one");
}
