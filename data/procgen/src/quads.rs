//! Builds a model of quads, with levels that leave details out.
//!
//! A simplifier would see a window as part of a flat wall and drop it, lit or not.

use std::f32::consts::{FRAC_PI_2, TAU};

use ae3d_core::Aabb;
use ae3d_data::{Cluster, Lod, Model, Vertex};
use glam::{Affine3A, Vec2, Vec2Swizzles, Vec3, Vec3Swizzles};

use crate::textures::MaterialKind;

/// A quad's material and colour, and the LODs that include it.
#[derive(Clone, Copy)]
pub(crate) struct QuadMaterial {
    finish: MaterialKind,
    colour: [u8; 3],
    /// A bit for each level that has it.
    levels: u8,
}

impl QuadMaterial {
    pub const fn new(finish: MaterialKind, colour: [u8; 3]) -> Self {
        Self { finish, colour, levels: u8::MAX }
    }

    /// Only in the full model.
    pub const fn detail(self) -> Self {
        self.up_to(0)
    }

    /// In no level past this one.
    pub const fn up_to(self, level: u8) -> Self {
        Self { levels: self.levels & ((2 << level) - 1), ..self }
    }

    /// In place of details, so not in the full model.
    pub const fn coarse(self) -> Self {
        Self { levels: self.levels & !1, ..self }
    }
}

/// A builder of a model from quads.
#[derive(Default)]
pub(crate) struct QuadMeshBuilder {
    /// Turns and moves whatever is added next.
    pub transform: Affine3A,
    vertices: Vec<Vertex>,
    paints: Vec<QuadMaterial>,
}

impl QuadMeshBuilder {
    /// Four corners, anticlockwise. The texture is projected along the axis that they face most.
    pub fn quad(&mut self, corners: [Vec3; 4], paint: QuadMaterial) {
        self.curved(corners, [facing(corners); 4], paint);
    }

    /// An upright rectangle that faces +Z.
    pub fn wall(&mut self, min: Vec2, max: Vec2, z: f32, paint: QuadMaterial) {
        self.quad(rectangle(min, max).map(|corner| corner.extend(z)), paint);
    }

    /// A [`Self::wall`] that shows one rectangle of its texture.
    pub fn picture(
        &mut self,
        min: Vec2,
        max: Vec2,
        z: f32,
        [low, high]: [Vec2; 2],
        paint: QuadMaterial,
    ) {
        self.wall(min, max, z, paint);
        let uvs = rectangle(Vec2::new(low.x, high.y), Vec2::new(high.x, low.y));
        for (vertex, uv) in self.vertices.iter_mut().rev().zip(uvs.into_iter().rev()) {
            vertex.uv = uv;
        }
    }

    /// A level rectangle that faces up.
    pub fn floor(&mut self, min: Vec2, max: Vec2, height: f32, paint: QuadMaterial) {
        let corners = rectangle(Vec2::new(min.x, max.y), Vec2::new(max.x, min.y));
        self.quad(corners.map(|corner| Vec3::new(corner.x, height, corner.y)), paint);
    }

    /// The four sides of a rectangular tube along Z. They face outwards if `front` is the greater.
    pub fn sleeve(&mut self, min: Vec2, max: Vec2, [back, front]: [f32; 2], paint: QuadMaterial) {
        let outline = rectangle(min, max);
        for (from, to) in outline.into_iter().zip(outline.into_iter().cycle().skip(1)) {
            self.quad(
                [from.extend(back), to.extend(back), to.extend(front), from.extend(front)],
                paint,
            );
        }
    }

    /// A box that stands out from a wall in the plane z = 0, and so has no back.
    pub fn ledge(&mut self, min: Vec2, max: Vec2, depth: f32, paint: QuadMaterial) {
        self.sleeve(min, max, [-0.02, depth], paint);
        self.wall(min, max, depth, paint);
    }

    pub fn cuboid(&mut self, min: [f32; 3], max: [f32; 3], paint: QuadMaterial) {
        let (min, max) = (Vec3::from(min), Vec3::from(max));
        self.sleeve(min.xy(), max.xy(), [min.z, max.z], paint);
        self.wall(min.xy(), max.xy(), max.z, paint);
        self.wall(Vec2::new(max.x, min.y), Vec2::new(min.x, max.y), min.z, paint);
    }

    /// The four slopes between two level rectangles about the Y axis, given by their half sizes and their heights.
    pub fn hipped(&mut self, [low, high]: [Vec2; 2], [foot, top]: [f32; 2], paint: QuadMaterial) {
        let whole = self.transform;
        for side in 0..4 {
            let [low, high] = [low, high].map(|half| if side % 2 == 0 { half } else { half.yx() });
            // Each is made facing +Z, so that the courses of its texture are level.
            self.transform = whole * Affine3A::from_rotation_y(side as f32 * FRAC_PI_2);
            let corner = |half: Vec2, y, sign: f32| Vec3::new(sign * half.x, y, half.y);
            let [a, b] = [-1.0, 1.0].map(|sign| corner(low, foot, sign));
            let [d, c] = [-1.0, 1.0].map(|sign| corner(high, top, sign));
            self.quad([a, b, c, d], paint);
        }
        self.transform = whole;
    }

