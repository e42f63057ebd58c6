//! Retargets between any two humanoids, by pairing the parts of their bodies.
//!
//! Both are turned to stand along +Y and face +Z. Each of the figure's bones then turns from its rest pose as the
//! donor's does, so the bones' own axes play no part. Limbs are first aligned with the donor's at rest, which makes
//! up for a T pose against an A pose. The hips and the feet follow the donor's, scaled by the length of the legs.

use glam::{Affine3A, FloatExt, Quat, Vec3};

use super::leg_ik::LegJoints;
use crate::mesh::lowest;
use crate::rig::humanoid::{BodyPart, Finger, HumanBone, Side};
use crate::rig::{Clip, Humanoid, Rig, Transform, blend};

/// The number of poses in which a clip's floor is looked for.
const FLOOR_SAMPLES: usize = 60;
/// The share of those in which a foot is taken to be on the floor. A sprint has about as many.
const CONTACT_SHARE: f32 = 0.2;
/// Feet that stay this share of a leg's length above the origin and their rest pose are meant to be in the air.
const AIRBORNE_HEIGHT: f32 = 0.25;
/// The share of a leg's length above the floor from which a foot is eased onto it.
const LANDING_HEIGHT: f32 = 0.02;
/// The share of its length by which a leg is drawn up before its foot is levelled instead. A long foot on a short leg
/// would otherwise fold the knee to keep its toes out of the floor.
const MOST_TUCK: f32 = 0.08;
/// The number of vertices that stand for a foot, at most.
const MOST_FOOT_VERTICES: usize = 512;

/// The donor's bone for each part of a figure's body.
pub(super) struct AnatomyPairing {
    figure: Skeleton,
    donor: Skeleton,
    /// For each of the figure's humanoid bones.
    mappings: Vec<Option<BoneMapping>>,
    /// The transform that stands the donor's clip on y = 0, facing +Z.
    stand_clip: Affine3A,
    /// The length of the figure's legs over that of the donor's.
    ratio: f32,
    /// The vertices of each of the figure's feet at rest, with the node that carries each.
    feet: [Vec<(usize, Vec3)>; 2],
}

/// The donor's node that drives one of the figure's bones.
#[derive(Clone, Copy)]
struct BoneMapping {
    donor: usize,
    /// The rotation from the figure's rest pose to the donor's.
    alignment: Quat,
}

/// One of the figure's legs, against the place where its foot belongs.
struct LegFit {
    joints: LegJoints,
    /// The donor's line from the hip to the ankle, at the figure's size.
    reach: Vec3,
    /// The distance by which the foot goes further below its ankle than at rest.
    dip: f32,
    /// The height that the hip has to gain, for that reach to put the foot in its place.
    rise: f32,
}

/// A humanoid at rest, standing along +Y and facing +Z.
struct Skeleton {
    body: Humanoid,
    rest: Vec<Affine3A>,
    legs: [LegNodes; 2],
}

/// The nodes of a leg's bones.
#[derive(Clone, Copy)]
struct LegNodes {
    upper: usize,
    lower: usize,
    foot: usize,
    toes: Option<usize>,
}

impl LegNodes {
    fn joints(self, world: &[Affine3A]) -> LegJoints {
        let [hip, knee, ankle] =
            [self.upper, self.lower, self.foot].map(|node| world[node].translation.into());
        LegJoints { hip, knee, ankle }
    }
}

impl Skeleton {
    fn new(rig: &Rig, body: Humanoid) -> Self {
        let rest = rig.rest();
        let rest = transformed(Affine3A::from_quat(body.orientation(&rest).inverse()), &rest);
        let legs = Side::BOTH.map(|side| {
            let node = |part| body.node(side, part).expect("a humanoid has whole legs");
            LegNodes {
                upper: node(BodyPart::UpperLeg),
                lower: node(BodyPart::LowerLeg),
                foot: node(BodyPart::Foot),
                toes: body.node(side, BodyPart::Toes),
            }
        });
        Self { body, rest, legs }
    }

    fn position(&self, node: usize) -> Vec3 {
        self.rest[node].translation.into()
    }

    fn leg_length(&self) -> f32 {
        self.legs.iter().map(|leg| leg.joints(&self.rest).length()).sum::<f32>() / 2.0
    }

