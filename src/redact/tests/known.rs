//! Which variables are secrets, and which values are known.

use super::super::known::secret_names;
use super::*;

fn variables(lines: &str) -> impl Iterator<Item = (String, String)> {
    lines.lines().filter_map(|line| line.trim().split_once('=')).map(|(name, value)| (name.into(), value.into()))
}

fn shown_with(known: &KnownSecrets, text: &str) -> String {
    Redactor::new(&Redact::default(), None, known).str(text).0
}

#[test]
fn a_secret_variable_is_withheld_and_its_value_masked() {
    let secrets = "GITHUB_TOKEN=Zq7mUp9x
        DEPLOY_CREDS_PSW=Zq7mUp9x
        CI_JOB_JWT=Zq7mUp9x
        CI_JOB_JWT_V2=Zq7mUp9x
        AZURE_STORAGE_CONNECTION_STRING=Zq7mUp9x
        ConnectionStrings__Default=Server=db;Password=Zq7mUp9x;
        DB=host=db password=Zq7mUp9x
        DATABASE_URL=postgres://u:Zq7mUp9x@db/x
        REDIS_URL=redis://:Zq7m%55p9x@cache
        JDBC=jdbc:mysql://db/x?user=a&password=Zq7mUp9x
        DSN=root:Zq7mUp9x@tcp(db)/x
        npm_config__auth=Zq7mUp9x
        npm_config_//registry.example.test/:_authToken=Zq7mUp9x";
    for variable in variables(secrets) {
        assert_eq!(secret_names([variable.clone()].into_iter()), [variable.0.as_str()]);
        assert_eq!(
            shown_with(&KnownSecrets::among([variable.clone()]), "got Zq7mUp9x"),
            "got [REDACTED]",
            "{variable:?}"
        );
    }
}

#[test]
fn an_ordinary_variable_is_not() {
    let ordinary = "PATH=/home/me/sk-learnproject/bin:/usr/bin
        PWD=/srv/app1
        OLDPWD=/srv/app2
        SSH_AUTH_SOCK=/tmp/ssh-XXk3/agent.41
        GIT_AUTHOR_NAME=A Name
        GIT_ASKPASS=/usr/bin/askpass
        GIT_CONFIG_KEY_0=url.https://git.example.test/.insteadOf
        XAUTHORITY=/run/user/1000/xauth_1
        TOKENIZERS_PARALLELISM=false
        USE_TOKEN=true
        DATABASE_URL=postgres://localhost:5432/test
        HTTPS_PROXY=http://proxy.example.test:3128
        npm_config_user_agent=npm/11.0.0 node/v24.0.0 linux x64
        npm_config_auth_type=web
        npm_package_dependencies_jsonwebtoken=9.0.2
        npm_lifecycle_script=jest --token abc123";
    assert_eq!(secret_names(variables(ordinary)), [""; 0]);
}

#[test]
fn values_in_env_files_are_known() {
    let workspace = tempfile::tempdir().unwrap();
    for (file, text) in [
        (
            ".env",
            "\u{feff}DB_PASSWORD=Zq1aaaa # ours\r\nexport API_KEY='Zq2 bbbb'\r\nPORT=808080\r\nPG_PASSWORD=postgres",
        ),
        ("apps/api/.env.local", "DATABASE_URL=\"mysql://u:Zq3cccc@db/x\""),
        (".env.example", "DB_PASSWORD=yourpassword"),
    ] {
        let file = workspace.path().join(file);
        std::fs::create_dir_all(file.parent().unwrap()).unwrap();
        std::fs::write(file, text).unwrap();
    }
    let known = KnownSecrets::default().with_env_files_in(workspace.path());
    assert_eq!(
        shown_with(&known, "Zq1aaaa, Zq2 bbbb, Zq3cccc, 808080, postgres, yourpassword"),
        "[REDACTED], [REDACTED], [REDACTED], 808080, postgres, yourpassword"
    );
}

#[test]
fn a_short_tail_is_masked_too() {
    assert_eq!(redactor("/srv/app").tail("got plainwords", 1500), "got [REDACTED]");
}

#[test]
fn what_an_assertion_expects_is_masked_where_the_runner_repeats_it() {
    let output = "Expected: \"Zq7mUp9x\"\n> 3 | expect(config.apiKey).toBe('Zq7mUp9x')";
    assert_eq!(shown(output), output.replace("Zq7mUp9x", MASK));
}

#[test]
fn a_failing_tests_source_tells_which_of_its_literals_are_secrets() {
    let folder = tempfile::tempdir().unwrap();
    let source =
        "equal(config.apiKey, 'Zq7mUp9x')\nassert.equal(config.apiKey, 'Zq7mUp9x')\nassert.equal(id, 'order-1234')";
    std::fs::write(folder.path().join("a.test.js"), source).unwrap();
    let (known, output) =
        (KnownSecrets::default(), "test at a.test.js:3:1\nundefined == 'Zq7mUp9x'\n1 == 'order-1234'");
    let made_before = Redactor::new(&Redact::default(), None, &known);
    known.learn_from_tests(output, folder.path());
    assert_eq!(made_before.str(output).0, output.replace("Zq7mUp9x", MASK));
}
