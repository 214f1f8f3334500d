//! Runs one of the gate's commands as a job's next step would: in no sandbox, but without its secrets.

use std::collections::VecDeque;
use std::io::{self, Read};
use std::process::{ExitStatus, Stdio};
use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use process_wrap::std::{ChildWrapper, CommandWrap};

use super::signals;
use crate::engine::{Ended, Job};

/// The end of a longer output is kept. It has room for the names of 100,000 tests.
const MAX_OUTPUT_BYTES: usize = 64 << 20;
const POLL: Duration = Duration::from_millis(5);
/// Between SIGTERM and SIGKILL, in which tests can stop their containers.
const TIME_TO_STOP: Duration = Duration::from_secs(5);
/// A daemon that left the process group can hold the pipe open for ever.
const LAST_OUTPUT_WAIT: Duration = Duration::from_secs(1);

pub fn run(job: &Job) -> Ended {
    try_run(job).unwrap_or_else(|error| Ended::CannotRun { cause: format!("bash could not be run: {error}") })
}

fn try_run(job: &Job) -> io::Result<Ended> {
    let mut guardian = group::Guardian::start()?;
    let (pipe, mut child) = start(job)?;
    guardian.watch(child.id());
    let (output, reader) = collect(pipe);
    let mut status: Option<ExitStatus> = None;
    wait_until(Duration::from_secs(job.seconds.into()), || {
        status = child.try_wait().ok().flatten();
        status.is_some() || signals::received().is_some()
    });

    if group::ask_to_stop(&*child) {
        // Where nobody reaps orphans, as in many containers, a group never empties. That must not slow every run.
        let is_all_said = || status.is_some() && reader.is_finished();
        wait_until(TIME_TO_STOP, || {
            let has_exited = !matches!(child.try_wait(), Ok(None));
            has_exited && (group::is_empty(child.id()) || is_all_said())
        });
    }
    // It fails if nothing is left to kill.
    let _ = child.start_kill();
    child.wait()?;
    drop(guardian);

    wait_until(LAST_OUTPUT_WAIT, || reader.is_finished());
    let output = String::from_utf8_lossy(output.lock().make_contiguous()).into_owned();
    Ok(match status {
        _ if signals::received().is_some() => Ended::Cancelled,
        Some(status) => Ended::Exited { code: status.code(), output },
        None => Ended::TimedOut { output },
    })
}

fn wait_until(longest: Duration, mut is_done: impl FnMut() -> bool) {
    let began = Instant::now();
    while !is_done() && began.elapsed() < longest {
        std::thread::sleep(POLL);
    }
}

fn start(job: &Job) -> io::Result<(io::PipeReader, Box<dyn ChildWrapper>)> {
    let (reader, writer) = io::pipe()?;
    let second_writer = writer.try_clone()?;
    let mut bash = CommandWrap::with_new("bash", |command| {
        command.args(["-c", &job.command]).current_dir(&job.folder).envs(&job.variables);
        command.stdin(Stdio::null()).stdout(writer).stderr(second_writer);
        for key in &job.withheld {
            command.env_remove(key);
        }
    });
    Ok((reader, bash.wrap(group::of_its_own()).spawn()?))
}

/// The thread ends when the last process has closed the pipe.
fn collect(mut pipe: io::PipeReader) -> (Arc<Mutex<VecDeque<u8>>>, JoinHandle<()>) {
    let output = Arc::new(Mutex::new(VecDeque::new()));
    let collected = output.clone();
    let reader = std::thread::spawn(move || {
        let mut chunk = vec![0; 1 << 16];
        while let Ok(length @ 1..) = pipe.read(&mut chunk) {
            let mut kept = collected.lock();
            let excess = (kept.len() + length).saturating_sub(MAX_OUTPUT_BYTES);
            kept.drain(..excess);
            kept.extend(&chunk[..length]);
        }
    });
    (output, reader)
}

#[cfg(unix)]
mod group {
    use std::io::Write;
    use std::os::unix::process::CommandExt;
    use std::process::{Child, Command};

    use process_wrap::std::ProcessGroup;
    use rustix::process::{Pid, test_kill_process_group};

    use super::*;

    /// It reads a group's id, and then waits for the end of its input, which only our death brings.
    const GUARDIAN: &str = r#"read -r group || exit; read -r _
        kill -s TERM -- "-$group" || exit
        for ((second = 0; second < $0; second++)); do sleep 1; kill -0 -- "-$group" || exit; done
        kill -s KILL -- "-$group""#;

    pub fn of_its_own() -> ProcessGroup {
        ProcessGroup::leader()
    }

    /// Whether any process was left to ask.
    pub fn ask_to_stop(child: &dyn ChildWrapper) -> bool {
        child.signal(libc::SIGTERM).is_ok()
    }

    pub fn is_empty(group: u32) -> bool {
        Pid::from_raw(group as i32).is_none_or(|group| test_kill_process_group(group).is_err())
    }

    /// Ends the tests if we are killed. It has a process group of its own, so that it outlives ours.
    pub struct Guardian(Child);

    impl Guardian {
        pub fn start() -> io::Result<Self> {
            let mut bash = Command::new("bash");
            bash.args(["-c", GUARDIAN, &TIME_TO_STOP.as_secs().to_string()]).current_dir("/").process_group(0);
            bash.env_clear().envs(std::env::var_os("PATH").map(|path| ("PATH", path)));
            bash.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().map(Self)
        }

        pub fn watch(&mut self, group: u32) {
            if let Some(input) = &mut self.0.stdin {
                // The run is no worse for a guardian that someone has ended.
                let _ = input.write_all(format!("{group}\n").as_bytes());
            }
        }
    }

    impl Drop for Guardian {
        fn drop(&mut self) {
            let _ = self.0.kill().and_then(|()| self.0.wait());
        }
    }
}

/// Windows has no SIGTERM. A job object ends all of a command's processes at once.
#[cfg(windows)]
mod group {
    use process_wrap::std::JobObject;

    use super::*;

    pub fn of_its_own() -> JobObject {
        JobObject
    }

    pub fn ask_to_stop(_: &dyn ChildWrapper) -> bool {
        false
    }

    pub fn is_empty(_: u32) -> bool {
        true
    }

    pub struct Guardian;

    impl Guardian {
        pub fn start() -> io::Result<Self> {
            Ok(Self)
        }

        pub fn watch(&mut self, _: u32) {}
    }
}
