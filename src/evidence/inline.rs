//! Programs that are typed into a command line, and the files that they plainly write.

use std::collections::HashMap;
use std::sync::LazyLock;

use regex::Regex;

use crate::model::source_files::{is_project_file, is_source};
use crate::model::{lists, path};
use crate::runners::catalog;
use crate::shell::{Command, is_python};

const MAX_REMEMBERED: usize = 1000;

/// The text of `python -c '…'`, `node -e '…'` or `python - <<EOF`.
pub fn program(command: &Command) -> Option<&str> {
    if !is_python(command.program()) && !lists("node bun deno tsx ruby php perl", command.program()) {
        return None;
    }
    let after_flag = command.arguments().iter().skip_while(|word| !lists("-c -e -p -r --eval eval", word)).nth(1);
    let reads_input = command.operands().next().is_none();
    let input = if reads_input { command.input.as_ref() } else { None };
    after_flag.or(input).map(String::as_str)
}

/// `node -p 1`, `python -c 'print(2 * 3)'`: it loads nothing, and calls nothing but a printer.
pub fn only_prints(command: &Command) -> bool {
    static WORD: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"'[^'\\{$]*'|"[^"\\{$]*"|([A-Za-z_$`][A-Za-z0-9_.]*)"#).expect("a built-in pattern")
    });
    let is_printer = |word: regex::Captures| {
        word.get(1)
            .is_none_or(|name| lists("print puts echo console.log process.version process.platform", name.as_str()))
    };
    let has_only_its_program =
        command.arguments().len() == 2 && command.writes.is_empty() && command.program() != "perl";
    has_only_its_program && program(command).is_some_and(|text| WORD.captures_iter(text).all(is_printer))
}

pub fn starts_runner(program: &str) -> bool {
    catalog().all().iter().flat_map(|runner| runner.started_by.iter()).any(|call| program.contains(call))
}

/// The files that a program writes or removes; the empty path if it does, and does not spell out which.
pub fn written_by(program: &str) -> Vec<String> {
    const CALLS: [&str; 12] = [
        "write_text(",
        "write_bytes(",
        "writeFile",
        "appendFile",
        "writeTextFile",
        "Bun.write(",
        "File.write(",
        "file_put_contents(",
        "inplace=True",
        "os.remove(",
        ".unlink(",
        "unlinkSync(",
    ];
    static OPENS_TO_WRITE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"(?-u:\b)open\([^\n]*?['"](?:[wa]|r\+)[bt+]*['"]"#).expect("a built-in pattern"));
    static LITERAL: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?:(?:open|Path|File[A-Za-z]*|write|remove|unlink[A-Za-z]*|input|contents)\( *|[=\[,] *)['"]([^\s'"{}*:]+\.[A-Za-z][A-Za-z0-9]*)['"]"#)
            .expect("a built-in pattern")
    });
    let is_writing = |line: &&str| {
        CALLS.iter().any(|call| line.contains(call)) || line.contains("open(") && OPENS_TO_WRITE.is_match(line)
    };
    let writing: Vec<_> = program.lines().filter(is_writing).collect();
    let files_in = |text: &str| LITERAL.captures_iter(text).map(|found| found[1].to_owned()).collect::<Vec<_>>();
    let mut files = Vec::new();
    for line in writing {
        // `p.write_text(…)`: its path was given on another line, and its own literals are content.
        let named = files_in(line.split("write_text(").next().unwrap_or(line));
        let elsewhere = || {
            files_in(program)
                .into_iter()
                .filter(|file| is_project_file(file) || file.contains('/') || file.ends_with(".md"))
                .collect()
        };
        let found: Vec<_> = if named.is_empty() { elsewhere() } else { named };
        files.extend(if found.is_empty() { vec![String::new()] } else { found });
    }
    files.sort();
    files.dedup();
    files
}

/// The scripts that a session wrote with `cat > fix.py`, by name, and the source files that each writes when it is run.
#[derive(Default)]
pub struct Remembered(HashMap<String, Vec<String>>);

impl Remembered {
    pub fn note(&mut self, script: &str, text: &str) {
        let files: Vec<_> = written_by(text).into_iter().filter(|file| is_source(file)).collect();
        if files.is_empty() {
            self.0.remove(path::file_name(script));
        } else if self.0.len() < MAX_REMEMBERED {
            self.0.insert(path::file_name(script).to_owned(), files);
        }
    }

    pub fn written_by(&self, script: &str) -> &[String] {
        self.0.get(path::file_name(script)).map_or(&[], Vec::as_slice)
    }
}
