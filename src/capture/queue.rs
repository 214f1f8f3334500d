//! The queue between the host's thread and ours. No panic leaves it.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::Instant;

use parking_lot::{Condvar, Mutex};

use super::{Handle, Sessions};

/// Waking a thread costs more than all else that the host's thread does for an event, so most wait for company.
const EVENTS_PER_WAKE: usize = 128;

type Job = Box<dyn FnOnce(&mut Sessions) + Send>;

enum Message {
    Event { handle: Handle, json: String, is_live: bool },
    Job(Job),
}

#[derive(Clone, Copy, PartialEq)]
enum Thread {
    Serving,
    /// It ends once the queue is empty.
    Retiring,
    /// It has ended or could not be started, and the work is done on the caller's.
    Gone,
}

struct Inbox {
    messages: Vec<Message>,
    thread: Thread,
}

struct Shared {
    inbox: Mutex<Inbox>,
    arrived: Condvar,
    sessions: Mutex<Sessions>,
}

pub struct Queue {
    shared: Arc<Shared>,
}

/// Turns a panic into an error. The panic hook has already said where it was.
pub fn guarded<T>(work: impl FnOnce() -> T) -> Result<T, String> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|_| "dsh-inquest failed internally; stderr says where".to_owned())
}

impl Queue {
    pub fn start(sessions: Sessions) -> Self {
        let shared = Arc::new(Shared {
            inbox: Mutex::new(Inbox { messages: Vec::new(), thread: Thread::Serving }),
            arrived: Condvar::new(),
            sessions: Mutex::new(sessions),
        });
        let served = shared.clone();
        if std::thread::Builder::new().name("dsh-inquest".into()).spawn(move || served.serve()).is_err() {
            shared.inbox.lock().thread = Thread::Gone;
        }
        Self { shared }
    }

    pub fn push_event(&self, handle: Handle, json: String, is_live: bool, can_wait: bool) {
        self.push(Message::Event { handle, json, is_live }, can_wait);
    }

    pub fn push_job(&self, job: Job) {
        self.push(Message::Job(job), false);
    }

    fn push(&self, message: Message, can_wait: bool) {
        let mut inbox = self.shared.inbox.lock();
        if inbox.thread == Thread::Gone {
            drop(inbox);
            handle_all(&mut self.shared.sessions.lock(), [message]);
            return;
        }
        inbox.messages.push(message);
        let wakes = !can_wait || inbox.messages.len() >= EVENTS_PER_WAKE;
        drop(inbox);
        if wakes {
            self.wake();
        }
    }

    pub fn wake(&self) {
        self.shared.arrived.notify_one();
    }

    /// The queue itself is dropped only when JavaScript collects its owner, which may be never.
    pub fn retire_thread(&self) {
        let mut inbox = self.shared.inbox.lock();
        if inbox.thread == Thread::Serving {
            inbox.thread = Thread::Retiring;
        }
        self.wake();
    }
}

impl Drop for Queue {
    fn drop(&mut self) {
        self.retire_thread();
    }
}

impl Shared {
    fn serve(&self) {
        let (mut batch, mut next_write) = (Vec::new(), None);
        loop {
            let mut inbox = self.inbox.lock();
            let has_no_work = |inbox: &mut Inbox| inbox.messages.is_empty() && inbox.thread == Thread::Serving;
            match next_write {
                Some(time) => drop(self.arrived.wait_while_until(&mut inbox, has_no_work, time)),
                None => self.arrived.wait_while(&mut inbox, has_no_work),
            }
            if inbox.messages.is_empty() && inbox.thread == Thread::Retiring {
                inbox.thread = Thread::Gone;
                return;
            }
            std::mem::swap(&mut inbox.messages, &mut batch);
            drop(inbox);
            next_write = handle_all(&mut self.sessions.lock(), batch.drain(..));
        }
    }
}

/// Returns when a report that was put off is due.
fn handle_all(sessions: &mut Sessions, messages: impl IntoIterator<Item = Message>) -> Option<Instant> {
    for message in messages {
        match message {
            Message::Event { handle, json, is_live } => {
                if guarded(|| sessions.observe(handle, &json, is_live)).is_err() {
                    let _ = guarded(|| sessions.lose_event(handle));
                }
            }
            Message::Job(job) => drop(guarded(|| job(sessions))),
        }
    }
    guarded(|| sessions.write_due()).ok().flatten()
}
