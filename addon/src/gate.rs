//! The places where the host waits for us: around a tool call, for our own runs, and before a turn ends.

use napi::bindgen_prelude::{Env, Object, Result};
use napi_derive::napi;
use serde_json::json;

use super::capture::CaptureManager;
use super::{Reply, promise};
use dsh_inquest::capture::{Sessions, Watcher, guarded};

type Work = Box<dyn FnOnce() -> String + Send>;

/// The engine works on a thread of its own, so that other sessions go on meanwhile. The call goes on even if there is none to be had.
fn work_in_background(work: Work, reply: Reply) {
    fn finish((work, reply): (Work, Reply)) {
        reply(guarded(work));
    }
    let (hand_over, handed) = std::sync::mpsc::channel();
    match std::thread::Builder::new().spawn(move || handed.into_iter().for_each(finish)) {
        Ok(_) => drop(hand_over.send((work, reply))),
        Err(_) => finish((work, reply)),
    }
}

fn parsed<T: serde::de::DeserializeOwned>(text: &str) -> Result<T> {
    serde_json::from_str(text).map_err(|error| napi::Error::from_reason(error.to_string()))
}

impl CaptureManager {
    /// The answer is empty if there is no work.
    fn wait<'env>(
        &self,
        env: &'env Env,
        ask: impl FnOnce(&mut Sessions) -> Option<Work> + Send + 'static,
    ) -> Result<Object<'env>> {
        let (promise, reply) = promise(env)?;
        self.0.inspect(move |sessions| match guarded(|| ask(sessions)) {
            Ok(Some(work)) => work_in_background(work, reply),
            other => reply(other.map(|_| String::new())),
        });
        Ok(promise)
    }

    fn with_watcher<'env>(
        &self,
        env: &'env Env,
        handle: u32,
        work: impl FnOnce(&Watcher) -> Option<String> + Send + 'static,
    ) -> Result<Object<'env>> {
        self.wait(env, move |sessions| {
            let watcher = sessions.watcher(handle)?;
            Some(Box::new(move || work(&watcher).unwrap_or_default()))
        })
    }
}

#[napi]
impl CaptureManager {
    #[napi(catch_unwind)]
    pub fn watches(&self, serves_web: bool) -> bool {
        self.0.watches(serves_web)
    }

    #[napi(catch_unwind)]
    pub fn verifies(&self) -> bool {
        self.0.options().gate.verify
    }

    /// Resolves to a ticket for `nextJob` and `afterCall`, which is empty if the call cannot write.
    #[napi(catch_unwind, ts_return_type = "Promise<string>")]
    pub fn before_call<'env>(
        &self,
        env: &'env Env,
        handle: u32,
        id: String,
        tool: String,
        command: Option<String>,
    ) -> Result<Object<'env>> {
        self.wait(env, move |sessions| {
            let (watcher, call) = sessions.before_call(handle, id, &tool, command.as_deref())?;
            Some(Box::new(move || {
                let ticket = json!(call).to_string();
                watcher.look_before(call);
                ticket
            }))
        })
    }

    #[napi(catch_unwind, ts_return_type = "Promise<unknown>")]
    pub fn after_call<'env>(&self, env: &'env Env, handle: u32, ticket: String) -> Result<Object<'env>> {
        let call = parsed(&ticket)?;
        self.with_watcher(env, handle, move |watcher| {
            watcher.look_after(call);
            None
        })
    }

    /// Resolves to the JSON of a command to run before that call, or with no ticket at a stop. It is empty if there is none.
    #[napi(catch_unwind, ts_return_type = "Promise<string>")]
    pub fn next_job<'env>(&self, env: &'env Env, handle: u32, ticket: Option<String>) -> Result<Object<'env>> {
        let call = ticket.as_deref().map(parsed).transpose()?;
        self.with_watcher(env, handle, move |watcher| serde_json::to_string(&watcher.next_run(call)?).ok())
    }

    #[napi(catch_unwind, ts_return_type = "Promise<unknown>")]
    pub fn end_job<'env>(&self, env: &'env Env, handle: u32, ended: String) -> Result<Object<'env>> {
        let ended = parsed(&ended)?;
        self.with_watcher(env, handle, move |watcher| {
            watcher.end_run(ended);
            None
        })
    }

    #[napi(catch_unwind)]
    pub fn sends_back(&self) -> bool {
        self.0.options().gate.send_back > 0
    }

    /// Resolves to the message for the agent, which is empty if it may stop.
    #[napi(catch_unwind, ts_return_type = "Promise<string>")]
    pub fn send_back<'env>(&self, env: &'env Env, handle: u32, preference: Option<String>) -> Result<Object<'env>> {
        let language = self.language_for(preference);
        self.ask(env, move |sessions| Ok(sessions.send_back(handle, language).unwrap_or_default()))
    }
}
