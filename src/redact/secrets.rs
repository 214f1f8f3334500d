//! Finds secrets in text. Every search is linear in the text's length.

use std::ops::Range;
use std::sync::LazyLock;

use regex::bytes::Regex;

use super::names::is_secret_name;

pub type Span = Range<usize>;

fn compile(pattern: &str) -> Regex {
    Regex::new(&format!("(?-u){pattern}")).expect("a built-in pattern")
}

/// Keys that their issuer marks with a prefix.
const KEY_FORMATS: &[&str] = &[
    r"sk-[\w-]{20,}|sk-[A-Za-z0-9]{8,}[\w-]*", // OpenAI, Anthropic, DeepSeek and others
    r"[sr]k_(?:live|test)_\w{10,}|whsec_\w{16,}", // Stripe
    r"gh[pousr]_\w{16,}|github_pat_\w{20,}|glpat-[\w-]{16,}", // GitHub, GitLab
    r"AIza[\w-]{20,}|ya29\.[\w.-]{20,}|GOCSPX-[\w-]{20,}", // Google
    r"(?:AKIA|ASIA|ABIA|ACCA)[A-Z0-9]{16}",    // AWS
    r"(?:LTAI|AKID|AKLT)[A-Za-z0-9]{12,}",     // Alibaba Cloud, Tencent Cloud, Volcengine
    r"xox[abeprs]-[\w-]{10,}|hooks\.slack\.com/services/[\w/]+", // Slack
    r"(?:hf|gsk|r8|npm|dop_v1)_[A-Za-z0-9]{30,}", // Hugging Face, Groq, Replicate, npm, DigitalOcean
    r"(?:xai|pplx|nvapi|pypi)-[\w-]{32,}",     // xAI, Perplexity, NVIDIA, PyPI
    r"SG\.[\w-]{16,}\.[\w-]{16,}",             // SendGrid
    r"eyJ[\w-]{6,}\.[\w-]{2,}(?:\.[\w-]*)?",   // JWT
];

/// In each of these, the group that took part is the secret.
static MARKED: LazyLock<[Regex; 6]> = LazyLock::new(|| {
    [
        // A key starts a word, which keeps `risk-adjusted` readable. So does an escape in JSON or a URL.
        compile(&format!(r"(?:^|[^A-Za-z0-9]|\\[nrt]|%[0-9A-F]{{2}})({})", KEY_FORMATS.join("|"))),
        compile(r"(?s)(-----BEGIN [A-Z0-9 ]*PRIVATE KEY[A-Z ]*-----.*?(?:-----END [A-Z0-9 ]*-----|\z))"),
        compile(r"(?i)bearer[ \t]+([\w.~+/=-]{16,}|[a-z._~+/=-]*[0-9][\w.~+/=-]{3,}|[a-z._~+/=-]{4,}[0-9][\w.~+/=-]*)"),
        compile(
            r#"(?i)authorization\\?["']?[ \t]*[:=][ \t]*\\?["']?(?:(?:basic|bearer|token|digest|api-?key|bot|key)[ \t]+([^\s"'\\$]+)|([\w.~+/=-]{16,}))|cookie\\?["']?: *\\?["']?([^\s"'=]+=[^\r\n"']+)"#,
        ),
        // A URL that was taken for a path has lost one of its slashes.
        compile(
            r#"://?(?:[^\s/:@"']*:([^\s/"'?]+|[^\s/"'?]*[^\s\d/"'?][^\s"'@]*)|(\w{16,}))@|\w:([^\s:"']+)@tcp\(|[?&](?:key|sig|signature)=([\w%.~+/=-]{8,})"#,
        ),
        compile(
            r#"\b(?:curl|wget)\b(?:[^\n|;&]|\\\r?\n)*? (?:-[a-zA-Z]*u ?|--user[ =])["']?[^\s:"']+:([^\s"']+)|\b(?:mysql|mysqldump|mariadb)\b[^\n|;&]*? -p(\S+)|\b(?:sshpass|(?:docker login|mongosh)[^\n|;&]*?) -p ?(\S+)|\bredis-cli\b[^\n|;&]*? -a (\S+)|(?:PASSWORD|IDENTIFIED BY) '([^'\n]+)|(?u:(?:密码|密钥|口令)[:：=]|[Pp]assword：) ?([!-~]{4,})"#,
        ),
    ]
});

