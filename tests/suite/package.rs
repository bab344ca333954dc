//! A user's own crate, outside the checkout.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use tempfile::TempDir;

pub const ROOT: &str = env!("CARGO_MANIFEST_DIR");

const TOKIO: &str = r#"tokio = { version = "1", features = ["macros", "rt-multi-thread"] }"#;

fn library() -> PathBuf {
    Path::new(ROOT).join("agentdsl")
}

/// A temporary package. All of them share a target directory, so each needs a name of its own.
pub struct Package(pub TempDir);

impl Package {
    pub fn new(name: &str, main: &str) -> Self {
        Self::depending_on(&format!("agentdsl = {{ path = {:?} }}\n{TOKIO}", library()), name, main)
    }

    fn depending_on(dependencies: &str, name: &str, main: &str) -> Self {
        let package = Self(tempfile::tempdir().unwrap());
        let manifest = format!(
            "[package]\nname = {name:?}\nedition = \"2024\"\n\
             [[bin]]\nname = {name:?}\npath = \"main.rs\"\n\
             [dependencies]\n{dependencies}\n\
             [profile.dev]\ndebug = false\n[workspace]\n"
        );
        package.write("Cargo.toml", manifest);
        package.write("Cargo.lock", fs::read(Path::new(ROOT).join("Cargo.lock")).unwrap());
        package.write("main.rs", main);
        package
    }

    pub fn write(&self, file: &str, contents: impl AsRef<[u8]>) {
        let path = self.0.path().join(file);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
    }

    /// What the command prints. It must succeed.
    #[track_caller]
    pub fn cargo(&self, arguments: &str) -> String {
        let output = self.output_of(arguments);
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    fn output_of(&self, arguments: &str) -> Output {
        Command::new(env!("CARGO"))
            .arg("--quiet")
            .args(arguments.split(' '))
            .env("CARGO_TARGET_DIR", Path::new(env!("CARGO_TARGET_TMPDIR")).join("packages"))
            .current_dir(self.0.path())
            .output()
            .unwrap()
    }
}

#[test]
#[ignore = "needs a git checkout, whose last commit it builds"]
fn the_market_runs_on_both_drivers_from_a_git_dependency() {
    let source = format!("agentdsl = {{ git = \"file://{ROOT}\" }}\n{TOKIO}");
    let market = Package::depending_on(&source, "market", include_str!("../../examples/market.rs"));
    market.write("market/agents.rs", include_str!("../../examples/market/agents.rs"));
    let seeded = market.cargo("run -- --seed 7");
    assert_eq!(seeded, market.cargo("run -- --seed 7"));
    assert_ne!(seeded, market.cargo("run -- --seed 8"));
    check_market_account(&seeded);
    check_market_account(&market.cargo("run"));
}

#[track_caller]
pub fn check_market_account(account: &str) {
    let count = |words| account.matches(words).count();
    let counts = [" buys ", " brings ", " goes without ", " closes "].map(count);
    assert_eq!(counts, [4, 4, 2, 2], "{account}");
}

#[test]
#[ignore = "builds the library again, with other features"]
fn a_game_loop_needs_no_tokio() {
    let source = format!("agentdsl = {{ path = {:?}, default-features = false }}", library());
    let game = Package::depending_on(
        &source,
        "game",
        &format!("{}fn main() {{}}", include_str!("embedding.rs")),
    );
    let built = game.cargo("tree --edges normal,build,dev --prefix none");
    assert!(built.contains("agentdsl-macros") && !built.contains("tokio"), "{built}");
    let tested = game.cargo("test");
    assert!(tested.contains("test result: ok.") && !tested.contains(" 0 passed"), "{tested}");
}

// An include is relative to the package root, which for a trybuild case is in the target directory.
#[test]
#[ignore = "builds the library again, in a package of its own"]
fn a_mistake_in_an_included_file_is_located_in_that_file() {
    let main = "agentdsl::protocol! { include \"sale.bspl\"; }\nfn main() {}\n";
    let package = Package::new("misspelt", main);
    package.write("sale.bspl", include_str!("protocols/misspelt.bspl"));
    let output = package.output_of("build --color never");
    let errors = String::from_utf8(output.stderr).unwrap();
    let lines: Vec<_> = errors.lines().map(str::trim).collect();
    let expected = [
        "error: protocol `Sale` has no role `Byer`",
        "--> sale.bspl:6:13",
        "help: did you mean `Buyer`?",
        "--> main.rs:1:31",
    ];
    assert!(lines.starts_with(&expected) && errors.contains("1 previous error"), "{errors}");
}
