//! What a frame changes of the tables that the device keeps. Nothing else of them is sent again.

use ae3d_data::{JointMatrix, Light, Prop, joint_matrix};
use ae3d_jobs::Pool;
use glam::{Affine3A, Vec2};

use crate::content::{Catalogue, Spare, light_record, prop_record};
use crate::parcel::Parcel;
use crate::shared::{OverlayRecord, PropRecord, Table};

/// A prop that moves, in one frame.
#[derive(Clone, Copy, Debug)]
pub struct Mover {
    pub prop: Prop,
    /// Where it was in the frame before.
    pub last: Affine3A,
    pub casts_shadow: bool,
}

/// A corner of a triangle that is blended over the finished picture.
#[derive(Clone, Copy, Debug)]
pub struct OverlayVertex {
    pub pixel: Vec2,
    /// Of the glyphs, whose coverage multiplies the colour.
    pub texel: Vec2,
    /// sRGB, multiplied by its alpha.
    pub colour: [u8; 4],
    /// The least and the greatest pixel that it may touch.
    pub clip: [Vec2; 2],
}

/// Changes what is [`Spare`], for the next frame and those after it.
///
/// # Panics
/// Each may be changed once in a frame, and must be within what is spare.
pub struct Changes<'a> {
    pub(crate) parcel: &'a mut Parcel,
    pub(crate) catalogue: &'a mut Catalogue,
    pub(crate) spare: Spare,
}

impl Changes<'_> {
    pub fn spare(&self) -> Spare {
        self.spare
    }

    /// The scenery's models that the device has.
    pub fn models(&self) -> usize {
        self.catalogue.models.len() - self.catalogue.kinds.len()
    }

    pub fn prop(&mut self, index: u32, mover: Option<Mover>) {
        assert!(index < self.spare.props);
        let record = mover.map(|Mover { prop, last, casts_shadow }| PropRecord {
            last_rows: joint_matrix(last),
            ..prop_record(&prop, self.catalogue.kinds.len() as u32, casts_shadow)
        });
        self.parcel.put(
            Table::Props,
            self.catalogue.first_mover + index,
            &[record.unwrap_or_default()],
        );
    }

    pub fn light(&mut self, index: u32, light: Option<Light>) {
        let index = self.catalogue.first_moving_light + index;
        let record = light.as_ref().map(light_record).unwrap_or_default();
        self.catalogue.lights[index as usize] = record;
        self.parcel.put(Table::Lights, index, &[record]);
    }

    /// Each palette comes after its first row.
    pub fn palettes<'p>(
        &mut self,
        pool: &Pool,
        palettes: impl IntoIterator<Item = (u32, &'p [JointMatrix])>,
    ) {
        let placed = palettes.into_iter().map(|(first_row, rows)| {
            assert!(first_row as usize + rows.len() <= self.spare.palette_rows as usize);
            (self.catalogue.first_palette + first_row, rows)
        });
        self.parcel.put_all(pool, Table::Matrices, placed);
    }

    /// Replaces the first rows of the glyphs, which are [`GLYPHS_SIDE`] bytes each.
    pub fn glyphs(&mut self, coverage: &[u8]) {
        self.parcel.put_glyphs(coverage);
    }

    /// Adds a triangle to this frame alone. It says whether there was room.
    pub fn overlay(&mut self, triangle: [OverlayVertex; 3]) -> bool {
        let fits = self.parcel.overlay_vertices + 3 <= self.spare.overlay_vertices;
        if fits {
            let records =
                triangle.map(|OverlayVertex { pixel, texel, colour, clip }| OverlayRecord {
                    clip: bytemuck::cast(clip),
                    pixel: pixel.into(),
                    texel: bytemuck::cast((texel * 16.0).round().as_u16vec2()),
                    colour: u32::from_le_bytes(colour),
                });
            self.parcel.put_overlay(&records);
        }
        fits
    }
}
