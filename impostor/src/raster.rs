//! A small orthographic rasteriser: a visibility buffer of samples, shaded and averaged to texels.

use std::ops::{AddAssign, Mul};
use std::sync::Arc;

use ae3d_core::colour;
use ae3d_data::{Lod, Material, Model, Pose, TextureMap, Vertex};
use glam::{I64Vec2, IVec2, UVec2, Vec2, Vec3, Vec3A, Vec4};
use image::RgbaImage;

use crate::CellView;

/// The samples along each side of a texel.
const SUPERSAMPLING: u32 = 4;
/// The bits of a sample's width to which corners snap, so that neighbours meet with no gap.
pub(crate) const SUBSAMPLE_BITS: u32 = 6;

/// The G-buffer values of one texel, premultiplied by coverage so that texels can be averaged.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Texel {
    /// Linear albedo, and coverage.
    pub(crate) colour: Vec4,
    /// The normal along the view's axes, and the metres towards the camera from the pivot.
    pub(crate) normal_depth: Vec4,
    pub(crate) tint: f32,
}

impl Texel {
    pub(crate) fn coverage(&self) -> f32 {
        self.colour.w
    }
}

impl AddAssign for Texel {
    fn add_assign(&mut self, other: Self) {
        self.colour += other.colour;
        self.normal_depth += other.normal_depth;
        self.tint += other.tint;
    }
}

impl Mul<f32> for Texel {
    type Output = Self;

    fn mul(self, by: f32) -> Self {
        Self {
            colour: self.colour * by,
            normal_depth: self.normal_depth * by,
            tint: self.tint * by,
        }
    }
}

/// A G-buffer: texels, row by row from the top left.
#[derive(Clone)]
pub(crate) struct GBuffer {
    pub(crate) size: UVec2,
    pub(crate) texels: Vec<Texel>,
}

impl GBuffer {
    pub(crate) fn new(size: UVec2) -> Self {
        Self { size, texels: vec![Texel::default(); size.element_product() as usize] }
    }

    /// A picture whose texels come from their places.
    pub(crate) fn from_fn(size: UVec2, texel: impl FnMut(UVec2) -> Texel) -> Self {
        Self { size, texels: texel_coordinates(size).map(texel).collect() }
    }

    pub(crate) fn at(&self, place: UVec2) -> Texel {
        self.texels[(place.y * self.size.x + place.x) as usize]
    }
}

/// Every place in a rectangle, row by row.
pub(crate) fn texel_coordinates(size: UVec2) -> impl Iterator<Item = UVec2> {
    (0..size.y).flat_map(move |y| (0..size.x).map(move |x| UVec2::new(x, y)))
}

/// An orthographic camera, with `pivot` at the centre of its picture.
#[derive(Clone, Copy)]
pub(crate) struct OrthographicCamera {
    pub(crate) view: CellView,
    pub(crate) pivot: Vec3,
    pub(crate) size: UVec2,
    pub(crate) texel_metres: f32,
}

/// The mesh to rasterise: some layers of one LOD of a model, with only the vertices that they use.
pub(crate) struct RasterMesh {
    pub(crate) vertices: Vec<Vertex>,
    /// Each vertex's linear colour.
    colours: Vec<Vec4>,
    /// The corners of each, and its material.
    triangles: Vec<([u32; 3], u32)>,
    materials: Vec<Material>,
    textures: Vec<Arc<RgbaImage>>,
}

/// The position and normal of each of a [`RasterMesh`]'s vertices.
pub(crate) type SkinnedVertices = Vec<(Vec3, Vec3)>;

/// A vertex in a picture: its place in samples, with [`SUBSAMPLE_BITS`] of fraction, and its depth.
pub(crate) type ProjectedVertex = (IVec2, f32);

/// The nearest triangle at one sample.
#[derive(Clone, Copy)]
pub(crate) struct VisibilitySample {
    pub(crate) depth: f32,
    triangle: u32,
    /// The barycentric weights of its second and third corners.
    barycentrics: Vec2,
}

impl VisibilitySample {
    pub(crate) fn is_covered(&self) -> bool {
        self.triangle != EMPTY_SAMPLE.triangle
    }
}

/// What a material makes of one point, besides its albedo.
pub(crate) struct Finish {
    pub(crate) roughness: f32,
    pub(crate) metallic: f32,
    pub(crate) emission: Vec3,
    /// The share of the sky's light that its own map lets reach it.
    pub(crate) openness: f32,
    pub(crate) unlit: bool,
}

const EMPTY_SAMPLE: VisibilitySample =
    VisibilitySample { depth: f32::NEG_INFINITY, triangle: u32::MAX, barycentrics: Vec2::ZERO };

