//! What a receiver's answer says.

use opentelemetry_proto::tonic::collector::trace::v1::{ExportTracePartialSuccess, ExportTraceServiceResponse};
use prost::Message;
use serde_json::Value;

use super::settings::Encoding;

/// `google.rpc.Status`, the body of a failure.
#[derive(Message)]
struct Status {
    #[prost(string, tag = "2")]
    message: String,
}

pub struct Answer {
    pub media_type: String,
    pub body: Vec<u8>,
}

impl Answer {
    /// What a success says was rejected. `None` if it is no OTLP response, but a sign-in page, say.
    pub fn receipt(&self) -> Option<ExportTracePartialSuccess> {
        if self.body.is_empty() {
            return Some(ExportTracePartialSuccess::default());
        }
        match self.encoding()? {
            Encoding::Protobuf => {
                Some(ExportTraceServiceResponse::decode(&*self.body).ok()?.partial_success.unwrap_or_default())
            }
            Encoding::Json => {
                let response = self.json().filter(Value::is_object)?;
                let partial = &response["partialSuccess"];
                let rejected_spans = match &partial["rejectedSpans"] {
                    Value::Null => 0,
                    Value::String(digits) => digits.parse().ok()?,
                    number => number.as_i64()?,
                };
                let error_message = partial["errorMessage"].as_str().unwrap_or_default().to_owned();
                Some(ExportTracePartialSuccess { rejected_spans, error_message })
            }
        }
    }

    /// The reason that a failure gives. Gateways give theirs as plain text, or as JSON of their own.
    pub fn reason(&self) -> Option<String> {
        let as_text = || String::from_utf8_lossy(&self.body).into_owned();
        match self.encoding() {
            Some(Encoding::Protobuf) => Status::decode(&*self.body).ok().map(|status| status.message),
            Some(Encoding::Json) => Some(self.json()?["message"].as_str().map_or_else(as_text, str::to_owned)),
            None => (self.media_type == "text/plain").then(as_text),
        }
    }

    fn encoding(&self) -> Option<Encoding> {
        [Encoding::Protobuf, Encoding::Json].into_iter().find(|encoding| encoding.media_type() == self.media_type)
    }

    fn json(&self) -> Option<Value> {
        serde_json::from_slice(&self.body).ok()
    }
}
