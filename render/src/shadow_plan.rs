//! Decides where each frame's shadow maps look, and which of them still hold their scenery.
//!
//! Cascades are centred on the eye, so turning the camera moves none of them. Each moves in steps of
//! many whole texels, which keeps its shadows still and its scenery good from one step to the next.

use glam::{DVec3, I64Vec3, Vec3};

use crate::layout::{
    CASCADES, Cascade, FrameConstants, LightRecord, NO_LAMP, ROOF_SIDE, SHADOW_LAMPS, ShadowCube,
};

const REACH_METRES: [f32; CASCADES as usize] = [8.0, 24.0, 72.0, 220.0, 900.0];
/// A cascade moves by its side over this. Its side is a multiple of it.
pub(crate) const CASCADE_STEPS: u32 = 8;
/// Half a cascade's side over its reach: room for half a step and for the filter.
const CASCADE_MARGIN: f32 = 1.2;
/// The map of roofs has texels of this size, and moves in steps of the second.
const ROOF_TEXEL_METRES: f32 = 0.25;
const ROOF_STEPS: Vec3 = Vec3::new(16.0, 256.0, 16.0);
/// Lamps are ranked by their distance from a point this far ahead of the eye.
const FOCUS_METRES: f32 = 12.0;
/// A lamp's shadows fade over this share of the distance to the first lamp that has none.
const FADE_SHARE: f32 = 0.15;

/// The placement of the cascades and the cubes, as the scenery's layer of the maps last drew them.
#[derive(Default)]
pub(crate) struct ShadowPlan {
    towards_sun: Vec3,
    /// Each cascade's centre, in its own steps along the sun's axes.
    cascades: [Option<I64Vec3>; CASCADES as usize],
    roofs: Option<Vec3>,
    /// The light that has each cube.
    cubes: [Option<u32>; SHADOW_LAMPS as usize],
    /// The position and the range that each cube's lamp had.
    lamps: [([f32; 3], f32); SHADOW_LAMPS as usize],
    /// The lamps that could cast, each after its distance. It is kept to reuse its memory.
    ranked: Vec<(f32, u32)>,
}

impl ShadowPlan {
    /// Fills in the frame's maps, on the understanding that it then draws those that are stale.
    pub(crate) fn apply(&mut self, frame: &mut FrameConstants, lights: &[LightRecord], cubes: u32) {
        if frame.sun != [0.0; 3] {
            self.place_cascades(frame);
        }
        if frame.wetness > 0.0 || frame.rain > 0.0 {
            self.place_roofs(frame);
        }
        self.assign_cubes(frame, lights, cubes as usize);
    }

    fn place_roofs(&mut self, frame: &mut FrameConstants) {
        let eye = Vec3::from(frame.view.eye);
        let centre = (eye / ROOF_STEPS).round() * ROOF_STEPS;
        frame.stale_roofs = (self.roofs.replace(centre) != Some(centre)).into();
        frame.roofs = Cascade {
            centre: (centre - eye).into(),
            texel_metres: ROOF_TEXEL_METRES,
            reach_metres: (ROOF_SIDE as f32 * ROOF_TEXEL_METRES - ROOF_STEPS.x) / 2.0 - 1.0,
            ..Default::default()
        };
    }

    fn place_cascades(&mut self, frame: &mut FrameConstants) {
        let towards_sun = Vec3::from(frame.towards_sun);
        if self.towards_sun != towards_sun {
            self.towards_sun = towards_sun;
            self.cascades.fill(None);
        }
        let (y, x) = towards_sun.any_orthonormal_pair();
        frame.sun_x = x.into();
        frame.sun_y = y.into();

        let axes = [x, y, towards_sun].map(Vec3::as_dvec3);
        let eye = DVec3::from(axes.map(|axis| axis.dot(Vec3::from(frame.view.eye).as_dvec3())));
        for (index, reach_metres) in REACH_METRES.into_iter().enumerate() {
            let texel_metres = 2.0 * CASCADE_MARGIN * reach_metres / frame.cascade_side as f32;
            let step = f64::from(texel_metres) * f64::from(frame.cascade_side / CASCADE_STEPS);
            let steps = (eye / step).round();
            let offset = steps * step - eye;
            let centre =
                (axes[0] * offset.x + axes[1] * offset.y + axes[2] * offset.z).as_vec3().into();
            frame.cascades[index] =
                Cascade { centre, texel_metres, reach_metres, ..Default::default() };

            let place = Some(steps.as_i64vec3());
            let moved = self.cascades[index] != place;
            self.cascades[index] = place;
            frame.live_maps |= 1 << index;
            frame.stale_maps |= u32::from(moved) << index;
            // Neighbouring cascades share a tenth of the nearer one's reach.
            let from_metres = if index == 0 { 0.0 } else { REACH_METRES[index - 1] * 0.9 };
            frame.crowd_maps |= u32::from(from_metres < frame.shadow_metres) << index;
        }
    }