impl RasterMesh {
    /// `layers` has a bit for each layer to draw.
    pub(crate) fn new(model: &Model, level: &Lod, layers: u32) -> Self {
        let mut vertices = Vec::new();
        let mut triangles = Vec::new();
        let mut slots = vec![None; model.vertices.len()];
        for cluster in level.clusters.iter().filter(|cluster| layers >> cluster.layer & 1 == 1) {
            for triangle in &cluster.triangles {
                let corners = triangle.map(|corner| {
                    let index = cluster.vertices[usize::from(corner)] as usize;
                    *slots[index].get_or_insert_with(|| {
                        vertices.push(model.vertices[index]);
                        vertices.len() as u32 - 1
                    })
                });
                triangles.push((corners, cluster.material));
            }
        }
        let colours = vertices.iter().map(|vertex| colour::to_linear(vertex.colour)).collect();
        let materials = model.materials.clone();
        Self { vertices, colours, triangles, materials, textures: model.textures.clone() }
    }

    pub(crate) fn posed(&self, pose: &Pose) -> SkinnedVertices {
        self.vertices.iter().map(|vertex| pose.skin(vertex)).collect()
    }

    pub(crate) fn draw(&self, posed: &SkinnedVertices, camera: &OrthographicCamera) -> GBuffer {
        let mut picture = GBuffer::new(camera.size);
        let size = (camera.size * SUPERSAMPLING).as_ivec2();
        let scale = (SUPERSAMPLING << SUBSAMPLE_BITS) as f32 / camera.texel_metres;
        // Samples sit on whole numbers, half a sample in from the picture's edge.
        let centre = ((size - 1) << SUBSAMPLE_BITS).as_vec2() / 2.0;
        let project = |&(position, _): &(Vec3, Vec3)| {
            let Vec3 { x, y, z } = camera.view.project(position - camera.pivot);
            ((centre + Vec2::new(x, -y) * scale + 0.5).as_ivec2(), z)
        };
        let points: Vec<ProjectedVertex> = posed.iter().map(project).collect();

        // Only the samples under the figure are kept, cleared and read.
        let corners = points.iter().map(|point| point.0 >> SUBSAMPLE_BITS);
        let origin = corners.clone().fold(size, IVec2::min).max(IVec2::ZERO);
        let end = (corners.fold(origin, IVec2::max) + 1).min(size);
        let width = (end.x - origin.x).max(1) as usize;
        let samples = self.visibility(&points, origin, end);

        for (row, y) in samples.chunks(width).zip(origin.y as u32..) {
            let texels = &mut picture.texels[(y / SUPERSAMPLING * camera.size.x) as usize..];
            for (sample, x) in row.iter().zip(origin.x as u32..) {
                if sample.is_covered() {
                    texels[(x / SUPERSAMPLING) as usize] += self.shade(sample, posed, &points);
                }
            }
        }
        for texel in picture.texels.iter_mut().filter(|texel| texel.coverage() > 0.0) {
            texel.normal_depth =
                camera.view.project(texel.normal_depth.truncate()).extend(texel.normal_depth.w);
            *texel = *texel * (1.0 / (SUPERSAMPLING * SUPERSAMPLING) as f32);
        }
        picture
    }

    /// The samples from `origin` up to `end`, row by row.
    pub(crate) fn visibility(
        &self,
        points: &[ProjectedVertex],
        origin: IVec2,
        end: IVec2,
    ) -> Vec<VisibilitySample> {
        let width = (end.x - origin.x) as usize;
        let mut samples = vec![EMPTY_SAMPLE; width * (end.y - origin.y) as usize];
        for (&(corners, material), triangle) in self.triangles.iter().zip(0..) {
            let material = &self.materials[material as usize];
            let [a, b, c] = corners.map(|corner| points[corner as usize]);
            rasterise_triangle(
                [a.0, b.0, c.0],
                material.double_sided,
                origin,
                end,
                |at, barycentrics| {
                    let sample = &mut samples
                        [(at.y - origin.y) as usize * width + (at.x - origin.x) as usize];
                    let depth = a.1 + (b.1 - a.1) * barycentrics.x + (c.1 - a.1) * barycentrics.y;
                    let solid = |cutoff| self.albedo(triangle, barycentrics).w >= cutoff;
                    if depth > sample.depth && material.alpha_cutoff.is_none_or(solid) {
                        *sample = VisibilitySample { depth, triangle, barycentrics };
                    }
                },
            );
        }
        samples
    }

    /// A sample as a whole texel, with its normal still in figure space.
    pub(crate) fn shade(
        &self,
        sample: &VisibilitySample,
        posed: &SkinnedVertices,
        points: &[ProjectedVertex],
    ) -> Texel {
        let (corners, material) = self.triangle(sample.triangle);
        let mut normal =
            interpolate(corners, sample.barycentrics, |corner| Vec3A::from(posed[corner].1));
        if material.double_sided && area(corners.map(|corner| points[corner as usize].0)) < 0 {
            normal = -normal;
        }
        Texel {
            colour: self.albedo(sample.triangle, sample.barycentrics).with_w(1.0),
            normal_depth: normal.normalize_or_zero().extend(sample.depth),
            tint: self.attribute(sample, |vertex| f32::from(vertex.tint)) / 255.0,
        }
    }

