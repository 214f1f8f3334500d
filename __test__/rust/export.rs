use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::sync::mpsc::{Receiver, channel};

use serde_json::{Value, json};

use crate::log::Log;
use crate::support::{Home, finish};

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
    assert_eq!(below_root, ["chat m1", "chat m1", "execute_tool bash", "invoke_agent subagent"]);
    assert!(
        !ran.stdout.contains("PRIVATE")
            && home.run("render root01 --format otlp --include-content").stdout.contains("PRIVATE")
    );
}

/// Answers each request with the next status; 0 never answers. Gives each request's head and body.
fn receiver(statuses: &'static [u16]) -> (String, Receiver<(String, Vec<u8>)>) {
    let (listener, (seen, requests)) = (TcpListener::bind("127.0.0.1:0").unwrap(), channel());
    let url = format!("http://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for status in statuses {
            let (mut stream, mut head) = (BufReader::new(listener.accept().unwrap().0), String::new());
            while stream.read_line(&mut head).unwrap() > 2 {}
            let mut body =
                vec![0; head.lines().find_map(|line| line.strip_prefix("content-length: ")).unwrap().parse().unwrap()];
            stream.read_exact(&mut body).unwrap();
            seen.send((head, body)).unwrap();
            match status {
                0 => drop(stream.read_line(&mut String::new())),
                _ => write!(
                    stream.get_mut(),
                    "HTTP/1.1 {status} X\r\nretry-after: 0\r\nconnection: close\r\ncontent-length: 0\r\n\r\n"
                )
                .unwrap(),
            }
        }
    });
    (url, requests)
}

#[test]
fn batches_are_bounded_retried_and_follow_the_standard_variables() {
    let (home, (url, requests)) = (Home::new(), receiver(&[503, 200, 200]));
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
fn a_receiver_that_is_down_slow_or_refuses_gives_74_and_the_cause() {
    let home = Home::new();
    home.file("log", Log::started().done().text());
    for (statuses, cause) in [
        (&[400][..], "400 Bad Request"),
        (&[429; 4], "429 Too Many Requests, on try 4"),
        (&[0], "did not answer in time"),
        (&[], "refused"),
    ] {
        let (url, _requests) = receiver(statuses);
        let timeout = if statuses == [0] { "300" } else { "30000" };
        let ran =
            finish(home.command(&format!("export log --endpoint {url}")).env("OTEL_EXPORTER_OTLP_TIMEOUT", timeout));
        assert!(ran.code == 74 && ran.stderr.contains(cause), "{}", ran.stderr);
    }
}
