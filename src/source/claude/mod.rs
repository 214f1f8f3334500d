//! Claude Code's transcripts, and what `claude -p --output-format stream-json` prints.

mod decoder;
mod files;
mod lane;
mod results;
mod row;
mod tools;
mod wire;

use std::io;
use std::path::{Path, PathBuf};

use super::transcript::each_row;
use super::{Emit, Glance, InputFile, Log, Sample, Source, home};
use decoder::Decoder;
use row::{Row, Said};

pub struct ClaudeCode;

impl Source for ClaudeCode {
    fn name(&self) -> &'static str {
        "claude-code"
    }

    fn homes(&self) -> Vec<PathBuf> {
        let older = std::env::home_dir().unwrap_or_default().join(".config/claude");
        [home("CLAUDE_CONFIG_DIR", ".claude"), older].map(|home| home.join("projects")).into()
    }

    fn is_covered(&self, file: &Path) -> bool {
        files::is_read_with_its_session(file)
    }

    fn recognises(&self, sample: &Sample) -> bool {
        let names_session = sample.has("sessionId") || sample.has("session_id");
        sample.has("parentUuid")
            || (names_session && sample.has("type"))
            || matches!(sample.type_name(), "user" | "assistant" | "system" | "summary" | "file-history-snapshot")
    }

    fn glance(&self, log: &Log) -> Option<Glance> {
        let mut messages = first_rows(log).filter(|row| row.said.is_message());
        let first = messages.next()?;
        let header = decoder::root_header(&first, log.path.and_then(files::session_id));
        // A fork that marks its copies leaves them out by itself.
        let is_unmarked = messages.find(|row| matches!(row.said, Said::Response(_))).is_some_and(|row| !row.is_copy);
        let history = if is_unmarked && !header.is_subagent { first.uuid } else { None };
        Some(Glance { header, history })
    }

    fn neighbours(&self, log: &Log) -> Vec<PathBuf> {
        log.path.map(files::subagents_beside).unwrap_or_default()
    }

    fn read(&self, log: &Log, emit: Emit) -> io::Result<()> {
        // One that cannot be opened is left to the gate that misses it.
        let subagents = log.path.map(files::subagents_below).unwrap_or_default();
        let mut decoder = Decoder::new(
            log.path.and_then(files::session_id),
            subagents.iter().filter_map(|file| files::agent_id(file)).collect(),
            first_rows(log).find_map(|row| row.time),
        );
        for file in log.counted_elsewhere.iter().filter_map(|path| InputFile::open(path).ok()) {
            each_row(&Log::of(&file, None), &row::parse, &mut |_, _| {}, |row, _| decoder.leave_out(&row))?;
        }
        each_row(log, &row::parse, emit, |row, emit| decoder.take(row, emit))?;
        for file in subagents.iter().filter_map(|path| InputFile::open(path).ok()) {
            if decoder.has_session() {
                each_row(&Log { file: &file, ..*log }, &row::parse, emit, |row, emit| decoder.take(row, emit))?;
            }
        }
        decoder.finish(emit);
        Ok(())
    }
}

fn first_rows(log: &Log) -> impl Iterator<Item = Row> {
    let lines = log.file.first_lines();
    lines.filter_map(|line| row::parse(&super::json::without_lone_surrogates(&line)).ok())
}
