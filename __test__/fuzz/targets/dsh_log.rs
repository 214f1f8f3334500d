#![no_main]

mod render;

// The header keeps the input on its way to the dsh decoder.
libfuzzer_sys::fuzz_target!(|rows: &[u8]| {
    render::read_and_render(&[br#"{"type":"session","version":4,"id":"s","cwd":"/srv/app"}"#, &b"\n"[..], rows].concat());
});
