//! The content of files as the run found them. It lies in a file with no name, which the agent cannot reach and
//! which goes with this process.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, BufWriter, Read, Seek, SeekFrom, Write};

use parking_lot::Mutex;

use crate::model::source_files::is_test;

/// Past this, only tests are kept.
const MAX_BYTES: u64 = 1 << 30;
const BUFFER_BYTES: usize = 1 << 18;

/// Empty if no temporary file could be made or written. Git may then have the content.
pub struct Kept(Mutex<Option<Store>>);

struct Store {
    file: BufWriter<File>,
    end: u64,
    places: HashMap<u64, (u64, u32)>,
}

impl Kept {
    pub fn new() -> Self {
        let file = tempfile::tempfile().ok().map(|file| BufWriter::with_capacity(BUFFER_BYTES, file));
        Self(Mutex::new(file.map(|file| Store { file, end: 0, places: HashMap::new() })))
    }

    pub fn add(&self, path: &str, hash: u64, bytes: &[u8]) {
        let is_binary = bytes[..bytes.len().min(8000)].contains(&0);
        let is_full = self.0.lock().as_ref().is_some_and(|store| store.end > MAX_BYTES);
        if !(is_binary || is_full) || is_test(path) {
            self.add_needed(hash, bytes);
        }
    }

    /// Keeps it whatever it holds, since its file is known to have changed.
    pub fn add_needed(&self, hash: u64, bytes: &[u8]) {
        let mut guard = self.0.lock();
        let Some(store) = guard.as_mut().filter(|store| !store.places.contains_key(&hash)) else { return };
        store.places.insert(hash, (store.end, bytes.len() as u32));
        store.end += bytes.len() as u64;
        if store.file.write_all(bytes).is_err() {
            *guard = None;
        }
    }

    pub fn get(&self, hash: u64) -> Option<Vec<u8>> {
        let mut guard = self.0.lock();
        let store = guard.as_mut()?;
        let (start, length) = *store.places.get(&hash)?;
        let read = store.read(start, length);
        read.inspect_err(|_| *guard = None).ok()
    }
}

impl Store {
    fn read(&mut self, start: u64, length: u32) -> io::Result<Vec<u8>> {
        let mut bytes = vec![0; length as usize];
        self.file.seek(SeekFrom::Start(start))?;
        self.file.get_mut().read_exact(&mut bytes)?;
        self.file.seek(SeekFrom::End(0))?;
        Ok(bytes)
    }
}
