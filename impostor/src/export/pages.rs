//! The three pages of an export.
//!
//! None has an alpha channel. Importers take that for transparency, and repaint or premultiply the texels under it.

use std::io;

use ae3d_data::memory;
use ae3d_jobs::Pool;
use glam::{IVec2, UVec2};
use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use image::{Rgb, RgbImage};

use super::tiles::TileLayout;
use crate::raster::texel_coordinates;
use crate::{Atlas, AtlasError, Page};

pub(super) struct PackedPages {
    /// Unlit colour, in sRGB.
    albedo: RgbImage,
    /// The normal along the view's right and up axes, and depth.
    normal: RgbImage,
    /// Coverage, the tint mask, and nothing.
    mask: RgbImage,
}

impl PackedPages {
    /// Copies each tile from its cell.
    pub(super) fn new(atlas: &Atlas, layout: &TileLayout) -> Result<Self, AtlasError> {
        // The three images, and at worst as much again for their PNGs.
        let bytes = layout.page.as_u64vec2().element_product() * 3 * 3 * 2;
        let purpose = format_args!("the packed pages of {}", atlas.layout.figure);
        memory::require(bytes, purpose, "ask for fewer clips or smaller cells")?;
        let blank = || RgbImage::new(layout.page.x, layout.page.y);
        let mut pages = Self { albedo: blank(), normal: blank(), mask: blank() };

        for (index, tile) in layout.tiles.iter().enumerate() {
            let mip = index % Page::MIPS;
            let (page, origin) = atlas.layout.cell_origin((index / Page::MIPS) as u32);
            let page = &atlas.pages[page];
            let origin = UVec2::from(origin) >> mip as u32;
            let last = (UVec2::from(atlas.layout.cell) >> mip as u32).as_ivec2() - 1;

            for place in texel_coordinates(tile.size) {
                let in_cell = tile.in_cell + place.as_ivec2();
                let nearest = in_cell.clamp(IVec2::ZERO, last);
                let from = (origin + nearest.as_uvec2()).into();
                let [red, green, blue, coverage] = page.albedo[mip][from].0;
                let [right, up, depth, tint] = page.normal[mip][from].0;
                let coverage = if in_cell == nearest { coverage } else { 0 };

                let to = (tile.in_page + place).into();
                pages.albedo[to] = Rgb([red, green, blue]);
                pages.normal[to] = Rgb([right, up, depth]);
                pages.mask[to] = Rgb([coverage, tint, 0]);
            }
        }
        Ok(pages)
    }

    /// The albedo, normal and mask pages as PNGs. Players download these, so they are compressed hard.
    pub(super) fn to_pngs(&self, pool: &Pool) -> io::Result<[Vec<u8>; 3]> {
        let images = [&self.albedo, &self.normal, &self.mask];
        let encoded = pool.map(images.len(), |index| {
            let mut png = Vec::new();
            let encoder = PngEncoder::new_with_quality(
                &mut png,
                CompressionType::Default,
                FilterType::Adaptive,
            );
            images[index].write_with_encoder(encoder).map(|()| png)
        });

        let mut pngs = [const { Vec::new() }; 3];
        for (png, encoded) in pngs.iter_mut().zip(encoded) {
            *png = encoded.map_err(io::Error::other)?;
        }
        Ok(pngs)
    }
}
