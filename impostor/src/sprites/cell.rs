//! Draws and encodes one cell of a figure's sprites.

use ae3d_core::colour::to_srgb;
use glam::{IVec2, UVec2, Vec2, Vec3, Vec3Swizzles};

use super::Sprites;
use super::layout::{CORNER_STEPS, DEPTH_BITS, NORMAL_BITS, ROUGHNESS_BITS, UNLIT};
use crate::CellView;
use crate::dilation::dilated;
use crate::raster::{ProjectedVertex, RasterMesh, SUBSAMPLE_BITS, SkinnedVertices};

/// How far a coarse LOD's bumpiness leans its normals towards the camera. The shaders do the same to meshes.
pub const BUMP_LEAN: f32 = 0.75;
/// About the share of a figure's light that is the sky's. A texel has no room for occlusion, which darkens its albedo.
const SKY_SHARE: f32 = 0.5;
const COVERED: u32 = 1 << DEPTH_BITS;

/// One layer from one view.
#[derive(Default)]
pub(super) struct Cell {
    /// Its top left texel, among those of the view.
    pub origin: IVec2,
    pub size: UVec2,
    /// Its planes, one after another.
    pub words: Vec<u32>,
    /// The most texels by which it is nearer than the pivot.
    pub nearest: f32,
}

/// A view whose texels are shifted by a fraction of their side, so that no error of sampling repeats in every view.
#[derive(Clone, Copy)]
pub(super) struct CellCamera {
    pub view: CellView,
    /// In [`CORNER_STEPS`].
    pub shift: IVec2,
}

impl Cell {
    /// `repaint` may give a point of the figure another sRGB albedo.
    pub fn draw(
        sprites: &Sprites,
        mesh: &RasterMesh,
        posed: &SkinnedVertices,
        camera: CellCamera,
        repaint: impl Fn(Vec3) -> Option<[u8; 4]>,
    ) -> Self {
        // Samples sit on whole numbers.
        let first_sample = camera.shift.as_vec2() / CORNER_STEPS as f32 + 0.5;
        let project = |&(position, _): &(Vec3, Vec3)| -> ProjectedVertex {
            let texels = camera.view.project(position - sprites.pivot) / sprites.texel_metres;
            let at = Vec2::new(texels.x, -texels.y) - first_sample;
            ((at * (1 << SUBSAMPLE_BITS) as f32).as_ivec2(), texels.z)
        };
        let points: Vec<ProjectedVertex> = posed.iter().map(project).collect();
        let corners = || points.iter().map(|point| point.0);
        let (Some(low), Some(high)) = (corners().reduce(IVec2::min), corners().reduce(IVec2::max))
        else {
            return Self::default();
        };
        let origin = (low + ((1 << SUBSAMPLE_BITS) - 1)) >> SUBSAMPLE_BITS;
        let end = (high >> SUBSAMPLE_BITS) + 1;
        let size = (end - origin).as_uvec2();
        let samples = mesh.visibility(&points, origin, end);
        let Some(nearest) =
            samples.iter().filter(|it| it.is_covered()).map(|it| it.depth).reduce(f32::max)
        else {
            return Self::default();
        };

        let places = crate::raster::texel_coordinates(size);
        let texels = samples.iter().zip(places).map(|(sample, place)| {
            if !sample.is_covered() {
                return None;
            }
            let texel = mesh.shade(sample, posed, &points);
            let finish = mesh.finish(sample);
            let bumpiness = mesh.attribute(sample, |vertex| 1.0 - vertex.normal.length());
            let normal = texel.normal_depth.truncate()
                + camera.view.towards_camera * (bumpiness * BUMP_LEAN);
            let at = (origin + place.as_ivec2()).as_vec2() + first_sample;
            let offset = camera.view.unproject(Vec3::new(at.x, -at.y, sample.depth));
            let albedo = repaint(sprites.pivot + offset * sprites.texel_metres);

            let occluded = texel.colour * (1.0 - SKY_SHARE * (1.0 - finish.openness));
            let [red, green, blue, _] = albedo.unwrap_or_else(|| to_srgb(occluded));
            let metalness = (finish.metallic * (UNLIT - 1) as f32).round() as u8;
            let depth = sample.depth / sprites.depth_texels;
            Some([
                shape_word(depth, normal, finish.roughness, texel.tint),
                u32::from_le_bytes([
                    red,
                    green,
                    blue,
                    if finish.unlit { UNLIT as u8 } else { metalness },
                ]),
                u32::from_le_bytes(to_srgb((finish.emission / sprites.glow).extend(0.0))),
            ])
        });

        let count = samples.len();
        let planes = if sprites.glow > 0.0 { 3 } else { 2 };
        let mut words = vec![0; planes * count];
        for (index, mut texel) in dilated(size, texels, [0; 3]).enumerate() {
            if samples[index].is_covered() {
                texel[0] |= COVERED;
            }
            for plane in 0..planes {
                words[plane * count + index] = texel[plane];
            }
        }
        Self { origin, size, words, nearest }
    }

    /// The number of its covered texels that another cell of the same view, if any, leaves uncovered.
    pub fn texels_beyond(&self, other: Option<&Self>) -> u32 {
        let places =
            crate::raster::texel_coordinates(self.size).map(|it| self.origin + it.as_ivec2());
        places.filter(|&it| self.covers(it) && !other.is_some_and(|other| other.covers(it))).count()
            as u32
    }

    fn covers(&self, texel: IVec2) -> bool {
        let at = (texel - self.origin).as_uvec2();
        at.cmplt(self.size).all() && self.words[(at.y * self.size.x + at.x) as usize] & COVERED != 0
    }
}

/// A texel's word of plane 0, not yet covered. `depth` is from -1 to 1, and `tint` from 0 to 1.
fn shape_word(depth: f32, normal: Vec3, roughness: f32, tint: f32) -> u32 {
    let quantised =
        |share: f32, bits: u32| (share.clamp(0.0, 1.0) * ((1 << bits) - 1) as f32 + 0.5) as u32;
    // An even number of steps has one for 0, so that a normal along an axis stays there.
    let steps = ((1 << NORMAL_BITS) - 2) as f32;
    let folded = ((octahedral(normal) * 0.5 + 0.5) * steps + 0.5).as_uvec2();
    let fields = [
        (quantised(depth * 0.5 + 0.5, DEPTH_BITS), DEPTH_BITS + 1),
        (folded.x, NORMAL_BITS),
        (folded.y, NORMAL_BITS),
        (quantised(roughness, ROUGHNESS_BITS), ROUGHNESS_BITS),
        ((tint * 2.0 + 0.5) as u32, 2),
    ];
    fields.iter().rev().fold(0, |word, (value, bits)| word << bits | value)
}

/// The octahedral map of a direction (Meyer and others, 2010), with +Y in the middle.
fn octahedral(direction: Vec3) -> Vec2 {
    let on_octahedron = direction / direction.abs().element_sum().max(f32::MIN_POSITIVE);
    let flat = on_octahedron.xz();
    if on_octahedron.y >= 0.0 {
        flat
    } else {
        (1.0 - Vec2::new(flat.y, flat.x).abs()).copysign(flat)
    }
}
