//! Draws the shadow maps: the crowd's layer in every frame, and the scenery's where it has moved.

use std::ops::Range;

use super::{Indirect, Take};
use crate::error::Result;
use crate::gpu::{Bindings, Commands, Compute, shader};
use crate::shared::{CASTER_SHARES, Command, GROUP_THREADS};

pub(super) struct Maps {
    scenery: Compute,
    figures: Compute,
    solid: Compute,
    with_cutouts: Compute,
}

impl Maps {
    pub(super) fn new(bindings: &Bindings) -> Result<Self> {
        Ok(Self {
            scenery: bindings.compute(shader!("casters.scenery"))?,
            figures: bindings.compute(shader!("casters.figures"))?,
            solid: bindings.compute(shader!("maps.solid"))?,
            with_cutouts: bindings.compute(shader!("maps.with_cutouts"))?,
        })
    }

    pub(super) fn record(&self, commands: &mut Commands, take: &Take, indirect: &Indirect) {
        let (frame, maps) = (take.frame, &take.stage.targets.maps);
        for (layer, cleared) in [(&maps.scenery, frame.stale_maps), (&maps.crowd, frame.crowd_maps)]
        {
            for sources in runs_of(cleared) {
                commands.zero(&maps.part(layer, sources));
            }
        }
        commands.dispatch_row(&self.scenery, frame.props.div_ceil(GROUP_THREADS));
        commands.barrier();
        commands.dispatch_row(&self.figures, frame.figures.div_ceil(GROUP_THREADS) * CASTER_SHARES);
        indirect.record(commands);
        let draw =
            if take.stage.content.catalogue.has_cutouts { &self.with_cutouts } else { &self.solid };
        commands.dispatch_indirect(draw, take.stage.lists.command(Command::Casters));
    }
}

/// Each run of bits that are set.
fn runs_of(mut bits: u32) -> impl Iterator<Item = Range<u32>> {
    std::iter::from_fn(move || {
        let start = bits.trailing_zeros();
        let end = start + bits.checked_shr(start)?.trailing_ones();
        bits &= u32::MAX.unbounded_shl(end);
        Some(start..end)
    })
}
