//! A session's measurements on disk, beside dsh's sessions: one line for each, the last reading in a file of its own,
//! and a folder for what is too large for a line.

use std::collections::HashSet;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use serde_json::{Value, json};

use crate::model::{Measurement, Reading, Roll, Watched};
use crate::redact::Redactor;
use crate::source::dsh::store::{Store, encode};

const MAX_BYTES: u64 = 32 << 20;
const EXTENSIONS: [&str; 2] = ["ndjson", "reading"];
/// A new session has its journal before dsh has written its log.
const GRACE: Duration = Duration::from_secs(24 * 60 * 60);

#[derive(Clone)]
pub struct Journal {
    /// Of its lines, and of its reading.
    paths: [PathBuf; 2],
    bytes: u64,
    /// How many of our runs it has.
    runs: usize,
    /// It is full, or could not be written.
    is_closed: bool,
}

impl Journal {
    pub fn folder_of(store: &Store) -> PathBuf {
        store.root.parent().unwrap_or(&store.root).join("inquest-journals")
    }

    pub fn of(store: &Store, session: &str) -> Self {
        let paths = EXTENSIONS.map(|extension| Self::folder_of(store).join(format!("{}.{extension}", encode(session))));
        Self { paths, bytes: 0, runs: 0, is_closed: false }
    }

    pub fn exists(&self) -> bool {
        self.paths[0].exists()
    }

    /// `None` if the session was not watched.
    pub fn read(&mut self) -> Option<Watched> {
        let [lines, reading] = self.paths.each_ref().map(|path| read_plain_file(path));
        let (lines, mut watched) = (lines?, Watched::default());
        self.bytes = lines.len() as u64;
        for line in lines.split(|byte| *byte == b'\n').filter(|line| !line.is_empty()) {
            let damaged = || Measurement::Lost { cause: "its journal is damaged".into() };
            watched.apply(self.measurement(line, watched.runs.len()).unwrap_or_else(damaged));
        }
        self.runs = watched.runs.len();
        watched.reading = reading.and_then(|bytes| serde_json::from_slice(&bytes).ok()).map(Arc::new);
        Some(watched)
    }

    fn measurement(&self, line: &[u8], earlier_runs: usize) -> Option<Measurement> {
        let mut fields: Value = serde_json::from_slice(line).ok()?;
        super::migration::update_line(&mut fields);
        let has_roll = fields["ran"]["has_roll"] == true;
        let mut measurement = serde_json::from_value(fields).ok()?;
        if let (Measurement::Ran(run), true) = (&mut measurement, has_roll) {
            let packed = read_plain_file(&self.roll_path(earlier_runs))?;
            run.roll = Some(Arc::new(serde_json::from_slice(&zstd::decode_all(&packed[..]).ok()?).ok()?));
        }
        Some(measurement)
    }

    /// For the start's content, and the names of each run's tests.
    pub fn folder(&self) -> PathBuf {
        self.paths[0].with_extension("kept")
    }

    fn roll_path(&self, run: usize) -> PathBuf {
        self.folder().join(format!("roll-{run}.zst"))
    }

    fn write_roll(&self, roll: &Roll, redactor: &Redactor) -> io::Result<()> {
        // A parameter of a test may be a secret.
        let mut masked = roll.clone();
        let names: Vec<_> = roll.tests.iter().map(|test| test.name.as_str()).collect();
        if !redactor.secret_spans(&names.join("\n")).is_empty() {
            for test in masked.tests.iter_mut().filter(|test| !redactor.secret_spans(&test.name).is_empty()) {
                test.name = redactor.str(&test.name).to_string();
            }
        }
        let file = open(&self.roll_path(self.runs), fs::File::options().write(true).truncate(true))?;
        zstd::stream::copy_encode(&serde_json::to_vec(&masked)?[..], file, 1)
    }

    /// The live verdict goes on without a journal that is closed. A later one learns that the rest is missing.
    pub fn append(&mut self, measurement: &Measurement, redactor: &Redactor) {
        if self.is_closed {
            return;
        }
        let mut fields = json!(measurement);
        if let Measurement::Ran(run) = measurement {
            fields["ran"]["has_roll"] = run.roll.is_some().into();
            let written = run.roll.as_ref().map_or(Ok(()), |roll| self.write_roll(roll, redactor));
            self.close_unless(written);
            self.runs += 1;
        }
        let mut line = format!("{fields}\n");
        self.bytes += line.len() as u64;
        if self.bytes > MAX_BYTES {
            let cause = format!("its journal is past {} MiB", MAX_BYTES >> 20);
            (line, self.is_closed) = (format!("{}\n", json!(Measurement::Lost { cause })), true);
        }
        let written =
            open(&self.paths[0], fs::File::options().append(true)).and_then(|mut file| file.write_all(line.as_bytes()));
        self.close_unless(written);
    }

    pub fn replace_reading(&mut self, reading: &Reading) {
        if !self.is_closed {
            let replace = |mut file: tempfile::NamedTempFile| {
                file.write_all(json!(reading).to_string().as_bytes())?;
                file.persist(&self.paths[1]).map(drop).map_err(io::Error::from)
            };
            let written = tempfile::NamedTempFile::new_in(self.paths[1].with_file_name("")).and_then(replace);
            self.close_unless(written);
        }
    }

    fn close_unless(&mut self, written: io::Result<()>) {
        if let Err(error) = written {
            self.is_closed = true;
            crate::stderr::warn(&format_args!("a later audit will lack what the watch saw: its journal: {error}"));
        }
    }

    /// Removes the journals of sessions that the store no longer has.
    pub fn remove_orphans(store: &Store) {
        let Ok(entries) = Self::folder_of(store).read_dir() else { return };
        let sessions: HashSet<_> = store.folders().iter().map(|folder| folder.encoded_id().to_owned()).collect();
        for path in entries.flatten().map(|entry| entry.path()).filter(|_| !store.has_database()) {
            let age = path.metadata().and_then(|found| found.modified()).ok().and_then(|time| time.elapsed().ok());
            if age > Some(GRACE) && path.file_stem().is_some_and(|id| !sessions.contains(&*id.to_string_lossy())) {
                let _ = fs::remove_file(&path).or_else(|_| fs::remove_dir_all(&path));
            }
        }
    }
}

fn read_plain_file(path: &Path) -> Option<Vec<u8>> {
    path.metadata().ok().filter(|found| found.is_file() && found.len() <= 2 * MAX_BYTES)?;
    fs::read(path).ok()
}

fn open(path: &Path, options: &mut fs::OpenOptions) -> io::Result<fs::File> {
    fs::create_dir_all(path.with_file_name(""))?;
    #[cfg(unix)]
    {
        use std::os::unix::fs::OpenOptionsExt;
        options.mode(0o600).custom_flags(libc::O_NOFOLLOW | libc::O_NONBLOCK);
    }
    options.create(true).open(path)
}
