//! The files of one root session. Nothing on disk changes but between `begin` and `finish`.

mod disk;
mod overlap;
mod stream;

use std::path::PathBuf;

use crate::model::{Language, path};
use crate::options::Output;
use crate::render::{html, json, junit};
use crate::report::Report;
use crate::source::dsh::store::encode;
use disk::{Disk, Place, Seal};
use overlap::{Notice, Seat, Standing};
use stream::Stream;

const SESSION: &str = "{session}";
const OWN_RUNS_FILE: &str = "runs.log";
/// How often the files are written for one report, if other runs keep moving meanwhile.
const MOST_ROUNDS: usize = 3;

pub struct Outputs {
    disk: Disk,
    id: String,
    is_first_root: bool,
    stream: Option<Stream>,
    /// `None` while the session's files are to be left alone.
    writing: Option<Writing>,
}

#[derive(Default)]
struct Writing {
    /// Only the first root has names that another run could want. Without a temporary folder it takes itself for alone.
    seat: Option<Seat>,
    overlaps: bool,
    /// Each report as we left it.
    seals: Vec<(PathBuf, Option<Seal>)>,
}

/// Whether each file is on, and its name.
fn files(options: &Output) -> [(bool, &String); 4] {
    [
        (options.json, &options.json_file),
        (options.junit, &options.junit_file),
        (options.html, &options.html_file),
        (options.ndjson, &options.ndjson_file),
    ]
}

/// The name of each file that is on.
fn names(options: &Output) -> impl Iterator<Item = &String> {
    files(options).into_iter().filter(|(is_on, _)| *is_on).map(|(_, name)| name)
}

/// Those that every run's first root wants.
fn shared_names(options: &Output) -> impl Iterator<Item = &String> {
    names(options).filter(|name| !name.contains(SESSION))
}

fn name_with_id(name: &str, id: &str) -> String {
    let id = encode(id);
    match name.rsplit_once('.').filter(|(stem, extension)| !stem.is_empty() && !extension.contains(['/', '\\'])) {
        _ if name.contains(SESSION) => name.replace(SESSION, &id),
        Some((stem, extension)) => format!("{stem}-{id}.{extension}"),
        None => format!("{name}-{id}"),
    }
}

impl Outputs {
    pub fn new(id: &str, cwd: Option<&str>, is_first_root: bool) -> Self {
        let disk = Disk::new(cwd.unwrap_or(".").into());
        Self { disk, id: id.into(), is_first_root, stream: None, writing: None }
    }

    fn place(&self, options: &Output, name: &str) -> Place {
        let folder = self.disk.workspace.join(&options.dir);
        Place { path: folder.join(name), folder }
    }

    /// Where this session writes the file that the options call `name`.
    fn own_place(&self, options: &Output, name: &str) -> Place {
        let overlaps = self.writing.as_ref().is_some_and(|writing| writing.overlaps);
        let has_plain_name = self.is_first_root && !overlaps && !name.contains(SESSION);
        if has_plain_name { self.place(options, name) } else { self.place(options, &name_with_id(name, &self.id)) }
    }

    /// Where the output of our own runs goes. No option names that file, so it follows the report's name.
    fn own_runs_place(&self, options: &Output) -> Place {
        // Among the project's own files, the watch takes only a name of this form for ours.
        let is_among_project = path::resolve(&self.disk.workspace.to_string_lossy(), &options.dir)
            == path::resolve("", &self.disk.workspace.to_string_lossy());
        let name = format!("{}{OWN_RUNS_FILE}", if is_among_project { ".inquest-" } else { "" });
        match options.json_file.contains(SESSION) {
            true => self.place(options, &name_with_id(&name, &self.id)),
            false => self.own_place(options, &name),
        }
    }

    pub fn is_writing(&self) -> bool {
        self.writing.is_some()
    }

    pub fn begin(&mut self, options: &Output) {
        if self.is_writing() {
            return;
        }
        self.writing = Some(Writing { seat: self.take_seat(options), ..Writing::default() });
        self.post(options, Standing::Unfinished);
        if self.is_first_root {
            // The session may have had these names before, and the files would now fall behind.
            for name in shared_names(options) {
                self.disk.discard(&self.place(options, &name_with_id(name, &self.id)));
            }
        }
        self.meet_others(options);
    }

    fn take_seat(&self, options: &Output) -> Option<Seat> {
        if !self.is_first_root {
            return None;
        }
        Seat::take(&self.disk.workspace.canonicalize().ok()?.join(&options.dir), &self.id).ok()
    }

    pub fn finish(&mut self) {
        self.sync();
        self.writing = None;
    }

    /// An earlier run's files must not pass for this one's.
    pub fn discard_earlier(&mut self, options: &Output) {
        for name in names(options) {
            self.disk.discard(&self.own_place(options, name));
        }
        self.discard_recognised(options);
    }

    /// The same for outputs that are off, or not known to be on. There a `junit.xml` may be the project's own, and stays.
    pub fn discard_recognised(&mut self, options: &Output) {
        let places = files(options).map(|(_, name)| self.own_place(options, name));
        for place in places.into_iter().chain([self.own_runs_place(options)]) {
            if place.holds_our_output() {
                self.disk.discard(&place);
            }
        }
    }

