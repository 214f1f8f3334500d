//! Imports run one way.

use std::path::Path;

use regex::Regex;

/// A module may use those before it.
const ORDER: &str = "model options redact stderr files parallel source shell runners evidence roll_call reading project fold flight analysis workspace gate engine records ledger rules report render load capture standalone init scan export cli";

fn sources(path: &Path) -> Vec<String> {
    match std::fs::read_dir(path) {
        Ok(entries) => entries.flat_map(|entry| sources(&entry.unwrap().path())).collect(),
        Err(_) => Vec::from_iter((path.extension().unwrap() == "rs").then(|| std::fs::read_to_string(path).unwrap())),
    }
}

#[test]
fn no_module_uses_a_later_one() {
    let (import, rank) =
        (Regex::new(r"\bcrate::(\w+)").unwrap(), |name: &str| ORDER.split(' ').position(|layer| layer == name));
    for path in std::fs::read_dir("src").unwrap().map(|entry| entry.unwrap().path()) {
        let module = path.file_stem().unwrap().to_str().unwrap();
        for source in sources(&path).iter().filter(|_| module != "lib" && module != "main") {
            for used in import.captures_iter(source).map(|found| found[1].to_owned()).filter(|used| used != "test_log")
            {
                assert!(rank(&used).unwrap() <= rank(module).unwrap(), "{module} uses {used}");
            }
        }
    }
}
