//! A figure's baked pictures, as an asset.

use bevy::asset::io::Reader;
use bevy::asset::{AssetLoader, LoadContext, RenderAssetUsages};
use bevy::image::{CompressedImageFormats, ImageSampler, ImageType};
use bevy::prelude::*;
use bevy::render::render_resource::TextureFormat;
use bevy::render::storage::ShaderBuffer;
use serde::Deserialize;

use super::material::{AtlasConstants, FigureRecord, ImpostorMaterial, TileRecord};

const VERSION: u32 = 1;
const MIPS: usize = 4;

/// A figure's baked pictures. Load its `atlas.json`, which has the three pages beside it.
#[derive(Asset, TypePath)]
pub struct ImpostorAtlas {
    /// The model's name.
    pub figure: String,
    /// Its standing height in metres.
    pub height: f32,
    /// The centre of a sphere that holds every pose.
    pub pivot: Vec3,
    /// The radius of that sphere.
    pub radius: f32,
    pub clips: Vec<Clip>,
    palettes: [Palette; 3],
    pub(super) billboard: Handle<Mesh>,
    pub(super) material: Handle<ImpostorMaterial>,
}

/// One animation of a figure.
#[derive(Clone, Deserialize)]
pub struct Clip {
    pub name: String,
    /// Its length at its own speed.
    pub seconds: f32,
    /// The metres that one pass through it covers, or 0 if it stays put.
    pub stride: f32,
    /// The way that it travels, in degrees from +Z towards +X.
    pub heading: f32,
    /// Whether it repeats, or holds its last frame.
    pub loops: bool,
    pub(super) first_cell: u32,
    frames: u32,
}

/// The sRGB colours from which a figure picks for one region, and the range of their brightness.
#[derive(Deserialize)]
struct Palette {
    colours: Vec<[u8; 3]>,
    shades: [f32; 2],
}

impl ImpostorAtlas {
    /// The clip that has this name.
    pub fn clip(&self, name: &str) -> Option<&Clip> {
        self.clips.iter().find(|clip| clip.name == name)
    }

    /// Colours for a figure from the atlas's palettes. Give each figure another seed.
    pub fn pick_colors(&self, seed: u32) -> [LinearRgba; 3] {
        std::array::from_fn(|region| {
            let Palette { colours, shades: [least, most] } = &self.palettes[region];
            let draw =
                |number| random(seed.wrapping_mul(7).wrapping_add(2 * region as u32 + number));
            let [red, green, blue] = colours[(draw(0) * colours.len() as f32) as usize];
            let color = Color::srgb_u8(red, green, blue).to_linear();
            (color * least.lerp(*most, draw(1))).with_alpha(1.0)
        })
    }
}

impl Clip {
    /// The passes through it in a second, at its own speed.
    pub fn cycles_per_second(&self) -> f32 {
        if self.seconds > 0.0 { self.seconds.recip() } else { 0.0 }
    }

    pub(super) fn frame_at(&self, phase: f32) -> u32 {
        let steps = if self.loops { self.frames } else { self.frames - 1 };
        (phase * steps as f32).round() as u32 % self.frames
    }
}

/// A number from 0 up to 1 that follows from its seed, by the finaliser of MurmurHash3.
pub fn random(seed: u32) -> f32 {
    let mut bits = seed;
    bits = (bits ^ (bits >> 16)).wrapping_mul(0x85eb_ca6b);
    bits = (bits ^ (bits >> 13)).wrapping_mul(0xc2b2_ae35);
    (bits >> 8) as f32 / (1 << 24) as f32
}

#[derive(Deserialize)]
struct Sidecar {
    packed_atlas: u32,
    figure: String,
    height: f32,
    pivot: [f32; 3],
    radius: f32,
    depth_range: f32,
    texel_metres: f32,
    angles: i32,
    rings: i32,
    ring_degrees: f32,
    clips: Vec<Clip>,
    palettes: [Palette; 3],
    tiles: Vec<[f32; 6]>,
}

impl Sidecar {
    fn constants(&self) -> AtlasConstants {
        AtlasConstants {
            pivot: self.pivot.into(),
            depth_range: self.depth_range,
            texel_metres: self.texel_metres,
            angles: self.angles,
            rings: self.rings,
            ring_step: self.ring_degrees.to_radians(),
        }
    }

    fn tile_records(&self) -> Vec<TileRecord> {
        let mut records = Vec::new();
        for (index, &[x, y, width, height, left, top]) in self.tiles.iter().enumerate() {
            records.push(TileRecord {
                in_page: vec2(x, y),
                size: vec2(width, height),
                from_pivot: vec2(left, top),
                texel_metres: self.texel_metres * (1 << (index % MIPS)) as f32,
            });
        }
        records
    }
}

#[derive(TypePath)]
pub(super) struct AtlasLoader;

impl AssetLoader for AtlasLoader {
    type Asset = ImpostorAtlas;
    type Settings = ();
    type Error = BevyError;

    async fn load(
        &self,
        reader: &mut dyn Reader,
        _settings: &(),
        context: &mut LoadContext<'_>,
    ) -> Result<ImpostorAtlas> {
        let mut json = Vec::new();
        reader.read_to_end(&mut json).await?;
        let sidecar: Sidecar = serde_json::from_slice(&json)?;
        if sidecar.packed_atlas != VERSION {
            return Err(format!("it is not a packed atlas of version {VERSION}").into());
        }

        let albedo = read_page(context, "albedo.png", true).await?;
        let normal = read_page(context, "normal.png", false).await?;
        let mask = keep_red_and_green(read_page(context, "mask.png", false).await?);
        let tiles = ShaderBuffer::from(sidecar.tile_records());
        let figures = ShaderBuffer::from(vec![FigureRecord::default()]);
        let material = ImpostorMaterial {
            constants: sidecar.constants(),
            albedo: context.add_labeled_asset("albedo", albedo),
            normal: context.add_labeled_asset("normal", normal),
            mask: context.add_labeled_asset("mask", mask),
            tiles: context.add_labeled_asset("tiles", tiles),
            figures: context.add_labeled_asset("figures", figures),
            capacity: 1,
        };

        Ok(ImpostorAtlas {
            figure: sidecar.figure,
            height: sidecar.height,
            pivot: sidecar.pivot.into(),
            radius: sidecar.radius,
            clips: sidecar.clips,
            palettes: sidecar.palettes,
            // A square from -1 to 1, which the shader turns and sizes.
            billboard: context.add_labeled_asset("billboard", Rectangle::new(2.0, 2.0).into()),
            material: context.add_labeled_asset("material", material),
        })
    }
}

/// Decodes a page beside the sidecar. Bevy's own loader would take every page for sRGB.
async fn read_page(context: &mut LoadContext<'_>, name: &str, is_srgb: bool) -> Result<Image> {
    let path = context.path().resolve_embed_str(name)?;
    let png = context.read_asset_bytes(path).await?;
    Ok(Image::from_buffer(
        &png,
        ImageType::Extension("png"),
        CompressedImageFormats::NONE,
        is_srgb,
        ImageSampler::linear(),
        RenderAssetUsages::RENDER_WORLD,
    )?)
}

fn keep_red_and_green(mut page: Image) -> Image {
    page.texture_descriptor.format = TextureFormat::Rg8Unorm;
    if let Some(bytes) = &mut page.data {
        *bytes = bytes.chunks(4).flat_map(|texel| [texel[0], texel[1]]).collect();
    }
    page
}
