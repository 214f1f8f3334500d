//! The examples in documentation that a runner runs as tests.

use std::ops::Range;

use super::assertions::{Assertion, Strictness};
use super::by_lines::tokens_of;
use super::declarations::Test;
use super::file::Version;
use super::language::{DocTestPatterns, Language, Role};
use super::lines::Rows;
use super::syntax::{Id, Syntax};
use super::tokens::{self, Token};
use crate::model::path;

/// A docstring, or a row of doc comments.
pub struct Doc<'a> {
    /// What it documents. The root stands for the file.
    pub item: Id,
    pub bytes: Range<usize>,
    pub examples: Vec<Example<'a>>,
}

/// Its lines, without their margins, each with its offset. The fences are among them.
pub type Example<'a> = Vec<(usize, &'a str)>;

impl<'a> Doc<'a> {
    pub fn example_lines(&self) -> impl Iterator<Item = &'a str> {
        self.examples.iter().flatten().map(|(_, line)| *line).filter(|line| !line.is_empty())
    }
}

/// Of a page, such as a README.
pub fn example_lines<'a>(page: &'a str, language: &Language) -> Vec<&'a str> {
    examples(page, 0, &language.doc_tests).into_iter().flatten().map(|(_, line)| line).collect()
}

pub fn docs<'a>(version: &Version<'a>, language: &Language) -> Vec<Doc<'a>> {
    let (syntax, text, patterns) = (&version.syntax, version.lines.text, &language.doc_tests);
    let mut docs: Vec<Doc> = Vec::new();
    for comment in syntax.comments.iter().filter(|comment| patterns.comment.matches(&text[(*comment).clone()])) {
        let bytes = comment.start..comment.start + text[comment.clone()].trim_end().len();
        let item = documented_item(syntax, &bytes, text, language);
        match docs.last_mut().filter(|last| last.item == item && text[last.bytes.end..bytes.start].trim().is_empty()) {
            Some(last) => last.bytes.end = bytes.end,
            None => docs.push(Doc { item, bytes, examples: Vec::new() }),
        }
    }
    for doc in &mut docs {
        let whole = &text[doc.bytes.clone()];
        let without_end = ["\"\"\"", "'''", "*/"].iter().find_map(|end| whole.strip_suffix(end)).unwrap_or(whole);
        let content = without_end.trim_start_matches(['r', '"', '\'']);
        doc.examples = examples(content, doc.bytes.start + without_end.len() - content.len(), patterns);
    }
    docs
}

/// One for each item with examples, by its name. Those of a whole file have the name of its module.
pub fn tests<'a>(file: &str, version: &Version<'a>, language: &Language) -> Vec<Test<'a>> {
    let (syntax, lines, patterns) = (&version.syntax, &version.lines, &language.doc_tests);
    let read = |doc: Doc<'a>| {
        let all: Vec<_> = doc.examples.iter().flatten().map(|(start, line)| (lines.row_at(*start), *line)).collect();
        let code = all.iter().filter(|(_, line)| !patterns.fence.matches(line) && !line.starts_with("//"));
        let mut body: Vec<_> = code.flat_map(|(row, line)| tokens_of(line, *row)).collect();
        tokens::pair_brackets(&mut body);
        let is_skipped = |example: &Example| example.iter().any(|(_, line)| patterns.skips.matches(line));
        let skip =
            all.iter().find(|(_, line)| patterns.skips.matches(line)).filter(|_| doc.examples.iter().all(is_skipped));
        let groups = syntax.ancestors(doc.item).filter(|id| syntax.role(*id) == Role::Group);
        let mut groups: Vec<_> = groups.filter_map(|id| syntax.name(id)).map(str::to_owned).collect();
        groups.reverse();
        Some(Test {
            name: syntax.name(doc.item).unwrap_or_else(|| module_name(file)).to_owned(),
            groups,
            rows: all.first()?.0..all.last()?.0 + 1,
            is_doc_test: true,
            skips: Vec::from_iter(skip.map(|(row, _)| *row..row + 1)),
            assertions: if patterns.prompt.is_set() { outputs(&all, patterns) } else { assertion_macros(&body) },
            body,
            ..Test::default()
        })
    };
    docs(version, language).into_iter().filter_map(read).filter(|test| !test.is_too_large()).collect()
}

