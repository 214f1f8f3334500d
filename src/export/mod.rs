//! Sends spans over OTLP/HTTP. This is the only code that uses the network.

mod answer;
mod connection;
mod settings;

use std::io::Write;
use std::time::Duration;

use indexmap::IndexSet;
use opentelemetry_proto::tonic::collector::trace::v1::ExportTracePartialSuccess;
use opentelemetry_proto::tonic::trace::v1::Span;
use prost::Message;
use ureq::Body;
use ureq::http::Response;

use crate::model::counted;
use crate::options::Redact;
use crate::redact::{KnownSecrets, Redactor};
use crate::render::{json, otlp};
use answer::Answer;
use settings::{Encoding, Settings};

const BATCH_SPANS: usize = 512;
const TRIES: u32 = 4;
const FIRST_BACKOFF: Duration = Duration::from_millis(500);
/// A receiver that asks for a longer pause gets no retry.
const LONGEST_PAUSE: Duration = Duration::from_secs(60);
const REASON_CHARS: usize = 300;

pub struct Exporter {
    agent: ureq::Agent,
    settings: Settings,
}

/// Why a batch was not taken.
enum Failure {
    /// Worth another try, after the pause if the receiver asked for one.
    Passing(String, Option<Duration>),
    /// The next batch may fare better.
    OfBatch(String),
    /// It would not.
    OfReceiver(String),
}

impl Exporter {
    pub fn new(endpoint: Option<&str>) -> Result<Self, String> {
        let settings = Settings::read(endpoint)?;
        Ok(Self { agent: connection::agent(&settings)?, settings })
    }

    /// Without any password or query in the URL.
    pub fn destination(&self) -> String {
        let url = &self.settings.url;
        let port = url.port().map(|port| format!(":{port}")).unwrap_or_default();
        format!("{}{port}{}", url.host().unwrap_or_default(), url.path())
    }

    /// Fails unless the receiver took every span.
    pub fn send(&self, spans: &[Span]) -> Result<(), String> {
        let (mut accepted, mut causes, mut warnings) = (0, IndexSet::new(), IndexSet::new());
        for batch in spans.chunks(BATCH_SPANS) {
            match self.deliver(&self.encode(batch).map_err(|error| error.to_string())?) {
                Ok(receipt) => {
                    let rejected = usize::try_from(receipt.rejected_spans).unwrap_or_default().min(batch.len());
                    let reason = self.quoted(&receipt.error_message);
                    accepted += batch.len() - rejected;
                    if rejected > 0 {
                        causes.insert(format!("it rejected {} of a batch{reason}", counted(rejected, "span")));
                    } else if !reason.is_empty() && warnings.insert(reason.clone()) {
                        crate::stderr::warn(&format_args!("{} took the spans{reason}", self.destination()));
                    }
                }
                Err(Failure::OfBatch(cause)) => drop(causes.insert(cause)),
                Err(Failure::OfReceiver(cause) | Failure::Passing(cause, _)) => {
                    causes.insert(cause);
                    break;
                }
            }
        }
        if causes.is_empty() {
            return Ok(());
        }
        let (destination, causes) = (self.destination(), Vec::from_iter(causes).join("; "));
        Err(format!("cannot send to {destination}: {causes}; {accepted} of {} spans were accepted", spans.len()))
    }

    fn encode(&self, batch: &[Span]) -> std::io::Result<Vec<u8>> {
        let request = otlp::request(batch.to_vec(), &self.settings.resource);
        let body = match self.settings.encoding {
            Encoding::Protobuf => request.encode_to_vec(),
            Encoding::Json => json::text(&request, false).into_bytes(),
        };
        if !self.settings.compresses {
            return Ok(body);
        }
        let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
        encoder.write_all(&body)?;
        encoder.finish()
    }

