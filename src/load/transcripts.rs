//! Folds the logs of agents other than dsh, where one file may hold several sessions.

use std::ops::ControlFlow;

use serde_json::Value;

use super::{Input, LoadError, Reader};
use crate::fold::{Fold, Keep, Listener};
use crate::source::Content;
use crate::source::claude::{self, Claude};
use crate::source::codex::Codex;
use crate::source::json::describe;
use crate::source::rows::Item;
use crate::source::transcript::{Decoder, Piece};

/// The root's fold, and those of the subagents that belong to the file.
pub fn fold(
    reader: &Reader,
    input: &Input,
    content: Content,
    keep: Keep,
    mut listener: Option<Listener>,
) -> Result<(Fold, Vec<Fold>), LoadError> {
    let is_claude = content == Content::ClaudeLog;
    let mut decoder: Box<dyn Decoder> =
        if is_claude { Box::new(Claude::new(input.path.as_deref())) } else { Box::new(Codex::default()) };
    let (mut folds, mut problems, mut torn) = (Vec::<Fold>::new(), Vec::new(), false);
    let mut emit = |index: usize, piece| match piece {
        Piece::Header(mut header) => {
            header.cwd = header.cwd.or(reader.options.redact.base.clone());
            folds.push(Fold::new(
                *header,
                reader.options.clone(),
                &reader.secrets,
                Keep { events: keep.events && index == 0, ..keep },
            ));
        }
        Piece::Event(event) => {
            folds[index].apply(event, listener.as_mut().filter(|_| index == 0).map(|listen| &mut **listen as _))
        }
        Piece::Unrecorded(unrecorded) => folds[index].lack(unrecorded),
    };
    let mut take = |item: Item<Value>| {
        match item {
            Item::Row(row) => decoder.row(&row, &mut emit),
            Item::Problem(problem) => problems.extend((problems.len() < 1000).then_some(problem)),
            Item::TornTail => torn = true,
        }
        ControlFlow::Continue(())
    };
    let parse = |line: &str| serde_json::from_str(line).map_err(|error| describe(&error));
    let more: Vec<_> = input.path.iter().filter(|_| is_claude).flat_map(|path| claude::subagent_files(path)).collect();
    input.file.rows(reader.threads, &parse, &mut take).map_err(|error| LoadError::io(&input.name, &error))?;
    // One that cannot be read is left to the gate that misses it.
    for subagent in more.iter().filter_map(|path| Input::file(path).ok()) {
        let _ = subagent.file.rows(reader.threads, &parse, &mut take);
    }
    decoder.finish(&mut emit);
    let mut folds = folds.into_iter();
    let mut root = folds.next().ok_or_else(|| LoadError::Unreadable {
        name: input.name.clone(),
        cause: "this transcript holds no message of its own".into(),
    })?;
    problems.into_iter().for_each(|problem| root.report(problem));
    if torn {
        root.tear();
    }
    Ok((root, folds.collect()))
}
