//! The newest stored sessions. Only those that are shown are decoded.

use super::locate::{Input, header_of};
use super::{LoadError, Reader, fold_log};
use crate::analysis::Outcome;
use crate::fold::Keep;
use crate::model::path;
use crate::redact::Redactor;
use crate::render::sessions::Listed;
use crate::source::dsh::store::Store;

pub const LISTED_SESSIONS: usize = 20;
const TITLE_CHARS: usize = 80;

/// Root sessions only. `warn` gets a line for each file that is damaged.
pub fn list(reader: &Reader, store: &Store, limit: usize, warn: &mut dyn FnMut(String)) -> Vec<Listed> {
    let roots = store.newest_first().into_iter().filter(|log| header_of(log).is_none_or(|header| !header.is_subagent));
    let describe = |log: std::path::PathBuf| match Input::file(&log)
        .and_then(|input| fold_log(reader, &input, Keep::FIGURES, None))
    {
        Ok(fold) => {
            let (session, redactor) = (fold.session(), fold.redactor());
            let outcome = Outcome::of_session(session, &reader.options.exit, redactor);
            let torn = session.quality.torn_tail.then(|| "its end is torn".to_owned());
            let damage =
                session.quality.problems.first().map(|problem| format!("{}: {}", problem.at, problem.message)).or(torn);
            Listed {
                id: redactor.name(&session.header.id),
                title: session.title.as_ref().map(|title| redactor.line(title, TITLE_CHARS)),
                cwd_name: session.header.cwd.as_deref().map(|cwd| redactor.name(path::file_name(cwd))),
                created_at: session.header.created_at,
                ended_at: session.last_event.map(|last| last.time),
                outcome: Some(outcome.status),
                reason: outcome.reason,
                damaged: damage.map(|damage| warn(format!("{}: {damage}", log.display()))).is_some(),
            }
        }
        Err::<_, LoadError>(error) => {
            warn(error.to_string());
            let folder = log.parent().and_then(|folder| folder.file_name()).unwrap_or_default();
            let id = Redactor::new(&reader.options.redact, None, &reader.secrets).name(&folder.to_string_lossy());
            Listed {
                id,
                title: None,
                cwd_name: None,
                created_at: None,
                ended_at: None,
                outcome: None,
                reason: "unreadable".into(),
                damaged: true,
            }
        }
    };
    let mut listed: Vec<_> = roots.take(limit).map(describe).collect();
    // Copying a home gives its files new times; the events keep theirs.
    listed.sort_by_key(|session| std::cmp::Reverse(session.ended_at.or(session.created_at)));
    listed
}
