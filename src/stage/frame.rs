//! A stage's part in a frame: finding where its nodes are.

use glam::Affine3A;

use super::Stage;

/// The values of `AE3D_INTERPOLATE`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Interpolation {
    Off,
    #[default]
    On,
    /// Walks the whole tree.
    Legacy,
    /// Does both, and compares them.
    Debug,
}

impl Stage {
    /// Where the node is that the camera rides, if it rides one. Culling then has to wait for the whole tree.
    pub(crate) fn camera_mount(&mut self, fraction: f32, seconds: f32) -> Option<Affine3A> {
        let node = self.camera?;
        self.interpolate(fraction, seconds);
        self.tree.world(node).ok()?
    }

    /// Whatever [`camera_mount`](Self::camera_mount) has left.
    pub(crate) fn interpolate_the_rest(&mut self, fraction: f32, seconds: f32) {
        if self.camera.is_none() {
            self.interpolate(fraction, seconds);
        }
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
    use ae3d_physics::{Body, Geometry, World};
    use glam::Vec3;

    use super::*;
    use crate::stage::{Node, NodeId};

    /// A node that has a mesh, and another a metre above it.
    fn pair() -> (Stage, NodeId) {
        let mut stage = Stage::default();
        let mesh = stage.add_model(ae3d_data::city::ember());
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
        let mut settings = ae3d_physics::Settings::default();
        (settings.time_step, settings.gravity) = (0.05, Vec3::ZERO);
        let (mut physics, pool) = (World::new(settings).unwrap(), ae3d_jobs::Pool::new(1).unwrap());
        let ball = Body::dynamic(Vec3::ZERO)
            .shape(Geometry::sphere(0.5).unwrap())
            .velocity(Vec3::X * 1.44);
        let carrier =
            stage.add(Node::at(Vec3::ZERO).body(physics.add_body(ball).unwrap())).unwrap();
        stage.set_parent(child, Some(carrier)).unwrap();

        let mut clock = ae3d_core::clock::Clock::new(20.0);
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
