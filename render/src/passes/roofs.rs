//! Draws the map of roofs, when the eye has moved far enough or the scenery has changed.

use ae3d_gpu::{Commands, ComputePipeline, PipelineRegistry, Result, shader};

use super::FrameContext;
use super::indirect_commands::IndirectCommands;
use crate::layout::{Counter, Indirect};

pub(super) struct Roofs {
    list: ComputePipeline,
    draw: ComputePipeline,
}

impl Roofs {
    pub(super) fn new(pipelines: &mut PipelineRegistry) -> Result<Self> {
        Ok(Self {
            list: pipelines.compute(shader!("roofs.list"))?,
            draw: pipelines.compute(shader!("roofs.draw"))?,
        })
    }

    /// It borrows the list of shadow draws, and leaves that empty.
    pub(super) fn record(
        &self,
        commands: &mut Commands,
        frame: &FrameContext,
        indirect_commands: &IndirectCommands,
    ) {
        commands.zero(&frame.resources.ground_maps.roofs);
        commands.dispatch_linear(&self.list, frame.constants.props - frame.constants.dynamic_props);
        indirect_commands.update(commands);
        commands.dispatch_indirect(&self.draw, frame.indirect(Indirect::ShadowDraws));

        commands.barrier();
        let counter = 4 * Counter::ShadowDraws as u64;
        commands.zero(&frame.resources.lists.counters.clone().slice(counter..counter + 4));
    }
}
