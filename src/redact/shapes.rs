//! Secrets that a prefix, a URL, a header or a command marks.

use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, AhoCorasickKind};

use super::Span;
use super::pattern::Pattern;
use super::values::is_placeholder;

struct Shape {
    /// The pattern is tried only on a text that has one of these, in any case of letters. `|` separates them.
    hints: &'static str,
    /// The group that takes part is the secret.
    pattern: Pattern,
}

const fn shape(hints: &'static str, pattern: &'static str) -> Shape {
    Shape { hints, pattern: Pattern::new(pattern) }
}

#[rustfmt::skip]
static KEYS: [Shape; 17] = [
    // OpenAI, Anthropic, DeepSeek and others
    shape("sk-", r"{start}(sk-[\w-]{20,}|sk-[A-Za-z0-9]{8,}[\w-]*)"),
    // Stripe
    shape("k_live_|k_test_|whsec_", r"{start}([sr]k_(?:live|test)_\w{10,}|whsec_\w{16,})"),
    // GitHub, GitLab
    shape("ghp_|gho_|ghu_|ghs_|ghr_|github_pat_|glpat-", r"{start}(gh[pousr]_\w{16,}|github_pat_\w{20,}|glpat-[\w-]{16,})"),
    // Google
    shape("AIza|ya29.|GOCSPX-", r"{start}(AIza[\w-]{20,}|ya29\.[\w.-]{20,}|GOCSPX-[\w-]{20,})"),
    // AWS
    shape("AKIA|ASIA|ABIA|ACCA", r"{start}((?:AKIA|ASIA|ABIA|ACCA)[A-Z0-9]{16})"),
    // Alibaba Cloud, Tencent Cloud, Volcengine
    shape("LTAI|AKID|AKLT", r"{start}((?:LTAI|AKID|AKLT)[A-Za-z0-9]{12,})"),
    // Slack
    shape("xox|hooks.slack", r"{start}(xox[abeprs]-[\w-]{10,}|hooks\.slack\.com/services/[\w/]+)"),
    // Hugging Face, Groq, Replicate, npm, DigitalOcean
    shape("hf_|gsk_|r8_|npm_|dop_v1_", r"{start}((?:hf|gsk|r8|npm|dop_v1)_[A-Za-z0-9]{30,})"),
    // xAI, Perplexity, NVIDIA, PyPI
    shape("xai-|pplx-|nvapi-|pypi-", r"{start}((?:xai|pplx|nvapi|pypi)-[\w-]{32,})"),
    // Vault
    shape("hvs.|hvb.|hvr.", r"{start}(hv[sbr]\.[\w-]{20,})"),
    // Webhooks of Discord, Teams, Feishu, Zapier and Slack's workflows, whose address is the secret
    shape("/webhook|/hook/|/hooks/catch|hooks.slack", r"(?:discord(?:app)?\.com/api/webhooks|office\.com/webhook(?:b2)?|/open-apis/bot/v2/hook|zapier\.com/hooks/catch|hooks\.slack\.com/(?:workflows|triggers))/([\w@/-]{12,})"),
    // Mattermost's, and any that its name calls a webhook
    shape("/hooks/|webhook_url|webhookurl", r#"https://[\w.:-]+/hooks/([A-Za-z0-9]{26,})|(?i:webhook_?url)["']? ?[:=] ?["']?https://[^\s"']*/([\w-]*[a-zA-Z]\d[\w-]{4,})"#),
    // Telegram
    shape(":AA", r"\d{8,10}:(AA[\w-]{30,})"),
    // SendGrid
    shape("SG.", r"{start}(SG\.[\w-]{16,}\.[\w-]{16,})"),
    // JWT
    shape("eyJ", r"{start}(eyJ[\w-]{6,}\.[\w-]{2,}(?:\.[\w-]*)?)"),
    // PEM, as it is and in base64
    shape("-----BEGIN", r"(?s)(-----BEGIN [A-Z0-9 ]*PRIVATE KEY[A-Z ]*-----.*?(?:-----END [A-Z0-9 ]*-----|\z))"),
    shape("LS0tLS1CRUdJT", r"(LS0tLS1CRUdJT[\w+/=]+)"),
];

#[rustfmt::skip]
static PLACES: [Shape; 19] = [
    shape("bearer", r"(?i)bearer[ \t]+([\w.~+/=-]{16,}|[a-z._~+/=-]*[0-9][\w.~+/=-]{3,}|[a-z._~+/=-]{4,}[0-9][\w.~+/=-]*)"),
    shape("authorization", r#"(?i)authorization["']?\]?[ \t]*[:=,][ \t]*["']?(?:basic|bearer|token|digest|api-?key|bot|key)[ \t]+([^\s"'`\\$]+)"#),
    shape("authorization", r#"(?i)authorization["']?[ \t]*[:=][ \t]*["']?([\w.~+/=-]{16,})"#),
    shape("cookie", r#"(?i)cookie["']?: *["']?([^\s"'=]+=[^\r\n"']+)"#),
    // A URL that was taken for a path has lost one of its slashes.
    shape(":/", r#"://?(?:[^\s/:@"']*:([^\s/"'?]+|[^\s/"'?]*[^\s\d/"'?][^\s"'@]*)|[\w.+-]+@[\w.-]+:([^\s/"']+)|(\w{16,}))@"#),
    // A token in the place of the user, as git hosts take it.
    shape("http", r#"https?://([^\s/:@"'$?#]{10,}|[^\s/:@"'$?#]{2,}\d[^\s/:@"'$?#]{2,})@[\w-]+[./:]"#),
    shape("@tcp(", r#"\w:([^\s:"']+)@tcp\("#),
    shape("key=|sig=|signature=", r"[?&](?:key|sig|signature)=([\w%.~+/=-]{8,})"),
    shape("jdbc:oracle:", r#"jdbc:oracle:\w+:\w+/"?([^\s"]+?)"?@"#),
    // SQL
    shape("password |identified ", r#"(?i:(?:with|encrypted|login|(?:alter|create) (?:user|role) \S+) password|identified (?:with \w+ )?(?:by|as)) [EN]?(?:'([^'\n]+)|"([^"\n]+)|\$\$([^$\n]+))|PASSWORD [EN]?'([^'\n]+)"#),
    shape("identified by ", r#"(?i)\b(?:user|role|to) \S+ identified by ([^\s"';$][^\s"';]*)"#),
    shape("password(|password for |crypt(", r"(?:\bPASSWORD\(|(?i:set password for \S+ ?= ?)|\bcrypt\()'([^'\n]+)"),
    // What a job tells GitHub's runner to hide.
    shape("add-mask::", r#"add-mask::([^\s"'\\]+)"#),
    shape("密码|密钥|口令", r"(?u:(?:密码|密钥|口令)\**(?:[:：=]|[是为][:：]?))(?:\*\*)? ?([!-~]{4,})"),
    // .netrc
    shape("machine ", r"\bmachine \S+{space}(?:login \S+{space})?password[ \t]+(\S+)"),
    // Redis, OpenLDAP, wpa_supplicant
    shape("requirepass |masterauth |bindpw|rootpw|psk", r#"(?m)(?:^{gutter}|")[ \t]*(?:(?:requirepass|masterauth|bindpw|rootpw|wpa-psk)[ \t]+|psk=){secret}"#),
    // A user and a password, as a client library takes them.
    shape("getConnection(|_connect(|PDO(|mysqli(", r#"(?:getConnection|mysqli?_connect|new PDO|new mysqli)\((?:(?:"[^"\n]*"|'[^'\n]*'|[\w$.()]+),{space}){2}(?:"([^"\n]+)|'([^'\n]+))"#),
    shape("auth=(|auth(|login(|credential(|credentials(|authentication(", r#"(?:\bauth=|(?:Basic|Digest)Auth|(?:Network|Password|Plain)Credentials?|PasswordAuthentication|\.login|\bdb\.auth)\((?:["'][^"'\n]*["']|\w+), *(?:"([^"\n]+)|'([^'\n]+))"#),
    // A value before the attribute or field that names it.
    shape("value=\"|value\":|- value:", r#"(?i)(?:\bvalue(?:=|": ?)"([^"\n]+)",?|- value: (\S+)){space}"?(?:name|key)"?[:=] ?"?[\w.:-]*(?:password|secret|token|api_?key)\b"#),
];

/// A flag with a telling name, such as `--password`, needs no row.
#[rustfmt::skip]
static COMMANDS: [Shape; 34] = [
    shape("curl|wget", r#"\b(?:curl|wget){words}(?:-[a-zA-Z]*[uU] ?|--(?:proxy-)?user[ =])(?:"[^\s:"]+:([^"\n]+)|'[^\s:']+:([^'\n]+)|[^\s:"']+:{secret})"#),
    shape("curl", r#"\bcurl{words}(?:-[a-zA-Z]*b ?|--cookie[ =])(?:"([^"=\n]+=[^"\n]+)|'([^'=\n]+=[^'\n]+)|([^\s"'=]+=\S+))"#),
    shape("http |https |xh ", r#"\b(?:https?|xh){words}-a ["']?[^\s:"']+:([^\s"']+)"#),
    shape("lftp", r#"\blftp{words}-u ["']?[^\s,]+,([^\s"']+)"#),
    shape("smbclient|rpcclient", r#"\b(?:smb|rpc)client{words}(?:-U ?|--user[ =])["']?[^\s%]+%([^\s"']+)"#),
    shape("mysql|mariadb|7z|rar ", r"\b(?:mysql\w*|mariadb[\w-]*|7z[az]?|(?:un)?rar){words}-p{secret}"),
    shape("mysqladmin", r"\bmysqladmin{words}password {secret}"),
    shape("sshpass", r"\bsshpass -p ?{secret}"),
    shape(" login", r"\b(?:docker|podman|nerdctl|buildah|skopeo|oras|crane|helm registry|az|az acr|oc|cf) login{words}-p[ =]?{secret}"),
    shape("mongo|cqlsh|cypher-shell|twine", r"\b(?:mongo(?:sh|dump|restore|export|import)?|cqlsh|cypher-shell|twine){words}-p {secret}"),
    shape("sqlcmd|bcp |osql|isql|mosquitto_|zip |ipmitool", r"\b(?:sqlcmd|bcp|[oi]sql|mosquitto_[ps]ub|(?:un)?zip|ipmitool){words}-P ?{secret}"),
    shape("redis-cli|valkey-cli", r"\b(?:redis|valkey)-cli{words}(?:-a|--pass|AUTH|auth) {secret}"),
    shape("ldap|security add-", r"\b(?:ldap(?:search|add|modify|delete|whoami|passwd)|security add-\w+-password){words}-w {secret}"),
    shape("sqlplus|expdp|impdp", r#"\b(?:sqlplus|expdp|impdp){words}\w+/"?([^\s"@]+)"#),
    shape("pass:", r#"-pass(?:in|out|word)? (?:"pass:([^"\n]+)|'pass:([^'\n]+)|pass:{secret})"#),
    shape("openssl", r"\bopenssl (?:enc|aes[\w-]*){words}-[kK] {secret}"),
    shape("openssl passwd", r"\bopenssl passwd (?:-salt \S+ |-\w+ )*{secret}"),
    shape("pulumi", r"\bpulumi config set --secret {word}{secret}"),
    shape("ssh-keygen", r"\bssh-keygen{words}-[NP] {secret}"),
    shape("htpasswd", r"\bhtpasswd (?:-\w+ )*-(?:\w*n\w*b\w* |\w*b\w*n\w* |\w*b\w* (?:-\w+ )*{word}){word}{secret}"),
    shape("rabbitmqctl|net user", r"\b(?:rabbitmqctl (?:add_user|change_password)|net user) {word}{secret}"),
    shape("vault login|add-authtoken|wpa_passphrase", r"\b(?:vault login |add-authtoken |wpa_passphrase {word}){secret}"),
    shape("cargo login|wandb login|snyk auth|setapikey|bw unlock|bw login|mc alias|auth login -t|auth init -t", r"\b(?:cargo login (?:--registry \S+ )?|wandb login (?:--\w+ )*|snyk auth |nuget setapikey |bw unlock |bw login {word}|mc alias set {word}{word}{word}|(?:fly(?:ctl)? auth login|doctl auth init) -t ){secret}"),
    shape(" config", r"(?i)\b(?:git|p?npm|yarn|composer|poetry|bundle|pip|aws|az|gcloud|gh|glab) config(?:ure)? (?:--?[\w-]+ |set )*\S*(?:token|password|secret|api[_-]?key|oauth)[\w.-]* {secret}"),
    shape("http-basic.", r"\bconfig (?:--?[\w-]+ )*http-basic\.\S+ {word}{secret}"),
    shape("bundle config", r#"\bbundle config (?:set |--\w+ )*\S+\.\S+ ["']?[^\s:"']+:([^\s/"'][^\s"']*)"#),
    shape("gh secret", r"\bgh secret set{words}(?:-b ?|--body[ =]){secret}"),
    shape("user-secrets", r"\buser-secrets set {word}{secret}"),
    shape("nuget", r"\bnuget push{words}-k {secret}"),
    shape("-SecureString", r"(?i)ConvertTo-SecureString (?:-String |-AsPlainText |-Force )*{secret}"),
    shape("cmdkey|xfreerdp", r"\b(?:cmdkey|xfreerdp){words}/p(?:ass)?:{secret}"),
    shape(
        "-stdin|--with-token|-fd|sudo -|passwd|secret |env add|kinit|cryptsetup",
        r#"\b(?:echo|printf) (?:-[neE]+ |["']?%s(?:\\n)?["']? )*(?:"([^"\n]+(?:\n[^"\n]+)?)"|'([^'\n]+)'|([^\s"'|;&]+)) *\|{space}(?:\\{space})?(?:[^\n|;&]*?{stdin-flag}|(?:sudo |npx )?{stdin-reader})"#,
    ),
    shape("<<", r#"(?:{stdin-flag}|{stdin-reader})[^\n|;&<]*<<(?:< *|-? ?["']?\w+["']?{break}[ \t]*){secret}"#),
    // How the values of a Kubernetes Secret are made and read.
    shape("base64", r#"\b(?:echo|printf) (?:-n )?["']?([^\s"'|;&]+)["']? *\| *base64\b"#),
];

fn shapes() -> impl Iterator<Item = &'static Shape> {
    KEYS.iter().chain(&PLACES).chain(&COMMANDS)
}

/// Finds every hint in one pass, and has the shape that each belongs to.
static HINTS: LazyLock<(AhoCorasick, Vec<usize>)> = LazyLock::new(|| {
    let (hints, owners): (Vec<_>, Vec<_>) =
        shapes().enumerate().flat_map(|(index, shape)| shape.hints.split('|').map(move |hint| (hint, index))).unzip();
    let finder = AhoCorasick::builder().ascii_case_insensitive(true).kind(Some(AhoCorasickKind::DFA)).build(hints);
    (finder.expect("built-in hints"), owners)
});

pub fn find(text: &str, spans: &mut Vec<Span>) {
    let (finder, owners) = &*HINTS;
    let mut hinted = [false; KEYS.len() + PLACES.len() + COMMANDS.len()];
    for hint in finder.find_overlapping_iter(text) {
        hinted[owners[hint.pattern().as_usize()]] = true;
    }
    for (shape, _) in shapes().zip(hinted).filter(|(_, is_hinted)| *is_hinted) {
        spans.extend(shape.pattern.groups(text).filter(|span| !text.get(span.clone()).is_some_and(is_placeholder)));
    }
}

#[test]
fn every_pattern_has_a_group_for_its_secret() {
    assert!(shapes().all(|shape| shape.pattern.regex().captures_len() > 1));
}
