//! A frame's changes to the tables that the device keeps. Nothing else of them is sent again.

use ae3d_data::{JointMatrix, Light, Prop, joint_matrix};
use ae3d_jobs::Pool;
use glam::{Affine3A, Vec2};

use crate::content::{DynamicCapacity, HostTables, light_record, prop_record};
use crate::layout::{OverlayRecord, PropRecord, Table};
use crate::upload_buffer::UploadBuffer;

/// A prop that moves, in one frame.
#[derive(Clone, Copy, Debug)]
pub struct DynamicProp {
    pub prop: Prop,
    /// Its transform in the frame before.
    pub last: Affine3A,
    pub casts_shadow: bool,
}

/// A corner of a triangle that is blended over the finished picture.
#[derive(Clone, Copy, Debug)]
pub struct OverlayVertex {
    pub pixel: Vec2,
    /// The texel of the glyphs, whose coverage multiplies the colour.
    pub texel: Vec2,
    /// The colour in sRGB, with premultiplied alpha.
    pub colour: [u8; 4],
    /// The least and the greatest pixel that it may touch.
    pub clip: [Vec2; 2],
}

/// A writer of changes to dynamic props, lights and palettes, which last until they are changed
/// again, and of the next frame's overlay.
///
/// # Panics
/// Each may be changed once in a frame, and must be within the [`DynamicCapacity`].
pub struct FrameChanges<'a> {
    pub(crate) uploads: &'a mut UploadBuffer,
    pub(crate) host_tables: &'a mut HostTables,
    pub(crate) capacity: DynamicCapacity,
}

impl FrameChanges<'_> {
    pub fn capacity(&self) -> DynamicCapacity {
        self.capacity
    }

    /// Sets a dynamic prop, or with `None` removes it.
    pub fn prop(&mut self, index: u32, prop: Option<DynamicProp>) {
        assert!(index < self.capacity.props);
        let mut record = PropRecord::default();
        if let Some(DynamicProp { prop, last, casts_shadow }) = prop {
            record = prop_record(&prop, casts_shadow);
            record.last_rows = joint_matrix(last);
        }
        self.uploads.put(Table::Props, index, &[record]);
    }

    /// Sets a dynamic light, or with `None` removes it.
    pub fn light(&mut self, index: u32, light: Option<Light>) {
        let index = self.host_tables.first_dynamic_light + index;
        let record = light.as_ref().map(light_record).unwrap_or_default();
        self.host_tables.lights[index as usize] = record;
        self.uploads.put(Table::Lights, index, &[record]);
    }

    /// Sets skinning palettes. Each is given as its first row, and its matrices.
    pub fn palettes<'p>(
        &mut self,
        pool: &Pool,
        palettes: impl IntoIterator<Item = (u32, &'p [JointMatrix])>,
    ) {
        let placed = palettes.into_iter().map(|(first_row, rows)| {
            assert!(first_row as usize + rows.len() <= self.capacity.palette_rows as usize);
            (self.host_tables.first_palette + first_row, rows)
        });
        self.uploads.put_all(pool, Table::Matrices, placed);
    }

    /// Replaces the first rows of the glyphs, which are [`GLYPHS_SIDE`](crate::GLYPHS_SIDE) bytes each.
    pub fn glyphs(&mut self, coverage: &[u8]) {
        self.uploads.put_glyphs(coverage);
    }

    /// Adds a triangle to this frame alone. It says whether there was room.
    pub fn overlay(&mut self, triangle: [OverlayVertex; 3]) -> bool {
        let fits = self.uploads.overlay_vertices() + 3 <= self.capacity.overlay_vertices;
        if fits {
            let records =
                triangle.map(|OverlayVertex { pixel, texel, colour, clip }| OverlayRecord {
                    clip: bytemuck::cast(clip),
                    pixel: pixel.into(),
                    texel: bytemuck::cast((texel * 16.0).round().as_u16vec2()),
                    colour: u32::from_le_bytes(colour),
                });
            self.uploads.put_overlay(&records);
        }
        fits
    }
}
