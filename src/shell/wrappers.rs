//! Looks through the programs that only start another one.

use crate::model::{Dialect, lists, path};

#[derive(Default)]
pub struct Invocation {
    pub words: Vec<String>,
    /// From the launcher on, so that `npx jest` is shown as it was typed.
    pub shown: Vec<String>,
    pub dirs: Vec<String>,
    pub packages: Vec<String>,
    pub variables: Vec<(String, String)>,
    pub time_limited: bool,
    /// Run any number of times, or with a status of the wrapper's own.
    pub repeated: bool,
    pub replaces_shell: bool,
    pub through_xargs: bool,
    pub in_container: bool,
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
    ("ionice", "-c -n"),
    ("caffeinate", ""),
    ("unbuffer", ""),
    ("wsl", "-d --distribution -u --user --shell-type"),
    ("xargs", "-n -P -I -L -d -a"),
];

/// Each with the flags of its own that take a value. `_` is an operand before the program, such as a container's name.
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
    ("uv run", UV_FLAGS),
    ("uv tool run", UV_FLAGS),
    ("poetry run", ""),
    ("pipenv run", ""),
    ("pdm run", ""),
    ("rye run", ""),
    ("hatch run", ""),
    ("pipx run", "--spec"),
    ("conda run", CONDA_FLAGS),
    ("mamba run", CONDA_FLAGS),
    ("micromamba run", CONDA_FLAGS),
    ("bundle exec", ""),
    ("coverage run", "--source --rcfile"),
    ("go tool", ""),
    ("rtk proxy", ""),
    ("rtk", ""),
    ("direnv exec _", ""),
    ("rustup run _", ""),
    ("fnm exec", "--using"),
    ("nvm exec _", ""),
    ("n exec _", ""),
    ("volta run", "--node --npm --pnpm --yarn --env"),
    ("asdf exec", ""),
    ("pyenv exec", ""),
    ("rbenv exec", ""),
    ("nodenv exec", ""),
    ("goenv exec", ""),
    ("jenv exec", ""),
    ("rvm _ do", ""),
    ("fvm", ""),
    ("docker exec _", CONTAINER_FLAGS),
    ("docker run _", CONTAINER_FLAGS),
    ("podman exec _", CONTAINER_FLAGS),
    ("podman run _", CONTAINER_FLAGS),
    ("docker compose exec _", CONTAINER_FLAGS),
    ("docker compose run _", CONTAINER_FLAGS),
    ("docker-compose exec _", CONTAINER_FLAGS),
    ("docker-compose run _", CONTAINER_FLAGS),
];
const UV_FLAGS: &str = "--from --with --with-editable --with-requirements --python -p --extra --group --only-group \
    --no-group --env-file --index --index-url";
const CONDA_FLAGS: &str = "-n -p --name --prefix";
const CONTAINER_FLAGS: &str = "-e --env --env-file -u --user -w --workdir -v --volume --mount -f --file -p --name --network --platform --entrypoint";

/// These start what follows one of the words beside them: `mise exec node@20 -- jest`.
const ENVIRONMENTS: &[(&str, &str)] = &[
    ("mise exec", "--"),
    ("mise x", "--"),
    ("nix develop", "-c --command"),
    ("nix shell", "-c --command"),
    ("devbox run", "--"),
    ("flox activate", "--"),
    ("dotenvx run", "--"),
    ("infisical run", "--"),
    ("op run", "--"),
    ("doppler run", "--"),
    ("kubectl exec", "--"),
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
            while let Some((name, value)) = words.first().and_then(|word| word.split_once('=')) {
                found.variables.push((name.to_owned(), value.to_owned()));
                words = &words[1..];
            }
            if program.ends_with("timeout") {
                (words, found.time_limited) = (words.get(1..).unwrap_or_default(), true);
            }
            found.through_xargs |= program == "xargs";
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
        let in_environment = ENVIRONMENTS.iter().find_map(|(name, separators)| {
            let is_named = name.split_once(' ') == Some((program, rest.first()?));
            let separator = rest.iter().position(|word| lists(separators, word))?;
            is_named.then(|| &rest[separator + 1..])
        });
        let mut alike = LAUNCHERS.iter().filter(|(name, _)| name.starts_with(program));
        in_environment.or_else(|| alike.find_map(|(name, valued)| self.after_launcher(name, valued, program, rest)))
    }

    fn after_launcher<'a>(
        &mut self,
        name: &str,
        valued: &str,
        program: &str,
        rest: &'a [String],
    ) -> Option<&'a [String]> {
        let mut parts = name.split(' ');
        if parts.next() != Some(program) {
            return None;
        }
        let (mut tried, mut words) = (Invocation::default(), rest);
        for part in parts {
            let (word, after) = tried.skip_flags(words, valued).split_first()?;
            if part != "_" && word != part {
                return None;
            }
            words = after;
        }
        self.dirs.append(&mut tried.dirs);
        self.packages.append(&mut tried.packages);
        self.in_container |= valued == CONTAINER_FLAGS;
        // A container that is started detached has not ended when its command returns.
        self.repeated |=
            valued == CONTAINER_FLAGS && rest[..rest.len() - words.len()].iter().any(|flag| lists("-d --detach", flag));
        Some(self.skip_flags(words, valued))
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
                !is_own && (lists(DIRECTORY_FLAGS, name) || lists("--project --cd", name)),
                !is_own && lists(WORKSPACE_FLAGS, name),
            );
            let value = attached.or_else(|| {
                let (value, rest) = words.split_first().filter(|_| is_own || is_dir || narrows)?;
                words = rest;
                Some(value)
            });
            if is_dir && name != "--project" {
                self.dirs.extend(value.map(str::to_owned));
            }
            if narrows {
                self.packages.extend(value.map(str::to_owned));
            }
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
