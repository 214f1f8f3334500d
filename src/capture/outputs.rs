//! The files of one root session. A failure to write is said once on stderr, and never reaches the host.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, BufWriter, Seek, Write};
use std::path::{Path, PathBuf};

use crate::model::Language;
use crate::options::Output;
use crate::render::{html, json, junit};
use crate::report::Report;
use crate::source::dsh::store::encode;

pub struct Outputs {
    workspace: PathBuf,
    /// Safe in a file name.
    id: String,
    is_first_root: bool,
    stream: Option<Stream>,
    /// What has been said already.
    complaints: HashSet<String>,
}

struct Stream {
    path: PathBuf,
    /// `None` after a failure: a stream with a hole in it would pass for whole.
    file: Option<BufWriter<File>>,
    unsynced: bool,
}

impl Outputs {
    pub fn new(id: &str, cwd: Option<&str>, is_first_root: bool) -> Self {
        Self {
            workspace: cwd.unwrap_or(".").into(),
            id: encode(id),
            is_first_root,
            stream: None,
            complaints: HashSet::new(),
        }
    }

    fn path(&self, options: &Output, name: &str) -> PathBuf {
        let name = match name
            .rsplit_once('.')
            .filter(|(stem, extension)| !stem.is_empty() && !extension.contains(['/', '\\']))
        {
            _ if self.is_first_root || name.contains("{session}") => name.replace("{session}", &self.id),
            Some((stem, extension)) => format!("{stem}-{}.{extension}", self.id),
            None => format!("{name}-{}", self.id),
        };
        self.workspace.join(&options.dir).join(name)
    }

    fn complain(&mut self, path: &Path, error: &io::Error) {
        let complaint = format!("cannot write {}: {}", path.display(), error.kind());
        if self.complaints.insert(complaint.clone()) {
            crate::stderr::say(&complaint);
        }
    }

    /// An earlier run's files must not pass for this one's.
    pub fn discard_earlier(&self, options: &Output) {
        let files = [
            (options.json, &options.json_file),
            (options.junit, &options.junit_file),
            (options.ndjson, &options.ndjson_file),
            (options.html, &options.html_file),
        ];
        files.into_iter().filter(|(is_on, _)| *is_on).for_each(|(_, name)| discard(&self.path(options, name)));
    }

    pub fn write_reports(&mut self, options: &Output, report: &Report, language: Language) {
        let json = options.json.then(|| (&options.json_file, json::text(report, options.pretty)));
        let junit = options.junit.then(|| (&options.junit_file, junit::junit(report, options.junit_cases)));
        let html = options.html.then(|| (&options.html_file, html::html(report, language)));
        for (name, text) in [json, junit, html].into_iter().flatten() {
            let path = self.path(options, name);
            if let Err(error) = replace(&path, &text) {
                discard(&path);
                self.complain(&path, &error);
            }
        }
    }

    pub fn is_streaming(&self, options: &Output) -> bool {
        self.stream
            .as_ref()
            .is_some_and(|stream| stream.file.is_some() && stream.path == self.path(options, &options.ndjson_file))
    }

    /// Whether the next line starts a new file, which should then get the earlier events first.
    pub fn starts_stream(&self, options: &Output) -> bool {
        self.stream.as_ref().is_none_or(|stream| stream.path != self.path(options, &options.ndjson_file))
    }

    pub fn write_line(&mut self, options: &Output, line: &str) {
        if self.starts_stream(options) {
            let path = self.path(options, &options.ndjson_file);
            let file = create(&path).inspect_err(|error| self.complain(&path, error)).ok();
            self.stream = Some(Stream { path, file: file.map(BufWriter::new), unsynced: false });
        }
        self.stream.iter_mut().for_each(|stream| stream.unsynced = true);
        self.with_stream(|file, _| file.write_all(line.as_bytes()));
    }

    /// Makes the lines visible to `tail -f`.
    pub fn flush(&mut self) {
        self.with_stream(|file, _| file.flush());
    }

    pub fn sync(&mut self) {
        if self.stream.as_mut().is_some_and(|stream| std::mem::take(&mut stream.unsynced)) {
            self.with_stream(|file, path| {
                file.flush()?;
                // The agent may have cleaned the workspace, our folder included.
                if !path.exists() {
                    let mut copy = create(path)?;
                    file.get_mut().rewind()?;
                    io::copy(file.get_mut(), &mut copy)?;
                    *file = BufWriter::new(copy);
                }
                file.get_ref().sync_data()
            });
        }
    }

    fn with_stream(&mut self, work: impl FnOnce(&mut BufWriter<File>, &Path) -> io::Result<()>) {
        let Some(Stream { path, file: open @ Some(_), .. }) = &mut self.stream else { return };
        if let Some(Err(error)) = open.as_mut().map(|file| work(file, path)) {
            let path = path.clone();
            *open = None;
            self.complain(&path, &error);
        }
    }
}

/// In a folder that cannot be changed, an empty file at least is no report.
fn discard(path: &Path) {
    if fs::remove_file(path).is_err() && path.symlink_metadata().is_ok_and(|existing| existing.is_file()) {
        let _ = File::create(path);
    }
}

/// A folder that we create ignores itself, so that an agent's `git add -A` leaves it out.
fn make_folder_for(path: &Path) -> io::Result<()> {
    match path.parent().filter(|folder| !folder.is_dir()) {
        Some(folder) => fs::create_dir_all(folder).and_then(|()| fs::write(folder.join(".gitignore"), "*\n")),
        None => Ok(()),
    }
}

fn replace(path: &Path, text: &str) -> io::Result<()> {
    make_folder_for(path)?;
    let mut replacement = crate::files::replacement_for(path)?;
    replacement.write_all(text.as_bytes())?;
    replacement.persist(path)?;
    Ok(())
}

/// Never writes through a link that the agent left under the file's name.
fn create(path: &Path) -> io::Result<File> {
    make_folder_for(path)?;
    let _ = fs::remove_file(path);
    File::options().read(true).write(true).create_new(true).open(path)
}
