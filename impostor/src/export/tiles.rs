//! Trims every mip of every cell to a tile, and packs the tiles on shelves (next-fit decreasing height).
//!
//! The mips are tiles like any other because no engine would make ours: theirs mix neighbouring tiles, and thin the
//! limbs under an alpha test.

use std::cmp::Reverse;

use ae3d_jobs::Pool;
use glam::{IVec2, UVec2};

use crate::raster::texel_coordinates;
use crate::{Atlas, AtlasError, Page};

/// Two RGBA8 pages, as a GPU stores RGB, and the two channels of the mask.
const GPU_BYTES_PER_TEXEL: u64 = 10;
/// Two `vec4`s in the shader's table.
const GPU_BYTES_PER_TILE: u64 = 32;

/// The used rectangle of one mip of one cell, with an empty texel all round for filtering to fade into.
#[derive(Clone, Copy, Debug)]
pub(super) struct Tile {
    /// Its top left corner in the cell, in texels of its mip. The border may lie outside the cell.
    pub(super) in_cell: IVec2,
    /// Its top left corner in the packed pages.
    pub(super) in_page: UVec2,
    pub(super) size: UVec2,
}

/// The places of an atlas's tiles.
pub(super) struct TileLayout {
    /// The size of the packed pages.
    pub(super) page: UVec2,
    /// For each cell, its [`Page::MIPS`] tiles, the largest first.
    pub(super) tiles: Vec<Tile>,
}

impl TileLayout {
    /// Packs the tiles into a page that is about square.
    pub(super) fn pack(atlas: &Atlas, max_size: u32, pool: &Pool) -> Result<Self, AtlasError> {
        let count = atlas.layout.cell_count() as usize * Page::MIPS;
        let mut tiles =
            pool.map(count, |index| trim(atlas, (index / Page::MIPS) as u32, index % Page::MIPS));
        let mut tallest_first: Vec<usize> = (0..count).collect();
        tallest_first.sort_by_key(|&index| Reverse(tiles[index].size.y));

        // The shelves waste a little, so a page as wide as the root of the area comes out taller than that.
        let area: u64 = tiles.iter().map(|tile| u64::from(tile.size.element_product())).sum();
        let widest = tiles.iter().map(|tile| tile.size.x).fold(1, u32::max);
        let mut width = widest.max(area.isqrt() as u32);
        let mut height = shelve(&mut tiles, &tallest_first, width);
        while height > width {
            width += (height - width).div_ceil(4);
            height = shelve(&mut tiles, &tallest_first, width);
        }

        if width > max_size {
            return Err(AtlasError::PageTooLarge { side: width, max_size });
        }
        Ok(Self { page: UVec2::new(width, height), tiles })
    }

    /// The memory that the pages and the table of tiles take in an engine.
    pub(super) fn gpu_bytes(&self) -> u64 {
        self.page.as_u64vec2().element_product() * GPU_BYTES_PER_TEXEL
            + self.tiles.len() as u64 * GPU_BYTES_PER_TILE
    }
}

/// The tile of one mip of a cell, with no place in a page yet. An empty cell's is all border.
fn trim(atlas: &Atlas, cell: u32, mip: usize) -> Tile {
    let (page, origin) = atlas.layout.cell_origin(cell);
    let albedo = &atlas.pages[page].albedo[mip];
    let origin = UVec2::from(origin) >> mip as u32;
    let size = UVec2::from(atlas.layout.cell) >> mip as u32;

    let mut low = size;
    let mut end = UVec2::ZERO;
    for place in texel_coordinates(size) {
        if albedo[(origin + place).into()][3] > 0 {
            low = low.min(place);
            end = end.max(place + 1);
        }
    }

    let low = low.min(end);
    Tile { in_cell: low.as_ivec2() - 1, in_page: UVec2::ZERO, size: end - low + 2 }
}

/// Lays the tiles in rows of this width, and returns the height that they come to.
fn shelve(tiles: &mut [Tile], order: &[usize], width: u32) -> u32 {
    let mut next = UVec2::ZERO;
    let mut height = 0;
    for &index in order {
        let tile = &mut tiles[index];
        if next.x + tile.size.x > width {
            next = UVec2::new(0, height);
        }
        tile.in_page = next;
        next.x += tile.size.x;
        height = height.max(next.y + tile.size.y);
    }
    height
}
