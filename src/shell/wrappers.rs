//! Looks through the programs that only start another one.

use crate::model::{Dialect, lists, path};

#[derive(Default)]
pub struct Invocation {
    pub words: Vec<String>,
    /// From the launcher on, so that `npx jest` is shown as it was typed.
    pub shown: Vec<String>,
    pub dirs: Vec<String>,
    pub selection: Vec<String>,
    pub time_limited: bool,
    /// Run any number of times, or with a status of the wrapper's own.
    pub repeated: bool,
    pub replaces_shell: bool,
}

/// Each with the flags of its own that take a value.
const PROCESS_WRAPPERS: &[(&str, &str)] = &[
    ("env", "-u --unset"),
    ("cross-env", ""),
    ("dotenv", "-e -v -c"),
    ("time", "-f -o --format --output"),
    ("timeout", "-s -k --signal --kill-after"),
    ("gtimeout", "-s -k --signal --kill-after"),
    ("sudo", "-u -g --user --group"),
    ("nice", "-n"),
    ("nohup", ""),
    ("{", ""),
    ("stdbuf", "-o -e -i"),
    ("command", ""),
    ("exec", "-a"),
    ("xvfb-run", "-s -n --server-args"),
    ("xargs", "-n -P -I -L -d -a"),
];

const LAUNCHERS: &[(&str, &str)] = &[
    ("npx", "-p --package"),
    ("pnpx", ""),
    ("bunx", ""),
    ("uvx", "--from --with --python -p"),
    ("corepack", ""),
    ("c8", "-r --reporter"),
    ("nyc", "-r --reporter"),
    ("npm exec", "-p --package"),
    ("pnpm exec", ""),
    ("pnpm dlx", ""),
    ("yarn exec", ""),
    ("yarn dlx", "-p"),
    ("bun x", ""),
    ("uv run", "--with --with-requirements --python -p --extra --group --env-file"),
    ("poetry run", ""),
    ("pipenv run", ""),
    ("pdm run", ""),
    ("hatch run", ""),
    ("pipx run", "--spec"),
    ("conda run", "-n -p --name --prefix"),
    ("bundle exec", ""),
    ("coverage run", "--source --rcfile"),
];

pub const DIRECTORY_FLAGS: &str = "-C --chdir --prefix --dir --cwd --directory";
pub const WORKSPACE_FLAGS: &str = "--filter -F --workspace --package";

pub fn program_name(word: &str) -> &str {
    let name = path::file_name(word);
    let name = name.split_once('@').map_or(name, |(name, _)| name);
    [".js", ".mjs", ".exe", ".cmd", ".bat", ".ps1"]
        .iter()
        .find_map(|extension| name.strip_suffix(extension))
        .unwrap_or(name)
}

