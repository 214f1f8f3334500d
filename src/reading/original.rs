//! A source file's new code with the tests that it had at the start.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use super::file::{ChangedFile, Version};
use super::language::Role;
use super::syntax::{Field, Id, Syntax};
use super::tokens;

/// Tells an item from the others of its file: its own head, after those of the groups around it.
fn key(syntax: &Syntax, id: Id) -> Vec<String> {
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

pub fn with_original_tests(file: &ChangedFile) -> Option<String> {
    let (old, new) = (&file.before.syntax, &file.after.syntax);
    let (old_parts, new_parts) = (parts(&file.before), parts(&file.after));
    let code = |syntax: &Syntax, parts: &[Id]| -> Vec<u64> {
        parts.iter().map(|id| tokens::fingerprint(&syntax.tokens[with_attributes(syntax, *id).1])).collect()
    };
    if old_parts.is_empty() || code(old, &old_parts) == code(new, &new_parts) {
        return None;
    }
    // A test that lost its attribute is no part any more, and is still replaced.
    let is_candidate = |id: &Id| *id > 0 && is_item(new, *id) && new.role(*id) != Role::Attribute;
    let items: HashMap<_, _> = (0..new.nodes.len()).filter(is_candidate).map(|id| (key(new, id), id)).collect();
    let (mut edits, mut replaced) = (Vec::new(), HashSet::new());
    for part in old_parts {
        let (key, text) = (key(old, part), &file.before.lines.text[with_attributes(old, part).0]);
        if let Some(id) = items.get(&key).filter(|id| replaced.insert(**id)) {
            edits.push((with_attributes(new, *id).0, text.to_owned()));
        } else if let Some(end) = end_of_group(file, &items, &key[1..]) {
            edits.push((end..end, format!("\n{text}\n")));
        }
    }
    // New helpers and imports stay, since they do no harm and new code may need them.
    let is_new_test = |id: &Id| {
        !replaced.contains(id)
            && file.after.declared.tests.iter().any(|test| !test.is_helper && new.rows(*id).contains(&test.rows.start))
    };
    edits.extend(new_parts.into_iter().filter(is_new_test).map(|id| (with_attributes(new, id).0, String::new())));
    edits.sort_by_key(|(bytes, _)| (bytes.start, bytes.end));

    let (mut text, mut done) = (String::new(), 0);
    for (bytes, replacement) in edits {
        if let Some(between) = file.after.lines.text.get(done..bytes.start) {
            text.extend([between, &replacement]);
            done = bytes.end;
        }
    }
    Some(text + &file.after.lines.text[done..])
}

/// Where an item can be put back. `None` if the group that held it is gone.
fn end_of_group(file: &ChangedFile, items: &HashMap<Vec<String>, Id>, group: &[String]) -> Option<usize> {
    if group.is_empty() {
        return Some(file.after.lines.text.len());
    }
    let body = file.after.syntax.child(*items.get(group)?, Field::Body)?;
    file.after.syntax.nodes[body].bytes.end.checked_sub("}".len())
}
