//! A source file with the code of one version, and the tests that lie inside the other: Rust's, Vitest's, and doc tests.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use super::doc_tests::{self, Doc};
use super::encoding::{Decoded, decode, encode};
use super::file::{ChangedFile, Version};
use super::language::{Language, Role};
use super::lines::{Edit, edited};
use super::syntax::{Field, Id, Syntax};
use super::{FileChange, imports, tokens};

#[derive(Clone, Copy, PartialEq)]
pub enum Side {
    Before,
    After,
}

pub enum Splice {
    /// The version that gives the code will do.
    SameTests,
    /// The version that gives the tests will do.
    SameCode,
    Mixed(Vec<u8>),
}

/// The tests of one side, with the code of the other.
pub fn with_tests_of(side: Side, change: &FileChange) -> Splice {
    let may_hold_tests = |language: &&Language| {
        let mut texts = change.before.into_iter().chain(change.after).map(decode);
        language.tests.beside_code.is_set()
            || language.doc_tests.comment.is_set()
            || texts.any(|text| language.tests.branch_for_tests.matches(&text))
    };
    let Some(language) = Language::of(change.path).filter(may_hold_tests) else { return Splice::SameTests };
    let decoded = Decoded::new(*change);
    let file = ChangedFile::new(&decoded.change());
    let (code, tests, has_code) = match side {
        Side::Before => (&file.after, &file.before, !file.is_deleted),
        Side::After => (&file.before, &file.after, !file.is_new),
    };
    if !has_code || file.not_read.is_some() || test_words(code, language) == test_words(tests, language) {
        return Splice::SameTests;
    }
    if !file.is_new && !file.is_deleted && is_same_code(code, tests) {
        return Splice::SameCode;
    }
    let mut edits = test_item_edits(code, tests);
    edits.extend(doc_test_edits(code, tests, language));
    let text = edited(code.lines.text, edits);
    if text == code.lines.text {
        return Splice::SameTests;
    }
    Splice::Mixed(encode(&imports::with_needed(change.path, text, code, tests)))
}

/// Tells an item from the others of its file: its own head, after those of the groups around it.
fn key(syntax: &Syntax, id: Id) -> Vec<String> {
    if id == 0 {
        return Vec::new();
    }
    let head = |id: Id| {
        let end =
            syntax.child(id, Field::Body).map_or(syntax.nodes[id].tokens.end, |body| syntax.nodes[body].tokens.start);
        let whole_head = || tokens::plain(&syntax.tokens[syntax.nodes[id].tokens.start..end]);
        syntax.name(id).map_or_else(whole_head, |name| format!("{} {name}", syntax.nodes[id].kind))
    };
    let groups = syntax.ancestors(id).filter(|around| syntax.role(*around) == Role::Group);
    std::iter::once(id).chain(groups).map(head).collect()
}

fn with_attributes(syntax: &Syntax, id: Id) -> (Range<usize>, Range<usize>) {
    let (first, node) = (&syntax.nodes[syntax.attributes(id).into_iter().fold(id, Id::min)], &syntax.nodes[id]);
    (first.bytes.start..node.bytes.end, first.tokens.start..node.tokens.end)
}

/// Whether it stands in a file or a module. A field or a statement that only tests have belongs to the code.
fn is_item(syntax: &Syntax, id: Id) -> bool {
    let parent = syntax.nodes[id].parent;
    parent == 0 || syntax.role(syntax.nodes[parent].parent) == Role::Group
}

fn parts(version: &Version) -> Vec<Id> {
    version.declared.beside_code.iter().copied().filter(|id| is_item(&version.syntax, *id)).collect()
}

fn test_words<'a>(version: &Version<'a>, language: &Language) -> Vec<&'a str> {
    let syntax = &version.syntax;
    let of_items = parts(version).into_iter().flat_map(|id| &syntax.tokens[with_attributes(syntax, id).1]);
    let docs = doc_tests::docs(version, language);
    tokens::words(of_items).chain(docs.iter().flat_map(Doc::example_lines)).collect()
}

fn is_same_code(one: &Version, other: &Version) -> bool {
    if parts(one).is_empty() && parts(other).is_empty() {
        return one.syntax.is_same_code(&other.syntax);
    }
    code_words(one) == code_words(other)
}

fn code_words<'a>(version: &Version<'a>) -> Vec<&'a str> {
    let syntax = &version.syntax;
    let in_tests: HashSet<_> = parts(version).into_iter().flat_map(|id| with_attributes(syntax, id).1).collect();
    (0..syntax.tokens.len()).filter(|place| !in_tests.contains(place)).map(|place| syntax.tokens[place].text).collect()
}

