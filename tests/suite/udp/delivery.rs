//! Receipts, resends, packing and limits.

use agentdsl::prelude::*;
use agentdsl::{Config, udp};
use serde_json::{Value, json};

use super::market::{Buy, Orders, Seller, purchase};
use super::rig::*;

fn pen(order: u64) -> Buy {
    Buy(order, "pen".into())
}

fn orders(entries: &[Value]) -> Vec<u64> {
    entries.iter().map(|entry| entry["payload"]["orderID"].as_u64().unwrap()).collect()
}

#[tokio::test]
async fn two_nodes_complete_purchases() {
    let (left, right) = (Host::new(quick_resends()).await, Host::new(quick_resends()).await);
    let (buyer, mut bought) = left.buyer(left.node.at(right.node.address()));
    let (_, mut sold) = right.seller(right.node.at(left.node.address()));

    let orders = Orders::new(30);
    orders.place(&buyer);
    assert_eq!(bought.sorted(30).await, orders.buyer_says);
    assert_eq!(sold.sorted(30).await, orders.seller_says);
    tokio::join!(left.finish(), right.finish());
}

#[tokio::test]
async fn a_message_is_sent_again_until_its_own_receipt_comes() {
    let (host, seller) = (Host::new(quick_resends()).await, Puppet::new().await);
    host.buyer(host.node.at(seller.address())).0.send(pen(1)).unwrap();
    let sent = seller.receive(1).await.remove(0);
    let run = u32::try_from(sent["meta"]["agentdsl"]["run"].as_u64().unwrap()).unwrap();
    assert_eq!(sent, stamped(rfq(1), run, 0));

    seller.send(&host, json!([[run ^ 1, [0]], [run, [1]]])).await;
    seller.rest().await;
    assert!(seller.receive(3).await.iter().all(|copy| *copy == sent));

    seller.send(&host, json!([receipt_for(&sent)])).await;
    host.finish().await;
}

#[tokio::test]
async fn a_message_that_is_never_acknowledged_is_given_up_on_and_reported() {
    let (mut host, seller) = (Host::new(quick_resends().tries(4)).await, Puppet::new().await);
    host.buyer(host.node.at(seller.address())).0.send(pen(1)).unwrap();
    assert_eq!(
        host.reports.next().await,
        format!(
            "`Purchase/rfq` with orderID = 1 in the space `shop` may not have reached `udp://{}`: \
             it was not acknowledged in 4 tries; \
             if that is a Python adapter which only listens, use `python_at`",
            seller.address()
        )
    );
    host.finish().await;
    assert_eq!(orders(&seller.rest().await), [1; 4]);
}

#[tokio::test]
async fn python_gets_a_few_copies_and_no_receipts() {
    let (host, buyer) = (Host::new(quick_resends()).await, Puppet::new().await);
    host.seller(host.node.at(buyer.address()));
    Puppet::new().await.send(&host, json!([rfq(1)])).await;
    let mut sent = buyer.receive(1).await;
    host.finish().await;
    sent.extend(buyer.rest().await);
    assert_eq!(Vec::from_iter(sent.iter().map(|it| &it["schema"])), ["Purchase/quote"; 3]);
}

#[tokio::test]
async fn python_that_only_listens_is_not_reported_if_it_was_declared() {
    let (host, seller) = (Host::new(quick_resends().copies(2)).await, Puppet::new().await);
    host.buyer(host.node.python_at(seller.address())).0.ask(pen(1)).await.unwrap();
    host.finish().await;
    assert_eq!(orders(&seller.rest().await), [1; 2]);
}

#[tokio::test]
async fn a_copy_is_only_acknowledged_and_a_restarted_node_is_no_copy() {
    let (host, buyer) = (Host::new(no_resends()).await, Puppet::new().await);
    host.seller(host.node.at(buyer.address()));
    buyer.send(&host, json!([stamped(rfq(1), 5, 0)])).await;
    assert_eq!(buyer.receive(2).await.iter().filter(|it| **it == json!([5, [0]])).count(), 1);

    // Only the stamp says that this is a copy, so the role would have quoted.
    buyer.send(&host, json!([stamped(rfq(2), 5, 0)])).await;
    assert_eq!(buyer.receive(1).await, [json!([5, [0]])]);

    buyer.send(&host, json!([stamped(rfq(3), 6, 0)])).await;
    let (receipts, quotes): (Vec<_>, _) =
        buyer.receive(2).await.into_iter().partition(Value::is_array);
    assert_eq!((receipts, orders(&quotes)), (vec![json!([6, [0]])], vec![3]));
}

#[tokio::test]
async fn the_window_holds_messages_back_and_a_full_queue_refuses_emit() {
    let (host, seller) = (Host::new(no_resends().window(2).queue(3)).await, Puppet::new().await);
    let (buyer, _) = host.buyer(host.node.at(seller.address()));
    for order in 0..3 {
        buyer.ask(pen(order)).await.unwrap();
    }
    let refused = buyer.ask(pen(3)).await.unwrap_err();
    assert!(refused.cause().to_string().ends_with("is full"), "{refused}");
    let sent = seller.receive(2).await;
    assert_eq!((orders(&sent), seller.rest().await), (vec![0, 1], vec![]));

    seller.send(&host, json!([receipt_for(&sent[1])])).await;
    assert_eq!(orders(&seller.receive(1).await), [2]);
    // It was not recorded as sent, so its key is still free.
    buyer.ask(pen(3)).await.unwrap();
}

