//! Normalises a model's placement: finds its up axis, its forward direction and its scale.

use std::f32::consts::FRAC_PI_2;

use ae3d_core::Aabb;
use glam::{Affine3A, Quat, Vec3};

use super::FigureOptions;
use super::names::is_gait;
use super::options::HEIGHTS;
use super::sampled_clip::{SampledClip, VertexSubset, VertexTrajectories, horizontal};
use crate::mesh::lowest;
use crate::rig::{ClipSpace, Humanoid, Rig, SourceModel, blend};

/// The heights in metres that are accepted without rescaling, from a cat's to a giant's.
const PLAUSIBLE_HEIGHTS: std::ops::RangeInclusive<f32> = 0.3..=2.6;
/// The size of a figure whose file gives no plausible one.
const USUAL_HEIGHT: f32 = 1.8;
/// A walk within this many degrees of an axis goes along it: the rest is a limp or noise.
const SNAP_DEGREES: f32 = 25.0;
/// A clip that scales a body by more than this is in a unit of its own: squash and stretch do less.
const LEAST_RESCALING: f32 = 1.5;

/// The transform that stands a model on y = 0 over the origin, facing +Z, in metres.
pub(super) struct FigurePlacement {
    /// The transform from the file's world space to figure space.
    pub(super) to_figure: Affine3A,
    pub(super) height: f32,
    /// The forward direction in the file, in degrees from +X towards +Z.
    pub(super) facing: f32,
    /// The horizontal centre of the vertex subset when the figure stands, in figure space.
    pub(super) centre: Vec3,
    /// The metres in one unit of the rest pose.
    rest_scale: f32,
    /// The direction in which its forward walk goes, in figure space. It is +Z unless the options say otherwise.
    ahead: Vec3,
}

impl FigurePlacement {
    /// Estimates the placement from the rest pose, and from a clip that walks forwards if there is
    /// one. Returns `None` for a model with no extent.
    pub(super) fn find(
        source: &SourceModel,
        rest: &SampledClip,
        walk: Option<&SampledClip>,
        subset: &VertexSubset,
        options: &FigureOptions,
    ) -> Option<Self> {
        let rig = &source.rig;
        // Some converters turn the clips upright and leave the rest pose on its back.
        let mut pose = &rest.frames[0];
        let mut up = find_up(rig, pose);
        if let Some(walk) = walk
            && let walking_up @ Some(_) = find_up(rig, &walk.frames[0])
            && walking_up != up.or(Some(Vec3::Y))
        {
            pose = &walk.frames[0];
            up = walking_up;
        }

        // Others leave it in another unit.
        let rescaling = walk.and_then(|walk| find_rescaling(rest, walk));
        if let Some(walk) = walk.filter(|_| rescaling.is_some()) {
            pose = &walk.frames[0];
        }

        let upright = Affine3A::from_quat(Quat::from_rotation_arc(up.unwrap_or(Vec3::Y), Vec3::Y));
        let place = |vertex: &crate::Vertex| {
            (upright * blend(pose, vertex)).transform_point3(vertex.position)
        };
        let points: Vec<Vec3> = rig.mesh.vertices.iter().map(place).collect();
        let bounds = Aabb::around(points.iter().copied());
        let longest = bounds.size().max_element();
        if !(1e-9..1e12).contains(&longest) {
            return None;
        }
        let own_height = bounds.size().y.max(longest * 0.1);

        let trajectories = walk.map(|walk| {
            let mut walk = walk.clone();
            walk.transform(upright);
            VertexTrajectories::new(&walk, subset, own_height)
        });
        let heading = trajectories.as_ref().and_then(|trajectories| {
            trajectories.root_motion().or_else(|| trajectories.implied_root_motion())
        });
        // A clip that is not named as a gait may go any way, so the body's own front counts for more.
        let front = body_front(rig, upright);
        let forwards =
            heading.filter(|_| front.is_none() || walk.is_some_and(|it| is_gait(&it.name)));
        let facing = options.facing.or(forwards.or(front).map(degrees)).unwrap_or(90.0);
        let turn = Affine3A::from_rotation_y(facing.to_radians() - FRAC_PI_2);

        let length =
            Aabb::around(points.iter().map(|&point| turn.transform_point3(point))).size().z;
        // What has no skeleton may be a tree or a tower, and no size is implausible.
        let is_rigged = source.statistics.joints > 0 || !source.clips.is_empty();
        let height = match options.height {
            Some(height) => height,
            None if !is_rigged && HEIGHTS.contains(&own_height) => own_height,
            None => usual_height(own_height, length),
        };
        // An origin under the body is where the author wants it to turn.
        let middle = horizontal(bounds.centre());
        let origin = if middle.length() < 0.3 * longest { Vec3::ZERO } else { middle };
        let ground = match trajectories {
            Some(trajectories) if heading.is_some() => trajectories.ground(),
            _ => lowest(points.iter().copied()),
        };

        let to_figure = Affine3A::from_scale(Vec3::splat(height / own_height))
            * turn
            * Affine3A::from_translation(-origin.with_y(ground))
            * upright;
        let centre = horizontal(to_figure.transform_point3(mean(&subset.posed(pose))));
        let rest_scale = rescaling.unwrap_or(1.0) * height / own_height;
        let ahead = forwards.map_or(Vec3::Z, |heading| turn.transform_vector3(heading));
        Some(Self { to_figure, height, facing, centre, rest_scale, ahead })
    }

