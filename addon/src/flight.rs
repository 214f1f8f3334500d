use std::hash::BuildHasher;

use napi::bindgen_prelude::{Env, Object, Result, Utf16String};
use napi_derive::napi;
use serde_json::json;
use xxhash_rust::xxh3::Xxh3DefaultBuilder;

use super::capture::CaptureManager;
use super::{parse, refusal};
use dsh_inquest::flight::{self, Command, Observation, Query, View};
use dsh_inquest::source::json::without_lone_surrogates;

#[napi]
pub const FLIGHT_HINT: &str = flight::HINT;

/// Lets the recorder tell that a text changed without keeping it. UTF-16 is a plain copy out of V8.
#[napi(catch_unwind)]
pub fn fingerprint(text: Utf16String) -> u32 {
    Xxh3DefaultBuilder.hash_one(&*text) as u32
}

/// Records, queries and results cross as JSON.
#[napi]
pub struct FlightRecorder {
    recorder: flight::Recorder,
    capacity: usize,
}

#[napi]
impl FlightRecorder {
    #[napi(constructor, catch_unwind)]
    pub fn new(manager: &CaptureManager) -> Self {
        let capacity = manager.0.options().flight.capacity;
        Self { recorder: flight::Recorder::new(capacity), capacity }
    }

    #[napi(catch_unwind)]
    pub fn begin(&mut self, projection: String) -> Result<i64> {
        self.recorder.begin(&without_lone_surrogates(&projection)).map(|ticket| ticket as i64).map_err(refusal)
    }

    #[napi(catch_unwind)]
    pub fn settle(&mut self, ticket: i64, observation: String) -> Result<()> {
        self.recorder.settle(ticket.unsigned_abs(), parse::<Observation>(&observation)?.into());
        Ok(())
    }

    #[napi(catch_unwind)]
    pub fn miss_correlation(&mut self, reason: String) -> Result<()> {
        self.recorder.miss_correlation(serde_json::from_value(reason.into()).map_err(refusal)?);
        Ok(())
    }

    #[napi(catch_unwind)]
    pub fn fail_projection(&mut self) {
        self.recorder.fail_projection();
    }

    #[napi(catch_unwind)]
    pub fn fail_subscriber(&mut self) {
        self.recorder.fail_subscriber();
    }

    #[napi(catch_unwind)]
    pub fn clear(&mut self) {
        self.recorder = flight::Recorder::new(self.capacity);
    }

    #[napi(catch_unwind)]
    pub fn revision(&self) -> i64 {
        self.recorder.revision() as i64
    }

    #[napi(catch_unwind)]
    pub fn health(&self) -> String {
        json!(self.recorder.health()).to_string()
    }

    #[napi(catch_unwind)]
    pub fn list(&self, query: String) -> Result<String> {
        serde_json::to_string(&self.recorder.list(&parse::<Query>(&query)?)).map_err(refusal)
    }

    #[napi(catch_unwind)]
    pub fn get(&self, id: String) -> String {
        json!(self.recorder.get(&id)).to_string()
    }

    #[napi(catch_unwind)]
    pub fn diff(&self, from_id: String, to_id: String) -> String {
        self.recorder.diff(&from_id, &to_id).to_string()
    }

    /// Resolves to the answer to `/flight`, or rejects with a one-line one.
    #[napi(catch_unwind, ts_return_type = "Promise<string>")]
    pub fn command<'env>(
        &self,
        env: &'env Env,
        manager: &CaptureManager,
        handle: u32,
        session_id: String,
        input: String,
        preference: Option<String>,
    ) -> Result<Object<'env>> {
        let (language, limits) = (manager.language_for(preference), manager.0.options().flight.clone());
        let (command, health, live) = (
            Command::parse(&input, language).map_err(refusal)?,
            self.recorder.health(),
            self.recorder.of_session(&session_id),
        );
        manager.ask(env, move |sessions| {
            command.run(&View {
                records: &sessions.flight_records(handle, live),
                health: Some(&health),
                limits: &limits,
                language,
                name: flight::SLASH_NAME,
            })
        })
    }
}
