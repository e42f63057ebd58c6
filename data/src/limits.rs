//! How large a model may be. Each limit is checked before the memory that it guards is taken.

use crate::{Fault, memory};

/// The most there may be of something.
#[derive(Clone, Copy)]
pub(crate) struct Limit {
    what: &'static str,
    pub(crate) most: usize,
}

pub(crate) const FILE_BYTES: Limit = Limit { what: "bytes", most: 2 << 30 };
pub(crate) const VERTICES: Limit = Limit { what: "vertices", most: 32 << 20 };
pub(crate) const MORPHED_VERTICES: Limit =
    Limit { what: "vertices of weighted morph targets", most: 256 << 20 };
pub(crate) const TRIANGLES: Limit = Limit { what: "triangles", most: 32 << 20 };
pub(crate) const PARTS: Limit = Limit { what: "parts", most: 1 << 20 };
pub(crate) const INSTANCES: Limit = Limit { what: "instances of one mesh", most: 1 << 20 };
/// Cutting one into triangles takes quadratic time.
pub(crate) const CONCAVE_CORNERS: Limit = Limit { what: "corners in one concave face", most: 8192 };
pub(crate) const NODES: Limit = Limit { what: "nodes", most: 1 << 16 };
/// A vertex names its joints in 16 bits.
pub(crate) const JOINTS: Limit = Limit { what: "joints", most: 1 << 16 };
pub(crate) const CLIP_KEYS: Limit = Limit { what: "keys in one clip", most: 32 << 20 };
pub(crate) const CLIP_SECONDS: Limit = Limit { what: "seconds in one clip", most: 600 };
pub(crate) const CLIP_MATRICES: Limit = Limit { what: "joint poses in one clip", most: 4 << 20 };
pub(crate) const IMAGE_SIDE: Limit = Limit { what: "pixels along an image", most: 16384 };
pub(crate) const TEXELS: Limit = Limit { what: "texels in all", most: 512 << 20 };

impl Limit {
    pub(crate) fn check(self, found: usize) -> Result<(), Fault> {
        if found <= self.most {
            return Ok(());
        }
        Err(Fault::TooLarge { what: self.what, found: found as u64, limit: self.most as u64 })
    }
}

/// Checks that memory has room for the next step of a load.
pub(crate) fn require_memory(bytes: usize, purpose: impl ToString) -> Result<(), Fault> {
    Ok(memory::require(bytes as u64, purpose, "use a smaller model")?)
}

/// Checks that memory has room to read a mesh, which holds each vertex in about three forms on the way.
pub(crate) fn require_mesh_memory(vertices: usize, triangles: usize) -> Result<(), Fault> {
    let bytes = 3 * (vertices * size_of::<crate::Vertex>() + triangles * size_of::<[u32; 3]>());
    require_memory(bytes, format_args!("its {vertices} vertices and {triangles} triangles"))
}
