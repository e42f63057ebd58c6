//! Ten thousand walkers, in rings that turn against each other.

pub mod impostor;

use std::f32::consts::{FRAC_PI_2, TAU};

use bevy::core_pipeline::tonemapping::Tonemapping;
use bevy::light::CascadeShadowConfigBuilder;
use bevy::prelude::*;

use crate::impostor::{Impostor, ImpostorAtlas, ImpostorPlugin, random};

const WALKERS: u32 = 10_000;
const SKY: Color = Color::srgb(0.706, 0.784, 0.863);
const CAMERA_RADIANS_PER_SECOND: f32 = 0.01;

/// The atlas, until it has loaded and the scene has been made.
#[derive(Resource)]
struct PendingAtlas(Handle<ImpostorAtlas>);

/// A turn round the origin, for the camera and for each walker.
#[derive(Component)]
struct Orbit {
    radians_per_second: f32,
}

fn main() -> AppExit {
    App::new()
        .add_plugins((DefaultPlugins, ImpostorPlugin))
        .insert_resource(ClearColor(SKY))
        .insert_resource(GlobalAmbientLight { color: SKY, brightness: 500.0, ..default() })
        .add_systems(Startup, load_atlas)
        .add_systems(Update, (make_scene.run_if(resource_exists::<PendingAtlas>), orbit))
        .run()
}

fn load_atlas(mut commands: Commands, server: Res<AssetServer>) {
    commands.insert_resource(PendingAtlas(server.load("figure/atlas.json")));
}

fn make_scene(
    mut commands: Commands,
    pending: Res<PendingAtlas>,
    atlases: Res<Assets<ImpostorAtlas>>,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
) {
    let Some(atlas) = atlases.get(&pending.0) else { return };
    commands.remove_resource::<PendingAtlas>();

    // Every length is a multiple of this, so that the scene suits a mouse as well as a giant.
    let spacing = 1.4 * atlas.radius;
    let extent = form_rings(&mut commands, &pending.0, atlas, spacing);

    let grass = Color::srgb(0.549, 0.58, 0.439);
    commands.spawn((
        Mesh3d(meshes.add(Plane3d::new(Vec3::Y, Vec2::splat(6.0 * extent)))),
        MeshMaterial3d(
            materials.add(StandardMaterial { perceptual_roughness: 1.0, ..grass.into() }),
        ),
    ));
    commands.spawn((
        DirectionalLight { illuminance: 2600.0, shadow_maps_enabled: true, ..default() },
        CascadeShadowConfigBuilder {
            num_cascades: 2,
            minimum_distance: spacing,
            first_cascade_far_bound: 0.5 * extent,
            maximum_distance: 2.0 * extent,
            ..default()
        }
        .build(),
        Transform::from_xyz(-1.0, 1.3, 0.9).looking_at(Vec3::ZERO, Vec3::Y),
    ));
    commands.spawn((
        Camera3d::default(),
        Projection::Perspective(PerspectiveProjection {
            fov: 40_f32.to_radians(),
            far: 10.0 * extent,
            ..default()
        }),
        // The default curve needs the feature `tonemapping_luts`.
        Tonemapping::None,
        DistanceFog {
            color: SKY,
            falloff: FogFalloff::Linear { start: extent, end: 5.0 * extent },
            ..default()
        },
        Transform::from_xyz(0.0, 6.0 * spacing, extent + 8.0 * spacing)
            .looking_at(Vec3::Z * (extent - 14.0 * spacing), Vec3::Y),
        Orbit { radians_per_second: CAMERA_RADIANS_PER_SECOND },
    ));
}

/// Fills rings from the centre outwards, each with its own clip and pace. Returns the last radius.
fn form_rings(
    commands: &mut Commands,
    handle: &Handle<ImpostorAtlas>,
    atlas: &ImpostorAtlas,
    spacing: f32,
) -> f32 {
    let mut clips: Vec<_> = atlas.clips.iter().filter(|it| it.loops && it.stride > 0.0).collect();
    if clips.is_empty() {
        clips.extend(&atlas.clips);
    }

    let mut spawned = 0;
    let mut ring = 2;
    while spawned < WALKERS {
        ring += 1;
        let places = ((TAU * ring as f32) as u32).min(WALKERS - spawned);
        let clip = clips[ring as usize % clips.len()];
        let rate = 0.85 + 0.3 * random(ring);
        // At this speed the feet do not slide.
        let speed = rate * clip.stride * clip.cycles_per_second();
        let direction = if ring % 2 == 0 { 1.0 } else { -1.0 };
        // A clip may travel backwards or sideways, so the figure turns until that is along the ring.
        let yaw = direction * FRAC_PI_2 - clip.heading.to_radians();

        for place in 0..places {
            let [phase, outwards, onwards] = [0, 1, 2].map(|draw| random(3 * spawned + draw));
            let radius = (ring as f32 + 0.5 * (outwards - 0.5)) * spacing;
            let angle = ring as f32 + TAU * (place as f32 + 0.4 * onwards) / places as f32;
            let mut transform = Transform::from_xyz(0.0, 0.0, radius);
            transform.rotate_y(yaw);
            transform.rotate_around(Vec3::ZERO, Quat::from_rotation_y(angle));

            let colors = atlas.pick_colors(spawned);
            commands.spawn((
                Impostor { rate, phase, colors, ..Impostor::new(handle.clone(), clip) },
                transform,
                Orbit { radians_per_second: direction * speed / radius },
            ));
            spawned += 1;
        }
    }
    ring as f32 * spacing
}

fn orbit(time: Res<Time>, mut orbiters: Query<(&Orbit, &mut Transform)>) {
    for (orbit, mut transform) in &mut orbiters {
        let turn = Quat::from_rotation_y(orbit.radians_per_second * time.delta_secs());
        transform.rotate_around(Vec3::ZERO, turn);
        transform.rotation = transform.rotation.normalize();
    }
}
