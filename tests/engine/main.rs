//! The programs and the library, run as their users run them.

mod armies;
mod assets;
#[cfg(feature = "render")]
mod city;
mod floors;
mod layout;
mod levels;
mod profiling;
mod released;
mod saving;
mod simulation;
