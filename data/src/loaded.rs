//! Loads a model that does not move.

use std::path::Path;

use ae3d_jobs::Pool;
use serde::{Deserialize, Serialize};

use crate::formats::{self, Format};
use crate::import::ImportContext;
use crate::rig::{SourceModel, blend};
use crate::{DataError, Fault, Mesh, Vertex, obj};

/// Something read from a file, and what was ignored or guessed on the way.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Loaded<T> {
    /// What was read.
    pub value: T,
    /// Sentences that name the file.
    pub warnings: Vec<String>,
}

impl Mesh {
    /// Reads an OBJ, glTF, GLB or FBX file, at rest and in its own units.
    pub fn load(path: &Path, pool: &Pool) -> Result<Loaded<Self>, DataError> {
        Self::import(path, &mut ImportContext::new(pool))
    }

    pub(crate) fn import(
        path: &Path,
        import: &mut ImportContext,
    ) -> Result<Loaded<Self>, DataError> {
        let mesh = import.read(path).and_then(|bytes| match Format::of(path, &bytes)? {
            Format::Obj => Ok(obj::read(path, &bytes, import)?.0),
            _ => Ok(formats::parse(path, bytes, import)?.into_rest_mesh()),
        });
        match mesh.map_err(|fault| fault.in_file(path))? {
            mesh if mesh.triangle_count() == 0 => Err(Fault::empty().in_file(path)),
            mesh => Ok(Loaded { value: mesh, warnings: std::mem::take(&mut import.warnings) }),
        }
    }
}

impl SourceModel {
    /// Its mesh in the rest pose, bound to nothing.
    pub(crate) fn into_rest_mesh(self) -> Mesh {
        let pose = self.rig.skinning(&self.rig.rest());
        let mut mesh = self.rig.mesh;
        for vertex in &mut mesh.vertices {
            let posed = vertex.transformed(blend(&pose, vertex));
            let kept = if posed.position.is_finite() { posed } else { *vertex };
            *vertex = Vertex { joints: [0; 4], weights: [255, 0, 0, 0], ..kept };
        }
        mesh
    }
}
