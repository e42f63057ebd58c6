//! The content as rays meet it: a bottom-level acceleration structure (BLAS) for each model and for
//! each baked frame of each figure, under two top-level ones (TLAS).

use std::ops::Range;

use ae3d_data::{Figure, Lod, Model, Vertex, joint_matrix};
use ae3d_gpu::{
    AccelerationStructureBuild, Buffer, Commands, Gpu, RAY_INSTANCE_BYTES, Result, Transfers,
};
use ae3d_jobs::Pool;
use glam::Vec3;

use super::props::casts;
use super::{Content, FigureKind};
use crate::layout::{FIRST_MESH, ModelRecord, REACH_RINGS, RayInstance};

/// Rays meet a figure's coarsest LOD that strays by no more than this share of its height.
const ERROR_SHARE: f32 = 1.0 / 90.0;
/// How far a walker's limb may be from where its nearest baked frame has it.
const BETWEEN_FRAMES_METRES: f32 = 0.015;
/// The mask of an instance that every ray can meet.
const EVERY_RAY: u32 = 0xff << 24;
/// About what a BLAS takes, and what each of its triangles adds. Drivers differ.
const BLAS_BYTES: u64 = 3072;
const TRIANGLE_BYTES: u64 = 72;
/// A submission ends once it builds BLASes of so many triangles.
const SUBMISSION_TRIANGLES: usize = 1 << 20;

/// The top-level structures of the scenery and of the crowd.
pub(crate) struct RayStructures {
    /// The scenery's TLAS, which is built again when a prop is added or removed.
    pub(crate) scenery: AccelerationStructureBuild,
    /// The crowd's TLAS, which is built in every frame from `instances`.
    pub(crate) crowd: AccelerationStructureBuild,
    pub(crate) instances: Buffer,
    /// The number of figures in each ring about the eye.
    pub(crate) rings: Buffer,
    /// The most figures and moving props in the crowd's TLAS.
    pub(crate) budget: u32,
    /// How far a BLAS may be from the figure that is drawn.
    pub(crate) error_metres: f32,
}

impl RayStructures {
    pub(super) fn new(gpu: &Gpu, budget: u32) -> Result<Self> {
        let bytes = u64::from(budget) * RAY_INSTANCE_BYTES;
        let instances = gpu.storage_buffer("the budget of traced figures", bytes)?;
        Ok(Self {
            scenery: AccelerationStructureBuild::top_level(gpu, &instances, 0)?,
            crowd: AccelerationStructureBuild::top_level(gpu, &instances, budget)?,
            instances,
            rings: gpu.device_buffer(u64::from(REACH_RINGS) * 4)?,
            budget,
            error_metres: BETWEEN_FRAMES_METRES,
        })
    }

    /// Widens the error to that of a kind that rays meet.
    pub(super) fn allow_for(&mut self, kind: &FigureKind) {
        let error = traced_lod(&kind.figure).error * kind.scale + BETWEEN_FRAMES_METRES;
        self.error_metres = self.error_metres.max(error);
    }
}

impl Content {
    /// The range for the addresses of a new figure's BLASes, if rays are to meet it.
    pub(super) fn admit_to_rays(&mut self, figure: &Figure) -> Option<Range<u32>> {
        let admitted = self.figures.iter().filter(|it| it.blas_addresses.is_some());
        let taken: u64 = admitted.map(|it| figure_blas_bytes(&it.figure)).sum();
        let bytes = figure_blas_bytes(figure);
        let fits =
            self.rays.is_some() && bytes > 0 && taken + bytes <= self.plan.max_figure_blas_bytes;
        fits.then(|| self.tables.blas_addresses.allocate(baked_frames(figure)))
    }

    /// Builds up to so many of the figures' BLASes, and says whether there were none to build.
    pub(super) fn build_figure_blases(&mut self, pool: &Pool, most: usize) -> Result<bool> {
        let mut unbuilt = self.figures.iter_mut().filter_map(|placed| {
            let addresses = placed.blas_addresses.clone()?;
            (placed.blases.len() < addresses.len()).then_some((placed, addresses))
        });
        let Some((placed, addresses)) = unbuilt.next() else { return Ok(true) };

        let first = placed.blases.len();
        let figure = &placed.figure;
        let builds = pool.map(most.min(addresses.len() - first), |index| {
            let pose = figure.poses.baked((first + index) as u32);
            let corners = corners(&figure.model, traced_lod(figure), true, |it| pose.position(it));
            AccelerationStructureBuild::bottom_level(&self.gpu, &corners)
        });
        let builds = builds.into_iter().collect::<Result<Vec<_>>>()?;
        let built = builds.iter().map(AccelerationStructureBuild::address).collect();
        self.tables.blas_addresses.set(addresses.start + first as u32, built);
        for build in builds {
            placed.blases.push(build.structure.clone());
            push_build(&mut self.transfers, build);
        }
        Ok(false)
    }

