//! Picks the loader for a model file.

use std::path::Path;

use glam::Affine3A;

use crate::import::ImportContext;
use crate::rig::{Clip, Joint, Node, Rig, SourceModel, Transform};
use crate::{DataError, Fault, fbx, gltf, obj};

/// The formats that are read.
pub(crate) enum Format {
    Gltf,
    Fbx,
    Obj,
}

impl Format {
    /// Goes by a binary file's first bytes, and by a text file's extension.
    pub(crate) fn of(path: &Path, bytes: &[u8]) -> Result<Self, Fault> {
        match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            _ if bytes.starts_with(b"glTF") => Ok(Self::Gltf),
            _ if bytes.starts_with(b"Kaydara FBX Binary") => Ok(Self::Fbx),
            Some("gltf" | "glb") => Ok(Self::Gltf),
            Some("fbx") => Ok(Self::Fbx),
            Some("obj") => Ok(Self::Obj),
            _ => Err(Fault::unsupported(
                "it is not a model in a known format",
                "give a .gltf, .glb, .fbx or .obj file",
            )),
        }
    }
}

/// Reads a model in any format that is known.
pub(crate) fn open(path: &Path, import: &mut ImportContext) -> Result<SourceModel, DataError> {
    let source = import.read(path).and_then(|bytes| parse(path, bytes, import));
    source.map_err(|fault| fault.in_file(path))
}

pub(crate) fn parse(
    path: &Path,
    bytes: Vec<u8>,
    import: &mut ImportContext,
) -> Result<SourceModel, Fault> {
    match Format::of(path, &bytes)? {
        Format::Gltf => gltf::open(path, bytes, import),
        Format::Fbx => fbx::open(path, &bytes, import),
        Format::Obj => {
            let (mesh, statistics) = obj::read(path, &bytes, import)?;
            let rest = Transform::from_matrix(Affine3A::IDENTITY);
            let nodes = vec![Node { name: String::new(), parent: None, rest }];
            let joints = vec![Joint { node: 0, inverse_bind: Affine3A::IDENTITY }];
            let decode = Box::new(|_| Ok(Clip::default()));
            Ok(SourceModel {
                rig: Rig { nodes, joints, mesh, avatar: None },
                statistics,
                clips: Vec::new(),
                decode,
            })
        }
    }
}
