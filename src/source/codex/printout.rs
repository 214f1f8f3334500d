//! What a script printed of its commands' results.

use serde::Deserialize;

use super::spelled;

/// A command that waits is left running a little before its time is up.
const YIELD_MARGIN_MS: u64 = 100;

/// What `tools.exec_command` returns, if the script prints that as it is.
#[derive(Deserialize)]
pub struct Chunk {
    pub exit_code: Option<i64>,
    pub session_id: Option<u64>,
    pub output: String,
    #[serde(rename = "wall_time_seconds")]
    _wall_time: f64,
}

pub fn chunks(blocks: &[String]) -> Vec<Chunk> {
    let lines = blocks.iter().flat_map(|block| block.lines()).filter(|line| line.starts_with('{'));
    lines.filter_map(|line| serde_json::from_str(line).ok()).collect()
}

/// What can be told of a command for which the log has no item.
pub enum Printout {
    Chunk(Chunk),
    /// It has ended, with a status that was not printed.
    Output(String),
    /// The same, and its output cannot be told from the others'.
    Ended,
    MayStillRun,
}

/// One for each of a script's `count` commands. `blocks` begin with the host's own head.
pub fn of_each(script: &str, blocks: &[String], count: usize) -> Vec<Printout> {
    let chunks = chunks(blocks);
    if chunks.len() == count {
        return chunks.into_iter().map(Printout::Chunk).collect();
    }
    let (head, printed) = blocks.split_first().map_or(("", &[][..]), |(head, printed)| (head.as_str(), printed));
    let has_waited_for_all = head.starts_with("Script completed")
        && wall_time_ms(head).is_some_and(|took| took + YIELD_MARGIN_MS < spelled::shortest_yield_ms(script));
    let is_printed = spelled::prints_whole_output(script);
    let printout = |place: usize| match () {
        () if !has_waited_for_all => Printout::MayStillRun,
        () if is_printed && count == 1 => Printout::Output(printed.join("\n")),
        () if is_printed && printed.len() == count => Printout::Output(printed[place].clone()),
        () => Printout::Ended,
    };
    (0..count).map(printout).collect()
}

/// `Wall time 0.8 seconds`
fn wall_time_ms(head: &str) -> Option<u64> {
    let seconds = head.split_once("Wall time")?.1.trim_start_matches([':', ' ']).split([' ', 's']).next()?;
    Some((seconds.parse::<f64>().ok()? * 1000.0) as u64)
}
