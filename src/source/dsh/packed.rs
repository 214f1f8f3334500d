//! A short way through the packed rows of tokens, which are nine in ten of a log.

use std::borrow::Cow;

use serde::de::{SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use xxhash_rust::xxh3::xxh3_64;

use super::types::{Kind, look_up};
use super::wire::Members;
use crate::model::{Body, Event, Stamp, Stream};
use crate::source::json;

#[derive(Deserialize)]
struct Row<'a> {
    #[serde(rename = "type")]
    type_name: &'a str,
    seq0: u64,
    time0: f64,
    data: Tokens,
}

#[derive(Deserialize)]
struct Tokens {
    #[serde(deserialize_with = "sum")]
    dt: f64,
    #[serde(alias = "args")]
    texts: Members,
}

fn sum<'de, D: Deserializer<'de>>(deserializer: D) -> Result<f64, D::Error> {
    struct Adder;
    impl<'de> Visitor<'de> for Adder {
        type Value = f64;
        fn expecting(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
            out.write_str("a list of numbers")
        }
        fn visit_seq<A: SeqAccess<'de>>(self, mut gaps: A) -> Result<f64, A::Error> {
            std::iter::from_fn(|| gaps.next_element::<f64>().transpose()).sum()
        }
    }
    deserializer.deserialize_seq(Adder)
}

/// `None` for any row that is not the usual kind, which the full decoder then reads.
pub fn decode(line: &str) -> Option<Event> {
    let (first_value, _) = line.strip_prefix(r#"{"type":""#)?.split_once('"')?;
    if !first_value.ends_with("-chunks") {
        return None;
    }
    let row: Row = serde_json::from_str(line).ok()?;
    let (_, name) = look_up(row.type_name).filter(|(kind, _)| *kind == Kind::PackedChunks)?;
    let (at, members) = (Stamp { seq: row.seq0, time: json::time(row.time0) }, row.data.texts);
    (members.first_token == Some(0)).then(|| Event {
        at,
        width: members.count,
        type_name: Cow::Borrowed(name),
        row_hash: xxh3_64(line.as_bytes()),
        body: Body::Chunks(Stream {
            chunks: members.count,
            first_at: Some(at.time),
            last_at: Some(json::time(at.time as f64 + row.data.dt)),
            first_token_at: Some(at.time),
            ..Stream::default()
        }),
    })
}

#[cfg(test)]
#[test]
fn it_gives_what_the_full_decoder_does() {
    let row =
        r#"{"type":"tool-call-chunks","seq0":4,"time0":100,"data":{"name":"bash","dt":[3,4.5],"args":["a","","c"]}}"#;
    // A space keeps a row from the short way.
    let Ok(super::Row::Event(full)) = super::decode(&format!(" {row}"), true) else { panic!("no event") };
    let short = decode(row).unwrap();
    assert_eq!(format!("{short:?}"), format!("{:?}", Event { row_hash: short.row_hash, ..full }));
    assert!(decode(&row.replace(r#"["a""#, r#"["""#)).is_none());
}
