//! A command line as control flow over simple commands, whatever its dialect.

use std::cell::RefCell;
use std::collections::HashMap;
use std::ops::ControlFlow;
use std::rc::Rc;

use tree_sitter::{Language, ParseOptions, Parser, Tree};

use super::wrappers::{self, Invocation};
use super::{Command, Dir, bash, powershell, skim};
use crate::model::{Dialect, lists};

/// Past any of these a line is not analysed, and the audit says so.
pub const MAX_LINE_BYTES: usize = 256 << 10;
const MAX_COMMANDS: usize = 500;
const MAX_NESTING: usize = 40;
/// In calls of tree-sitter's progress callback, which count work and not time, so results are the same anywhere.
const MAX_PARSE_WORK: usize = 3000;

#[derive(Debug)]
pub enum Node {
    /// An index into [`Script::commands`].
    Command(usize),
    Sequence(Vec<Node>),
    /// Each later part runs if the status so far is its flag: true for `&&`, false for `||`.
    Chain(Box<Node>, Vec<(bool, Node)>),
    Pipeline(Vec<Node>),
    Not(Box<Node>),
    Subshell(Box<Node>),
    /// A new shell, which inherits no options.
    Shell(Box<Node>),
    If {
        condition: Box<Node>,
        then: Box<Node>,
        otherwise: Box<Node>,
    },
    /// Runs any number of times, and its status says nothing: a loop, a substitution, a background job.
    Opaque(Box<Node>),
}

impl Node {
    pub fn opaque(self) -> Self {
        Self::Opaque(Box::new(self))
    }
}

#[derive(Debug)]
pub struct Script {
    pub root: Node,
    pub commands: Vec<Command>,
}

impl Script {
    /// `output` tells which `cd` failed. `None` if the line is past the limits.
    pub fn parse(line: &str, dialect: Dialect, output: &str) -> Option<Self> {
        let mut builder = Builder { output, ..Builder::default() };
        let root = builder.parse(&skim::without_messages(line), dialect);
        // A trap can replace the status after everything else.
        let traps_exit = |command: &Command| {
            command.program() == "trap" && command.operands().next().is_some_and(|action| action.contains("exit"))
        };
        // The grammar takes the braces of `! { …; }` and `time { …; }` for programs.
        let is_misread = |command: &Command| lists("} then fi do done esac", command.program());
        let root = if builder.commands.iter().any(|command| traps_exit(command) || is_misread(command)) {
            root.opaque()
        } else {
            root
        };
        (!builder.over_limit).then_some(Self { root, commands: builder.commands })
    }

    /// Whether the last command is a statement of its own, behind no `&&`, pipe or `if`.
    pub fn ends_unconditionally(&self) -> bool {
        let mut node = &self.root;
        loop {
            node = match node {
                Node::Command(_) => return true,
                Node::Chain(first, links) if links.is_empty() => first,
                Node::Sequence(parts) if !parts.is_empty() => &parts[parts.len() - 1],
                _ => return false,
            }
        }
    }
}

/// What the two dialects' readers share: the commands so far, and the folder that they run in.
#[derive(Default)]
pub struct Builder<'a> {
    pub commands: Vec<Command>,
    pub functions: HashMap<String, String>,
    /// The stages of the last pipeline that this shell ran.
    pub last_stages: Vec<usize>,
    /// The last value given to each variable.
    variables: HashMap<String, String>,
    /// What `export` gave to every later command.
    pub exported: Vec<Rc<(String, String)>>,
    dir: Dir,
    earlier_dirs: Vec<Dir>,
    output: &'a str,
    nesting: usize,
    parsed_bytes: usize,
    over_limit: bool,
}

