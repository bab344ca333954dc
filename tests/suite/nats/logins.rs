//! Credentials, TLS, and what a node says when it cannot connect.

use std::fmt::Debug;
use std::path::Path;
use std::process::Command;
use std::sync::{Arc, Mutex};

use agentdsl::nats::{Config, Error};
use async_nats::jetstream::{self, stream};
use tracing::span::{Attributes, Id, Record};
use tracing::{Event, Metadata, Subscriber};

use super::rig::{Double, Process, client};
use super::server::{JETSTREAM, Server};

/// Connects, and has a message go through the server and back.
async fn try_out(url: &str, config: Config) -> Result<(), Error> {
    let there = Process::new("there", config.clone());
    there.node.connect(url).await?;
    let here = Process::new("here", config).at(url).await;
    assert_eq!(here.clerk("there/ann").ask(Double(2)).await.unwrap(), 4);
    here.end().await;
    there.end().await;
    Ok(())
}

async fn refusal(url: &str, config: Config) -> String {
    try_out(url, config).await.unwrap_err().to_string()
}

#[track_caller]
fn assert_says(text: &str, words: &[&str]) {
    assert!(words.iter().all(|it| text.contains(it)), "{text}");
}

#[tokio::test]
#[ignore = "needs nats-server"]
async fn each_kind_of_credential_logs_in_and_none_is_logged() {
    let (log, folder) = (Log::default(), tempfile::tempdir().unwrap());
    let _listening = tracing::subscriber::set_default(log.clone());
    // With a single subscriber, `tracing` would ask only that of the first thread to reach each line.
    let _second = tracing::Dispatch::new(tracing::subscriber::NoSubscriber::new());
    let (key, stranger) = (nkeys::KeyPair::new_user(), nkeys::KeyPair::new_user());
    let (seed, wrong_seed) = (key.seed().unwrap(), stranger.seed().unwrap());
    // These are all the subjects that the manual names.
    let allowed = ["agentdsl.>", "_INBOX.>", "$JS.API.>", "$JS.ACK.>"];
    let confined = format!("permissions {{ publish: {allowed:?}, subscribe: {allowed:?} }}");
    let users =
        format!("{{ user: ann, password: hunter2, {confined} }}, {{ nkey: {} }}", key.public_key());
    let by_user = Server::start(&format!("{JETSTREAM}\nauthorization {{ users: [{users}] }}"));
    let by_token = Server::start(&format!("{JETSTREAM}\nauthorization {{ token: hunter2 }}"));
    let file = folder.path().join("ann.creds");
    let block = |text| format!("-----BEGIN-----\n{text}\n------END------\n");
    std::fs::write(&file, block("hunter2.jwt") + &block(&wrong_seed)).unwrap();

    let new = Config::default;
    for (server, right, wrong) in [
        (&by_user, new().password("ann", "hunter2"), new().password("ann", "hunter22")),
        (&by_user, new().nkey(&seed), new().nkey(&wrong_seed)),
        (&by_user, new().nkey(&seed), new().nkey("hunter2")),
        (&by_user, new().nkey(&seed), new().credentials_file(&file)),
        (&by_token, new().token("hunter2"), new().token("hunter22")),
        (&by_token, new().token("hunter2"), new()),
        (&by_token, new().token("hunter2"), new().credentials_file(folder.path().join("absent"))),
    ] {
        tracing::info!("{right:?} {wrong:?}");
        try_out(&server.url(), right).await.unwrap();
        let refusal = try_out(&server.url(), wrong).await.unwrap_err();
        assert!(matches!(refusal, Error::Credentials(_)), "{refusal}");
        tracing::info!("{refusal} {refusal:?}");
    }
    let in_url = refusal(&by_user.url().replace("//", "//ann:hunter2@"), new()).await;
    assert_says(&in_url, &["`Config::password`"]);

    let log = log.0.lock().unwrap().clone() + &in_url;
    assert_says(&log, &["write operation: CONNECT"]);
    assert!(["hunter2", &seed, &wrong_seed].iter().all(|secret| !log.contains(secret)));
}

