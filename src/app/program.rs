//! What a program has given its `App`: a name, resources, and jobs in the four graphs.

use ae3d_data::input::InputLog;
use ae3d_jobs::{Graph, Resources};

use super::Key;
use super::saved_resources::SavedResource;

/// Where warnings go.
pub(crate) type Notices = Box<dyn FnMut(&str)>;

/// The part of a run that a reload keeps.
pub(crate) struct Program {
    /// Titles the window, and names screenshots.
    pub name: String,
    pub resources: Resources,
    pub saved_resources: Vec<SavedResource>,
    /// The files that its own jobs have loaded.
    pub inputs: InputLog,
    pub start: Graph,
    pub load: Graph,
    pub tick: Graph,
    pub frame: Graph,
    pub has_controls: bool,
    pub has_frame_jobs: bool,
    /// Those of the engine's keys that it keeps for itself.
    pub claimed_keys: Vec<Key>,
    /// Whether the run is the whole program, so that Ctrl-C is its to catch and no caller sees its report.
    pub is_main: bool,
}