/// The end of a name that may be a secret's, and what separates it from its value.
static NAME_END: LazyLock<Regex> = LazyLock::new(|| {
    compile(
        r#"(?i)((?:secret|token|pass|pw|_pat|key|credential|auth)\w{0,32})\\?["']?\]?(?:(?:, *|\r?\n *)"?value"?: *|, *|: *[&\w'\[\]]+ *= *|[ \t]*(?:[:?]=|::|=>|[=:])[ \t]*| |>)"#,
    )
});
static VALUE: LazyLock<Regex> = LazyLock::new(|| {
    compile(
        r#"^(?:[br]?(?:"""|")((?:[^"\\\n]|\\.)+)|[br]?'([^'\n]+)|`([^`\s$]+)`|\\"((?:[^"\\\n]|\\[^"\n])+)|([^\s"'`=][^\s"'`]*))"#,
    )
});

pub fn find_marked(text: &str, spans: &mut Vec<Span>) {
    for regex in MARKED.iter() {
        let secrets = regex.captures_iter(text.as_bytes()).filter_map(|groups| groups.iter().skip(1).flatten().next());
        spans.extend(secrets.map(|secret| secret.range()));
    }
}

/// `NAME=value`, `"name": "value"` and `--name value`, where the name looks like a secret's.
pub fn find_assigned(text: &str, spans: &mut Vec<Span>) {
    let bytes = text.as_bytes();
    let mut masked_to = 0;
    for found in NAME_END.find_iter(bytes).filter(|found| found.end() < bytes.len()) {
        let is_name_byte = |byte: &&u8| byte.is_ascii_alphanumeric() || b"_-".contains(byte);
        let name_start = found.start() - bytes[..found.start()].iter().rev().take(64).take_while(is_name_byte).count();
        let name_end = found.start() + found.as_bytes().iter().take_while(is_name_byte).count();
        let (name, separator) = (&text[name_start..name_end], &text[name_end..found.end()]);
        let before = &text[..name_start];
        if found.start() < masked_to || !assigns(before, name, separator) || !is_secret_name(name) {
            continue;
        }
        let rest = &bytes[found.end()..];
        if separator == ">" {
            // `<password>value</password>`
            let length = rest
                .iter()
                .take(256)
                .position(|byte| b"<\n".contains(byte))
                .filter(|end| rest[*end..].starts_with(b"</"));
            spans.extend(length.filter(|length| *length > 0).map(|length| found.end()..found.end() + length));
            continue;
        }
        let Some(value) = VALUE.captures(rest).and_then(|groups| groups.iter().skip(1).flatten().next()) else {
            continue;
        };
        let span = found.end() + value.start()..found.end() + value.end();
        let quoted = value.start() > 0;
        if !text
            .get(span.clone())
            .is_some_and(|value| is_placeholder(value) || !quoted && is_code(name, separator, value))
        {
            masked_to = span.end;
            spans.push(span);
        }
    }
}

/// Whether what follows the separator is the name's value.
fn assigns(before: &str, name: &str, separator: &str) -> bool {
    let follows = |starts: &[&str]| starts.iter().any(|start| before.ends_with(start));
    match separator {
        "::" => false,
        _ if separator.contains([':', '=']) || separator.ends_with('>') => true,
        // `getenv("API_KEY", "a default")`
        _ if separator.contains(',') => {
            let callee = before.strip_suffix(['"', '\'']).unwrap_or_default();
            ["env(", "environ.get(", "define("].iter().any(|name| callee.ends_with(name))
        }
        _ => name.starts_with("--") || follows(&["ENV ", "configure set ", "config set ", "/:"]),
    }
}

/// A reference to a secret, or a mask, rather than the secret itself.
fn is_placeholder(value: &str) -> bool {
    let is_variable = |name: &str| {
        name.starts_with(['{', '('])
            || !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_uppercase() || b"_;".contains(&byte))
    };
    let is_version_range =
        value.starts_with(['^', '~']) && value[1..].bytes().all(|byte| byte.is_ascii_digit() || byte == b'.');
    is_version_range || value.starts_with(super::MASK) || value.strip_prefix('$').is_some_and(is_variable)
}

