//! A syntax tree as two flat lists, so that no reader recurses or knows a grammar.

use std::ops::{ControlFlow, Range};

use imara_diff::Hunk;
use tree_sitter::{InputEdit, ParseOptions, Parser, Point, Tree};

use super::language::{Language, Role};
use super::lines::{Lines, Rows};
use super::tokens::{self, Kind, Token};
use crate::model::NotRead;

/// The parser reports after every hundred steps. Source of the largest size that we read needs a tenth of this.
const MAX_PARSER_REPORTS: usize = 100_000;
const MAX_DEPTH: usize = 500;

/// A node's place in `Syntax::nodes`. The root is 0.
pub type Id = usize;

/// What a node is to its parent, by the names that all grammars give to these fields.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Field {
    Name,
    Target,
    Value,
    Body,
    Condition,
    Alternative,
    Other,
}

pub struct Node {
    pub kind: u16,
    pub role: Role,
    pub field: Field,
    pub parent: Id,
    previous: Option<Id>,
    /// The first node after those inside this one.
    pub end: Id,
    pub tokens: Range<usize>,
    pub bytes: Range<usize>,
    pub rows: Rows,
}

#[derive(Default)]
pub struct Syntax<'a> {
    /// Each comes before those inside it.
    pub nodes: Vec<Node>,
    pub tokens: Vec<Token<'a>>,
    pub comments: Vec<Range<usize>>,
    pub errors: Vec<Rows>,
}

