//! The maps that look down on the ground, and last from frame to frame.

use ae3d_gpu::{Buffer, Format, Gpu, ImageLayout, ImageUsage, Result, Texture};

use crate::frame_inputs::SoftGround;
use crate::layout::{DUST_CELLS, ROOF_SIDE};
use crate::memory_plan::MemoryPlan;

/// The map of roofs, and those of what walkers have done to soft ground. With none of that, those are tiny.
pub(crate) struct GroundMaps {
    pub(crate) soft_ground: Option<SoftGround>,
    pub(crate) roofs: Buffer,
    pub(super) footfalls: Buffer,
    pub(super) mud: Texture,
    pub(super) dust: Texture,
}

impl GroundMaps {
    pub(super) fn new(
        gpu: &Gpu,
        soft_ground: Option<SoftGround>,
        plan: &MemoryPlan,
    ) -> Result<Self> {
        let side = Self::side(soft_ground, plan);
        let usage = ImageUsage::STORAGE | ImageUsage::SAMPLED | ImageUsage::TRANSFER_DST;
        let image = |side| gpu.render_target(Format::R16G16B16A16_SFLOAT, [side; 2], usage);
        let maps = Self {
            soft_ground,
            roofs: gpu.device_buffer(4 * u64::from(ROOF_SIDE.pow(2)))?,
            footfalls: gpu.device_buffer(4 * u64::from(side.pow(2)))?,
            mud: image(side)?,
            dust: image(side / DUST_CELLS)?,
        };
        gpu.run_now(|commands| {
            commands.zero(&maps.footfalls);
            for image in [&maps.mud, &maps.dust] {
                commands.transition(image, ImageLayout::Undefined, ImageLayout::General);
                commands.clear_texture(image, 0.0);
            }
        })?;
        Ok(maps)
    }

    /// About what [`Self::new`] allocates.
    pub(crate) fn bytes(soft_ground: Option<SoftGround>, plan: &MemoryPlan) -> u64 {
        let side = Self::side(soft_ground, plan);
        u64::from(4 * ROOF_SIDE.pow(2) + 12 * side.pow(2) + 8 * (side / DUST_CELLS).pow(2))
    }

    fn side(soft_ground: Option<SoftGround>, plan: &MemoryPlan) -> u32 {
        if soft_ground.is_some() { plan.footfall_side } else { DUST_CELLS }
    }
}
