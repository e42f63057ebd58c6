//! The triangles that are blended over the finished picture, and the images on them.

use glam::Vec2;

use crate::layout::{
    OVERLAY_IMAGE_WORDS, OVERLAY_RING, OVERLAY_RING_RADIUS, OVERLAY_SOLID, OverlayRecord,
};

/// What multiplies the colours of a triangle's corners.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct OverlayFill(u32);

impl OverlayFill {
    /// Nothing does.
    pub const SOLID: Self = Self(OVERLAY_SOLID);
    /// A ring about the middle of the texture coordinates.
    pub const RING: Self = Self(OVERLAY_RING);
    /// The radius of that.
    pub const RING_RADIUS: f32 = OVERLAY_RING_RADIUS;
}

/// A corner of an [`OverlayTriangle`].
#[derive(Clone, Copy, Debug)]
pub struct OverlayVertex {
    pub pixel: Vec2,
    /// Its place in the fill, from 0 to 1.
    pub uv: Vec2,
    /// In sRGB, with premultiplied alpha.
    pub colour: [u8; 4],
    /// Its depth, if it lies in the scene and so is faint behind what is nearer. Otherwise it is 0.
    pub metres: f32,
}

/// A triangle that is blended over the finished picture.
#[derive(Clone, Copy, Debug)]
pub struct OverlayTriangle {
    pub corners: [OverlayVertex; 3],
    pub fill: OverlayFill,
    /// The least and the greatest pixel that it may touch.
    pub clip: [Vec2; 2],
}

impl OverlayTriangle {
    pub(crate) fn records(&self) -> [OverlayRecord; 3] {
        let halves = |pair: Vec2| bytemuck::cast(pair.round().as_u16vec2());
        self.corners.map(|OverlayVertex { pixel, uv, colour, metres }| OverlayRecord {
            pixel: pixel.into(),
            clip: self.clip.map(halves),
            uv: halves(uv * f32::from(u16::MAX)),
            metres,
            fill: self.fill.0,
            colour: u32::from_le_bytes(colour),
        })
    }
}

/// The overlay's images, end to end.
#[derive(Default)]
pub struct OverlayImages(Vec<u32>);

impl OverlayImages {
    /// Adds one, whose texels are in sRGB with premultiplied alpha. It may not be empty.
    pub fn add(
        &mut self,
        [width, height]: [u32; 2],
        texels: impl IntoIterator<Item = [u8; 4]>,
        is_filtered: bool,
    ) -> OverlayFill {
        let fill = OverlayFill(self.0.len() as u32);
        let header: [u32; OVERLAY_IMAGE_WORDS as usize] = [width, height, is_filtered.into()];
        self.0.extend(header);
        self.0.extend(texels.into_iter().map(u32::from_le_bytes));
        fill
    }

    /// The words that they would take with one more, of so many texels.
    pub fn words_with(&self, texels: usize) -> usize {
        self.0.len() + OVERLAY_IMAGE_WORDS as usize + texels
    }

    pub(crate) fn words(&self) -> &[u32] {
        &self.0
    }
}
