//! What the device has yet to hear of a stage.

use ae3d_core::instance::Instance;
use ae3d_data::Prop;
use ae3d_jobs::Pool;
use ae3d_render::{Changes, Kind, Mover, Shadow};

use super::Stage;
use super::slots::Placed;
use crate::Time;

impl Stage {
    pub(crate) fn kinds(&self) -> impl Iterator<Item = Kind<'_>> {
        self.kinds.iter().map(|it| Kind {
            figure: &it.figure,
            atlas: it.atlas.as_ref(),
            shadow: if it.casts_shadow { Shadow::Airborne } else { Shadow::None },
        })
    }

    /// Writes the actors and the swarms to the start of `out`, and returns their number. The actors'
    /// palettes start at `first_row`.
    pub(crate) fn pack(
        &self,
        pool: &Pool,
        time: &Time,
        first_row: u32,
        out: &mut [Instance],
    ) -> usize {
        let actors = out
            .iter_mut()
            .zip(self.actor_records(first_row))
            .map(|(place, record)| *place = record)
            .count();
        actors + self.pack_swarms(pool, time.lag, time.delta, &mut out[actors..])
    }

    /// Sends what has changed. What does not fit waits for a renderer that it does.
    pub(crate) fn send(&mut self, pool: &Pool, changes: &mut Changes, first_row: u32) {
        let (spare, models) = (changes.spare(), changes.models());
        self.props.send(&self.tree, |index, placed| {
            let known = placed.filter(|it| (it.value.mesh.0 as usize) < models);
            let mover = known.map(|Placed { value, world, last }| Mover {
                prop: Prop { model: value.mesh.0, transform: world, colour: value.colour },
                last,
                casts_shadow: value.casts_shadow,
            });
            if index < spare.props {
                changes.prop(index, mover);
            }
        });
        self.lights.send(&self.tree, |index, placed| {
            if index < spare.lights {
                changes.light(index, placed.map(|it| it.value.placed(it.world)));
            }
        });
        let fitting = self
            .actor_rows(first_row)
            .take_while(|(row, it)| row + it.palette.rows.len() as u32 <= spare.palette_rows);
        changes.palettes(pool, fitting.map(|(row, actor)| (row, &actor.palette.rows[..])));
    }
}
