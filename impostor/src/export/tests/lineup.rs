//! A scene that every engine draws, and the comparison of its picture with the reference's.
//!
//! The camera is on +Z and looks at the origin. Each figure has a slot of the picture, and is turned and scaled to show
//! one view at one size. The views and phases lie between the baked ones, but short of where the reference dithers.

use std::f32::consts::TAU;

use ae3d_core::colour::{to_linear, to_srgb};
use glam::{Mat3, Mat4, Quat, UVec2, Vec2, Vec3, vec3};
use image::RgbImage;
use serde_json::{Value, json};

use crate::billboard::ViewSample;
use crate::raster::texel_coordinates;
use crate::{Atlas, CellView};

pub(super) const SLOT: UVec2 = UVec2::splat(128);
pub(super) const BACKDROP: [u8; 3] = [255, 0, 255];
const COLUMNS: u32 = 8;
const ROWS: [Group; 5] = [Group::Near, Group::Near, Group::InWall, Group::Mip1, Group::Mip2];
const PIXEL_METRES: f32 = 0.02;
const CAMERA_METRES: f32 = 50.0;
/// The time for which the engine plays the clips before it draws.
const SECONDS: f32 = 0.7;
/// A white surface shows `AMBIENT`, and `SUN` more if it faces the sun.
const AMBIENT: f32 = 0.25;
const SUN: f32 = 0.75;
const TO_SUN: Vec3 = vec3(-0.48, 0.6, 0.64);
/// The sRGB colours of the tint mask's regions.
const COLOURS: [[u8; 3]; 3] = [[255, 240, 200], [90, 140, 255], [120, 255, 110]];
/// The reference is lit by Lambert's law alone, and each engine by its own BRDF, which shows most on a bright, saturated
/// figure. A wrong normal or tint comes to about 0.1.
const MOST_COLOUR_ERROR: f32 = 0.06;

/// Figures that are scored together.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Group {
    /// As large as a slot allows.
    Near,
    /// The same, with a wall through the pivot, so that only the right depth gives the right outline.
    InWall,
    Mip1,
    Mip2,
}

