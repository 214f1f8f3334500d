//! The values of names that look like a secret's, in settings, code, markup, tables and commands.

use std::sync::LazyLock;

use aho_corasick::AhoCorasick;

use super::links::{self, Link};
use super::names::{self, STEMS, Secrecy};
use super::pattern::Pattern;
use super::values::{self, is_code_or_prose, is_keyword, is_placeholder, looks_made_up};
use super::{Span, assertions};

static VALUE: Pattern = Pattern::new(
    r#"^(?:[br@N]?(?:"""|")((?:[^"\\\n]|\\.)+)|[brN]?'([^'\n]+)|`([^`\s$]+)`|([^\s"'`=](?:[^\s"'`]*[^\s"'`\\])?))"#,
);
static ELEMENT_TEXT: Pattern = Pattern::new(r"^([^<\n]{1,256}?)(?:\]\]>)?</");
static LIST_START: Pattern = Pattern::new(r"^\[{space}");
static NEXT_ITEM: Pattern = Pattern::new(r#"^["'],{space}"#);
/// What only holds a value: `SecretStr("…")`, `Some(String::from("…"))`, `("…")`, and a YAML anchor.
static WRAPPER: Pattern = Pattern::new(
    r"^(?:(?:(?:new )?(?:Secret\w*|[Ss]tring|Some|Ok|Box|Cow|Optional|Buffer|str|bytes|\[\]byte|\w+\.(?:String|[Ss]ecret))(?:(?:::|\.)(?:new|from|of|Borrowed))?\(|\(){1,3}|&\w+ )",
);
/// Any other call, whose argument may as well be a name to look up: `decode("…")`, `getenv("…")`.
static CALL: Pattern = Pattern::new(r"^(?:(?:new )?[\w.:]{1,40}\(){1,3}");
/// To the text of the next line, past the `|` or `>` of a YAML block, the dash of a list or a Markdown fence.
static NEXT_LINE: Pattern =
    Pattern::new(r#"^(?:[|>][+-]?|["']|\*\*)?[ \t]*{break}(?:{space}```\w*{break}[ \t]*|[ \t]*- +|[ \t]+)"#);
/// A string in JSON starts and ends a line too.
static LINE_END: Pattern = Pattern::new(r#"^(?:["']?[,;]?[ \t]*(?:\r?\n|\z|#)|'?[,;]?"[,}\]])"#);
static LINE_START: Pattern = Pattern::new(r#"(?:\A|\n|": ?"){gutter}[ \t]*\z"#);
/// "Incorrect API key provided: …", "A temporary password is generated for root: …"
static SENTENCE: Pattern = Pattern::new(
    r"^(?: [a-z]+){0,2} (?:provided|supplied|given|generated|created|received|used|(?:set|reset|changed) to)(?: (?:for|by|is|was)(?: [\w@.-]+){0,2})?: +",
);
/// The new value in a plan or a diff: `password = "old" -> "…"`
static NEW_VALUE: Pattern =
    Pattern::new(r#"^["']? *[=:] *(?:"[^"\n]{0,200}"|\([a-z ]+\)|null) (?:->|=>|(?u:→)) "([^"\n]+)"#);

static STEM_FINDER: LazyLock<AhoCorasick> =
    LazyLock::new(|| AhoCorasick::builder().ascii_case_insensitive(true).build(STEMS).expect("built-in stems"));

const LONGEST_NAME: usize = 64;
const JUDGED_BYTES: usize = 256;
/// How far before a name its context is looked for.
const LOOKBEHIND: usize = 120;

pub fn find(text: &str, spans: &mut Vec<Span>) {
    let (mut searched, mut compared) = (0, Vec::new());
    for stem in STEM_FINDER.find_iter(text) {
        if stem.start() < searched {
            continue;
        }
        let mention = Mention::around(text, stem.start());
        searched = mention.end;
        if mention.secrecy >= Secrecy::Likely {
            compared.extend(assertions::literals_beside(text, mention.name, mention.end));
            spans.extend(mention.value_in_sentence());
            spans.extend(NEW_VALUE.group_from(text, mention.end));
        }
        if mention.secrecy != Secrecy::No {
            let values = mention.values();
            searched = values.last().map_or(searched, |value| value.end);
            spans.extend(values);
        }
    }
    spans.extend(assertions::repeats(text, &compared));
    spans.extend(compared);
}

fn in_name(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || b"_-".contains(byte)
}

/// Where the name that goes on at `end` starts. The `12-` that `grep` puts before a line is no part of it.
fn name_start(text: &str, end: usize) -> usize {
    let start = end - text[..end].bytes().rev().take(LONGEST_NAME).take_while(in_name).count();
    let name = &text.as_bytes()[start..end];
    match name.windows(2).position(|pair| pair[0].is_ascii_digit() && pair[1] == b'-') {
        Some(last_digit) if name[0] != b'-' => start + last_digit + 2,
        _ => start,
    }
}

/// A name in a text.
struct Mention<'a> {
    text: &'a str,
    name: &'a str,
    secrecy: Secrecy,
    before: &'a str,
    end: usize,
}

struct Value<'a> {
    /// With any opening quote.
    start: usize,
    span: Span,
    text: &'a str,
}

impl Value<'_> {
    fn is_quoted(&self) -> bool {
        self.span.start > self.start
    }

    /// Quoted, and no word, path, sentence or variable's name.
    fn is_odd_literal(&self) -> bool {
        self.is_quoted()
            && looks_made_up(self.text)
            && !names::is_variable(self.text)
            && !self.text.contains([' ', '/'])
    }
}

impl<'a> Mention<'a> {
    fn around(text: &'a str, stem: usize) -> Self {
        let end = stem + text[stem..].bytes().take(LONGEST_NAME).take_while(in_name).count();
        let mut start = name_start(text, stem);
        if start == stem && text[..start].ends_with([' ', '.']) {
            let previous = name_start(text, start - 1);
            if names::qualifies(&text[previous..start - 1]) {
                start = previous;
            }
        }
        let name = &text[start..end];
        let before = &text[text.ceil_char_boundary(start.saturating_sub(LOOKBEHIND))..start];
        Self { text, secrecy: names::secrecy(name), name, before, end }
    }

    fn values(&self) -> Vec<Span> {
        let Some((link, start)) = links::after(self.text, self.end) else { return Vec::new() };
        let separator = &self.text[self.end..start];
        if separator == "::" || !self.may_have(link) {
            return Vec::new();
        }
        if link == Link::Element {
            return ELEMENT_TEXT.group_from(self.text, start).into_iter().collect();
        }
        let is_assigned = matches!(link, Link::Assignment | Link::Typed | Link::Sibling);
        if is_assigned
            && self.secrecy != Secrecy::Doubtful
            && let Some(values) = self.enclosed(separator, start)
        {
            return values;
        }
        let value = self.value_at(start).filter(|value| self.is_secret(link, separator, value));
        value.map(|value| self.whole(&value)).into_iter().collect()
    }

    fn value_in_sentence(&self) -> Option<Span> {
        let value = self.value_at(SENTENCE.end_from(self.text, self.end)?)?;
        let is_time = value.text.bytes().all(|byte| byte.is_ascii_digit() || b"-:.+TZ".contains(&byte));
        if !looks_made_up(value.text) || is_placeholder(value.text) || is_time {
            return None;
        }
        let whole = self.whole(&value);
        let full_stop = usize::from(!value.is_quoted() && value.text.ends_with('.'));
        Some(whole.start..whole.end - full_stop)
    }

    /// Values in a list, on the lines below or in a wrapper. `None` if a plain value follows.
    fn enclosed(&self, separator: &str, start: usize) -> Option<Vec<Span>> {
        if let Some(first) = LIST_START.end_from(self.text, start).filter(|_| !self.text[start..].starts_with("[]")) {
            return self.value_at(first)?.is_quoted().then(|| self.series(first, &NEXT_ITEM, Value::is_quoted));
        }
        if let Some(first) = NEXT_LINE.end_from(self.text, start) {
            let is_block = self.text[start..].starts_with(['|', '>']);
            // After `API_KEY=`, a bare word below is the next variable.
            let may_be_bare = !separator.ends_with('=');
            return Some(self.series(first, &NEXT_LINE, |line| {
                let is_scalar = self.ends_line(line) && !line.text.ends_with(':');
                let is_bare_value = may_be_bare && self.stands_alone(line);
                is_scalar && (is_block || line.is_quoted() || is_bare_value)
            }));
        }
        let inside = |opening: &Pattern| self.value_at(opening.end_from(self.text, start)?);
        let wrapped = inside(&WRAPPER).filter(|value| value.is_quoted() || self.is_last_word(value));
        wrapped.or_else(|| inside(&CALL).filter(Value::is_odd_literal)).map(|value| vec![self.whole(&value)])
    }

    /// Whether what stands before the name fits the link.
    fn may_have(&self, link: Link) -> bool {
        let is_test = self.name.starts_with("test_") || self.name.starts_with("Test");
        match link {
            Link::Space | Link::Cell if is_test => false,
            Link::Sibling | Link::Typed | Link::Assignment | Link::Fallback | Link::Space => true,
            Link::Element => self.follows(&["<", ":", ">", ".", "key=\"", "name=\""]),
            Link::NextArgument => self.is_being_set() || self.callee().ends_with('('),
            Link::Setter => self.name.starts_with("set") || self.name.starts_with("with"),
            Link::Cell => self.before.trim_end_matches([' ', '*', '`']).ends_with(['|', '│']) || self.starts_line(),
        }
    }

    fn is_secret(&self, link: Link, separator: &str, value: &Value) -> bool {
        let is_in_doubt = self.secrecy == Secrecy::Doubtful && !self.is_login(value);
        if is_in_doubt || is_placeholder(value.text) || values::is_login_method(self.name, value.text) {
            return false;
        }
        let rest = &self.text[value.span.end..];
        match link {
            Link::NextArgument if !self.is_being_set() => value.is_odd_literal(),
            Link::Fallback | Link::NextArgument | Link::Setter | Link::Element => value.is_quoted(),
            Link::Sibling | Link::Typed | Link::Assignment if value.is_quoted() => true,
            Link::Sibling => !is_code_or_prose("password", ":", value.text, rest),
            Link::Typed | Link::Assignment => {
                let is_message = self.ends_path(separator) && !looks_made_up(value.text);
                !is_message && !is_code_or_prose(self.name, separator, value.text, rest)
            }
            Link::Cell => {
                let fills_cell = rest.trim_start_matches([' ', '`', '"']).starts_with(['|', '│']);
                (fills_cell || self.ends_line(value)) && self.stands_alone(value)
            }
            Link::Space if self.takes_next_word() => !value.text.starts_with('-') && !is_keyword(value.text),
            Link::Space if separator.contains("is") => self.is_quoted_password(value) || looks_made_up(value.text),
            Link::Space if !self.ends_line(value) || !self.starts_line() => false,
            // "password reset" may be the name of a test.
            Link::Space if separator == " " && !names::is_variable(self.name) => looks_made_up(value.text),
            Link::Space => self.stands_alone(value),
        }
    }

    fn callee(&self) -> &str {
        self.before.trim_end_matches(['"', '\'', '#'])
    }

    /// It is a flag in a list, or the first argument of a call that gives a name a value.
    fn is_being_set(&self) -> bool {
        const SETTERS: &str = "env( environ.get( define( property( .put( .set( header( fill( setenvironmentvariable( set_var( setitem( setdefault(";
        let callee = self.callee().to_ascii_lowercase();
        self.name.starts_with("--") || SETTERS.split(' ').any(|setter| callee.ends_with(setter))
    }

    /// Beside `pass`: `{ user: 'a', pass: '…' }`, and not `pass: 12`.
    fn is_login(&self, value: &Value) -> bool {
        let follows_user = value.is_quoted() && self.before.contains("user");
        follows_user || looks_made_up(value.text)
    }

    fn stands_alone(&self, value: &Value) -> bool {
        values::stands_alone(self.name, value.text)
    }

    fn is_quoted_password(&self, value: &Value) -> bool {
        value.is_quoted() && self.name.eq_ignore_ascii_case("password")
    }

    fn is_last_word(&self, value: &Value) -> bool {
        self.ends_line(value) && self.stands_alone(value)
    }

    /// A flag, or a name that a command sets.
    fn takes_next_word(&self) -> bool {
        let is_short_flag = self.name.starts_with('-') && self.follows(&[" ", "\t"]);
        let setters =
            ["ENV ", "setx ", "setenv ", "set -x ", "set -gx ", "configure set ", "config set ", "#define ", "/:"];
        self.name.starts_with("--") || is_short_flag || self.follows(&setters)
    }

    /// `src/auth/password: Permission denied`, `a.py::test_password: AssertionError`
    fn ends_path(&self, separator: &str) -> bool {
        let folder = self.before.strip_suffix('/').or(self.before.strip_suffix("::"));
        separator.starts_with(':') && folder.is_some_and(|folder| folder.ends_with(char::is_alphanumeric))
    }

    fn follows(&self, endings: &[&str]) -> bool {
        endings.iter().any(|ending| self.before.ends_with(ending))
    }

    fn starts_line(&self) -> bool {
        LINE_START.regex().is_match(self.before.as_bytes())
    }

    fn ends_line(&self, value: &Value) -> bool {
        let is_long = value.span.len() > JUDGED_BYTES / 2;
        is_long || LINE_END.end_from(self.text, value.span.end).is_some()
    }

    /// Only the start of a long value is judged, or a long word full of names would be read again for each.
    fn value_at(&self, start: usize) -> Option<Value<'a>> {
        let near = &self.text[..self.text.floor_char_boundary(start + JUDGED_BYTES)];
        let span = VALUE.group_from(near, start)?;
        Some(Value { text: near.get(span.clone())?, start, span })
    }

    fn whole(&self, value: &Value) -> Span {
        VALUE.group_from(self.text, value.start).unwrap_or(value.span.clone())
    }

    /// The values from `first` on, with `between` between them, for as long as they belong.
    fn series(&self, first: usize, between: &Pattern, belongs: impl Fn(&Value<'a>) -> bool) -> Vec<Span> {
        let next = |value: &Value| self.value_at(between.end_from(self.text, self.whole(value).end)?);
        let values = std::iter::successors(self.value_at(first), next).take_while(|value| belongs(value));
        values.filter(|value| !is_placeholder(value.text)).map(|value| self.whole(&value)).collect()
    }
}
