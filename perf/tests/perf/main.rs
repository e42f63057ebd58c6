//! Traces, analyses and reports, from recordings whose every time is known.

mod analysis;
mod report;
mod scenario;
mod script;
mod trace;
