mod known;
mod shapes;

use super::*;

fn redactor(cwd: &str) -> Redactor {
    let known =
        KnownSecrets::among([("CI_DEPLOY_TOKEN".into(), "plainwords".into()), ("PWD".into(), "/srv/app".into())]);
    Redactor::new(&Redact::default(), Some(cwd), &known)
}

fn shown(text: &str) -> String {
    redactor("/home/me/app").str(text).0
}

#[test]
fn masks_each_kind_of_secret() {
    // Put together here, so that secret scanners leave this file alone.
    let body = "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8";
    for prefix in
        ["sk-", "sk-ant-api03-", "ghp_", "github_pat_", "glpat-", "AIza", "xoxb-", "hf_", "LTAI", "sk_live_", ""]
    {
        assert_eq!(shown(&format!("use {prefix}{body} now")), "use [REDACTED] now");
    }
    for (text, expected) in [
        ("AWS_SECRET_ACCESS_KEY=wJal/K7MD+x ok", "AWS_SECRET_ACCESS_KEY=[REDACTED] ok"),
        (concat!("id AKIA", "IOSFODNN7EXAMPLE"), "id [REDACTED]"),
        ("export DB_PASSWORD='two words'", "export DB_PASSWORD='[REDACTED]'"),
        ("PGPASSWORD=hunter psql", "PGPASSWORD=[REDACTED] psql"),
        (r#"const API_KEY: &str = "abc";"#, r#"const API_KEY: &str = "[REDACTED]";"#),
        (r#"os.environ["API_KEY"] = "abc""#, r#"os.environ["API_KEY"] = "[REDACTED]""#),
        ("password = hunter", "password = [REDACTED]"),
        ("<password>hunter</password>", "<password>[REDACTED]</password>"),
        ("https://abc123def456ghi789@host/x", "https://[REDACTED]@host/x"),
        ("password: hunter", "password: [REDACTED]"),
        (r#"{"apiKey": "abc"}"#, r#"{"apiKey": "[REDACTED]"}"#),
        (r#"{\"client_secret\":\"abc\"}"#, r#"{\"client_secret\":\"[REDACTED]\"}"#),
        ("deploy --token abc --force", "deploy --token [REDACTED] --force"),
        ("postgres://app:p@ss@db/main", "postgres://app:[REDACTED]@db/main"),
        ("Authorization: Bearer abc.def", "Authorization: Bearer [REDACTED]"),
        ("curl -s -u me:pw https://x", "curl -s -u me:[REDACTED] https://x"),
        ("eyJhbGciOiJI.eyJzdWIi.c2ln", "[REDACTED]"),
        ("-----BEGIN RSA PRIVATE KEY-----\nabc\n-----END RSA PRIVATE KEY-----\nok", "[REDACTED]\nok"),
        ("-----BEGIN PRIVATE KEY-----\nabc", "[REDACTED]"),
        ("commit 0123456789abcdef0123456789abcdef01234567", "commit 01234567[REDACTED]"),
        ("\x1b[31mAPI_KEY\x1b[0m=abc", "API_KEY=[REDACTED]"),
        ("it printed plainwords!", "it printed [REDACTED]!"),
    ] {
        assert_eq!(shown(text), expected);
    }
}

#[test]
fn masks_a_value_wherever_its_name_or_place_marks_it() {
    for text in [
        "API_KEY_PROD=§",
        "API_KEYS=§ GITHUB_PAT=§ DB_PW=§",
        "openai_key = '§'; smtp_pass = '§'; dbPass: '§'",
        "postgres://app:§/§@db root:§@tcp(db) https://x/a?key=§&sig=§",
        r#"Authorization: ApiKey § {"cookie": "sid=§"}"#,
        "curl -su a:§ x; curl \\\n  -u a:§ x; redis-cli -a § ping",
        r#"SECRET_KEY = b"§"; apiKey = `§`; password = """§""""#,
        r#"api_key: Optional[str] = '§'; os.getenv("API_KEY", "§")"#,
        "- name: DB_PASSWORD\n  value: §",
        r#"{"name":"DB_PASSWORD","value":"§"}"#,
        "ENV API_KEY §\naws configure set aws_secret_access_key §\nnpm config set //r/:_authToken §",
        "密码：§ 密钥: § API_KEY ?= §",
        "CREATE USER a WITH PASSWORD '§'",
        "x9k2m4p7q1w8e5r3t6y0u2i4o7a§",
    ] {
        let masked = shown(&text.replace('§', "hunter2x"));
        assert!(!masked.contains("hunter"), "{masked}");
    }
}

#[test]
fn ordinary_text_stays_readable() {
    for text in [
        "risk-adjusted task-0123456789abcdef",
        "session-d29b8921-fd0a-4ebc-b458-7e78509aab8a",
        "/var/dsh-spill-2PyYbE/session-abee1e68cd5b/3706e8703b03-bash.txt",
        "src/components/UserProfileSettings2/AccountRecoveryPanel.tsx",
        "AbstractSingletonProxyFactoryBean2ImplementationTest",
        "max_tokens=100 tokenizer: bpe",
        "const token = await next(); password: string; secret = load(path)",
        "Unexpected token: if",
        r#"["API_KEY", "HOME"] f(token, other) first_pass = 1 sort_keys=1 the token, then the key"#,
        r#"test secret::redacts "jsonwebtoken": "^9.0.2" f(password=password) MAX_TOKEN_COUNT=4096"#,
        "http://localhost:3000?email=a@b.com",
        "TOKEN=$GITHUB_TOKEN PASSWORD_FILE=/run/pw",
        "Bearer authentication is on, see http://localhost:8080/a@b",
        "# pass 12\n--- PASS: TestA\n\x1b[32mok\x1b[0m in /srv/app",
    ] {
        assert_eq!(shown(text), text);
    }
}

#[test]
fn takes_out_the_workspace_and_its_home() {
    assert_eq!(shown("at /home/me/app/src/a.js in /home/me/app."), "at src/a.js in ..");
    assert_eq!(
        shown("/home/me/app2/x /home/me/.npmrc /home/meg /mnt/home/me/app"),
        "~/app2/x ~/.npmrc /home/meg /mnt/home/me/app"
    );
    assert_eq!(&*redactor(r"C:\Users\me\app").str(r"c:\Users\me\app\src\a.ts C:/Users/me/x"), r"src\a.ts ~/x");
}

#[test]
fn no_cut_leaves_a_part_of_a_key() {
    for key in [
        concat!("ghp_", "QQQQ1111QQQQ1111QQQQ1111QQQQ1111QQQQ"),
        "https://me:QQQQQQ@host",
        "\x1b[1msk-\x1b[0mQQQQQQQQQQQQ",
    ] {
        let text = format!("说明说明 {key} after");
        for limit in 1..text.len() {
            let redactor =
                Redactor::new(&Redact { text_length: limit, ..Redact::default() }, None, &KnownSecrets::default());
            let mut capped = Text::from(text.as_str());
            redactor.cap(&mut capped, limit);
            for shown in [redactor.str(&text), redactor.text(&capped), redactor.str(&redactor.tail(&text, limit))] {
                assert!(!shown.contains('Q'), "{limit}: {shown}");
            }
        }
    }
}

#[test]
fn arguments_are_masked_inside_their_json() {
    let arguments = r#"{"password":1234,"command":"echo\nsk-abcdefgh12345678","file_path":"/home/me/app/a"}"#;
    let (full, summary) = redactor("/home/me/app").arguments(&arguments.into());
    assert_eq!(full, None);
    assert_eq!(&*summary, r#"{"password":"[REDACTED]","command":"echo\n[REDACTED]","file_path":"a"}"#);
}

#[test]
fn a_cut_says_how_much_is_gone() {
    assert_eq!(&*cut("说明😀abc", 3, 4), "说明😀…[+7 more chars]");
}

#[test]
fn a_value_is_masked_in_arguments_that_name_it_beside_or_above() {
    let arguments = r#"{"env":[{"name":"DB_PASSWORD","value":"a"},{"name":"HOST","value":"b"}],"token":{"type":"c","value":"d"},"argv":["--password","e","f"]}"#;
    let expected = ["a", "d", "e"]
        .iter()
        .fold(arguments.to_owned(), |json, secret| json.replace(&format!("\"{secret}\""), "\"[REDACTED]\""));
    assert_eq!(&*redactor("/srv/app").arguments(&arguments.into()).1, expected);
}

fn with_variable(name: &str, value: &str) -> Redactor {
    Redactor::new(&Redact::default(), None, &KnownSecrets::among([(name.into(), value.into())]))
}

#[test]
fn a_live_value_is_masked_however_json_escapes_it() {
    let redactor = with_variable("DB_PASSWORD", r#"a"b\c/é😀d"#);
    for escaped in [r#"a"b\c/é😀d"#, r#"a\"b\\c/é😀d"#, r#"a\\\"b\\\\c/é😀d"#, r#"a\"b\\c\/\u00e9\ud83d\ude00d"#]
    {
        assert_eq!(&*redactor.str(&format!(r"é\n[{escaped}]\n")), r"é\n[[REDACTED]]\n");
    }
}

#[test]
fn a_live_word_is_masked_only_if_its_name_leaves_no_doubt() {
    for (name, value, is_masked) in [
        ("CACHE_KEY", "master", false),
        ("CACHE_KEY", "linux-x64-3f9a7c", false),
        ("BUILD_KEY", "release-12", false),
        ("USE_AUTH", "enabled", false),
        ("TOKEN_ISSUER", "Example", false),
        ("BUILD_KEY", "x7Kp2mQ9", true),
        ("BUILD_KEY", "correct-horse-battery", true),
        ("API_KEY", "master", true),
        ("DB_PASS", "master", true),
    ] {
        assert_eq!(with_variable(name, value).str(&format!("on {value}")).contains(MASK), is_masked, "{name}={value}");
    }
}

#[test]
fn printable_text_holds_no_workflow_command() {
    for (text, expected) in [
        ("a ##[error]b ###[stop-commands]c", r"a ##\[error]b ###\[stop-commands]c"),
        ("::error::a\n \t::add-mask::b\r::c::", "\\::error::a\n \t\\::add-mask::b\n\\::c::"),
        ("##vso[task.complete] ##teamcity[buildStop]", r"##vso\[task.complete] ##teamcity\[buildStop]"),
        ("[[ATTACHMENT|/etc/hosts]] [[a]]", r"[\[ATTACHMENT|/etc/hosts]] [[a]]"),
        ("#\x1b[0m#[error]", r"##\[error]"),
        ("#\u{200b}#[error]", "#\u{200b}#\\[error]"),
        ("\u{a0}:\u{feff}:error::", "\u{a0}\\:\u{feff}:error::"),
        ("#[test] a::b::c\n::1 localhost", "#[test] a::b::c\n::1 localhost"),
    ] {
        assert_eq!([printable(text), printable(expected)], [expected; 2]);
    }
}