    /// Gives cubes to the nearest lamps. Each keeps its cube for as long as it stays among them.
    fn assign_cubes(&mut self, frame: &mut FrameConstants, lights: &[LightRecord], cubes: usize) {
        let eye = Vec3::from(frame.view.eye);
        let focus = eye + Vec3::from(frame.view.forward) * FOCUS_METRES;
        self.ranked.clear();
        for (index, light) in (0..).zip(lights) {
            let is_on = light.nocturnal == 0 || frame.lamps > 0.0;
            if light.shadows != 0 && is_on {
                self.ranked.push((focus.distance(light.position.into()), index));
            }
        }
        let mut limit = f32::MAX;
        if self.ranked.len() > cubes {
            let (_, first_left_out, _) =
                self.ranked.select_nth_unstable_by(cubes, |a, b| a.0.total_cmp(&b.0));
            limit = first_left_out.0;
            self.ranked.truncate(cubes);
        }

        for cube in &mut self.cubes {
            cube.take_if(|light| self.ranked.iter().all(|(_, chosen)| chosen != light));
        }
        frame.cubes.fill(ShadowCube { light: NO_LAMP, ..Default::default() });
        for &(distance, light) in &self.ranked {
            let holding = |wanted| self.cubes.iter().position(|&held| held == wanted);
            let index = holding(Some(light)).or(holding(None)).expect("there is a cube for each");
            let bit = CASCADES + index as u32;
            frame.live_maps |= 1 << bit;
            let LightRecord { position, range, .. } = lights[light as usize];
            let is_new = self.cubes[index].replace(light).is_none();
            let moved = self.lamps[index] != (position, range);
            self.lamps[index] = (position, range);
            frame.stale_maps |= u32::from(is_new || moved) << bit;
            let near = frame.shadow_metres > (eye.distance(position.into()) - range).max(0.0);
            frame.crowd_maps |= u32::from(near) << bit;
            frame.cubes[index] = ShadowCube {
                position: (Vec3::from(position) - eye).into(),
                range,
                light,
                strength: ((1.0 - distance / limit.max(1e-6)) / FADE_SHARE).min(1.0),
                ..Default::default()
            };
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::layout::ViewConstants;

    fn planned(plan: &mut ShadowPlan, x: f32, forward: Vec3) -> FrameConstants {
        let lamp = |index| LightRecord {
            position: [index as f32 * 10.0, 5.0, 0.0],
            shadows: 1,
            ..Default::default()
        };
        let mut frame = FrameConstants {
            view: ViewConstants {
                eye: [x, 2.0, 0.0],
                forward: forward.into(),
                ..Default::default()
            },
            towards_sun: Vec3::ONE.normalize().into(),
            sun: [1.0; 3],
            cascade_side: 1024,
            ..Default::default()
        };
        plan.apply(&mut frame, &(0..40).map(lamp).collect::<Vec<_>>(), 4);
        frame
    }

    #[test]
    fn scenery_is_drawn_again_only_in_the_maps_that_have_moved() {
        let mut plan = ShadowPlan::default();
        let first = planned(&mut plan, 104.0, Vec3::Z);
        assert_eq!((first.stale_maps, first.live_maps), (0x1ff, 0x1ff));
        assert_eq!(planned(&mut plan, 104.0, Vec3::NEG_Z).stale_maps, 0);
        let stale = planned(&mut plan, 114.0, Vec3::Z).stale_maps;
        assert_eq!((stale & 1, (stale >> CASCADES).count_ones()), (1, 1));
    }

    #[test]
    fn a_cascade_moves_by_whole_texels_and_holds_all_that_it_serves() {
        let mut plan = ShadowPlan::default();
        for step in 0..200 {
            let frame = planned(&mut plan, step as f32 * 0.37, Vec3::Z);
            for Cascade { centre, texel_metres, reach_metres, .. } in frame.cascades {
                let across = |point: Vec3| point.dot(frame.sun_x.into()) / texel_metres;
                let texels = across(Vec3::from(centre) + Vec3::from(frame.view.eye));
                assert!((texels - texels.round()).abs() < 0.01, "{texels}");
                assert!(across(centre.into()).abs() + reach_metres / texel_metres < 510.0);
            }
        }
    }
}
