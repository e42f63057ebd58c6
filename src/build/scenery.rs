//! The scene's own models and lights.

use std::convert::Infallible;
use std::path::Path;

use ae3d_core::Aabb;
use ae3d_core::lanes::Scalar;
use ae3d_core::math::direction;
use ae3d_data::{Light, PartFilter, Progress, Prop, footprint};
use glam::{Affine3A, Mat3, Quat, UVec3, Vec2, Vec3, Vec3Swizzles};
use indexmap::IndexSet;

use super::BuildContext;
use super::static_world::StaticWorld;
use crate::Error;
use crate::scene::Mesh;
use crate::scene::nodes::{self, SceneNodes, SceneryRole};
use crate::sim::Prism;
use crate::sim::crowd::{LevelMesh, Obstacle};

pub(super) const WHITE: [u8; 3] = [255; 3];
/// Heights that differ by less than the first are the same. A floor that falls by the second at once has ended.
const FLUSH_METRES: f32 = 0.05;
const LEDGE_METRES: f32 = 0.5;
/// A level with the second part of its floor deeper than the first under the ground is not meant to be there.
const BURIED_METRES: f32 = 0.05;
const BURIED_PART: f32 = 0.2;
/// The defaults of a light, which are about a street lamp's.
const INTENSITY: f32 = 20.0;
const RANGE_METRES: f32 = 20.0;
const BEAM_DEGREES: f32 = 60.0;
/// The most that a scene may give a light of its own.
const MAX_INTENSITY: f32 = 1e6;
const MAX_RANGE_METRES: f32 = 1e4;

/// Gives the crowd the triangles of the models that are ground. `models` are those of the scene's nodes.
pub(super) fn lay_level(
    context: &BuildContext,
    static_world: &mut StaticWorld,
    models: &[Option<u32>],
    warnings: &mut Vec<String>,
) {
    let mut triangles = Vec::new();
    for prop in &static_world.walked {
        triangles.extend(
            static_world.town.scenery.models[prop.model as usize].triangles(prop.transform),
        );
    }
    for ((name, node), model) in context.scene.nodes().scenery.iter().zip(models) {
        let Some(model) = model.filter(|_| node.role == SceneryRole::Ground) else { continue };
        let first = triangles.len();
        triangles.extend(
            static_world.town.scenery.models[model as usize].triangles(stand(node, static_world)),
        );
        if let Some(depth) = buried_depth(&triangles[first..], static_world) {
            warnings.push(format!(
                "{}: much of the floor of scenery.{name} is under the ground, where it is neither seen nor walked; `lift = {:.2}` raises it all",
                context.scene.file.name,
                node.lift + depth + FLUSH_METRES / 2.0
            ));
        }
    }
    static_world.settings.level =
        LevelMesh::new(triangles.into_iter().map(|it| it.map(Vec3::into)));
}

/// How far under the ground the lowest floor of a model is, if much of its floor is under it.
fn buried_depth(triangles: &[[Vec3; 3]], static_world: &StaticWorld) -> Option<f32> {
    let (mut floor, mut buried, mut deepest) = (0.0, 0.0, 0.0_f32);
    for &[a, b, c] in triangles {
        let normal = (b - a).cross(c - a);
        if normal.y > normal.xz().length() {
            let centre = (a + b + c) / 3.0;
            let depth = static_world.terrain_height(centre.xz()) - centre.y;
            floor += normal.y;
            buried += if depth > BURIED_METRES { normal.y } else { 0.0 };
            deepest = deepest.max(depth);
        }
    }
    (buried > BURIED_PART * floor).then_some(deepest)
}

/// Places the scene's models and lights, and tells the crowd where the models block.
pub(super) fn add(context: &BuildContext, static_world: &mut StaticWorld, models: &[Option<u32>]) {
    let BuildContext { scene, options, pool, .. } = *context;
    let lights = scene.nodes().lights.values().filter(|_| options.lamps);
    static_world.town.scenery.lights.extend(lights.map(light));

    let mut solids = Vec::new();
    for (node, &model) in scene.nodes().scenery.values().zip(models) {
        let transform = stand(node, static_world);
        static_world.scenery_places.push(transform);
        let Some(model) = model else { continue };
        let prop = Prop { model, transform, colour: node.colour.unwrap_or(WHITE) };
        let scenery = &mut static_world.town.scenery;
        scenery.props.push(prop);
        if options.lamps && node.lights != Some(0.0) {
            let own = &scenery.models[model as usize].lights;
            scenery.lights.extend(own.iter().map(|&light| model_light(light, node, transform)));
        }
        static_world.surfaces.extend((node.role != SceneryRole::Decoration).then_some(prop));
        solids.extend(
            matches!(node.role, SceneryRole::Solid | SceneryRole::Hollow).then_some((node, prop)),
        );
    }
    let prisms = pool
        .map(solids.len(), |index| prism(context, static_world, solids[index].0, solids[index].1));
    for prism in &prisms {
        static_world.add_prism(prism);
    }
}