impl Builder<'_> {
    fn parse(&mut self, line: &str, dialect: Dialect) -> Node {
        self.parsed_bytes += line.len();
        let language = match dialect {
            Dialect::Bash => tree_sitter_bash::LANGUAGE,
            Dialect::PowerShell => tree_sitter_powershell::LANGUAGE,
        };
        let Some(tree) = (self.parsed_bytes <= MAX_LINE_BYTES).then(|| syntax_tree(line, &language.into())).flatten()
        else {
            self.over_limit = true;
            return Node::Sequence(Vec::new());
        };
        let node = match dialect {
            Dialect::Bash => bash::statement(self, tree.root_node(), line),
            Dialect::PowerShell => powershell::statement(self, tree.root_node(), line),
        };
        if tree.root_node().has_error() { node.opaque() } else { node }
    }

    /// Guards a reader's recursion.
    pub fn nested(&mut self, read: impl FnOnce(&mut Self) -> Node) -> Node {
        self.over_limit |= self.nesting == MAX_NESTING || self.commands.len() > MAX_COMMANDS;
        if self.over_limit {
            return Node::Sequence(Vec::new());
        }
        self.nesting += 1;
        let node = read(self);
        self.nesting -= 1;
        node
    }

    /// Reads a part whose `cd` and variables end with it.
    pub fn scoped(&mut self, read: impl FnOnce(&mut Self) -> Node) -> Node {
        let (dir, variables, exported) = (self.dir.clone(), self.variables.clone(), self.exported.len());
        let node = read(self);
        (self.dir, self.variables) = (dir, variables);
        self.exported.truncate(exported);
        self.last_stages.clear();
        node
    }

    /// Notes that `node`, whose commands start at `first`, runs `rounds` times, or any number.
    pub fn repeat(&mut self, first: usize, node: Node, rounds: Option<usize>) -> Node {
        for command in &mut self.commands[first..] {
            command.rounds = if command.repeated { None } else { rounds };
            command.repeated = true;
        }
        node.opaque()
    }

    /// Notes that each stage's output goes through the later ones. `starts` has each stage's first command.
    pub fn connect(&mut self, starts: &[usize]) {
        let end = self.commands.len();
        let each_is_one_command = starts.iter().copied().eq(end.saturating_sub(starts.len())..end);
        self.last_stages = if each_is_one_command { starts.to_vec() } else { Vec::new() };
        for (stage, start) in starts.iter().enumerate() {
            let next = starts.get(stage + 1).copied().unwrap_or(end);
            for command in &mut self.commands[*start..next] {
                command.piped_in |= stage > 0;
                command.filters.extend(next..end);
            }
        }
    }

    /// An assignment that stands alone, as a command that does nothing else.
    pub fn assign(&mut self, variables: Vec<(String, String)>) -> Node {
        self.remember(variables.clone());
        self.push(Command { words: vec![":".into()], variables, ..Command::default() })
    }

    /// Notes the value of `dir=$(mktemp -d)`, whose status is that of its substitution.
    pub fn remember(&mut self, variables: Vec<(String, String)>) {
        for (name, value) in variables {
            let value = self.expanded(value);
            self.variables.insert(name, value);
        }
    }

    /// `$dir/web`, if the line has set `dir`. A saved status stays as it is, for the reader of echoes.
    pub fn expanded(&self, word: String) -> String {
        let Some(rest) = word.strip_prefix('$').map(|rest| rest.trim_start_matches('{')) else { return word };
        let (name, after) =
            rest.split_at(rest.find(|letter: char| !letter.is_alphanumeric() && letter != '_').unwrap_or(rest.len()));
        let is_dated_name = |value: &str| value.split_once("$(date ").is_some_and(|(start, _)| !start.contains(' '));
        let is_place =
            |value: &&String| !value.contains(['$', ' ']) || value.starts_with("$(mktemp") || is_dated_name(value);
        match self.variables.get(name).filter(is_place) {
            Some(value) if value.parse::<i64>().is_err() => format!("{value}{}", after.trim_start_matches('}')),
            _ => word,
        }
    }

    pub fn simple(&mut self, words: Vec<String>) -> Node {
        if let Some(body) = words.first().and_then(|name| self.functions.remove(name)) {
            let node = self.nested(|builder| builder.parse(&body, Dialect::Bash));
            self.functions.insert(words[0].clone(), body);
            return node.opaque();
        }
        let Invocation {
            words,
            shown,
            dirs,
            packages,
            variables,
            time_limited,
            repeated,
            replaces_shell,
            in_container,
            through_xargs,
        } = wrappers::unwrap(&words);
        let mut dir = self.dir.clone();
        dirs.iter().for_each(|target| dir.enter(target));
        let first = self.commands.len();
        let mut node = match wrappers::inline_script(&words) {
            Some((dialect, line)) => self.scoped(|builder| {
                builder.dir = dir;
                Node::Shell(Box::new(builder.nested(|builder| builder.parse(&line, dialect))))
            }),
            None if words.first().is_some_and(|name| name == "eval") => {
                self.nested(|builder| builder.parse(&words[1..].join(" "), Dialect::Bash))
            }
            None => self.push(Command { words, shown, dir, packages, variables, ..Command::default() }),
        };
        self.commands[first..].iter_mut().for_each(|command| command.time_limited |= time_limited);
        if through_xargs {
            let lists_all_files = |source: &Command| source.program() == "git" && source.operands().eq(["ls-files"]);
            let takes_some_files = !self.commands[..first].last().is_some_and(lists_all_files);
            self.commands[first..].iter_mut().for_each(|command| command.takes_some_files = takes_some_files);
        }
        // A container's folders are not the workspace's.
        if in_container {
            self.commands[first..].iter_mut().for_each(|command| command.dir = self.dir.clone());
        }
        if repeated {
            node = self.repeat(first, node, None);
        }
        if replaces_shell { Node::Sequence(vec![node, self.simple(vec!["exit".into()])]) } else { node }
    }

    /// In bash's words, or in zsh's.
    fn could_not_enter(&self, program: &str, target: &str) -> bool {
        let complaints =
            [format!("{program}: {target}: "), format!(":{program}:1: no such file or directory: {target}")];
        complaints.iter().any(|complaint| self.output.contains(complaint))
    }

    fn push(&mut self, mut command: Command) -> Node {
        match (command.program(), command.arguments().iter().find(|word| *word == "-" || !word.starts_with('-'))) {
            ("cd" | "pushd", Some(target)) if self.could_not_enter(command.program(), target) => {
                command.words = vec!["false".into()];
            }
            ("popd", _) => self.dir = self.earlier_dirs.pop().unwrap_or_default(),
            ("cd", Some(target)) if target == "-" => self.dir = self.earlier_dirs.pop().unwrap_or_default(),
            ("cd" | "pushd", target) => {
                self.earlier_dirs.push(self.dir.clone());
                self.dir.enter(target.map_or("~", String::as_str));
            }
            _ => {}
        }
        command.typed_in.clone_from(&self.dir.path);
        command.inherited.clone_from(&self.exported);
        command.previous_stages = std::mem::replace(&mut self.last_stages, vec![self.commands.len()]);
        self.commands.push(command);
        Node::Command(self.commands.len() - 1)
    }
}

fn syntax_tree(line: &str, language: &Language) -> Option<Tree> {
    thread_local! {
        /// Making a parser costs as much as parsing a short line.
        static PARSER: RefCell<Parser> = RefCell::new(Parser::new());
    }
    let mut work = 0;
    let mut count_work = |_: &_| {
        work += 1;
        if work > MAX_PARSE_WORK { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    };
    let options = ParseOptions::new().progress_callback(&mut count_work);
    let mut text_from = |offset, _| line.as_bytes().get(offset..).unwrap_or_default();
    PARSER.with_borrow_mut(|parser| {
        // This also forgets a parse that was given up.
        parser.set_language(language).ok()?;
        parser.parse_with_options(&mut text_from, None, Some(options))
    })
}

pub fn children(node: tree_sitter::Node) -> Vec<tree_sitter::Node> {
    // Most nodes are words, and a cursor is not free.
    if node.child_count() == 0 {
        return Vec::new();
    }
    node.children(&mut node.walk()).filter(|child| child.kind() != "comment").collect()
}

pub fn text_of<'a>(node: tree_sitter::Node, source: &'a str) -> &'a str {
    source.get(node.byte_range()).unwrap_or_default()
}
