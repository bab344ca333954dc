//! A real Prosody on loopback, in a temporary folder. The benchmark starts its server here too.

use std::fs;
use std::net::{Ipv4Addr, SocketAddr, TcpListener, TcpStream};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use tempfile::TempDir;

pub struct Prosody {
    process: Child,
    folder: TempDir,
    pub address: SocketAddr,
}

impl Prosody {
    /// Serves the domain `localhost`. `settings` are lines of Lua that override the usual ones.
    pub fn start(settings: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let made = Command::new("openssl")
            .args("req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes".split(' '))
            .args("-subj /CN=localhost -keyout localhost.key -out localhost.crt".split(' '))
            .args(["-addext", "subjectAltName=DNS:localhost"])
            .args(["-addext", "basicConstraints=critical,CA:FALSE"])
            .current_dir(&folder)
            .output();
        assert!(made.expect("`openssl` should be installed").status.success());

        let address = unused_address();
        let (path, port) = (folder.path().display(), address.port());
        let configuration = format!(
            r#"
            run_as_root = true
            data_path = "{path}"
            certificates = "{path}"
            log = {{ info = "{path}/log" }}
            interfaces = {{ "127.0.0.1" }}
            c2s_ports = {{ {port} }}
            network_settings = {{ nagle = false }}
            modules_enabled = {{ "roster", "saslauth", "tls", "disco", "ping", "register", "smacks" }}
            modules_disabled = {{ "s2s", "s2s_auth_certs" }}
            allow_registration = true
            authentication = "internal_hashed"
            default_iteration_count = 4096
            {settings}
            VirtualHost "localhost"
            "#
        );
        fs::write(folder.path().join("prosody.cfg.lua"), configuration).unwrap();
        let mut server = Self { process: launch(&folder), folder, address };
        server.await_port();
        server
    }

    pub fn certificate(&self) -> PathBuf {
        self.folder.path().join("localhost.crt")
    }

    /// Kills it, and starts it again with its accounts or without them.
    pub fn restart(&mut self, keep_accounts: bool) {
        self.kill();
        if !keep_accounts {
            fs::remove_dir_all(self.folder.path().join("localhost")).unwrap();
        }
        self.process = launch(&self.folder);
        self.await_port();
    }

    fn kill(&mut self) {
        self.process.kill().ok();
        self.process.wait().ok();
    }

    fn await_port(&mut self) {
        for _ in 0..6000 {
            if TcpStream::connect(self.address).is_ok() {
                return;
            }
            assert_eq!(self.process.try_wait().unwrap(), None, "Prosody has ended");
            std::thread::sleep(Duration::from_millis(10));
        }
        panic!("Prosody never listened: {:?}", fs::read_to_string(self.folder.path().join("log")));
    }
}

impl Drop for Prosody {
    fn drop(&mut self) {
        self.kill();
    }
}

fn launch(folder: &TempDir) -> Child {
    Command::new("prosody")
        .args(["-F", "--config"])
        .arg(folder.path().join("prosody.cfg.lua"))
        .stdout(Stdio::null())
        .spawn()
        .expect("`prosody` should be installed")
}

fn unused_address() -> SocketAddr {
    TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap().local_addr().unwrap()
}
