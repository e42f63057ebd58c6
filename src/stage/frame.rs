//! A stage's part in a frame: finding where its nodes are, and listing what has changed.

use ae3d_core::clock::FrameTicks;
use ae3d_core::instance::Instance;
use ae3d_jobs::Pool;
use glam::Affine3A;

use super::camera::Camera;
use super::node_table::PlacedEntry;
use super::{Light, Stage};
use crate::build::{JointMatrix, Prop};
use crate::sim::SceneScript;

/// How frames are drawn between ticks: the values of `AE3D_INTERPOLATE`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Interpolation {
    /// Draws the last tick as it is.
    Off,
    /// Visits only the branches of the scene tree that have moved.
    #[default]
    On,
    /// Walks the whole tree.
    Legacy,
    /// Does both, and fails if they differ.
    Debug,
}

/// A node's mesh as the device is to draw it.
pub struct MovedProp {
    pub prop: Prop,
    /// Its transform in the frame before.
    pub last: Affine3A,
    pub casts_shadow: bool,
}

#[doc(hidden)]
impl Stage {
    /// Puts the camera where it is at the frame's moment, which is `ticks` from the start: on its node, or on the
    /// scene's path. If it rides a node, culling has to wait for the whole tree.
    pub fn place_camera(
        &mut self,
        camera: &mut Camera,
        script: &SceneScript,
        ticks: f64,
        advance: &FrameTicks,
    ) {
        if let Some(node) = self.camera {
            self.interpolate(advance.fraction, advance.seconds);
            if let Ok(Some(world)) = self.tree.world(node) {
                *camera = camera.riding(world);
                return;
            }
        }
        if !camera.is_user_controlled
            && let Some([eye, target]) = script.camera_at(ticks)
        {
            *camera = camera.moved(eye, target);
        }
    }

    /// Interpolates the tree, unless [`place_camera`](Self::place_camera) has.
    pub fn interpolate_the_rest(&mut self, advance: &FrameTicks) {
        if self.camera.is_none() {
            self.interpolate(advance.fraction, advance.seconds);
        }
    }

    /// Writes the actors and the swarms to the start of `out`, and returns their number. The actors' palettes
    /// start at `first_row`, and the moment that is drawn is `lag` seconds before the last tick's end.
    pub fn pack(
        &self,
        pool: &Pool,
        lag: f32,
        frame_seconds: f32,
        first_row: u32,
        out: &mut [Instance],
    ) -> usize {
        let mut actors = 0;
        for (place, record) in out.iter_mut().zip(self.actor_records(first_row)) {
            *place = record;
            actors += 1;
        }
        actors + self.pack_swarms(pool, lag, frame_seconds, &mut out[actors..])
    }

    /// Gives each entry of the device's table of props that has changed. One with no prop is empty.
    pub fn take_changed_props(&mut self, mut take: impl FnMut(u32, Option<MovedProp>)) {
        self.props.send(&self.tree, |index, placed| {
            let moved = placed.map(|PlacedEntry { value, world, last }| MovedProp {
                prop: Prop { model: value.mesh.0.index, transform: world, colour: value.colour },
                last,
                casts_shadow: value.casts_shadow,
            });
            take(index, moved);
        });
    }

    /// The same for its table of lights, each with its node's transform.
    pub fn take_changed_lights(&mut self, mut take: impl FnMut(u32, Option<(Light, Affine3A)>)) {
        self.lights
            .send(&self.tree, |index, placed| take(index, placed.map(|it| (it.value, it.world))));
    }

    /// Each actor's skinning palette, after its first row.
    pub fn actor_palettes(&self, first_row: u32) -> impl Iterator<Item = (u32, &[JointMatrix])> {
        self.actor_rows(first_row).map(|(row, actor)| (row, &actor.palette.rows[..]))
    }

    /// Finds where the nodes are at a moment between two ticks, `seconds` after the last frame's.
    pub(super) fn interpolate(&mut self, fraction: f32, seconds: f32) {
        self.animate(seconds);
        self.nodes.clear();
        self.nodes.extend(match self.interpolation {
            Interpolation::Off | Interpolation::On => self.tree.update(fraction),
            Interpolation::Legacy => self.tree.update_all(fraction),
            Interpolation::Debug => {
                self.check = Some(self.tree.update_and_check(fraction));
                self.tree.update_all(fraction)
            }
        });
        self.props.moved(&self.tree, &self.nodes);
        self.lights.moved(&self.tree, &self.nodes);
        self.place_actors();
    }
}

#[cfg(test)]
mod tests {
    use glam::Vec3;

