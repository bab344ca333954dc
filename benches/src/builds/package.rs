//! A temporary Cargo package with a target directory of its own.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};
use std::{env, fs};

use tempfile::TempDir;

/// What stands in a program for the number that each edit changes, and that the program prints.
pub const EDIT: &str = "EDIT";

const BENCHES: &str = env!("CARGO_MANIFEST_DIR");

/// Each library has its default features, as a new user gets it.
#[derive(Clone, Copy)]
pub enum Dependencies {
    Ours,
    Actix,
}

pub struct Package(TempDir);

impl Package {
    pub fn new(dependencies: Dependencies) -> Self {
        let package = Self(TempDir::new().expect("a temporary directory"));
        let dependencies = match dependencies {
            Dependencies::Ours => format!(
                "agentdsl = {{ path = {:?} }}\n\
                 tokio = {{ version = \"1\", features = [\"macros\", \"rt-multi-thread\"] }}",
                Path::new(BENCHES).with_file_name("agentdsl")
            ),
            Dependencies::Actix => "actix = \"0.13\"".to_owned(),
        };
        let manifest = format!(
            "[package]\nname = \"timed\"\nedition = \"2024\"\n\n\
             [dependencies]\n{dependencies}\n\n[workspace]\n"
        );
        package.write("Cargo.toml", &manifest);
        // These versions are already downloaded, so no build waits for the network.
        package.write("Cargo.lock", include_str!("../../Cargo.lock"));
        package
    }

    /// Times the build of one program, then runs it to check that the edit is in it.
    pub fn build(&self, name: &str, program: &str, edit: u32) -> Duration {
        let edit = edit.to_string();
        let mut cargo = self.prepare(name, &program.replace(EDIT, &edit));
        let began = Instant::now();
        run(&mut cargo);
        let elapsed = began.elapsed();

        let printed = run(&mut Command::new(self.target().join("debug").join(name)));
        assert_eq!(printed.trim(), edit, "wrong result");
        elapsed
    }

    /// Builds a program as the benchmark itself is built, and says where it is.
    pub fn build_optimised(&self, name: &str, program: &str, flags: &str) -> PathBuf {
        let settings = [("RUSTFLAGS", flags), ("CARGO_PROFILE_RELEASE_LTO", "thin")];
        run(self.prepare(name, program).arg("--release").envs(settings));
        self.target().join("release").join(name)
    }

    fn prepare(&self, name: &str, program: &str) -> Command {
        self.write(&format!("src/bin/{name}.rs"), program);
        let mut cargo = Command::new(env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
        cargo.current_dir(&self.0).args(["build", "--offline", "--bin", name]);
        // A compiler cache or a shared directory would make a cold build warm.
        cargo.env("RUSTC_WRAPPER", "").env("CARGO_TARGET_DIR", self.target());
        cargo
    }

    fn target(&self) -> PathBuf {
        self.0.path().join("target")
    }

    fn write(&self, path: &str, text: &str) {
        let path = self.0.path().join(path);
        let folder = path.parent().expect("a path inside the package");
        fs::create_dir_all(folder).and_then(|()| fs::write(&path, text)).expect("a writable file");
    }
}

pub fn run(command: &mut Command) -> String {
    let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8_lossy(&output.stdout).into_owned()
}
