//! The look of the ground, and the hills round it.

use std::f32::consts::TAU;
use std::sync::Arc;

use ae3d_core::colour::to_srgb;
use ae3d_data::{GroundSurface, Material, Mesh, Model, Part, Prop, Vertex};
use ae3d_jobs::Pool;
use glam::{Affine3A, Quat, Vec2, Vec3, Vec3Swizzles};
use image::RgbaImage;

use crate::farmland::farmland;
use crate::noise::{noise, ramp};
use crate::textures::{GROUND_SHADE, MaterialKind};
use crate::woods::{COPSE_METRES, copse};
use crate::{Town, WHITE, choose};

/// Level ground reaches the first past the walked ground's corners, and the hills then take up the second.
const PLAIN_METRES: f32 = 500.0;
const HILLS_METRES: f32 = 13_000.0;
/// Fields and copses reach this far into the hills, which rise over them.
const FOOTHILLS_METRES: f32 = 700.0;
/// The hills' vertices round each ring, and their rings, which lie closer together near the middle.
const SPOKES: u32 = 640;
const RINGS: u32 = 56;
/// Their noise repeats after this far, which is more than their width.
const PERIOD_METRES: f32 = 65_536.0;
/// Where they are lowest they lie this far under the level ground, which hides their rim.
const SUNK_METRES: f32 = 6.0;
/// The places that are tried for a copse, and the room that is left between the walked ground and a copse or a field.
const COPSE_ATTEMPTS: u32 = 1000;
const VERGE_METRES: f32 = 100.0;
/// The most by which a copse is enlarged.
const WIDEST: f32 = 1.5;
/// What multiplies the ground's colour where trees stand.
const WOODS: Vec3 = Vec3::new(0.36, 0.5, 0.38);

/// What the ground looks like.
#[derive(Clone, Copy, Debug)]
pub struct GroundLook {
    /// What covers it.
    pub surface: GroundSurface,
    /// In sRGB.
    pub colour: [u8; 3],
}

impl GroundLook {
    /// Its material. Asphalt adds textures to a model's.
    pub(crate) fn material(self, textures: &mut Vec<Arc<RgbaImage>>) -> Material {
        if self.surface == GroundSurface::Asphalt {
            Material { ground: Some(self.surface), ..MaterialKind::Asphalt.material(textures) }
        } else {
            self.far_material()
        }
    }

    /// The same for ground that is too wide for a texture's coordinates. It has the textures' mean shade.
    pub(crate) fn far_material(self) -> Material {
        let colour = [GROUND_SHADE, GROUND_SHADE, GROUND_SHADE, 1.0];
        Material { colour, roughness: 0.95, ground: Some(self.surface), ..Material::default() }
    }
}

impl Town {
    /// Rings a rectangle with hills of up to some height, out to the horizon, and on grass with fields and copses. They are only
    /// for show.
    pub fn add_hills(
        &mut self,
        centre: Vec2,
        size: Vec2,
        height: f32,
        look: GroundLook,
        pool: &Pool,
    ) {
        let hills = Hills { inner_metres: size.length() / 2.0 + PLAIN_METRES, height };
        let mut vertices = Vec::new();
        for ring in 0..RINGS {
            let along = ring as f32 / (RINGS - 1) as f32;
            let radius = hills.inner_metres + HILLS_METRES * along * (0.2 + 0.8 * along);
            for spoke in 0..SPOKES {
                let (sin, cos) = libm::sincosf(spoke as f32 / SPOKES as f32 * TAU);
                vertices.push(hills.vertex(Vec2::new(sin, cos) * radius, look.surface));
            }
        }

        let mut indices = Vec::new();
        for inner in 0..(RINGS - 1) * SPOKES {
            let next = inner / SPOKES * SPOKES + (inner + 1) % SPOKES;
            indices.extend([inner, inner + SPOKES, next + SPOKES, inner, next + SPOKES, next]);
        }
        let parts = vec![Part { indices, ..Part::default() }];
        let mesh =
            Mesh { vertices, parts, materials: vec![look.far_material()], ..Mesh::default() };
        let model = self.add_model(Model::exact(mesh));
        self.place(model, centre, 0.0, 0.0, look.colour);
        if look.surface == GroundSurface::Grass {
            let is_open = |at: Vec2| (at.abs() - size / 2.0).max_element() > VERGE_METRES;
            let fields =
                farmland(hills.inner_metres + FOOTHILLS_METRES, look, self.random, is_open);
            let model = self.add_model(fields);
            self.place(model, centre, 0.0, 0.0, WHITE);
            self.add_copses(centre, size, &hills, pool);
        }
    }

