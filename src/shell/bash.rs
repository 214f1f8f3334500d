//! Reads tree-sitter's bash syntax tree into a script.

use std::rc::Rc;

use tree_sitter::Node as Syntax;

use super::script::{Builder, Node, children, text_of};

pub fn statement(builder: &mut Builder, syntax: Syntax, source: &str) -> Node {
    builder.nested(|builder| match syntax.kind() {
        "program" | "compound_statement" | "do_group" | "else_clause"
            if !text_of(syntax, source).starts_with("((") || syntax.kind() == "program" =>
        {
            sequence(builder, &children(syntax), source)
        }
        "subshell" => builder.scoped(|builder| Node::Subshell(Box::new(sequence(builder, &children(syntax), source)))),
        "list" | "pipeline" | "redirected_statement" | "negated_command" | "command" => chain(builder, syntax, source),
        "if_statement" => branches(builder, &children(syntax), source),
        "function_definition" => {
            let field = |name| syntax.child_by_field_name(name).map(|part| text_of(part, source).to_owned());
            builder.functions.extend(field("name").zip(field("body")));
            builder.simple(vec![":".into()])
        }
        "variable_assignment" | "variable_assignments" | "declaration_command" | "unset_command" => {
            let mut parts = substitutions(builder, syntax, source);
            // A bare assignment has the status of its last substitution; `export` hides it.
            let last = if syntax.kind().starts_with("variable") { parts.pop() } else { None };
            let mut nodes: Vec<_> = parts.into_iter().map(guarded).collect();
            match last {
                Some(substitution) => {
                    builder.remember(assignments(syntax, source));
                    nodes.push(substitution);
                }
                None => nodes.push(builder.assign(assignments(syntax, source))),
            }
            if text_of(syntax, source).starts_with("export ") {
                builder.exported.extend(assignments(syntax, source).into_iter().map(Rc::new));
            }
            Node::Sequence(nodes)
        }
        "test_command" | "compound_statement" => {
            let mut nodes: Vec<_> = substitutions(builder, syntax, source).into_iter().map(guarded).collect();
            nodes.push(builder.simple(vec!["test".into()]));
            Node::Sequence(nodes)
        }
        "for_statement" | "c_style_for_statement" | "while_statement" => {
            let first = builder.commands.len();
            let body = sequence(builder, &children(syntax), source);
            builder.repeat(first, body, rounds(syntax, source))
        }
        "case_statement" | "case_item" | "ERROR" => sequence(builder, &children(syntax), source).opaque(),
        _ => Node::Sequence(substitutions(builder, syntax, source)).opaque(),
    })
}

/// Three, for `for i in 1 2 3`, `{1..3}`, `$(seq 3)` and `$(seq 1 3)`.
fn rounds(syntax: Syntax, source: &str) -> Option<usize> {
    let rounds_of = |value: Syntax| {
        let text = text_of(value, source);
        let last = ["{1..", "$(seq 1 ", "$(seq "].iter().find_map(|start| text.strip_prefix(start));
        match last {
            Some(last) => last.strip_suffix(['}', ')'])?.parse::<u16>().ok().map(usize::from),
            None => (!text.contains(['$', '`', '*', '?', '[', '{'])).then_some(1),
        }
    };
    let count: Option<usize> = syntax.children_by_field_name("value", &mut syntax.walk()).map(rounds_of).sum();
    count.filter(|count| *count > 0)
}

fn assignments(syntax: Syntax, source: &str) -> Vec<(String, String)> {
    if !text_of(syntax, source).contains('=') {
        return Vec::new();
    }
    let all = [syntax].into_iter().chain(children(syntax)).filter(|part| part.kind() == "variable_assignment");
    let field =
        |part: Syntax, name| part.child_by_field_name(name).map(|field| word(field, source)).unwrap_or_default();
    all.map(|part| (field(part, "name"), field(part, "value"))).collect()
}

/// Runs a part for its effects: its status is lost, and cannot trip `set -e`.
fn guarded(node: Node) -> Node {
    Node::Not(Box::new(node.opaque()))
}

fn sequence(builder: &mut Builder, parts: &[Syntax], source: &str) -> Node {
    let mut nodes = Vec::new();
    for (index, part) in parts.iter().enumerate().filter(|(_, part)| part.is_named()) {
        if parts.get(index + 1).is_some_and(|next| next.kind() == "&") {
            let first = builder.commands.len();
            nodes.push(guarded(builder.scoped(|builder| Node::Subshell(Box::new(statement(builder, *part, source))))));
            builder.commands[first..].iter_mut().for_each(|command| command.background = true);
            nodes.push(builder.simple(vec![":".into()]));
        } else {
            nodes.push(statement(builder, *part, source));
        }
    }
    Node::Sequence(nodes)
}

