//! Culls small triangles one by one, where there is no compute rasteriser to draw them.

use ae3d_gpu::{Commands, ComputePipeline, PipelineRegistry, Result, shader};

use super::FrameContext;
use crate::layout::Indirect;

pub(super) struct TriangleCull {
    pipeline: ComputePipeline,
}

impl TriangleCull {
    pub(super) fn new(pipelines: &mut PipelineRegistry) -> Result<Self> {
        Ok(Self { pipeline: pipelines.compute(shader!("triangle_cull.main"))? })
    }

    pub(super) fn record(&self, commands: &mut Commands, frame: &FrameContext) {
        commands.dispatch_indirect(&self.pipeline, frame.indirect(Indirect::ComputeClusters));
    }
}
