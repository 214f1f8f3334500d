//! Reads tree-sitter's PowerShell syntax tree into a script, with cmdlets under their Unix names.

use tree_sitter::Node as Syntax;

use super::script::{Builder, Node, children, text_of};

pub fn statement(builder: &mut Builder, syntax: Syntax, source: &str) -> Node {
    let parts: Vec<_> =
        children(syntax).into_iter().filter(|part| part.is_named() && part.kind() != "empty_statement").collect();
    let read_all = |builder: &mut Builder, parts: &[Syntax]| {
        Node::Sequence(parts.iter().map(|part| statement(builder, *part, source)).collect())
    };
    builder.nested(|builder| match syntax.kind() {
        "program" | "statement_list" => read_all(builder, &parts),
        "pipeline" => {
            let first = Box::new(read_all(builder, &parts[..parts.len().min(1)]));
            let link = |pair: &[Syntax]| (text_of(pair[0], source).trim() != "||", read_all(builder, &pair[1..]));
            Node::Chain(first, parts.get(1..).unwrap_or_default().chunks(2).map(link).collect())
        }
        "pipeline_chain" if parts.len() == 1 => read_all(builder, &parts),
        // What `$?` is after a pipeline depends on the version and on the cmdlets in it.
        "pipeline_chain" => {
            let mut starts = Vec::new();
            let read = |part: &Syntax| {
                starts.push(builder.commands.len());
                statement(builder, *part, source)
            };
            let node = Node::Sequence(parts.iter().map(read).collect());
            builder.connect(&starts);
            node.opaque()
        }
        "command" => command(builder, syntax, source),
        "flow_control_statement" => {
            let words = text_of(syntax, source).to_lowercase().replace("$lastexitcode", "$?");
            builder.simple(["exit"].into_iter().chain(words.split_whitespace().skip(1)).map(str::to_owned).collect())
        }
        "foreach_statement" | "for_statement" | "while_statement" | "do_statement" => {
            let first = builder.commands.len();
            let body = read_all(builder, &inner_statements(syntax));
            builder.repeat(first, body, None)
        }
        "function_statement" => Node::Sequence(Vec::new()),
        _ => read_all(builder, &inner_statements(syntax)).opaque(),
    })
}

/// Expressions nest a dozen levels for one literal, so they are searched without recursion.
fn inner_statements(syntax: Syntax) -> Vec<Syntax> {
    let (mut found, mut unread) = (Vec::new(), children(syntax));
    unread.reverse();
    while let Some(part) = unread.pop() {
        if matches!(part.kind(), "pipeline" | "command" | "flow_control_statement") {
            found.push(part);
        } else {
            unread.extend(children(part).into_iter().rev());
        }
    }
    found
}

fn command(builder: &mut Builder, syntax: Syntax, source: &str) -> Node {
    let (mut words, mut writes) = (Vec::<String>::new(), Vec::new());
    let mut previous_end = 0;
    let parts = children(syntax)
        .into_iter()
        .flat_map(|part| if part.kind() == "command_elements" { children(part) } else { vec![part] });
    for part in parts.filter(|part| !matches!(part.kind(), "command_argument_sep" | "command_invokation_operator")) {
        let text = text_of(part, source);
        if part.kind() == "redirection" {
            let (stream, target) = text.split_once('>').unwrap_or_default();
            writes.extend(
                (stream.trim() != "2" && !target.starts_with('&'))
                    .then(|| unquote(target.trim_start_matches('>').trim())),
            );
        } else if let Some(word) = words.last_mut().filter(|_| part.start_byte() == previous_end) {
            word.push_str(&unquote(text));
        } else {
            words.push(unquote(text.trim()));
        }
        previous_end = part.end_byte();
    }
    let first = builder.commands.len();
    let blocks =
        Node::Sequence(inner_statements(syntax).into_iter().map(|part| statement(builder, part, source)).collect());
    let has_blocks = builder.commands.len() > first;
    let node = builder.simple(under_unix_name(words));
    builder.commands[first..].iter_mut().for_each(|command| {
        command.writes.extend(writes.iter().cloned());
        if command.typed.is_empty() {
            command.typed = text_of(syntax, source).trim().trim_end_matches("2>&1").trim_end().to_owned();
        }
    });
    if has_blocks { Node::Sequence(vec![blocks.opaque(), node]) } else { node }
}

fn unquote(text: &str) -> String {
    ['"', '\''].iter().find_map(|quote| text.strip_prefix(*quote)?.strip_suffix(*quote)).unwrap_or(text).to_owned()
}

fn under_unix_name(mut words: Vec<String>) -> Vec<String> {
    let has = |flag: &str| words.iter().any(|word| word.eq_ignore_ascii_case(flag));
    let name = match words.first().map(|name| name.to_ascii_lowercase()).as_deref() {
        Some("set-location" | "sl" | "chdir" | "cd") => "cd",
        Some("push-location") => "pushd",
        Some("pop-location") => "popd",
        Some("write-host" | "write-output") => "echo",
        Some("get-content" | "gc" | "type" | "out-string" | "out-host") => "cat",
        Some("select-object" | "select") if has("-last") => "tail",
        Some("select-object" | "select") => "head",
        Some("select-string" | "sls" | "findstr") => "grep",
        Some("remove-item" | "del" | "ri") => "rm",
        Some("move-item" | "rename-item") => "mv",
        Some("copy-item") => "cp",
        Some("tee-object" | "set-content" | "add-content" | "out-file") => {
            let named =
                words.iter().position(|word| word.to_ascii_lowercase().ends_with("path") && word.starts_with('-'));
            return ["tee".to_owned()].into_iter().chain(words.get(named.unwrap_or_default() + 1).cloned()).collect();
        }
        _ => return words,
    };
    words[0] = name.into();
    words
}
