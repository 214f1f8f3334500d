//! The only code that names napi. An export converts, calls and converts back, and no panic leaves it.

// napi registers no exports in a test build, so they would all be dead code.
#![cfg(not(test))]

mod capture;
mod flight;
mod gate;

use napi::bindgen_prelude::{Env, Error, Object, Result};
use napi_derive::napi;
use serde_json::Value;

use dsh_inquest::capture::guarded;
use dsh_inquest::fold::Keep;
use dsh_inquest::load::{Locator, Reader};
use dsh_inquest::options::Patch;
use dsh_inquest::render::json;
use dsh_inquest::source::json::without_lone_surrogates;

/// The default hook prints the panic's message, which can quote the text that was being redacted.
#[napi_derive::module_init]
fn report_panics_by_place() {
    std::panic::set_hook(Box::new(|panic| {
        let place = panic
            .location()
            .map(|place| format!(" at {}:{}", dsh_inquest::model::path::file_name(place.file()), place.line()));
        dsh_inquest::stderr::say(&format!("internal error{}; please report it", place.unwrap_or_default()));
    }));
}

fn refusal(message: impl ToString) -> Error {
    Error::from_reason(message.to_string())
}

fn parse<T: serde::de::DeserializeOwned>(json: &str) -> Result<T> {
    serde_json::from_str(&without_lone_surrogates(json)).map_err(refusal)
}

type Answer = std::result::Result<String, String>;
type Reply = Box<dyn FnOnce(Answer) + Send>;

fn yes_or_empty(is_so: bool) -> String {
    if is_so { "yes".into() } else { String::new() }
}

/// A promise, and the function that settles it from any thread. Node's own pool stays free for the host's I/O.
fn promise(env: &Env) -> Result<(Object<'_>, Reply)> {
    let (deferred, promise) = env.create_deferred()?;
    let reply = move |answer: Answer| deferred.resolve(move |_| answer.map_err(refusal));
    Ok((promise, Box::new(reply)))
}

fn in_background(env: &Env, work: impl FnOnce() -> Answer + Send + 'static) -> Result<Object<'_>> {
    let (promise, reply) = promise(env)?;
    std::thread::Builder::new().spawn(move || reply(guarded(work).flatten())).map_err(refusal)?;
    Ok(promise)
}

/// Each setting that dsh would drop from the user's patches. Both are JSON.
#[napi(catch_unwind)]
pub fn misplaced_settings(rows: String) -> Result<String> {
    Ok(serde_json::json!(dsh_inquest::options::rows::misplaced(&parse::<Vec<Value>>(&rows)?)).to_string())
}

/// Removes an earlier run's reports. Returns whether the config, given as JSON, meant a gate to decide the exit code.
#[napi(catch_unwind)]
pub fn refuse_run(config: String, cwd: String) -> Result<bool> {
    Ok(dsh_inquest::capture::refuse_run(&parse(&config)?, &cwd))
}

#[napi(catch_unwind)]
pub fn session_folder_name(id: String) -> String {
    dsh_inquest::source::dsh::store::encode(&id)
}

#[napi]
pub const LISTED_SESSIONS: u32 = dsh_inquest::load::LISTED_SESSIONS as u32;

/// Returns the exit code.
#[napi(catch_unwind)]
pub fn run_cli(words: Vec<String>) -> u8 {
    dsh_inquest::cli::run(words)
}

/// Resolves to the report as JSON text.
#[napi(catch_unwind, ts_return_type = "Promise<string>")]
pub fn read_report(env: &Env, input: String, options: String, home: Option<String>) -> Result<Object<'_>> {
    let options: Value = parse(&options)?;
    in_background(env, move || {
        let reader = Patch::strict(options).and_then(Reader::new).map_err(|error| error.to_string())?;
        let input = Locator::in_home(home.map(Into::into)).find(input.as_ref());
        input
            .and_then(|input| reader.report(&input, Keep::EVENTS))
            .map(|report| json::text(&report, false))
            .map_err(|error| error.to_string())
    })
}
