//! The VRM extensions: the way that an avatar faces, and its humanoid bone map.

use glam::Vec3;
use serde_json::Value;

use super::NodeHierarchy;
use super::schema::Root;
use crate::rig::Avatar;

/// The avatar that a file declares. An entry of its map that names no node is passed over.
pub(super) fn avatar(root: &Root, hierarchy: &NodeHierarchy) -> Option<Avatar> {
    let (front, extension) = match (&root.extensions.vrm_1, &root.extensions.vrm_0) {
        (Some(extension), _) => (Vec3::Z, extension),
        (None, Some(extension)) => (Vec3::NEG_Z, extension),
        (None, None) => return None,
    };
    let bone = |name: &str, entry: &Value| {
        let node = usize::try_from(entry["node"].as_u64()?).ok()?;
        Some((name.to_owned(), *hierarchy.ranks.get(node)?))
    };
    // VRM 1 has an object by name, and VRM 0 a list.
    let bones = match &extension["humanoid"]["humanBones"] {
        Value::Object(bones) => {
            bones.iter().filter_map(|(name, entry)| bone(name, entry)).collect()
        }
        Value::Array(bones) => {
            bones.iter().filter_map(|entry| bone(entry["bone"].as_str()?, entry)).collect()
        }
        _ => Vec::new(),
    };
    Some(Avatar { front, bones })
}
