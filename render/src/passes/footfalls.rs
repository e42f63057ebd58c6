//! Adds a frame's walking to the maps of mud and of dust.

use ae3d_gpu::{Commands, ComputePipeline, PipelineRegistry, Result, shader};

use super::{FrameContext, dispatch_items, dispatch_pixels};
use crate::layout::DUST_CELLS;

pub(super) struct Footfalls {
    mark: ComputePipeline,
    wear: ComputePipeline,
}

impl Footfalls {
    pub(super) fn new(pipelines: &mut PipelineRegistry) -> Result<Self> {
        Ok(Self {
            mark: pipelines.compute(shader!("footfalls.mark"))?,
            wear: pipelines.compute(shader!("footfalls.wear"))?,
        })
    }

    pub(super) fn record(&self, commands: &mut Commands, frame: &FrameContext) {
        dispatch_items(commands, &self.mark, frame.constants.figures);
        commands.barrier();
        let side = frame.resources.limits.plan.footfall_side;
        dispatch_pixels(commands, &self.wear, [side / DUST_CELLS; 2]);
    }
}
