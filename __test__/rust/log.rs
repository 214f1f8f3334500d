//! Builds dsh logs for tests, in the shapes that format 4 has.
#![allow(dead_code, reason = "the unit tests and the integration tests each use a part")]

use std::io::Write;

use serde_json::{Value, json};

#[derive(Clone)]
pub struct Log {
    pub rows: Vec<Value>,
    turn: u32,
    step: u32,
}

impl Log {
    pub fn with_header(extra: Value) -> Self {
        let mut header = json!({"type": "session", "version": 4, "id": "session-root01", "createdAt": 1_800_000_000_000u64, "cwd": "/srv/app"});
        header.as_object_mut().unwrap().extend(extra.as_object().unwrap().clone());
        Self { rows: vec![header], turn: 0, step: 0 }
    }

    /// A session in the first step of its first turn.
    pub fn started() -> Self {
        Self::with_header(json!({})).turn()
    }

    /// A subagent whose events come `after_ms` later than those of a root with the same seq.
    pub fn subagent(id: &str, parent: &str, after_ms: u64) -> Self {
        let created = 1_800_000_000_000 + after_ms;
        Self::with_header(json!({"id": id, "parentSession": parent, "origin": "subagent", "createdAt": created})).turn()
    }

    pub fn event(mut self, kind: &str, mut data: Value) -> Self {
        let seq = self.rows.len() as u64 - 1;
        if let Some(fields) = data.as_object_mut() {
            fields.entry("turn").or_insert(json!(self.turn));
            fields.entry("step").or_insert(json!(self.step));
        }
        let time = self.rows[0]["createdAt"].as_u64().unwrap() + seq * 10;
        self.rows.push(json!({"type": kind, "seq": seq, "time": time, "data": data}));
        self
    }

    pub fn turn(self) -> Self {
        self.turn_from("user")
    }

    pub fn turn_from(mut self, source: &str) -> Self {
        (self.turn, self.step) = (self.turn + 1, 1);
        let prompt = json!({"content": [{"type": "text", "text": "Fix the tests"}], "source": {"kind": source}});
        self.event("turn/start", json!({})).event("step/start", json!({})).event("user/message", prompt)
    }

    pub fn next_step(self) -> Self {
        let mut log = self.event("step/end", json!({}));
        log.step += 1;
        log.event("step/start", json!({}))
    }

    pub fn say(self, text: &str) -> Self {
        self.reply(text, json!({"inputTokens": 100, "outputTokens": 10}))
    }

    pub fn reply(self, text: &str, usage: Value) -> Self {
        let message = json!({"content": [{"type": "text", "text": text}], "source": {"kind": "model", "provider": "acme", "model": "m1"}});
        self.event("assistant/message", json!({"message": message, "usage": usage}))
    }

    /// One more step, whose request had this much new and cached input.
    pub fn billed(self, input: u64, cached: u64) -> Self {
        self.reply("", json!({"inputTokens": input, "outputTokens": 10, "cacheReadTokens": cached})).next_step()
    }

    pub fn call(self, tool: &str, arguments: Value) -> Self {
        let id = format!("c{}", self.rows.len());
        self.event("tool/call", json!({"callId": id, "name": tool, "arguments": arguments.to_string()}))
    }

    /// Answers the newest call.
    pub fn result(self, text: &str, error_code: Option<&str>) -> Self {
        let id = self.rows.iter().rfind(|row| row["type"] == "tool/call").unwrap()["data"]["callId"].clone();
        let message =
            json!({"toolCallId": id, "content": [{"type": "text", "text": text}], "isError": error_code.is_some()});
        self.event("tool/result", json!({"message": message, "error": error_code.filter(|code| !code.is_empty()).map(|code| json!({"code": code}))}))
    }

    pub fn bash(self, command: &str, output: &str, exit: i32) -> Self {
        let text = if exit == 0 { output.to_owned() } else { format!("{output}\n[exit code: {exit}]") };
        self.call("bash", json!({"command": command})).result(&text, None)
    }

    pub fn passes(self, command: &str) -> Self {
        self.bash(command, "", 0)
    }

    pub fn fails(self, command: &str) -> Self {
        self.bash(command, "", 1)
    }

    pub fn edit(self, path: &str) -> Self {
        let content = self.rows.len();
        self.call("write", json!({"file_path": path, "content": content})).result("done", None)
    }

    pub fn denied_edit(self, path: &str) -> Self {
        self.call("write", json!({"file_path": path})).result("Error: denied", Some("FS_SANDBOX_DENIED"))
    }

    pub fn read(self, path: &str) -> Self {
        self.call("read", json!({"file_path": path})).result("text", None)
    }

    pub fn times(self, count: usize, add: impl Fn(Self, usize) -> Self) -> Self {
        (0..count).fold(self, add)
    }

    pub fn end(self, reason: Value) -> Self {
        self.event("step/end", json!({})).event("turn/end", json!({"reason": reason}))
    }

    pub fn ended(self, kind: &str) -> Self {
        self.end(json!({"kind": kind}))
    }

    pub fn done(self) -> Self {
        self.ended("completed")
    }

    pub fn text(&self) -> String {
        self.rows.iter().map(|row| format!("{row}\n")).collect()
    }

    /// One checksummed frame for each row.
    pub fn frames(&self) -> Vec<Vec<u8>> {
        self.rows.iter().map(|row| frame(&format!("{row}\n"))).collect()
    }
}

pub fn frame(text: &str) -> Vec<u8> {
    let mut encoder = zstd::Encoder::new(Vec::new(), 1).unwrap();
    encoder.include_checksum(true).unwrap();
    encoder.set_pledged_src_size(Some(text.len() as u64)).unwrap();
    encoder.write_all(text.as_bytes()).unwrap();
    encoder.finish().unwrap()
}
