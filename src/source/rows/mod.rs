//! Turns a file of JSON lines, plain or in zstd frames, into parsed rows, in order and in bounded memory.
//!
//! Healthy stretches are decoded and parsed on worker threads. Anything else (a huge frame or row, a row that
//! spans frames, damage) is read again one step at a time, so the rows never depend on the number of threads.

mod frames;
mod groups;
mod input;
mod lines;
#[cfg(test)]
mod tests;

use std::collections::VecDeque;
use std::io::{self, Read};
use std::ops::ControlFlow;
use std::sync::Arc;

use crate::model::Problem;
pub use frames::starts_with_frame;
use groups::Workers;
use input::Input;
pub use lines::Line;
use lines::Lines;

pub enum Item<T> {
    Row(T),
    Problem(Problem),
    /// The file stops inside a row or a frame, as it does after a crash.
    TornTail,
}

/// Parses one line. The error says what is wrong with it.
pub type Parse<'a, T> = &'a (dyn Fn(&str) -> Result<T, String> + Sync);
pub type Sink<'a, T> = &'a mut dyn FnMut(Item<T>) -> ControlFlow<()>;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Storage {
    Plain,
    Zstd,
}

pub fn read<T: Send>(
    reader: impl Read,
    storage: Storage,
    threads: usize,
    parse: Parse<T>,
    sink: Sink<T>,
) -> io::Result<()> {
    std::thread::scope(|scope| {
        let mut input = Input::new(reader);
        let mut lines = Lines::new(parse, sink);
        let mut workers = Workers::new(scope, threads, storage, parse);
        let mut stepper = frames::Stepper::default();
        while !lines.stopped() {
            let irregular_until = read_groups(&mut input, &mut workers, &mut lines, storage)?;
            if input.peek(1)?.is_empty() {
                break;
            }
            loop {
                match storage {
                    Storage::Plain => input.pass_on(|bytes| lines.push(bytes))?,
                    Storage::Zstd => stepper.step(&mut input, &mut lines)?,
                }
                if lines.stopped() || input.offset() >= irregular_until {
                    break;
                }
            }
        }
        lines.finish();
        Ok(())
    })
}

/// Reads healthy groups for as long as there are any, and returns the offset at which to try again.
fn read_groups<T: Send>(
    input: &mut Input<impl Read>,
    workers: &mut Workers<T>,
    lines: &mut Lines<T>,
    storage: Storage,
) -> io::Result<u64> {
    let mut pending = VecDeque::new();
    while lines.at_line_start() && !lines.stopped() {
        while pending.len() < workers.read_ahead()
            && let Some(group) = groups::next(input, storage)?
        {
            let group = Arc::new(group);
            pending.push_back((workers.start(group.clone()), group));
        }
        let Some((job, group)) = pending.pop_front() else { break };
        match workers.finish(job, &group) {
            Some(rows) => rows.into_iter().for_each(|row| lines.deliver(row)),
            None => {
                let irregular_until = input.offset();
                pending.iter().rev().for_each(|(_, later)| input.unread(later));
                input.unread(&group);
                return Ok(irregular_until);
            }
        }
    }
    Ok(input.offset())
}
