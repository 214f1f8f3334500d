//! Runs one of the gate's commands as a job's next step would: in no sandbox, but without its secrets.

use std::collections::VecDeque;
use std::io::{self, Read};
use std::process::{Child, Command, Stdio};
use std::sync::Arc;
use std::sync::mpsc::channel;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::signals;
use crate::engine::{Ended, Job};

/// The end of a longer output is kept.
const MAX_OUTPUT_BYTES: usize = 8 << 20;
const POLL: Duration = Duration::from_millis(5);
/// A daemon that left the process group can hold the pipe open for ever.
const LAST_OUTPUT_WAIT: Duration = Duration::from_secs(1);

pub fn run(job: &Job) -> Ended {
    try_run(job).unwrap_or_else(|error| Ended::CannotRun { cause: format!("bash could not be run: {error}") })
}

fn try_run(job: &Job) -> io::Result<Ended> {
    let (mut pipe, mut child) = start(job)?;
    let (output, (closed, has_closed)) = (Arc::new(Mutex::new(VecDeque::new())), channel());
    let collected = output.clone();
    std::thread::spawn(move || {
        let mut chunk = vec![0; 1 << 16];
        while let Ok(length @ 1..) = pipe.read(&mut chunk) {
            let mut kept = collected.lock();
            kept.extend(&chunk[..length]);
            let excess = kept.len().saturating_sub(MAX_OUTPUT_BYTES);
            kept.drain(..excess);
        }
        closed.send(())
    });
    let deadline = Instant::now() + Duration::from_secs(job.seconds.into());
    while child.try_wait()?.is_none() && Instant::now() < deadline && signals::received().is_none() {
        std::thread::sleep(POLL);
    }
    let status = child.try_wait()?;
    end_with_children(&mut child)?;
    let _ = has_closed.recv_timeout(LAST_OUTPUT_WAIT);
    let output = String::from_utf8_lossy(output.lock().make_contiguous()).into_owned();
    Ok(match status {
        _ if signals::received().is_some() => Ended::Cancelled,
        Some(status) => Ended::Exited { code: status.code(), output },
        None => Ended::TimedOut { output },
    })
}

fn start(job: &Job) -> io::Result<(io::PipeReader, Child)> {
    let (reader, writer) = io::pipe()?;
    let mut command = Command::new("bash");
    command.args(["-c", &job.command]).current_dir(&job.folder).envs(&job.variables);
    command.stdin(Stdio::null()).stdout(writer.try_clone()?).stderr(writer);
    for key in &job.withheld {
        command.env_remove(key);
    }
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    Ok((reader, command.spawn()?))
}

fn end_with_children(child: &mut Child) -> io::Result<()> {
    // SAFETY: it only sends a signal, to the group that `start` made.
    #[cfg(unix)]
    unsafe {
        libc::killpg(child.id() as libc::pid_t, libc::SIGKILL);
    }
    #[cfg(windows)]
    let _ = Command::new("taskkill").args(["/T", "/F", "/PID", &child.id().to_string()]).output();
    child.wait().map(drop)
}
