//! Lists the lights that touch each tile of the picture.

use ae3d_gpu::{Commands, ComputePipeline, PipelineRegistry, Result, shader};

use super::{FrameContext, Phase, dispatch_items};
use crate::layout::TILE_LEVEL;
use crate::resources::mip_size;

pub(super) struct LightCulling {
    cull: ComputePipeline,
    cull_carried: ComputePipeline,
    list: ComputePipeline,
}

impl LightCulling {
    pub(super) fn new(pipelines: &mut PipelineRegistry) -> Result<Self> {
        Ok(Self {
            cull: pipelines.compute(shader!("light_culling.cull"))?,
            cull_carried: pipelines.compute(shader!("light_culling.cull_carried"))?,
            list: pipelines.compute(shader!("light_culling.list"))?,
        })
    }

    pub(super) fn record(&self, commands: &mut Commands, frame: &FrameContext) {
        // Lights are tested against this frame's Hi-Z, as the late phase tests figures.
        commands.push_constants(&self.cull, Phase::Late as u32);
        dispatch_items(commands, &self.cull, frame.constants.lights);
        let kinds = &frame.resources.content.host_tables.kinds;
        if frame.constants.lamps > 0.0 && kinds.iter().any(|kind| kind.light_layer != 0) {
            commands.push_constants(&self.cull_carried, Phase::Late as u32);
            dispatch_items(commands, &self.cull_carried, frame.constants.figures);
        }
        commands.barrier();
        commands.dispatch(&self.list, mip_size(frame.constants.size, TILE_LEVEL));
    }
}
