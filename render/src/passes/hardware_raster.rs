//! Draws the triangles that compute does not, with indirect draws.

use ae3d_gpu::{Commands, CullMode, GraphicsPipeline, LoadOp, PipelineRegistry, Result, shader};

use super::{FrameContext, Phase};
use crate::layout::Indirect;
use crate::resources::{DEPTH_FORMAT, ID_FORMAT, RenderTargets};

pub(super) struct HardwareRaster {
    draws: Vec<(Indirect, GraphicsPipeline)>,
}

impl HardwareRaster {
    /// With `draws_culled`, it also draws what the culling of triangles leaves.
    pub(super) fn new(pipelines: &mut PipelineRegistry, draws_culled: bool) -> Result<Self> {
        let solid = (shader!("hardware_raster.solid_fragment"), CullMode::Back);
        // Fading, masked and double-sided clusters go apart, since discarding slows the depth test.
        let cutout = (shader!("hardware_raster.cutout_fragment"), CullMode::None);
        let mut wanted = vec![
            (Indirect::Solid, shader!("hardware_raster.solid_vertex"), solid),
            (Indirect::Cutout, shader!("hardware_raster.cutout_vertex"), cutout),
        ];
        if draws_culled {
            wanted.extend([
                (Indirect::SolidTriangles, shader!("hardware_raster.culled_solid_vertex"), solid),
                (
                    Indirect::CutoutTriangles,
                    shader!("hardware_raster.culled_cutout_vertex"),
                    cutout,
                ),
            ]);
        }

        let mut draws = Vec::new();
        for (command, vertex, (fragment, cull_mode)) in wanted {
            let pipeline =
                pipelines.graphics(vertex, fragment, cull_mode, ID_FORMAT, Some(DEPTH_FORMAT))?;
            draws.push((command, pipeline));
        }
        Ok(Self { draws })
    }

    pub(super) fn record(&self, commands: &mut Commands, frame: &FrameContext, phase: Phase) {
        let RenderTargets { hardware_ids, hardware_depth, size, .. } = &frame.resources.targets;
        let load = match phase {
            Phase::Early => LoadOp::Clear,
            Phase::Late => LoadOp::Load,
        };
        commands.render(hardware_ids, hardware_depth, *size, load, |commands| {
            for (command, pipeline) in &self.draws {
                commands.draw_indirect(pipeline, frame.indirect(*command));
            }
        });
    }
}
