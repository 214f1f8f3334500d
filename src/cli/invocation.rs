//! The flags that every command takes, resolved once.

use std::path::{Path, PathBuf};

use clap::Args;

use super::output::Output;
use super::{CliError, config};
use crate::fold::Keep;
use crate::load::{Input, Locator, Reader};
use crate::model::Language;
use crate::options::Patch;
use crate::report::Report;
use crate::stderr::warn;

pub const INPUT_HELP: &str =
    "A log, report.json or events.ndjson; a session's folder; - for standard input; or a session id or prefix";
pub const OPTIONAL_INPUT_HELP: &str = "A log, report.json or events.ndjson; a session's folder; - for standard input; or a session id or prefix [default: the newest session of this folder]";

#[derive(Args)]
#[command(next_help_heading = "Common options")]
pub struct Common {
    /// Set an option, such as gate.require=test; may be repeated
    #[arg(long, global = true, value_name = "KEY=VALUE")]
    set: Vec<String>,
    /// Read options from a YAML or JSON file, or from a profile's cordis.patch.yml [default for run and verify: the nearest inquest.yml]
    #[arg(long, global = true, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Write the result to a file
    #[arg(long, global = true, value_name = "FILE")]
    out: Option<PathBuf>,
    /// The dsh home in which sessions are looked up [default: $DSH_HOME, else ~/.dsh]
    #[arg(long, global = true, value_name = "DIR")]
    home: Option<PathBuf>,
    /// Indent JSON
    #[arg(long, global = true)]
    pretty: bool,
    /// Short for --set redact.text_length=N
    #[arg(long, global = true, value_name = "N")]
    text_length: Option<String>,
    /// Short for --set redact.arg_length=N
    #[arg(long, global = true, value_name = "N")]
    arg_length: Option<String>,
    /// Short for --set redact.args=MODE
    #[arg(long, global = true, value_name = "MODE", value_parser = ["full", "truncate", "hide"])]
    args: Option<String>,
    /// Short for --set redact.paths=MODE
    #[arg(long, global = true, value_name = "MODE", value_parser = ["relative", "absolute"])]
    paths: Option<String>,
    /// Do not mask secrets
    #[arg(long, global = true)]
    no_secrets: bool,
    /// Short for --set events.max_events=N
    #[arg(long, global = true, value_name = "N")]
    max_events: Option<String>,
    /// The folder that paths are made relative to [default: the session's workspace]
    #[arg(long, global = true, value_name = "DIR")]
    cwd: Option<String>,
    /// List bookkeeping events too
    #[arg(long, global = true)]
    include_log_only: bool,
}

impl Common {
    pub fn config(&self) -> Option<&Path> {
        self.config.as_deref()
    }

    pub fn find_config_from(&mut self, folder: &Path) {
        self.config = self.config.take().map(|config| std::path::absolute(folder.join(&config)).unwrap_or(config));
    }

    fn on_top_of(&self, mut patch: Patch) -> Result<Patch, CliError> {
        let shorthands = [
            ("output.pretty", self.pretty.then_some("true")),
            ("redact.text_length", self.text_length.as_deref()),
            ("redact.arg_length", self.arg_length.as_deref()),
            ("redact.args", self.args.as_deref()),
            ("redact.paths", self.paths.as_deref()),
            ("redact.secrets", self.no_secrets.then_some("false")),
            ("events.max_events", self.max_events.as_deref()),
            ("events.include_log_only", self.include_log_only.then_some("true")),
        ];
        for (key, value) in shorthands.into_iter().filter_map(|(key, value)| Some((key, value?))) {
            patch.extend(&Patch::assignment(key, value)?);
        }
        for assignment in &self.set {
            let malformed = || {
                CliError::Usage(format!(
                    "--set takes key=value, such as redact.args=hide, and \"{assignment}\" has no ="
                ))
            };
            let (key, value) = assignment.split_once('=').ok_or_else(malformed)?;
            patch.extend(&Patch::assignment(key.trim(), value)?);
        }
        Ok(patch)
    }
}

pub struct Invocation {
    pub reader: Reader,
    pub locator: Locator,
    out: Option<PathBuf>,
}

impl Invocation {
    pub fn new(common: Common) -> Result<Self, CliError> {
        Self::with_config(common, None)
    }

    /// `content` stands in for what the config file holds now.
    pub fn with_config(common: Common, content: Option<Vec<u8>>) -> Result<Self, CliError> {
        let patch = common.config().map(|path| config::read(path, content)).transpose()?;
        Self::with_patch(common, patch.unwrap_or_default())
    }

    /// `patch` is the config file's.
    pub fn with_patch(common: Common, patch: Patch) -> Result<Self, CliError> {
        let here = std::env::current_dir().unwrap_or_default();
        let cwd = common.cwd.as_ref().map(|cwd| crate::model::path::resolve(&here.to_string_lossy(), cwd));
        Ok(Self {
            reader: Reader::new(common.on_top_of(patch)?)?.relative_to(cwd),
            locator: Locator::in_home(common.home),
            out: common.out,
        })
    }

    /// The reader with one more option set.
    pub fn reader_with(&self, key: &str, value: &str) -> Result<Reader, CliError> {
        let mut patch = self.reader.patch.clone();
        patch.extend(&Patch::assignment(key, value)?);
        Ok(Reader::new(patch)?.relative_to(self.reader.options.redact.base.clone()))
    }

    pub fn input(&self, named: Option<&Path>) -> Result<Input, CliError> {
        let input = match named {
            Some(named) => self.locator.find(named)?,
            None => self.locator.newest_in(&std::env::current_dir().unwrap_or_default())?,
        };
        let real = |path: &Option<PathBuf>| path.as_ref().and_then(|path| path.canonicalize().ok());
        if real(&self.out).is_some_and(|out| Some(out) == real(&input.path)) {
            return Err(CliError::Usage(format!("--out would overwrite the input, {}; name another file", input.name)));
        }
        if input.store.as_ref().is_some_and(|store| store.has_database()) {
            warn(&format!(
                "{}: this dsh home also keeps sessions in a database, which is not read, so the log may be out of date",
                input.name
            ));
        }
        Ok(input)
    }

    pub fn report(&self, reader: &Reader, named: Option<&Path>, keep: Keep) -> Result<Report, CliError> {
        let input = self.input(named)?;
        let report = reader.report(&input, keep)?;
        warn_of_damage(&input, &report);
        Ok(report)
    }

    pub fn language(&self) -> Language {
        self.reader.options.locale.language(None)
    }

    pub fn colour(&self) -> bool {
        self.out.is_none() && anstream::AutoStream::choice(&std::io::stdout()) != anstream::ColorChoice::Never
    }

    pub fn out(&self) -> Option<&Path> {
        self.out.as_deref()
    }

    pub fn output(&self) -> Result<Output, CliError> {
        Output::open(self.out.as_deref())
    }

    pub fn print(&self, text: &str) -> Result<(), CliError> {
        let mut output = self.output()?;
        output.write(text);
        output.finish()
    }
}

pub fn warn_of_damage(input: &Input, report: &Report) {
    const MAX_WARNINGS: usize = 10;
    let quality = &report.data_quality;
    for problem in quality.problems.iter().take(MAX_WARNINGS) {
        warn(&format!("{}: {}: {}", input.name, problem.at, problem.message));
    }
    if let more @ 1.. = quality.problems.len().saturating_sub(MAX_WARNINGS) {
        warn(&format!("{}: {more} more problems are listed in data_quality", input.name));
    }
    if quality.torn_tail {
        warn(&format!("{}: the end of the log is torn; its whole rows were read", input.name));
    }
}
