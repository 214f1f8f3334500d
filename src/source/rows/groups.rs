//! The fast way: groups of whole rows, decoded and parsed on worker threads.

use std::io::{self, Read};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::thread::Scope;

use parking_lot::Mutex;
use zstd::zstd_safe::{DCtx, find_frame_compressed_size};

use super::input::Input;
use super::lines::Line;
use super::{Parse, Storage};

const GROUP_BYTES: usize = 256 << 10;
/// A group that decodes to more than this, or to more rows, is left to the way that streams.
const MAX_DECODED_BYTES: usize = 4 << 20;
const MAX_ROWS: usize = 16 << 10;

/// Takes the next run of whole frames or whole lines, if one fits a group.
pub fn next(input: &mut Input<impl Read>, storage: Storage) -> io::Result<Option<Vec<u8>>> {
    let window = input.peek(GROUP_BYTES)?;
    let mut length = 0;
    match storage {
        Storage::Plain => length = memchr::memrchr(b'\n', window).map_or(0, |end| end + 1),
        Storage::Zstd => {
            while length < window.len()
                && let Ok(size) = find_frame_compressed_size(&window[length..])
            {
                length += size;
            }
        }
    }
    Ok((length > 0).then(|| input.take(length)))
}

type Rows<T> = Option<Vec<Line<T>>>;
type Order<T> = (Arc<Vec<u8>>, Sender<Rows<T>>);

struct Decoder<'a, T> {
    storage: Storage,
    parse: Parse<'a, T>,
    context: Option<DCtx<'static>>,
    decoded: Vec<u8>,
}

impl<'a, T> Decoder<'a, T> {
    fn new(storage: Storage, parse: Parse<'a, T>) -> Self {
        Self { storage, parse, context: None, decoded: Vec::new() }
    }

    fn rows(&mut self, group: &[u8]) -> Rows<T> {
        let text = match self.storage {
            Storage::Plain => group,
            Storage::Zstd => {
                self.decoded.clear();
                self.decoded.reserve_exact(MAX_DECODED_BYTES);
                self.context.get_or_insert_with(DCtx::create).decompress(&mut self.decoded, group).ok()?;
                &self.decoded
            }
        };
        let ends: Vec<_> = memchr::memchr_iter(b'\n', text).take(MAX_ROWS + 1).collect();
        if ends.len() > MAX_ROWS || text.last().is_some_and(|last| *last != b'\n') {
            return None;
        }
        let (mut rows, mut start) = (Vec::with_capacity(ends.len()), 0);
        for end in ends {
            rows.push(Line::parse(&text[start..end], self.parse));
            start = end + 1;
        }
        Some(rows)
    }
}

pub struct Workers<'scope, 'env, T> {
    scope: &'scope Scope<'scope, 'env>,
    threads: usize,
    started_groups: usize,
    orders: Option<Sender<Order<T>>>,
    own: Decoder<'env, T>,
}

impl<'scope, 'env, T: Send + 'env> Workers<'scope, 'env, T> {
    pub fn new(scope: &'scope Scope<'scope, 'env>, threads: usize, storage: Storage, parse: Parse<'env, T>) -> Self {
        Self { scope, threads, started_groups: 0, orders: None, own: Decoder::new(storage, parse) }
    }

    pub fn read_ahead(&self) -> usize {
        if self.threads > 1 { self.threads * 2 } else { 1 }
    }

    /// `None` leaves the group to the calling thread, so a log of one group starts no thread.
    pub fn start(&mut self, group: Arc<Vec<u8>>) -> Option<Receiver<Rows<T>>> {
        self.started_groups += 1;
        if self.threads < 2 || self.started_groups == 1 {
            return None;
        }
        if self.orders.is_none() {
            self.orders = Some(self.spawn());
        }
        let (reply, rows) = channel();
        self.orders.as_ref()?.send((group, reply)).ok()?;
        Some(rows)
    }

    /// The group's rows, or `None` if it is irregular.
    pub fn finish(&mut self, job: Option<Receiver<Rows<T>>>, group: &[u8]) -> Rows<T> {
        job.and_then(|rows| rows.recv().ok()).unwrap_or_else(|| self.own.rows(group))
    }

    fn spawn(&self) -> Sender<Order<T>> {
        let (orders, queue) = channel::<Order<T>>();
        let queue = Arc::new(Mutex::new(queue));
        for _ in 0..self.threads {
            let (queue, storage, parse) = (queue.clone(), self.own.storage, self.own.parse);
            // Where no thread can start, the queue closes and the caller decodes every group itself.
            let _ = std::thread::Builder::new().spawn_scoped(self.scope, move || {
                let mut decoder = Decoder::new(storage, parse);
                let next_order = || queue.lock().recv().ok();
                while let Some((group, reply)) = next_order() {
                    let _ = reply.send(decoder.rows(&group));
                }
            });
        }
        orders
    }
}
