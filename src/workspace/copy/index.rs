//! Git's index on the copy. It is of the new code, so `git diff --exit-code` would take what we put back for a
//! generator's work, and `git ls-files` would list what we took away.

use std::{fs, io};

use super::{Copy, Swap, files};
use crate::workspace::names;

/// It lies beside the index.
const LIST_OF_SWAPS: &str = "inquest-swapped";

impl Copy {
    /// Gives the copy the workspace's index again, and the list that [`Self::step_for_index`] reads.
    pub(super) fn reset_index(&mut self, swaps: &[Swap]) -> io::Result<()> {
        let Some(index) = self.index.clone().filter(|index| index.is_file()) else { return Ok(()) };
        self.make_room(&index)?;
        fs::copy(&index, self.mirror.path_of(&index))?;
        let (list, paths) = (index.with_file_name(LIST_OF_SWAPS), swaps.iter().map(|swap| swap.path.clone() + "\0"));
        self.make_room(&list)?;
        files::write(&self.mirror.path_of(&list), &names::bytes_of(&paths.collect::<String>()))
    }

    /// Stages the swapped files. It is a step of the command, since git's filters must run in the command's sandbox.
    /// It writes no object, as the copy may have borrowed the real store.
    pub fn step_for_index(&self) -> Option<String> {
        let git = "git -c core.fsmonitor=false -c core.hooksPath=/dev/null";
        let update = format!("{git} update-index --add --remove --info-only -z --stdin");
        let list = format!("$(git rev-parse --git-path {LIST_OF_SWAPS})");
        let step =
            format!("(unset GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE; {update} <\"{list}\") >/dev/null 2>&1 || true");
        self.index.is_some().then_some(step)
    }
}
