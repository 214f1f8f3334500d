use std::path::Path;
use std::{env, fs};

/// Writes the lists that the crate includes, so that a new runner or language is only a new folder.
fn main() {
    write_list("runners", "runners", |folder, file| (file == "runner.yml").then(|| folder.to_owned()));
    write_list("languages", "languages", |folder, file| (file == "language.yml").then(|| folder.to_owned()));
    write_list("roll_settings", "runners", |folder, file| (file == "roll.yml").then(|| folder.to_owned()));
    write_list("roll_scripts", "runners", |folder, file| {
        let is_script = [".awk", ".cjs", ".py", ".sh"].iter().any(|ending| file.ends_with(ending));
        is_script.then(|| format!("{folder}/{file}"))
    });
}

/// Lists the files in the folders of `parent` to which `key_of` gives a key, each with its text.
fn write_list(name: &str, parent: &str, key_of: fn(&str, &str) -> Option<String>) {
    let path = Path::new(&env::var("CARGO_MANIFEST_DIR").expect("set by cargo")).join(parent);
    println!("cargo::rerun-if-changed={parent}");
    let mut entries = Vec::new();
    for folder in fs::read_dir(&path).expect("a folder of the crate").flatten() {
        for file in fs::read_dir(folder.path()).into_iter().flatten().flatten() {
            if let Some(key) = key_of(&folder.file_name().to_string_lossy(), &file.file_name().to_string_lossy()) {
                entries.push(format!("({key:?}, include_str!({:?})),\n", file.path()));
            }
        }
    }
    entries.sort();
    let list = Path::new(&env::var("OUT_DIR").expect("set by cargo")).join(format!("{name}.rs"));
    fs::write(list, format!("&[{}]", entries.concat())).expect("a writable build folder");
}
