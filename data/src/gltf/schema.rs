//! The parts of glTF's JSON that the engine reads, under the specification's names.
//!
//! The `gltf` crate's schema is not used: it lacks meshopt compression and WebP, and it fails on
//! valid files that have an empty scene or an animation channel without a node.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::IgnoredAny;

/// Declares JSON objects whose keys are in camel case and may all be left out.
macro_rules! objects {
    ($(struct $name:ident { $($(#[$meta:meta])* $field:ident: $type:ty,)* })*) => {$(
        #[derive(Default, Deserialize)]
        #[serde(default, rename_all = "camelCase")]
        pub(super) struct $name { $($(#[$meta])* pub(super) $field: $type,)* }
    )*};
}

objects! {
    struct Root {
        asset: Asset,
        extensions_used: Vec<String>,
        extensions_required: Vec<String>,
        scene: Option<usize>,
        scenes: Vec<Scene>,
        nodes: Vec<Node>,
        meshes: Vec<Mesh>,
        skins: Vec<Skin>,
        animations: Vec<Animation>,
        materials: Vec<Material>,
        textures: Vec<Texture>,
        samplers: Vec<Sampler>,
        images: Vec<Image>,
        accessors: Vec<Accessor>,
        buffer_views: Vec<BufferView>,
        buffers: Vec<Buffer>,
        extensions: RootExtensions,
    }
    struct RootExtensions {
        #[serde(rename = "VRM")]
        vrm_0: Option<serde_json::Value>,
        #[serde(rename = "VRMC_vrm")]
        vrm_1: Option<serde_json::Value>,
        #[serde(rename = "KHR_lights_punctual")]
        punctual: Lights,
    }
    struct Lights { lights: Vec<Light>, }
    struct Light {
        r#type: String,
        color: Option<[f32; 3]>,
        intensity: Option<f32>,
        range: Option<f32>,
        spot: Spot,
    }
    struct Spot { inner_cone_angle: f32, outer_cone_angle: Option<f32>, }
    struct Asset { version: String, }
    struct Scene { nodes: Vec<usize>, }
    struct Node {
        name: String,
        children: Vec<usize>,
        mesh: Option<usize>,
        skin: Option<usize>,
        matrix: Option<[f32; 16]>,
        translation: [f32; 3],
        rotation: [f32; 4],
        scale: Option<[f32; 3]>,
        weights: Option<Vec<f32>>,
        extensions: NodeExtensions,
    }
    struct NodeExtensions {
        #[serde(rename = "EXT_mesh_gpu_instancing")]
        instancing: Instancing,
        #[serde(rename = "KHR_node_visibility")]
        visibility: Visibility,
        #[serde(rename = "KHR_lights_punctual")]
        punctual: LightUse,
    }
    struct LightUse { light: Option<usize>, }
    struct Instancing { attributes: BTreeMap<String, usize>, }
    struct Visibility { visible: Option<bool>, }

    struct Mesh { name: String, primitives: Vec<Primitive>, weights: Vec<f32>, }
    struct Primitive {
        attributes: BTreeMap<String, usize>,
        indices: Option<usize>,
        material: Option<usize>,
        mode: Option<u32>,
        targets: Vec<BTreeMap<String, usize>>,
        extensions: PrimitiveExtensions,
    }
    struct PrimitiveExtensions {
        #[serde(rename = "KHR_draco_mesh_compression")]
        draco: Option<Draco>,
    }
    struct Draco { buffer_view: usize, attributes: BTreeMap<String, u32>, }
    struct Skin { joints: Vec<usize>, inverse_bind_matrices: Option<usize>, }

    struct Animation { name: String, channels: Vec<Channel>, samplers: Vec<Keys>, }
    struct Channel { sampler: usize, target: Target, }
    struct Target { node: Option<usize>, path: String, }
    struct Keys { input: usize, output: usize, interpolation: Option<String>, }

    struct Material {
        name: String,
        pbr_metallic_roughness: MetallicRoughness,
        normal_texture: Option<TextureUse>,
        occlusion_texture: Option<TextureUse>,
        emissive_texture: Option<TextureUse>,
        emissive_factor: [f32; 3],
        alpha_mode: String,
        alpha_cutoff: Option<f32>,
        double_sided: bool,
        extensions: MaterialExtensions,
    }
    struct MetallicRoughness {
        base_color_factor: Option<[f32; 4]>,
        base_color_texture: Option<TextureUse>,
        metallic_factor: Option<f32>,
        roughness_factor: Option<f32>,
        metallic_roughness_texture: Option<TextureUse>,
    }
    struct SpecularGlossiness {
        diffuse_factor: Option<[f32; 4]>,
        diffuse_texture: Option<TextureUse>,
        specular_factor: Option<[f32; 3]>,
        glossiness_factor: Option<f32>,
        specular_glossiness_texture: Option<TextureUse>,
    }
    struct MaterialExtensions {
        #[serde(rename = "KHR_materials_pbrSpecularGlossiness")]
        specular_glossiness: Option<SpecularGlossiness>,
        #[serde(rename = "KHR_materials_emissive_strength")]
        emission: Emission,
        #[serde(rename = "KHR_materials_unlit")]
        unlit: Option<IgnoredAny>,
    }
    struct Emission { emissive_strength: Option<f32>, }
    struct TextureUse {
        index: usize,
        tex_coord: usize,
        scale: Option<f32>,
        strength: Option<f32>,
        extensions: TextureUseExtensions,
    }
    struct TextureUseExtensions {
        #[serde(rename = "KHR_texture_transform")]
        transform: TextureTransform,
    }
    struct TextureTransform {
        offset: [f32; 2],
        rotation: f32,
        scale: Option<[f32; 2]>,
        tex_coord: Option<usize>,
    }
    struct Texture { source: Option<usize>, sampler: Option<usize>, extensions: TextureExtensions, }
    struct TextureExtensions {
        #[serde(rename = "EXT_texture_webp")]
        webp: ImageUse,
        #[serde(rename = "KHR_texture_basisu")]
        basisu: ImageUse,
    }
    struct ImageUse { source: Option<usize>, }
    struct Sampler { mag_filter: Option<u32>, wrap_s: Option<u32>, wrap_t: Option<u32>, }
    struct Image { uri: Option<String>, buffer_view: Option<usize>, }

    struct Accessor {
        buffer_view: Option<usize>,
        byte_offset: usize,
        component_type: u32,
        normalized: bool,
        count: usize,
        r#type: String,
        sparse: Option<Sparse>,
    }
    struct Sparse { count: usize, indices: SparseArray, values: SparseArray, }
    struct SparseArray { buffer_view: usize, byte_offset: usize, component_type: u32, }
    struct BufferView {
        buffer: usize,
        byte_offset: usize,
        byte_length: usize,
        byte_stride: Option<usize>,
        extensions: ViewExtensions,
    }
    struct ViewExtensions {
        #[serde(rename = "EXT_meshopt_compression", alias = "KHR_meshopt_compression")]
        meshopt: Option<Compressed>,
    }
    struct Compressed {
        buffer: usize,
        byte_offset: usize,
        byte_length: usize,
        byte_stride: usize,
        count: usize,
        mode: String,
        filter: Option<String>,
    }
    struct Buffer { uri: Option<String>, }
}