    use super::*;
    use crate::physics::{self, Body, Geometry, World};
    use crate::stage::{Material, Mesh, Node, NodeId};

    /// A node that has a mesh, and another a metre above it.
    fn pair() -> (Stage, NodeId) {
        let mut stage = Stage::default();
        let mesh = stage.add_mesh(Mesh::cuboid([1.0; 3], Material::new([255; 3])).unwrap());
        let parent = stage.add(Node::at(Vec3::ZERO).mesh(mesh)).unwrap();
        stage.add(Node::at(Vec3::Y).parent(parent).mesh(mesh)).unwrap();
        assert_eq!(frame(&mut stage, 0.0).len(), 2);
        (stage, parent)
    }

    fn tick(stage: &mut Stage, edit: impl FnOnce(&mut Stage) -> Result<(), crate::Error>) {
        stage.tree.begin_tick();
        edit(stage).unwrap();
        stage.tree.end_tick();
    }

    /// For each prop that is sent, its x in the frame before and in this one.
    fn frame(stage: &mut Stage, fraction: f32) -> Vec<Option<[f32; 2]>> {
        let mut sent = Vec::new();
        stage.interpolate(fraction, 0.0);
        stage.props.send(&stage.tree, |_, it| {
            sent.push(it.map(|it| [it.last, it.world].map(|it| it.translation.x)))
        });
        sent
    }

    #[test]
    fn only_what_moves_is_sent_and_what_stops_is_sent_once_more_at_rest() {
        for interpolation in [Interpolation::On, Interpolation::Legacy, Interpolation::Debug] {
            let (mut stage, parent) = pair();
            stage.interpolation = interpolation;
            assert_eq!(frame(&mut stage, 0.5), []);
            tick(&mut stage, |stage| stage.set_transform(parent, Vec3::X));
            assert_eq!(frame(&mut stage, 0.25), [Some([0.0, 0.25]); 2]);
            tick(&mut stage, |_| Ok(()));
            assert_eq!(frame(&mut stage, 0.25), [Some([0.25, 1.0]); 2]);
            assert_eq!(frame(&mut stage, 0.5), [Some([1.0, 1.0]); 2]);
            assert_eq!(frame(&mut stage, 0.75), []);
        }
    }

    #[test]
    fn teleporting_and_unhiding_draw_no_streak_in_a_node_or_its_attachments() {
        let (mut stage, parent) = pair();
        tick(&mut stage, |stage| stage.teleport(parent, Vec3::X * 9.0));
        assert_eq!(frame(&mut stage, 0.5), [Some([9.0; 2]); 2]);
        tick(&mut stage, |stage| stage.set_hidden(parent, true));
        assert_eq!(frame(&mut stage, 0.5), [None; 2]);
        tick(&mut stage, |stage| {
            stage.set_transform(parent, Vec3::X).and(stage.set_hidden(parent, false))
        });
        assert_eq!(frame(&mut stage, 0.5), [Some([1.0; 2]); 2]);
        tick(&mut stage, |stage| stage.remove(parent));
        assert_eq!(frame(&mut stage, 0.5), [None; 2]);
        assert!(stage.set_colour(parent, [0; 3]).is_err());
    }

    #[test]
    fn a_child_of_a_body_follows_it_evenly_with_ticks_at_20_and_frames_at_144() {
        let (mut stage, child) = pair();
        let mut settings = physics::Settings::default();
        settings.time_step = 0.05;
        settings.gravity = Vec3::ZERO;
        let mut physics = World::new(settings).unwrap();
        let pool = ae3d_jobs::Pool::new(1).unwrap();
        let ball = Body::dynamic(Vec3::ZERO)
            .shape(Geometry::sphere(0.5).unwrap())
            .velocity(Vec3::X * 1.44);
        let carrier =
            stage.add(Node::at(Vec3::ZERO).body(physics.add_body(ball).unwrap())).unwrap();
        stage.set_parent(child, Some(carrier)).unwrap();

        let mut clock = ae3d_core::clock::FixedStepClock::new(20.0);
        for number in 0..144 {
            let advance = clock.fixed_frame(144.0);
            for _ in 0..advance.ticks {
                physics.step(&pool).unwrap();
                tick(&mut stage, |stage| stage.follow(&physics));
            }
            let sent = frame(&mut stage, advance.fraction);
            let is_even = |it: &Option<[f32; 2]>| {
                it.is_some_and(|[last, now]| (now - last - 0.01).abs() < 1e-5)
            };
            assert!(
                number < 8 || sent.len() == 2 && sent.iter().all(is_even),
                "{number}: {sent:?}"
            );
        }
    }
}