/// Where a solid model is in the way of those on the floor that it stands on.
fn prism(
    context: &BuildContext,
    static_world: &StaticWorld,
    node: &nodes::SceneryNode,
    prop: Prop,
) -> Prism {
    let BuildContext { cache, pool, .. } = *context;
    let model = &static_world.town.scenery.models[prop.model as usize];
    let hollow = node.role == SceneryRole::Hollow;
    let (floor, lift) = floor_and_lift(node, static_world);
    let Aabb { min, max } = model.bounds;
    let grid = (0..27)
        .map(|it| min + (max - min) * UVec3::new(it % 3, it / 3 % 3, it / 9).as_vec3() / 2.0);
    let points: Vec<Vec3> = grid.map(|it| prop.transform.transform_point3(it)).collect();
    let origin = Vec2::from(node.at.at);
    let reached = |it: &Vec3| it.with_y(floor_along(static_world, origin, floor, it.xz()));
    let floors = Aabb::around(points.iter().map(reached));
    let rings = if floors.size().y < FLUSH_METRES {
        let place = place(node, lift);
        let make = || Ok::<_, Infallible>(model.footprint(place, hollow));
        let Ok(rings) = cache.derived(&format!("footprint {place:?} {hollow}"), model, pool, make);
        rings
    } else {
        let floor_under =
            |at| static_world.floor_height(at, Some(floor)).max(floors.min.y - LEDGE_METRES);
        let above_floor = |corner: Vec3| corner - Vec3::Y * floor_under(corner.xz());
        let triangles: Vec<_> =
            model.triangles(prop.transform).map(|it| it.map(above_floor)).collect();
        footprint(|| triangles.iter().copied(), hollow)
    };
    let top = Aabb::around(points).max.y.max(floors.max.y + LEDGE_METRES);
    Prism { outline: Obstacle::Rings(rings), bottom: floors.min.y, top }
}

/// The height that a floor has at the end of a line, or where it ends at a ledge on the way. So what overhangs a
/// ledge is still measured from its own floor.
fn floor_along(static_world: &StaticWorld, from: Vec2, mut y: f32, to: Vec2) -> f32 {
    let steps = (from.distance(to) as u16).clamp(1, 255);
    let steepest = LEDGE_METRES + from.distance(to) / f32::from(steps);
    for step in 1..=steps {
        let at = from.lerp(to, f32::from(step) / f32::from(steps));
        let next = static_world.floor_height(at, Some(y));
        if (next - y).abs() > steepest {
            break;
        }
        y = next;
    }
    y
}

/// Gives the index of each node's model, which lacks its hidden parts and its doors. That may leave it none.
pub(super) fn load_models(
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

/// Where a model stands.
fn stand(node: &nodes::SceneryNode, static_world: &StaticWorld) -> Affine3A {
    let (floor, lift) = floor_and_lift(node, static_world);
    place(node, floor + lift)
}

/// The height of the floor that a model stands on, and of its origin above that. Ground stands on the height map.
fn floor_and_lift(node: &nodes::SceneryNode, static_world: &StaticWorld) -> (f32, f32) {
    let at = node.at.at.into();
    if node.role == SceneryRole::Ground {
        return (static_world.terrain_height(at), node.lift);
    }
    // A lift that is the very height of a floor puts the model on that floor, and not as far again above it.
    let named = static_world.floor_height(at, Some(node.lift));
    if static_world.has_floors()
        && node.at.y.is_none()
        && node.lift > LEDGE_METRES
        && (named - node.lift).abs() < FLUSH_METRES
    {
        return (named, 0.0);
    }
    (static_world.floor_height(at, node.at.y), node.lift)
}

/// Where a model is with its origin at a height. The crowd depends on it, so the sine is the engine's own.
fn place(node: &nodes::SceneryNode, y: f32) -> Affine3A {
    let front = direction::<Scalar>(node.yaw / 360.0);
    let turn = Mat3::from_cols(
        Vec3::new(front.z, 0.0, -front.x),
        Vec3::Y,
        Vec3::new(front.x, 0.0, front.z),
    );
    let at = Vec3::new(node.at.at[0], y, node.at.at[1]);
    Affine3A::from_mat3_translation(turn * node.scale.unwrap_or(1.0), at)
}

/// A model's light, which falls on the model as it would at its own size.
fn model_light(light: Light, node: &nodes::SceneryNode, transform: Affine3A) -> Light {
    let scale = node.scale.unwrap_or(1.0);
    let gain = node.lights.unwrap_or(1.0);
    Light {
        intensity: (light.intensity * gain * scale * scale).min(Vec3::splat(MAX_INTENSITY)),
        range: (light.range * scale * gain.max(1.0).sqrt()).min(MAX_RANGE_METRES),
        ..crate::scene::Light(light).placed(transform)
    }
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
