//! The scene's own models and lights.

use std::convert::Infallible;
use std::path::Path;

use ae3d_core::lanes::Scalar;
use ae3d_core::math::direction;
use ae3d_data::{HeightMap, Light, PartFilter, Progress, Prop};
use glam::{Affine3A, Mat3, Quat, UVec2, Vec3};
use indexmap::IndexSet;

use super::BuildContext;
use super::static_world::StaticWorld;
use crate::Error;
use crate::scene::Mesh;
use crate::scene::nodes::{self, SceneNodes, SceneryRole};
use crate::sim::crowd::{Obstacle, Rect, Relief};

pub(super) const WHITE: [u8; 3] = [255; 3];
/// The defaults of a light, which are about a street lamp's.
const INTENSITY: f32 = 20.0;
const RANGE_METRES: f32 = 20.0;
const BEAM_DEGREES: f32 = 60.0;

/// Loads and places the scene's models, and tells the crowd where they block and where they are ground.
pub(super) fn add(
    context: &BuildContext,
    static_world: &mut StaticWorld,
    progress: &Progress,
    warnings: &mut Vec<String>,
) -> Result<(), Error> {
    let BuildContext { scene, options, cache, pool } = *context;
    let lights = scene.nodes().lights.values().filter(|_| options.lamps);
    static_world.town.scenery.lights.extend(lights.map(light));

    let models = load_models(context, static_world, progress, warnings)?;
    let nodes = || scene.nodes().scenery.values();
    let all_models = &static_world.town.scenery.models;
    let mut grounds = Vec::new();
    let mut solids = Vec::new();
    for (node, model) in nodes().zip(&models) {
        let Some(model) = model.map(|index| &all_models[index as usize]) else { continue };
        match node.role {
            SceneryRole::Ground => grounds.extend(model.triangles(stand(node, static_world))),
            SceneryRole::Solid | SceneryRole::Hollow => solids.push((node, model)),
            SceneryRole::Decoration => {}
        }
    }
    static_world.relief = (!grounds.is_empty()).then(|| HeightMap::of(&grounds));
    static_world.settings.relief = relief(static_world);

    static_world.settings.obstacles.extend(pool.map(solids.len(), |index| {
        let (node, model) = solids[index];
        let place = place(node);
        let hollow = node.role == SceneryRole::Hollow;
        let make = || Ok::<_, Infallible>(model.footprint(place, hollow));
        let Ok(rings) = cache.derived(&format!("footprint {place:?} {hollow}"), model, pool, make);
        Obstacle::Rings(rings)
    }));

    for (node, model) in nodes().zip(models) {
        let transform = stand(node, static_world);
        static_world.scenery_places.push(transform);
        let Some(model) = model else { continue };
        let prop = Prop { model, transform, colour: node.colour.unwrap_or(WHITE) };
        static_world.town.scenery.props.push(prop);
        static_world.surfaces.extend((node.role != SceneryRole::Decoration).then_some(prop));
    }
    Ok(())
}

/// Gives the index of each node's model, which lacks its hidden parts and its doors. That may leave it none.
fn load_models(
    context: &BuildContext,
    static_world: &mut StaticWorld,
    progress: &Progress,
    warnings: &mut Vec<String>,
) -> Result<Vec<Option<u32>>, Error> {
    let BuildContext { scene, cache, pool, .. } = *context;
    let SceneNodes { scenery, doors, .. } = scene.nodes();
    let mut hidden: Vec<Vec<String>> = scenery.values().map(|node| node.hide.clone()).collect();
    for door in doors.values() {
        if let Some(owner) = door.scenery.as_ref().and_then(|name| scenery.get_index_of(name)) {
            hidden[owner].extend(door.part.clone());
        }
    }

    // Nodes that want the same parts of the same file share a model.
    let mut sources: IndexSet<(&Path, PartFilter)> = IndexSet::new();
    let mut source_of_node = Vec::new();
    for (node, hidden) in scenery.values().zip(hidden) {
        source_of_node
            .push(sources.insert_full((&node.model, PartFilter { only: None, hidden })).0);
    }

    let meshes = pool.map(sources.len(), |index| {
        let (file, parts) = &sources[index];
        let [start, end] = [index, index + 1].map(|done| done as f32 / sources.len() as f32);
        let progress = progress.begin(file.file_name().unwrap_or_default().display(), start..end);
        scene.mesh_parts(file, parts, &progress, cache, pool)
    });
    let mut models = Vec::new();
    for mesh in meshes {
        models.push(mesh?.map(|Mesh { model, warnings: its_warnings }| {
            warnings.extend(its_warnings);
            static_world.add_model(model)
        }));
    }
    Ok(source_of_node.into_iter().map(|source| models[source]).collect())
}

/// The heights that the crowd walks on: the height map's and the ground models', on the grid of the first of those.
fn relief(static_world: &StaticWorld) -> Option<Relief> {
    let Some(terrain) = &static_world.terrain else {
        let HeightMap { corners: [first, last], columns, heights } = static_world.relief.clone()?;
        let area = Rect::new(first.midpoint(last).into(), (last - first).into());
        return Some(Relief::new(area, columns, heights));
    };
    let mut heights = terrain.heights.clone();
    if let Some(models) = &static_world.relief {
        for (height, index) in heights.iter_mut().zip(0..) {
            let point = UVec2::new(index % terrain.size.x, index / terrain.size.x);
            *height = height.max(models.at(terrain.place_of(point)));
        }
    }
    Some(Relief::new(static_world.settings.ground, terrain.size.x as usize, heights))
}

/// Where a model stands. Ground stands on the height map, and all else on both.
fn stand(node: &nodes::SceneryNode, static_world: &StaticWorld) -> Affine3A {
    let height = match node.role {
        SceneryRole::Ground => static_world.terrain_height(node.at.into()),
        _ => static_world.land_height(node.at.into()),
    };
    Affine3A::from_translation(Vec3::Y * height) * place(node)
}

/// Where a model stands, on level ground. The crowd depends on it, so the sine is the engine's own.
fn place(node: &nodes::SceneryNode) -> Affine3A {
    let front = direction::<Scalar>(node.yaw / 360.0);
    let turn = Mat3::from_cols(
        Vec3::new(front.z, 0.0, -front.x),
        Vec3::Y,
        Vec3::new(front.x, 0.0, front.z),
    );
    let at = Vec3::new(node.at[0], node.lift, node.at[1]);
    Affine3A::from_mat3_translation(turn * node.scale.unwrap_or(1.0), at)
}

fn light(node: &nodes::LightNode) -> Light {
    let intensity = node.intensity.unwrap_or(INTENSITY);
    let range = node.range.unwrap_or(RANGE_METRES);
    let point = crate::scene::Light::new(node.colour.unwrap_or(WHITE), intensity, range);
    let light = node.target.map_or(point, |_| point.spot(node.angle.unwrap_or(BEAM_DEGREES)));
    let way = (Vec3::from(node.target.unwrap_or_default()) - Vec3::from(node.at))
        .normalize_or(Vec3::NEG_Y);
    let place =
        Affine3A::from_rotation_translation(Quat::from_rotation_arc(Vec3::Z, way), node.at.into());
    Light {
        shadows: node.shadows.unwrap_or(true),
        nocturnal: node.nocturnal,
        ..light.placed(place)
    }
}
