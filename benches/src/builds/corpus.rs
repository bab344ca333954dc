//! The BSPL corpus, which is kept beside the repository.

use std::fs;
use std::path::{Path, PathBuf};

/// The files whose every protocol is safe and live, so that they build. `None` without the corpus.
pub fn sound_files() -> Option<Vec<PathBuf>> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../shared/bspl");
    let table = fs::read_to_string(root.join("verdicts.tsv")).ok()?;
    let rows: Vec<Vec<_>> = table.lines().skip(1).map(|row| row.split('\t').collect()).collect();
    // A note may correct the verdict.
    let is_sound = |row: &Vec<&str>| row[3..5] == ["true", "true"] && !row[6].contains("=false");
    let sound = rows.chunk_by(|a, b| a[0] == b[0]).filter(|file| file.iter().all(is_sound));
    Some(sound.map(|file| root.join("corpus").join(file[0][0])).collect())
}
