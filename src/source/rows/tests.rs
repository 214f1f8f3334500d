use super::*;
use crate::test_log::frame;

fn items(reader: impl Read, storage: Storage, threads: usize) -> Vec<String> {
    let mut items = Vec::new();
    let parse = |line: &str| serde_json::from_str::<serde_json::Value>(line).map_err(|_| "bad".to_owned());
    read(reader, storage, threads, &parse, &mut |item| {
        items.push(match item {
            Item::Row(row) => row.to_string(),
            Item::Problem(problem) => format!("{:?} at {}", problem.kind, problem.at),
            Item::TornTail => "torn".into(),
        });
        ControlFlow::Continue(())
    })
    .unwrap();
    items
}

fn zstd_items(frames: &[Vec<u8>]) -> Vec<String> {
    items(frames.concat().as_slice(), Storage::Zstd, 2)
}

#[test]
fn an_empty_frame_and_magic_bytes_inside_a_frame_are_healthy() {
    let skippable = [&[0x50, 0x2a, 0x4d, 0x18, 4, 0, 0, 0][..], &[0x28, 0xb5, 0x2f, 0xfd]].concat();
    assert_eq!(zstd_items(&[frame("1\n"), frame(""), skippable, frame("2\n")]), ["1", "2"]);
}

#[test]
fn a_row_may_span_frames() {
    assert_eq!(zstd_items(&[frame("[1,"), frame("2]\n[3"), frame("]")]), ["[1,2]", "[3]"]);
}

#[test]
fn a_cut_anywhere_in_the_last_frame_is_a_torn_tail() {
    let last = frame("[2]\n[3]\n");
    for length in 1..last.len() {
        let items = zstd_items(&[frame("1\n"), last[..length].to_vec()]);
        assert_eq!(items.last().unwrap(), "torn", "{length}");
        assert!(["1", "[2]", "[3]"].map(String::from).starts_with(&items[..items.len() - 1]), "{items:?}");
    }
}

#[test]
fn a_flipped_bit_in_the_middle_costs_one_frame_and_is_no_torn_tail() {
    let (first, middle) = (frame("1\n"), frame("[2222]\n"));
    for bit in 0..middle.len() * 8 {
        let mut damaged = middle.clone();
        damaged[bit / 8] ^= 1 << (bit % 8);
        let items = zstd_items(&[first.clone(), damaged, frame("3\n")]);
        assert_eq!((items[0].as_str(), items.last().unwrap().as_str()), ("1", "3"), "{bit}");
        assert!(items[1] == "[2222]" || items[1] == format!("Corruption at byte {}", first.len()), "{bit}: {items:?}");
    }
}

#[test]
fn a_hundred_thousand_frames_read_alike_on_any_number_of_threads() {
    let mut compressor = zstd::bulk::Compressor::new(1).unwrap();
    let mut log: Vec<u8> =
        (0..100_000).flat_map(|row| compressor.compress(format!("[{row}]\n").as_bytes()).unwrap()).collect();
    log[900_000..900_020].fill(0xff);
    let expected = items(log.as_slice(), Storage::Zstd, 1);
    assert!(expected.len() > 99_990 && expected.last().unwrap() == "[99999]");
    assert_eq!(items(log.as_slice(), Storage::Zstd, 4), expected);
}

#[test]
fn rows_past_the_limits_are_skipped_and_named() {
    let deep = format!("\n{}\n3", "[".repeat(200));
    let log = b"1\n".chain(io::repeat(b'x').take((64 << 20) + 1)).chain(deep.as_bytes());
    assert_eq!(items(log, Storage::Plain, 2), ["1", "RowOverLimit at line 2", "RowOverLimit at line 3", "3"]);
}

#[test]
fn a_bad_row_is_named_and_half_a_last_row_is_torn() {
    assert_eq!(items(&b"1\r\n\r\n{oops\n[2"[..], Storage::Plain, 1), ["1", "BadRow at line 3", "torn"]);
}