    /// They gather where noise is high, on the plain outside the rectangle.
    fn add_copses(&mut self, centre: Vec2, size: Vec2, hills: &Hills, pool: &Pool) {
        let random = self.dice(size);
        let models = [0, 1, 2, 3].map(|shape| self.add_model(copse(self.random.fork(shape), pool)));
        let reach = hills.inner_metres + FOOTHILLS_METRES;
        for attempt in 0..COPSE_ATTEMPTS {
            let dice = random.fork(attempt);
            let at = (Vec2::new(dice.fraction(0), dice.fraction(1)) * 2.0 - 1.0) * reach;
            let is_clear =
                (at.abs() - size / 2.0).max_element() > WIDEST * COPSE_METRES + VERGE_METRES;
            let is_wooded =
                noise(at / PERIOD_METRES, [113, 109]) > 0.55 * dice.fraction(2).sqrt() - 0.2;
            if is_clear && is_wooded && hills.height_at(at) < 1.0 {
                let model = choose(&models, dice.word(3));
                let size = 0.5 + 0.5 * dice.fraction(5);
                let transform = Affine3A::from_scale_rotation_translation(
                    Vec3::splat(size * WIDEST),
                    Quat::from_rotation_y(dice.fraction(4) * TAU),
                    (centre + at).extend(0.0).xzy(),
                );
                let colour = [255 - (dice.word(6) % 60) as u8, 255, 230];
                self.scenery.props.push(Prop { model, transform, colour });
            }
        }
    }
}

/// A height field round a level plain.
struct Hills {
    inner_metres: f32,
    height: f32,
}

impl Hills {
    /// Ridges of several sizes, which grow with the distance so that each range shows over the last.
    fn height_at(&self, at: Vec2) -> f32 {
        let unit = at / PERIOD_METRES;
        let warp = Vec2::new(noise(unit, [29, 31]), noise(unit, [37, 27])) * 0.012;
        let ridge = |cells| 1.0 - noise(unit + warp, cells).abs();
        let ranges = 0.5 + 0.5 * noise(unit, [13, 11]);
        let relief = 0.5 * ridge([19, 23]) + 0.3 * ridge([47, 43]) + 0.14 * ridge([109, 103]);
        let relief = (relief + 0.06 * noise(unit, [251, 241])).max(0.0);

        let out = ramp(at.length() - self.inner_metres, 0.0, HILLS_METRES);
        let rise =
            (0.25 * ramp(out, 0.0, 0.15) + 0.75 * ramp(out, 0.1, 0.7)) * ramp(out, 1.0, 0.85);
        self.height * rise * relief * relief * (0.45 + 0.75 * ranges) - SUNK_METRES
    }

    fn vertex(&self, at: Vec2, surface: GroundSurface) -> Vertex {
        let step = at.length() * TAU / SPOKES as f32;
        let fall = |way: Vec2| self.height_at(at - way * step) - self.height_at(at + way * step);
        let normal = Vec3::new(fall(Vec2::X), 2.0 * step, fall(Vec2::Y)).normalize();
        let position = Vec3::new(at.x, self.height_at(at), at.y);

        let unit = at / PERIOD_METRES;
        let copses = noise(unit, [83, 89]) + 0.6 * noise(unit, [277, 283]);
        let wooded = ramp(copses, -0.1, 0.2) * ramp(position.y, 0.0, 25.0);
        let paint = Vec3::ONE.lerp(WOODS, wooded * f32::from(surface == GroundSurface::Grass));
        Vertex { colour: to_srgb(paint.extend(1.0)), ..Vertex::new(position, normal) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Furnishing;

    #[test]
    fn hills_fields_and_copses_keep_clear_of_the_ground_and_hills_face_up_and_are_about_as_high_as_asked()
     {
        let mut town = Town::new(1, Furnishing { lamps: false, props: false });
        let look = GroundLook { surface: GroundSurface::Grass, colour: [255; 3] };
        town.add_hills(Vec2::ZERO, Vec2::new(3000.0, 4000.0), 600.0, look, &Pool::new(1).unwrap());
        let copses = &town.scenery.props[2..];
        let is_outside = |at: Vec3| at.x.abs() > 1600.0 || at.z.abs() > 2100.0;
        assert!(
            copses.len() > 50
                && copses.iter().all(|it| is_outside(it.transform.translation.into()))
        );

        for [a, b, c] in town.scenery.models[2].triangles(Default::default()) {
            assert!((b - a).cross(c - a).y >= 0.0 && (a.x.abs() > 1500.0 || a.z.abs() > 2000.0));
        }

        let hills = &town.scenery.models[1];
        for [a, b, c] in hills.triangles(Default::default()) {
            assert!((b - a).cross(c - a).y > 0.0 && a.xz().length() > 2500.0);
        }
        assert!((400.0..750.0).contains(&hills.bounds.max.y), "{}", hills.bounds.max.y);
    }
}
