//! Each way in which a login fails names its step, and none shows the password.

use std::cell::RefCell;

use agentdsl::prelude::*;
use agentdsl::xmpp::{Account, Config, Step};
use tokio::net::TcpListener;

use super::prosody::Prosody;
use super::rig::{Host, account, assert_has, config};

async fn assert_fails(config: Config, account: Account, step: Step, advice: &str) {
    let host = Host::new(config);
    let error = host.node.log_in(&host.talker("ann"), account).await.unwrap_err();
    assert_eq!(error.step(), step, "{error}");
    assert_has(error, advice);
    host.finish().await;
}

#[tokio::test]
async fn with_no_server_the_error_names_the_step() {
    // A port that is bound refuses connections until it listens, and no other test can take it.
    let socket = tokio::net::TcpSocket::new_v4().unwrap();
    socket.bind("127.0.0.1:0".parse().unwrap()).unwrap();
    let config = Config::default().server(socket.local_addr().unwrap().to_string());
    let absent = "`ann@localhost` could not log in: connecting failed: `127.0.0.1:";
    assert_fails(config.clone(), account("ann"), Step::Connection, absent).await;
    for jid in ["ann", "a n@localhost", "ann@"] {
        assert_fails(config.clone(), Account::new(jid, ""), Step::Account, "`name@domain`").await;
    }
    let control = Account::new("ann@localhost", "a\u{1}");
    assert_fails(config.clone(), control, Step::Account, "that SASL forbids").await;

    let _mute: TcpListener = socket.listen(1).unwrap();
    let hasty = config.timeout(millis(50));
    assert_fails(hasty, account("ann"), Step::Connection, "did not answer within 50ms").await;
}

#[tokio::test]
#[ignore = "needs Prosody"]
async fn a_wrong_password_domain_or_certificate_names_its_step() {
    let server = Prosody::start(
        r#"VirtualHost "closed.localhost"
           ssl = { key = "localhost.key", certificate = "localhost.crt" }
           VirtualHost "plain.test"
           modules_disabled = { "tls" }
           c2s_require_encryption = false"#,
    );
    let host = Host::new(config(&server));
    host.join("ann").await;
    host.finish().await;

    let usual = || config(&server);
    let wrong = Account::new("ann@localhost", "wrong");
    assert_fails(usual(), wrong.clone(), Step::Authentication, "the name or the password").await;
    assert_fails(usual(), wrong.register(), Step::Authentication, "the name or the password").await;
    let unknown = Account::new("bob@localhost", "secret");
    assert_fails(usual(), unknown, Step::Authentication, "`Account::register`").await;

    let at = |domain| Account::new(format!("ann@{domain}"), "secret");
    assert_fails(usual(), at("unserved.test"), Step::Connection, "host-unknown").await;
    assert_fails(usual(), at("plain.test"), Step::Tls, "does not offer STARTTLS").await;
    assert_fails(usual(), at("closed.localhost"), Step::Tls, "name `closed.localhost`").await;

    let untrusting = Config::default().server(server.address.to_string());
    assert_fails(untrusting, account("ann"), Step::Tls, "`Config::root_certificate`").await;
    let no_root = usual().root_certificate("Cargo.toml");
    assert_fails(no_root, account("ann"), Step::Tls, "`Cargo.toml` should be a PEM file").await;
}

#[tokio::test]
#[ignore = "needs Prosody"]
async fn a_server_that_creates_no_accounts_says_so() {
    let server = Prosody::start("allow_registration = false");
    assert_fails(config(&server), account("ann"), Step::Registration, "its administrator").await;
}

#[tokio::test]
#[ignore = "needs Prosody"]
async fn an_agent_and_an_account_have_one_session_at_a_time() {
    let server = Prosody::start("");
    let (host, mut rival) = (Host::new(config(&server)), Host::new(config(&server)));
    let odd = Account::new("Añ,=e@localhost", "p<ä>s\u{a0}&\u{2168}").register();
    let ann = host.talker("ann");
    let session = host.node.log_in(&ann, odd.clone()).await.unwrap();
    assert_eq!(session.jid(), "añ,=e@localhost");
    assert_has(host.node.log_in(&ann, account("bob")).await.unwrap_err(), "logged in already");
    let error = host.node.log_in(&host.talker("bob"), odd.clone()).await.unwrap_err();
    assert_has(error, "`ann` is using it");

    session.log_out().await;
    assert_has(session.subscribe("bob@localhost").unwrap_err(), "it has logged out");
    rival.node.log_in(&rival.talker("rival"), odd.clone()).await.unwrap();
    host.node.log_in(&ann, odd).await.unwrap();
    rival.hears(&["Refused"]).await;
    assert_has(rival.reports.next().await, "has logged in elsewhere");
    rival.finish().await;
    host.finish().await;
}

thread_local! {
    static LOGGED: RefCell<Option<String>> = const { RefCell::new(None) };
}

/// Keeps all that is logged on the threads that ask for it.
struct Recorder;

impl log::Log for Recorder {
    fn enabled(&self, _: &log::Metadata<'_>) -> bool {
        LOGGED.with_borrow(Option::is_some)
    }

    fn log(&self, record: &log::Record<'_>) {
        LOGGED.with_borrow_mut(|all| {
            all.iter_mut().for_each(|all| *all += &record.args().to_string())
        });
    }

    fn flush(&self) {}
}

#[tokio::test]
#[ignore = "needs Prosody"]
async fn neither_the_password_nor_a_proof_of_it_is_logged() {
    log::set_logger(&Recorder).unwrap();
    log::set_max_level(log::LevelFilter::Trace);
    for settings in ["", r#"disable_sasl_mechanisms = { "SCRAM-SHA-1", "SCRAM-SHA-1-PLUS" }"#] {
        let (server, account) = (Prosody::start(settings), account("ann"));
        LOGGED.set(Some(format!("{account:?}")));
        let host = Host::new(config(&server));
        host.node.log_in(&host.talker("ann"), account).await.unwrap();
        host.finish().await;

        let logged = LOGGED.take().unwrap();
        assert_has(&logged, "<resource>agentdsl</resource>");
        for secret in ["secret", "<auth", "<challenge", "<response", "<success"] {
            assert!(!logged.contains(secret), "{secret} is in {logged}");
        }
    }
}
