//! Rasterises clusters of small triangles into the visibility buffer. It needs 64-bit atomics.

use ae3d_gpu::{Commands, ComputePipeline, PipelineRegistry, Result, shader};

use super::FrameContext;
use crate::layout::Indirect;

pub(super) struct ComputeRaster {
    pipeline: ComputePipeline,
}

impl ComputeRaster {
    pub(super) fn new(pipelines: &mut PipelineRegistry) -> Result<Self> {
        Ok(Self { pipeline: pipelines.compute(shader!("compute_raster.main"))? })
    }

    pub(super) fn record(&self, commands: &mut Commands, frame: &FrameContext) {
        commands.dispatch_indirect(&self.pipeline, frame.indirect(Indirect::ComputeClusters));
    }
}