/// Makes `name.crt` and `name.key`. The certificate is its own authority.
fn certify(folder: &Path, name: &str) {
    let made = Command::new("openssl")
        .args("req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes".split(' '))
        .args(format!("-subj /CN={name} -keyout {name}.key -out {name}.crt").split(' '))
        .args(["-addext", "subjectAltName=IP:127.0.0.1"])
        .args(["-addext", "basicConstraints=critical,CA:FALSE"])
        .current_dir(folder)
        .output();
    assert!(made.expect("`openssl` should be installed").status.success());
}

#[tokio::test]
#[ignore = "needs nats-server and openssl"]
async fn tls_is_verified_in_both_directions() {
    let folder = tempfile::tempdir().unwrap();
    ["server", "client"].iter().for_each(|name| certify(folder.path(), name));
    let [certificate, key, own, own_key] =
        ["server.crt", "server.key", "client.crt", "client.key"].map(|it| folder.path().join(it));
    let server = Server::start(&format!(
        "{JETSTREAM}\n\
         tls {{ cert_file: {certificate:?}, key_file: {key:?}, ca_file: {own:?}, verify: true, timeout: 60 }}"
    ));
    let known = Config::default().client_certificate(&own, own_key);
    try_out(&server.url(), known.clone().root_certificate(&certificate)).await.unwrap();

    for untrusting in [known.clone(), known.root_certificate(own)] {
        assert_says(&refusal(&server.url(), untrusting).await, &["cannot secure", "certificate"]);
    }
    let unknown = Config::default().root_certificate(certificate);
    assert_says(&refusal(&server.url(), unknown.clone()).await, &["cannot secure", "fatal alert"]);

    let plain = Server::start(JETSTREAM);
    assert_says(&refusal(&plain.url(), unknown).await, &["cannot secure", "does not offer it"]);
    // This is loopback too, in a spelling that is not known to be.
    let elsewhere = format!("nats://127.1:{}", plain.port);
    assert_says(&refusal(&elsewhere, Config::default()).await, &["`Config::allow_plaintext`"]);
    try_out(&elsewhere, Config::default().allow_plaintext()).await.unwrap();
}

#[tokio::test]
#[ignore = "needs nats-server"]
async fn a_server_that_will_not_do_is_refused_with_the_fix() {
    let new = Config::default;
    let mut bare = Server::start("");
    assert_says(&refusal(&bare.url(), new()).await, &["cannot use JetStream", "`-js`"]);
    assert_says(&refusal("http://127.0.0.1", new()).await, &["`nats://host:port`"]);
    bare.kill();
    assert_says(&refusal(&bare.url(), new()).await, &["cannot reach", &bare.url()]);

    let small = Server::start("jetstream { store_dir: store, max_file: 1MB }\nmax_payload: 65536");
    assert_says(&refusal(&small.url(), new()).await, &["49152 bytes", "`Config::message_size`"]);
    let config = new().message_size(49_152);
    assert_says(&refusal(&small.url(), config.clone()).await, &["`Config::storage`"]);
    try_out(&format!("{}, {}", bare.url(), small.url()), config.clone().storage(500_000))
        .await
        .unwrap();

    let lossy = stream::Config { name: "orders".into(), ..Default::default() };
    jetstream::new(client(&small).await).create_stream(lossy).await.unwrap();
    assert_says(&refusal(&small.url(), config.namespace("orders")).await, &["could lose mail"]);
}

/// All that any crate logs, at every level.
#[derive(Clone, Default)]
struct Log(Arc<Mutex<String>>);

impl Subscriber for Log {
    fn enabled(&self, _: &Metadata<'_>) -> bool {
        true
    }

    fn event(&self, event: &Event<'_>) {
        event.record(&mut |_: &tracing::field::Field, value: &dyn Debug| {
            *self.0.lock().unwrap() += &format!("{value:?}\n");
        });
    }

    fn new_span(&self, _: &Attributes<'_>) -> Id {
        Id::from_u64(1)
    }

    fn record(&self, _: &Id, _: &Record<'_>) {}
    fn record_follows_from(&self, _: &Id, _: &Id) {}
    fn enter(&self, _: &Id) {}
    fn exit(&self, _: &Id) {}
}
