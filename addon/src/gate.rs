//! The two places where the host waits for us: around a tool call, and before a turn ends.

use napi::bindgen_prelude::{Env, Object, Result};
use napi_derive::napi;

use super::capture::CaptureManager;
use super::{Reply, promise};
use dsh_inquest::capture::{Sessions, Wait, guarded};

/// A look has a thread of its own, so that other sessions go on meanwhile. The call goes on even if there is none to be had.
fn pass_in_background(wait: Wait, reply: Reply) {
    fn pass((wait, reply): (Wait, Reply)) {
        reply(guarded(|| if wait.pass() { "looked".into() } else { String::new() }));
    }
    let (hand_over, handed) = std::sync::mpsc::channel();
    match std::thread::Builder::new().spawn(move || handed.into_iter().for_each(pass)) {
        Ok(_) => drop(hand_over.send((wait, reply))),
        Err(_) => pass((wait, reply)),
    }
}

impl CaptureManager {
    /// The answer is empty if no look was taken.
    fn wait<'env>(
        &self,
        env: &'env Env,
        ask: impl FnOnce(&mut Sessions) -> Option<Wait> + Send + 'static,
    ) -> Result<Object<'env>> {
        let (promise, reply) = promise(env)?;
        self.0.inspect(move |sessions| match guarded(|| ask(sessions)) {
            Ok(Some(wait)) if !wait.is_over() => pass_in_background(wait, reply),
            other => reply(other.map(|_| String::new())),
        });
        Ok(promise)
    }
}

#[napi]
impl CaptureManager {
    #[napi(catch_unwind)]
    pub fn watches(&self, serves_web: bool) -> bool {
        self.0.watches(serves_web)
    }

    /// Resolves to a text that is not empty if the call runs a check, and `afterCheck` is to follow it.
    #[napi(catch_unwind, ts_return_type = "Promise<string>")]
    pub fn before_call<'env>(
        &self,
        env: &'env Env,
        handle: u32,
        call: String,
        command: Option<String>,
    ) -> Result<Object<'env>> {
        self.wait(env, move |sessions| sessions.before_call(handle, call, command.as_deref()))
    }

    #[napi(catch_unwind, ts_return_type = "Promise<unknown>")]
    pub fn after_check<'env>(&self, env: &'env Env, handle: u32) -> Result<Object<'env>> {
        self.wait(env, move |sessions| sessions.after_check(handle))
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
