//! The content as rays meet it: a bottom-level acceleration structure (BLAS) for each model and for
//! each baked frame of each figure, under two top-level ones (TLAS).

use std::mem::offset_of;

use ae3d_data::{Figure, Lod, Model, Scenery, Vertex, joint_matrix};
use ae3d_gpu::{
    AccelerationStructure, AccelerationStructureBuild, Buffer, Commands, Gpu, RAY_INSTANCE_BYTES,
    Result,
};
use glam::Vec3;

use super::Content;
use super::tables::casts;
use crate::layout::{REACH_RINGS, RayInstance};

/// Rays meet a figure's coarsest LOD that strays by no more than this share of its height.
const ERROR_SHARE: f32 = 1.0 / 90.0;
/// How far a walker's limb may be from where its nearest baked frame has it.
const BETWEEN_FRAMES_METRES: f32 = 0.015;
/// The mask of an instance that every ray can meet.
const EVERY_RAY: u32 = 0xff << 24;

/// The acceleration structures of the scenery and of the crowd.
pub(crate) struct RayStructures {
    /// The scenery's TLAS, which is built again only when a prop is removed.
    pub(crate) scenery: AccelerationStructureBuild,
    scenery_instances: Buffer,
    /// The prop that each of those instances is, in rising order.
    scenery_props: Vec<u32>,
    /// The crowd's TLAS, which is built in every frame from `instances`.
    pub(crate) crowd: AccelerationStructureBuild,
    pub(crate) instances: Buffer,
    /// The address of each baked frame's BLAS.
    pub(crate) blas_addresses: Buffer,
    /// The number of figures in each ring about the eye.
    pub(crate) rings: Buffer,
    /// The most figures in the crowd's TLAS.
    pub(crate) budget: u32,
    /// How far a BLAS may be from the figure that is drawn.
    pub(crate) error_metres: f32,
    /// Every BLAS. Instances name them by address, which does not keep them alive.
    _bottom_levels: Vec<AccelerationStructure>,
}

impl RayStructures {
    pub(crate) fn new(gpu: &Gpu, content: Content, budget: u32) -> Result<Self> {
        let mut builds = Vec::new();
        let mut lod_error = 0.0_f32;
        for figure in content.kinds.iter().map(|kind| kind.figure) {
            let lod = traced_lod(figure);
            lod_error = lod_error.max(lod.error);
            for frame in 0..figure.poses.matrices.len() as u32 / figure.poses.joint_count {
                let pose = figure.poses.baked(frame);
                let corners = corners(&figure.model, lod, true, |vertex| pose.position(vertex));
                builds.push(AccelerationStructureBuild::bottom_level(gpu, &corners)?);
            }
        }
        let blas_addresses: Vec<[u32; 2]> = builds.iter().map(|build| build.address()).collect();

        let (scenery_props, props) = prop_instances(gpu, content.scenery, &mut builds)?;
        let prop_buffer = gpu.staging_buffer(&props)?;
        let scenery = AccelerationStructureBuild::top_level(gpu, &prop_buffer, props.len() as u32)?;
        gpu.run_now(|commands| {
            for build in &builds {
                commands.build_acceleration_structure(build);
            }
            commands.barrier();
            commands.build_acceleration_structure(&scenery);
        })?;

        let bytes = u64::from(budget) * RAY_INSTANCE_BYTES;
        let instances = gpu.storage_buffer("the budget of traced figures", bytes)?;
        Ok(Self {
            scenery,
            scenery_instances: prop_buffer,
            scenery_props,
            crowd: AccelerationStructureBuild::top_level(gpu, &instances, budget)?,
            instances,
            blas_addresses: gpu.upload("the table of shapes", &blas_addresses)?,
            rings: gpu.device_buffer(u64::from(REACH_RINGS) * 4)?,
            budget,
            error_metres: lod_error + BETWEEN_FRAMES_METRES,
            _bottom_levels: builds.into_iter().map(|build| build.structure).collect(),
        })
    }

    /// Has every ray pass through some of the scenery's props.
    pub(crate) fn remove_scenery(&self, commands: &mut Commands, props: &[u32]) {
        // Clearing an instance's mask keeps its BLAS: lavapipe crashes on a scenery TLAS with null instances.
        for instance in props.iter().filter_map(|prop| self.scenery_props.binary_search(prop).ok())
        {
            let mask =
                instance as u64 * RAY_INSTANCE_BYTES + offset_of!(RayInstance, index_mask) as u64;
            commands.zero(&self.scenery_instances.clone().slice(mask..mask + 4));
        }
        commands.barrier();
        commands.build_acceleration_structure(&self.scenery);
    }
}

/// The LOD of a figure that rays meet.
fn traced_lod(figure: &Figure) -> &Lod {
    let levels = &figure.model.levels;
    levels.iter().rfind(|level| level.error <= figure.height * ERROR_SHARE).unwrap_or(&levels[0])
}

/// The props that stop rays, and their instances. Each model's BLAS is added to `builds`.
fn prop_instances(
    gpu: &Gpu,
    scenery: &Scenery,
    builds: &mut Vec<AccelerationStructureBuild>,
) -> Result<(Vec<u32>, Vec<RayInstance>)> {
    let mut addresses = Vec::new();
    for model in &scenery.models {
        let corners = corners(model, &model.levels[0], false, |vertex| vertex.position);
        if corners.is_empty() {
            addresses.push(None);
        } else {
            let build = AccelerationStructureBuild::bottom_level(gpu, &corners)?;
            addresses.push(Some(build.address()));
            builds.push(build);
        }
    }

    let mut instances = Vec::new();
    for (index, prop) in (0..).zip(&scenery.props) {
        let model = prop.model as usize;
        if let Some(blas) = addresses[model]
            && casts(prop, &scenery.models[model])
        {
            let rows = joint_matrix(prop.transform);
            instances
                .push((index, RayInstance { rows, index_mask: EVERY_RAY, offset_flags: 0, blas }));
        }
    }
    Ok(instances.into_iter().unzip())
}

/// Three corners for each solid triangle. Rays cannot tell a cut-out's holes from the rest of it.
fn corners(
    model: &Model,
    level: &Lod,
    with_cutouts: bool,
    place: impl Fn(&Vertex) -> Vec3,
) -> Vec<[f32; 3]> {
    let mut corners = Vec::new();
    for cluster in &level.clusters {
        let material = &model.materials[cluster.material as usize];
        if !material.blended && (with_cutouts || material.alpha_cutoff.is_none()) {
            let vertices = cluster.vertices.iter().map(|&index| &model.vertices[index as usize]);
            let placed: Vec<[f32; 3]> = vertices.map(|vertex| place(vertex).into()).collect();
            for &corner in cluster.triangles.as_flattened() {
                corners.push(placed[usize::from(corner)]);
            }
        }
    }
    corners
}
