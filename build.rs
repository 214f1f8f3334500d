use std::path::Path;
use std::{env, fs};

/// Writes the lists that the crate includes, so that a new runner or language is only a new folder.
fn main() {
    write_list("runners", "runner.yml");
    write_list("languages", "language.yml");
}

fn write_list(parent: &str, file_name: &str) {
    let path = Path::new(&env::var("CARGO_MANIFEST_DIR").expect("set by cargo")).join(parent);
    println!("cargo::rerun-if-changed={parent}");
    let folders = fs::read_dir(&path).expect("a folder of the crate").flatten();
    let mut entries: Vec<_> = folders
        .map(|folder| (folder.file_name(), folder.path().join(file_name)))
        .filter(|(_, file)| file.exists())
        .map(|(name, file)| format!("({name:?}, include_str!({file:?})),\n"))
        .collect();
    entries.sort();
    let list = Path::new(&env::var("OUT_DIR").expect("set by cargo")).join(format!("{parent}.rs"));
    fs::write(list, format!("&[{}]", entries.concat())).expect("a writable build folder");
}
