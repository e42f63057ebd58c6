//! Benchmarks the engine beside other libraries on the same input, with a module for each group.

mod crowd;
mod cull;
mod harness;
mod jobs;
mod obj;
mod physics;
mod tree;

use std::process::ExitCode;

use ae3d_jobs::Pool;
use clap::{Parser, ValueEnum};

use crate::harness::{Harness, Outcome};

/// Prints how it was compiled, and then one `bench` line for each case and peer.
#[derive(Parser)]
struct Arguments {
    group: Group,
    /// One case of the group [default: all]
    case: Option<String>,
    /// Threads for both sides; 0 is all
    #[arg(long, value_name = "N", default_value_t = 0)]
    threads: usize,
    #[command(flatten)]
    physics: physics::Options,
}

#[derive(Clone, Copy, ValueEnum)]
enum Group {
    /// The pool and the graph, beside rayon and bevy_ecs, and the timeline's cost and predictions
    Jobs,
    /// Frustum culling on one thread, beside three usual methods and a plain read
    Cull,
    /// OBJ parsing and the mesh cache, beside tobj
    Obj,
    /// The scene tree, beside a walk of the whole of it
    Tree,
    /// Rigid bodies and rays, beside Box3D and Rapier
    Physics,
    /// Crowds on one thread, beside dodgy_2d and landmass
    Crowd,
}

fn main() -> ExitCode {
    match run(Arguments::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn run(arguments: Arguments) -> Outcome {
    println!("build rust: {}", env!("RUST_BUILD"));
    println!("build box3d: {}", env!("BOX3D_BUILD"));
    println!("build rapier: parallel={}", cfg!(feature = "rapier-parallel"));

    let harness = Harness { pool: Pool::new(arguments.threads)?, case: arguments.case };
    match arguments.group {
        Group::Jobs => jobs::run(&harness),
        Group::Cull => cull::run(&harness),
        Group::Obj => obj::run(&harness),
        Group::Tree => tree::run(&harness),
        Group::Physics => physics::run(&harness, &arguments.physics),
        Group::Crowd => crowd::run(&harness),
    }
}
