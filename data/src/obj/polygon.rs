//! Triangulates a face, keeping its area and its winding: as a fan where that is valid, and
//! otherwise by ear clipping.

use glam::{Vec2, Vec3};

use crate::{Fault, limits};

/// Twice a polygon's area, along its normal (Newell's formula).
#[inline]
pub(crate) fn area_vector(points: &[Vec3]) -> Vec3 {
    let mut sum = Vec3::ZERO;
    for pair in points[1..].windows(2) {
        sum += (pair[0] - points[0]).cross(pair[1] - points[0]);
    }
    sum
}

/// Gives `emit` the n - 2 triangles of a face with the given normal, as indices into `points`.
#[inline(always)]
pub(crate) fn triangulate(
    points: &[Vec3],
    normal: Vec3,
    mut emit: impl FnMut([usize; 3]),
) -> Result<(), Fault> {
    // A fan from the first corner is right if none of its triangles faces backwards.
    let forwards =
        |pair: &[Vec3]| (pair[0] - points[0]).cross(pair[1] - points[0]).dot(normal) >= 0.0;
    if points.len() == 3 || points[1..].windows(2).all(forwards) {
        for corner in 2..points.len() {
            emit([0, corner - 1, corner]);
        }
        return Ok(());
    }
    limits::CONCAVE_CORNERS.check(points.len())?;
    let (across, up) = normal.normalize_or(Vec3::Z).any_orthonormal_pair();
    let flatten =
        |&point: &Vec3| Vec2::new(across.dot(point - points[0]), up.dot(point - points[0]));
    clip_ears(&points.iter().map(flatten).collect::<Vec<_>>(), emit);
    Ok(())
}

/// The triangles of a polygon of `[x, z]` corners. One that has too many corners to cut gives none.
pub fn triangulate_outline(corners: &[[f32; 2]]) -> Vec<[Vec2; 3]> {
    let points: Vec<Vec3> = corners.iter().map(|&[x, z]| Vec3::new(x, 0.0, z)).collect();
    let mut triangles = Vec::new();
    if points.len() >= 3 {
        let emit = |triangle: [usize; 3]| triangles.push(triangle.map(|it| corners[it].into()));
        _ = triangulate(&points, area_vector(&points), emit);
    }
    triangles
}

fn clip_ears(points: &[Vec2], mut emit: impl FnMut([usize; 3])) {
    let mut ring: Vec<usize> = (0..points.len()).collect();
    let mut at = 0;
    while ring.len() > 3 {
        let around = |at: usize| [ring.len() - 1, 0, 1].map(|step| ring[(at + step) % ring.len()]);
        let is_ear = |&at: &usize| {
            let [a, b, c] = around(at).map(|corner| points[corner]);
            // A hole is joined to the outline by a seam whose ends appear twice, and do not count.
            let blocks = |&corner: &usize| {
                let p = points[corner];
                let inside = [(a, b), (b, c), (c, a)]
                    .iter()
                    .all(|&(from, to)| (to - from).perp_dot(p - from) >= 0.0);
                inside && ![a, b, c].contains(&p)
            };
            (b - a).perp_dot(c - a) > 0.0 && !ring.iter().any(blocks)
        };
        // A face that crosses itself runs out of ears, and no cut of it is right.
        let Some(ear) = (at..at + ring.len()).find(is_ear) else { break };
        emit(around(ear));
        at = ear % ring.len();
        ring.remove(at);
    }
    for pair in ring[1..].windows(2) {
        emit([ring[0], pair[0], pair[1]]);
    }
}
