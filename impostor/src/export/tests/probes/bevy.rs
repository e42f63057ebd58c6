//! Draws the scene in a JSON file with an export's own plugin, and saves the picture. Its arguments are the two paths,
//! and `prepass` for a camera that has every prepass.

pub mod impostor;

use std::f32::consts::PI;
use std::{env, fs};

use bevy::app::ScheduleRunnerPlugin;
use bevy::camera::{Exposure, RenderTarget, ScalingMode};
use bevy::core_pipeline::prepass::{DepthPrepass, MotionVectorPrepass, NormalPrepass};
use bevy::core_pipeline::tonemapping::{DebandDither, Tonemapping};
use bevy::prelude::*;
use bevy::render::RenderPlugin;
use bevy::render::render_resource::TextureFormat;
use bevy::render::view::screenshot::{Screenshot, ScreenshotCaptured, save_to_disk};
use bevy::window::ExitCondition;
use bevy::winit::WinitPlugin;
use serde::Deserialize;

use crate::impostor::{Impostor, ImpostorAtlas, ImpostorPlugin};

/// The frames in which the scene's assets and shaders reach the GPU.
const SETTLING_FRAMES: u32 = 20;

#[derive(Deserialize, Resource)]
struct Lineup {
    size: [u32; 2],
    metres: [f32; 2],
    perspective: bool,
    fov_degrees: f32,
    camera_metres: f32,
    seconds: f32,
    ambient: f32,
    sun: f32,
    to_sun: [f32; 3],
    backdrop: [u8; 3],
    colours: [[u8; 3]; 3],
    figures: Vec<Figure>,
    walls: Vec<[f32; 16]>,
}

#[derive(Deserialize)]
struct Figure {
    matrix: [f32; 16],
    clip: String,
    phase: f32,
    rate: f32,
}

fn main() -> AppExit {
    let json = fs::read(env::args().nth(1).unwrap()).unwrap();
    let lineup: Lineup = serde_json::from_slice(&json).unwrap();
    let exit_condition = ExitCondition::DontExit;
    let window = WindowPlugin { primary_window: None, exit_condition, ..default() };
    let render = RenderPlugin { synchronous_pipeline_compilation: true, ..default() };
    App::new()
        .add_plugins(DefaultPlugins.set(window).set(render).disable::<WinitPlugin>())
        .add_plugins((ScheduleRunnerPlugin::default(), ImpostorPlugin))
        .insert_resource(lineup)
        .add_systems(Startup, add_scenery)
        .add_systems(Update, add_figures_and_capture)
        .run()
}

fn add_scenery(
    mut commands: Commands,
    lineup: Res<Lineup>,
    mut time: ResMut<Time<Virtual>>,
    mut images: ResMut<Assets<Image>>,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
) {
    time.pause();
    let backdrop = color(lineup.backdrop);
    commands.insert_resource(ClearColor(backdrop));
    for matrix in &lineup.walls {
        commands.spawn((
            Mesh3d(meshes.add(Rectangle::new(1.0, 1.0))),
            MeshMaterial3d(materials.add(StandardMaterial { unlit: true, ..backdrop.into() })),
            transform(matrix),
        ));
    }

    let white = Exposure::default().exposure().recip();
    commands
        .insert_resource(GlobalAmbientLight { brightness: lineup.ambient * white, ..default() });
    commands.spawn((
        DirectionalLight { illuminance: lineup.sun * white * PI, ..default() },
        Transform::default().looking_to(-Vec3::from(lineup.to_sun), Vec3::Y),
    ));

    let projection = if lineup.perspective {
        Projection::from(PerspectiveProjection {
            fov: lineup.fov_degrees.to_radians(),
            ..default()
        })
    } else {
        let scaling_mode = ScalingMode::FixedVertical { viewport_height: lineup.metres[1] };
        Projection::from(OrthographicProjection {
            scaling_mode,
            ..OrthographicProjection::default_3d()
        })
    };
    let place = Transform::from_xyz(0.0, 0.0, lineup.camera_metres);
    let [width, height] = lineup.size;
    let picture = Image::new_target_texture(width, height, TextureFormat::Rgba8UnormSrgb, None);
    let target = RenderTarget::from(images.add(picture));
    let mut camera = commands.spawn((Camera3d::default(), projection, place, target));
    camera.insert((Msaa::Off, Tonemapping::None, DebandDither::Disabled));
    if env::args().any(|word| word == "prepass") {
        camera.insert((DepthPrepass, NormalPrepass, MotionVectorPrepass));
    }
}

fn add_figures_and_capture(
    mut commands: Commands,
    lineup: Res<Lineup>,
    target: Single<&RenderTarget, With<Camera3d>>,
    server: Res<AssetServer>,
    atlases: Res<Assets<ImpostorAtlas>>,
    mut handle: Local<Option<Handle<ImpostorAtlas>>>,
    mut frame: Local<u32>,
) {
    let handle = handle.get_or_insert_with(|| server.load("figure/atlas.json"));
    assert!(!server.load_state(handle.id()).is_failed());
    let Some(atlas) = atlases.get(handle.id()) else { return };

    // They come one to a frame at first, so the buffer has to grow while it is in use.
    let first = (*frame as usize).min(lineup.figures.len());
    let arrivals = match *frame {
        0..10 => &lineup.figures[first..=first],
        10 => &lineup.figures[first..],
        _ => &[],
    };
    for Figure { matrix, clip, phase, rate } in arrivals {
        let mut impostor = Impostor::new(handle.clone(), atlas.clip(clip).unwrap());
        impostor.phase = *phase;
        impostor.rate = *rate;
        impostor.colors = lineup.colours.map(|bytes| color(bytes).to_linear());
        impostor.advance(lineup.seconds);
        commands.spawn((impostor, transform(matrix)));
    }

    *frame += 1;
    if *frame == SETTLING_FRAMES {
        commands
            .spawn(Screenshot(target.clone()))
            .observe(save_to_disk(env::args().nth(2).unwrap()))
            .observe(|_: On<ScreenshotCaptured>, mut exit: MessageWriter<AppExit>| {
                exit.write(AppExit::Success);
            });
    }
}

fn color([red, green, blue]: [u8; 3]) -> Color {
    Color::srgb_u8(red, green, blue)
}

fn transform(matrix: &[f32; 16]) -> Transform {
    Transform::from_matrix(Mat4::from_cols_array(matrix))
}
