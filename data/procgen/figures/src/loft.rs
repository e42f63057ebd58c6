//! Surfaces that are lofted through rings, of which the soldiers and the zombie's wardrobe are made.

use std::f32::consts::TAU;

use glam::{Affine3A, Vec3};

use crate::noise::ramp;
use crate::{SkinnedMesh, Vertex, skeleton};

/// What a surface is made of.
#[derive(Clone, Copy)]
pub(crate) struct Stuff {
    pub colour: [u8; 3],
    /// As [`Vertex::tint`].
    pub tint: u8,
    pub finish: Finish,
}

/// The lists of [`SkinnedMesh::triangles`].
#[derive(Clone, Copy)]
pub(crate) enum Finish {
    Matt,
    Metal,
    Flame,
}

pub(crate) const fn matt(colour: [u8; 3]) -> Stuff {
    Stuff { colour, tint: 0, finish: Finish::Matt }
}

/// What holds a surface.
#[derive(Clone, Copy)]
pub(crate) enum Hold {
    /// The bones that would hold the skin there.
    Body,
    Bone(usize),
}

/// An ellipse about a loft's axis: how far along that it is, its two radii, and how far it is off to the front.
pub(crate) type Ring = [f32; 4];

/// A loft's own axes are X to the side, Y along it, and Z to the front.
#[derive(Clone, Copy)]
pub(crate) struct Loft {
    pub frame: Affine3A,
    pub hold: Hold,
    pub sides: u32,
}

impl Loft {
    pub fn new(origin: Vec3, along: Vec3, front: Vec3, hold: Hold) -> Self {
        let along = along.normalize();
        let front = front.reject_from_normalized(along).normalize();
        let frame = Affine3A::from_cols(
            along.cross(front).into(),
            along.into(),
            front.into(),
            origin.into(),
        );
        Self { frame, hold, sides: 12 }
    }

    pub fn upright(origin: Vec3, hold: Hold) -> Self {
        Self::new(origin, Vec3::Y, Vec3::Z, hold)
    }

    pub fn sides(self, sides: u32) -> Self {
        Self { sides, ..self }
    }

    /// Adds the surface through some rings, which is smooth. Its outside is that of rings which go along the axis.
    pub fn add(self, mesh: &mut SkinnedMesh, stuff: Stuff, rings: &[Ring]) {
        let first = mesh.vertices.len() as u32;
        let point = |ring: usize, side: f32| {
            let [along, across, deep, off] = rings[ring];
            let (sin, cos) = libm::sincosf(side / self.sides as f32 * TAU);
            Vec3::new(across.max(1e-4) * sin, along, deep.max(1e-4) * cos + off)
        };
        for ring in 0..rings.len() {
            for side in (0..self.sides).map(|side| side as f32) {
                let here = point(ring, side);
                let [before, after] = [ring.saturating_sub(1), (ring + 1).min(rings.len() - 1)];
                let along = (point(after, side) - here).normalize_or_zero()
                    + (here - point(before, side)).normalize_or_zero();
                let around = (point(ring, side + 0.5) - point(ring, side - 0.5)).normalize();
                let normal =
                    self.frame.transform_vector3(around.cross(along).normalize_or(Vec3::Y));
                add_vertex(mesh, stuff, self.hold, self.frame.transform_point3(here), normal);
            }
        }

        let triangles = &mut mesh.triangles[stuff.finish as usize];
        for ring in 0..rings.len() as u32 - 1 {
            for side in 0..self.sides {
                let corner =
                    |up: u32, on: u32| first + (ring + up) * self.sides + (side + on) % self.sides;
                let is_point = |up: u32| rings[(ring + up) as usize][1] == 0.0;
                if !is_point(0) {
                    triangles.extend([corner(0, 0), corner(0, 1), corner(1, 1)]);
                }
                if !is_point(1) {
                    triangles.extend([corner(0, 0), corner(1, 1), corner(1, 0)]);
                }
            }
        }
    }

    /// Adds an ellipsoid about the loft's origin.
    pub fn add_egg(self, mesh: &mut SkinnedMesh, stuff: Stuff, [across, along, deep]: [f32; 3]) {
        let steps = self.sides / 2;
        let ring = |step: u32| {
            let (sin, cos) = libm::sincosf(step as f32 / steps as f32 * TAU / 2.0);
            let girth = if step.is_multiple_of(steps) { 0.0 } else { sin };
            [-along * cos, across * girth, deep * girth, 0.0]
        };
        self.add(mesh, stuff, &Vec::from_iter((0..=steps).map(ring)));
    }
}

/// Adds a spike or a tuft.
pub(crate) fn add_taper(
    mesh: &mut SkinnedMesh,
    stuff: Stuff,
    hold: Hold,
    [root, reach]: [Vec3; 2],
    radius: f32,
) {
    let length = reach.length();
    let rings = [(0.0, 0.8), (0.35, 1.0), (1.0, 0.0)]
        .map(|(along, girth)| [along * length, girth * radius, girth * radius, 0.0]);
    Loft::new(root, reach, (reach / length).any_orthonormal_vector(), hold)
        .sides(4)
        .add(mesh, stuff, &rings);
}

/// Adds a flat polygon, whose corners go anticlockwise as it is seen.
pub(crate) fn add_polygon(mesh: &mut SkinnedMesh, stuff: Stuff, hold: Hold, corners: &[Vec3]) {
    let first = mesh.vertices.len() as u32;
    let normal = (corners[1] - corners[0]).cross(corners[2] - corners[0]).normalize_or(Vec3::Z);
    for &corner in corners {
        add_vertex(mesh, stuff, hold, corner, normal);
    }
    for corner in first + 2..first + corners.len() as u32 {
        mesh.triangles[stuff.finish as usize].extend([first, corner - 1, corner]);
    }
}

fn add_vertex(mesh: &mut SkinnedMesh, stuff: Stuff, hold: Hold, position: Vec3, normal: Vec3) {
    // Mud, and the shade of the ranks, darken all that is low down.
    let shade = 0.72 + 0.28 * ramp(0.0, 1.1, position.y);
    let shade = if matches!(hold, Hold::Body) { shade } else { 1.0 };
    let [red, green, blue] = stuff.colour.map(|channel| (f32::from(channel) * shade) as u8);
    mesh.vertices.push(Vertex {
        position,
        normal,
        colour: [red, green, blue, 255],
        tint: stuff.tint,
    });
    mesh.influences.push(match hold {
        Hold::Body => skeleton::influences(position).to_vec(),
        Hold::Bone(bone) => vec![(bone as u16, 1.0)],
    });
}
