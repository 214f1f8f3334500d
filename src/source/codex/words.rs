//! Codex gives a command as a list of words, most often a shell and its script.

use crate::model::{Dialect, path};

/// The command line that these words run.
pub fn command_line(words: &[String]) -> (String, Dialect) {
    if let [shell, .., flag, script] = words
        && let Some(dialect) = dialect_of(shell)
        && ["-c", "-lc", "-command"].contains(&flag.to_ascii_lowercase().as_str())
    {
        return (script.clone(), dialect);
    }
    let quoted = words.iter().map(|word| format!("'{}'", word.replace('\'', r"'\''")));
    (quoted.collect::<Vec<_>>().join(" "), Dialect::Bash)
}

pub fn dialect_of(shell: &str) -> Option<Dialect> {
    match path::file_name(shell).to_ascii_lowercase().trim_end_matches(".exe") {
        "bash" | "sh" | "zsh" | "dash" => Some(Dialect::Bash),
        "powershell" | "pwsh" => Some(Dialect::PowerShell),
        _ => None,
    }
}

/// Undoes POSIX quoting, which `codex exec` uses on every platform to join the words.
pub fn split(joined: &str) -> Vec<String> {
    let (mut words, mut word, mut quote) = (Vec::new(), None::<String>, None);
    let mut letters = joined.chars().peekable();
    while let Some(letter) = letters.next() {
        if quote.is_none() && letter == ' ' {
            words.extend(word.take());
            continue;
        }
        let word = word.get_or_insert_default();
        match (quote, letter) {
            (None, '\'' | '"') => quote = Some(letter),
            (Some(open), _) if open == letter => quote = None,
            (None, '\\') => word.extend(letters.next()),
            (Some('"'), '\\') => word.push(letters.next_if(|next| "\"\\$`".contains(*next)).unwrap_or('\\')),
            _ => word.push(letter),
        }
    }
    words.extend(word);
    words
}

#[cfg(test)]
#[test]
fn a_shells_script_is_the_command_line() {
    for (joined, line, dialect) in [
        ("/bin/bash -lc true", "true", Dialect::Bash),
        (r#"/bin/zsh -lc "echo \"a\" 'b' "'$c'"#, r#"echo "a" 'b' $c"#, Dialect::Bash),
        (r#""C:\\Program Files\\pwsh.exe" -NoProfile -Command 'npm test'"#, "npm test", Dialect::PowerShell),
        ("pytest -k 'a b'", "'pytest' '-k' 'a b'", Dialect::Bash),
    ] {
        assert_eq!(command_line(&split(joined)), (line.into(), dialect));
    }
}
