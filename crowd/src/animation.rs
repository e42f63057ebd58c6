//! Animation: which clips a figure plays, and how one cross-fades into the next.

use ae3d_core::instance::PHASE_BITS;
use ae3d_core::lanes::{Floats, Lanes, Mask, Scalar, Words};
use ae3d_core::math::reciprocal;
use ae3d_core::random::{hash, scale};

use crate::columns::{FULL_TURN, FigureLanes, flag, has};
use crate::context::PassContext;
use crate::id::GroupId;
use crate::lookup::NONE;

/// A slower figure is idle. In metres a second.
pub(crate) const WALKING_SPEED: f32 = 0.1;
/// A walk fades to the idle clip over this much speed either side of [`WALKING_SPEED`].
const FADE_SPEED: f32 = 0.08;
/// The idle clips' clock starts again after this long, before an `f32` gets too coarse for it.
const IDLE_CLOCK_SECONDS: f64 = 4096.0;
/// A cursor drops this many bits of a phase.
pub(crate) const PHASE_SHIFT: u32 = 16 - PHASE_BITS;
pub(crate) const PHASE_MASK: u32 = (1 << PHASE_BITS) - 1;
/// A phase that advanced by a whole loop would seem not to have moved.
const MAX_LOOPS_PER_TICK: f32 = 0.99;

/// How far a phase advances in a tick in which its figure goes so many metres.
#[inline(always)]
pub(crate) fn phase_stride<L: Lanes>(
    context: &PassContext,
    gait: L::U,
    hash: L::U,
    metres: L::F,
) -> L::U {
    let (lanes, gaits) = (metres.lanes(), &context.state_tables.gaits);
    let walked = metres * reciprocal::<L>(scale::<L>(hash));
    let loops = walked * gaits.loops_per_metre.get(lanes, gait)
        + gaits.loops_per_second.get(lanes, gait) * context.tick_seconds;
    (loops.at_most(MAX_LOOPS_PER_TICK) * FULL_TURN).round()
}

/// A clip and the position in it, in each lane.
#[derive(Clone, Copy)]
pub(crate) struct ClipPlayback<L: Lanes> {
    pub cursor: L::U,
    /// The phase that the frame added, in 65,536ths of the loop.
    pub advanced: L::F,
}

impl<L: Lanes> ClipPlayback<L> {
    #[inline(always)]
    fn new(clip: L::U, phase: L::U, advanced: L::F) -> Self {
        Self { cursor: (clip << PHASE_BITS) | ((phase & 0xffff) >> PHASE_SHIFT), advanced }
    }

    #[inline(always)]
    fn select(mask: L::M, yes: Self, no: Self) -> Self {
        let cursor = mask.select_words(yes.cursor, no.cursor);
        Self { cursor, advanced: mask.select(yes.advanced, no.advanced) }
    }
}

/// A blend of two clips, of which the first weighs more.
#[derive(Clone, Copy)]
pub(crate) struct ClipBlend<L: Lanes> {
    pub first: ClipPlayback<L>,
    pub second: ClipPlayback<L>,
    /// Of the second.
    pub weight: L::F,
}

impl<L: Lanes> ClipBlend<L> {
    #[inline(always)]
    fn new(one: ClipPlayback<L>, other: ClipPlayback<L>, weight_of_other: L::F) -> Self {
        let swapped = weight_of_other.above(0.5);
        Self {
            first: ClipPlayback::select(swapped, other, one),
            second: ClipPlayback::select(swapped, one, other),
            weight: weight_of_other.min(-weight_of_other + 1.0),
        }
    }
}

/// A time between the last two ticks, at which figures' clips are sampled.
#[derive(Clone, Copy)]
pub(crate) struct ClipSampler<'a> {
    pub context: &'a PassContext,
    /// 0 is the tick before last, and 1 is the last.
    pub fraction: f32,
    /// The time since the frame before.
    pub frame_ticks: f32,
    pub idle_seconds: f32,
}

impl<'a> ClipSampler<'a> {
    pub fn new(context: &'a PassContext, ticks: u64, fraction: f32, frame_seconds: f32) -> Self {
        let seconds = (ticks as f64 + f64::from(fraction)) * f64::from(context.tick_seconds);
        let idle_seconds = (seconds % IDLE_CLOCK_SECONDS) as f32;
        Self { context, fraction, frame_ticks: frame_seconds / context.tick_seconds, idle_seconds }
    }

