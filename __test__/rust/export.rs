use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender, channel};

use opentelemetry_proto::tonic::collector::trace::v1::{ExportTracePartialSuccess, ExportTraceServiceResponse};
use prost::Message;
use serde_json::{Value, json};

use crate::log::Log;
use crate::support::{Home, Ran, finish};

fn spans(request: &Value) -> &Vec<Value> {
    request["resourceSpans"][0]["scopeSpans"][0]["spans"].as_array().unwrap()
}

#[test]
fn spans_nest_count_cached_input_and_hold_no_content_unless_asked() {
    let home = Home::new();
    home.store(&Log::started().billed(25, 75).fails("pytest PRIVATE").say("PRIVATE").done());
    home.store(&Log::subagent("kid", "session-root01", 5).done());
    let ran = home.run("render root01 --format otlp");
    let request = ran.json();
    let spans = spans(&request);
    let value = |span: &Value, key: &str| {
        span["attributes"].as_array().unwrap().iter().find(|attribute| attribute["key"] == key).unwrap()["value"]
            .clone()
    };
    assert_eq!(
        [value(&spans[1], "gen_ai.usage.input_tokens"), value(&spans[1], "gen_ai.usage.cache_read.input_tokens")],
        [json!({"intValue": "100"}), json!({"intValue": "75"})]
    );
    assert_eq!(value(&spans[0], "dsh_inquest.verdict")["stringValue"], "fail");
    let below_root: Vec<_> =
        spans.iter().filter(|span| span["parentSpanId"] == spans[0]["spanId"]).map(|span| &span["name"]).collect();
    assert_eq!(below_root, ["chat m1", "chat m1", "execute_tool bash", "invoke_agent dsh subagent"]);
    assert!(
        !ran.stdout.contains("PRIVATE")
            && home.run("render root01 --format otlp --include-content").stdout.contains("PRIVATE")
    );
}

