//! What `ae3d` and `bake_impostor` say. A reader that has gone, as `head` does, is no failure.

use std::fmt::Display;
use std::io::{self, ErrorKind, Write};

/// Writes a result to stdout.
pub fn print(text: impl Display) -> Result<(), String> {
    let mut out = io::stdout().lock();
    match write!(out, "{text}").and_then(|()| out.flush()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(format!("cannot write stdout: {error}"))
        }
        _ => Ok(()),
    }
}

/// Writes a line to stderr, if that can be done.
pub fn tell(line: impl Display) {
    _ = writeln!(io::stderr(), "{line}");
}

pub fn warn(warnings: &[String]) {
    warnings.iter().for_each(|warning| tell(format_args!("warning: {warning}")));
}

/// Makes a write past `ulimit -f` an error to report, in a build that can catch signals.
pub fn outlive_the_file_limit() {
    #[cfg(all(unix, feature = "render"))]
    let _ = signal_hook::flag::register(
        signal_hook::consts::SIGXFSZ,
        std::sync::Arc::new(false.into()),
    );
}
