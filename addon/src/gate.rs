//! The places where the host waits for us: around a tool call, for our own runs, and before a turn ends.

use napi::bindgen_prelude::{Env, Object, Result};
use napi_derive::napi;
use serde_json::json;

use super::capture::CaptureManager;
use super::{Reply, promise, yes_or_empty};
use dsh_inquest::capture::{self, Sessions, Watcher, guarded, locator};

#[napi]
pub const GATE_HINT: &str = capture::GATE_HINT;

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
    pub fn has_own_gate(&self, cwd: Option<String>, session: String, root: Option<String>) -> bool {
        capture::has_own_gate(cwd.as_deref(), &session, &locator(root).store)
    }

    #[napi(catch_unwind)]
    pub fn refuse_gate(&self, cause: String) {
        self.0.run(move |sessions| sessions.refuse_gate(cause));
    }

    #[napi(catch_unwind)]
    pub fn gate_notice(&self, session: String, root: Option<String>, preference: Option<String>) -> Option<String> {
        capture::gate_notice(&locator(root).store, &session, self.language_for(preference))
    }

    #[napi(catch_unwind, ts_return_type = "Promise<string>")]
    pub fn gate_command<'env>(
        &self,
        env: &'env Env,
        handle: u32,
        input: String,
        preference: Option<String>,
    ) -> Result<Object<'env>> {
        let language = self.language_for(preference);
        self.ask(env, move |sessions| {
            sessions.gate_command(handle, &input, language).map_err(|error| error.to_string())
        })
    }

    #[napi(catch_unwind)]
    pub fn may_write(&self, tool: String, command: Option<String>) -> bool {
        capture::may_write(&tool, command.as_deref())
    }

    /// Resolves to the JSON of the `call`, for `nextJob` and `afterCall`, and of whether the gate `verifies`. It is empty if the call needs no look.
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
                let ticket = json!({"call": call, "verifies": watcher.verifies()}).to_string();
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

    /// Resolves to a text that is empty if this stop has no runs of ours.
    #[napi(catch_unwind, ts_return_type = "Promise<string>")]
    pub fn before_stop<'env>(&self, env: &'env Env, handle: u32) -> Result<Object<'env>> {
        self.wait(env, move |sessions| {
            let watcher = sessions.before_stop(handle).filter(|watcher| watcher.verifies())?;
            Some(Box::new(move || yes_or_empty(watcher.has_runs_at_stop())))
        })
    }

    /// Resolves to the JSON of a command to run on that occasion. It is empty if there is none.
    #[napi(catch_unwind, ts_return_type = "Promise<string>")]
    pub fn next_job<'env>(&self, env: &'env Env, handle: u32, occasion: String) -> Result<Object<'env>> {
        let occasion = parsed(&occasion)?;
        self.with_watcher(env, handle, move |watcher| serde_json::to_string(&watcher.next_run(occasion)?).ok())
    }

    #[napi(catch_unwind, ts_return_type = "Promise<unknown>")]
    pub fn end_job<'env>(&self, env: &'env Env, handle: u32, ended: String) -> Result<Object<'env>> {
        let ended = parsed(&ended)?;
        self.with_watcher(env, handle, move |watcher| {
            watcher.end_run(ended);
            None
        })
    }

    /// Resolves to the message for the agent, which is empty if it may stop.
    #[napi(catch_unwind, ts_return_type = "Promise<string>")]
    pub fn send_back<'env>(&self, env: &'env Env, handle: u32, preference: Option<String>) -> Result<Object<'env>> {
        let language = self.language_for(preference);
        let (promise, reply) = promise(env)?;
        self.0.inspect(move |sessions| reply(guarded(|| sessions.send_back(handle, language).unwrap_or_default())));
        Ok(promise)
    }
}
