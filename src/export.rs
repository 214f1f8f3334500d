//! Sends spans over OTLP/HTTP. This is the only code that uses the network.

use std::io::Write;
use std::sync::Arc;
use std::time::Duration;

use opentelemetry_proto::tonic::collector::trace::v1::ExportTraceServiceResponse;
use opentelemetry_proto::tonic::trace::v1::Span;
use prost::Message;
use ureq::http::{HeaderName, HeaderValue, Uri};
use ureq::tls::{PemItem, RootCerts, TlsConfig};

use crate::render::{json, otlp};

const BATCH_SPANS: usize = 512;
const TRIES: u32 = 4;
const FIRST_BACKOFF: Duration = Duration::from_millis(500);
/// A receiver that asks for a longer pause gets no retry.
const LONGEST_PAUSE: Duration = Duration::from_secs(60);
const TRACES_PATH: &str = "/v1/traces";

pub struct Exporter {
    agent: ureq::Agent,
    url: Uri,
    headers: Vec<(HeaderName, HeaderValue)>,
    resource: Vec<(String, String)>,
    sends_json: bool,
    compresses: bool,
}

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.trim().is_empty())
}

/// The setting for traces, or else the general one.
fn setting(name: &str) -> Option<String> {
    variable(&format!("OTEL_EXPORTER_OTLP_TRACES_{name}")).or_else(|| variable(&format!("OTEL_EXPORTER_OTLP_{name}")))
}

/// `key=value,key=value`, percent-encoded.
fn pairs(list: Option<String>) -> Option<Vec<(String, String)>> {
    let pair = |pair: &str| {
        pair.split_once('=').map(|(key, value)| {
            (key.trim().to_owned(), percent_encoding::percent_decode_str(value.trim()).decode_utf8_lossy().into_owned())
        })
    };
    list.unwrap_or_default().split(',').filter(|pair| !pair.trim().is_empty()).map(pair).collect()
}

impl Exporter {
    /// The error says which setting is wrong, and never quotes it: it may hold a secret.
    pub fn new(endpoint: Option<&str>) -> Result<Self, String> {
        let base = |url: &str| format!("{}{TRACES_PATH}", url.trim_end_matches('/'));
        let given = endpoint.map(|url| {
            if url.parse::<Uri>().is_ok_and(|url| url.path() == "/" && url.query().is_none()) {
                base(url)
            } else {
                url.to_owned()
            }
        });
        let url = given
            .or(variable("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT"))
            .or(variable("OTEL_EXPORTER_OTLP_ENDPOINT").map(|url| base(&url)));
        let url = url
            .ok_or("give --endpoint URL, or set OTEL_EXPORTER_OTLP_ENDPOINT")?
            .parse::<Uri>()
            .ok()
            .filter(|url| matches!(url.scheme_str(), Some("http" | "https")));
        let header = |(name, value): (String, String)| Some((name.parse().ok()?, value.parse().ok()?));
        let headers = pairs(setting("HEADERS")).and_then(|pairs| pairs.into_iter().map(header).collect());
        let mut resource = pairs(variable("OTEL_RESOURCE_ATTRIBUTES"))
            .ok_or("OTEL_RESOURCE_ATTRIBUTES must be key=value pairs with commas between them")?;
        resource.extend(variable("OTEL_SERVICE_NAME").map(|name| ("service.name".into(), name)));
        let either = |name: &str, no: &str, yes: &str| match setting(name).as_deref().map(str::trim) {
            Some(value) if value != no && value != yes => {
                Err(format!("OTEL_EXPORTER_OTLP_{name} must be {no} or {yes}"))
            }
            value => Ok(value == Some(yes)),
        };
        let timeout_ms: u32 = setting("TIMEOUT")
            .map_or(Ok(10_000), |millis| millis.trim().parse())
            .map_err(|_| "OTEL_EXPORTER_OTLP_TIMEOUT must be a whole number of milliseconds")?;
        let timeout = (timeout_ms > 0).then(|| Duration::from_millis(timeout_ms.into()));
        // A redirect would take the headers, and any key in them, elsewhere.
        let config = ureq::Agent::config_builder()
            .timeout_global(timeout)
            .http_status_as_error(false)
            .max_redirects(0)
            .tls_config(tls()?);
        Ok(Self {
            agent: config.build().into(),
            url: url.ok_or("the endpoint must be an http or https URL, such as http://localhost:4318")?,
            headers: headers.ok_or(
                "OTEL_EXPORTER_OTLP_HEADERS must be name=value pairs with commas between them, and no line break",
            )?,
            sends_json: either("PROTOCOL", "http/protobuf", "http/json")?,
            compresses: either("COMPRESSION", "none", "gzip")?,
            resource,
        })
    }

    /// Without any password or query in the URL.
    pub fn destination(&self) -> String {
        let port = self.url.port().map(|port| format!(":{port}")).unwrap_or_default();
        format!("{}{port}{}", self.url.host().unwrap_or_default(), self.url.path())
    }

