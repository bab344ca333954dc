//! A `nats-server` on loopback, in a temporary folder. The benchmark uses this too.

use std::net::TcpListener;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use tempfile::TempDir;

pub const JETSTREAM: &str = "jetstream { store_dir: store }";

pub struct Server {
    process: Child,
    pub port: u16,
    folder: TempDir,
}

impl Server {
    /// `settings` are lines of its configuration file.
    pub fn start(settings: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("server.conf"), settings).unwrap();
        let (process, port) = launch(folder.path(), "-1");
        Self { process, port, folder }
    }

    /// Three servers, each named by its place.
    pub fn cluster() -> [Self; 3] {
        let free = [(); 3].map(|()| TcpListener::bind("127.0.0.1:0").unwrap());
        let ports = free.map(|it| it.local_addr().unwrap().port());
        let routes = ports.map(|port| format!("nats://127.0.0.1:{port}"));
        [0, 1, 2].map(|place| {
            let listen = format!("127.0.0.1:{}", ports[place]);
            Self::start(&format!(
                "{JETSTREAM}\nserver_name: \"{place}\"\n\
                 cluster {{ name: test, listen: {listen:?}, routes: {routes:?} }}"
            ))
        })
    }

    pub fn url(&self) -> String {
        format!("nats://127.0.0.1:{}", self.port)
    }

    /// Gives it no chance to save anything.
    pub fn kill(&mut self) {
        self.process.kill().unwrap();
        self.process.wait().unwrap();
    }

    /// With the same port and store.
    pub fn restart(&mut self) {
        self.kill();
        self.process = launch(self.folder.path(), &self.port.to_string()).0;
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.kill();
    }
}

/// Gives the port once the server is listening on it.
fn launch(folder: &Path, port: &str) -> (Child, u16) {
    let mut process = Command::new("nats-server")
        // Debian's is outside an ordinary user's path.
        .env("PATH", format!("{}:/usr/sbin", env::var("PATH").unwrap_or_default()))
        .args(["-c", "server.conf", "-a", "127.0.0.1", "-p", port, "--ports_file_dir", "."])
        .current_dir(folder)
        .stderr(Stdio::from(fs::File::create(folder.join("log")).unwrap()))
        .spawn()
        .expect("`nats-server` should be installed");
    let (ports, began) =
        (folder.join(format!("nats-server_{}.ports", process.id())), Instant::now());
    while process.try_wait().unwrap().is_none() && began.elapsed() < Duration::from_secs(60) {
        let listing = fs::read_to_string(&ports).unwrap_or_default();
        let port = listing.split_once("127.0.0.1:").and_then(|(_, rest)| rest.split_once('"'));
        if let Some((port, _)) = port {
            return (process, port.parse().unwrap());
        }
        thread::sleep(Duration::from_millis(5));
    }
    process.kill().unwrap();
    process.wait().unwrap();
    panic!("the server did not start: {}", fs::read_to_string(folder.join("log")).unwrap());
}
