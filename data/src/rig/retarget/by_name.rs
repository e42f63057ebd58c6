//! Retargets between two exports of one skeleton, of any anatomy, by pairing bones of the same name.
//!
//! The two files may differ in units, and in the nodes above the skeleton that turn it upright, so
//! bones are copied in world space. The figure keeps its own bone lengths.

use std::collections::{BTreeSet, HashMap};

use glam::{Affine3A, Quat, Vec3};

use crate::rig::bone_name::normalised;
use crate::rig::{Channel, Clip, Humanoid, Rig, Transform};

/// Bones whose directions differ by more than this on average are not those of one skeleton.
const MOST_MISFIT_DEGREES: f32 = 25.0;
/// Angles within this of each other differ only by an exporter's rounding.
const ROUNDING_DEGREES: f32 = 0.5;
/// The share by which a bone's length may differ between two exports of one skeleton.
const LENGTH_TOLERANCE: f32 = 0.02;
/// The number of bones that an error names.
const MOST_NAMED: usize = 8;

/// The donor's bone for each of a figure's that has a namesake.
pub(super) struct NamePairing {
    /// For each node of the figure.
    mappings: Vec<Option<BoneMapping>>,
    /// The figure's units in one of the donor's.
    ratio: f32,
    /// Whether the two have the same proportions.
    congruent: bool,
    /// The figure's skinned nodes that have no namesake.
    pub(super) unpaired: Vec<usize>,
}

/// The donor's node that drives one of the figure's.
#[derive(Clone, Copy)]
struct BoneMapping {
    donor: usize,
    /// The figure's world scale at rest over the donor's.
    scale: Vec3,
    /// The figure's bone's axes in those of the donor's.
    axes: Quat,
    /// The figure's bone's place at rest less the donor's, if both rest in one pose.
    offset: Vec3,
    /// Whether its position comes from the clip, rather than from the figure's own bone.
    slides: bool,
}

/// The line from a joint's parent to the joint, at rest.
struct Segment {
    in_world: Vec3,
    in_parent: Vec3,
}

impl Segment {
    fn new(parent: Transform, child: Transform) -> Self {
        let in_world = child.translation - parent.translation;
        Self { in_world, in_parent: parent.rotation.inverse() * in_world }
    }
}

impl NamePairing {
    /// Pairs the bones, or says in a clause why they are not those of one skeleton.
    pub(super) fn new(figure: &Rig, donor: &Rig, clip: &Clip) -> Result<Self, String> {
        let twins = namesakes(figure, donor);
        let unpaired = check_coverage(figure, clip, &twins)?;

        let decomposed = |rig: &Rig| rig.rest().into_iter().map(Transform::from_matrix).collect();
        let own_rest: Vec<Transform> = decomposed(figure);
        let donor_rest: Vec<Transform> = decomposed(donor);
        let segments = |child: usize| {
            let parent = figure.nodes[child].parent?;
            let own = Segment::new(own_rest[parent], own_rest[child]);
            let other = Segment::new(donor_rest[twins[parent]?], donor_rest[twins[child]?]);
            (own.in_world.length() / other.in_world.length()).is_normal().then_some((own, other))
        };
        let segments: Vec<_> = (0..figure.nodes.len()).filter_map(segments).collect();
        let (ratio, congruent) = compare_lengths(&segments);
        let same_pose = shares_rest_pose(&segments)?;

        let mut moved = vec![false; donor.nodes.len()];
        for track in clip.tracks.iter().filter(|track| track.channel == Channel::Translation) {
            moved[track.node] |= track.varies(track.values[0].length() * 1e-3);
        }
        let mapping = |index: usize| {
            let donor = twins[index]?;
            let (own, other) = (own_rest[index], donor_rest[donor]);
            let is_top = figure.nodes[index].parent.is_none_or(|parent| twins[parent].is_none());
            let mut mapping = BoneMapping {
                donor,
                scale: own.scale / other.scale,
                axes: Quat::IDENTITY,
                offset: Vec3::ZERO,
                slides: moved[donor] || is_top,
            };
            if same_pose {
                mapping.axes = other.rotation.inverse() * own.rotation;
                mapping.offset = own.translation - other.translation * ratio;
            }
            mapping.scale.is_finite().then_some(mapping)
        };
        let mappings = (0..figure.nodes.len()).map(mapping).collect();
        Ok(Self { mappings, ratio, congruent, unpaired })
    }

    /// Whether the donor has all the bones of the figure's body, at the same proportions.
    pub(super) fn is_same_skeleton(&self, body: &Humanoid) -> bool {
        self.congruent && body.bones.iter().all(|bone| self.mappings[bone.node].is_some())
    }

