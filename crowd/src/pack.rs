//! Writes the visible figures as the renderer's records, between the last two ticks.

use ae3d_core::instance::{Instance, MOVED_UNIT_METRES, TURNED_UNIT};
use ae3d_core::lanes::{Floats, Lanes, Mask, Scalar, Words};
use ae3d_core::random::hash;
use ae3d_core::with_lanes;
use ae3d_jobs::Pool;

use crate::animation::{ClipBlend, ClipSampler, PHASE_SHIFT, phase_stride};
use crate::columns::{CHUNK, ColumnReader, FigureLanes, flag, has, prefetch_ahead};
use crate::cull::{PATCH, PatchBounds};
use crate::figures::HostFigures;
use crate::id::FigureId;
use crate::{Crowd, CullView, VisiblePatches};

/// Packs the figures that [`cull`](crate::cull()) kept into the start of `out`, and returns their number.
///
/// Records are written whole and in order, and never read, so `out` may be write-combined memory.
///
/// # Panics
/// If `out` is shorter than [`VisiblePatches::count`].
pub fn pack(
    pool: &Pool,
    crowd: &Crowd,
    view: &CullView,
    visible: &VisiblePatches,
    out: &mut [Instance],
) -> usize {
    if visible.count() == 0 {
        return 0;
    }
    let Crowd { context, figures, .. } = crowd;
    let HostFigures { current, previous, patches, .. } = figures.host();
    let fraction = view.fraction.clamp(0.0, 1.0);
    let time = ClipSampler::new(context, figures.ticks, fraction, view.frame_seconds);
    let pass = PackPass { time, before: previous.reader(), after: current.reader() };
    let records: &mut [[u32; 8]] = bytemuck::cast_slice_mut(out);
    pool.for_each_part(records, &visible.ends, |chunk, records| {
        if !records.is_empty() {
            let patches = &patches[chunk].lock();
            let kept = visible.masks[chunk];
            with_lanes!(context.isa, doubled lanes => pass.chunk(lanes, chunk, patches, kept, records));
        }
    });
    visible.count()
}

/// A figure's record as of the last tick, with that tick for its frame. It is taken to have walked at its velocity.
pub fn instance_of(crowd: &Crowd, id: u32) -> Option<Instance> {
    let Crowd { context, figures, .. } = crowd;
    let after = figures.figure(figures.find(FigureId(id))?);
    let step = after.velocity.scale(context.tick_seconds);
    let gait = Scalar.word(context.gait_of(&after) as u32);
    let stride = phase_stride::<Scalar>(context, gait, hash::<Scalar>(after.id), step.length());
    let before =
        FigureLanes { position: after.position - step, phase: after.phase - stride, ..after };
    let time = ClipSampler::new(context, figures.ticks, 1.0, context.tick_seconds);
    Some(bytemuck::cast(record(&time, &before, &after).map(Words::first)))
}

/// What the `pack` pass reads: the last two ticks, and the time between them that is drawn.
#[derive(Clone, Copy)]
struct PackPass<'a> {
    time: ClipSampler<'a>,
    before: ColumnReader<'a>,
    after: ColumnReader<'a>,
}

impl PackPass<'_> {
    #[inline(always)]
    fn chunk<L: Lanes>(
        self,
        lanes: L,
        chunk: usize,
        patches: &PatchBounds,
        kept: u32,
        mut out: &mut [[u32; 8]],
    ) {
        let mut with_gaps = [[0; 8]; PATCH];
        for (patch, &present) in patches.present.iter().enumerate() {
            if kept >> patch & 1 == 0 {
                continue;
            }
            let count = (present.count_ones() as usize).min(out.len());
            let (records, rest) = std::mem::take(&mut out).split_at_mut(count);
            let span = PATCH - present.leading_zeros() as usize;
            let all = if span == count { &mut *records } else { &mut with_gaps[..span] };
            for at in (0..span).step_by(L::WIDTH) {
                let slot = chunk * CHUNK + patch * PATCH + at;
                self.after.prefetch_ahead::<L>(slot);
                let ColumnReader { x, y, z, pose, .. } = self.before;
                prefetch_ahead::<L>(x, slot);
                prefetch_ahead::<L>(y, slot);
                prefetch_ahead::<L>(z, slot);
                prefetch_ahead::<L>(pose, slot);
                let [before, after] =
                    [self.before.figure(lanes, slot), self.after.figure(lanes, slot)];
                lanes.store_records(&mut all[at..], record(&self.time, &before, &after));
            }
            if span != count {
                let places = (0..span).filter(|at| present >> at & 1 == 1);
                for (record, at) in records.iter_mut().zip(places) {
                    *record = with_gaps[at];
                }
            }
            out = rest;
        }
    }
}

