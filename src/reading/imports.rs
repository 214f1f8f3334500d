//! A file's imports, name by name, so that code from another version of it can be given those that it needs.

use std::collections::HashSet;
use std::ops::Range;

use super::FileChange;
use super::file::{ChangedFile, Version};
use super::language::Language;
use super::lines::{Edit, edited};
use super::syntax::Id;
use super::tokens::{self, Kind, Token};

/// One entry of a statement: `b as c` in `from a import b as c, d`.
struct Import<'a> {
    name: &'a str,
    statement: Id,
    /// Its places among the statement's tokens.
    entry: Range<usize>,
}

/// Those at the top level.
pub fn statements(version: &Version, language: &Language) -> Vec<Id> {
    let syntax = &version.syntax;
    if syntax.nodes.is_empty() {
        return Vec::new();
    }
    syntax.children(0).filter(|id| language.imports.matches(&tokens::plain(syntax.tokens_of(*id)))).collect()
}

fn imports<'a>(version: &Version<'a>, language: &Language) -> Vec<Import<'a>> {
    let mut imports = Vec::new();
    for statement in statements(version, language) {
        let tokens = version.syntax.tokens_of(statement);
        let entry_at = if language.imports_by_path { path_entry } else { name_entry };
        let entries = (1..tokens.len()).filter_map(|place| entry_at(tokens, place));
        imports.extend(entries.map(|(name, entry)| Import { name, statement, entry }));
    }
    imports
}

fn name_entry<'a>(tokens: &[Token<'a>], last: usize) -> Option<(&'a str, Range<usize>)> {
    let is_name = tokens[last].kind == Kind::Word || tokens[last].is("*");
    if !is_name || !tokens.get(last + 1).is_none_or(|next| next.is(", } ) ; = from")) {
        return None;
    }
    let opening = tokens[..last].iter().rposition(|token| token.is(", { ( import use const let var"))?;
    // `use std::io::{self, Read}` brings `io`.
    let brace = tokens[..last].iter().rposition(|token| token.is("{")).filter(|_| tokens[last].is("self"));
    let name = brace.and_then(|brace| brace.checked_sub(2)).unwrap_or(last);
    Some((tokens[name].text, opening + 1..last + 1))
}

/// `"gopkg.in/yaml.v3"` brings `yaml`, and `"example.com/go-redis/v9"` brings `redis`.
fn path_entry<'a>(tokens: &[Token<'a>], last: usize) -> Option<(&'a str, Range<usize>)> {
    let (earlier, path) = (&tokens[last - 1], &tokens[last]);
    if path.kind != Kind::Text {
        return None;
    }
    if earlier.kind != Kind::Text && !earlier.is("( ; import") {
        return Some((earlier.text, last - 1..last + 1));
    }
    let is_version = |part: &str| part.strip_prefix('v').is_some_and(|number| number.parse::<u32>().is_ok());
    let folder = path.value().rsplit('/').find(|part| !is_version(part))?;
    Some((folder.trim_start_matches("go-").split(['.', '-']).next()?, last..last + 1))
}

/// The words outside the imports. Those in strings count, since `${name}` in a template is one token with it.
fn used_names<'a>(version: &Version<'a>, language: &Language) -> HashSet<&'a str> {
    let (syntax, statements) = (&version.syntax, statements(version, language));
    let tokens: Vec<_> = match syntax.nodes.is_empty() {
        true => Vec::new(),
        false => syntax.children(0).filter(|id| !statements.contains(id)).flat_map(|id| syntax.tokens_of(id)).collect(),
    };
    if language.imports_by_path {
        let is_qualifier = |three: &&[&Token]| three[2].is(".") && !three[0].is(".");
        return tokens.windows(3).filter(is_qualifier).map(|three| three[1].text).collect();
    }
    let is_code = |token: &&Token| token.kind != Kind::Text || token.text.contains('{');
    let words = |token: &Token<'a>| token.text.split(|sign: char| !sign.is_alphanumeric() && !"_$".contains(sign));
    tokens.into_iter().filter(is_code).flat_map(words).collect()
}