    /// The place in the world of each of the figure's nodes, given those of the donor's.
    pub(super) fn world(&self, figure: &Rig, donor: &[Affine3A]) -> Vec<Affine3A> {
        let place = |mapping: BoneMapping| {
            Vec3::from(donor[mapping.donor].translation) * self.ratio + mapping.offset
        };
        let mut world: Vec<Affine3A> = Vec::with_capacity(figure.nodes.len());
        for (node, mapping) in figure.nodes.iter().zip(&self.mappings) {
            let parent = node.parent.map_or(Affine3A::IDENTITY, |parent| world[parent]);
            let carried = parent * node.rest.matrix();
            world.push(mapping.map_or(carried, |mapping| {
                let mut copy = Transform::from_matrix(donor[mapping.donor]);
                copy.scale *= mapping.scale;
                copy.rotation *= mapping.axes;
                copy.translation = match node.parent.and_then(|parent| self.mappings[parent]) {
                    _ if !mapping.slides => carried.translation.into(),
                    Some(above) => Vec3::from(parent.translation) + place(mapping) - place(above),
                    None => place(mapping),
                };
                copy.matrix()
            }));
        }
        world
    }
}

/// For each of the figure's nodes, the donor's of the same name.
fn namesakes(figure: &Rig, donor: &Rig) -> Vec<Option<usize>> {
    let names = donor.nodes.iter().enumerate().rev().map(|(i, node)| (normalised(&node.name), i));
    let by_name: HashMap<String, usize> = names.filter(|(name, _)| !name.is_empty()).collect();
    figure.nodes.iter().map(|node| by_name.get(&normalised(&node.name)).copied()).collect()
}

/// The figure's skinned nodes that have no namesake. It is an error if they are half of them and half of the clip
/// goes unused too, as when two rigs have only a `Head` in common.
fn check_coverage(
    figure: &Rig,
    clip: &Clip,
    twins: &[Option<usize>],
) -> Result<Vec<usize>, String> {
    let skinned: BTreeSet<usize> = figure.joints.iter().map(|joint| joint.node).collect();
    let unpaired: Vec<usize> =
        skinned.iter().copied().filter(|&node| twins[node].is_none()).collect();
    let animated: BTreeSet<usize> = clip.tracks.iter().map(|track| track.node).collect();
    let paired: BTreeSet<usize> = twins.iter().flatten().copied().collect();
    let used = animated.intersection(&paired).count();
    if used > 0 && (2 * unpaired.len() < skinned.len() || 2 * used > animated.len()) {
        return Ok(unpaired);
    }

    let names =
        unpaired.iter().take(MOST_NAMED).map(|&node| format!("\"{}\"", figure.nodes[node].name));
    let names = names.collect::<Vec<_>>().join(", ");
    Err(match unpaired.len() {
        0 => String::from("it moves no bone that the figure has"),
        1..=MOST_NAMED => format!("it has no bone for {names}"),
        count => format!("it has no bone for {names} or {} more", count - MOST_NAMED),
    })
}

/// The median ratio of the figure's lengths to the donor's, and whether nearly all have it. A few, such as that from
/// the root to the hips, change with the pose.
fn compare_lengths(segments: &[(Segment, Segment)]) -> (f32, bool) {
    let ratios =
        segments.iter().map(|(own, other)| own.in_world.length() / other.in_world.length());
    let mut ratios: Vec<f32> = ratios.collect();
    ratios.sort_by(f32::total_cmp);
    let median = ratios.get(ratios.len() / 2).copied().unwrap_or(1.0);
    let odd = ratios.iter().filter(|&ratio| (ratio / median - 1.0).abs() > LENGTH_TOLERANCE);
    (median, 10 * odd.count() <= ratios.len())
}

/// Whether the two rest in one pose, whatever their bones' axes. If not they must have the same axes, as does a file
/// that rests in a frame of its clip.
fn shares_rest_pose(segments: &[(Segment, Segment)]) -> Result<bool, String> {
    let mean_degrees = |line: fn(&Segment) -> Vec3| {
        let angles = segments.iter().map(|(own, other)| line(own).angle_between(line(other)));
        angles.sum::<f32>().to_degrees() / segments.len().max(1) as f32
    };
    let pose_misfit = mean_degrees(|segment| segment.in_world);
    let axes_misfit = mean_degrees(|segment| segment.in_parent);
    if pose_misfit.min(axes_misfit) > MOST_MISFIT_DEGREES {
        return Err(String::from("its bones have neither the figure's rest pose nor its axes"));
    }
    Ok(pose_misfit <= axes_misfit + ROUNDING_DEGREES)
}
