//! A reader of plain atlases, as a user would have written it from the manual of release 0.1.0. It shares no code with
//! the baker, and must never be brought up to date.

use std::fs;
use std::path::Path;

use glam::{Vec2, Vec3, Vec4, vec2, vec3};
use image::{Rgb, RgbImage, RgbaImage};
use serde::Deserialize;

use super::ZOMBIE;
use super::lineup::{BACKDROP, Group, Lineup, SLOT, light};
use crate::raster::texel_coordinates;

#[derive(Deserialize)]
struct Sidecar {
    version: u32,
    normal_space: String,
    pages: Vec<PageFiles>,
    cols: u32,
    rows: u32,
    cell: Vec2,
    metres: Vec2,
    angles: u32,
    elevations: Vec<f32>,
    depth_range: f32,
    clips: Vec<Clip>,
    rects: Vec<[f32; 4]>,
}

#[derive(Deserialize)]
struct PageFiles {
    albedo: String,
    normal: String,
}

#[derive(Deserialize)]
struct Clip {
    first_cell: u32,
    frames: u32,
    loops: bool,
}

struct Reader {
    sidecar: Sidecar,
    /// Each page's albedo and normal images.
    pages: Vec<[RgbaImage; 2]>,
}

/// A pixel that passes the alpha test. Its normal and depth are along the camera's axes.
struct Fragment {
    albedo: Vec3,
    normal: Vec3,
    depth: f32,
    tint: f32,
}

/// A view's `right`, `up` and `towards_camera`, from degrees.
fn axes(azimuth: f32, elevation: f32) -> glam::Mat3 {
    let a = azimuth.to_radians();
    let e = elevation.to_radians();
    let towards_camera = vec3(a.sin() * e.cos(), e.sin(), a.cos() * e.cos());
    let right = vec3(a.cos(), 0.0, -a.sin());
    glam::Mat3::from_cols(right, towards_camera.cross(right), towards_camera)
}

fn bilinear(image: &RgbaImage, at: Vec2) -> Vec4 {
    let last = vec2(image.width() as f32, image.height() as f32) - 1.0;
    let at = (at - 0.5).max(Vec2::ZERO);
    let texel = |x: f32, y: f32| {
        let place = (at + vec2(x, y)).min(last).as_uvec2();
        Vec4::from(image[place.into()].0.map(f32::from)) / 255.0
    };
    let row = |y| texel(0.0, y).lerp(texel(1.0, y), at.x.fract());
    row(0.0).lerp(row(1.0), at.y.fract())
}

fn from_srgb(value: f32) -> f32 {
    if value <= 0.04045 { value / 12.92 } else { ((value + 0.055) / 1.055).powf(2.4) }
}

impl Reader {
    fn open(path: &Path) -> Self {
        let sidecar: Sidecar = serde_json::from_slice(&fs::read(path).unwrap()).unwrap();
        assert_eq!((sidecar.version, sidecar.normal_space.as_str()), (1, "view"));
        let image =
            |name| image::open(path.with_file_name(name)).unwrap().as_rgba8().unwrap().clone();
        let pages = sidecar.pages.iter().map(|page| [image(&page.albedo), image(&page.normal)]);
        Self { pages: pages.collect(), sidecar }
    }

    /// Shades the point of the card that is so many metres right of the pivot and above it.
    fn shade(
        &self,
        clip: usize,
        phase: f32,
        [azimuth, elevation]: [f32; 2],
        on_card: Vec2,
    ) -> Option<Fragment> {
        let Sidecar { cols, rows, cell, metres, angles, elevations, .. } = &self.sidecar;
        let Clip { first_cell, frames, loops } = self.sidecar.clips[clip];

        let frame = match loops {
            true => (phase * frames as f32).round() as u32 % frames,
            false => (phase.min(1.0) * (frames - 1) as f32).round() as u32,
        };
        let angle = (azimuth / 360.0 * *angles as f32).round() as u32 % angles;
        let apart = |ring: &usize| (elevations[*ring] - elevation).abs();
        let ring = (0..elevations.len()).min_by(|a, b| apart(a).total_cmp(&apart(b)))?;
        let index = first_cell + (frame * elevations.len() as u32 + ring as u32) * angles + angle;
        let [albedo, normal] = &self.pages[(index / (cols * rows)) as usize];
        let corner = vec2((index % cols) as f32, (index / cols % rows) as f32) * cell;

        let cell_axes = axes(360.0 * angle as f32 / *angles as f32, elevations[ring]);
        let cell_from_camera = cell_axes.transpose() * axes(azimuth, elevation);
        let in_cell =
            |q: Vec3| ((vec2(q.x, -q.y) / metres + 0.5) * cell).clamp(Vec2::splat(0.5), cell - 0.5);
        let depth_at =
            |q| (2.0 * bilinear(normal, corner + in_cell(q)).z - 1.0) * self.sidecar.depth_range;
        let p = cell_from_camera * on_card.extend(0.0);
        let d = cell_from_camera * Vec3::Z;
        let mut q = p;
        for _ in 0..2 {
            q = p + d * (depth_at(q) - p.z) / d.z.max(0.7);
        }

        let [x, y, width, height] = self.sidecar.rects[index as usize];
        let at = in_cell(q);
        let colour = bilinear(albedo, corner + at);
        if at.x < x || at.y < y || at.x > x + width || at.y > y + height || colour.w < 0.5 {
            return None;
        }
        let stored = bilinear(normal, corner + at);
        let across = vec2(stored.x, stored.y) * 2.0 - 1.0;
        let normal = across.extend((1.0 - across.length_squared()).max(0.0).sqrt());
        Some(Fragment {
            albedo: colour.truncate().map(from_srgb),
            normal: cell_from_camera.transpose() * normal,
            depth: (depth_at(q) - p.z) / d.z,
            tint: stored.w,
        })
    }
}

#[test]
fn a_reader_written_from_the_released_manual_draws_a_plain_atlas_as_we_do() {
    let folder = tempfile::tempdir().unwrap();
    ZOMBIE.atlas.save(&folder.path().join("zombie.png")).unwrap();
    let reader = Reader::open(&folder.path().join("zombie.json"));
    assert!(reader.pages.len() > 1);

    // The files hold no mips, so this is a test of the near figures.
    let groups = [Group::Near, Group::InWall];
    let lineup = Lineup::new(&ZOMBIE.atlas);
    let mut picture = RgbImage::from_pixel(Lineup::SIZE.x, Lineup::SIZE.y, Rgb(BACKDROP));
    for slot in lineup.slots.iter().filter(|slot| groups.contains(&slot.group)) {
        let degrees = [slot.view.azimuth, slot.view.elevation].map(f32::to_degrees);
        for pixel in texel_coordinates(SLOT) {
            let on_card = (pixel.as_vec2() + 0.5 - SLOT.as_vec2() / 2.0)
                * vec2(1.0, -1.0)
                * slot.pixel_metres;
            if let Some(fragment) = reader.shade(slot.view.clip, slot.view.phase, degrees, on_card)
                && (slot.group == Group::Near || fragment.depth > 0.0)
            {
                picture[(slot.corner + pixel).into()] =
                    Rgb(light(fragment.albedo, fragment.normal, fragment.tint));
            }
        }
    }
    lineup.check_groups("released reader", &picture, &groups);
}
