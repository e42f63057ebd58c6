//! Imports a figure: chooses the clips, normalises the placement, and extracts root motion.

use std::path::Path;

use ae3d_core::instance::MAX_CLIPS;
use ae3d_jobs::Pool;
use glam::{Affine3A, Vec3};

use super::clip_source::sample_retargeted;
use super::names::{
    find_deaths, find_idle, find_like, find_rising, goes_sideways, is_death, is_gait,
};
use super::placement::{FigurePlacement, mean};
use super::pose_bank::{InPlaceClip, RagdollRig};
use super::sampled_clip::{SampledClip, VertexSubset, VertexTrajectories, horizontal};
use super::topple::topple;
use crate::import::ImportContext;
use crate::rig::{ClipSpace, Joint, Rig, SourceModel};
use crate::{Bone, DataError, Fault, Figure, FigureOptions, Model, PartFilter, Variety};

/// A loop that covers this share of the figure's height is a gait whatever its name. A dance shuffles less.
const LEAST_UNNAMED_STRIDE: f32 = 0.3;
/// A model that is taller than this by its own account is as likely to be in centimetres as in metres.
const DOUBTFUL_HEIGHT: f32 = 20.0;

impl Figure {
    /// Loads a glTF, GLB, FBX or OBJ file and bakes the clips that `options` ask for.
    ///
    /// The model needs no particular units, up axis or front: they are found from its rest pose and
    /// its walk. What is guessed or ignored is in [`Figure::warnings`]. The bare name of a [built-in
    /// figure](Self::built_in) is that figure.
    pub fn load(path: &Path, options: &FigureOptions, pool: &Pool) -> Result<Self, DataError> {
        Self::import(path, options, &mut ImportContext::new(pool))
    }

    pub(crate) fn import(
        path: &Path,
        options: &FigureOptions,
        import: &mut ImportContext,
    ) -> Result<Self, DataError> {
        if let Some(name) = Self::built_in_name(path) {
            return Self::built_in(name, options, import.pool);
        }
        options.check()?;
        let mut source = SourceModel::open(path, import)?;
        let mesh = &mut source.rig.mesh;
        let parts: Vec<&str> = mesh.parts.iter().map(|part| part.name.as_str()).collect();
        let materials = mesh.materials.iter().map(|material| material.name.as_str());
        let materials: Vec<&str> = materials.filter(|name| !name.is_empty()).collect();
        let unmatched = options.unmatched(&path.display().to_string(), &parts, &materials)?;
        let hidden: Vec<String> =
            options.hidden.iter().filter(|name| !unmatched.contains(name)).cloned().collect();
        PartFilter { only: None, hidden: hidden.clone() }.remove_others(mesh);
        let nothing = || Fault::empty().in_file(path);
        if source.rig.mesh.parts.is_empty() {
            return Err(nothing());
        }

        let rig = &source.rig;
        let rest = SampledClip::sample("rest", (0.0, 0.0), |_| rig.skinning(&rig.rest()));
        let rest = rest.map_err(|fault| fault.in_file(path))?;
        let own_walk = source.walk().map(|clip| source.sample_clip(clip, path)).transpose()?;

        let mut sampled_clips = Vec::new();
        for request in &options.clips {
            sampled_clips.push((source.sample_requested(request, path, import)?, request.loops));
        }
        if sampled_clips.is_empty() {
            let default_clip = match &own_walk {
                Some(walk) => walk.clone(),
                None => source.fallback_clip(&rest, path, import)?,
            };
            sampled_clips.push((default_clip, None));
        }

        // The file's own walk comes first, so that the figure is the same whatever clips it plays.
        let requested = sampled_clips.iter().map(|(sampled, _)| sampled);
        let mut candidates = (own_walk.iter().chain(requested))
            .filter(|sampled| sampled.space == ClipSpace::File && !goes_sideways(&sampled.name));
        let walk = candidates.clone().find(|sampled| is_gait(&sampled.name)).or_else(|| {
            candidates.next().filter(|_| options.clips.len() <= 1 && source.sole_clip().is_some())
        });
        let subset = VertexSubset::new(&rig.mesh.vertices);
        let placement =
            FigurePlacement::find(&source, &rest, walk, &subset, options).ok_or_else(nothing)?;
        if options.height.is_none() && placement.height > DOUBTFUL_HEIGHT {
            let height = placement.height;
            let remedy = "give a height if its unit is not the metre";
            import.warn(path, format_args!("it keeps its own height of {height:.0} m; {remedy}"));
        }

        for request in &options.extras {
            let sampled = match (&request.file, find_like(&source.clip_names(), &request.name)) {
                (Some(file), _) => sample_retargeted(rig, request, file, import)?,
                (None, Some(index)) => source.sample_clip(index, path)?,
                (None, None) => continue,
            };
            if sampled_clips.len() < MAX_CLIPS
                && sampled_clips.iter().all(|(baked, _)| baked.name != sampled.name)
            {
                sampled_clips.push((sampled, request.loops));
            }
        }
        let idle = find_idle(&source.clip_names()).filter(|&idle| {
            let baked =
                sampled_clips.iter().any(|(sampled, _)| sampled.name == source.clips[idle].name);
            options.idle && !baked && sampled_clips.len() < MAX_CLIPS
        });
        if let Some(idle) = idle {
            sampled_clips.push((source.sample_clip(idle, path)?, Some(true)));
        }

        let deaths = if options.deaths { find_deaths(&source.clip_names()) } else { Vec::new() };
        for death in deaths {
            let name = &source.clips[death].name;
            match sampled_clips.iter().position(|(sampled, _)| sampled.name == *name) {
                Some(index) => _ = sampled_clips[index].1.get_or_insert(false),
                // As with getting up, a fault in it is no reason to refuse the file.
                None if sampled_clips.len() < MAX_CLIPS => {
                    sampled_clips
                        .extend(source.sample_clip(death, path).ok().map(|it| (it, Some(false))));
                }
                None => {}
            }
        }

        let mut clips: Vec<InPlaceClip> = sampled_clips
            .into_iter()
            .map(|(sampled, loops)| bake(sampled, loops, &placement, &subset))
            .collect();

        // A figure can do without this clip, so a fault in it is no reason to refuse the file.
        let rising =
            find_rising(&source.clip_names()).and_then(|clip| source.sample_clip(clip, path).ok());
        let ragdoll_rig = RagdollRig {
            bones: bones(rig, placement.to_figure),
            rising: rising.map_or(Vec::new(), |sampled| {
                bake(sampled, Some(false), &placement, &subset).frames
            }),
        };

        let mut mesh = source.rig.mesh;
        for vertex in &mut mesh.vertices {
            *vertex = vertex.transformed(placement.to_figure);
        }
        if options.deaths
            && clips.len() < MAX_CLIPS
            && !clips.iter().any(|it| !it.loops && is_death(&it.name))
        {
            clips.push(topple(&mesh.vertices, &clips[0].frames[0], placement.height));
        }
        for material in mesh.materials.iter_mut().filter(|material| material.blended) {
            material.blended = false;
            material.alpha_cutoff = Some(0.5);
            import.warn(path, "a figure's blended materials are cut out at half alpha");
        }
        if !std::mem::take(&mut mesh.lights).is_empty() {
            import.warn(path, "a figure's lights are ignored");
        }
        Model::require_memory(&mesh).map_err(|fault| fault.in_file(path))?;
        let (variety, layers) = Variety::of(&mut mesh, &options.choices, &options.tinted)?;

        let name = path.file_stem().unwrap_or_default().to_string_lossy();
        Ok(Self {
            facing: placement.facing,
            variety,
            hidden,
            unmatched,
            warnings: std::mem::take(&mut import.warnings),
            ..Self::assemble(
                &name,
                placement.height,
                mesh,
                &layers,
                clips,
                ragdoll_rig,
                import.pool,
            )
        })
    }
}