/// `earlier` is a tree of nearly the same text, told of the differences. Only those are parsed again.
pub fn parse(text: &str, grammar: &tree_sitter::Language, earlier: Option<&Tree>) -> Result<Tree, NotRead> {
    let mut parser = Parser::new();
    parser.set_language(grammar).expect("the grammars are tested");
    let mut reports = 0;
    let mut count_work = |_: &_| {
        reports += 1;
        if reports > MAX_PARSER_REPORTS { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    };
    let options = ParseOptions::new().progress_callback(&mut count_work);
    let mut text_from = |offset, _| text.as_bytes().get(offset..).unwrap_or_default();
    parser.parse_with_options(&mut text_from, earlier, Some(options)).ok_or(NotRead::DoesNotParse)
}

pub fn tell_of_changes(tree: &mut Tree, before: &Lines, after: &Lines, hunks: &[Hunk]) {
    // From the last to the first, so that each is still where it was.
    for hunk in hunks.iter().rev() {
        let (start_byte, row) = (before.start_of(hunk.before.start), hunk.before.start as usize);
        let end_of = |text: &str| {
            let last_line = text.rsplit('\n').next().unwrap_or_default();
            Point::new(row + text.matches('\n').count(), last_line.len())
        };
        let (old, new) = (before.text_of(&hunk.before), after.text_of(&hunk.after));
        tree.edit(&InputEdit {
            start_byte,
            old_end_byte: start_byte + old.len(),
            new_end_byte: start_byte + new.len(),
            start_position: Point::new(row, 0),
            old_end_position: end_of(old),
            new_end_position: end_of(new),
        });
    }
}

fn roles_by_kind(language: &Language, grammar: &tree_sitter::Language) -> Vec<Role> {
    let mut roles = vec![Role::Other; grammar.node_kind_count()];
    for (role, kinds) in &language.nodes {
        kinds.split(' ').for_each(|kind| roles[usize::from(grammar.id_for_node_kind(kind, true))] = *role);
    }
    roles
}

fn fields_by_id(grammar: &tree_sitter::Language) -> Vec<Field> {
    let field = |id: usize| match grammar.field_name_for_id(id as u16) {
        Some("name") => Field::Name,
        Some("left" | "pattern" | "key") => Field::Target,
        Some("right" | "value") => Field::Value,
        Some("body" | "consequence") => Field::Body,
        Some("condition") => Field::Condition,
        Some("alternative") => Field::Alternative,
        _ => Field::Other,
    };
    (0..=grammar.field_count()).map(field).collect()
}

impl<'a> Syntax<'a> {
    pub fn new(tree: &Tree, text: &'a str, language: &Language) -> Result<Self, NotRead> {
        let (roles, fields) = (roles_by_kind(language, &tree.language()), fields_by_id(&tree.language()));
        let (mut syntax, mut cursor) = (Self::default(), tree.walk());
        let mut open: Vec<Id> = Vec::new();
        let mut last_closed = None;
        loop {
            let node = cursor.node();
            let (kind, bytes) = (node.kind_id(), node.byte_range());
            let role = roles.get(usize::from(kind)).copied().unwrap_or(Role::Other);
            let rows = node.start_position().row as u32..node.end_position().row as u32 + 1;
            let source = text.get(bytes.clone()).unwrap_or_default();
            let is_leaf = node.child_count() == 0 || matches!(role, Role::Text | Role::Constant | Role::Comment);
            if node.is_error() || (is_leaf && node.has_error()) {
                syntax.errors.push(rows.clone());
            }
            let is_docstring = language.has_docstrings
                && role == Role::Statement
                && node.child_count() == 1
                && source.trim_start_matches('r').starts_with(['"', '\''])
                && node.child(0).is_some_and(|child| child.child_count() > 0 && child.kind() == "string");
            if (role == Role::Comment && !language.directives.matches(source)) || is_docstring {
                syntax.comments.push(bytes);
            } else {
                let (id, first_token) = (syntax.nodes.len(), syntax.tokens.len());
                if is_leaf && !source.trim().is_empty() {
                    syntax.tokens.push(token(source, role, rows.start));
                }
                if !is_leaf || node.is_named() {
                    let parent = open.last().copied().unwrap_or(0);
                    let field = fields[cursor.field_id().map_or(0, |field| usize::from(field.get()))];
                    let (previous, tokens) = (last_closed.replace(id), first_token..syntax.tokens.len());
                    syntax.nodes.push(Node { kind, role, field, parent, previous, end: id + 1, tokens, bytes, rows });
                }
                if !is_leaf && cursor.goto_first_child() {
                    open.push(id);
                    last_closed = None;
                    if open.len() > MAX_DEPTH {
                        return Err(NotRead::TooLarge);
                    }
                    continue;
                }
            }
            while !cursor.goto_next_sibling() {
                let Some(id) = open.pop() else {
                    tokens::pair_brackets(&mut syntax.tokens);
                    return Ok(syntax);
                };
                cursor.goto_parent();
                (syntax.nodes[id].end, syntax.nodes[id].tokens.end) = (syntax.nodes.len(), syntax.tokens.len());
                last_closed = Some(id);
            }
        }
    }

    pub fn role(&self, id: Id) -> Role {
        self.nodes[id].role
    }

    pub fn rows(&self, id: Id) -> Rows {
        self.nodes[id].rows.clone()
    }

    pub fn tokens_of(&self, id: Id) -> &[Token<'a>] {
        &self.tokens[self.nodes[id].tokens.clone()]
    }

    /// The node and all inside it.
    pub fn within(&self, id: Id) -> Range<Id> {
        id..self.nodes[id].end
    }

    pub fn find(&self, top: Id, role: Role) -> impl Iterator<Item = Id> {
        self.within(top).filter(move |id| self.role(*id) == role)
    }

    pub fn children(&self, id: Id) -> impl Iterator<Item = Id> {
        let inside = move |child: Id| (child < self.nodes[id].end).then_some(child);
        std::iter::successors(inside(id + 1), move |child| inside(self.nodes[*child].end))
    }

    pub fn child(&self, id: Id, field: Field) -> Option<Id> {
        self.children(id).find(|child| self.nodes[*child].field == field)
    }

    /// From the parent outwards.
    pub fn ancestors(&self, id: Id) -> impl Iterator<Item = Id> {
        std::iter::successors(Some(id), |id| (*id > 0).then(|| self.nodes[*id].parent)).skip(1)
    }

    pub fn around(&self, id: Id, role: Role) -> Option<Id> {
        self.ancestors(id).find(|ancestor| self.role(*ancestor) == role)
    }

    /// The name that a function, a group or a binding declares. Of `got, err := f()` it is the first.
    pub fn name(&self, id: Id) -> Option<&'a str> {
        let target = || self.child(id, Field::Target).filter(|_| self.role(id) == Role::Binding);
        match self.tokens_of(self.child(id, Field::Name).or_else(target)?) {
            [name] => Some(name.value()),
            [name, next, ..] if next.is(",") => Some(name.text),
            _ => None,
        }
    }

    /// A function's own name, or that of the variable that holds it.
    pub fn function_name(&self, id: Id) -> Option<&'a str> {
        let holds_only_it = |around: &Id| self.nodes[*around].tokens.end <= self.nodes[id].tokens.end + 1;
        let binding = self.ancestors(id).take(2).filter(holds_only_it).find(|id| self.role(*id) == Role::Binding);
        let is_its_value = |binding: &Id| {
            self.child(*binding, Field::Value).is_some_and(|value| self.nodes[value].tokens == self.nodes[id].tokens)
        };
        self.name(id).or_else(|| self.name(binding.filter(is_its_value)?))
    }

    /// Attributes stand before a declaration or, in Java, in it before its name.
    pub fn attributes(&self, id: Id) -> Vec<Id> {
        let is_attribute = |id: &Id| self.role(*id) == Role::Attribute;
        let earlier = std::iter::successors(self.nodes[id].previous, |id| self.nodes[*id].previous);
        let head = id..self.child(id, Field::Name).unwrap_or(id);
        earlier.take_while(is_attribute).chain(head.filter(is_attribute)).collect()
    }

    pub fn is_in_comment(&self, offset: usize) -> bool {
        let next = self.comments.partition_point(|comment| comment.end <= offset);
        self.comments.get(next).is_some_and(|comment| comment.contains(&offset))
    }

    pub fn is_in_string(&self, offset: usize) -> bool {
        let started = self.nodes.partition_point(|node| node.bytes.start <= offset);
        self.nodes[..started].last().is_some_and(|node| node.role == Role::Text && node.bytes.contains(&offset))
    }

    /// The trees are compared too, since indentation is code in Python.
    pub fn is_same_code(&self, other: &Self) -> bool {
        self.tokens.iter().map(|token| token.text).eq(other.tokens.iter().map(|token| token.text))
            && self
                .nodes
                .iter()
                .map(|node| (node.kind, node.end))
                .eq(other.nodes.iter().map(|node| (node.kind, node.end)))
    }
}

fn token(text: &str, role: Role, row: u32) -> Token<'_> {
    let token = Token::new(text, row);
    match role {
        Role::Text => Token { kind: Kind::Text, ..token },
        Role::Number => Token { kind: Kind::Number, ..token },
        Role::Constant => Token { kind: Kind::Constant, ..token },
        _ => token,
    }
}
