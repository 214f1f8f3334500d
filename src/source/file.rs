//! An input file, known by its content whatever its name.

use std::fs::File;
use std::io::{self, Read, Seek};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::rows::{self, Parse, Sink, Storage};

const HEAD_BYTES: u64 = 64 << 10;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Content {
    DshLog,
    ClaudeLog,
    CodexLog,
    EventArray,
    Report,
    EventStream,
}

pub struct InputFile {
    file: File,
    storage: Storage,
    content: std::cell::OnceCell<Content>,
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
            content: Default::default(),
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

    pub fn rows<T: Send>(&self, threads: usize, parse: Parse<T>, sink: Sink<T>) -> io::Result<()> {
        (&self.file).rewind()?;
        match self.storage {
            Storage::Zstd => rows::read(&self.file, Storage::Zstd, threads, parse, sink),
            Storage::Plain => rows::read(self.text()?, Storage::Plain, threads, parse, sink),
        }
    }

    /// The first line, decoding no more than it takes.
    pub fn first_line(&self) -> io::Result<String> {
        let mut lines = io::BufRead::lines(io::BufReader::with_capacity(512, self.text()?.take(HEAD_BYTES * 16)));
        lines.find(|line| !line.as_ref().is_ok_and(|line| line.trim().is_empty())).unwrap_or(Ok(String::new()))
    }

    /// What cannot be told is read as a dsh log, whose reader names what is wrong with it.
    pub fn content(&self) -> io::Result<Content> {
        let content = self.content.get().map_or_else(|| self.sniff(), |known| Ok(*known))?;
        Ok(*self.content.get_or_init(|| content))
    }

    fn sniff(&self) -> io::Result<Content> {
        // A healthy log's first row tells, and the head would be a tenth of a short session to decode twice.
        if let Some(content) = self.first_line().ok().and_then(|line| Keys::content_of(&line)) {
            return Ok(content);
        }
        let mut head = Vec::new();
        // Damage here is reported, with its place, when the rows are read.
        let _ = self.text()?.take(HEAD_BYTES).read_to_end(&mut head);
        let head = String::from_utf8_lossy(&head);
        let head = head.trim_start();
        if head.strip_prefix('[').is_some_and(|items| items.trim_start().starts_with(['{', ']'])) {
            return Ok(Content::EventArray);
        }
        let recognised = head.lines().find_map(Keys::content_of);
        let first_line = head.lines().next().unwrap_or_default();
        Ok(recognised.unwrap_or_else(|| match first_line.strip_prefix('{').map(str::trim) {
            Some(row) if row.contains(r#""type":"session_meta""#) => Content::CodexLog,
            Some(row) if row.starts_with(r#""parentUuid""#) => Content::ClaudeLog,
            Some(row) if row.starts_with(r#""seq""#) && row.contains(r#""kind""#) && !row.contains(r#""data""#) => {
                Content::EventStream
            }
            Some(row) if row.is_empty() || row.contains(r#""schema_version""#) || row.starts_with(r#""artifacts""#) => {
                Content::Report
            }
            _ => Content::DshLog,
        }))
    }
}

/// The keys that tell one kind of row from another.
#[derive(Deserialize)]
struct Keys {
    #[serde(rename = "type")]
    type_name: Option<String>,
    kind: Option<IgnoredAny>,
    schema_version: Option<IgnoredAny>,
    seq: Option<IgnoredAny>,
    payload: Option<IgnoredAny>,
    #[serde(rename = "sessionId")]
    session_id: Option<IgnoredAny>,
}

impl Keys {
    fn content_of(line: &str) -> Option<Content> {
        match serde_json::from_str(Some(line).filter(|line| line.starts_with('{'))?).ok()? {
            Self { type_name: Some(_), payload: Some(_), .. } => Some(Content::CodexLog),
            Self { type_name: Some(_), session_id: Some(_), .. } => Some(Content::ClaudeLog),
            Self { type_name: Some(name), .. }
                if matches!(name.as_str(), "user" | "assistant" | "summary" | "file-history-snapshot") =>
            {
                Some(Content::ClaudeLog)
            }
            Self { kind: Some(_), .. } => Some(Content::EventStream),
            Self { schema_version: Some(_), .. } => Some(Content::Report),
            Self { type_name: Some(name), seq, .. } if name == "session" || seq.is_some() => Some(Content::DshLog),
            _ => None,
        }
    }
}