    /// The transform from the space of a clip to figure space.
    pub(super) fn to_figure_from(&self, space: ClipSpace) -> Affine3A {
        match space {
            ClipSpace::File => self.to_figure,
            ClipSpace::Standing => Affine3A::from_scale(Vec3::splat(self.rest_scale)),
        }
    }

    /// The radians from +Z towards +X at which a gait travels, if it goes backwards or sideways.
    pub(super) fn heading(&self, travel: Vec3, space: ClipSpace) -> f32 {
        let ahead = if space == ClipSpace::File { self.ahead } else { Vec3::Z };
        let goes = |way: Vec3| travel.angle_between(way).to_degrees() < SNAP_DEGREES;
        if travel == Vec3::ZERO || goes(ahead) || goes(Vec3::Z) {
            return 0.0;
        }
        libm::atan2f(travel.x, travel.z)
    }
}

/// The direction that a VRM or any other humanoid faces once it is turned `upright`, if that stands it up.
fn body_front(rig: &Rig, upright: Affine3A) -> Option<Vec3> {
    if let Some(avatar) = &rig.avatar {
        return Some(avatar.front);
    }
    let orientation = Humanoid::find(rig).ok()?.orientation(&rig.rest());
    let [up, front] = [Vec3::Y, Vec3::Z].map(|axis| upright.transform_vector3(orientation * axis));
    (up.y > 0.5).then_some(front)
}

/// The scale of most joints throughout a walk over their scale at rest, if the two differ.
fn find_rescaling(rest: &SampledClip, walk: &SampledClip) -> Option<f32> {
    let ratio = |frame: usize| {
        let joints = walk.frames[frame].iter().zip(&rest.frames[0]);
        let ratios =
            joints.map(|(walking, resting)| walking.x_axis.length() / resting.x_axis.length());
        let mut ratios: Vec<f32> = ratios.collect();
        ratios.sort_by(f32::total_cmp);
        ratios[ratios.len() / 2]
    };
    let ratios = [0, walk.frames.len() / 2, walk.frames.len() - 1].map(ratio);
    let differs = |ratio: &f32| ratio.is_normal() && ratio.max(1.0 / ratio) > LEAST_RESCALING;
    ratios.iter().all(differs).then_some(ratios[0])
}

pub(super) fn mean(points: &[Vec3]) -> Vec3 {
    points.iter().sum::<Vec3>() / points.len() as f32
}

/// The axis that points up, where the pose leaves no doubt.
fn find_up(rig: &Rig, pose: &[Affine3A]) -> Option<Vec3> {
    let is_foot = |joint: &crate::rig::Joint| {
        let name = rig.nodes[joint.node].name.to_lowercase();
        ["foot", "toe", "ankle"].iter().any(|word| name.contains(word))
    };
    let foot_joints: Vec<bool> = rig.joints.iter().map(is_foot).collect();
    let mut body = Vec::new();
    let mut feet = Vec::new();
    for vertex in &rig.mesh.vertices {
        let list = if foot_joints[usize::from(vertex.joints[0])] { &mut feet } else { &mut body };
        list.push(blend(pose, vertex).transform_point3(vertex.position));
    }
    let bounds = Aabb::around(body.iter().chain(&feet).copied());
    let size = bounds.size();

    // The body is over the feet. A four-legged one is also ahead of them, and gives no answer.
    if !feet.is_empty() && !body.is_empty() {
        let rise = bounds.centre() - mean(&feet);
        let axis = rise.abs().max_position();
        let clear = rise[axis].abs() > (0.9 * rise.length()).max(0.35 * size[axis]);
        return clear.then(|| Vec3::AXES[axis] * rise[axis].signum());
    }
    // Without named feet, a model stands on the plane through the origin that it rests on.
    let rests_on = |axis: usize| bounds.min[axis].abs() < 0.08 * size[axis];
    match (rests_on(1), rests_on(2)) {
        (true, false) => Some(Vec3::Y),
        (false, true) if size.z > size.y => Some(Vec3::Z),
        _ => None,
    }
}

/// The angle of a heading in degrees from +X towards +Z, snapped to an axis that is near.
fn degrees(heading: Vec3) -> f32 {
    let exact = libm::atan2f(heading.z, heading.x).to_degrees();
    let axis = (exact / 90.0).round() * 90.0;
    let snapped = if (exact - axis).abs() < SNAP_DEGREES { axis } else { exact };
    (snapped + 360.0) % 360.0
}

/// The height to draw a model at. Exporters confuse metres with centimetres, both ways.
fn usual_height(height: f32, length: f32) -> f32 {
    let mut guesses = [1.0, 1e-2, 1e2, 1e-4, 1e4].into_iter().map(|unit| height * unit);
    let guess = guesses.find(|guess| PLAUSIBLE_HEIGHTS.contains(guess));
    guess.unwrap_or(USUAL_HEIGHT * height / height.max(length))
}