impl Group {
    /// The least intersection over union. The reference is antialiased and the engines are not, which counts for more
    /// as a figure has fewer pixels.
    fn least_iou(self) -> f32 {
        match self {
            Self::Near => 0.92,
            Self::InWall => 0.9,
            Self::Mip1 => 0.82,
            Self::Mip2 => 0.7,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Projection {
    Orthographic,
    Perspective,
}

pub(super) struct Slot {
    pub(super) group: Group,
    /// Its top left pixel.
    pub(super) corner: UVec2,
    pub(super) view: ViewSample,
    /// The width of a pixel in figure space.
    pub(super) pixel_metres: f32,
}

pub(super) struct Lineup<'a> {
    atlas: &'a Atlas,
    pub(super) slots: Vec<Slot>,
}

impl<'a> Lineup<'a> {
    pub(super) const SIZE: UVec2 = UVec2::new(COLUMNS * SLOT.x, ROWS.len() as u32 * SLOT.y);

    pub(super) fn new(atlas: &'a Atlas) -> Self {
        let layout = &atlas.layout;
        let near = Vec2::from(layout.metres).max_element() / SLOT.x as f32;
        let last_ring = layout.elevations.len() as u32 - 1;

        let slot = |(place, index): (UVec2, u32)| {
            let group = ROWS[place.y as usize];
            let clip = (index / 2) as usize % layout.clips.len();
            let aside = if index % 2 == 0 { 0.3 } else { -0.3 };
            let frame = (index % 7 % layout.clips[clip].frames) as f32;
            let angle = (index * 3 % layout.angles) as f32 + aside;
            let ring = ((index / 3 % (last_ring + 1)) as f32 + aside).clamp(0.0, last_ring as f32);
            let view = ViewSample {
                clip,
                phase: layout.clips[clip].phase((frame + aside).max(0.0)),
                azimuth: (angle / layout.angles as f32 * TAU).rem_euclid(TAU),
                // From straight above, a camera has no azimuth.
                elevation: (ring / last_ring as f32 * 90.0).min(85.0).to_radians(),
            };
            // At these sizes the reference reads one mip alone.
            let pixel_metres = match group {
                Group::Near | Group::InWall => near,
                Group::Mip1 => 2.83 * layout.texel_metres(),
                Group::Mip2 => 5.66 * layout.texel_metres(),
            };
            Slot { group, corner: place * SLOT, view, pixel_metres }
        };
        Self { atlas, slots: texel_coordinates(Self::SIZE / SLOT).zip(0..).map(slot).collect() }
    }

    /// The scene, for the programs in `probes/`. Matrices are by columns, and a wall is a unit square that faces +Z.
    pub(super) fn to_json(&self, projection: Projection) -> Value {
        let mut figures = Vec::new();
        let mut walls = Vec::new();
        for (slot, index) in self.slots.iter().zip(0..) {
            let offset = (slot.corner + SLOT / 2).as_vec2() - Self::SIZE.as_vec2() / 2.0;
            let centre = vec3(offset.x, -offset.y, 0.0) * PIXEL_METRES;
            let to_camera = match projection {
                Projection::Orthographic => Vec3::Z,
                Projection::Perspective => (Vec3::Z * CAMERA_METRES - centre).normalize(),
            };
            let facing = Mat4::from_rotation_translation(
                Quat::from_rotation_arc(Vec3::Z, to_camera),
                centre,
            );
            if slot.group == Group::InWall {
                walls.push(facing * Mat4::from_scale(Vec3::splat(SLOT.x as f32 * PIXEL_METRES)));
            }

            let view = CellView::new(slot.view.azimuth, slot.view.elevation);
            let turn = Mat3::from_cols(view.right, view.up, view.towards_camera).transpose();
            let matrix = facing
                * Mat4::from_mat3(turn * (PIXEL_METRES / slot.pixel_metres))
                * Mat4::from_translation(-Vec3::from(self.atlas.layout.pivot));

            // A loop comes round to its phase from a later one. A clip that is over has run well past its end.
            let clip = &self.atlas.layout.clips[slot.view.clip];
            let rate = 0.1 + 0.05 * (index % 5) as f32;
            let start = slot.view.phase - rate * SECONDS / clip.seconds.max(f32::MIN_POSITIVE);
            let phase = match slot.view.phase {
                _ if clip.seconds == 0.0 => 0.0,
                _ if clip.loops => start.rem_euclid(1.0),
                0.9.. => 1.5,
                _ => start,
            };
            figures
                .push(json!({ "matrix": matrix, "clip": clip.name, "phase": phase, "rate": rate }));
        }

        let metres = Self::SIZE.as_vec2() * PIXEL_METRES;
        json!({
            "size": Self::SIZE,
            "metres": metres,
            "perspective": projection == Projection::Perspective,
            "fov_degrees": 2.0 * (metres.y / 2.0 / CAMERA_METRES).atan().to_degrees(),
            "camera_metres": CAMERA_METRES,
            "seconds": SECONDS,
            "ambient": AMBIENT,
            "sun": SUN,
            "to_sun": TO_SUN,
            "backdrop": BACKDROP,
            "colours": COLOURS,
            "figures": figures,
            "walls": walls,
        })
    }

    /// Prints how like the reference each of these groups is in a picture, and checks that.
    pub(super) fn check_groups(&self, label: &str, picture: &RgbImage, groups: &[Group]) {
        assert_eq!(UVec2::from(picture.dimensions()), Self::SIZE, "{label}");
        let mut failed = Vec::new();
        for &group in groups {
            let (iou, colour_error) = self.score(picture, group);
            println!("{label} {group:?}: iou={iou:.3} colour_error={colour_error:.3}");
            if !(iou >= group.least_iou() && colour_error <= MOST_COLOUR_ERROR) {
                failed.push(group);
            }
        }
        assert!(failed.is_empty(), "{label} differs from the reference in {failed:?}");
    }

    /// The same for every group.
    pub(super) fn check(&self, label: &str, picture: &RgbImage) {
        self.check_groups(label, picture, &[Group::Near, Group::InWall, Group::Mip1, Group::Mip2]);
    }

    /// The intersection over union of the outlines, and the mean difference of lit sRGB inside both.
    fn score(&self, picture: &RgbImage, group: Group) -> (f32, f32) {
        let mut both = 0.0;
        let mut either = 0.0;
        let mut difference = 0.0;
        for slot in self.slots.iter().filter(|slot| slot.group == group) {
            let reference = self.atlas.draw(slot.view, SLOT, slot.pixel_metres);
            for (place, texel) in texel_coordinates(SLOT).zip(&reference.texels) {
                let is_hidden = group == Group::InWall
                    && self.depth_in_view(slot, place, texel.normal_depth.w / texel.coverage())
                        < 0.0;
                let is_expected = texel.coverage() >= 0.5 && !is_hidden;
                let drawn = picture[(slot.corner + place).into()].0;
                let is_drawn = drawn.iter().zip(BACKDROP).any(|(a, b)| a.abs_diff(b) > 8);
                either += f32::from(is_expected || is_drawn);
                if is_expected && is_drawn {
                    let texel = *texel * texel.coverage().recip();
                    let lit =
                        light(texel.colour.truncate(), texel.normal_depth.truncate(), texel.tint);
                    both += 1.0;
                    for (a, b) in drawn.into_iter().zip(lit) {
                        difference += f32::from(a.abs_diff(b)) / (3.0 * 255.0);
                    }
                }
            }
        }
        (both / either, difference / both)
    }

    /// The metres from the pivot towards the camera at which a pixel's ray has a depth of the nearest cell's.
    fn depth_in_view(&self, slot: &Slot, pixel: UVec2, depth_in_cell: f32) -> f32 {
        let layout = &self.atlas.layout;
        let ViewSample { azimuth, elevation, .. } = slot.view;
        let angle = (azimuth / TAU * layout.angles as f32).round() as u32;
        let ring = (elevation.to_degrees() / layout.elevations[1]).round() as u32;
        let cell_axis = layout.view(angle, ring).towards_camera;

        let axis = CellView::new(azimuth, elevation).project(cell_axis);
        let offset = (pixel.as_vec2() + 0.5 - SLOT.as_vec2() / 2.0) * slot.pixel_metres;
        (depth_in_cell - axis.x * offset.x + axis.y * offset.y) / axis.z
    }
}

/// The sRGB colour of a matte surface in the scene, from its linear albedo, its normal in view space and its tint mask.
pub(super) fn light(albedo: Vec3, normal: Vec3, mask: f32) -> [u8; 3] {
    let mut tint = Vec3::ZERO;
    for (region, [red, green, blue]) in COLOURS.into_iter().enumerate() {
        let share = (1.0 - (2.0 * mask - region as f32).abs()).max(0.0);
        tint += to_linear([red, green, blue, 255]).truncate() * share;
    }
    let lit = albedo * tint * (AMBIENT + SUN * normal.normalize().dot(TO_SUN).max(0.0));
    let [red, green, blue, _] = to_srgb(lit.extend(1.0));
    [red, green, blue]
}
