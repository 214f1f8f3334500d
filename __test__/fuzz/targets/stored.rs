#![no_main]

mod render;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| render::read_and_render(bytes));
