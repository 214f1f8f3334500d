//! What `init` tells the user.

use super::job::{CiJob, GITLAB_PIPELINE, Service};
use super::{Outcome, Tried};
use crate::model::{CheckType, Language, say};
use crate::redact::{one_line, printable};

const SHOWN_LINES: usize = 6;

pub fn reason(outcome: &Outcome, language: Language) -> String {
    match outcome {
        Outcome::Green => say!(language, "passes", "通过"),
        Outcome::Red { .. } => say!(language, "fails already", "现在就失败"),
        Outcome::CannotStart { .. } => say!(language, "cannot start", "无法启动"),
        Outcome::NothingToCheck => say!(language, "finds nothing to check", "没有可检查的内容"),
        Outcome::TimedOut { seconds } => say!(language, "did not end in {seconds} s", "{seconds} 秒内没有结束"),
        Outcome::Watches => say!(language, "waits for changes and never ends", "会一直监视改动，不会结束"),
        Outcome::Rewrites { file: None } => say!(language, "rewrites files", "会改写文件"),
        Outcome::Rewrites { file: Some(file) } => say!(language, "rewrites {file}", "会改写 {file}"),
    }
}

fn way_out(tried: &Tried, language: Language) -> Option<String> {
    Some(match &tried.outcome {
        Outcome::Green | Outcome::NothingToCheck => return None,
        Outcome::Red { .. } if tried.check_type == CheckType::Test => say!(
            language,
            "It is in the gate, so a change must mend it. To let old failures only warn, turn on `allow_old_failures` in inquest.yml.",
            "它已写入门禁，所以改动必须修好它。若要让原有的失败只给出警告，请在 inquest.yml 中启用 `allow_old_failures`。"
        ),
        Outcome::Red { .. } => say!(
            language,
            "It is left out, since it would fail every change. Mend what it finds, and then uncomment it in inquest.yml.",
            "它会让每次改动都失败，所以没有写入门禁。修好它发现的问题后，再在 inquest.yml 中取消注释。"
        ),
        Outcome::CannotStart { .. } => say!(
            language,
            "It is left out. Install what it needs. If that is a secret variable, name it with --set gate.pass_env=NAME.",
            "它没有写入门禁。请安装它所需的依赖。若它需要机密变量，请用 --set gate.pass_env=NAME 指明。"
        ),
        Outcome::TimedOut { .. } => say!(
            language,
            "It is left out. If it is only slow, give it longer with --set gate.verify_seconds=N.",
            "它没有写入门禁。若它只是慢，请用 --set gate.verify_seconds=N 延长时限。"
        ),
        Outcome::Watches | Outcome::Rewrites { .. } => say!(
            language,
            "It is left out. The gate needs a command that only checks, and then ends.",
            "它没有写入门禁。门禁需要只做检查、然后结束的命令。"
        ),
    })
}

/// `shown` is the command, redacted.
pub fn of_trial(tried: &Tried, shown: &str, language: Language) -> String {
    let mut text = one_line(&format!("`{shown}` {}", reason(&tried.outcome, language))) + "\n";
    if let Outcome::Red { output } | Outcome::CannotStart { output } = &tried.outcome {
        let lines: Vec<_> = output.lines().filter(|line| !line.trim().is_empty()).collect();
        let last = &lines[lines.len().saturating_sub(SHOWN_LINES)..];
        text.extend(last.iter().map(|line| format!("  | {}\n", printable(line))));
    }
    text.extend(way_out(tried, language).map(|advice| format!("  {advice}\n")));
    text
}

pub fn no_test_command(language: Language) -> String {
    say!(
        language,
        "no test command was found that works, so nothing is written. Run it again once one does, or name yours: dsh-inquest init --set gate.commands='./run-tests.sh'",
        "没有找到可用的测试命令，所以没有写入任何文件。请在命令可用后重试，或自行指定：dsh-inquest init --set gate.commands='./run-tests.sh'"
    )
}

pub fn of_file(file: &str, is_written: bool, language: Language) -> String {
    let file = one_line(file);
    match is_written {
        true => say!(language, "Wrote {file}\n", "已写入 {file}\n"),
        false => say!(language, "Kept {file}, which was there already\n", "{file} 已存在，未作改动\n"),
    }
}

/// What a job still lacks.
pub struct JobNeeds<'a> {
    pub job: &'a CiJob,
    pub lacks_tarball: bool,
    pub lacks_include: bool,
}

pub fn next_steps(job: Option<&JobNeeds>, language: Language) -> String {
    let mut steps = Vec::new();
    if let Some(JobNeeds { job, lacks_tarball, lacks_include }) = job {
        let (file, tarball) = (job.file(), job.tarball());
        steps.extend(lacks_tarball.then(|| {
            say!(
                language,
                "Save the package's tarball for Linux x64 as {tarball}, or set INQUEST_PACKAGE in {file} to its URL.",
                "把本包的 Linux x64 压缩包存为 {tarball}，或在 {file} 中把 INQUEST_PACKAGE 设为它的 URL。"
            )
        }));
        steps.extend(lacks_include.then(|| {
            say!(
                language,
                "Add `- local: {file}` under `include:` in {GITLAB_PIPELINE}.",
                "在 {GITLAB_PIPELINE} 的 `include:` 下加入 `- local: {file}`。"
            )
        }));
    }
    steps.push(say!(
        language,
        "Commit the new files. Reports go to dsh-output, which keeps itself out of git.",
        "提交新文件。报告会写入 dsh-output，该目录不会进入 git。"
    ));
    steps.push(say!(
        language,
        "Judge a change with `dsh-inquest verify --base HEAD`, or an agent with `dsh-inquest run -- COMMAND`.",
        "用 `dsh-inquest verify --base HEAD` 评判一次改动，或用 `dsh-inquest run -- COMMAND` 评判智能体。"
    ));
    steps.push(match job.map(|needs| needs.job.service) {
        Some(Service::Github) => say!(
            language,
            "Merge the files, since the job reads the gate from the base. Then make the job a required check.",
            "先合并这些文件，因为作业从基准分支读取门禁。然后把该作业设为必需的检查。"
        ),
        Some(Service::Gitlab) => say!(
            language,
            "Merge the files, since the job reads the gate from the base. Then turn on \"Pipelines must succeed\".",
            "先合并这些文件，因为作业从基准分支读取门禁。然后启用“流水线必须成功”。"
        ),
        None => say!(
            language,
            "For pull requests, run `dsh-inquest init --ci github` or `--ci gitlab`.",
            "若要检查拉取请求，请运行 `dsh-inquest init --ci github` 或 `--ci gitlab`。"
        ),
    });
    let numbered: String = (1..).zip(steps).map(|(number, step)| format!("{number}. {step}\n")).collect();
    say!(language, "\nNext:\n{numbered}", "\n接下来：\n{numbered}")
}
