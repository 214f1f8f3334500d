//! Takes out of a bash line the text that runs nothing. Most of an agent's bytes are such, and parsing is slow.

use std::borrow::Cow;

const OPENING: &str = "\"$(cat <<'EOF'\n";
const MESSAGE_FLAGS: [&str; 5] = [" -m ", " --body ", " --notes ", " --comment ", " body="];

/// `git commit -m "$(cat <<'EOF' … )"` as `git commit -m message`.
pub fn without_messages(line: &str) -> Cow<'_, str> {
    let Some((before, rest)) = line.split_once(OPENING) else { return line.into() };
    // Within another here-document it is a part of a file.
    let is_message = MESSAGE_FLAGS.iter().any(|flag| before.ends_with(flag)) && !before.contains("<<");
    let after = rest.split_once("\nEOF\n").and_then(|(_, after)| after.trim_start().strip_prefix(")\""));
    match after.filter(|_| is_message) {
        Some(after) => format!("{before}message{after}").into(),
        None => line.into(),
    }
}

/// The line with its quoted words emptied. `None` where that takes a parser: a quote may be in a comment or a
/// here-document, and a double quote may hold a command.
pub fn without_quoted_text(line: &str) -> Option<String> {
    let (mut bare, mut letters) = (String::with_capacity(line.len()), line.chars());
    while let Some(letter) = letters.next() {
        match letter {
            '#' => return None,
            '<' if letters.as_str().starts_with('<') => return None,
            '\'' if bare.ends_with('$') => return None,
            '\\' => drop(letters.next()),
            '\'' => {
                letters.find(|inner| *inner == '\'')?;
            }
            '"' => loop {
                match letters.next()? {
                    '"' => break,
                    '\\' => drop(letters.next()),
                    '`' => return None,
                    '$' if letters.as_str().starts_with(['(', '{']) => return None,
                    _ => {}
                }
            },
            plain => {
                bare.push(plain);
                continue;
            }
        }
        // A quoted or escaped program stays a word, which no list has.
        bare.push('_');
    }
    Some(bare)
}

#[cfg(test)]
#[test]
fn only_text_that_runs_nothing_is_taken_out() {
    let commit = "git commit -m \"$(cat <<'EOF'\nRun npm test\nEOF\n)\" && git push";
    assert_eq!(without_messages(commit), "git commit -m message && git push");
    let program = commit.replace("git commit -m", "sh -c");
    assert_eq!(without_messages(&program), program);
    assert_eq!(without_quoted_text(r#"grep "a\"|b" x | cut -d'>' \; "#).as_deref(), Some("grep _ x | cut -d_ _ "));
    for line in ["ls # don't\nnpm test # it's", "echo \"$(npm test)\"", "echo 'open", r"echo $'a\''; npm test; '"] {
        assert_eq!(without_quoted_text(line), None, "{line}");
    }
}
