//! Draws the shadow maps: the crowd's layer in every frame, and the scenery's where it has moved.

use std::ops::Range;

use super::Take;
use crate::error::Result;
use crate::gpu::{Bindings, Commands, Compute, shader};
use crate::shared::Command;

pub(super) struct Maps {
    solid: Compute,
    with_cutouts: Compute,
}

impl Maps {
    pub(super) fn new(bindings: &Bindings) -> Result<Self> {
        Ok(Self {
            solid: bindings.compute(shader!("maps.solid"))?,
            with_cutouts: bindings.compute(shader!("maps.with_cutouts"))?,
        })
    }

    /// Empties those that are to be drawn.
    pub(super) fn clear(commands: &mut Commands, take: &Take) {
        let (frame, maps) = (take.frame, &take.stage.targets.maps);
        for (layer, cleared) in [(&maps.scenery, frame.stale_maps), (&maps.crowd, frame.crowd_maps)]
        {
            for sources in runs_of(cleared) {
                commands.zero(&maps.part(layer, sources));
            }
        }
    }

    pub(super) fn draw(&self, commands: &mut Commands, take: &Take) {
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
