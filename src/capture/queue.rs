//! The queue between the host's thread and ours. No panic leaves it.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use parking_lot::{Condvar, Mutex};

use super::{Handle, Sessions};

/// Waking a thread costs more than all else that the host's thread does for an event, so most wait for company.
const EVENTS_PER_WAKE: usize = 128;

type Job = Box<dyn FnOnce(&mut Sessions) + Send>;

enum Message {
    Event { handle: Handle, json: String, is_live: bool },
    Job(Job),
    Stop,
}

#[derive(Default)]
struct Shared {
    messages: Mutex<Vec<Message>>,
    arrived: Condvar,
}

pub struct Queue {
    shared: Arc<Shared>,
    /// Where no thread could be started, the work is done on the caller's.
    unthreaded: Option<Arc<Mutex<Sessions>>>,
}

/// Turns a panic into an error. The panic hook has already said where it was.
pub fn guarded<T>(work: impl FnOnce() -> T) -> Result<T, String> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|_| "dsh-inquest failed internally; stderr says where".to_owned())
}

impl Queue {
    pub fn start(sessions: Sessions) -> Self {
        let (shared, sessions) = (Arc::new(Shared::default()), Arc::new(Mutex::new(sessions)));
        let (inbox, own) = (shared.clone(), sessions.clone());
        let serve = move || {
            let mut batch = Vec::new();
            loop {
                let mut messages = inbox.messages.lock();
                inbox.arrived.wait_while(&mut messages, |messages| messages.is_empty());
                std::mem::swap(&mut *messages, &mut batch);
                drop(messages);
                if !handle_all(&mut own.lock(), batch.drain(..)) {
                    return;
                }
            }
        };
        let thread = std::thread::Builder::new().name("dsh-inquest".into()).spawn(serve);
        Self { shared, unthreaded: thread.is_err().then_some(sessions) }
    }

    pub fn push_event(&self, handle: Handle, json: String, is_live: bool, can_wait: bool) {
        self.push(Message::Event { handle, json, is_live }, can_wait);
    }

    pub fn push_job(&self, job: Job) {
        self.push(Message::Job(job), false);
    }

    fn push(&self, message: Message, can_wait: bool) {
        if let Some(sessions) = &self.unthreaded {
            handle_all(&mut sessions.lock(), [message]);
            return;
        }
        let mut messages = self.shared.messages.lock();
        messages.push(message);
        let wakes = !can_wait || messages.len() >= EVENTS_PER_WAKE;
        drop(messages);
        if wakes {
            self.shared.arrived.notify_one();
        }
    }
}

impl Drop for Queue {
    fn drop(&mut self) {
        self.push(Message::Stop, false);
    }
}

/// Returns whether to go on.
fn handle_all(sessions: &mut Sessions, messages: impl IntoIterator<Item = Message>) -> bool {
    for message in messages {
        match message {
            Message::Event { handle, json, is_live } => {
                if guarded(|| sessions.observe(handle, &json, is_live)).is_err() {
                    let _ = guarded(|| sessions.lose_event(handle));
                }
            }
            Message::Job(job) => drop(guarded(|| job(sessions))),
            Message::Stop => return false,
        }
    }
    let _ = guarded(|| sessions.write_due());
    true
}
