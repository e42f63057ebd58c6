//! The numbers and the records that the host and the shaders share.
//!
//! This module reads its two files as Rust, and build.rs reads them as WGSL.

use std::mem::offset_of;

use ae3d_core::instance::Instance;
use ae3d_gpu::{constants, enumerations, structures};
use ae3d_impostor::layout as sprite;

include!("numbers.rs");
include!("records.rs");
include!(concat!(env!("OUT_DIR"), "/layout_checks.rs"));

const _: () = {
    assert!(size_of::<Instance>() == size_of::<PackedInstance>());
    assert!(offset_of!(Instance, id) == offset_of!(PackedInstance, id));
    assert!(offset_of!(Instance, moved) == offset_of!(PackedInstance, moved_xy));
    assert!(offset_of!(Instance, yaw) == offset_of!(PackedInstance, moved_z_yaw) + 2);
    assert!(offset_of!(Instance, poses) == offset_of!(PackedInstance, poses));
    let bytes = offset_of!(PackedInstance, turned_advanced_blend_kind);
    assert!(offset_of!(Instance, turned) == bytes && offset_of!(Instance, advanced) == bytes + 1);
    assert!(offset_of!(Instance, blend) == bytes + 2 && offset_of!(Instance, kind) == bytes + 3);
    assert!(GROUP_THREADS as usize == ae3d_data::Cluster::MAX_VERTICES);
    assert!(GROUP_THREADS as usize == ae3d_data::Cluster::MAX_TRIANGLES);
    assert!(DITHER_SHARPNESS == ae3d_impostor::DITHER_SHARPNESS);
    assert!(PARALLAX_STEPS == ae3d_impostor::PARALLAX_STEPS);
    assert!(BUMP_LEAN == ae3d_impostor::BUMP_LEAN);
    assert!(CLIP_WORDS == sprite::CLIP_WORDS && CELL_WORDS == sprite::CELL_WORDS);
    assert!(CORNER_STEPS == sprite::CORNER_STEPS && DEPTH_BITS == sprite::DEPTH_BITS);
    assert!(NORMAL_BITS == sprite::NORMAL_BITS && ROUGHNESS_BITS == sprite::ROUGHNESS_BITS);
    assert!(UNLIT == sprite::UNLIT);
    assert!(FIRST_MESH == 2 * KINDS);
    assert!(1 << INDEX_BITS == ae3d_core::instance::MAX_FIGURES);
    assert!(size_of::<RayInstance>() as u64 == ae3d_gpu::RAY_INSTANCE_BYTES);
};
