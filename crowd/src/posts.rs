//! Where those who stand were before they gave way, so that they can step back.

use ae3d_core::lanes::{Floats, GroundVec, Lanes, Mask};

use crate::columns::{FigureLanes, flag, has};
use crate::follow::RouteSample;
use crate::id::FigureId;

/// A figure within the first distance of its post is back at it. One beyond the second stays where it has got to.
const RETURN_METRES: [f32; 2] = [0.1, 3.0];
/// It steps back at up to the second part of its speed, and slows to the first over the last metre.
const RETURN_PACE: [f32; 2] = [0.1, 0.5];

/// Each displaced figure's post, by id: its x and then its z. It grows only as far as it is used.
#[derive(Debug, Default)]
pub(crate) struct Posts(Vec<[f32; 2]>);

impl Posts {
    pub fn set(&mut self, id: FigureId, at: [f32; 2]) {
        self.0.resize(self.0.len().max(id.index() + 1), [0.0; 2]);
        self.0[id.index()] = at;
    }

    pub fn words(&self) -> &[u32] {
        bytemuck::cast_slice(&self.0)
    }

    pub fn set_words(&mut self, words: &[u32]) {
        self.0 = bytemuck::cast_slice(words).to_vec();
    }

    /// Leads displaced figures back, unless they are still giving way, and clears the flag of those who are done.
    #[inline(always)]
    pub fn lead_back<L: Lanes>(
        &self,
        figure: &mut FigureLanes<L>,
        gives_way: L::M,
        route: &mut RouteSample<L>,
    ) {
        let lanes = figure.y.lanes();
        let returns = has(lanes, figure.flags, flag::DISPLACED) & !gives_way;
        if !returns.any() {
            return;
        }
        let post = GroundVec {
            x: lanes.gather(self.0.as_flattened(), 0, figure.id << 1),
            z: lanes.gather(self.0.as_flattened(), 0, (figure.id << 1) + 1),
        };
        let (towards, metres) = (post - figure.position).direction_and_length();
        let is_done = metres.below(RETURN_METRES[0]) | metres.above(RETURN_METRES[1]);
        figure.flags =
            (returns & is_done).select_words(figure.flags & !flag::DISPLACED, figure.flags);

        let walks = returns & !is_done;
        route.direction = GroundVec::select(walks, towards, route.direction);
        route.eagerness = walks.select(
            (metres * RETURN_PACE[1]).clamp(RETURN_PACE[0], RETURN_PACE[1]),
            route.eagerness,
        );
    }
}