/// The words of an [`Instance`].
#[inline(always)]
fn record<L: Lanes>(
    time: &ClipSampler,
    before: &FigureLanes<L>,
    after: &FigureLanes<L>,
) -> [L::U; 8] {
    let ClipSampler { context, fraction, frame_ticks, .. } = *time;
    let lanes = after.y.lanes();

    // Counting back from the last tick draws a figure that has stopped exactly where it is.
    let step = after.position - before.position;
    let rise = after.y - before.y;
    let position = after.position - step.scale(1.0 - fraction);
    let y = after.y - rise * (1.0 - fraction);
    let per_frame = frame_ticks / MOVED_UNIT_METRES;
    let (moved_x, moved_y) =
        (signed::<L>(step.x * per_frame, 16), signed::<L>(rise * per_frame, 16));
    let moved_z = signed::<L>(step.z * per_frame, 16);

    // Read as signed, a difference of yaws is the short way round.
    let turn = (after.yaw - before.yaw).low_i16();
    let yaw = before.yaw + (turn * fraction).round();
    let turned = signed::<L>(turn * (frame_ticks / TURNED_UNIT as f32), 8);
    let ClipBlend { first, second, weight } = time.mix(before.phase, after);
    let blend = (weight * 255.0).round();
    let state_row = context.groups.state_row(lanes, after);
    let gait = context.state_tables.gait(lanes, state_row, hash::<L>(after.id));
    let kind = context.state_tables.gaits.kind.get(lanes, gait);
    let advanced = (first.advanced * (1.0 / (1 << PHASE_SHIFT) as f32)).clamp(0.0, 255.0).round();

    let tinted = has(lanes, after.flags, flag::TINT);
    let tint =
        tinted.select_words(after.flags & flag::TINT, context.groups.tint.get(lanes, after.group));

    [
        position.x.as_words(),
        y.as_words(),
        position.z.as_words(),
        after.id | tint,
        moved_x | (moved_y << 16),
        moved_z | (yaw << 16),
        first.cursor | (second.cursor << 16),
        turned | (advanced << 8) | (blend << 16) | (kind << 24),
    ]
}