    /// The height of a foot above its rest pose: that of the ankle or of the toes, whichever is less.
    fn lift(&self, leg: LegNodes, world: &[Affine3A]) -> f32 {
        let lift = |node: usize| world[node].translation.y - self.position(node).y;
        lift(leg.foot).min(lift(leg.toes.unwrap_or(leg.foot)))
    }

    /// The transform that turns a clip to face +Z, and brings its planted feet to their height at rest.
    fn stand(&self, rig: &Rig, clip: &Clip) -> Affine3A {
        let (start, end) = clip.span();
        let time = |step| start + (end - start) * step as f32 / FLOOR_SAMPLES as f32;

        // Some converters turn the clips upright and leave the rest pose on its back.
        let stands = |orientation: Quat| (orientation * Vec3::Y).y > 0.5;
        let mut orientation = self.body.orientation(&rig.rest());
        let [first, last] = [start, end].map(|time| self.body.orientation(&clip.world(rig, time)));
        if !stands(orientation) && stands(first) && stands(last) {
            orientation = first;
        }
        let turn = Affine3A::from_quat(orientation.inverse());

        let lower_lift = |step| {
            let world = transformed(turn, &clip.world(rig, time(step)));
            self.lift(self.legs[0], &world).min(self.lift(self.legs[1], &world))
        };
        let mut lifts: Vec<f32> = (0..FLOOR_SAMPLES).map(lower_lift).collect();
        lifts.sort_by(f32::total_cmp);
        let planted = lifts[(CONTACT_SHARE * FLOOR_SAMPLES as f32) as usize];

        // A rest pose may be centred on its hips, while the clip stands on the origin.
        let ankles = self.body.midpoint(BodyPart::Foot, &self.rest);
        let airborne = planted.min(ankles.y + planted) > AIRBORNE_HEIGHT * self.leg_length();
        let floor = if airborne { lifts[0].min(0.0) } else { planted };
        Affine3A::from_translation(Vec3::NEG_Y * floor) * turn
    }
}

impl AnatomyPairing {
    pub(super) fn new(
        rig: &Rig,
        body: Humanoid,
        donor_rig: &Rig,
        donor_body: Humanoid,
        clip: &Clip,
    ) -> Self {
        let figure = Skeleton::new(rig, body);
        let donor = Skeleton::new(donor_rig, donor_body);
        Self {
            mappings: pair_bones(&figure, &donor),
            stand_clip: donor.stand(donor_rig, clip),
            ratio: figure.leg_length() / donor.leg_length(),
            feet: foot_vertices(rig, &figure),
            figure,
            donor,
        }
    }

    /// The place of each of the figure's nodes as it stands on y = 0, given those of the donor's in its file.
    pub(super) fn world(&self, rig: &Rig, donor: &[Affine3A]) -> Vec<Affine3A> {
        let donor = transformed(self.stand_clip, donor);
        let mut turns = self.turns(&donor);

        // A leg can be bent and cannot be stretched, so the hips take the lesser rise and the other leg is drawn up.
        let mut fits = self.fit_legs(rig, &turns, &donor);
        let lesser_rise = |fits: &[LegFit; 2]| fits[0].rise.min(fits[1].rise);
        for (fit, nodes) in fits.iter().zip(self.figure.legs) {
            let excess = fit.rise - lesser_rise(&fits) - MOST_TUCK * fit.joints.length();
            if excess > 0.0 && fit.dip > 0.0 {
                level_foot(nodes, (excess / fit.dip).min(1.0), &mut turns);
            }
        }
        fits = self.fit_legs(rig, &turns, &donor);
        let rise = lesser_rise(&fits);
        for (fit, nodes) in fits.iter().zip(self.figure.legs) {
            let target = fit.joints.hip + fit.reach + Vec3::Y * (fit.rise - rise);
            bend_leg(nodes, fit.joints, target, &mut turns);
        }

        let travel = self.donor.body.midpoint(BodyPart::UpperLeg, &donor)
            - self.donor.body.midpoint(BodyPart::UpperLeg, &self.donor.rest);
        let shift = travel * self.ratio - fits[0].joints.hip.midpoint(fits[1].joints.hip);
        self.moved(&self.motions(rig, &turns, shift.with_y(rise)))
    }

