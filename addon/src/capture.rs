use std::sync::Arc;

use napi::bindgen_prelude::{Env, Object, Result};
use napi_derive::napi;
use parking_lot::Mutex;
use serde_json::Value;

use super::{Answer, in_background, parse, promise, refusal, yes_or_empty};
use dsh_inquest::analysis::Liveness;
use dsh_inquest::capture::{self, Opening, Sessions, guarded, locator};
use dsh_inquest::model::{Language, wire_name};
use dsh_inquest::report::Report;

#[napi]
pub struct CaptureManager(pub(super) capture::CaptureManager);

/// Collects the session's report, and then the baseline's if there is one, and renders them.
#[napi]
pub struct AuditRequest(capture::AuditRequest, Arc<Mutex<Vec<Report>>>);

impl From<capture::AuditRequest> for AuditRequest {
    fn from(request: capture::AuditRequest) -> Self {
        Self(request, Arc::default())
    }
}

#[napi]
impl AuditRequest {
    #[napi(getter)]
    pub fn session_id(&self) -> Option<String> {
        self.0.session_id.clone()
    }

    #[napi(getter)]
    pub fn compare_to(&self) -> Option<String> {
        self.0.compare_to.clone()
    }

    #[napi(getter)]
    pub fn lists_sessions(&self) -> bool {
        self.0.lists_sessions
    }

    #[napi(catch_unwind)]
    pub fn find_journals_beside(&mut self, root: Option<String>) {
        self.0.find_journals_beside(locator(root).store);
    }

    /// Resolves to a text that is empty if the host has to be asked.
    #[napi(catch_unwind, ts_return_type = "Promise<string>")]
    pub fn has_current_files<'env>(
        &self,
        env: &'env Env,
        id: Option<String>,
        root: Option<String>,
    ) -> Result<Object<'env>> {
        in_background(env, move || Ok(yes_or_empty(locator(root).store.has_current_files(id.as_deref()))))
    }

    #[napi(catch_unwind, ts_return_type = "Promise<string>")]
    pub fn list<'env>(&self, env: &'env Env, root: Option<String>) -> Result<Object<'env>> {
        let request = self.0.clone();
        in_background(env, move || Ok(request.list(&locator(root))))
    }

    #[napi(catch_unwind, ts_return_type = "Promise<string>")]
    pub fn whole_id<'env>(&self, env: &'env Env, id: String, root: Option<String>) -> Result<Object<'env>> {
        let request = self.0.clone();
        in_background(env, move || request.whole_id(&locator(root), &id))
    }

    #[napi(catch_unwind, ts_return_type = "Promise<string>")]
    pub fn add_stored<'env>(&self, env: &'env Env, id: String, root: Option<String>) -> Result<Object<'env>> {
        let (request, reports) = (self.0.clone(), self.1.clone());
        in_background(env, move || request.stored_report(&locator(root), &id).map(|report| collect(&reports, report)))
    }

    #[napi(catch_unwind, ts_return_type = "Promise<string>")]
    pub fn render<'env>(&self, env: &'env Env) -> Result<Object<'env>> {
        let (request, reports) = (self.0.clone(), std::mem::take(&mut *self.1.lock()));
        in_background(env, move || Ok(request.render(reports.first().ok_or("no session was read")?, reports.get(1))))
    }
}

fn collect(reports: &Mutex<Vec<Report>>, report: Report) -> String {
    reports.lock().push(report);
    String::new()
}

#[napi(object)]
pub struct SessionOpening {
    pub header: String,
    pub root: Option<u32>,
    pub first_seq: i64,
    pub is_announced: bool,
    pub serves_web: bool,
    pub has_shell: bool,
    pub store_root: Option<String>,
}

impl CaptureManager {
    /// Answers on the capture's thread, after every event that was observed so far.
    pub(super) fn ask<'env>(
        &self,
        env: &'env Env,
        work: impl FnOnce(&mut Sessions) -> Answer + Send + 'static,
    ) -> Result<Object<'env>> {
        let (promise, reply) = promise(env)?;
        self.0.run(move |sessions| reply(guarded(|| work(sessions)).flatten()));
        Ok(promise)
    }

    pub(super) fn language_for(&self, preference: Option<String>) -> Language {
        self.0.options().locale.language(preference.as_deref())
    }
}

#[napi]
impl CaptureManager {
    /// `config` and `environment` are JSON. Throws if the config is wrong.
    #[napi(constructor, catch_unwind)]
    pub fn new(config: String, environment: String, first_root: Option<String>) -> Result<Self> {
        let environment: std::collections::BTreeMap<String, String> = parse(&environment)?;
        capture::CaptureManager::new(parse(&config)?, environment, first_root).map(Self).map_err(refusal)
    }

    #[napi(catch_unwind)]
    pub fn follows_all(&self, serves_web: bool) -> bool {
        self.0.follows_all(serves_web)
    }

    #[napi(catch_unwind, ts_return_type = "'en' | 'zh'")]
    pub fn language(&self, preference: Option<String>) -> String {
        wire_name(&self.language_for(preference))
    }

