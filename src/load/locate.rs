//! Finds the file that an `<input>` stands for.

use std::path::{Path, PathBuf};

use super::LoadError;
use crate::model::{Header, ellipsized, path};
use crate::redact::one_line;
use crate::source::dsh::store::{Folder, Store};
use crate::source::{Content, Glance, InputFile, Log, Source};

pub struct Input {
    /// For messages.
    pub name: String,
    pub file: InputFile,
    pub path: Option<PathBuf>,
    /// Its possible subagents, if the caller has found them already.
    pub family: Option<std::sync::Arc<super::Family>>,
    /// See [`Log::counted_elsewhere`].
    pub counted_elsewhere: Vec<PathBuf>,
    /// The sessions root that it lies in, where its subagents are.
    pub store: Option<Store>,
}

impl Input {
    pub fn file(path: &Path) -> Result<Self, LoadError> {
        let name = path.display().to_string();
        let file = InputFile::open(path).map_err(|error| LoadError::io(&name, &error))?;
        Ok(Self { path: Some(path.to_owned()), store: Store::around(path), ..Self::of(name, file) })
    }

    pub fn of(name: String, file: InputFile) -> Self {
        Self { name, file, path: None, family: None, counted_elsewhere: Vec::new(), store: None }
    }

    /// The agent whose log it is, unless it is a stored report.
    pub fn source(&self) -> Option<&'static dyn Source> {
        match self.file.content().ok()? {
            Content::Log(source) => Some(source),
            Content::Report | Content::EventStream => None,
        }
    }

    pub(super) fn log(&self) -> Log<'_> {
        Log { counted_elsewhere: &self.counted_elsewhere, ..Log::of(&self.file, self.path.as_deref()) }
    }

    /// The logs among which its subagents are.
    pub(super) fn neighbours(&self) -> Vec<PathBuf> {
        match &self.store {
            Some(store) => store.logs(),
            None => self.source().map(|source| source.neighbours(&self.log())).unwrap_or_default(),
        }
    }
}

/// Decodes no more of a log than its start.
pub fn glance(log: &Path) -> Option<Glance> {
    let input = Input { path: Some(log.to_owned()), ..Input::of(String::new(), InputFile::open(log).ok()?) };
    input.source()?.glance(&input.log())
}

pub fn header_of(log: &Path) -> Option<Header> {
    Some(glance(log)?.header)
}

pub struct Locator {
    pub store: Store,
}

impl Locator {
    pub fn in_home(home: Option<PathBuf>) -> Self {
        Self { store: Store::in_home(&home.unwrap_or_else(Store::default_home)) }
    }

    /// A file, a session's folder, `-`, or a session's id or a unique prefix of it.
    pub fn find(&self, named: &Path) -> Result<Input, LoadError> {
        if named == Path::new("-") {
            let file =
                InputFile::spool(std::io::stdin().lock()).map_err(|error| LoadError::io("standard input", &error))?;
            return Ok(Input::of("standard input".into(), file));
        }
        if named.is_dir() {
            let report = Some(named.join("report.json")).filter(|report| report.is_file());
            let missing = || {
                LoadError::NotFound(format!(
                    "{}: this folder holds no session log and no report.json; name a file, or a session's own folder",
                    named.display()
                ))
            };
            return Input::file(&Folder(named.to_owned()).log().or(report).ok_or_else(missing)?);
        }
        match named.to_str().filter(|id| !named.exists() && !id.contains(std::path::is_separator)) {
            Some(id) => self.by_id(id).map_err(|error| match error {
                LoadError::NotFound(message) => LoadError::NotFound(format!(
                    "{message} under {}, and no file has that name",
                    self.store.root.display()
                )),
                other => other,
            }),
            None if named.ends_with("report.json") && !named.exists() => Err(LoadError::NotFound(format!(
                "{}: no such file, so no run wrote a report here; `dsh-inquest doctor` shows which profiles have the plugin",
                named.display()
            ))),
            None => Input::file(named),
        }
    }

    pub fn by_id(&self, id: &str) -> Result<Input, LoadError> {
        let shown = ellipsized(&one_line(id), 80);
        match self.store.matching(id).as_slice() {
            [only] => self.stored(&only.log().unwrap_or_default()),
            [] => Err(LoadError::NotFound(format!(
                "session \"{shown}\" was not found: no stored session has that id or prefix"
            ))),
            several => {
                let examples: Vec<_> = several.iter().take(3).map(Folder::encoded_id).collect();
                Err(LoadError::Ambiguous(format!(
                    "\"{shown}\" is ambiguous: {} sessions start so, such as {}; give more of the id",
                    several.len(),
                    examples.join(", ")
                )))
            }
        }
    }

    /// The newest root session whose workspace is `folder`.
    pub fn newest_in(&self, folder: &Path) -> Result<Input, LoadError> {
        let wanted = path::resolve("", &folder.to_string_lossy());
        let is_here =
            |header: Header| !header.is_subagent && header.cwd.is_some_and(|cwd| path::resolve("", &cwd) == wanted);
        let missing = || {
            LoadError::NotFound(format!(
                "no session of {} was found under {}; name a file or a session id, or give --home",
                folder.display(),
                self.store.root.display()
            ))
        };
        self.stored(
            &self
                .store
                .newest_first()
                .into_iter()
                .find(|log| header_of(log).is_some_and(is_here))
                .ok_or_else(missing)?,
        )
    }

    /// The whole id of the stored session that has this id or prefix.
    pub fn whole_id(&self, id: &str) -> Result<Option<String>, LoadError> {
        Ok(header_of(Path::new(&self.by_id(id)?.name)).map(|header| header.id))
    }

    fn stored(&self, log: &Path) -> Result<Input, LoadError> {
        Ok(Input { store: Some(self.store.clone()), ..Input::file(log)? })
    }
}
