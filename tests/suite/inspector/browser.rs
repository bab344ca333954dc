//! Headless Chromium, driven through its DevTools protocol.

use std::net::TcpStream;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use serde_json::{Value, json};
use tempfile::TempDir;
use tokio_tungstenite::tungstenite::{self, WebSocket};

use super::client::eventually;

const FLAGS: &str = "--headless --disable-gpu --disable-quic --no-first-run --disable-sync \
    --disable-background-networking --disable-component-update --remote-debugging-port=0 \
    --window-size=1400,900";

/// One page. An exception, a logged error or a request to another address fails the test.
pub struct Browser {
    socket: WebSocket<TcpStream>,
    session: Option<Value>,
    calls: u64,
    url: String,
    _process: Process,
}

struct Process(Child, TempDir);

impl Process {
    fn start() -> Self {
        let profile = tempfile::tempdir().unwrap();
        let mut command =
            Command::new(std::env::var("AGENTDSL_CHROMIUM").unwrap_or("chromium".into()));
        command.args(FLAGS.split(' ')).arg(format!("--user-data-dir={}", profile.path().display()));
        // Chromium's sandbox refuses to start as root.
        #[cfg(unix)]
        if std::os::unix::fs::MetadataExt::uid(&profile.path().metadata().unwrap()) == 0 {
            command.arg("--no-sandbox");
        }
        let child = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn();
        Self(
            child.expect("run `.ci/browser`, or set `AGENTDSL_CHROMIUM` to Chromium's path"),
            profile,
        )
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

impl Browser {
    pub fn open(url: &str) -> Self {
        let process = Process::start();
        let (port, path) = eventually(|| {
            let text = std::fs::read_to_string(process.1.path().join("DevToolsActivePort"));
            let text = text.map_err(|error| format!("Chromium did not start: {error}"))?;
            let (port, path) = text.split_once('\n').ok_or("Chromium named no port")?;
            Ok((port.parse::<u16>().unwrap(), path.to_owned()))
        });
        let stream = TcpStream::connect(("127.0.0.1", port)).unwrap();
        stream.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
        let (socket, _) =
            tungstenite::client(format!("ws://127.0.0.1:{port}{path}"), stream).unwrap();
        let mut browser =
            Self { socket, session: None, calls: 0, url: url.into(), _process: process };
        let target =
            &browser.call("Target.createTarget", json!({ "url": "about:blank" }))["targetId"];
        let attach = json!({ "targetId": target, "flatten": true });
        browser.session = Some(browser.call("Target.attachToTarget", attach)["sessionId"].take());
        for domain in ["Runtime", "Log", "Network"] {
            browser.call(&format!("{domain}.enable"), json!({}));
        }
        browser.call("Page.navigate", json!({ "url": url }));
        browser.until("document.querySelector('#count')?.textContent");
        browser
    }

    fn call(&mut self, method: &str, params: Value) -> Value {
        self.calls += 1;
        let mut call = json!({ "id": self.calls, "method": method, "params": params });
        self.session.iter().for_each(|session| call["sessionId"] = session.clone());
        self.socket.send(call.to_string().into()).unwrap();
        loop {
            let text = self.socket.read().unwrap().into_text().unwrap();
            let mut message: Value = serde_json::from_str(&text).unwrap();
            let details = &message["params"];
            let is_wrong = match message["method"].as_str() {
                Some("Runtime.exceptionThrown") => true,
                Some("Log.entryAdded") => details["entry"]["level"] == "error",
                Some("Network.requestWillBeSent") => (details["request"]["url"].as_str())
                    .is_some_and(|url| !url.starts_with(&self.url) && url != "data:,"),
                _ => message.get("error").is_some(),
            };
            assert!(!is_wrong, "{text}");
            if message["id"] == self.calls {
                return message["result"].take();
            }
        }
    }

    pub fn evaluate(&mut self, script: &str) -> Value {
        let call = json!({ "expression": script, "returnByValue": true });
        let mut outcome = self.call("Runtime.evaluate", call);
        assert!(outcome.get("exceptionDetails").is_none(), "{outcome}");
        outcome["result"]["value"].take()
    }

    #[track_caller]
    fn until(&mut self, script: &str) -> Value {
        eventually(|| match self.evaluate(&format!("({script}) || null")) {
            Value::Null => Err(format!("{script}\n{}", self.evaluate("document.body?.innerText"))),
            value => Ok(value),
        })
    }

    /// Waits until the elements that match have exactly these texts.
    #[track_caller]
    pub fn shows(&mut self, selector: &str, texts: &[&str]) {
        let script = format!("{}.map(it => it.textContent.trim())", all(selector));
        eventually(|| match self.evaluate(&script) {
            seen if seen == json!(texts) => Ok(()),
            seen => Err(format!("`{selector}` shows {seen}, and not {texts:?}")),
        });
    }

    /// Clicks with the mouse on the first element that matches and has this in its text.
    #[track_caller]
    pub fn click(&mut self, selector: &str, text: &str) {
        let middle = self.until(&format!(
            "{}.filter(it => it.checkVisibility() && it.textContent.includes({text:?})).map(it => {{
                const box = it.getBoundingClientRect();
                return [box.x + box.width / 2, box.y + box.height / 2];
            }})[0]",
            all(selector)
        ));
        for kind in ["mousePressed", "mouseReleased"] {
            let (x, y) = (&middle[0], &middle[1]);
            let event = json!({ "type": kind, "x": x, "y": y, "button": "left", "clickCount": 1 });
            self.call("Input.dispatchMouseEvent", event);
        }
    }

    pub fn type_in(&mut self, selector: &str, text: &str) {
        self.click(selector, "");
        self.call("Input.insertText", json!({ "text": text }));
    }
}

fn all(selector: &str) -> String {
    format!("[...document.querySelectorAll({selector:?})]")
}
