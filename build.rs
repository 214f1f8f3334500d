use std::path::Path;
use std::{env, fs};

/// Writes the list that `src/runners/catalog.rs` includes, so that a new runner is only a new folder.
fn main() {
    let runners = Path::new(&env::var("CARGO_MANIFEST_DIR").expect("set by cargo")).join("runners");
    println!("cargo::rerun-if-changed=runners");
    let folders = fs::read_dir(&runners).expect("the folder of runners").flatten();
    let mut entries: Vec<_> = folders
        .map(|folder| (folder.file_name(), folder.path().join("runner.yml")))
        .filter(|(_, file)| file.exists())
        .map(|(name, file)| format!("({name:?}, include_str!({file:?})),\n"))
        .collect();
    entries.sort();
    let list = Path::new(&env::var("OUT_DIR").expect("set by cargo")).join("runners.rs");
    fs::write(list, format!("&[{}]", entries.concat())).expect("a writable build folder");
}
