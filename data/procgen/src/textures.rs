//! What the town is made of. The textures are nearly white, so that paint decides the colour.

use std::sync::{Arc, OnceLock};

use ae3d_core::colour::{to_srgb, unorm};
use ae3d_data::{Material, TextureMap};
use glam::{UVec2, Vec2, Vec3};
use image::{Rgba, RgbaImage};

use crate::noise::{noise, ramp, speckle, stains, streaks};
use crate::windows;

const SIDE: u32 = 512;
/// The mean of the ground's texture, which the untextured apron takes.
pub(crate) const GROUND_SHADE: f32 = 0.62;

/// The materials that the town is made of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum MaterialKind {
    Asphalt,
    Flagstone,
    Brick,
    Ashlar,
    Plaster,
    Planks,
    /// Gloss paint that is rusting through.
    Enamel,
    Window,
    LitWindow,
    Matt,
    Iron,
    /// Glass with darkness behind it.
    DarkGlass,
    ClearGlass,
    Neon,
    Bulb,
    /// The bulb of a street lamp, which is out by day.
    Lamp,
}

/// One point of a texture.
struct Texel {
    shade: Vec3,
    height_metres: f32,
}

impl MaterialKind {
    /// Those that have images, which take a while to make.
    pub const TEXTURED: [Self; 9] = [
        Self::Asphalt,
        Self::Flagstone,
        Self::Brick,
        Self::Ashlar,
        Self::Plaster,
        Self::Planks,
        Self::Enamel,
        Self::Window,
        Self::LitWindow,
    ];

    /// After which its texture repeats.
    pub fn metres(self) -> f32 {
        match self {
            Self::Asphalt => 6.4,
            Self::Flagstone | Self::Ashlar | Self::Plaster => 4.8,
            Self::Brick | Self::Enamel => 3.0,
            _ => 1.2,
        }
    }

    /// Its albedo and its normals. A window's are its albedo, and its finish or its glow.
    pub fn images(self) -> &'static [Arc<RgbaImage>; 2] {
        static MADE: [OnceLock<[Arc<RgbaImage>; 2]>; MaterialKind::TEXTURED.len()] =
            [const { OnceLock::new() }; _];
        MADE[self as usize].get_or_init(|| match self {
            Self::Asphalt => self.relief(asphalt),
            Self::Flagstone => self.relief(|at| masonry(at, [6, 8], 0.6, 0.45, 0.13)),
            Self::Brick => self.relief(|at| masonry(at, [12, 36], 1.0, 0.8, 0.17)),
            Self::Ashlar => self.relief(|at| masonry(at, [4, 10], 0.7, 0.6, 0.06)),
            Self::Plaster => self.relief(plaster),
            Self::Planks => self.relief(planks),
            Self::Enamel => {
                [image(enamel), linear_image(|at| Vec3::new(1.0, 0.25 + 0.75 * rust(at), 0.0))]
            }
            Self::Window => [image(windows::albedo), linear_image(windows::finish)],
            _ => [Self::Window.images()[0].clone(), image(windows::glow)],
        })
    }

    /// Its images are added to `textures`.
    pub fn material(self, textures: &mut Vec<Arc<RgbaImage>>) -> Material {
        let [texture, second] =
            [0, 1].map(|index| Some(TextureMap::new(textures.len() as u32 + index)));
        if Self::TEXTURED.contains(&self) {
            textures.extend_from_slice(self.images());
        }
        let plain = Material::default();
        let glowing = |light| Material {
            emission: [light; 3],
            colour: [0.1, 0.1, 0.1, 1.0],
            ..Material::default()
        };
        match self {
            Self::Enamel | Self::Window => {
                Material { texture, finish_texture: second, roughness: 0.9, ..plain }
            }
            Self::LitWindow => Material {
                texture,
                emission_texture: second,
                emission: [1.25; 3],
                nocturnal: true,
                roughness: 0.5,
                ..plain
            },
            Self::Matt => plain,
            Self::Iron => Material { roughness: 0.62, metallic: 0.5, ..plain },
            Self::DarkGlass => Material { roughness: 0.08, ..plain },
            Self::ClearGlass => Material {
                colour: [1.0, 1.0, 1.0, 0.16],
                roughness: 0.1,
                blended: true,
                double_sided: true,
                ..plain
            },
            Self::Neon => glowing(5.0),
            Self::Bulb => glowing(60.0),
            Self::Lamp => {
                Material { nocturnal: true, colour: [0.5, 0.5, 0.5, 1.0], ..glowing(60.0) }
            }
            _ => Material { texture, normal_texture: second, roughness: 0.85, ..plain },
        }
    }

    fn relief(self, texel: impl Fn(Vec2) -> Texel) -> [Arc<RgbaImage>; 2] {
        let texels: Vec<Texel> =
            (0..SIDE * SIDE).map(|index| texel(centre(index % SIDE, index / SIDE))).collect();
        let at = |x: u32, y: u32| &texels[(y % SIDE * SIDE + x % SIDE) as usize];
        let normal = |x, y| {
            let height = |dx, dy| at(x + dx, y + dy).height_metres;
            let fall =
                Vec2::new(height(SIDE - 1, 0) - height(1, 0), height(0, 1) - height(0, SIDE - 1));
            fall.extend(2.0 * self.metres() / SIDE as f32).normalize() * 0.5 + 0.5
        };
        [
            RgbaImage::from_fn(SIDE, SIDE, |x, y| Rgba(to_srgb(at(x, y).shade.extend(1.0)))),
            RgbaImage::from_fn(SIDE, SIDE, |x, y| {
                Rgba(normal(x, y).extend(1.0).to_array().map(unorm))
            }),
        ]
        .map(Arc::new)
    }
}

