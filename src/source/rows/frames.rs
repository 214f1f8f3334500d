//! The careful way: one zstd frame at a time, telling damage from a torn tail.

use std::io::{self, Read};

use memchr::memmem;
use zstd::zstd_safe::{
    DCtx, DParameter, InBuffer, OutBuffer, ResetDirective, find_frame_compressed_size, get_error_name,
};

use super::Item;
use super::input::Input;
use super::lines::Lines;
use crate::model::{Problem, ProblemKind};

const MAGIC: [u8; 4] = zstd::zstd_safe::MAGICNUMBER.to_le_bytes();
/// A frame's rows wait for its checksum, up to this much. Past it they stream, and can no longer be taken back.
const HELD_BYTES: usize = 8 << 20;
/// A frame may ask for a window of 128 MiB, as much as the `zstd` command allows by default.
const MAX_WINDOW_LOG: u32 = 27;
/// Logs compress about fivefold. A frame that grows this many times, and past any one row, is a bomb.
const MAX_RATIO: u64 = 2000;
const MAX_UNCHECKED_BYTES: u64 = 2 << 30;

/// An ordinary frame, or a skippable one such as `pzstd` writes first.
pub fn starts_with_frame(bytes: &[u8]) -> bool {
    bytes.starts_with(&MAGIC) || matches!(bytes, [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..])
}

#[derive(Default)]
pub struct Stepper {
    context: Option<DCtx<'static>>,
    decoded: Vec<u8>,
    /// The stored bytes of the frame, while they can still be searched for a frame that it swallowed.
    taken: Option<Vec<u8>>,
    inflated: u64,
}

enum Ending {
    Whole,
    Cut,
    Broken(&'static str),
    Bomb,
}

impl Stepper {
    pub fn step<T>(&mut self, input: &mut Input<impl Read>, lines: &mut Lines<T>) -> io::Result<()> {
        let start = input.offset();
        let cause = match self.decode(input, lines)? {
            Ending::Whole => {
                lines.push(&self.decoded);
                return Ok(());
            }
            Ending::Cut if !self.taken.as_deref().is_some_and(holds_later_frame) => {
                lines.push(&self.decoded);
                lines.interrupt(Item::TornTail);
                return Ok(());
            }
            Ending::Bomb => {
                let message = format!("the rest was not read: it expands more than {MAX_RATIO} times, as no log does");
                lines.interrupt(Item::Problem(Problem {
                    kind: ProblemKind::RowOverLimit,
                    at: format!("byte {start}"),
                    message,
                }));
                while let length @ 1.. = input.peek_block()?.len() {
                    input.consume(length);
                }
                return Ok(());
            }
            Ending::Cut => "its length is wrong",
            Ending::Broken(cause) => cause,
        };
        if let Some(taken) = self.taken.take() {
            input.unread(&taken);
            input.consume(1);
        }
        skip_to_frame(input)?;
        let message = format!("{} bytes were skipped: a zstd frame is damaged ({cause})", input.offset() - start);
        lines.interrupt(Item::Problem(Problem { kind: ProblemKind::Corruption, at: format!("byte {start}"), message }));
        Ok(())
    }

    fn decode<T>(&mut self, input: &mut Input<impl Read>, lines: &mut Lines<T>) -> io::Result<Ending> {
        let context = self.context.get_or_insert_with(DCtx::create);
        let _ = context.reset(ResetDirective::SessionOnly);
        let _ = context.set_parameter(DParameter::WindowLogMax(MAX_WINDOW_LOG));
        self.decoded.clear();
        self.taken = Some(Vec::new());
        while !lines.stopped() {
            if self.decoded.len() >= HELD_BYTES || self.taken.as_ref().is_some_and(|taken| taken.len() >= HELD_BYTES) {
                lines.push(&self.decoded);
                self.decoded.clear();
                self.taken = None;
            }
            if self.inflated > MAX_UNCHECKED_BYTES.max(input.offset().saturating_mul(MAX_RATIO)) {
                return Ok(Ending::Bomb);
            }
            self.decoded.reserve(DCtx::out_size());
            let had = self.decoded.len();
            let block = input.peek_block()?;
            let mut from = InBuffer::around(block);
            let hint = context.decompress_stream(&mut OutBuffer::around_pos(&mut self.decoded, had), &mut from);
            let (used, at_end) = (from.pos(), block.is_empty());
            if let Some(taken) = &mut self.taken {
                taken.extend_from_slice(&block[..used]);
            }
            input.consume(used);
            self.inflated += (self.decoded.len() - had) as u64;
            match hint {
                Ok(0) => break,
                Ok(_) if at_end && self.decoded.len() == had => return Ok(Ending::Cut),
                Ok(_) => {}
                Err(code) => return Ok(Ending::Broken(get_error_name(code))),
            }
        }
        Ok(Ending::Whole)
    }
}

/// A frame that seems to run to the end of the file is no torn tail if a whole frame lies inside it.
fn holds_later_frame(taken: &[u8]) -> bool {
    memmem::find_iter(taken, &MAGIC).any(|at| at > 0 && find_frame_compressed_size(&taken[at..]).is_ok())
}

fn skip_to_frame(input: &mut Input<impl Read>) -> io::Result<()> {
    loop {
        let block = input.peek_block()?;
        let (found, length) = (memmem::find(block, &MAGIC), block.len());
        if found.is_some() || length < MAGIC.len() {
            input.consume(found.unwrap_or(length));
            return Ok(());
        }
        input.consume(length + 1 - MAGIC.len());
    }
}
