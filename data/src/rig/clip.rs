//! Keyframed animation of a rig's nodes.

use glam::{Affine3A, Vec4, Vec4Swizzles};

use super::{Rig, Transform, unit_rotation};

/// The tracks of one animation.
#[derive(Default)]
pub(crate) struct Clip {
    pub(crate) tracks: Vec<Track>,
    /// The times between which it plays, if they are not those of its keys.
    pub(crate) played: Option<(f32, f32)>,
}

/// One property of one node over time.
pub(crate) struct Track {
    pub(crate) node: usize,
    pub(crate) channel: Channel,
    pub(crate) interpolation: Interpolation,
    /// At least one, none before the one before it.
    pub(crate) times: Vec<f32>,
    /// One for each time, or for a cubic track three: the tangent in, the value, the tangent out.
    pub(crate) values: Vec<Vec4>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Channel {
    Translation,
    Rotation,
    Scale,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Interpolation {
    Step,
    Linear,
    Cubic,
}

impl Clip {
    /// The times at which it starts and ends.
    pub(crate) fn span(&self) -> (f32, f32) {
        let times = || self.tracks.iter().flat_map(|track| track.times.iter().copied());
        let keyed = times().reduce(f32::min).zip(times().reduce(f32::max));
        self.played.or(keyed).unwrap_or_default()
    }

    /// Whether it is more than one pose.
    pub(crate) fn moves(&self) -> bool {
        self.tracks.iter().any(|track| track.varies(1e-5))
    }

    /// Every node's place in the world.
    pub(crate) fn world(&self, rig: &Rig, time: f32) -> Vec<Affine3A> {
        rig.world(self.locals(rig, time))
    }

    /// Every node's place under its parent.
    fn locals(&self, rig: &Rig, time: f32) -> Vec<Transform> {
        let mut locals: Vec<Transform> = rig.nodes.iter().map(|node| node.rest).collect();
        for track in &self.tracks {
            let local = &mut locals[track.node];
            let value = track.sample(time);
            match track.channel {
                Channel::Translation => local.translation = value.xyz(),
                Channel::Rotation => local.rotation = unit_rotation(value),
                Channel::Scale => local.scale = value.xyz(),
            }
        }
        locals
    }
}

impl Track {
    /// Whether its value ever changes by more than `tolerance`.
    pub(super) fn varies(&self, tolerance: f32) -> bool {
        (1..self.times.len()).any(|key| !self.value(key).abs_diff_eq(self.value(0), tolerance))
    }

    fn value(&self, key: usize) -> Vec4 {
        self.values[if self.interpolation == Interpolation::Cubic { 3 * key + 1 } else { key }]
    }

    fn sample(&self, time: f32) -> Vec4 {
        let next = self.times.partition_point(|&key| key <= time);
        if next == 0 || next == self.times.len() {
            return self.value(next.saturating_sub(1));
        }
        let (from, to) = (self.value(next - 1), self.value(next));
        let span = self.times[next] - self.times[next - 1];
        let t = (time - self.times[next - 1]) / span;
        match (self.interpolation, self.channel) {
            (Interpolation::Step, _) => from,
            (Interpolation::Linear, Channel::Rotation) => {
                unit_rotation(from).slerp(unit_rotation(to), t).into()
            }
            (Interpolation::Linear, _) => from.lerp(to, t),
            (Interpolation::Cubic, _) => {
                let leaving = self.values[3 * next - 1];
                let arriving = self.values[3 * next];
                from.lerp(to, t * t * (3.0 - 2.0 * t))
                    + (leaving * (1.0 - t) - arriving * t) * (span * t * (1.0 - t))
            }
        }
    }
}
