use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use dsh_inquest::fold::Keep;
use dsh_inquest::load::{Input, LoadError, Reader};
use dsh_inquest::options::Patch;
use dsh_inquest::report::Report;
use dsh_inquest::source::InputFile;
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::log::Log;

pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

pub fn try_report(bytes: &[u8], options: Value) -> Result<Report, LoadError> {
    let input = Input::of("log".into(), InputFile::spool(bytes).unwrap());
    Reader::new(Patch::strict(options).unwrap()).unwrap().report(&input, Keep::ALL)
}

pub fn report(bytes: impl AsRef<[u8]>) -> Value {
    json!(try_report(bytes.as_ref(), json!({})).unwrap())
}

/// A run with a bit of everything, which passes.
pub fn sample() -> Log {
    Log::started()
        .say("Looking at src/sum.js")
        .fails("npm test")
        .next_step()
        .read("src/sum.js")
        .edit("src/sum.js")
        .billed(200, 300)
        .passes("npm test")
        .say("Fixed 说明 😀")
        .done()
}

pub struct Ran {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Ran {
    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|_| panic!("{}", self.stderr))
    }
}

/// A scratch folder that is the current one and the dsh home.
pub struct Home(TempDir);

impl Home {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    pub fn file(&self, name: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, bytes).unwrap();
        path
    }

    pub fn store(&self, log: &Log) -> PathBuf {
        self.file(
            &format!("sessions/--srv-app--/{}/session.v4.jsonl.zstd", log.rows[0]["id"].as_str().unwrap()),
            log.frames().concat(),
        )
    }

    pub fn command(&self, words: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_dsh-inquest"));
        command.args(words.split_whitespace()).current_dir(self.path()).stdin(Stdio::null());
        command.env_clear().env("DSH_HOME", self.path()).env("HOME", self.path()).env("LANG", "en_US.UTF-8");
        command
    }

    pub fn run(&self, words: &str) -> Ran {
        finish(&mut self.command(words))
    }
}

pub fn finish(command: &mut Command) -> Ran {
    let output = command.output().unwrap();
    Ran {
        code: output.status.code().unwrap(),
        stdout: String::from_utf8(output.stdout).unwrap(),
        stderr: String::from_utf8(output.stderr).unwrap(),
    }
}
