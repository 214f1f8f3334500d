//! What a report stores of checks, changes and tests, so that a stored run can be judged, summarised and drawn again.

mod changes;
mod checks;
mod content;
mod table;

pub use changes::*;
pub use checks::*;
pub use content::*;
pub use table::*;

use crate::model::{Failing, Scope};
use crate::options::ArgsMode;
use crate::redact::{HIDDEN, Redacted, Redactor};

const SHOWN_CHARS: usize = 500;

/// Redacts what comes from a command's arguments, its output or a file, for a record.
#[derive(Clone, Copy)]
pub struct Quoter<'r>(pub &'r Redactor);

impl Quoter<'_> {
    pub fn hides_arguments(&self) -> bool {
        self.0.args_mode() == ArgsMode::Hide
    }

    pub fn shown(&self, text: &str) -> Redacted {
        if self.hides_arguments() { HIDDEN.into() } else { self.0.line(&text.into(), SHOWN_CHARS) }
    }

    pub fn failing(&self, failing: &Failing) -> FailingTest {
        let shown = |text: &Option<String>| text.as_deref().map(|text| self.shown(text));
        FailingTest { test: shown(&failing.test), file: shown(&failing.file) }
    }

    pub fn scope(&self, mut scope: Scope) -> Scope {
        let Scope { runner, dir, selection } = &mut scope;
        for text in [runner, dir].into_iter().chain(selection.lists_mut().into_iter().flatten()) {
            *text = self.shown(text).to_string();
        }
        scope.selection.unknown_folder = scope.selection.unknown_folder.map(|folder| self.shown(&folder).to_string());
        // An unknown flag's value may be a secret that only the words around it gave away.
        for flag in &mut scope.selection.unknown {
            flag.truncate(flag.find('=').unwrap_or(flag.len()));
        }
        scope
    }
}