    /// Measures each leg, in the pose that `turns` alone give, against the place where its foot belongs.
    fn fit_legs(&self, rig: &Rig, turns: &[Option<Quat>], donor: &[Affine3A]) -> [LegFit; 2] {
        let motions = self.motions(rig, turns, Vec3::ZERO);
        let world = self.moved(&motions);
        [0, 1].map(|side| {
            let nodes = self.figure.legs[side];
            let joints = nodes.joints(&world);
            let foot = self.feet[side].iter();
            let depth_at_rest =
                self.figure.position(nodes.foot).y - lowest(foot.clone().map(|(_, point)| *point));
            let depth = joints.ankle.y
                - lowest(foot.map(|&(node, point)| motions[node].transform_point3(point)));
            let dip = depth - depth_at_rest;

            let source = self.donor.legs[side].joints(donor);
            let reach = (source.ankle - source.hip) * self.ratio;
            let ankle_height = depth + self.clearance(side, dip, donor);
            LegFit { joints, reach, dip, rise: ankle_height - reach.y - joints.hip.y }
        })
    }

    /// The height above the floor for a sole that dips below its ankle by `dip` more than at rest. In the air the ankle
    /// follows the donor's. As that lands the sole does, whatever the shape of the foot.
    fn clearance(&self, side: usize, dip: f32, donor: &[Affine3A]) -> f32 {
        let leg = self.donor.legs[side];
        let ankle_lift = donor[leg.foot].translation.y - self.donor.position(leg.foot).y;
        let in_air = (ankle_lift * self.ratio - dip).max(0.0);
        let lift = self.donor.lift(leg, donor).max(0.0);
        let aloft = (lift / (LANDING_HEIGHT * self.donor.leg_length())).min(1.0);
        (lift * self.ratio).lerp(in_air, aloft)
    }

    /// The rotation of each of the figure's nodes from its rest pose, if the donor drives it.
    fn turns(&self, donor: &[Affine3A]) -> Vec<Option<Quat>> {
        let mut turns = vec![None; self.figure.rest.len()];
        for (bone, mapping) in self.figure.body.bones.iter().zip(&self.mappings) {
            turns[bone.node] = mapping.map(|mapping| {
                let motion = donor[mapping.donor] * self.donor.rest[mapping.donor].inverse();
                Transform::from_matrix(motion).rotation * mapping.alignment
            });
        }
        turns
    }

    /// The rigid motion of each node from its rest pose, with the hips moved by `shift`.
    fn motions(&self, rig: &Rig, turns: &[Option<Quat>], shift: Vec3) -> Vec<Affine3A> {
        let bones = &self.figure.body.bones;
        let mut of_bones: Vec<Option<Affine3A>> = vec![None; rig.nodes.len()];
        for bone in bones {
            let parent = bone.parent.and_then(|parent| of_bones[parent]);
            let mut motion = parent.unwrap_or(Affine3A::from_translation(shift));
            if let Some(turn) = turns[bone.node] {
                let pivot = self.figure.position(bone.node);
                let translation = motion.transform_point3(pivot) - turn * pivot;
                motion = Affine3A::from_rotation_translation(turn, translation);
            }
            of_bones[bone.node] = Some(motion);
        }

        // Any other node goes with the one above it, or else with the hips.
        let hips = of_bones[bones[0].node].unwrap_or_default();
        let mut motions: Vec<Affine3A> = Vec::with_capacity(rig.nodes.len());
        for (node, own) in rig.nodes.iter().zip(of_bones) {
            motions.push(own.or(node.parent.map(|parent| motions[parent])).unwrap_or(hips));
        }
        motions
    }

    fn moved(&self, motions: &[Affine3A]) -> Vec<Affine3A> {
        motions.iter().zip(&self.figure.rest).map(|(motion, rest)| *motion * *rest).collect()
    }
}

/// Turns a foot and its toes by a share of the way to lying flat.
fn level_foot(nodes: LegNodes, share: f32, turns: &mut [Option<Quat>]) {
    for node in [nodes.foot].into_iter().chain(nodes.toes) {
        turns[node] =
            turns[node].map(|turn| turn.slerp(arc(turn * Vec3::Y, Vec3::Y) * turn, share));
    }
}

