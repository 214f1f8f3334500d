//! `events.ndjson`. Its lines are kept out of the agent's reach, and the file is a copy that can be made again.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};

use tempfile::SpooledTempFile;

use super::disk::{Disk, Place, Seal};

/// More goes to a temporary file that has no name.
const BYTES_IN_MEMORY: usize = 1 << 20;

pub struct Stream {
    /// An error stays: a stream with a hole in it would pass for whole.
    lines: io::Result<SpooledTempFile>,
    bytes: u64,
    file: OnDisk,
    unsynced: Option<File>,
}

enum OnDisk {
    NotYet,
    /// The first `bytes` of the lines, and perhaps an ending after them.
    Written {
        place: Place,
        bytes: u64,
        seal: Option<Seal>,
    },
    Failed,
}

impl Stream {
    pub fn new() -> Self {
        Self { lines: Ok(SpooledTempFile::new(BYTES_IN_MEMORY)), bytes: 0, file: OnDisk::NotYet, unsynced: None }
    }

    pub fn is_working(&self) -> bool {
        !matches!(self.file, OnDisk::Failed)
    }

    pub fn push(&mut self, line: &str) {
        self.bytes += line.len() as u64;
        if let Ok(lines) = &mut self.lines
            && let Err(error) = lines.write_all(line.as_bytes())
        {
            self.lines = Err(io::Error::other(format!("its copy in the temporary folder failed: {}", error.kind())));
        }
    }

    /// Whether the file has to be written between two reports. One that was removed stays away until the next
    /// report, since `git stash pop` fails if a stashed file is back.
    pub fn is_behind(&self, at: &Place) -> bool {
        match &self.file {
            OnDisk::NotYet => true,
            OnDisk::Written { place, bytes, seal } => {
                place != at || Seal::of(&at.path).is_some_and(|found| Some(found) != *seal || *bytes < self.bytes)
            }
            OnDisk::Failed => false,
        }
    }

    /// Makes the file hold every line and then `ending`, which the next write takes off again.
    pub fn write(&mut self, disk: &mut Disk, place: &Place, ending: &str) {
        self.unsynced = self.try_write(disk, place, ending).unwrap_or_else(|error| {
            disk.discard(place);
            disk.complain(place, &error);
            None
        });
        self.file = match self.unsynced {
            Some(_) => OnDisk::Written { place: place.clone(), bytes: self.bytes, seal: Seal::of(&place.path) },
            None => OnDisk::Failed,
        };
    }

    fn try_write(&mut self, disk: &mut Disk, at: &Place, ending: &str) -> io::Result<Option<File>> {
        disk.clear_way_to(at)?;
        let lines = self.lines.as_mut().map_err(|error| io::Error::other(error.to_string()))?;
        let intact = match &self.file {
            OnDisk::Written { place, bytes, seal: seal @ Some(_) } if place == at && Seal::of(&at.path) == *seal => {
                Some(*bytes)
            }
            OnDisk::Written { .. } | OnDisk::NotYet | OnDisk::Failed => None,
        };
        lines.seek(SeekFrom::Start(intact.unwrap_or(0)))?;
        let missing = Read::by_ref(lines).chain(ending.as_bytes());
        let file = match intact {
            Some(bytes) => append(at, bytes, missing).map(Some),
            None => Ok(disk.replace(at, missing)),
        };
        lines.seek(SeekFrom::End(0))?;
        file
    }

    pub fn sync(&mut self, disk: &mut Disk) {
        if let (Some(file), OnDisk::Written { place, .. }) = (self.unsynced.take(), &self.file)
            && let Err(error) = file.sync_data()
        {
            disk.complain(place, &error);
        }
    }
}

fn append(place: &Place, after: u64, mut content: impl Read) -> io::Result<File> {
    let mut file = File::options().write(true).open(&place.path)?;
    file.set_len(after)?;
    file.seek(SeekFrom::End(0))?;
    io::copy(&mut content, &mut file)?;
    Ok(file)
}