#[tokio::test]
async fn what_the_backlog_cannot_take_is_not_acknowledged() {
    let system = System::with_config(Config::default().backlog(4));
    let (mut host, buyer) = (Host::on(system, no_resends()).await, Puppet::new().await);
    let seller = host.system.reserve::<Seller>("seller").unwrap();
    let casting = Space::new("shop").cast(purchase::Seller, &seller.addr());
    let _space =
        casting.cast_remote(purchase::Buyer, host.node.at(buyer.address())).open().unwrap();

    // The news of its joining and of the space being ready are two of the four.
    let burst = Value::from_iter((0..4).map(|order| stamped(rfq(order), 5, order)));
    buyer.send(&host, burst.clone()).await;
    assert_eq!(buyer.receive(1).await, [json!([5, [0, 1]])]);

    seller.spawn(Seller::new(Lines::new().0)).unwrap();
    assert_eq!(orders(&buyer.receive(2).await), [0, 1]);
    buyer.send(&host, burst).await;
    let (receipts, quotes): (Vec<_>, _) =
        buyer.receive(3).await.into_iter().partition(Value::is_array);
    assert_eq!((receipts, orders(&quotes)), (vec![json!([5, [0, 1, 2, 3]])], vec![2, 3]));
    assert_eq!(host.reports.so_far(), [""; 0]);
}

#[tokio::test]
async fn small_messages_share_a_datagram_and_a_large_one_travels_alone() {
    let (host, seller) = (Host::new(no_resends().window(30)).await, Puppet::new().await);
    let (buyer, _) = host.buyer(host.node.at(seller.address()));
    for order in 0..60 {
        buyer.ask(Buy(order, "x".repeat(if order == 55 { 5000 } else { 3 }))).await.unwrap();
    }
    // The second thirty leave together, when the window opens.
    seller.send(&host, seller.receive(30).await.iter().map(receipt_for).collect()).await;
    let mut datagrams: Vec<Vec<u64>> = Vec::new();
    while datagrams.concat().len() < 30 {
        let datagram = seller.receive_bytes().await;
        let inside = orders(&entries_of(&datagram));
        assert!(datagram.len() <= 1452 || inside == [55], "{inside:?}");
        datagrams.push(inside);
    }
    assert!(datagrams.concat().into_iter().eq(30..60));
    assert_eq!(datagrams.len(), 5, "{datagrams:?}");
}

#[tokio::test]
async fn a_message_too_large_for_a_datagram_is_refused_before_it_is_recorded() {
    let (host, seller) = (Host::new(no_resends()).await, Puppet::new().await);
    let (buyer, _) = host.buyer(host.node.at(seller.address()));
    let refused = buyer.ask(Buy(1, "x".repeat(65_400))).await.unwrap_err();
    assert!(refused.cause().to_string().ends_with("a datagram holds 65505"), "{refused}");

    buyer.ask(Buy(1, "x".repeat(65_300))).await.unwrap();
    assert_eq!(orders(&seller.receive(1).await), [1]);
}

#[tokio::test]
async fn a_closed_node_refuses_emit_and_frees_its_port() {
    let (host, seller) = (Host::new(no_resends()).await, Puppet::new().await);
    let (buyer, _) = host.buyer(host.node.at(seller.address()));
    eventually(host.node.close()).await;
    let refused = buyer.ask(pen(1)).await.unwrap_err();
    assert!(refused.cause().to_string().ends_with("has stopped"), "{refused}");
    udp::Node::bind(&host.system, host.node.address()).await.unwrap();
}

#[tokio::test]
async fn a_node_that_nobody_holds_sends_what_it_has_and_then_frees_its_port() {
    let (host, seller) = (Host::new(quick_resends()).await, Puppet::new().await);
    host.buyer(host.node.at(seller.address())).0.ask(pen(1)).await.unwrap();
    let Host { system, node, .. } = host;
    let address = node.address();
    drop(node);
    system.shutdown().await;

    seller.rest().await;
    let receipt = json!([receipt_for(&seller.receive(1).await[0])]);
    seller.send_to(address, receipt.to_string().as_bytes()).await;
    eventually(async {
        while std::net::UdpSocket::bind(address).is_err() {
            tokio::time::sleep(millis(5)).await;
        }
    })
    .await;
}

#[test]
fn what_is_unacknowledged_when_the_runtime_ends_is_reported() {
    // The system has a runtime of its own, or its handler of reports might be the first to go.
    let [lasting, ending] = [(); 2].map(|()| tokio::runtime::Runtime::new().unwrap());
    let system = lasting.block_on(async { System::new() });
    let (mut host, _seller) = ending.block_on(async {
        let (host, seller) = (Host::on(system, no_resends()).await, Puppet::new().await);
        host.buyer(host.node.at(seller.address())).0.ask(pen(1)).await.unwrap();
        (host, seller)
    });
    drop(ending);
    let reports = host.reports.so_far();
    assert!(matches!(&reports[..], [it] if it.contains("the runtime ended first")), "{reports:?}");
}
