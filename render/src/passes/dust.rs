//! Draws the dust that walkers raise over the lit picture.

use ae3d_gpu::{Commands, ComputePipeline, PipelineRegistry, Result, shader};

use super::{FrameContext, dispatch_pixels};

pub(super) struct Dust {
    pipeline: ComputePipeline,
}

impl Dust {
    pub(super) fn new(pipelines: &mut PipelineRegistry) -> Result<Self> {
        Ok(Self { pipeline: pipelines.compute(shader!("dust.main"))? })
    }

    pub(super) fn record(&self, commands: &mut Commands, frame: &FrameContext) {
        dispatch_pixels(commands, &self.pipeline, frame.constants.size);
    }
}