/// `text` has the imports of `owner` and some code of `donor`. It gets the imports that this code needs,
/// and loses those that would not compile.
pub fn with_needed(path: &str, text: String, owner: &Version, donor: &Version) -> String {
    let mixed = ChangedFile::new(&FileChange { path, before: Some(text.as_bytes()), after: None });
    match mixed.language.filter(|language| language.imports.is_set()) {
        Some(language) => edited(&text, edits(&mixed.before, owner, donor, language)),
        None => text,
    }
}

fn edits(mixed: &Version, owner: &Version, donor: &Version, language: &Language) -> Vec<Edit> {
    let (own, offered) = (imports(mixed, language), imports(donor, language));
    let [used, used_by_owner, used_by_donor] = [mixed, owner, donor].map(|version| used_names(version, language));
    let syntax = &mixed.syntax;
    let top_level = (0..syntax.nodes.len()).filter(|id| syntax.ancestors(*id).nth(2).is_none());
    let declared = top_level.filter(|_| !language.imports_by_path).filter_map(|id| syntax.name(id));
    let bound: HashSet<_> = declared.chain(own.iter().map(|import| import.name)).collect();
    let is_needed = |import: &&Import| {
        // A trait works without being named. One of the project's own may be gone, so only others' are taken.
        let is_own = donor.syntax.tokens_of(import.statement).get(1).is_some_and(|first| first.is("crate super self"));
        let may_be_trait = language.imports_traits && !is_own && !used_by_donor.contains(import.name);
        !bound.contains(import.name) && (used.contains(import.name) || may_be_trait)
    };
    let added: String =
        offered.iter().filter(is_needed).map(|import| alone(import, &offered, donor, language)).collect();
    let mut edits = vec![(place_for_imports(mixed, language), added)];
    if language.imports_by_path {
        // A name that the owner does not use either is a wrong guess, or `_`.
        let is_unused = |import: &&Import| used_by_owner.contains(import.name) && !used.contains(import.name);
        for import in own.iter().filter(is_unused) {
            let (statement, place) = (&syntax.nodes[import.statement], import.entry.end - 1);
            let path = syntax.within(import.statement).find(|id| {
                syntax.nodes[*id].tokens
                    == (statement.tokens.start + import.entry.start..statement.tokens.start + place + 1)
            });
            let is_listed = syntax.tokens_of(import.statement)[1].is("(");
            let removed = path.filter(|_| is_listed).unwrap_or(import.statement);
            edits.push((syntax.nodes[removed].bytes.clone(), String::new()));
        }
    }
    edits
}

/// Before the first import, or else before the first statement that is no header of the file.
fn place_for_imports(version: &Version, language: &Language) -> Range<usize> {
    let (syntax, statements) = (&version.syntax, statements(version, language));
    let is_header = |id: &Id| match syntax.tokens_of(*id) {
        [first, second, ..] => first.is("package") || second.is("! __future__"),
        [only] => only.text.starts_with("#!"),
        [] => true,
    };
    let start = match statements.iter().find(|id| !is_header(id)) {
        Some(first) => syntax.nodes[syntax.attributes(*first).into_iter().fold(*first, Id::min)].bytes.start,
        None if syntax.nodes.is_empty() => 0,
        None => {
            let first = syntax.children(0).find(|id| !is_header(id));
            first.map_or(version.lines.text.len(), |id| syntax.nodes[id].bytes.start)
        }
    };
    start..start
}

/// The import's statement, without its other entries.
fn alone(import: &Import, all: &[Import], version: &Version, language: &Language) -> String {
    let tokens = version.syntax.tokens_of(import.statement);
    let others = all.iter().filter(|other| other.statement == import.statement && other.entry != import.entry);
    let mut left_out = HashSet::new();
    for other in others {
        let has_comma = tokens.get(other.entry.end).is_some_and(|next| next.is(","));
        left_out.extend(other.entry.start..other.entry.end + usize::from(has_comma));
    }
    let kept = (0..tokens.len()).filter(|place| !left_out.contains(place)).map(|place| tokens[place].text);
    let statement = kept.collect::<Vec<_>>().join(" ");
    // An import under `#[cfg(windows)]` keeps its condition.
    let attributes = version.syntax.attributes(import.statement).into_iter().filter(|_| language.imports_traits);
    let attributes: String = attributes.map(|id| &version.lines.text[version.syntax.nodes[id].bytes.clone()]).collect();
    format!("{attributes}{}\n", statement.trim_end_matches([' ', ',']))
}
