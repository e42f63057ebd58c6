//! A frame's changes to the tables that the device keeps. Nothing else of them is sent again.

use ae3d_data::{JointMatrix, Light, Prop, joint_matrix};
use ae3d_jobs::Pool;
use glam::Affine3A;

use crate::content::{DynamicCapacity, HostTables, light_record, prop_record};
use crate::layout::{PropRecord, Table};
use crate::overlay::{OverlayImages, OverlayTriangle};
use crate::upload_buffer::UploadBuffer;

/// A prop that moves, in one frame.
#[derive(Clone, Copy, Debug)]
pub struct DynamicProp {
    pub prop: Prop,
    /// Its transform in the frame before.
    pub last: Affine3A,
    pub casts_shadow: bool,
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
            if let Some(wants_blas) = self.host_tables.wanted_blases.get_mut(prop.model as usize) {
                *wants_blas |= casts_shadow;
            }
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

    /// Replaces the overlay's images, which must be within the capacity.
    pub fn overlay_images(&mut self, images: &OverlayImages) {
        self.uploads.put_images(images.words());
    }

    /// Adds a triangle to this frame alone. It says whether there was room.
    pub fn overlay(&mut self, triangle: OverlayTriangle) -> bool {
        let fits = self.uploads.overlay_vertices() + 3 <= self.capacity.overlay_vertices;
        if fits {
            self.uploads.put_overlay(&triangle.records());
        }
        fits
    }
}