/// Rounds and saturates into a signed field of so many bits.
#[inline(always)]
fn signed<L: Lanes>(value: L::F, bits: u32) -> L::U {
    let most = ((1 << (bits - 1)) - 1) as f32;
    value.clamp(-most, most).round() & ((1 << bits) - 1)
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use ae3d_core::instance::PHASE_BITS;
    use ae3d_core::{Aabb, Frustum, instance};
    use glam::{Mat4, Vec3, Vec4};

    use super::*;
    use crate::columns::FULL_TURN;
    use crate::test_crowds::{self, pool};
    use crate::{Gait, Spawn, State, Steering, cull};

    fn town(count: usize, ticks: usize) -> Crowd {
        let mut crowd = Crowd::new(&pool(), &test_crowds::town(count)).unwrap();
        test_crowds::run(&mut crowd, ticks);
        crowd
    }

    fn packed(crowd: &Crowd, view: CullView) -> Vec<Instance> {
        let mut records = vec![Instance::default(); crowd.capacity()];
        let mut visible = VisiblePatches::default();
        cull(&pool(), crowd, &view, &mut visible);
        let count = pack(&pool(), crowd, &view, &visible, &mut records);
        records.truncate(count);
        records
    }

    fn at(fraction: f32) -> CullView {
        CullView { fraction, frame_seconds: 0.5 / 60.0, ..CullView::default() }
    }

    #[test]
    fn a_sweep_keeps_every_figure_that_is_out_of_sight_once_in_32_frames() {
        let crowd = town(3000, 1);
        let blind = CullView { max_distance: Some(1.0), eye: Vec3::Y * 100.0, ..at(1.0) };
        assert!(packed(&crowd, blind).is_empty());
        let frames = (7..39).map(|frame| packed(&crowd, CullView { sweep: Some(frame), ..blind }));
        let mut ids: Vec<u32> = frames.flatten().map(|record| record.id).collect();
        ids.sort_unstable();
        assert!(ids.into_iter().eq(0..3000));
    }

    #[test]
    fn records_lie_between_the_last_two_ticks() {
        let crowd = town(1101, 20);
        let [start, middle, end] = [0.0, 0.5, 1.0].map(|fraction| packed(&crowd, at(fraction)));
        assert_eq!(end.len(), 1101);
        for (slot, figure) in crowd.figures().enumerate() {
            assert_eq!((end[slot].id, end[slot].position), (figure.id, figure.position));
            assert_eq!(end[slot].kind, [0, 5][figure.group]);
            let [from, half, to] =
                [&start, &middle, &end].map(|records| Vec3::from(records[slot].position));
            assert!(from.distance(crowd.figures.host().before(slot).into()) < 1e-5);
            assert!(half.distance(from.midpoint(to)) < 1e-5);
            let moved = Vec3::from(end[slot].moved.map(f32::from)) * MOVED_UNIT_METRES;
            assert!(moved.distance(to - half) < MOVED_UNIT_METRES);
        }
    }

    #[test]
    fn phase_wraps_forwards_and_yaw_takes_the_short_way() {
        let mut crowd = town(1, 1);
        let pose = |words: [u32; 2]| words.map(|word| Scalar.word(word));
        crowd
            .figures
            .host_mut()
            .previous
            .change(0, |it| [it.phase, it.yaw] = pose([0xff00, 0x0100]));
        crowd
            .figures
            .host_mut()
            .current
            .change(0, |it| [it.phase, it.yaw] = pose([0x0300, 0xfd00]));
        let record = packed(&crowd, at(0.5))[0];
        assert_eq!((record.yaw, record.turned), (0xff00, -16));
        assert_eq!(
            (record.poses[0] % (1 << PHASE_BITS), record.advanced),
            (0x0100 >> PHASE_SHIFT, 16)
        );
    }

    #[test]
    fn walkers_play_their_gaits_and_standing_figures_idle() {
        let crowd = town(600, 600);
        let records = packed(&crowd, at(1.0));
        let mut seen = HashSet::new();
        for (record, figure) in records.iter().zip(crowd.figures()) {
            let clip = record.poses[0] >> PHASE_BITS;
            match (figure.group, crowd.state_name(&figure)) {
                (0, "idle") => assert_eq!(clip, 3),
                (0, _) => assert!(clip == 1 || clip == 2),
                _ => assert_eq!((clip, record.blend), (0, 0)),
            }
            assert!(record.blend <= 128 && (figure.speed < 0.2 || record.blend == 0));
            seen.insert(clip);
        }
        assert_eq!(seen.len(), 4);
    }

    #[test]
    fn the_phase_advances_by_distance_over_the_scaled_stride() {
        let crowd = town(400, 20);
        let figures = crowd.figures.host();
        for (slot, figure) in crowd.figures().enumerate().filter(|(_, figure)| figure.group == 1) {
            let from = figures.before(slot);
            let to = figure.position;
            let loops =
                (to[0] - from[0]).hypot(to[2] - from[2]) / (1.3 * instance::scale(figure.id));
            let [before, after] =
                [&figures.previous, &figures.current].map(|c| c.figure(slot).phase.first() as u16);
            assert!((f32::from(after.wrapping_sub(before)) - loops * FULL_TURN).abs() < 1.0);
        }
    }

    #[test]
    fn a_teleport_draws_no_streak_and_is_not_culled_from_its_new_place() {
        let mut crowd = town(20_000, 2);
        let id = crowd.figure_in(0).id;
        crowd.teleport(id, [45.0, 45.0]).unwrap();
        let view = CullView { eye: Vec3::new(45.0, 0.0, 45.0), max_distance: Some(1.0), ..at(0.5) };
        let record = packed(&crowd, view).into_iter().find(|record| record.id == id).unwrap();
        assert_eq!((record.position, record.moved), ([45.0, 0.0, 45.0], [0; 3]));
    }

    #[test]
    fn a_figure_is_drawn_from_the_frame_of_its_spawn_until_that_of_its_removal() {
        let mut crowd = town(2048, 2);
        for id in (0..2048).step_by(7) {
            _ = crowd.remove(id).unwrap();
        }
        for count in [100, 400] {
            for _ in 0..count {
                _ = crowd.spawn(Spawn::new(0, [9.0, 9.0])).unwrap();
            }
            let records = packed(&crowd, at(1.0));
            let drawn = records.iter().map(|record| (record.id, record.position));
            assert!(drawn.eq(crowd.figures().map(|figure| (figure.id, figure.position))));
            assert!(records.iter().all(|record| record.id < 2048 || record.moved == [0; 3]));
        }
        crowd.set_tint(2050, Some([255, 0, 0])).unwrap();
        test_crowds::run(&mut crowd, 2);
        let tinted = instance::tagged(2050, instance::tint([255, 0, 0]));
        assert!(tinted != 2050 && packed(&crowd, at(1.0)).iter().any(|it| it.id == tinted));
    }

    #[test]
    fn clips_cross_fade_and_a_clip_that_plays_once_holds_its_last_frame() {
        let mut settings = test_crowds::town(1);
        settings.groups[0].gaits.truncate(1);
        settings.groups[0].states =
            ["walk", "run", "fall"].map(|it| State::new(it, Steering::Wander)).into();
        settings.groups[0].states[1].clips = vec![Gait::new(7, 2.0, 1.0)];
        settings.groups[0].states[2].clips = vec![Gait::once(9, 0.5)];
        let mut crowd = Crowd::new(&pool(), &settings).unwrap();
        test_crowds::run(&mut crowd, 30);

        for (state, [from, to]) in [(1, [1, 7]), (2, [7, 9])] {
            crowd.set_state(0, 0, state).unwrap();
            for tick in 0..40 {
                let Instance { poses, blend, .. } = packed(&crowd, at(1.0))[0];
                let clips = poses.map(|pose| pose >> PHASE_BITS);
                let second = f32::from(blend) / 255.0;
                let weight = if clips[0] == to { 1.0 - second } else { second };
                assert!(
                    (weight - (tick as f32 / 15.0).min(1.0)).abs() < 0.01,
                    "{weight} at {tick}"
                );
                assert!(tick >= 15 || clips == [from, to] || clips == [to, from]);
                let in_step = (poses[0] ^ poses[1]) % (1 << PHASE_BITS) == 0;
                assert!(state == 2 || tick >= 15 || in_step);
                test_crowds::run(&mut crowd, 1);
            }
        }
        assert_eq!(packed(&crowd, at(0.5))[0].poses[0], instance::cursor(9, 1.0));
    }

    #[test]
    fn culling_keeps_all_that_shows_and_drops_most_of_the_rest() {
        let crowd = town(40_001, 2);
        // A right angle of view down -Z, with reversed depth and no far plane.
        let eye = Vec3::new(10.0, 2.0, 0.0);
        let projection = Mat4::from_cols(Vec4::X, Vec4::Y, Vec4::NEG_W, Vec4::Z * 0.1);
        let frustum = Frustum::new(projection * Mat4::from_translation(-eye));
        let view =
            CullView { frustum, eye, max_distance: Some(50.0), shadow_distance: 8.0, ..at(1.0) };

        let records = packed(&crowd, view);
        let kept: HashSet<u32> = records.iter().map(|record| record.id).collect();
        assert_eq!(kept.len(), records.len());
        let mut wanted = 0;
        for figure in crowd.figures() {
            let feet = Vec3::from(figure.position);
            let body =
                Aabb { min: feet - Vec3::new(1.0, 0.0, 1.0), max: feet + Vec3::new(1.0, 2.0, 1.0) };
            if feet.distance(eye) < 8.0 || (feet.distance(eye) < 50.0 && frustum.touches(body)) {
                assert!(kept.contains(&figure.id), "{figure:?}");
                wanted += 1;
            }
        }
        assert!(wanted > 3000 && kept.len() < 3 * wanted, "{} kept for {wanted}", kept.len());
    }
}