    /// A value of the vertices, at a sample.
    pub(crate) fn attribute<T>(&self, sample: &VisibilitySample, value: impl Fn(&Vertex) -> T) -> T
    where
        T: Mul<f32, Output = T> + std::ops::Add<Output = T>,
    {
        let (corners, _) = self.triangle(sample.triangle);
        interpolate(corners, sample.barycentrics, |corner| value(&self.vertices[corner]))
    }

    pub(crate) fn finish(&self, sample: &VisibilitySample) -> Finish {
        let (corners, material) = self.triangle(sample.triangle);
        let texel = |texture| self.texel(texture, corners, sample.barycentrics);
        let [_, rough, metal, _] = texel(&material.finish_texture).map(|it| f32::from(it) / 255.0);
        let paint = interpolate(corners, sample.barycentrics, |corner| self.colours[corner]);
        let glow = colour::to_linear(texel(&material.emission_texture)) * paint;
        let hidden = 1.0 - f32::from(texel(&material.occlusion_texture)[0]) / 255.0;
        Finish {
            roughness: material.roughness * rough,
            metallic: material.metallic * metal,
            emission: Vec3::from(material.emission) * glow.truncate(),
            openness: 1.0 - hidden * material.occlusion_strength,
            unlit: material.unlit,
        }
    }

    fn triangle(&self, triangle: u32) -> ([u32; 3], &Material) {
        let (corners, material) = self.triangles[triangle as usize];
        (corners, &self.materials[material as usize])
    }

    fn albedo(&self, triangle: u32, barycentrics: Vec2) -> Vec4 {
        let (corners, material) = self.triangle(triangle);
        let paint = interpolate(corners, barycentrics, |corner| self.colours[corner]);
        let texel = self.texel(&material.texture, corners, barycentrics);
        Vec4::from(material.colour) * paint * colour::to_linear(texel)
    }

    /// White, if there is no texture.
    fn texel(&self, map: &Option<TextureMap>, corners: [u32; 3], barycentrics: Vec2) -> [u8; 4] {
        // Supersampling does the filtering.
        map.as_ref().map_or([255; 4], |map| {
            let uv = interpolate(corners, barycentrics, |corner| map.uv(&self.vertices[corner]));
            map.texel(&self.textures[map.image as usize], uv)
        })
    }
}

#[inline(always)]
fn interpolate<T>(corners: [u32; 3], barycentrics: Vec2, value: impl Fn(usize) -> T) -> T
where
    T: Mul<f32, Output = T> + std::ops::Add<Output = T>,
{
    let [a, b, c] = corners.map(|corner| value(corner as usize));
    a * (1.0 - barycentrics.x - barycentrics.y) + b * barycentrics.x + c * barycentrics.y
}

/// Twice a triangle's area, positive if it is anticlockwise in a picture, whose y points down.
fn area([a, b, c]: [IVec2; 3]) -> i64 {
    (c.as_i64vec2() - a.as_i64vec2()).perp_dot(b.as_i64vec2() - a.as_i64vec2())
}

/// Rasterises a triangle by edge functions (Pineda 1988).
///
/// It visits each covered sample from `origin` up to `end`, with the barycentric weights of the
/// second and third corners. A sample on an edge is visited from both sides, and depth
/// decides.
fn rasterise_triangle(
    corners: [IVec2; 3],
    double_sided: bool,
    origin: IVec2,
    end: IVec2,
    mut visit: impl FnMut(IVec2, Vec2),
) {
    let [a, b, c] = corners;
    let step = 1 << SUBSAMPLE_BITS;
    let low = ((a.min(b).min(c) + (step - 1)) >> SUBSAMPLE_BITS).max(origin);
    let size = ((a.max(b).max(c) >> SUBSAMPLE_BITS) + 1).min(end) - low;
    let whole = area(corners);
    if size.min_element() <= 0 || whole == 0 || (whole < 0 && !double_sided) {
        return;
    }
    // The areas opposite the second and third corners, and how they change from sample to sample.
    let sign = whole.signum();
    let whole = whole.abs();
    let first = low << SUBSAMPLE_BITS;
    let mut row = I64Vec2::new(area([a, first, c]), area([a, b, first])) * sign;
    let across = IVec2::new(a.y - c.y, b.y - a.y).as_i64vec2() * (sign << SUBSAMPLE_BITS);
    let down = IVec2::new(c.x - a.x, a.x - b.x).as_i64vec2() * (sign << SUBSAMPLE_BITS);
    let inverse = 1.0 / whole as f32;
    for y in 0..size.y {
        // A row is tested 64 samples at a time without a branch, which small triangles mispredict.
        let mut areas = row;
        for start in (0..size.x).step_by(64) {
            let mut inside = 0_u64;
            for bit in 0..(size.x - start).min(64) {
                inside |= u64::from((areas.x | areas.y | (whole - areas.x - areas.y)) >= 0) << bit;
                areas += across;
            }
            while inside != 0 {
                let x = start + inside.trailing_zeros() as i32;
                visit(low + IVec2::new(x, y), (row + across * i64::from(x)).as_vec2() * inverse);
                inside &= inside - 1;
            }
        }
        row += down;
    }
}