    fn deliver(&self, body: &[u8]) -> Result<ExportTracePartialSuccess, Failure> {
        let mut tries = 0;
        loop {
            tries += 1;
            let (cause, asked_pause) = match self.post(body).and_then(|response| self.read(response)) {
                Err(Failure::Passing(cause, asked_pause)) => (cause, asked_pause),
                settled => return settled,
            };
            let jitter = Duration::from_millis(jiff::Timestamp::now().subsec_microsecond().unsigned_abs() as u64 % 200);
            let pause = asked_pause.unwrap_or(FIRST_BACKOFF * (1 << (tries - 1)) + jitter);
            if tries == TRIES || pause > LONGEST_PAUSE {
                return Err(Failure::OfReceiver(format!("{cause}, on try {tries} of {TRIES}")));
            }
            std::thread::sleep(pause);
        }
    }

    fn post(&self, body: &[u8]) -> Result<Response<Body>, Failure> {
        let Settings { url, headers, encoding, compresses, .. } = &self.settings;
        let mut request = self.agent.post(url).content_type(encoding.media_type());
        if *compresses {
            request = request.header("content-encoding", "gzip");
        }
        for (name, value) in headers {
            request = request.header(name, value);
        }
        request.send(body).map_err(|error| match error {
            ureq::Error::Timeout(_) => Failure::OfReceiver(cause_of(&error)),
            _ => Failure::Passing(cause_of(&error), None),
        })
    }

    fn read(&self, mut response: Response<Body>) -> Result<ExportTracePartialSuccess, Failure> {
        let status = response.status();
        let media_type = response.body().mime_type().unwrap_or(self.settings.encoding.media_type());
        let media_type = media_type.trim().to_ascii_lowercase();
        let answer = response.body_mut().read_to_vec().map(|body| Answer { media_type, body });
        if status.is_success() {
            // It may have stored some of the spans, so they are not sent again.
            let unconfirmed = |how: String| Failure::OfReceiver(format!("it answered {status}, but {how}"));
            let answer = answer.map_err(|error| unconfirmed(format!("then {}", cause_of(&error))))?;
            return answer.receipt().ok_or_else(|| {
                unconfirmed("not with an OTLP response; check the endpoint, and any sign-in before it".into())
            });
        }
        let reason = answer.ok().and_then(|answer| answer.reason()).unwrap_or_default();
        let cause = format!("it answered {status}{}", self.quoted(&reason));
        let asked_pause = response.headers().get("retry-after").and_then(|value| pause_of(value.to_str().ok()?));
        Err(match status.as_u16() {
            429 | 502 | 503 | 504 => Failure::Passing(cause, asked_pause),
            400 | 413 => Failure::OfBatch(cause),
            _ => Failure::OfReceiver(format!("{cause}, which a retry would not change")),
        })
    }

    /// The receiver's own words, to follow ours. It may repeat a key that it was sent.
    fn quoted(&self, reason: &str) -> String {
        if reason.trim().is_empty() {
            return String::new();
        }
        let keys = self.settings.headers.iter().filter_map(|(_, value)| value.to_str().ok()?.rsplit(' ').next());
        let known = KnownSecrets::among(keys.map(|key| ("SECRET".to_owned(), key.to_owned())));
        let redactor = Redactor::new(&Redact::default(), None, &known);
        format!(", saying \"{}\"", redactor.line(&reason.into(), REASON_CHARS))
    }
}

fn cause_of(error: &ureq::Error) -> String {
    match error {
        ureq::Error::Timeout(_) => "it did not answer in time (OTEL_EXPORTER_OTLP_TIMEOUT sets the limit)".into(),
        other => other.to_string(),
    }
}

/// `Retry-After` is a number of seconds or a date.
fn pause_of(value: &str) -> Option<Duration> {
    let until = || {
        jiff::fmt::rfc2822::DateTimeParser::new()
            .parse_timestamp(value)
            .ok()
            .map(|date| date.duration_since(jiff::Timestamp::now()).try_into().unwrap_or_default())
    };
    value.trim().parse().ok().map(Duration::from_secs).or_else(until)
}
