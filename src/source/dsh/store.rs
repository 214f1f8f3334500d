//! Finds sessions under a sessions root: `<root>/<project key>/<encoded id>/<generation file>`.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use crate::source::walk::is_special;

/// One session's folder. Making one reads no log.
#[derive(Clone, Debug)]
pub struct Folder(pub PathBuf);

impl Folder {
    pub fn encoded_id(&self) -> &str {
        self.0.file_name().and_then(|name| name.to_str()).unwrap_or_default()
    }

    /// The highest generation. The lower ones hold the same session in older formats.
    pub fn log(&self) -> Option<PathBuf> {
        let generations =
            entries(&self.0).filter_map(|entry| Some((generation(entry.file_name().to_str()?)?, entry.path())));
        generations.filter(|(_, path)| !is_special(path)).max().map(|(_, path)| path)
    }
}

pub fn generation(file_name: &str) -> Option<u32> {
    let name = file_name.strip_suffix(".zstd").unwrap_or(file_name);
    match name.strip_prefix("session")?.strip_suffix(".jsonl")? {
        "" => Some(0),
        version => version.strip_prefix(".v").filter(|digits| !digits.starts_with(['0', '+']))?.parse().ok(),
    }
}

fn entries(folder: &Path) -> impl Iterator<Item = fs::DirEntry> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten()
}

#[derive(Clone, Debug)]
pub struct Store {
    pub root: PathBuf,
}

impl Store {
    /// `home` is a dsh home, or a sessions root itself.
    pub fn in_home(home: &Path) -> Self {
        let sessions = home.join("sessions");
        let is_root =
            !sessions.is_dir() && entries(home).any(|entry| is_project_key(&entry.file_name().to_string_lossy()));
        Self { root: if is_root { home.to_owned() } else { sessions } }
    }

    pub fn default_home() -> PathBuf {
        crate::source::home("DSH_HOME", ".dsh")
    }

    /// The root that a log lies in, if it does.
    pub fn around(log: &Path) -> Option<Self> {
        let log = log.canonicalize().ok()?;
        let project = log
            .ancestors()
            .nth(2)
            .filter(|project| project.file_name().is_some_and(|key| is_project_key(&key.to_string_lossy())))?;
        Some(Self { root: project.parent()?.to_owned() })
    }

    /// Later hosts can keep sessions in a database here, and then leave the files stale.
    pub fn has_database(&self) -> bool {
        self.root.join(".segments").exists()
    }

    /// Whether the files can be relied on for this id or prefix, or with none for a list.
    pub fn has_current_files(&self, id: Option<&str>) -> bool {
        let has_any = || self.folders().iter().any(|folder| folder.log().is_some());
        !self.has_database() && id.map_or_else(has_any, |id| !self.matching(id).is_empty())
    }

    pub fn folders(&self) -> Vec<Folder> {
        let mut folders: Vec<_> = entries(&self.root)
            .flat_map(|project| entries(&project.path()))
            .map(|entry| Folder(entry.path()))
            .collect();
        folders.sort_by(|a, b| a.0.cmp(&b.0));
        folders
    }

    /// The session with this id, or else all whose id starts so. The id is compared with names, never used as a path.
    pub fn matching(&self, id: &str) -> Vec<Folder> {
        let wanted = encode(id);
        let starts_so = |name: &str| {
            name.starts_with(&wanted) || name.strip_prefix("session-").is_some_and(|rest| rest.starts_with(&wanted))
        };
        let mut found = self.folders();
        found.retain(|folder| !wanted.is_empty() && starts_so(folder.encoded_id()) && folder.log().is_some());
        match found.iter().position(|folder| folder.encoded_id() == wanted) {
            Some(exact) => vec![found.swap_remove(exact)],
            None => found,
        }
    }

    pub fn logs(&self) -> Vec<PathBuf> {
        self.folders().iter().filter_map(Folder::log).collect()
    }

    /// Every log, the one written last first.
    pub fn newest_first(&self) -> Vec<PathBuf> {
        let modified =
            |log: &Path| fs::metadata(log).and_then(|meta| meta.modified()).unwrap_or(SystemTime::UNIX_EPOCH);
        let mut logs: Vec<_> = self.logs().into_iter().map(|log| (modified(&log), log)).collect();
        logs.sort_by(|a, b| b.cmp(a));
        logs.into_iter().map(|(_, log)| log).collect()
    }
}

fn is_project_key(name: &str) -> bool {
    name == "_no-cwd" || name.starts_with("--") && name.ends_with("--")
}

/// An id as dsh spells it in a folder's name, which is safe in any file name.
pub fn encode(id: &str) -> String {
    let only_dots = matches!(id, "." | "..");
    id.encode_utf16().fold(String::new(), |mut name, unit| {
        match u8::try_from(unit) {
            Ok(byte) if !only_dots && (byte.is_ascii_alphanumeric() || b"._-".contains(&byte)) => {
                name.push(byte.into())
            }
            _ => name.push_str(&format!("~{unit:04X}")),
        }
        name
    })
}