fn centre(x: u32, y: u32) -> Vec2 {
    (UVec2::new(x, y).as_vec2() + 0.5) / SIDE as f32
}

fn image(colour: impl Fn(Vec2) -> Vec3) -> Arc<RgbaImage> {
    RgbaImage::from_fn(SIDE, SIDE, |x, y| Rgba(to_srgb(colour(centre(x, y)).extend(1.0)))).into()
}

fn linear_image(value: impl Fn(Vec2) -> Vec3) -> Arc<RgbaImage> {
    RgbaImage::from_fn(SIDE, SIDE, |x, y| {
        Rgba(value(centre(x, y)).extend(1.0).to_array().map(unorm))
    })
    .into()
}

fn grain(at: Vec2) -> f32 {
    speckle((at * SIDE as f32).as_uvec2(), 1)
}

fn asphalt(at: Vec2) -> Texel {
    let stains = stains(at);
    let lumps = noise(at, [97; 2]);
    let crack = ramp((noise(at, [7; 2]) + 0.25 * stains + 0.05 * lumps).abs(), 0.022, 0.005)
        * ramp(noise(at, [3; 2]), 0.1, 0.5);
    let shade = GROUND_SHADE
        * (1.0 + 0.16 * stains + 0.12 * lumps + 0.22 * grain(at))
        * (1.0 - 0.6 * crack);
    Texel {
        shade: Vec3::splat(shade),
        height_metres: 0.0011 * grain(at) + 0.0018 * lumps + 0.004 * stains - 0.006 * crack,
    }
}

/// Courses of blocks in a running bond. `joint` is in texels either side, `mortar` is a shade, and blocks' own
/// shades differ by `spread`.
fn masonry(at: Vec2, blocks: [u32; 2], joint: f32, mortar: f32, spread: f32) -> Texel {
    let blocks = UVec2::from(blocks);
    let mut place = at * blocks.as_vec2();
    place.x += (place.y as u32 % 2) as f32 * 0.5;
    let inside = place.fract() - 0.5;
    let from_edge = ((0.5 - inside.abs()) / blocks.as_vec2() * SIDE as f32).min_element();
    let face = ramp(from_edge, joint - 0.5, joint + 0.7);
    let [own, warmth, tilt] = [2, 3, 4].map(|seed| speckle(place.as_uvec2() % blocks, seed));
    let block = (0.72 + spread * own) * (Vec3::ONE + Vec3::new(0.05, 0.0, -0.06) * warmth);
    let weathered = 1.0 + 0.24 * stains(at) + 0.1 * streaks(at) + 0.1 * grain(at);
    Texel {
        shade: Vec3::splat(mortar * 0.6).lerp(block, face) * weathered,
        height_metres: face * (0.006 + 0.003 * (tilt * inside.x + own * inside.y))
            + 0.0005 * grain(at),
    }
}

fn plaster(at: Vec2) -> Texel {
    let stains = stains(at);
    let flaked = ramp(stains + 0.15 * noise(at, [89; 2]), 0.56, 0.6);
    let shade =
        0.74 * (1.0 + 0.14 * stains + 0.2 * streaks(at) + 0.05 * grain(at)) * (1.0 - 0.35 * flaked);
    Texel {
        shade: Vec3::splat(shade),
        height_metres: 0.0006 * grain(at) + 0.003 * stains - 0.004 * flaked,
    }
}

fn planks(at: Vec2) -> Texel {
    let row = at.y * 9.0;
    let face = ramp(0.5 - (row.fract() - 0.5).abs(), 0.02, 0.06);
    let figure = noise(at, [4, 150]) + 0.5 * noise(at, [11, 250]);
    let shade =
        (0.72 + 0.14 * speckle(UVec2::splat(row as u32), 5) + 0.12 * figure) * (0.3 + 0.7 * face);
    Texel { shade: Vec3::splat(shade), height_metres: 0.004 * face + 0.0003 * figure }
}

fn rust(at: Vec2) -> f32 {
    ramp(stains(at) + 0.3 * streaks(at) + 0.2 * noise(at, [113; 2]), 0.22, 0.5)
}

fn enamel(at: Vec2) -> Vec3 {
    Vec3::splat(0.85).lerp(Vec3::new(0.42, 0.17, 0.07) * (1.0 + 0.4 * grain(at)), rust(at))
}
