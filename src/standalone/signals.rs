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
        let (sender, code, is_in_foreground) =
            unsafe { ((*info).si_pid(), (*info).si_code, libc::tcgetpgrp(0) == libc::getpgrp()) };
        // A terminal's Ctrl-C has reached the child already.
        if !(is_in_foreground && is_from_keyboard(signal, sender, code)) {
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

/// A key has no sender. Nor has `docker stop` or `docker kill`, from outside a container, but Linux says that `kill` sent it.
#[cfg(unix)]
fn is_from_keyboard(signal: libc::c_int, sender: libc::pid_t, code: libc::c_int) -> bool {
    const SENT_BY_KILL: libc::c_int = 0;
    let is_sent_by_process = sender != 0 || cfg!(target_os = "linux") && code == SENT_BY_KILL;
    matches!(signal, libc::SIGINT | libc::SIGQUIT) && !is_sent_by_process
}

/// A console's Ctrl-C ends each process by itself.
#[cfg(not(unix))]
pub fn catch() {}

#[cfg(all(test, target_os = "linux"))]
#[test]
fn only_a_key_is_taken_to_have_reached_the_child() {
    assert!(is_from_keyboard(libc::SIGINT, 0, libc::SI_KERNEL));
    assert!(!is_from_keyboard(libc::SIGTERM, 0, libc::SI_USER));
    assert!(!is_from_keyboard(libc::SIGINT, 0, libc::SI_USER));
    assert!(!is_from_keyboard(libc::SIGINT, 7, libc::SI_USER));
}