    /// The tools' definitions, as JSON.
    #[napi(catch_unwind)]
    pub fn tools(&self) -> String {
        capture::definitions(self.0.options()).to_string()
    }

    #[napi(catch_unwind)]
    pub fn open(&mut self, opening: SessionOpening) -> u32 {
        let SessionOpening { header, root, first_seq, is_announced, serves_web, has_shell, store_root } = opening;
        self.0.open(Opening {
            header,
            root,
            first_seq: first_seq.unsigned_abs(),
            is_announced,
            serves_web,
            has_shell,
            store: locator(store_root).store,
        })
    }

    #[napi(catch_unwind)]
    pub fn observe(&self, handle: u32, event: String, is_live: bool) {
        self.0.observe(handle, event, is_live);
    }

    #[napi(catch_unwind)]
    pub fn note_missing(&self, handle: u32, name: String) {
        self.0.run(move |sessions| sessions.note_missing(handle, &name));
    }

    #[napi(catch_unwind)]
    pub fn catch_up(&self, handle: u32) {
        self.0.run(move |sessions| sessions.catch_up(handle));
    }

    #[napi(catch_unwind)]
    pub fn note_use(&mut self, handle: u32, is_busy: bool) {
        self.0.note_use(handle, is_busy);
    }

    /// The roots to release.
    #[napi(catch_unwind)]
    pub fn surplus(&self) -> Vec<u32> {
        self.0.surplus()
    }

    #[napi(catch_unwind)]
    pub fn release(&mut self, handle: u32, signalled: bool) {
        self.0.release(handle, if signalled { Liveness::Signalled } else { Liveness::Over });
    }

    #[napi(catch_unwind)]
    pub fn expect_run(&self, cwd: String) {
        self.0.run(move |sessions| sessions.expect_run(&cwd));
    }

    #[napi(catch_unwind)]
    pub fn end_run(&self, cwd: String, signalled: bool) {
        self.0.run(move |sessions| sessions.end_run(&cwd, signalled));
    }

    #[napi(catch_unwind)]
    pub fn take_due_writes(&self) -> bool {
        self.0.take_due_writes()
    }

    /// Resolves when everything observed so far is folded, and all that is due is on disk.
    #[napi(catch_unwind, ts_return_type = "Promise<unknown>")]
    pub fn flush<'env>(&self, env: &'env Env) -> Result<Object<'env>> {
        let (promise, reply) = promise(env)?;
        self.0.flush(move || reply(Ok(String::new())));
        Ok(promise)
    }

    #[napi(catch_unwind, ts_return_type = "Promise<unknown>")]
    pub fn close<'env>(&self, env: &'env Env, signalled: bool) -> Result<Object<'env>> {
        let closed = self.ask(env, move |sessions| {
            sessions.close(signalled);
            Ok(String::new())
        });
        self.0.retire_thread();
        closed
    }

    /// For the process's `exit` event. Returns the code to exit with, if `gate.exit` asks for one.
    #[napi(catch_unwind)]
    pub fn close_at_exit(&self, signalled: bool, serves_web: bool) -> Option<u8> {
        self.0.close_and_wait(signalled, serves_web)
    }

    #[napi(catch_unwind, ts_return_type = "Promise<string>")]
    pub fn call_tool<'env>(
        &mut self,
        env: &'env Env,
        handle: u32,
        tool: String,
        input: String,
    ) -> Result<Object<'env>> {
        let arguments: Value = parse(&input)?;
        self.0.note_tool_call(&tool);
        self.ask(env, move |sessions| sessions.call_tool(handle, &tool, arguments))
    }

    #[napi(catch_unwind)]
    pub fn audit_request_of_page(&self, preference: Option<String>) -> AuditRequest {
        capture::AuditRequest::of_page(self.0.reader(), self.language_for(preference)).into()
    }

    #[napi(catch_unwind)]
    pub fn audit_request_of_tool(&self, input: String, preference: Option<String>) -> Result<AuditRequest> {
        capture::AuditRequest::of_tool(self.0.reader(), parse(&input)?, self.language_for(preference))
            .map(Into::into)
            .map_err(refusal)
    }

    #[napi(catch_unwind)]
    pub fn audit_request_of_command(
        &self,
        input: String,
        lists_sessions: bool,
        preference: Option<String>,
    ) -> Result<AuditRequest> {
        capture::AuditRequest::of_command(self.0.reader(), &input, lists_sessions, self.language_for(preference))
            .map(Into::into)
            .map_err(refusal)
    }

    #[napi(catch_unwind, ts_return_type = "Promise<string>")]
    pub fn add_live<'env>(
        &self,
        env: &'env Env,
        request: &AuditRequest,
        handle: u32,
        own_call: Option<String>,
    ) -> Result<Object<'env>> {
        let (request, reports) = (request.0.clone(), request.1.clone());
        self.ask(env, move |sessions| {
            request.live_report(sessions, handle, own_call.as_deref()).map(|report| collect(&reports, report))
        })
    }
}
