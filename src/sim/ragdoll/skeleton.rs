//! Joins a figure's bones into one tree, by where they stay together as it moves.
//!
//! A file's own hierarchy is only a hint: a rig made for inverse kinematics hangs its feet from its root.

use ae3d_core::tree::Transform;
use ae3d_data::{Figure, Pose as Skinning};
use ae3d_physics::Pose;
use glam::{Affine3A, Vec3};

use crate::sim::pose::rigid_pose;

/// Enough of each to know a figure's shape and its range of movement.
const MOST_PATCHES: usize = 6000;
const MOST_POSES: usize = 96;
/// The largest so many bones are matched pair by pair. The rest stay where their file has them.
const MOST_MATCHED: usize = 96;
/// What leaving the file's hierarchy must gain, as a share of the figure's height.
const REPARENTING_COST: f32 = 0.04;

/// A bit of the skin, in the figure's first pose.
#[derive(Clone, Copy)]
pub(super) struct SkinPatch {
    pub at: Vec3,
    pub area: f32,
}

/// Samples of a figure's skin and of its clips, from which a ragdoll is fitted.
pub(super) struct FigureSamples {
    /// For each bone, the skin that it holds more of than any other does.
    pub skin: Vec<Vec<SkinPatch>>,
    /// Each bone's frame, in each of some poses. The figure stands in the first.
    pub poses: Vec<Vec<Pose>>,
}

impl FigureSamples {
    pub fn of(figure: &Figure) -> Self {
        let bank = &figure.poses;
        let baked = (0..bank.matrices.len() as u32 / bank.joint_count).map(|it| bank.baked(it));
        let all: Vec<Skinning> = baked.chain(bank.rising().map(|(_, pose)| pose)).collect();
        let frames = |pose: &Skinning| {
            pose.joints()
                .iter()
                .zip(&bank.bones)
                .map(|(&it, bone)| rigid_pose(it, bone.origin))
                .collect()
        };

        // A hat or a shield does not size a limb, but a limb that is all optional parts has nothing else to go by.
        let [mut skin, optional] = [false, true].map(|it| skin_of(figure, &all[0], it));
        for (own, optional) in skin.iter_mut().zip(optional).filter(|(own, _)| own.is_empty()) {
            *own = optional;
        }
        Self {
            skin,
            poses: all.iter().step_by(all.len().div_ceil(MOST_POSES)).map(frames).collect(),
        }
    }

    /// How badly one bone would hang from another: how far it wanders from it, and how far it is from its skin.
    fn misfit(&self, bone: usize, parent: usize) -> f32 {
        let within = |pose: &Vec<Pose>| pose[parent].inverse() * pose[bone].position;
        let first = within(&self.poses[0]);
        let wander = self.poses.iter().map(|pose| within(pose).distance(first)).fold(0.0, f32::max);
        let origin = self.poses[0][bone].position;
        wander + self.skin[parent].iter().map(|it| it.at.distance(origin)).fold(f32::MAX, f32::min)
    }
}

/// The patches that each bone holds, of the body or of the optional parts.
fn skin_of(figure: &Figure, pose: &Skinning, is_optional: bool) -> Vec<Vec<SkinPatch>> {
    let model = &figure.model;
    let clusters = model.levels.iter().take(1).flat_map(|level| &level.clusters);
    let triangles: Vec<_> = clusters
        .filter(|it| (it.layer != 0) == is_optional)
        .flat_map(|it| {
            it.triangles.iter().map(|corners| corners.map(|at| it.vertices[usize::from(at)]))
        })
        .collect();
    let mut skin = vec![Vec::new(); figure.poses.bones.len()];
    for triangle in triangles.iter().step_by((3 * triangles.len()).div_ceil(MOST_PATCHES).max(1)) {
        let corners = triangle.map(|index| &model.vertices[index as usize]);
        let [a, b, c] = corners.map(|corner| pose.position(corner));
        let area = (b - a).cross(c - a).length() / 6.0;
        for (corner, at) in corners.into_iter().zip([a, b, c]) {
            skin[usize::from(corner.joints[0])].push(SkinPatch { at, area });
        }
    }
    skin
}

