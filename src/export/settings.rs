//! The `OTEL_*` variables. An error says which one is wrong, and never quotes it: it may hold a secret.

use std::time::Duration;

use ureq::http::{HeaderName, HeaderValue, Uri};

const TRACES_PATH: &str = "/v1/traces";
const DEFAULT_TIMEOUT_MS: u32 = 10_000;

#[derive(Clone, Copy, PartialEq)]
pub enum Encoding {
    Protobuf,
    Json,
}

impl Encoding {
    pub fn media_type(self) -> &'static str {
        match self {
            Self::Protobuf => "application/x-protobuf",
            Self::Json => "application/json",
        }
    }
}

pub struct Settings {
    pub url: Uri,
    pub headers: Vec<(HeaderName, HeaderValue)>,
    pub resource: Vec<(String, String)>,
    pub encoding: Encoding,
    pub compresses: bool,
    pub timeout: Option<Duration>,
}

impl Settings {
    pub fn read(endpoint: Option<&str>) -> Result<Self, String> {
        Ok(Self {
            url: url(endpoint)?,
            headers: headers().ok_or(
                "OTEL_EXPORTER_OTLP_HEADERS must be name=value pairs with commas between them, and no line break",
            )?,
            resource: resource().ok_or("OTEL_RESOURCE_ATTRIBUTES must be key=value pairs with commas between them")?,
            encoding: choice("PROTOCOL", ("http/protobuf", Encoding::Protobuf), ("http/json", Encoding::Json))?,
            compresses: choice("COMPRESSION", ("none", false), ("gzip", true))?,
            timeout: timeout()?,
        })
    }
}

pub fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.trim().is_empty())
}

/// The setting for traces, or else the general one.
pub fn setting(name: &str) -> Option<String> {
    variable(&format!("OTEL_EXPORTER_OTLP_TRACES_{name}")).or_else(|| variable(&format!("OTEL_EXPORTER_OTLP_{name}")))
}

fn url(endpoint: Option<&str>) -> Result<Uri, &'static str> {
    let below = |base: &str| format!("{}{TRACES_PATH}", base.trim_end_matches('/'));
    let has_no_path = |url: &str| url.parse::<Uri>().is_ok_and(|url| url.path() == "/" && url.query().is_none());
    endpoint
        .map(|url| if has_no_path(url) { below(url) } else { url.to_owned() })
        .or_else(|| variable("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT"))
        .or_else(|| variable("OTEL_EXPORTER_OTLP_ENDPOINT").map(|base| below(&base)))
        .ok_or("give --endpoint URL, or set OTEL_EXPORTER_OTLP_ENDPOINT")?
        .parse::<Uri>()
        .ok()
        .filter(|url| matches!(url.scheme_str(), Some("http" | "https")))
        .ok_or("the endpoint must be an http or https URL, such as http://localhost:4318")
}

fn headers() -> Option<Vec<(HeaderName, HeaderValue)>> {
    let header = |(name, value): (String, String)| Some((name.parse().ok()?, value.parse().ok()?));
    pairs(setting("HEADERS"))?.into_iter().map(header).collect()
}

fn resource() -> Option<Vec<(String, String)>> {
    let mut resource = pairs(variable("OTEL_RESOURCE_ATTRIBUTES"))?;
    resource.extend(variable("OTEL_SERVICE_NAME").map(|name| ("service.name".into(), name)));
    Some(resource)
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

/// The specification has such words read in any case of letters.
fn choice<T>(name: &str, default: (&str, T), other: (&str, T)) -> Result<T, String> {
    match setting(name).map(|word| word.trim().to_ascii_lowercase()) {
        None => Ok(default.1),
        Some(word) if word == default.0 => Ok(default.1),
        Some(word) if word == other.0 => Ok(other.1),
        Some(_) => Err(format!("OTEL_EXPORTER_OTLP_{name} must be {} or {}", default.0, other.0)),
    }
}

fn timeout() -> Result<Option<Duration>, &'static str> {
    let millis = setting("TIMEOUT")
        .map_or(Ok(DEFAULT_TIMEOUT_MS), |millis| millis.trim().parse())
        .map_err(|_| "OTEL_EXPORTER_OTLP_TIMEOUT must be a whole number of milliseconds")?;
    Ok((millis > 0).then(|| Duration::from_millis(millis.into())))
}