    pub fn send(&self, spans: &[Span]) -> Result<(), String> {
        for (index, batch) in spans.chunks(BATCH_SPANS).enumerate() {
            let request = otlp::request(batch.to_vec(), &self.resource);
            let mut body =
                if self.sends_json { json::text(&request, false).into_bytes() } else { request.encode_to_vec() };
            if self.compresses {
                let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
                body = encoder.write_all(&body).and_then(|()| encoder.finish()).map_err(|error| error.to_string())?;
            }
            self.deliver(&body).map_err(|cause| {
                format!(
                    "cannot send to {}: {cause}; {} of {} spans were sent before that",
                    self.destination(),
                    index * BATCH_SPANS,
                    spans.len()
                )
            })?;
        }
        Ok(())
    }

    fn deliver(&self, body: &[u8]) -> Result<(), String> {
        let mut tries = 0;
        loop {
            tries += 1;
            let mut request = self
                .agent
                .post(&self.url)
                .header("content-type", if self.sends_json { "application/json" } else { "application/x-protobuf" });
            if self.compresses {
                request = request.header("content-encoding", "gzip");
            }
            let (cause, asked_pause) = match self
                .headers
                .iter()
                .fold(request, |request, (name, value)| request.header(name, value))
                .send(body)
            {
                Ok(mut response) if response.status().is_success() => {
                    return self.accepted(&response.body_mut().read_to_vec().unwrap_or_default());
                }
                Ok(response) if matches!(response.status().as_u16(), 429 | 502 | 503 | 504) => (
                    format!("it answered {}", response.status()),
                    response.headers().get("retry-after").and_then(|value| pause_of(value.to_str().ok()?)),
                ),
                Ok(response) => {
                    return Err(format!("it answered {}, which a retry would not change", response.status()));
                }
                Err(ureq::Error::Timeout(_)) => {
                    return Err("it did not answer in time (OTEL_EXPORTER_OTLP_TIMEOUT sets the limit)".into());
                }
                Err(error) => (error.to_string(), None),
            };
            let jitter = Duration::from_millis(jiff::Timestamp::now().subsec_microsecond().unsigned_abs() as u64 % 200);
            let pause = asked_pause.unwrap_or(FIRST_BACKOFF * (1 << (tries - 1)) + jitter);
            if tries == TRIES || pause > LONGEST_PAUSE {
                return Err(format!("{cause}, on try {tries} of {TRIES}"));
            }
            std::thread::sleep(pause);
        }
    }

    /// A receiver can answer 200 and still drop spans, and then they must not be sent again.
    fn accepted(&self, answer: &[u8]) -> Result<(), String> {
        let rejected = if self.sends_json {
            let answer: serde_json::Value = serde_json::from_slice(answer).unwrap_or_default();
            answer["partialSuccess"]["rejectedSpans"].to_string().trim_matches('"').parse().ok()
        } else {
            ExportTraceServiceResponse::decode(answer)
                .ok()
                .and_then(|answer| answer.partial_success)
                .map(|partial| partial.rejected_spans)
        };
        rejected.filter(|count| *count > 0).map_or(Ok(()), |count| Err(format!("it rejected {count} spans")))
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

#[expect(deprecated, reason = "ring lacks post-quantum key exchange, but the other provider takes minutes to compile")]
fn tls() -> Result<TlsConfig, String> {
    let pem_items = |name: &str| -> Result<Vec<PemItem<'static>>, String> {
        let read = |path| {
            ureq::tls::parse_pem(&std::fs::read(path).ok()?)
                .collect::<Result<Vec<_>, _>>()
                .ok()
                .filter(|items| !items.is_empty())
        };
        setting(name).map_or(Ok(Vec::new()), |path| {
            read(path).ok_or(format!("OTEL_EXPORTER_OTLP_{name} must name a readable PEM file"))
        })
    };
    let certificates = |name| {
        Ok::<Vec<_>, String>(
            pem_items(name)?
                .into_iter()
                .filter_map(|item| if let PemItem::Certificate(certificate) = item { Some(certificate) } else { None })
                .collect(),
        )
    };
    let key = pem_items("CLIENT_KEY")?
        .into_iter()
        .find_map(|item| if let PemItem::PrivateKey(key) = item { Some(key) } else { None });
    let (roots, chain) = (certificates("CERTIFICATE")?, certificates("CLIENT_CERTIFICATE")?);
    Ok(TlsConfig::builder()
        .unversioned_rustls_crypto_provider(Arc::new(rustls::crypto::ring::default_provider()))
        .root_certs(if roots.is_empty() { RootCerts::WebPki } else { RootCerts::new_with_certs(&roots) })
        .client_cert(key.map(|key| ureq::tls::ClientCert::new_with_certs(&chain, key)))
        .build())
}
