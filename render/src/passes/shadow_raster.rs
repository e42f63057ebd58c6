//! Draws the shadow maps: the crowd's layer in every frame, and the scenery's where it has moved.

use std::ops::Range;

use ae3d_gpu::{Commands, ComputePipeline, PipelineRegistry, Result, shader};

use super::FrameContext;
use crate::layout::Indirect;

pub(super) struct ShadowRaster {
    solid: ComputePipeline,
    with_cutouts: ComputePipeline,
}

impl ShadowRaster {
    pub(super) fn new(pipelines: &mut PipelineRegistry) -> Result<Self> {
        Ok(Self {
            solid: pipelines.compute(shader!("shadow_raster.solid"))?,
            with_cutouts: pipelines.compute(shader!("shadow_raster.with_cutouts"))?,
        })
    }

    /// Empties the maps that are to be drawn.
    pub(super) fn clear(&self, commands: &mut Commands, frame: &FrameContext) {
        let maps = &frame.resources.targets.shadow_maps;
        for sources in runs_of_ones(frame.constants.stale_maps) {
            commands.zero(&maps.part(&maps.scenery, sources));
        }
        for sources in runs_of_ones(frame.constants.crowd_maps) {
            commands.zero(&maps.part(&maps.crowd, sources));
        }
    }

    pub(super) fn record(&self, commands: &mut Commands, frame: &FrameContext) {
        let has_cutouts = frame.resources.content.host_tables.counts.has_cutouts;
        let pipeline = if has_cutouts { &self.with_cutouts } else { &self.solid };
        commands.dispatch_indirect(pipeline, frame.indirect(Indirect::ShadowDraws));
    }
}

/// The range of each run of bits that are set.
fn runs_of_ones(mut bits: u32) -> impl Iterator<Item = Range<u32>> {
    std::iter::from_fn(move || {
        let start = bits.trailing_zeros();
        let end = start + bits.checked_shr(start)?.trailing_ones();
        bits &= u32::MAX.unbounded_shl(end);
        Some(start..end)
    })
}
