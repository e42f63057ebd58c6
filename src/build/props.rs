//! The props, a city's and the scene's own, as bodies that the crowd knows of.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use ae3d_core::{Aabb, Transform};
use ae3d_data::{Model, Prop};
use ae3d_procgen::{MovableProp, PropKind};
use glam::{Affine3A, Vec2, Vec3};

use super::static_world::{StaticWorld, generated};
use super::visuals::BodyVisual;
use super::{BuildContext, memory};
use crate::Error;
use crate::scene::bodies as nodes;
use crate::sim::{BodyBuilder, HEAVY_KILOGRAMS, Pose, PropSetup, Props, prop_bounds, yawed};

/// The density of a model whose mass is not given: about that of a piece of furniture.
const KILOGRAMS_PER_CUBE: f32 = 100.0;
/// What is left between the props of a stack.
const GAP_METRES: f32 = 0.02;
const MOST_METRES: f32 = 100.0;

/// A prop, and how it starts.
struct PlacedProp {
    movable: MovableProp,
    /// A scene's own may be a barricade, which routes must lead into for the crowd to break it. A city's never
    /// close a street, so routes go round them.
    may_bar_the_way: bool,
    is_dropped: bool,
}

/// Adds every prop to the bodies, and to the crowd's obstacles or the gaps in its spawn. With no physics, all are scenery.
pub(super) fn add(
    context: &BuildContext,
    static_world: &mut StaticWorld,
    bodies: &mut BodyBuilder,
    warnings: &mut Vec<String>,
) -> Result<Vec<BodyVisual>, Error> {
    let of_town = std::mem::take(&mut static_world.town.movables).into_iter();
    let mut all: Vec<PlacedProp> = of_town
        .map(|movable| PlacedProp { movable, may_bar_the_way: false, is_dropped: false })
        .collect();
    if context.options.props {
        all.extend(own_props(context, static_world, warnings)?);
    }

    let mut visuals = Vec::new();
    for PlacedProp { movable: MovableProp { prop, kilograms }, may_bar_the_way, is_dropped } in all
    {
        let (scale, rotation, position) = prop.transform.to_scale_rotation_translation();
        // Turning leaves noise in a scale, which would make every copy a shape of its own.
        let scale = f32::from_bits((scale.y.to_bits() + 0x80) & !0xff);
        let pose = Pose::new(position, rotation);

        let model = &static_world.town.scenery.models[prop.model as usize];
        let prism = Props::prism(pose, prop_bounds(model, scale));
        let is_obstacle =
            !may_bar_the_way || kilograms > HEAVY_KILOGRAMS || !context.options.physics;
        let obstacle = is_obstacle.then(|| static_world.add_prism(&prism));
        if !is_obstacle {
            let gap = prism.obstacle(static_world.has_floors());
            static_world.settings.spawn_gaps.push(gap);
        }

        let scenery = &mut static_world.town.scenery;
        if context.options.physics {
            let setup = PropSetup {
                model: prop.model,
                pose,
                scale,
                kilograms,
                is_awake: is_dropped,
                obstacle,
            };
            visuals.push(BodyVisual {
                body: bodies.add_prop(setup, scenery)?,
                transform: Transform::at(position).turned(rotation).scaled(scale),
                model: prop.model,
                colour: prop.colour,
                light: None,
            });
        } else {
            scenery.props.push(prop);
        }
    }
    Ok(visuals)
}

/// The props of the scene's `[props]` tables.
fn own_props(
    context: &BuildContext,
    static_world: &mut StaticWorld,
    warnings: &mut Vec<String>,
) -> Result<Vec<PlacedProp>, Error> {
    let tables = &context.scene.nodes().props;
    let stacks = tables.values().map(|node| node.stack.unwrap_or([1; 3]));
    memory::check_props(stacks.map(|stack| stack.map(u64::from).iter().product::<u64>()).sum())?;

    let mut models = HashMap::new();
    let mut all = Vec::new();
    for (name, node) in tables {
        let model = match models.entry((node.kind, &node.model)) {
            Entry::Occupied(known) => *known.get(),
            Entry::Vacant(unknown) => {
                *unknown.insert(static_world.add_model(model_of(node, context, warnings)?))
            }
        };
        let scale = node.scale.unwrap_or(1.0);
        let bounds = prop_bounds(&static_world.town.scenery.models[model as usize], scale);
        let metres = bounds.size().max_element();
        if metres > MOST_METRES {
            let problem = format!(
                "props.{name} is {metres:.0} m across, and the most is {MOST_METRES} m: give it a `scale`"
            );
            return Err(context.scene.file.error(problem));
        }

        let of_kind = node.kind.map(|kind| generator(kind).kilograms() * scale * scale * scale);
        let by_volume = KILOGRAMS_PER_CUBE * bounds.size().element_product();
        let kilograms = node.mass.or(of_kind).unwrap_or(by_volume).max(0.1);
        let turn = yawed(node.yaw.to_radians());
        let origin =
            Pose::new(Vec3::new(node.at.at[0], node.lift - bounds.min.y, node.at.at[1]), turn);
        let floor = static_world.floor_height(node.at.at.into(), node.at.y);
        for within in stack_places(node.stack.unwrap_or([1; 3]), bounds) {
            let mut at = origin * within;
            let foot = Vec2::new(at.x, at.z);
            let mut turn = turn;
            let ground = static_world.ground_height(foot, Some(floor));
            if let Some(tilt) = static_world.tilt(foot, ground, metres / 2.0) {
                at = at.with_y(0.0) + tilt * (Vec3::Y * at.y);
                turn = tilt * turn;
            }
            at.y += ground;
            let transform = Affine3A::from_scale_rotation_translation(Vec3::splat(scale), turn, at);
            let prop = Prop { model, transform, colour: node.colour.unwrap_or([255; 3]) };
            let movable = MovableProp { prop, kilograms };
            all.push(PlacedProp { movable, may_bar_the_way: true, is_dropped: node.lift > 0.0 });
        }
    }
    Ok(all)
}

/// Where each prop of a stack is within it, layer by layer from the ground.
fn stack_places(stack: [u16; 3], bounds: Aabb) -> impl Iterator<Item = Vec3> {
    let [columns, layers, rows] = stack.map(u32::from);
    let step = bounds.size() + Vec3::new(GAP_METRES, 0.0, GAP_METRES);
    (0..columns * layers * rows).map(move |place| {
        let column = (place % columns) as f32 - (columns - 1) as f32 / 2.0;
        let row = (place / columns % rows) as f32 - (rows - 1) as f32 / 2.0;
        let layer = (place / (columns * rows)) as f32;
        Vec3::new(column, layer, row) * step
    })
}

fn model_of(
    node: &nodes::PropNode,
    context: &BuildContext,
    warnings: &mut Vec<String>,
) -> Result<Model, Error> {
    if let Some(kind) = node.kind {
        return Ok(generated(context.cache, format_args!("{kind:?}"), || generator(kind).model()));
    }
    let file = node.model.as_deref().expect("a prop has a kind or a model");
    let mesh = context.scene.mesh(file, context.cache, context.pool)?;
    warnings.extend(mesh.warnings);
    if !mesh.model.lights.is_empty() {
        warnings.push(format!("{}: a prop's lights are ignored", file.display()));
    }
    Ok(mesh.model)
}

fn generator(kind: nodes::PropKind) -> PropKind {
    match kind {
        nodes::PropKind::Bin => PropKind::Bin,
        nodes::PropKind::Crate => PropKind::Crate,
        nodes::PropKind::Barrier => PropKind::Barrier,
        nodes::PropKind::Block => PropKind::Block,
    }
}
