//! Reads a runner's flags and operands: where it runs, what it selects, and whether it checks or fixes.

use super::recognise::Check;
use super::runners::Runner;
use super::script::{Command, Dir};
use super::summary::Format;
use super::wrappers::DIRECTORY_FLAGS;
use crate::model::{CheckType, lists, path};

const ALWAYS_IDLE: &str = "--help -h -help --version -V -version --dry-run --exit-zero";

/// What a runner's arguments amount to.
#[derive(Clone, Default)]
pub struct Arguments {
    pub dir: Dir,
    /// Flags, with `+` in front of those that widen the run.
    pub selection: Vec<String>,
    pub operands: Vec<String>,
    pub idle: bool,
    pub fixes: bool,
}

impl Arguments {
    pub fn of(command: &Command) -> Self {
        Self { dir: command.dir.clone(), selection: command.selection.clone(), ..Self::default() }
    }

    pub fn read(mut self, words: &[String], runner: &Runner) -> Self {
        let mut words = words.iter().peekable();
        while let Some(word) = words.next() {
            let (flag, attached) =
                word.split_once('=').map_or((word.as_str(), None), |(flag, value)| (flag, Some(value)));
            let mut value = || {
                attached
                    .or_else(|| words.next_if(|next| !next.starts_with('-')).map(String::as_str))
                    .unwrap_or_default()
            };
            self.idle |= lists(ALWAYS_IDLE, flag) || lists(runner.idle, flag);
            self.fixes |= lists(runner.fixes, flag);
            match flag {
                _ if !flag.starts_with('-') => self.operands.push(word.clone()),
                _ if lists(runner.varies, flag) => {
                    let value = value();
                    self.selection.extend((!lists(". tsconfig.json", value)).then(|| format!("+{flag}={value}")));
                }
                _ if lists(runner.selects, flag) => {
                    let flag =
                        if lists("-w -F --filter", flag) && runner.name.is_empty() { "--workspace" } else { flag };
                    self.selection.push(format!("{flag}={}", value()));
                }
                // It runs other tests than the default does: neither run includes the other.
                "--ignored" => self.selection.extend(["--ignored".into(), "+--ignored".into()]),
                _ if lists(runner.narrows, flag) => self.selection.push(flag.to_owned()),
                _ if lists(runner.widens, flag) => self.selection.push(format!(
                    "+{}",
                    if lists("--all -r --recursive -ws --workspaces", flag) { "--workspace" } else { flag }
                )),
                _ if lists(DIRECTORY_FLAGS, flag) && runner.name != "ctest" => self.dir.enter(value()),
                "--manifest-path" => self.dir.enter(&format!("{}/..", value())),
                _ if lists(runner.valued, flag) => drop(value()),
                // `-Pintegration`
                _ if flag.starts_with("-P") && lists(runner.varies, "-P") => {
                    self.selection.push(format!("+-P={}", &word[2..]))
                }
                // `-kfoo`
                _ if !flag.starts_with("--")
                    && flag.get(..2).is_some_and(|short| lists("-k -m", short) && lists(runner.selects, short)) =>
                {
                    self.selection.push(word.clone())
                }
                _ => {}
            }
        }
        self
    }

    pub fn check(&self, runner: String, check_type: CheckType) -> Check {
        let operands = self.operands.iter().map(|operand| path::resolve("", operand.trim_end_matches("...")));
        let unresolved = self.dir.unresolved.iter().map(|dir| format!("--in={dir}"));
        let mut selection: Vec<_> =
            self.selection.iter().cloned().chain(operands).chain(unresolved).filter(|word| !word.is_empty()).collect();
        selection.sort();
        selection.dedup();
        let formats = Format::for_type(check_type).to_vec();
        Check {
            runner,
            check_type,
            tool: None,
            formats,
            script: None,
            dir: self.dir.path.clone(),
            selection,
            shown: None,
        }
    }

    pub fn rewritten(&self) -> Vec<String> {
        let literal: Vec<_> = self
            .operands
            .iter()
            .map(|operand| if operand.contains(['*', '$']) { "" } else { operand.trim_end_matches("...") })
            .collect();
        let targets = if literal.is_empty() { vec![""] } else { literal };
        targets.into_iter().map(|target| path::resolve(&self.dir.path, target)).collect()
    }
}
