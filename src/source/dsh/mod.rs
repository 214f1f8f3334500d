//! dsh's session logs, formats 0 to 4, and its live events. One tolerant decoder reads them all.

mod decode;
pub mod live;
mod markers;
mod packed;
mod read;
pub mod store;
pub mod tools;
mod types;
mod wire;

use std::io;
use std::path::{Path, PathBuf};

pub use decode::{Row, decode};

use super::json::without_lone_surrogates;
use super::{Emit, Glance, Log, Sample, Source};
use crate::model::{Header, Problem, ProblemKind};
use store::{Folder, Store, generation};

pub const NEWEST_FORMAT: u32 = 4;

pub struct Dsh;

impl Source for Dsh {
    fn name(&self) -> &'static str {
        "dsh"
    }

    fn homes(&self) -> Vec<PathBuf> {
        vec![Store::in_home(&Store::default_home()).root]
    }

    fn is_covered(&self, file: &Path) -> bool {
        let is_generation = file.file_name().and_then(|name| generation(name.to_str()?)).is_some();
        is_generation && file.parent().and_then(|folder| Folder(folder.to_owned()).log()).as_deref() != Some(file)
    }

    fn recognises(&self, sample: &Sample) -> bool {
        let is_event = sample.has("type") && sample.has("seq");
        is_event || sample.type_name() == "session"
    }

    fn glance(&self, log: &Log) -> Option<Glance> {
        match decode(&without_lone_surrogates(&log.file.first_lines().next()?), false).ok()? {
            Row::Header { header, .. } => Some(Glance { header: *header, history: None }),
            Row::Event(_) | Row::ForkCut(_) => None,
        }
    }

    fn neighbours(&self, log: &Log) -> Vec<PathBuf> {
        log.path.and_then(Store::around).map(|store| store.logs()).unwrap_or_default()
    }

    fn read(&self, log: &Log, emit: Emit) -> io::Result<()> {
        read::read(log, emit)
    }
}

/// A newer format is read as well as it can be, but what its events mean is not known.
pub fn version_problem(header: &Header) -> Option<Problem> {
    let version = header.format_version.filter(|version| *version > NEWEST_FORMAT)?;
    let message = format!(
        "log format {version} is unknown, and was read as format {NEWEST_FORMAT}; a newer dsh-inquest may know it"
    );
    Some(Problem { kind: ProblemKind::UnknownVersion, at: "line 1".into(), message })
}
