//! An input file, known by its content whatever its name.

use std::cell::OnceCell;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;

use super::foreign::FOREIGN;
use super::rows::{self, Parse, Sink, Storage};
use super::{SOURCES, Sample, Source, array, dsh};

const HEAD_BYTES: u64 = 64 << 10;
const REPORT_HEAD_BYTES: u64 = 4 << 10;
const FIRST_LINES_BYTES: u64 = 1 << 20;

#[derive(Clone, Copy)]
pub enum Content {
    Log(&'static dyn Source),
    Report,
    EventStream,
}

#[derive(Clone, Copy)]
struct Kind {
    content: Content,
    /// Its rows are the elements of one JSON array, and not lines.
    is_array: bool,
}

pub struct InputFile {
    file: File,
    storage: Storage,
    kind: OnceCell<Kind>,
}

impl InputFile {
    pub fn open(path: &Path) -> io::Result<Self> {
        let file = File::open(path)?;
        if file.metadata()?.is_file() { Self::of(file) } else { Self::spool(file) }
    }

    /// A pipe goes through a temporary file, since a fork's log is read twice.
    pub fn spool(mut pipe: impl Read) -> io::Result<Self> {
        let mut file = tempfile::tempfile()?;
        io::copy(&mut pipe, &mut file)?;
        file.rewind()?;
        Self::of(file)
    }

    fn of(file: File) -> io::Result<Self> {
        let mut start = Vec::new();
        (&file).take(4).read_to_end(&mut start)?;
        Ok(Self {
            file,
            kind: OnceCell::new(),
            storage: if rows::starts_with_frame(&start) { Storage::Zstd } else { Storage::Plain },
        })
    }

    /// The whole text from its start, in UTF-8 whatever byte order mark it had. It ends at the first damage.
    pub fn text(&self) -> io::Result<Box<dyn Read + '_>> {
        (&self.file).rewind()?;
        Ok(match self.storage {
            Storage::Zstd => Box::new(zstd::Decoder::new(&self.file)?),
            Storage::Plain => {
                Box::new(DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(&self.file))
            }
        })
    }

    /// The size of the text, if that is known without reading it.
    pub fn plain_bytes(&self) -> Option<u64> {
        self.file.metadata().ok().filter(|_| self.storage == Storage::Plain).map(|found| found.len())
    }

    pub fn rows<T: Send>(&self, threads: usize, parse: Parse<T>, sink: Sink<T>) -> io::Result<()> {
        if self.is_array()? {
            return array::read(self.text()?, parse, sink);
        }
        (&self.file).rewind()?;
        if self.storage == Storage::Zstd {
            rows::read(&self.file, self.storage, threads, parse, sink)
        } else {
            rows::read(self.text()?, Storage::Plain, threads, parse, sink)
        }
    }

    /// The lines of the first megabyte that are not blank, decoding no more than is taken.
    pub fn first_lines(&self) -> impl Iterator<Item = String> {
        let block = if self.storage == Storage::Zstd { 512 } else { 8 << 10 };
        let lines = self.text().map(|text| BufReader::with_capacity(block, text.take(FIRST_LINES_BYTES)).lines());
        lines.into_iter().flatten().map_while(Result::ok).filter(|line| !line.trim().is_empty())
    }

    /// What cannot be told is read as a dsh log, whose reader names what is wrong with it.
    pub fn content(&self) -> io::Result<Content> {
        Ok(self.kind()?.content)
    }

    /// Stricter than [`Self::content`], for a folder that also holds other JSON, such as an audit's or a scan's.
    pub fn starts_like_report(&self) -> io::Result<bool> {
        let mut head = Vec::new();
        self.text()?.take(REPORT_HEAD_BYTES).read_to_end(&mut head)?;
        let head = String::from_utf8_lossy(&head);
        let sample = Sample::of(&head);
        // With sorted keys, the list of artifacts comes first.
        let has_sorted_keys =
            sample.has("artifacts") && (head.contains("\"references\"") || sample.has("events") || sample.has("audit"));
        Ok(has_sorted_keys || (sample.has("schema_version") && sample.has("plugin")))
    }

    pub fn is_array(&self) -> io::Result<bool> {
        Ok(self.kind()?.is_array)
    }

    fn kind(&self) -> io::Result<Kind> {
        let kind = self.kind.get().map_or_else(|| self.sniff(), |known| Ok(*known))?;
        Ok(*self.kind.get_or_init(|| kind))
    }

    fn sniff(&self) -> io::Result<Kind> {
        // A healthy log's first row tells, and the head would be a tenth of a short session to decode twice.
        if let Some(content) = self.first_lines().next().and_then(|line| content_of(&line)) {
            return Ok(Kind { content, is_array: false });
        }
        let mut head = Vec::new();
        // Damage here is reported, with its place, when the rows are read.
        let _ = self.text()?.take(HEAD_BYTES).read_to_end(&mut head);
        let head = String::from_utf8_lossy(&head);
        let head = head.trim_start();
        let unknown = Content::Log(&dsh::Dsh);
        if let Some(elements) = head.strip_prefix('[').filter(|elements| elements.trim_start().starts_with(['{', ']']))
        {
            let log = content_of(elements).filter(|content| matches!(content, Content::Log(_)));
            return Ok(Kind { content: log.unwrap_or(unknown), is_array: true });
        }
        let is_one_object = head.lines().next().is_some_and(|line| line.trim() == "{");
        let content = if is_one_object {
            log_of(&Sample::of(head)).unwrap_or(Content::Report)
        } else {
            head.lines().find_map(content_of).unwrap_or(unknown)
        };
        Ok(Kind { content, is_array: false })
    }
}

fn log_of(sample: &Sample) -> Option<Content> {
    foreign_log(sample).or_else(|| SOURCES.into_iter().find(|source| source.recognises(sample)).map(Content::Log))
}

fn foreign_log(sample: &Sample) -> Option<Content> {
    FOREIGN.iter().find(|source| source.recognises(sample)).map(|source| Content::Log(source))
}

fn content_of(text: &str) -> Option<Content> {
    let sample = Sample::of(text);
    if let Some(foreign) = foreign_log(&sample) {
        Some(foreign)
    } else if sample.has("kind") {
        Some(Content::EventStream)
    } else if sample.has("schema_version") || sample.has("artifacts") {
        Some(Content::Report)
    } else {
        log_of(&sample)
    }
}