/// A figure's bones as one tree.
pub(super) struct Skeleton {
    pub parents: Vec<Option<usize>>,
    pub origins: Vec<Vec3>,
    /// The root first, and each bone after its parent.
    pub order: Vec<usize>,
}

impl Skeleton {
    pub fn of(figure: &Figure, samples: &FigureSamples) -> Self {
        let bones = &figure.poses.bones;
        let area = |bone: usize| samples.skin[bone].iter().map(|patch| patch.area).sum::<f32>();
        let mut by_size: Vec<usize> = (0..bones.len()).collect();
        by_size.sort_by(|&a, &b| area(b).total_cmp(&area(a)));
        let skinned = by_size.iter().take(MOST_MATCHED).filter(|&&it| area(it) > 0.0).count();
        let (matched, rest) = by_size.split_at(skinned.max(1));

        // A bound on the climb, since merging alike bones can leave a file's parents in a ring.
        let above = |bone: usize| {
            let ancestry = std::iter::successors(bones[bone].parent, |&it| bones[it].parent);
            ancestry.take(bones.len()).filter(|it| matched.contains(it))
        };
        let borne = |top: usize| -> f32 {
            matched
                .iter()
                .filter(|&&it| it == top || above(it).any(|it| it == top))
                .map(|&it| area(it))
                .sum()
        };
        let bearing = matched.iter().map(|&bone| (bone, borne(bone)));
        let root = bearing.max_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |(bone, _)| bone);

        // Prim's algorithm: the bone that fits the tree best joins it next.
        let cost = |bone: usize, parent: usize| {
            if above(bone).next() == Some(parent) {
                samples.misfit(bone, parent) / 2.0
            } else {
                samples.misfit(bone, parent) + REPARENTING_COST * figure.height
            }
        };
        let others = matched.iter().filter(|&&bone| bone != root);
        let mut waiting: Vec<ParentCandidate> = others
            .map(|&bone| ParentCandidate { bone, parent: root, cost: cost(bone, root) })
            .collect();
        let mut parents = vec![None; bones.len()];
        let mut order = vec![root];
        while let Some(best) =
            (0..waiting.len()).min_by(|&a, &b| waiting[a].cost.total_cmp(&waiting[b].cost))
        {
            let ParentCandidate { bone: joined, parent, .. } = waiting.swap_remove(best);
            parents[joined] = Some(parent);
            order.push(joined);
            for link in &mut waiting {
                let cost = cost(link.bone, joined);
                if cost < link.cost {
                    link.parent = joined;
                    link.cost = cost;
                }
            }
        }
        for &bone in rest {
            parents[bone] = Some(above(bone).next().unwrap_or(root));
            order.push(bone);
        }
        Self { parents, origins: bones.iter().map(|bone| bone.origin).collect(), order }
    }

    /// Each bone within its parent. Blending these keeps every bone's length, as blending matrices does not.
    pub fn locals<'a>(&'a self, skinning: &'a [Affine3A]) -> impl Iterator<Item = Transform> {
        let placed = |bone: usize| skinning[bone] * Affine3A::from_translation(self.origins[bone]);
        (0..skinning.len()).map(move |bone| {
            let local =
                self.parents[bone].map_or(placed(bone), |it| placed(it).inverse() * placed(bone));
            // A clip may hide a part by scaling it to nothing.
            if !local.is_finite() || local.matrix3.determinant().abs() < 1e-12 {
                return Transform::IDENTITY.scaled(0.0);
            }
            let (scale, rotation, translation) = local.to_scale_rotation_translation();
            Transform { translation, rotation: rotation.normalize(), scale }
        })
    }

    /// The reverse of [`Self::locals`].
    pub fn skin(&self, local: impl Fn(usize) -> Transform, skinning: &mut [Affine3A]) {
        for &bone in &self.order {
            let own = local(bone).matrix();
            skinning[bone] = self.parents[bone].map_or(own, |parent| skinning[parent] * own);
        }
        for (matrix, &origin) in skinning.iter_mut().zip(&self.origins) {
            *matrix *= Affine3A::from_translation(-origin);
        }
    }
}

/// The best parent yet found for a bone.
struct ParentCandidate {
    bone: usize,
    parent: usize,
    cost: f32,
}