    /// The last tick itself.
    pub fn now(context: &'a PassContext, ticks: u64) -> Self {
        Self::new(context, ticks, 1.0, 0.0)
    }

    /// The clips that figures play, given their phases of the tick before.
    #[inline(always)]
    pub fn mix<L: Lanes>(&self, phase_before: L::U, figure: &FigureLanes<L>) -> ClipBlend<L> {
        let lanes = figure.y.lanes();
        let PassContext { groups, state_tables, tick_seconds, .. } = self.context;
        let state_row = groups.state_row(lanes, figure);
        let hash = hash::<L>(figure.id);

        // A phase only goes forwards.
        let stride = ((figure.phase - phase_before) & 0xffff).to_floats();
        let gait = state_tables.gait(lanes, state_row, hash);
        let clip = state_tables.gaits.clip.get(lanes, gait);
        let phase = phase_before + (stride * self.fraction).round();
        let own = ClipPlayback::<L>::new(clip, phase, stride * self.frame_ticks);

        let idle_clip = state_tables.gaits.idle_clip.get(lanes, gait);
        let rate = state_tables.gaits.idle_loops_per_second.get(lanes, gait);
        let loops = rate * self.idle_seconds;
        let phase = ((loops - loops.truncate().to_floats()) * FULL_TURN).round() + (hash >> 4);
        let advanced = rate * (self.frame_ticks * tick_seconds * FULL_TURN);
        let has_idle = !idle_clip.eq(lanes.word(NONE));
        let idle =
            ClipPlayback::select(has_idle, ClipPlayback::new(idle_clip, phase, advanced), own);
        let speed = figure.velocity.length();
        let idling = speed.ramp(WALKING_SPEED + FADE_SPEED, WALKING_SPEED - FADE_SPEED);
        let mix = ClipBlend::new(own, idle, has_idle.keep(idling));

        let fades = has(lanes, figure.flags, flag::FADES);
        if !fades.any() {
            return mix;
        }
        let ticks = figure.age.to_floats() + (self.fraction - 1.0);
        let left =
            (-ticks * state_tables.fade_per_tick.get(lanes, state_row) + 1.0).clamp(0.0, 1.0);
        let held =
            ClipPlayback { cursor: figure.flags & flag::LAST_CURSOR, advanced: lanes.float(0.0) };
        let cursor = (held.cursor & !PHASE_MASK) | (own.cursor & PHASE_MASK);
        let in_step = has(lanes, figure.flags, flag::IN_STEP);
        let last = ClipPlayback::select(in_step, ClipPlayback { cursor, ..own }, held);
        let fade = ClipBlend::new(mix.first, last, left);
        let fades = fades & left.above(0.0);
        ClipBlend {
            first: ClipPlayback::select(fades, fade.first, mix.first),
            second: ClipPlayback::select(fades, fade.second, mix.second),
            weight: fades.select(fade.weight, mix.weight),
        }
    }

    /// Puts a figure in a state, and starts the fade from what it was playing. One gait follows another
    /// in step, so that the feet do not cross. Any other clip starts from its beginning.
    pub fn enter(&self, figure: &mut FigureLanes<Scalar>, group: GroupId, state: usize) {
        let state_tables = &self.context.state_tables;
        let travels = |gait: usize| state_tables.gaits.loops_per_metre[gait] > 0.0;
        let cursor = self.mix(figure.phase, figure).first.cursor.first();
        let gait = self.context.gait_of(figure);
        let kind = state_tables.gaits.kind[gait];
        let walked = travels(gait) && cursor >> PHASE_BITS == state_tables.gaits.clip[gait];

        figure.group = Scalar.word(group.0 as u32);
        figure.state = Scalar.word(state as u32);
        figure.age = Scalar.word(0);
        figure.flags = (figure.flags
            & !(flag::LAST_CURSOR | flag::FADES | flag::IN_STEP | flag::DISPLACED))
            | cursor;
        let gait = self.context.gait_of(figure);
        if !travels(gait) || state_tables.gaits.plays_once(gait) {
            figure.phase = Scalar.word(0);
        } else if walked {
            figure.flags = figure.flags | flag::IN_STEP;
        }
        // The clips of one figure mean nothing to another.
        if kind == state_tables.gaits.kind[gait] {
            figure.flags = figure.flags | flag::FADES;
        }
    }
}
