//! Signals that would end this process. They are noted, and passed on to the wrapped command.

use std::sync::atomic::{AtomicI32, AtomicU32, Ordering::SeqCst};

static RECEIVED: AtomicI32 = AtomicI32::new(0);
/// A signal can come after the child has started, and before its id is known.
static UNDELIVERED: AtomicI32 = AtomicI32::new(0);
static CHILD: AtomicU32 = AtomicU32::new(0);

pub fn received() -> Option<i32> {
    Some(RECEIVED.load(SeqCst)).filter(|signal| *signal != 0)
}

/// `None` once it has ended, since its id may be given to another.
pub fn pass_on_to(child: Option<u32>) {
    CHILD.store(child.unwrap_or(0), SeqCst);
    deliver();
}

fn deliver() {
    #[cfg(unix)]
    if let child @ 1.. = CHILD.load(SeqCst)
        && let signal @ 1.. = UNDELIVERED.swap(0, SeqCst)
    {
        // SAFETY: `kill` takes no pointer, and may be called in a handler.
        unsafe { libc::kill(child as libc::pid_t, signal) };
    }
}

/// Libraries call the handler that was there before, and Node's ends the process. So this replaces it.
#[cfg(unix)]
pub fn catch() {
    extern "C" fn handle(signal: libc::c_int, info: *mut libc::siginfo_t, _: *mut libc::c_void) {
        RECEIVED.store(signal, SeqCst);
        // SAFETY: the kernel gives a valid `info` under SA_SIGINFO, and these calls may be made in a handler.
        let is_from_terminal = unsafe { (*info).si_pid() == 0 && libc::tcgetpgrp(0) == libc::getpgrp() };
        // A terminal's Ctrl-C has no sender, and has reached the child already.
        if !is_from_terminal {
            UNDELIVERED.store(signal, SeqCst);
            deliver();
        }
    }
    for signal in [libc::SIGINT, libc::SIGTERM, libc::SIGHUP, libc::SIGQUIT] {
        // SAFETY: all zeroes are a valid `sigaction`, and the handler does only what a handler may.
        unsafe {
            let mut action: libc::sigaction = std::mem::zeroed();
            (action.sa_sigaction, action.sa_flags) =
                (handle as *const () as usize, libc::SA_SIGINFO | libc::SA_RESTART);
            libc::sigaction(signal, &action, std::ptr::null_mut());
        }
    }
}

/// A console's Ctrl-C ends each process by itself.
#[cfg(not(unix))]
pub fn catch() {}
