//! What some content would take on a device, found without one.

use ae3d_data::{Figure, JointMatrix, Model};
use ae3d_gpu::RAY_INSTANCE_BYTES;
use ae3d_impostor::QUALITY_LEVELS;
use image::RgbaImage;

use super::geometry::FlatModel;
use super::materials::texture_uses;
use super::ray_structures::{figure_blas_bytes, mesh_blas_bytes};
use super::tables::{ContentCounts, SPARE_TABLE_BYTES};
use super::textures::{ARRAYS, TextureUse, array_for, layer_bytes};
use super::{DynamicCapacity, PreparedFigure};
use crate::layout::PropRecord;

/// The tables of a fixed size, the lights and the clouds' noise.
const FIXED_BYTES: u64 = 2 << 20;

/// The sums over some content that a [`MemoryPlan`](crate::MemoryPlan) is made from.
#[derive(Default)]
pub struct ContentSize<'a> {
    pub(crate) counts: ContentCounts,
    /// The lights that stand still.
    pub lights: usize,
    /// The figures that have sprites, and what those take at each level of quality.
    pub(crate) sprited_figures: u64,
    pub(crate) sprite_bytes: [u64; QUALITY_LEVELS],
    pub(crate) scenery_blas_bytes: u64,
    pub(crate) figure_blas_bytes: u64,
    geometry_bytes: u64,
    /// Each distinct image.
    textures: Vec<(&'a RgbaImage, TextureUse)>,
}

impl<'a> ContentSize<'a> {
    pub fn add_mesh(&mut self, model: &'a Model) {
        self.counts.add_mesh(model);
        self.geometry_bytes += FlatModel::bytes(model);
        self.scenery_blas_bytes += mesh_blas_bytes(model);
        self.add_textures(model);
    }

    /// Counts a copy of a mesh that stands still.
    pub fn add_scenery(&mut self, model: &Model) {
        self.counts.add_scenery(model);
        self.scenery_blas_bytes += 3 * RAY_INSTANCE_BYTES;
    }

    pub fn add_figure(&mut self, figure: &'a Figure) {
        self.counts.add_figure(&figure.model);
        self.geometry_bytes += PreparedFigure::bytes(figure);
        self.figure_blas_bytes += figure_blas_bytes(figure);
        self.add_textures(&figure.model);
    }

    /// Counts one figure's sprites, given their size at a level of quality.
    pub fn add_sprites(&mut self, bytes: impl Fn(usize) -> u64) {
        self.sprited_figures += 1;
        for (level, sum) in self.sprite_bytes.iter_mut().enumerate() {
            *sum += bytes(level);
        }
    }

    /// What the tables take, less the sprites.
    pub(crate) fn table_bytes(&self, dynamic: DynamicCapacity, has_spare_room: bool) -> u64 {
        let props =
            u64::from(self.counts.with_dynamic(dynamic).props()) * size_of::<PropRecord>() as u64;
        let palettes = u64::from(dynamic.palette_rows) * size_of::<JointMatrix>() as u64;
        let spare = if has_spare_room { SPARE_TABLE_BYTES } else { 0 };
        FIXED_BYTES + self.geometry_bytes + props + palettes + spare
    }

    pub(crate) fn texture_array_bytes(&self, max_side: u32) -> [u64; ARRAYS] {
        let mut bytes = [0; ARRAYS];
        for &(image, used) in &self.textures {
            let array = array_for(image.width().max(image.height()), used.space, max_side);
            bytes[array] += layer_bytes(array);
        }
        bytes
    }

    fn add_textures(&mut self, model: &'a Model) {
        for (map, used) in model.materials.iter().flat_map(texture_uses).flatten() {
            let image = &*model.textures[map.image as usize];
            let is_same = |&(known, its_use): &(&RgbaImage, TextureUse)| {
                its_use == used && (std::ptr::eq(known, image) || known == image)
            };
            if !self.textures.iter().any(is_same) {
                self.textures.push((image, used));
            }
        }
    }
}
