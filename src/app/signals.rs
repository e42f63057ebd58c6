//! The signals that would otherwise end a program before it has written its outputs.

use std::io;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::low_level;

/// Signals closer together than this are one: `timeout` sends its to the process, and again to its group.
const ECHO_MILLIS: u64 = 100;
const NEVER: u64 = u64::MAX;

/// Whether a signal has asked the run to end.
#[derive(Default)]
pub(crate) struct ExitRequest {
    interrupt: Option<SignalCatcher>,
}

impl ExitRequest {
    /// From the first call on, Ctrl-C is such a request.
    pub fn catch_signals(&mut self) -> io::Result<()> {
        if self.interrupt.is_none() {
            self.interrupt = Some(SignalCatcher::catch()?);
        }
        Ok(())
    }

    pub fn is_interrupted(&self) -> bool {
        self.interrupt.as_ref().is_some_and(SignalCatcher::has_come)
    }
}

/// While it lives, Ctrl-C or SIGTERM only asks the run to end. A second one ends the process.
struct SignalCatcher {
    /// The millisecond from which a signal does what it usually does.
    fatal_from: Arc<AtomicU64>,
}

impl SignalCatcher {
    fn catch() -> io::Result<Self> {
        let began = Instant::now();
        let fatal_from = Arc::new(AtomicU64::new(NEVER));
        for signal in [SIGINT, SIGTERM] {
            let fatal_from = Arc::clone(&fatal_from);
            let handler = move || {
                let now = began.elapsed().as_millis() as u64;
                if now >= fatal_from.fetch_min(now + ECHO_MILLIS, Relaxed) {
                    _ = low_level::emulate_default_handler(signal);
                }
            };
            // SAFETY: reading the clock, an atomic and raising a signal are all safe within a handler.
            unsafe { low_level::register(signal, handler) }?;
        }
        Ok(Self { fatal_from })
    }

    fn has_come(&self) -> bool {
        self.fatal_from.load(Relaxed) != NEVER
    }
}

impl Drop for SignalCatcher {
    /// Removing the handlers would leave the signals ignored.
    fn drop(&mut self) {
        _ = self.fatal_from.compare_exchange(NEVER, 0, Relaxed, Relaxed);
    }
}

/// Makes a write past `ulimit -f` fail as one to a full disk does.
pub(crate) fn outlive_the_file_limit() {
    #[cfg(unix)]
    let _ = signal_hook::flag::register(signal_hook::consts::SIGXFSZ, Arc::new(false.into()));
}
