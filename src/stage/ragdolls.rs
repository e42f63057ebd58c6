//! The ragdolls as they are drawn: records of the crowd's stream, each with a skinning palette of its own.

use ae3d_core::clock::FrameTicks;
use ae3d_core::instance::Instance;
use ae3d_jobs::Pool;
use glam::{Affine3A, Quat};

use super::palette::SkinningPalette;
use crate::build::JointMatrix;
use crate::sim::{RagdollView, Ragdolls};

const CHUNK: usize = 32;
/// A ragdoll that has moved is posed for so many more frames, which leaves it with no motion vectors.
const SETTLING_FRAMES: u8 = 2;

/// A palette for each slot of the ragdolls' pool.
#[derive(Default)]
pub struct RagdollPalettes {
    slots: Vec<DrawnRagdoll>,
    /// The rows of each slot when the palettes were last sent.
    rows_each: u32,
}

/// One slot, as it was last drawn.
#[derive(Default)]
struct DrawnRagdoll {
    palette: SkinningPalette,
    tilt: Quat,
    /// The ragdoll's [`RagdollView::generation`] and [`RagdollView::motion_count`] when it was last posed.
    generation: u32,
    motion_count: u32,
    frames_due: u8,
    is_unsent: bool,
    scratch: Vec<Affine3A>,
}

impl RagdollPalettes {
    /// Poses the ragdolls that have moved, at the frame's moment between two ticks.
    pub fn pose(&mut self, pool: &Pool, ragdolls: &Ragdolls, advance: &FrameTicks) {
        self.slots.resize_with(ragdolls.slot_count(), DrawnRagdoll::default);
        pool.for_each_chunk(&mut self.slots[..], CHUNK, |first, chunk| {
            for (drawn, slot) in chunk.iter_mut().zip(first..) {
                if let Some(ragdoll) = ragdolls.view(slot) {
                    drawn.pose(&ragdoll, advance.fraction);
                }
            }
        });
    }

    /// Writes their records to the start of `out`, and returns their number.
    pub fn pack(&self, ragdolls: &Ragdolls, out: &mut [Instance]) -> usize {
        let records = self.slots.iter().enumerate().filter_map(|(slot, drawn)| {
            let &Instance { id, kind, .. } = ragdolls.view(slot)?.record();
            let record = drawn.palette.record(id, kind, slot as u32 * ragdolls.rows_each())?;
            Some(record.tilted(drawn.tilt))
        });
        out.iter_mut().zip(records).map(|(place, record)| *place = record).count()
    }

    /// Each palette that has changed since the last call, after its first row.
    pub fn take_unsent(
        &mut self,
        ragdolls: &Ragdolls,
    ) -> impl Iterator<Item = (u32, &[JointMatrix])> + use<'_> {
        if std::mem::replace(&mut self.rows_each, ragdolls.rows_each()) != ragdolls.rows_each() {
            self.resend();
        }
        let first_rows = (0..).step_by(ragdolls.rows_each() as usize);
        self.slots.iter_mut().zip(first_rows).filter_map(|(drawn, first_row)| {
            std::mem::take(&mut drawn.is_unsent).then_some((first_row, &drawn.palette.rows[..]))
        })
    }

    /// Marks every palette as unsent, for a renderer that has none of them.
    pub fn resend(&mut self) {
        for drawn in &mut self.slots {
            drawn.is_unsent = true;
        }
    }
}

impl DrawnRagdoll {
    fn pose(&mut self, ragdoll: &RagdollView, fraction: f32) {
        let is_new = self.generation != ragdoll.generation();
        if is_new {
            self.palette.forget_motion();
        }
        if is_new || self.motion_count != ragdoll.motion_count() || ragdoll.is_moving() {
            self.frames_due = SETTLING_FRAMES;
        }
        self.generation = ragdoll.generation();
        self.motion_count = ragdoll.motion_count();
        if self.frames_due == 0 {
            return;
        }

        self.frames_due -= 1;
        let middle = ragdoll.skinning(fraction, &mut self.scratch);
        self.palette.set(middle, self.scratch.iter().copied());
        self.tilt = ragdoll.tilt(&self.scratch);
        self.is_unsent = true;
    }
}
