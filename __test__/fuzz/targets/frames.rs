#![no_main]

use std::ops::ControlFlow;

use dsh_inquest::source::rows::{self, Item, Storage};

fn items(bytes: &[u8], storage: Storage, threads: usize) -> Vec<String> {
    let mut items = Vec::new();
    let mut keep = |item| {
        items.push(match item {
            Item::Row(length) => format!("row of {length}"),
            Item::Problem(problem) => problem.at,
            Item::TornTail => "torn".into(),
        });
        if items.len() < 10_000 { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    };
    rows::read(bytes, storage, threads, &|line| Ok(line.len()), &mut keep).unwrap();
    items
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    for storage in [Storage::Zstd, Storage::Plain] {
        assert_eq!(items(bytes, storage, 1), items(bytes, storage, 2));
    }
});