/// `parts` are those of an `if`, or of an `elif` followed by the clauses after it.
fn branches(builder: &mut Builder, parts: &[Syntax], source: &str) -> Node {
    let then_at = parts.iter().position(|part| part.kind() == "then").unwrap_or_default();
    let rest_at = parts.iter().position(|part| part.kind().ends_with("_clause")).unwrap_or(parts.len()).max(then_at);
    let condition = Box::new(sequence(builder, &parts[..then_at], source));
    let then = Box::new(sequence(builder, &parts[then_at..rest_at], source));
    let otherwise = match parts.get(rest_at) {
        Some(clause) if clause.kind() == "elif_clause" => {
            builder.nested(|builder| branches(builder, &[&children(*clause), &parts[rest_at + 1..]].concat(), source))
        }
        Some(clause) => statement(builder, *clause, source),
        None => builder.simple(vec![":".into()]),
    };
    Node::If { condition, then, otherwise: Box::new(otherwise) }
}

/// One command or compound command, with its redirections and the operator before it.
struct Stage<'tree> {
    operator: &'tree str,
    negated: bool,
    syntax: Option<Syntax<'tree>>,
    redirects: Vec<Syntax<'tree>>,
    here_document: Option<Syntax<'tree>>,
}

/// The grammar hangs a redirection on all that precedes it, and so reads `a && b 2>&1 | c` as `(a && b) | c`.
/// Flattening the tree and grouping it again gives bash's own precedence.
fn stages(syntax: Syntax) -> Vec<Stage> {
    let mut stages: Vec<Stage> = Vec::new();
    let (mut operator, mut negated) = ("", false);
    let mut unread = vec![syntax];
    while let Some(part) = unread.pop() {
        match part.kind() {
            "list" | "pipeline" | "redirected_statement" | "negated_command" => {
                unread.extend(children(part).into_iter().rev())
            }
            "heredoc_redirect" => {
                if let Some(stage) = stages.last_mut() {
                    stage.here_document = children(part).into_iter().find(|inner| inner.kind() == "heredoc_body");
                }
                let is_statement = |inner: &Syntax| {
                    !inner.kind().starts_with("heredoc_") && !matches!(inner.kind(), "word" | "string" | "raw_string")
                };
                unread.extend(children(part).into_iter().rev().filter(is_statement));
            }
            kind @ ("&&" | "||" | "|" | "|&") => operator = kind,
            "!" => negated = !negated,
            "file_redirect" => match stages.last_mut().filter(|_| operator.is_empty()) {
                Some(stage) => stage.redirects.push(part),
                None => stages.push(Stage {
                    operator: std::mem::take(&mut operator),
                    negated,
                    syntax: None,
                    redirects: vec![part],
                    here_document: None,
                }),
            },
            kind if kind == "herestring_redirect" || !part.is_named() => {}
            _ => stages.push(Stage {
                operator: std::mem::take(&mut operator),
                negated: std::mem::take(&mut negated),
                syntax: Some(part),
                redirects: children(part).into_iter().filter(|inner| inner.kind() == "file_redirect").collect(),
                here_document: None,
            }),
        }
    }
    stages
}

fn chain(builder: &mut Builder, syntax: Syntax, source: &str) -> Node {
    let stages = stages(syntax);
    let mut links = stages
        .chunk_by(|_, next| matches!(next.operator, "|" | "|&"))
        .map(|stages| (stages[0].operator != "||", pipeline(builder, stages, source)));
    let first = links.next().map_or(Node::Sequence(Vec::new()), |(_, node)| node);
    Node::Chain(Box::new(first), links.collect())
}

fn pipeline(builder: &mut Builder, stages: &[Stage], source: &str) -> Node {
    let node = if let [only] = stages {
        stage(builder, only, source)
    } else {
        let mut starts = Vec::new();
        let read = |part| {
            starts.push(builder.commands.len());
            builder.scoped(|builder| stage(builder, part, source))
        };
        let node = Node::Pipeline(stages.iter().map(read).collect());
        builder.connect(&starts);
        for (pair, next) in starts.windows(2).zip(&stages[1..]) {
            builder.commands[pair[0]..pair[1]]
                .iter_mut()
                .for_each(|command| command.merges_errors |= next.operator == "|&");
        }
        node
    };
    if stages[0].negated { Node::Not(Box::new(node)) } else { node }
}