    /// A smooth skin over closed rings of equally many points, which run anticlockwise as seen from
    /// the last. `paint` is asked for each span and each side.
    pub fn loft(&mut self, rings: &[Vec<Vec3>], paint: impl Fn(usize, usize) -> QuadMaterial) {
        let sides = rings[0].len();
        for (span, side) in
            (0..rings.len() - 1).flat_map(|span| (0..sides).map(move |side| (span, side)))
        {
            let corners = |side: usize| {
                [(span, side), (span, side + 1), (span + 1, side + 1), (span + 1, side)]
                    .map(|(ring, point)| rings[ring][point % sides])
            };
            // A ring is smooth all round, and the skin creases along each ring.
            let [before, own, after] = [sides - 1, 0, 1].map(|step| facing(corners(side + step)));
            let [left, right] = [before, after].map(|other| (own + other).normalize_or(own));
            self.curved(corners(side), [left, right, right, left], paint(span, side));
        }
    }

    /// A round shape about the line from `start` to `end`. Its profile is of shares of the way
    /// along, each with a radius.
    pub fn lathe(
        &mut self,
        [start, end]: [Vec3; 2],
        profile: &[[f32; 2]],
        sides: u32,
        paint: QuadMaterial,
    ) {
        let axis = (end - start).normalize();
        let across = axis.any_orthonormal_vector();
        let ring = |&[along, radius]: &[f32; 2]| {
            let spoke = |side| Vec2::from_angle(side as f32 / sides as f32 * TAU) * radius;
            (0..sides)
                .map(spoke)
                .map(|spoke| {
                    start.lerp(end, along) + across * spoke.x + axis.cross(across) * spoke.y
                })
                .collect()
        };
        self.loft(&profile.iter().map(ring).collect::<Vec<_>>(), |_, _| paint);
    }

    /// A thin round bar, open at its ends.
    pub fn bar(&mut self, start: [f32; 3], end: [f32; 3], radius: f32, paint: QuadMaterial) {
        self.lathe([start.into(), end.into()], &[[0.0, radius], [1.0, radius]], 5, paint);
    }

    fn curved(&mut self, corners: [Vec3; 4], normals: [Vec3; 4], paint: QuadMaterial) {
        let [red, green, blue] = paint.colour;
        let axis = facing(corners).abs().max_position();
        for (point, normal) in corners.into_iter().zip(normals) {
            let flat = [point.zy(), point.xz(), point.xy()][axis];
            let uv = flat * Vec2::new(1.0, -1.0) / paint.finish.metres();
            let vertex = Vertex::new(
                self.transform.transform_point3(point),
                self.transform.transform_vector3(normal),
            );
            self.vertices.push(Vertex { uv, colour: [red, green, blue, 255], ..vertex });
        }
        self.paints.push(paint);
    }

    /// `errors` has, for each level after the first, the size in metres of what it leaves out.
    pub fn finish(self, errors: &[f32]) -> Model {
        let positions: Vec<Vec3> = self.vertices.iter().map(|vertex| vertex.position).collect();
        let mut finishes: Vec<MaterialKind> =
            self.paints.iter().map(|paint| paint.finish).collect();
        finishes.sort();
        finishes.dedup();
        let level = |(level, &error): (u8, &f32)| {
            let clusters = finishes.iter().zip(0..).flat_map(|(&finish, material)| {
                let quads = (0..)
                    .zip(&self.paints)
                    .filter(|(_, paint)| paint.finish == finish && paint.levels >> level & 1 == 1);
                let indices: Vec<u32> = quads
                    .flat_map(|(quad, _)| [0, 1, 2, 0, 2, 3].map(|corner| 4 * quad + corner))
                    .collect();
                if indices.is_empty() {
                    Vec::new()
                } else {
                    Cluster::cut(&indices, &positions, material)
                }
            });
            Lod { error, clusters: clusters.collect() }
        };
        let levels = (0..).zip([0.0].iter().chain(errors)).map(level).collect();
        let mut textures = Vec::new();
        let materials = finishes.iter().map(|finish| finish.material(&mut textures)).collect();
        Model {
            bounds: Aabb::around(positions),
            vertices: self.vertices,
            levels,
            materials,
            textures,
            lights: Vec::new(),
            is_grid: false,
        }
    }
}

fn rectangle(min: Vec2, max: Vec2) -> [Vec2; 4] {
    [min, Vec2::new(max.x, min.y), max, Vec2::new(min.x, max.y)]
}

/// By the diagonals, which holds even if two corners are one.
fn facing([a, b, c, d]: [Vec3; 4]) -> Vec3 {
    (c - a).cross(d - b).normalize_or(Vec3::Y)
}
