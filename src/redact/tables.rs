//! The cells under a heading that looks like a secret's name, in a Markdown table or a database client's output.

use memchr::memmem;

use super::Span;
use super::names::is_secret_name;
use super::values::{is_placeholder, stands_alone};

pub fn find(text: &str, spans: &mut Vec<Span>) {
    let has_rule = memmem::find(text.as_bytes(), b"---").is_some();
    if !has_rule || !text.contains('|') {
        return;
    }
    let (mut above, mut secret_columns) = ("", Vec::new());
    for (line_start, line) in pieces(text, '\n') {
        if is_rule(line) {
            secret_columns = above.split('|').map(bare).map(|name| is_secret_name(name).then_some(name)).collect();
        } else if !line.contains('|') {
            secret_columns.clear();
        } else {
            for ((cell_start, cell), heading) in pieces(line, '|').zip(&secret_columns) {
                let value = bare(cell);
                if heading.is_some_and(|name| stands_alone(name, value))
                    && !value.contains(' ')
                    && !is_placeholder(value)
                {
                    let start = line_start + cell_start + cell.len() - cell.trim_start_matches(DECORATION).len();
                    spans.push(start..start + value.len());
                }
            }
        }
        above = line;
    }
}

const DECORATION: [char; 5] = [' ', '\t', '\r', '`', '*'];

fn bare(cell: &str) -> &str {
    cell.trim_matches(DECORATION)
}

/// `|---|:--|` or `----+----`, after any line number.
fn is_rule(line: &str) -> bool {
    let before = line.trim_end_matches(['-', '|', '+', ':', ' ', '\r']);
    line[before.len()..].contains("---") && !before.contains('|')
}

/// Each piece with its offset.
fn pieces(text: &str, separator: char) -> impl Iterator<Item = (usize, &str)> {
    text.split(separator).scan(0, move |next, piece| {
        let start = *next;
        *next += piece.len() + separator.len_utf8();
        Some((start, piece))
    })
}