/// The skeleton: each joint under the nearest joint above its node, with its origin in figure
/// space.
fn bones(rig: &Rig, to_figure: Affine3A) -> Vec<Bone> {
    let mut joint_of_node = vec![None; rig.nodes.len()];
    for (index, joint) in rig.joints.iter().enumerate() {
        joint_of_node[joint.node].get_or_insert(index);
    }
    let above = |node: &usize| rig.nodes[*node].parent;
    let bone = |joint: &Joint| {
        let origin = to_figure.transform_point3(joint.inverse_bind.inverse().translation.into());
        Bone {
            name: rig.nodes[joint.node].name.clone(),
            parent: std::iter::successors(above(&joint.node), above)
                .find_map(|it| joint_of_node[it]),
            origin: if origin.is_finite() { origin } else { Vec3::ZERO },
        }
    };
    rig.joints.iter().map(bone).collect()
}

/// Moves a sampled clip into figure space, extracts its root motion, and measures its stride.
fn bake(
    mut sampled: SampledClip,
    loops: Option<bool>,
    placement: &FigurePlacement,
    subset: &VertexSubset,
) -> InPlaceClip {
    sampled.transform(placement.to_figure_from(sampled.space));
    let trajectories = VertexTrajectories::new(&sampled, subset, placement.height);
    let gait = is_gait(&sampled.name);
    let loops = loops.unwrap_or_else(|| gait || trajectories.closes());
    let travel = match trajectories.root_motion() {
        Some(root_motion) => {
            sampled.remove_root_motion(root_motion);
            // It may set off from anywhere.
            let start = horizontal(mean(&subset.posed(&sampled.frames[0])));
            sampled.transform(Affine3A::from_translation(placement.centre - start));
            root_motion
        }
        None if loops => {
            let planted = trajectories.implied_root_motion().unwrap_or_default();
            // Stiff legs that swing like pendulums never plant. Each swing is one of two steps.
            let swing = if gait { trajectories.foot_swing(Vec3::Z) } else { 0.0 };
            if planted.length() > 0.5 * swing { planted } else { Vec3::Z * (2.0 * swing) }
        }
        None => Vec3::ZERO,
    };
    let stride = travel.length();
    let travels = loops && (gait || stride > LEAST_UNNAMED_STRIDE * placement.height);
    let heading = if travels { placement.heading(travel, sampled.space) } else { 0.0 };
    if loops {
        sampled.close_loop();
    }

    let from_figure = placement.to_figure.inverse();
    for matrix in sampled.frames.iter_mut().flatten() {
        *matrix *= from_figure;
    }
    InPlaceClip {
        name: sampled.name,
        seconds: sampled.seconds,
        stride,
        heading,
        loops,
        frames: sampled.frames,
    }
}