    /// For a run that was stopped before it had anything to report.
    pub fn abandon(&mut self, options: &Output) {
        self.begin(options);
        self.discard_earlier(options);
        self.post(options, Standing::Failed);
        let others = self.meet_others(options);
        self.share_worst(options, Standing::Failed, &others);
        self.finish();
    }

    /// `is_last` ends the stream, too. The report is told which file has the output of our own runs.
    pub fn write(&mut self, options: &Output, report: &mut Report, language: Language, is_last: bool) {
        let mut others = self.meet_others(options);
        report.own_runs_file = self.write_own_runs(options, report);
        let report = &*report;
        let json = options.json.then(|| (&options.json_file, json::text(report, options.pretty)));
        let junit = options.junit.then(|| (&options.junit_file, junit::junit(report, options.junit_cases)));
        let html = options.html.then(|| (&options.html_file, html::html(report, language)));
        let ending = if is_last && options.ndjson { json::session_end(report) } else { String::new() };
        for _ in 0..MOST_ROUNDS {
            let reports = [&json, &junit, &html].into_iter().flatten();
            let seals = reports.map(|(name, text)| self.write_report(options, name, text)).collect();
            if let Some(writing) = &mut self.writing {
                writing.seals = seals;
            }
            self.write_stream(options, &ending);
            self.post(options, Standing::of(report));
            self.share_worst(options, Standing::of(report), &others);
            let before = std::mem::replace(&mut others, self.meet_others(options));
            if before == others {
                break;
            }
        }
    }

    /// The file's name, if it was written.
    fn write_own_runs(&mut self, options: &Output, report: &Report) -> Option<String> {
        let (text, place) = (report.own_runs_output.as_ref()?, self.own_runs_place(options));
        names(options).next()?;
        self.disk.replace(&place, text.as_bytes())?;
        Some(place.path.file_name()?.to_string_lossy().into_owned())
    }

    fn write_report(&mut self, options: &Output, name: &str, text: &str) -> (PathBuf, Option<Seal>) {
        let place = self.own_place(options, name);
        self.disk.replace(&place, text.as_bytes());
        let seal = Seal::of(&place.path);
        (place.path, seal)
    }

    /// Whether something else has been put in the place of a report. One that was only removed passes for nothing.
    pub fn has_foreign_report(&self) -> bool {
        let mut seals = self.writing.iter().flat_map(|writing| &writing.seals);
        seals.any(|(path, seal)| Seal::of(path).is_some_and(|found| Some(found) != *seal))
    }

    fn seat(&self) -> Option<&Seat> {
        self.writing.as_ref()?.seat.as_ref()
    }

    fn post(&self, options: &Output, standing: Standing) {
        if let Some(seat) = self.seat() {
            let _ = seat.post(standing, shared_names(options).cloned().collect());
        }
    }

    /// The runs that want one of our names. From the first of them on, our files have the session's id in theirs.
    fn meet_others(&mut self, options: &Output) -> Vec<Notice> {
        let mut others = self.seat().map(Seat::others).unwrap_or_default();
        others.retain(|other| shared_names(options).any(|name| other.names.contains(name)));
        if !others.is_empty()
            && let Some(writing) = &mut self.writing
            && let Some(name) = shared_names(options).next()
        {
            writing.overlaps = true;
            self.disk.warn(&format_args!(
                "another run is writing to {} at the same time: {name} is the worst run's, and this one's is {}",
                options.dir,
                name_with_id(name, &self.id),
            ));
        }
        others
    }

    /// Each shared name gets the file of the worst run, or none if that run has none of its own yet.
    fn share_worst(&mut self, options: &Output, standing: Standing, others: &[Notice]) {
        if !self.writing.as_ref().is_some_and(|writing| writing.overlaps) {
            return;
        }
        for name in shared_names(options) {
            let worse = others.iter().filter(|other| other.standing > standing && other.names.contains(name));
            let worst = worse.max_by_key(|other| other.standing).map_or(&self.id, |other| &other.session);
            self.disk.copy(&self.place(options, &name_with_id(name, worst)), &self.place(options, name));
        }
    }

    pub fn is_streaming(&self) -> bool {
        self.stream.as_ref().is_some_and(Stream::is_working)
    }

    /// Whether the next line starts the stream, which should then get the earlier events first.
    pub fn starts_stream(&self) -> bool {
        self.stream.is_none()
    }

    pub fn push_line(&mut self, line: &str) {
        self.stream.get_or_insert_with(Stream::new).push(line);
    }

    /// The events that it missed would be a hole in it.
    pub fn forget_stream(&mut self) {
        self.stream = None;
    }

    /// Makes new lines visible to `tail -f`.
    pub fn flush(&mut self, options: &Output) {
        let place = self.own_place(options, &options.ndjson_file);
        if self.is_writing() && self.stream.as_ref().is_some_and(|stream| stream.is_behind(&place)) {
            self.write_stream(options, "");
        }
    }

    fn write_stream(&mut self, options: &Output, ending: &str) {
        if options.ndjson {
            let place = self.own_place(options, &options.ndjson_file);
            self.stream.get_or_insert_with(Stream::new).write(&mut self.disk, &place, ending);
        }
    }

    pub fn sync(&mut self) {
        if let Some(stream) = &mut self.stream {
            stream.sync(&mut self.disk);
        }
    }
}