/// Turns a leg's thigh and shin so that its ankle reaches `target`.
fn bend_leg(nodes: LegNodes, leg: LegJoints, target: Vec3, turns: &mut [Option<Quat>]) {
    let front = turns[nodes.upper].unwrap_or_default() * Vec3::Z;
    let bent = leg.reach(target, front);
    let thigh = arc(leg.knee - leg.hip, bent.knee - bent.hip);
    let shin = arc(leg.ankle - leg.knee, bent.ankle - bent.knee);
    for (node, correction) in [(nodes.upper, thigh), (nodes.lower, shin)] {
        turns[node] = turns[node].map(|turn| correction * turn);
    }
}

/// The donor's bone for each of the figure's, with their alignment.
fn pair_bones(figure: &Skeleton, donor: &Skeleton) -> Vec<Option<BoneMapping>> {
    let mut alignments = vec![Quat::IDENTITY; figure.rest.len()];
    let pair = |&HumanBone { side, part, node, parent }: &HumanBone| {
        // The torso is upright and the feet are flat in any rest pose, and their shapes are the figure's own.
        let inherited = parent.filter(|_| part != BodyPart::Foot).map(|parent| alignments[parent]);
        let inherited = inherited.unwrap_or_default();
        alignments[node] = inherited;

        let twin = donor.body.node(side, counterpart(part, &figure.body, &donor.body))?;
        let tips = aims(part)
            .into_iter()
            .find_map(|aim| figure.body.node(side, aim).zip(donor.body.node(side, aim)));
        if let Some((own_tip, donor_tip)) = tips {
            let own = inherited * (figure.position(own_tip) - figure.position(node));
            alignments[node] =
                arc(own, donor.position(donor_tip) - donor.position(twin)) * inherited;
        }
        Some(BoneMapping { donor: twin, alignment: alignments[node] })
    };
    figure.body.bones.iter().map(pair).collect()
}

/// The donor's part for one of the figure's. Spines of different lengths are paired from the chest down.
fn counterpart(part: BodyPart, figure: &Humanoid, donor: &Humanoid) -> BodyPart {
    let BodyPart::Spine(index) = part else { return part };
    let count = ((usize::from(index) + 1) * donor.spine_length()).div_ceil(figure.spine_length());
    BodyPart::Spine(count.saturating_sub(1) as u8)
}

/// The parts that a limb's bone points at, the best first.
fn aims(part: BodyPart) -> Vec<BodyPart> {
    let knuckle = BodyPart::Finger(Finger::Middle, 0);
    match part {
        BodyPart::UpperArm => vec![BodyPart::LowerArm],
        BodyPart::LowerArm => vec![BodyPart::Hand, knuckle],
        BodyPart::Hand => vec![knuckle],
        BodyPart::Finger(finger, index) => vec![BodyPart::Finger(finger, index + 1)],
        BodyPart::UpperLeg => vec![BodyPart::LowerLeg],
        BodyPart::LowerLeg => vec![BodyPart::Foot],
        _ => Vec::new(),
    }
}

/// Some of the vertices of each foot at rest, with the node that carries each. A foot that has none is given a point
/// on the ground under its ankle.
fn foot_vertices(rig: &Rig, figure: &Skeleton) -> [Vec<(usize, Vec3)>; 2] {
    let skinning = rig.skinning(&figure.rest);
    let vertices = rig.mesh.vertices.iter().map(|vertex| {
        let node = rig.joints[usize::from(vertex.joints[0])].node;
        (node, blend(&skinning, vertex).transform_point3(vertex.position))
    });
    let vertices: Vec<(usize, Vec3)> = vertices.collect();
    let ground = lowest(vertices.iter().map(|(_, point)| *point));

    figure.legs.map(|leg| {
        let of_foot = vertices.iter().copied().filter(|(node, _)| rig.is_within(*node, leg.foot));
        let mut of_foot: Vec<(usize, Vec3)> = of_foot.collect();
        if of_foot.is_empty() {
            of_foot.push((leg.foot, figure.position(leg.foot).with_y(ground)));
        }
        of_foot.iter().copied().step_by(of_foot.len().div_ceil(MOST_FOOT_VERTICES)).collect()
    })
}

/// The least rotation from one direction to another, or none if either has no length.
fn arc(from: Vec3, to: Vec3) -> Quat {
    let directions = from.try_normalize().zip(to.try_normalize());
    directions.map_or(Quat::IDENTITY, |(from, to)| Quat::from_rotation_arc(from, to))
}

fn transformed(by: Affine3A, world: &[Affine3A]) -> Vec<Affine3A> {
    world.iter().map(|node| by * *node).collect()
}