#[test]
fn spans_keep_to_the_conventions() {
    let home = Home::new();
    let message = json!({"content": [], "source": {"kind": "model", "provider": "deepseek-official", "model": "m1"}});
    let asked = Log::started().event("assistant/message", json!({"message": message}));
    home.store(&asked.bash("pytest", "boom", 1).done());
    let request = home.run("render root01 --format otlp --include-content").json();
    let attributes: Vec<_> = spans(&request).iter().flat_map(|span| span["attributes"].as_array().unwrap()).collect();
    let value = |key: &str| attributes.iter().find(|own| own["key"] == key)?["value"]["stringValue"].as_str();
    assert_eq!([value("gen_ai.provider.name"), value("gen_ai.agent.name")], [Some("deepseek"), Some("dsh")]);
    assert_eq!(value("gen_ai.tool.call.arguments"), Some(r#"{"preview":"pytest"}"#));
    assert!(value("gen_ai.tool.call.result").is_none() && value("dsh_inquest.tool.output").unwrap().contains("boom"));
}

#[test]
fn written_cache_tokens_have_the_current_name_and_the_earlier_one() {
    let home = Home::new();
    let usage = json!({"inputTokens": 1, "outputTokens": 1, "cacheWriteTokens": 7});
    home.file("log", Log::started().reply("", usage).done().text());
    let request = home.run("render log --format otlp").json();
    for name in ["cache_write", "cache_creation"] {
        let expected = json!({"key": format!("gen_ai.usage.{name}.input_tokens"), "value": {"intValue": "7"}});
        assert!(spans(&request)[1]["attributes"].as_array().unwrap().contains(&expected), "{name}");
    }
}

const JSON: &str = "application/json";
const PROTOBUF: &str = "application/x-protobuf";

fn answer(status: u16, media_type: &str, body: impl AsRef<[u8]>) -> Vec<u8> {
    let (body, headers) = (body.as_ref(), "retry-after: 0\r\nconnection: close");
    let head = format!(
        "HTTP/1.1 {status} X\r\n{headers}\r\ncontent-type: {media_type}\r\ncontent-length: {}\r\n\r\n",
        body.len()
    );
    [head.as_bytes(), body].concat()
}

fn empty(status: u16) -> Vec<u8> {
    answer(status, PROTOBUF, "")
}

/// The head and the body.
type Request = (String, Vec<u8>);

/// The client is the one to hang up, so half an answer leaves it waiting.
fn serve(stream: impl Read + Write, answer: &[u8], seen: &Sender<Request>) -> std::io::Result<()> {
    let (mut stream, mut head) = (BufReader::new(stream), String::new());
    while stream.read_line(&mut head)? > 2 {}
    let length = head.lines().find_map(|line| line.strip_prefix("content-length: "));
    let mut body = vec![0; length.map_or(0, |length| length.parse().unwrap())];
    stream.read_exact(&mut body)?;
    seen.send((head, body)).unwrap();
    stream.get_mut().write_all(answer)?;
    stream.read_line(&mut String::new()).map(drop)
}

/// Gives each request the next answer.
fn receiver(answers: impl Into<Vec<Vec<u8>>>) -> (String, Receiver<Request>) {
    let (listener, (seen, requests), answers) = (TcpListener::bind("127.0.0.1:0").unwrap(), channel(), answers.into());
    let url = format!("http://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || answers.iter().try_for_each(|answer| serve(listener.accept()?.0, answer, &seen)));
    (url, requests)
}

/// Exports a run of `calls` + 2 spans.
fn export(calls: usize, url: &str, variables: &[(&str, &str)]) -> Ran {
    let home = Home::new();
    home.file("log", Log::started().times(calls, |log, _| log.read("a")).done().text());
    finish(home.command(&format!("export log --endpoint {url}")).envs(variables.iter().copied()))
}

#[track_caller]
fn assert_failed(ran: &Ran, phrases: &[&str]) {
    let says_all = phrases.iter().all(|phrase| ran.stderr.contains(phrase));
    assert!(ran.code == 74 && says_all, "{}: {}", ran.code, ran.stderr);
}

#[test]
fn batches_are_bounded_retried_and_follow_the_standard_variables() {
    let (home, (url, requests)) = (Home::new(), receiver([503, 200, 200].map(empty)));
    home.file("log", Log::started().times(600, |log, _| log.read("a")).done().text());
    let variables = [("ENDPOINT", url.as_str()), ("PROTOCOL", "http/json"), ("TRACES_HEADERS", "x-key=a%20b")]
        .map(|(name, value)| (format!("OTEL_EXPORTER_OTLP_{name}"), value));
    assert_eq!(finish(home.command("export log").envs(variables)).code, 0);
    let requests: Vec<_> = requests.try_iter().collect();
    assert!(requests[0].0.starts_with("POST /v1/traces ") && requests[0].0.contains("x-key: a b\r\n"));
    assert_eq!(
        requests.iter().map(|(_, body)| spans(&serde_json::from_slice(body).unwrap()).len()).collect::<Vec<_>>(),
        [512, 512, 90]
    );
}

#[test]
fn a_receiver_that_is_down_or_refuses_gives_74_and_the_cause() {
    for (answers, cause) in [
        (vec![empty(400)], "400 Bad Request"),
        (vec![empty(429); 4], "429 Too Many Requests, on try 4"),
        (Vec::new(), "refused"),
    ] {
        let (url, _requests) = receiver(answers);
        assert_failed(&export(0, &url, &[]), &[cause]);
    }
}

#[test]
fn an_answer_that_never_starts_or_never_ends_is_a_failure() {
    let whole = answer(200, JSON, "{}");
    for length in [0, whole.len() - 1] {
        let (url, _requests) = receiver([whole[..length].to_vec()]);
        let ran = export(0, &url, &[("OTEL_EXPORTER_OTLP_TIMEOUT", "500")]);
        assert_failed(&ran, &["did not answer in time", "0 of 2 spans"]);
    }
}

#[test]
fn a_success_must_be_an_otlp_response() {
    for (media_type, body) in [("text/html", "<h1>Sign in</h1>"), (JSON, "Sign in"), (JSON, "[]"), (PROTOBUF, "<h1>")] {
        let (url, _requests) = receiver([answer(200, media_type, body)]);
        assert_failed(&export(0, &url, &[]), &["not with an OTLP response", "0 of 2 spans"]);
    }
    for taken in [answer(200, "application/json; charset=utf-8", r#"{"partialSuccess":{}}"#), empty(202)] {
        let (url, _requests) = receiver([taken]);
        let ran = export(0, &url, &[]);
        assert_eq!((ran.code, &*ran.stderr), (0, ""));
    }
}

#[test]
fn what_is_rejected_is_counted_and_later_batches_are_still_sent() {
    let partial_success = Some(ExportTracePartialSuccess { rejected_spans: 1, error_message: "too old".into() });
    for (first, accepted) in [
        (answer(200, PROTOBUF, ExportTraceServiceResponse { partial_success }.encode_to_vec()), 601),
        (answer(200, JSON, r#"{"partialSuccess":{"rejectedSpans":"2","errorMessage":"too old"}}"#), 600),
        (answer(200, JSON, r#"{"partialSuccess":{"rejectedSpans":3,"errorMessage":"too old"}}"#), 599),
        (answer(400, JSON, r#"{"message":"too old"}"#), 90),
    ] {
        let (url, requests) = receiver([first, empty(200)]);
        assert_failed(&export(600, &url, &[]), &["too old", &format!("; {accepted} of 602 spans")]);
        assert_eq!(requests.try_iter().count(), 2);
    }
}

#[test]
fn the_receivers_message_is_shown_without_our_key() {
    let message = "no tenant for opensesame\n##[error]";
    let status = [&[0x12, message.len() as u8], message.as_bytes()].concat();
    for refusal in [
        answer(401, PROTOBUF, status),
        answer(403, JSON, json!({"code": 7, "message": message}).to_string()),
        answer(404, "text/plain", message),
    ] {
        let (url, requests) = receiver([refusal, empty(200)]);
        let ran = export(600, &url, &[("OTEL_EXPORTER_OTLP_HEADERS", "authorization=Basic%20opensesame")]);
        assert_failed(&ran, &[r#""no tenant for [REDACTED] ##\[error]""#, "; 0 of 602 spans"]);
        assert_eq!(requests.try_iter().count(), 1);
    }
}

#[test]
fn a_warning_is_passed_on_once() {
    let (url, _requests) = receiver(vec![answer(200, JSON, r#"{"partialSuccess":{"errorMessage":"near quota"}}"#); 2]);
    let ran = export(600, &url, &[]);
    assert_eq!((ran.code, ran.stderr.matches("near quota").count()), (0, 1));
}

#[test]
fn a_choice_is_read_in_any_case_of_letters() {
    let (url, requests) = receiver([empty(200)]);
    let variables = [("OTEL_EXPORTER_OTLP_COMPRESSION", "GZIP"), ("OTEL_EXPORTER_OTLP_PROTOCOL", "HTTP/JSON")];
    assert_eq!(export(0, &url, &variables).code, 0);
    let (head, body) = requests.recv().unwrap();
    assert!(head.contains("content-encoding: gzip\r\n"));
    assert_eq!(spans(&serde_json::from_reader(flate2::read::GzDecoder::new(&*body)).unwrap()).len(), 2);
}

#[test]
fn loopback_is_reached_without_a_proxy() {
    for variable in ["HTTPS_PROXY", "http_proxy", "ALL_PROXY"] {
        let ((url, _requests), (proxy, proxied)) = (receiver([empty(200)]), receiver([empty(403)]));
        assert_eq!((export(0, &url, &[(variable, &proxy)]).code, proxied.try_iter().count()), (0, 0), "{variable}");
    }
}

#[test]
#[expect(deprecated, reason = "the provider that the product uses")]
fn ssl_cert_file_names_the_roots_unless_the_exporters_own_variable_does() {
    let [own, other] = [(); 2].map(|()| rcgen::generate_simple_self_signed(["127.0.0.1".into()]).unwrap());
    let key = rustls::pki_types::PrivatePkcs8KeyDer::from(own.signing_key.serialize_der());
    let config = rustls::ServerConfig::builder_with_provider(rustls::crypto::ring::default_provider().into())
        .with_safe_default_protocol_versions()
        .and_then(|config| config.with_no_client_auth().with_single_cert(vec![own.cert.der().clone()], key.into()));
    let (config, listener) = (Arc::new(config.unwrap()), TcpListener::bind("127.0.0.1:0").unwrap());
    let (url, (seen, _requests)) = (format!("https://{}", listener.local_addr().unwrap()), channel());
    std::thread::spawn(move || {
        for stream in listener.incoming().flatten() {
            let secured = rustls::StreamOwned::new(rustls::ServerConnection::new(config.clone()).unwrap(), stream);
            drop(serve(secured, &empty(200), &seen));
        }
    });
    let home = Home::new();
    let [own, other] =
        [("own", own), ("other", other)].map(|(name, made)| home.file(name, made.cert.pem()).display().to_string());
    assert_eq!(export(0, &url, &[("SSL_CERT_FILE", &own)]).code, 0);
    assert_eq!(export(0, &url, &[("SSL_CERT_FILE", &other), ("OTEL_EXPORTER_OTLP_CERTIFICATE", &own)]).code, 0);
    assert_failed(&export(0, &url, &[("SSL_CERT_FILE", &other)]), &["certificate"]);
    assert!(export(0, &url, &[("SSL_CERT_FILE", "missing")]).stderr.contains("SSL_CERT_FILE must name"));
}