/// Tells `token = next()`, `password: string` and "unexpected token: if" from a setting.
fn is_code(name: &str, separator: &str, value: &str) -> bool {
    const KEYWORDS: [&str; 14] = [
        "true",
        "false",
        "null",
        "none",
        "nil",
        "undefined",
        "string",
        "str",
        "number",
        "boolean",
        "await",
        "new",
        "yes",
        "no",
    ];
    let word = value.trim_end_matches([',', ';', ')', '}']);
    if KEYWORDS.iter().any(|keyword| word.eq_ignore_ascii_case(keyword))
        || word == name
        || separator == " " && value.starts_with('-')
    {
        return true;
    }
    if separator == "=" || separator == " " {
        return false;
    }
    let callee = word.split(['(', '[', '<']).next().unwrap_or_default();
    let is_expression = callee.bytes().all(|byte| byte.is_ascii_alphabetic() || b"_.:&{".contains(&byte));
    let is_setting = !name.bytes().any(|byte| byte.is_ascii_lowercase())
        || !name.eq_ignore_ascii_case("token")
            && (separator.contains(':') || name.to_ascii_lowercase().contains("pass"));
    is_expression && (callee.len() < word.len() || word.contains('.') || word.len() < 2 || !is_setting)
}

/// Long hex, of which a prefix stays so that a commit can be told, and runs that look random.
pub fn find_unmarked(text: &str, spans: &mut Vec<Span>) {
    const SHORTEST: usize = 32;
    const HEX_PREFIX: usize = 8;
    const HARMLESS_PREFIXES: [&str; 5] = ["call_", "toolu_", "msg_", "sha256-", "sha512-"];
    for run in runs(text.as_bytes(), SHORTEST, |byte| byte.is_ascii_alphanumeric() || b"+/_-".contains(&byte)) {
        let word = &text[run.clone()];
        if HARMLESS_PREFIXES.iter().any(|prefix| word.starts_with(prefix)) {
            continue;
        }
        if looks_random(word.as_bytes()) {
            spans.push(run);
            continue;
        }
        for part in runs(word.as_bytes(), SHORTEST, |byte| byte.is_ascii_alphanumeric()) {
            let (bytes, start, end) = (&word.as_bytes()[part.clone()], run.start + part.start, run.start + part.end);
            if bytes.iter().all(u8::is_ascii_hexdigit) && bytes.iter().any(u8::is_ascii_digit) {
                spans.push(start + HEX_PREFIX..end);
            } else if looks_random(bytes) || scatters_digits(bytes) {
                spans.push(start..end);
            }
        }
    }
}

fn runs(bytes: &[u8], shortest: usize, belongs: impl Fn(u8) -> bool) -> impl Iterator<Item = Span> {
    let mut start = 0;
    bytes.split(move |byte| !belongs(*byte)).filter_map(move |run| {
        let span = start..start + run.len();
        start = span.end + 1;
        (run.len() >= shortest).then_some(span)
    })
}

/// A random word in one case of letters has digits all over it; a name has them in one or two places.
fn scatters_digits(word: &[u8]) -> bool {
    word.windows(2).filter(|pair| pair[0].is_ascii_digit() != pair[1].is_ascii_digit()).count() >= 6
}

/// Random base64 changes between digits, capitals and small letters at six places in ten; names and paths at three.
fn looks_random(word: &[u8]) -> bool {
    let share = |test: fn(&u8) -> bool| word.iter().filter(|byte| test(byte)).count() * 100 / word.len();
    let class = |byte: u8| (byte.is_ascii_digit(), byte.is_ascii_uppercase());
    let changes = word.windows(2).filter(|pair| class(pair[0]) != class(pair[1])).count();
    changes * 100 / word.len() >= 42
        && word.iter().any(u8::is_ascii_digit)
        && share(u8::is_ascii_uppercase) >= 20
        && share(u8::is_ascii_lowercase) >= 20
        && share(u8::is_ascii_alphanumeric) >= 90
}
