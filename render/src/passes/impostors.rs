//! Rasterises impostors into the visibility buffer, in compute. It follows the hardware, so as to skip the pixels
//! that walls hide.

use ae3d_gpu::{Commands, ComputePipeline, PipelineRegistry, Result, shader};

use super::FrameContext;
use crate::layout::Indirect;

pub(super) struct Impostors {
    small: ComputePipeline,
    large: ComputePipeline,
    passes: u32,
}

impl Impostors {
    pub(super) fn new(pipelines: &mut PipelineRegistry, with_int64_atomics: bool) -> Result<Self> {
        let (small, large, passes) = if with_int64_atomics {
            (shader!("impostors.small"), shader!("impostors.large"), 1)
        } else {
            (shader!("impostors_in_two_passes.small"), shader!("impostors_in_two_passes.large"), 2)
        };
        Ok(Self { small: pipelines.compute(small)?, large: pipelines.compute(large)?, passes })
    }

    pub(super) fn record(&self, commands: &mut Commands, frame: &FrameContext) {
        let lists =
            [(&self.large, Indirect::LargeImpostors), (&self.small, Indirect::SmallImpostors)];
        for pass in 0..self.passes {
            for (pipeline, list) in lists {
                commands.barrier();
                commands.push_constants(pipeline, pass);
                commands.dispatch_indirect(pipeline, frame.indirect(list));
            }
        }
    }
}
