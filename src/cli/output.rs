//! Where a result goes: standard output, or the file that `--out` names.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use tempfile::TempPath;

use super::CliError;

pub struct Output {
    name: String,
    writer: BufWriter<Box<dyn Write>>,
    /// A regular file is replaced only once all is written, so a failure leaves the old one.
    replacement: Option<(TempPath, PathBuf)>,
    error: Option<io::Error>,
}

impl Output {
    pub fn open(path: Option<&Path>) -> Result<Self, CliError> {
        let path = path.filter(|path| *path != Path::new("-"));
        let name = path.map_or("standard output".into(), |path| path.display().to_string());
        let (writer, replacement) =
            Self::writer(path).map_err(|error| CliError::Write { name: name.clone(), error })?;
        Ok(Self { name, writer: BufWriter::with_capacity(64 << 10, writer), replacement, error: None })
    }

    #[expect(clippy::type_complexity, reason = "the two fields that it fills")]
    fn writer(path: Option<&Path>) -> io::Result<(Box<dyn Write>, Option<(TempPath, PathBuf)>)> {
        let Some(path) = path else { return Ok((Box::new(io::stdout()), None)) };
        // A device, a pipe or a link is written through.
        if path.symlink_metadata().is_ok_and(|existing| !existing.is_file()) {
            return Ok((Box::new(File::create(path)?), None));
        }
        path.parent().map(fs::create_dir_all).transpose()?;
        let (file, temporary) = crate::files::replacement_for(path)?.into_parts();
        Ok((Box::new(file), Some((temporary, path.to_owned()))))
    }

    /// The first error is kept for [`Self::finish`].
    pub fn write(&mut self, text: &str) {
        if self.error.is_none() {
            self.error = self.writer.write_all(text.as_bytes()).err();
        }
    }

    /// A closed pipe is a normal end.
    pub fn finish(mut self) -> Result<(), CliError> {
        let flushed = self.error.take().map_or_else(|| self.writer.flush(), Err);
        drop(self.writer);
        match flushed.and_then(|()| self.replacement.map_or(Ok(()), |(temporary, path)| Ok(temporary.persist(path)?))) {
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(CliError::Write { name: self.name, error }),
            _ => Ok(()),
        }
    }
}