pub fn is_python(program: &str) -> bool {
    program == "py"
        || ["python", "pypy"].iter().any(|name| {
            program
                .strip_prefix(name)
                .is_some_and(|version| version.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.'))
        })
}

pub fn unwrap(all: &[String]) -> Invocation {
    let mut found = Invocation::default();
    let (mut words, mut shown) = (all, None);
    while let Some((first, rest)) = words.split_first() {
        let program = program_name(first);
        let before = words;
        if let Some((_, valued)) = PROCESS_WRAPPERS.iter().find(|(name, _)| *name == program) {
            // `command -v` only looks a program up.
            if program == "command" && rest.first().is_some_and(|flag| flag.starts_with('-')) {
                break;
            }
            words = found.skip_flags(rest, valued);
            while words.first().is_some_and(|word| word.contains('=')) {
                words = &words[1..];
            }
            if program.ends_with("timeout") {
                (words, found.time_limited) = (words.get(1..).unwrap_or_default(), true);
            }
            found.repeated |= program == "xargs";
            found.replaces_shell |= program == "exec" && !words.is_empty();
        } else if let Some(launched) = found.launched(program, rest) {
            shown.get_or_insert(before);
            words = launched;
        } else {
            break;
        }
    }
    Invocation { words: words.to_vec(), shown: shown.unwrap_or(words).to_vec(), ..found }
}

impl Invocation {
    fn launched<'a>(&mut self, program: &str, rest: &'a [String]) -> Option<&'a [String]> {
        // `$PYTHON -m pytest`
        if is_python(program) || program.starts_with('$') {
            let after_flags = rest.iter().enumerate().position(|(at, word)| {
                word == "-m" || !word.starts_with('-') && (at == 0 || !lists("-W -X", &rest[at - 1]))
            })?;
            let is_module = rest[after_flags] == "-m";
            return (is_module || program_name(&rest[after_flags]) == "manage.py")
                .then(|| &rest[after_flags + usize::from(is_module)..]);
        }
        let script = rest.iter().position(|word| !word.starts_with('-')).map(|at| &rest[at..]);
        let runs_installed = |words: &&[String]| match program {
            "node" => words[0].contains("node_modules/") && !rest.iter().any(|word| word == "--test"),
            "php" => words[0] == "artisan" || words[0].contains("vendor/bin/"),
            _ => false,
        };
        if let Some(script) = script.filter(runs_installed) {
            return Some(script);
        }
        LAUNCHERS.iter().find_map(|(name, valued)| {
            let (launcher, subcommand) = name.split_once(' ').unwrap_or((name, ""));
            let mut tried = Invocation::default();
            let rest = match subcommand {
                _ if launcher != program => return None,
                "" => rest,
                _ => tried.skip_flags(rest, "").split_first().filter(|(word, _)| *word == subcommand)?.1,
            };
            self.dirs.append(&mut tried.dirs);
            self.selection.append(&mut tried.selection);
            Some(self.skip_flags(rest, valued))
        })
    }

    fn skip_flags<'a>(&mut self, mut words: &'a [String], valued: &str) -> &'a [String] {
        while let Some((flag, rest)) = words.split_first().filter(|(word, _)| word.starts_with('-')) {
            // What follows these is never started.
            if lists("--help --version", flag) {
                return &[];
            }
            words = rest;
            let (name, attached) =
                flag.split_once('=').map_or((flag.as_str(), None), |(name, value)| (name, Some(value)));
            let is_own = lists(valued, name);
            let (is_dir, narrows) = (
                !is_own && (lists(DIRECTORY_FLAGS, name) || name == "--project"),
                !is_own && lists(WORKSPACE_FLAGS, name),
            );
            let value = attached.or_else(|| {
                let (value, rest) = words.split_first().filter(|_| is_own || is_dir || narrows)?;
                words = rest;
                Some(value)
            });
            self.dirs.extend(value.filter(|_| is_dir && name != "--project").map(str::to_owned));
            self.selection.extend(value.filter(|_| narrows).map(|value| format!("--workspace={value}")));
        }
        words
    }
}

/// The line that `bash -c` or `pwsh -Command` runs, with the shell's own options set in front of it.
pub fn inline_script(words: &[String]) -> Option<(Dialect, String)> {
    let (shell, arguments) = words.split_first()?;
    match program_name(shell) {
        "bash" | "sh" | "zsh" | "dash" => {
            let is_option = |at: usize| {
                arguments[at].starts_with(['-', '+'])
                    || at > 0 && arguments[at - 1].starts_with('-') && arguments[at - 1].ends_with('o')
            };
            let (options, line) = arguments.split_at((0..arguments.len()).find(|at| !is_option(*at))?);
            let has_flag = |letter| {
                options
                    .iter()
                    .any(|option| !option.starts_with("--") && option.starts_with('-') && option.contains(letter))
            };
            (has_flag('c') && !has_flag('n'))
                .then(|| (Dialect::Bash, format!("set {}\n{}", options.join(" "), line[0])))
        }
        "pwsh" | "powershell" => {
            let flag = arguments.iter().position(|word| lists("-c -command", &word.to_ascii_lowercase()))?;
            Some((Dialect::PowerShell, arguments[flag + 1..].join(" ")))
        }
        // Its `&&` and `|` mean what PowerShell's do.
        "cmd" if arguments.first()?.eq_ignore_ascii_case("/c") => Some((Dialect::PowerShell, arguments[1..].join(" "))),
        _ => None,
    }
}
