//! Text from a run, written into Markdown so that it stays text.

use std::sync::LazyLock;

use regex::Regex;

use crate::redact::one_line;

/// A word that GitHub or GitLab would make a link, a mention, a reference or an emoji. They look for these after
/// parsing the Markdown, so a backslash does not stop them. Only a code span does.
static LINKED_WORD: LazyLock<Regex> = LazyLock::new(|| {
    let signs = [
        r"@|://|(?i:www\.|\bgh-[0-9])",
        r"[#!$&%~][0-9A-Za-z]",
        r"\b[A-Z]{2,}-[0-9]|\b[0-9a-f]{7,40}\b",
        r":[a-z0-9_+-]*[a-z][a-z0-9_+-]*:",
    ];
    Regex::new(&format!("(?-u)[!-~]*(?:{})[!-~]*", signs.join("|"))).expect("a built-in pattern")
});

/// A code span, whose content is never markup, even if it has backticks of its own.
pub fn code(text: &str) -> String {
    let text = one_line(text);
    let longest_run = text.split(|letter| letter != '`').map(str::len).max().unwrap_or_default();
    let fence = "`".repeat(longest_run + 1);
    let padding = if longest_run > 0 || text.is_empty() { " " } else { "" };
    format!("{fence}{padding}{text}{padding}{fence}")
}

/// A block of code below a list's item. Its fence is longer than any run of backticks in it.
pub fn block(syntax: &str, lines: &[String]) -> String {
    let longest_run = lines.iter().flat_map(|line| line.split(|letter| letter != '`')).map(str::len).max();
    let fence = "`".repeat(longest_run.unwrap_or_default().max(2) + 1);
    format!("\n  {fence}{syntax}\n  {}\n  {fence}", lines.join("\n  "))
}

/// One line. Pairs of backticks stay code spans, a word that could become a link is made one, and the rest is escaped.
pub fn inline(text: &str) -> String {
    let text = one_line(text);
    let parts: Vec<&str> = text.split('`').collect();
    let mut out = String::new();
    for (index, part) in parts.iter().enumerate() {
        let is_between_backticks = index % 2 == 1 && index + 1 < parts.len();
        if is_between_backticks && !part.trim().is_empty() {
            push_code(&mut out, part);
            continue;
        }
        // These backticks made no code span, and a quotation must not lose them.
        let stray = if index % 2 == 1 { "\\`" } else { "" };
        out.push_str(stray);
        let mut copied = 0;
        for found in LINKED_WORD.find_iter(part) {
            let from_word = found.as_str().trim_start_matches(['(', '[']);
            let (start, word) = (found.end() - from_word.len(), from_word.trim_end_matches([')', ']', ',', ';', '.']));
            push_escaped(&mut out, &part[copied..start]);
            push_code(&mut out, word);
            copied = start + word.len();
        }
        push_escaped(&mut out, &part[copied..]);
        out.push_str(if is_between_backticks { stray } else { "" });
    }
    out
}

fn push_code(out: &mut String, text: &str) {
    // Two spans side by side would read as one double backtick.
    out.extend([if out.ends_with('`') { " `" } else { "`" }, text, "`"]);
}

fn push_escaped(out: &mut String, text: &str) {
    for letter in text.chars() {
        let starts_list = matches!(letter, '-' | '+' | '.' | ')') && out.bytes().all(|byte| byte.is_ascii_digit());
        // Under another line, `===` would make a heading of it. GitLab obeys a comment's line that starts with `/`.
        let starts_block = matches!(letter, '=' | '/') && out.is_empty();
        if "\\*_[]<>|#~&!$".contains(letter) || starts_list || starts_block {
            out.push('\\');
        }
        out.push(letter);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markup_is_escaped() {
        assert_eq!(inline("`a <b>` <img src=x> [l](x)\n# h `open"), r"`a <b>` \<img src=x\> \[l\](x) \# h \`open");
        assert_eq!(inline("`a``<b>`"), "`a` `<b>`");
        assert_eq!([inline("1. a"), inline("==="), inline("/merge")], [r"1\. a", r"\===", r"\/merge"]);
    }

    #[test]
    fn what_a_forge_would_link_is_code() {
        for word in ["@all", "a@b.io", "#12", "a/b#1", "GH-1", "!7", "http://x", "WWW.x.io", "4b825dc", ":tada:"] {
            assert_eq!(inline(&format!("see {word} 和{word}。")), format!("see `{word}` 和`{word}`。"));
        }
        assert_eq!(inline("(@a), ![i](http://x)."), "(`@a`), `![i](http://x`).");
        assert_eq!(inline("Done: 3 of 4 (75%), at 10:30:15."), "Done: 3 of 4 (75%), at 10:30:15.");
    }

    #[test]
    fn quoted_code_cannot_close_its_block() {
        assert_eq!(block("diff", &["  ```".into(), "+ @a".into()]), "\n  ````diff\n    ```\n  + @a\n  ````");
    }

    #[test]
    fn code_keeps_its_own_backticks() {
        assert_eq!([code("a"), code("echo `x` ``"), code("")], ["`a`", "``` echo `x` `` ```", "`  `"]);
    }
}
