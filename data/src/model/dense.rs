//! The finest LODs of a dense mesh, such as a terrain or a scan.
//!
//! Fitting a LOD to the full mesh takes a query of a BVH for every vertex, and pays only once the LOD's triangles
//! are large. So a dense mesh is first cut into tiles that fit the processor's cache, and those are simplified apart
//! with their borders locked, until what is left is small enough to fit LODs to.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use ae3d_core::Aabb;
use ae3d_jobs::Pool;
use glam::Vec3;

use super::build::cluster_by_material;
use super::simplify::{Simplifier, WORTHWHILE, restore_lost_parts};
use super::weld::{Triangle, WeldedMesh};
use crate::{Cluster, Lod, Mesh, Progress};

/// A mesh of more triangles is dense.
pub(super) const DENSE_TRIANGLES: usize = 250_000;
/// The LODs of a dense mesh are fitted from the first that has no more triangles than this.
const FITTED_TRIANGLES: usize = 64_000;
const TILE_TRIANGLES: usize = 128 * Cluster::MAX_TRIANGLES;
/// Each LOD has one triangle for this many of the one before.
const REDUCTION: usize = 4;

/// The fine end of a dense mesh's LOD chain. It names the welded mesh's own vertices.
pub(super) struct FineLods {
    /// The full mesh first.
    pub(super) levels: Vec<Lod>,
    /// The triangles of the next LOD, which has no clusters yet, and its error.
    pub(super) rest: Vec<Triangle>,
    pub(super) rest_error: f32,
}

impl FineLods {
    pub(super) fn of(surface: &WeldedMesh, mesh: &Mesh, progress: &Progress, pool: &Pool) -> Self {
        let simplifier = Simplifier::new(surface);
        let mut levels = Vec::new();
        let mut triangles = surface.triangles.clone();
        let mut error = 0.0;
        while triangles.len() > FITTED_TRIANGLES {
            sort_spatially(&mut triangles, surface);
            let tiles: Vec<&[Triangle]> = triangles.chunks(TILE_TRIANGLES).collect();

            // The work that is left is in proportion to the triangles.
            let left = triangles.len() as f32 / surface.triangles.len() as f32;
            let done = AtomicUsize::new(0);
            let results = pool.map(tiles.len(), |index| {
                let tile = tiles[index];
                let clusters = cluster_in_order(tile, surface, mesh);
                let (coarser, loss) = simplifier.reduce_tile(tile, tile.len() / REDUCTION);
                let share = done.fetch_add(1, Relaxed) as f32 / tiles.len() as f32;
                progress.report(1.0 - left + share * (left - left / REDUCTION as f32));
                (clusters, coarser, loss)
            });

            let mut level = Lod { error, clusters: Vec::new() };
            let mut next = Vec::new();
            let mut worst_loss = 0.0_f32;
            for (clusters, coarser, loss) in results {
                level.clusters.extend(clusters);
                next.extend(coarser);
                worst_loss = worst_loss.max(loss);
            }
            restore_lost_parts(surface, &triangles, &mut next);
            // A mesh of loose pieces is all border, and needs the rougher means of the fitted LODs.
            if next.len() as f32 > triangles.len() as f32 * WORTHWHILE {
                break;
            }
            levels.push(level);
            triangles = next;
            error += worst_loss;
        }
        Self { levels, rest: triangles, rest_error: error }
    }
}

/// Puts triangles in the order of a k-d tree's leaves, so that each cluster's worth and each tile's is compact.
fn sort_spatially(triangles: &mut [Triangle], surface: &WeldedMesh) {
    let with_centre = |triangle: &Triangle| (surface.corners(triangle).iter().sum(), *triangle);
    let mut placed: Vec<(Vec3, Triangle)> = triangles.iter().map(with_centre).collect();
    split(&mut placed);
    for (triangle, (_, sorted)) in triangles.iter_mut().zip(placed) {
        *triangle = sorted;
    }
}

fn split(placed: &mut [(Vec3, Triangle)]) {
    if placed.len() <= Cluster::MAX_TRIANGLES {
        return;
    }
    let unit = if placed.len() > TILE_TRIANGLES { TILE_TRIANGLES } else { Cluster::MAX_TRIANGLES };
    let middle = placed.len().div_ceil(unit) / 2 * unit;
    let axis = Aabb::around(placed.iter().map(|(centre, _)| *centre)).size().max_position();
    placed.select_nth_unstable_by(middle, |a, b| a.0[axis].total_cmp(&b.0[axis]));

    let (first, second) = placed.split_at_mut(middle);
    split(first);
    split(second);
}

/// Cuts triangles into clusters as they come, which is quick, and good enough once they are sorted.
fn cluster_in_order(tile: &[Triangle], surface: &WeldedMesh, mesh: &Mesh) -> Vec<Cluster> {
    cluster_by_material(tile, mesh, |indices| {
        let vertices = surface.vertices.len();
        meshopt::build_meshlets_scan(
            indices,
            vertices,
            Cluster::MAX_VERTICES,
            Cluster::MAX_TRIANGLES,
        )
    })
}