fn module_name(file: &str) -> &str {
    let stem = path::file_name(file).split('.').next().unwrap_or_default();
    if matches!(stem, "__init__" | "mod") { file.rsplit('/').nth(1).unwrap_or(stem) } else { stem }
}

fn assertion<'a>(rows: Rows, operands: Vec<Vec<Token<'a>>>) -> Assertion<'a> {
    let strictness = if operands.len() > 1 { Strictness::Exact } else { Strictness::Partial };
    let subjects = operands.iter().filter(|operand| !tokens::is_constant(operand)).map(tokens::fingerprint).collect();
    let fingerprint = tokens::fingerprint(operands.iter().flatten());
    Assertion { rows, fingerprint, strictness, subjects, operands, ..Assertion::default() }
}

/// Each prompt that is followed by what it prints.
fn outputs<'a>(lines: &[(u32, &'a str)], patterns: &DocTestPatterns) -> Vec<Assertion<'a>> {
    let tokens = |lines: &[(u32, &'a str)]| -> Vec<_> {
        let mut tokens: Vec<_> =
            lines.iter().flat_map(|(row, line)| tokens_of(line.trim_start_matches(['>', '.']), *row)).collect();
        tokens::pair_brackets(&mut tokens);
        tokens
    };
    let read = |step: &[(u32, &'a str)]| {
        let output = 1 + step[1..].iter().position(|(_, line)| !line.starts_with("..."))?;
        Some(assertion(step[0].0..step[step.len() - 1].0 + 1, vec![tokens(&step[..output]), tokens(&step[output..])]))
    };
    lines.chunk_by(|_, (_, next)| !patterns.prompt.matches(next)).filter_map(read).collect()
}

fn assertion_macros<'a>(code: &[Token<'a>]) -> Vec<Assertion<'a>> {
    let is_call =
        |place: &usize| code[place - 2].text.starts_with("assert") && code[place - 1].is("!") && code[*place].span > 0;
    let read = |place: usize| {
        let most = if code[place - 2].text == "assert" { 1 } else { 2 };
        let operands = tokens::split(tokens::inside(code, place), ",").into_iter().take(most).map(<[_]>::to_vec);
        assertion(code[place].row..code[place + code[place].span as usize].row + 1, operands.collect())
    };
    (2..code.len()).filter(is_call).map(read).collect()
}

/// A docstring and `//!` stand inside their item, and other doc comments before it.
fn documented_item(syntax: &Syntax, comment: &Range<usize>, text: &str, language: &Language) -> Id {
    let next = syntax.nodes.partition_point(|node| node.bytes.start < comment.end);
    if language.has_docstrings || text[comment.clone()].get(2..3) == Some("!") {
        // A body that holds only its docstring has no later node, so the search starts from the one before.
        let last = next.saturating_sub(1);
        let is_around = |id: &Id| {
            matches!(syntax.role(*id), Role::Function | Role::Group) && syntax.nodes[*id].bytes.contains(&comment.start)
        };
        return std::iter::once(last).chain(syntax.ancestors(last)).find(is_around).unwrap_or(0);
    }
    let exists = |id: &Id| *id < syntax.nodes.len();
    let mut later = std::iter::successors(Some(next).filter(exists), |id| Some(syntax.nodes[*id].end).filter(exists));
    later.find(|id| syntax.role(*id) != Role::Attribute).unwrap_or(0)
}

fn examples<'a>(text: &'a str, mut offset: usize, patterns: &DocTestPatterns) -> Vec<Example<'a>> {
    let mut examples: Vec<Example> = Vec::new();
    let (mut is_fenced, mut is_in_example) = (false, false);
    for whole_line in text.split_inclusive('\n') {
        let unindented = whole_line.trim_start();
        let margin = patterns.margin.captures(unindented).map_or(0, |found| found[0].len());
        let content = unindented[margin..].trim_start();
        let (start, line) = (offset + whole_line.len() - content.len(), content.trim_end());
        offset += whole_line.len();

        let is_fence = patterns.fence.matches(line);
        is_fenced ^= is_fence;
        let opens = if is_fence { is_fenced && patterns.runs.matches(line) } else { patterns.prompt.matches(line) };
        if opens && !is_in_example {
            examples.push(Example::new());
        }
        is_in_example = opens || is_in_example && (patterns.fence.is_set() || !line.is_empty());
        if let Some(example) = examples.last_mut().filter(|_| is_in_example) {
            example.push((start, line));
        }
        is_in_example &= is_fenced || !is_fence;
    }
    examples
}