    /// Builds the scenery's TLAS anew, and the BLAS of each of its meshes that has none.
    pub(super) fn build_scenery_tlas(&mut self) -> Result<()> {
        if self.rays.is_none() {
            return Ok(());
        }
        let mut instances = Vec::new();
        let mut triangles = 0;
        for index in 0..self.scenery.len() {
            let Some(prop) = self.scenery[index] else { continue };
            let mesh = self.meshes[prop.model as usize].as_ref();
            if mesh.is_some_and(|mesh| casts(&prop, &mesh.model))
                && let Some(blas) = self.mesh_blas(prop.model, &mut triangles)?
            {
                let rows = joint_matrix(prop.transform);
                instances.push(RayInstance { rows, index_mask: EVERY_RAY, offset_flags: 0, blas });
            }
        }

        let staged = self.gpu.staging_buffer(&instances)?;
        let build =
            AccelerationStructureBuild::top_level(&self.gpu, &staged, instances.len() as u32)?;
        if let Some(rays) = &mut self.rays {
            rays.scenery = build.clone();
        }
        self.transfers.push(move |commands| {
            commands.barrier();
            commands.build_acceleration_structure(&build);
        });
        self.has_moved = true;
        Ok(())
    }

    /// Builds the BLAS of each mesh that a dynamic prop has begun to cast with.
    pub(super) fn build_wanted_blases(&mut self) -> Result<()> {
        if self.rays.is_none() {
            return Ok(());
        }
        let mut triangles = 0;
        for index in 0..self.meshes.len() {
            if std::mem::take(&mut self.host_tables.wanted_blases[index]) {
                self.mesh_blas(index as u32, &mut triangles)?;
            }
        }
        Ok(())
    }

    /// The address of a mesh's BLAS, which is built if need be, unless it has no solid triangle. `triangles` counts
    /// those that the submission builds.
    fn mesh_blas(&mut self, index: u32, triangles: &mut usize) -> Result<Option<[u32; 2]>> {
        let Some(mesh) = &mut self.meshes[index as usize] else { return Ok(None) };
        if mesh.blas.is_none() {
            let corners = corners(&mesh.model, &mesh.model.levels[0], false, |it| it.position);
            if corners.is_empty() {
                return Ok(None);
            }
            let build = AccelerationStructureBuild::bottom_level(&self.gpu, &corners)?;
            mesh.blas = Some((build.structure.clone(), build.address()));
            let record = ModelRecord { blas: build.address(), ..mesh.placed.record };
            self.tables.models.set(FIRST_MESH + index, vec![record]);
            push_build(&mut self.transfers, build);
            *triangles += corners.len() / 3;
            if *triangles >= SUBMISSION_TRIANGLES {
                self.transfers.push(Commands::split);
                *triangles = 0;
            }
        }
        Ok(mesh.blas.as_ref().map(|&(_, address)| address))
    }

    /// The memory of every BLAS.
    pub(crate) fn blas_bytes(&self) -> u64 {
        let of_meshes =
            self.meshes.iter().flatten().filter_map(|mesh| Some(&mesh.blas.as_ref()?.0));
        let of_figures = self.figures.iter().flat_map(|figure| &figure.blases);
        of_meshes.chain(of_figures).map(|blas| blas.size()).sum()
    }
}

fn push_build(transfers: &mut Transfers, build: AccelerationStructureBuild) {
    transfers.push(move |commands| commands.build_acceleration_structure(&build));
}

fn baked_frames(figure: &Figure) -> usize {
    figure.poses.matrices.len() / figure.poses.joint_count as usize
}

/// About what a figure's BLASes take. It is 0 if all of it is optional parts.
pub(super) fn figure_blas_bytes(figure: &Figure) -> u64 {
    let body = traced_lod(figure).clusters.iter().filter(|cluster| cluster.layer == 0);
    let solid = body.filter(|cluster| !figure.model.materials[cluster.material as usize].blended);
    match solid.map(|cluster| cluster.triangles.len() as u64).sum::<u64>() {
        0 => 0,
        triangles => (BLAS_BYTES + TRIANGLE_BYTES * triangles) * baked_frames(figure) as u64,
    }
}

/// About what a mesh's BLAS takes.
pub(super) fn mesh_blas_bytes(model: &Model) -> u64 {
    BLAS_BYTES + TRIANGLE_BYTES * model.levels[0].triangle_count() as u64
}

/// The LOD of a figure that rays meet.
fn traced_lod(figure: &Figure) -> &Lod {
    let levels = &figure.model.levels;
    levels.iter().rfind(|level| level.error <= figure.height * ERROR_SHARE).unwrap_or(&levels[0])
}

/// Three corners for each solid triangle of layer 0. Rays cannot tell a cut-out's holes from the rest of it.
fn corners(
    model: &Model,
    level: &Lod,
    with_cutouts: bool,
    place: impl Fn(&Vertex) -> Vec3,
) -> Vec<[f32; 3]> {
    let mut corners = Vec::new();
    for cluster in level.clusters.iter().filter(|cluster| cluster.layer == 0) {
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