fn stage(builder: &mut Builder, stage: &Stage, source: &str) -> Node {
    let (mut writes, mut hides_errors, mut trailing_words) = (Vec::new(), false, Vec::new());
    let (mut opens_unheard, mut merges_errors, mut appends) = (false, false, false);
    for redirect in &stage.redirects {
        let parts = children(*redirect);
        let operator_at = parts.iter().position(|part| !part.is_named()).unwrap_or_default();
        let (descriptor, operator) = (
            if operator_at > 0 { text_of(parts[0], source) } else { "1" },
            parts.get(operator_at).map_or("", |part| part.kind()),
        );
        let mut targets = parts.iter().skip(operator_at + 1).map(|part| word(*part, source));
        let target = targets.next().unwrap_or_default();
        trailing_words.extend(targets);
        // `> log 2>&1` and `&> log`
        let follows_output = descriptor == "2" && target == "1" || operator.starts_with('&');
        merges_errors |= follows_output;
        hides_errors |= descriptor == "2" && !(follows_output && writes.is_empty()) || operator.starts_with('&');
        appends |= operator.ends_with(">>");
        if descriptor == "1"
            && operator.contains('>')
            && !matches!(target.as_str(), "" | "1" | "2" | "/dev/stdout" | "/dev/stderr")
        {
            opens_unheard |= hides_errors && !operator.starts_with('&') && target != "/dev/null";
            writes.push(builder.expanded(target));
        }
    }
    let first = builder.commands.len();
    let node = builder.nested(|builder| match stage.syntax {
        Some(syntax) if syntax.kind() == "command" => command(builder, syntax, trailing_words, source),
        Some(syntax) => statement(builder, syntax, source),
        None => builder.simple(vec![":".into()]),
    });
    for command in &mut builder.commands[first..] {
        command.may_not_start |= opens_unheard || hides_errors && command.writes.iter().any(|file| file != "/dev/null");
        command.writes.extend(writes.iter().cloned());
        command.hides_errors |= hides_errors;
        command.merges_errors |= merges_errors;
        command.appends |= appends;
        if let Some(body) = stage.here_document {
            command.input = Some(text_of(body, source).to_owned());
        }
    }
    node
}

fn command(builder: &mut Builder, syntax: Syntax, trailing_words: Vec<String>, source: &str) -> Node {
    let parts = children(syntax);
    // `time (a && b)`
    if let Some(subshell) = parts.iter().find(|part| part.kind() == "subshell") {
        return statement(builder, *subshell, source);
    }
    let mut nodes: Vec<_> = substitutions(builder, syntax, source).into_iter().map(guarded).collect();
    let is_word = |part: &&Syntax| part.kind() != "variable_assignment" && !part.kind().ends_with("_redirect");
    let typed_words =
        parts.iter().filter(is_word).map(|part| word(*part, source)).chain(trailing_words.iter().cloned());
    let (first, words) = (builder.commands.len(), typed_words.map(|word| builder.expanded(word)).collect());
    nodes.push(builder.simple(words));
    let typed = parts.iter().filter(|part| !part.kind().ends_with("_redirect")).map(|part| text_of(*part, source));
    let typed: Vec<_> = typed.chain(trailing_words.iter().map(String::as_str)).collect();
    for command in &mut builder.commands[first..] {
        command.variables.extend(assignments(syntax, source));
        // The commands inside `bash -c` have their own text.
        if command.typed.is_empty() {
            command.typed = typed.join(" ");
        }
    }
    Node::Sequence(nodes)
}

/// The `$(…)` and `<(…)` inside a word or a command, outermost only.
fn substitutions(builder: &mut Builder, syntax: Syntax, source: &str) -> Vec<Node> {
    let (mut found, mut unread) = (Vec::new(), vec![syntax]);
    while let Some(part) = unread.pop() {
        if part.kind().ends_with("_substitution") {
            let first = builder.commands.len();
            found.push(builder.scoped(|builder| Node::Subshell(Box::new(sequence(builder, &children(part), source)))));
            builder.commands[first..].iter_mut().for_each(|command| command.is_captured = true);
            // Bash drops `set -e` in a substitution, so only a lone command's status is sure to be the whole one's.
            if builder.commands.len() > first + 1 {
                let node = found.pop().map(Node::opaque);
                found.extend(node);
            }
        } else if text_of(part, source).contains(['(', '`']) {
            unread.extend(children(part).into_iter().rev());
        }
    }
    found
}

/// A word without its quotes. An expansion stays as it was written, `$` included.
fn word(syntax: Syntax, source: &str) -> String {
    let text = text_of(syntax, source);
    let inside = |opening: usize| text.get(opening..text.len().saturating_sub(1)).unwrap_or_default();
    match syntax.kind() {
        "command_name" | "concatenation" => children(syntax).into_iter().map(|part| word(part, source)).collect(),
        "raw_string" => inside(1).to_owned(),
        "ansi_c_string" => inside(2).to_owned(),
        "string" => unescape(inside(1), |escaped| "\"\\$`".contains(escaped)),
        "word" => unescape(text, |_| true),
        _ => text.to_owned(),
    }
}

fn unescape(text: &str, is_escape: impl Fn(char) -> bool) -> String {
    if !text.contains('\\') {
        return text.to_owned();
    }
    let (mut out, mut letters) = (String::new(), text.chars().peekable());
    while let Some(letter) = letters.next() {
        out.push(letters.next_if(|next| letter == '\\' && is_escape(*next)).unwrap_or(letter));
    }
    out
}
