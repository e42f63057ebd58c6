//! Builds the crowd's top-level acceleration structure from the nearest figures and moving props.

use ae3d_gpu::{Commands, ComputePipeline, PipelineRegistry, Result, shader};

use super::{FrameContext, dispatch_items};

pub(super) struct CrowdTlas {
    count_rings: ComputePipeline,
    choose_rings: ComputePipeline,
    write_instances: ComputePipeline,
}

impl CrowdTlas {
    pub(super) fn new(pipelines: &mut PipelineRegistry) -> Result<Self> {
        Ok(Self {
            count_rings: pipelines.compute(shader!("crowd_tlas.count_rings"))?,
            choose_rings: pipelines.compute(shader!("crowd_tlas.choose_rings"))?,
            write_instances: pipelines.compute(shader!("crowd_tlas.write_instances"))?,
        })
    }

    pub(super) fn record(&self, commands: &mut Commands, frame: &FrameContext) {
        let Some(structures) = &frame.resources.content.rays else { return };
        let items = frame.constants.figures + frame.constants.dynamic_props;
        commands.zero(&structures.rings);
        commands.zero(&structures.instances);
        commands.barrier();
        dispatch_items(commands, &self.count_rings, items);
        commands.barrier();
        commands.dispatch(&self.choose_rings, [1, 1]);
        commands.barrier();
        dispatch_items(commands, &self.write_instances, items);
        commands.barrier();
        commands.build_acceleration_structure(&structures.crowd);
    }
}
