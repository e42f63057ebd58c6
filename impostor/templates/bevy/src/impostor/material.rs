//! The material of one atlas, and the records that `impostor.wgsl` reads.

use bevy::asset::{AssetPath, embedded_path};
use bevy::prelude::*;
use bevy::render::render_resource::{AsBindGroup, ShaderType};
use bevy::render::storage::ShaderBuffer;
use bevy::shader::ShaderRef;

#[derive(Asset, AsBindGroup, Clone, TypePath)]
pub struct ImpostorMaterial {
    #[uniform(0)]
    pub constants: AtlasConstants,
    #[texture(1)]
    #[sampler(2)]
    pub albedo: Handle<Image>,
    #[texture(3)]
    pub normal: Handle<Image>,
    #[texture(4)]
    pub mask: Handle<Image>,
    #[storage(5, read_only)]
    pub tiles: Handle<ShaderBuffer>,
    #[storage(6, read_only)]
    pub figures: Handle<ShaderBuffer>,
    /// The records that `figures` has room for.
    pub capacity: usize,
}

#[derive(Clone, ShaderType)]
pub struct AtlasConstants {
    pub pivot: Vec3,
    pub depth_range: f32,
    pub texel_metres: f32,
    pub angles: i32,
    pub rings: i32,
    pub ring_step: f32,
}

/// The used rectangle of one mip of one cell, in that mip's texels.
#[derive(Clone, ShaderType)]
pub struct TileRecord {
    pub in_page: Vec2,
    pub size: Vec2,
    pub from_pivot: Vec2,
    pub texel_metres: f32,
}

#[derive(Clone, Default, ShaderType)]
pub struct FigureRecord {
    /// A column for each region of the tint mask.
    pub colors: Mat3,
    pub first_cell: u32,
    pub frame: u32,
}

impl Material for ImpostorMaterial {
    fn vertex_shader() -> ShaderRef {
        shader()
    }

    fn fragment_shader() -> ShaderRef {
        shader()
    }

    fn prepass_vertex_shader() -> ShaderRef {
        shader()
    }

    fn prepass_fragment_shader() -> ShaderRef {
        shader()
    }

    /// Only a masked material has its fragment shader run for shadow maps.
    fn alpha_mode(&self) -> AlphaMode {
        AlphaMode::Mask(0.5)
    }
}

fn shader() -> ShaderRef {
    AssetPath::from_path_buf(embedded_path!("impostor.wgsl")).with_source("embedded").into()
}

/// Replaces the figures that a material draws.
pub fn set_figures(
    handle: &Handle<ImpostorMaterial>,
    mut records: Vec<FigureRecord>,
    materials: &mut Assets<ImpostorMaterial>,
    buffers: &mut Assets<ShaderBuffer>,
) {
    let Some(mut material) = materials.get_mut(handle) else { return };

    // A buffer of another size has to be bound again, so it grows in large steps and never shrinks.
    if records.len() > material.capacity {
        material.capacity = records.len().next_power_of_two();
        material.figures = buffers.add(ShaderBuffer::default());
    }
    records.resize(material.capacity, FigureRecord::default());
    if let Some(mut buffer) = buffers.get_mut(&material.figures) {
        buffer.set_data(records);
    }
}
