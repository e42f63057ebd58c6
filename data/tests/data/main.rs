//! The loaders, the levels, the zombie and the cache, on files that the tests write themselves.

mod cache;
mod damage;
mod fbx;
mod figures;
mod footprints;
mod gltf;
mod gltf_materials;
mod levels;
mod model_set;
mod obj;
#[cfg(unix)]
mod outputs;
mod patches;
mod retargeting;
mod saved;
mod support;
mod zombie;
