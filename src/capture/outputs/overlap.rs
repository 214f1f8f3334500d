//! Runs that write to one folder at the same time. Each posts a notice of how it stands, and holds a lock while it lives.
//!
//! Notices are in the system's temporary folder, since jobs remove the report folder before they start.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::analysis::Status;
use crate::report::Report;
use crate::rules::CANNOT_TELL;

/// From best to worst.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Standing {
    Passed,
    Unknown,
    Unfinished,
    Failed,
}

impl Standing {
    pub fn of(report: &Report) -> Self {
        let is_in_mid_turn = report.outcome.status == Status::Error && !report.outcome.complete;
        match report.exit_code() {
            _ if is_in_mid_turn => Self::Unfinished,
            0 => Self::Passed,
            CANNOT_TELL => Self::Unknown,
            _ => Self::Failed,
        }
    }
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Notice {
    pub session: String,
    pub standing: Standing,
    /// The file names that it would write if it were alone.
    pub names: Vec<String>,
    posted: SystemTime,
}

/// A run's place among those of one report folder, until it is dropped.
pub struct Seat {
    board: PathBuf,
    session: String,
    notice: PathBuf,
    lock: File,
    /// The notices of runs that were over before this one began.
    earlier: HashSet<PathBuf>,
}

impl Seat {
    pub fn take(folder: &Path, session: &str) -> io::Result<Self> {
        let folder: PathBuf = folder.components().collect();
        let key = xxh3_64(folder.as_os_str().as_encoded_bytes());
        let board = std::env::temp_dir().join(format!("dsh-inquest-runs-{key:016x}"));
        fs::create_dir_all(&board)?;
        let (lock, path) = tempfile::Builder::new().prefix("run-").suffix(".lock").tempfile_in(&board)?.keep()?;
        lock.lock()?;
        let earlier = notices(&board).into_iter().filter(|notice| !is_live(notice)).collect();
        Ok(Self { board, session: session.into(), notice: path.with_extension("json"), lock, earlier })
    }

    pub fn post(&self, standing: Standing, names: Vec<String>) -> io::Result<()> {
        let notice = Notice { session: self.session.clone(), standing, names, posted: SystemTime::now() };
        let mut replacement = crate::files::replacement_for(&self.notice)?;
        replacement.write_all(&serde_json::to_vec(&notice)?)?;
        replacement.persist(&self.notice)?;
        Ok(())
    }

    /// The latest notice of each other session that has run at any time since this one began.
    pub fn others(&self) -> Vec<Notice> {
        let paths = notices(&self.board).into_iter().filter(|path| !self.earlier.contains(path));
        let posted = paths.filter_map(|path| serde_json::from_slice::<Notice>(&fs::read(path).ok()?).ok());
        let mut others: Vec<_> = posted.filter(|notice| notice.session != self.session).collect();
        others.sort_by(|a, b| a.session.cmp(&b.session).then(b.posted.cmp(&a.posted)));
        others.dedup_by(|a, b| a.session == b.session);
        others
    }
}

impl Drop for Seat {
    /// The notice stays for those that are still running. The last to leave clears the board.
    fn drop(&mut self) {
        let _ = self.lock.unlock();
        let all = notices(&self.board);
        if all.iter().any(|notice| is_live(notice)) {
            return;
        }
        for notice in all.iter().chain([&self.notice]) {
            let _ = fs::remove_file(notice);
            let _ = fs::remove_file(notice.with_extension("lock"));
        }
        let _ = fs::remove_dir(&self.board);
    }
}

fn notices(board: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(board).into_iter().flatten().flatten();
    let files = entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_file())).map(|entry| entry.path());
    files.filter(|path| path.extension().is_some_and(|extension| extension == "json")).collect()
}

/// The system releases a lock however its process ends.
fn is_live(notice: &Path) -> bool {
    File::open(notice.with_extension("lock")).is_ok_and(|lock| lock.try_lock_shared().is_err())
}