fn items(syntax: &Syntax) -> impl Iterator<Item = Id> {
    let is_declared = |id: Id| is_item(syntax, id) || matches!(syntax.role(id), Role::Function | Role::Group);
    (1..syntax.nodes.len()).filter(move |id| is_declared(*id) && syntax.role(*id) != Role::Attribute)
}

fn test_item_edits(code: &Version, tests: &Version) -> Vec<Edit> {
    let (syntax, own_parts) = (&code.syntax, parts(code));
    // A test that lost its attribute is no part any more, and is still replaced. Of two with one name, the part is.
    let items: HashMap<_, _> = items(syntax).chain(own_parts.clone()).map(|id| (key(syntax, id), id)).collect();
    let (mut edits, mut replaced) = (Vec::new(), HashSet::new());
    for part in parts(tests) {
        let (key, text) = (key(&tests.syntax, part), &tests.lines.text[with_attributes(&tests.syntax, part).0]);
        if let Some(id) = items.get(&key).filter(|id| replaced.insert(**id)) {
            edits.push((with_attributes(syntax, *id).0, text.to_owned()));
        } else if let Some(end) = end_of_group(code, &items, &key[1..]) {
            edits.push((end..end, format!("\n{text}\n")));
        }
    }
    // Helpers and imports stay, since they do no harm and the code may need them. `mod tests;` needs its file.
    let is_test = |id: Id| {
        let is_declaration = syntax.role(id) == Role::Group && syntax.child(id, Field::Body).is_none();
        let holds_test =
            code.declared.tests.iter().any(|test| !test.is_helper && syntax.rows(id).contains(&test.rows.start));
        is_declaration || holds_test
    };
    let left_over = own_parts.into_iter().filter(|id| !replaced.contains(id) && is_test(*id));
    edits.extend(left_over.map(|id| (with_docs(code, with_attributes(syntax, id).0), String::new())));
    edits
}

/// A doc comment with nothing after it does not compile.
fn with_docs(version: &Version, mut bytes: Range<usize>) -> Range<usize> {
    let text = version.lines.text;
    for comment in version.syntax.comments.iter().rev() {
        let is_just_before = text.get(comment.end..bytes.start).is_some_and(|between| between.trim().is_empty());
        if is_just_before && text[comment.clone()].starts_with("///") {
            bytes.start = comment.start;
        }
    }
    bytes
}

/// Where an item can be put back. `None` if the group that held it is gone.
fn end_of_group(version: &Version, items: &HashMap<Vec<String>, Id>, group: &[String]) -> Option<usize> {
    if group.is_empty() {
        return Some(version.lines.text.len());
    }
    let body = version.syntax.child(*items.get(group)?, Field::Body)?;
    version.syntax.nodes[body].bytes.end.checked_sub("}".len())
}

fn doc_test_edits(code: &Version, tests: &Version, language: &Language) -> Vec<Edit> {
    let mut wanted = doc_tests::docs(tests, language);
    wanted.retain(|doc| !doc.examples.is_empty());
    let mut wanted: Vec<_> = wanted.into_iter().map(|doc| (key(&tests.syntax, doc.item), doc)).collect();
    let mut edits = Vec::new();
    for doc in doc_tests::docs(code, language) {
        let own_key = key(&code.syntax, doc.item);
        match wanted.iter().position(|(key, _)| *key == own_key).map(|place| wanted.remove(place).1) {
            Some(other) if other.example_lines().eq(doc.example_lines()) => {}
            Some(other) => edits.push((doc.bytes, tests.lines.text[other.bytes].to_owned())),
            // The prose stays, since a lint may demand it.
            None => edits
                .extend(doc.examples.iter().flatten().map(|(start, line)| (*start..start + line.len(), String::new()))),
        }
    }
    let items: HashMap<_, _> = items(&code.syntax).map(|id| (key(&code.syntax, id), id)).collect();
    for (key, doc) in wanted {
        let start =
            if key.is_empty() { Some(0) } else { items.get(&key).and_then(|id| place_for_doc(code, *id, language)) };
        let Some(start) = start else { continue };
        let indentation = &code.lines.text[code.lines.start_of(code.lines.row_at(start))..start];
        if indentation.trim().is_empty() {
            edits.push((start..start, format!("{}\n{indentation}", &tests.lines.text[doc.bytes])));
        }
    }
    edits
}

fn place_for_doc(version: &Version, item: Id, language: &Language) -> Option<usize> {
    let syntax = &version.syntax;
    match language.has_docstrings {
        true => syntax.child(item, Field::Body).map(|body| syntax.nodes[body].bytes.start),
        false => Some(with_attributes(syntax, item).0.start),
    }
}
