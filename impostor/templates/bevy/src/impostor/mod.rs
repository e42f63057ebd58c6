//! Crowds of animated impostors. Each figure is an entity, and Bevy draws all those of one atlas
//! as instances of one billboard.

mod atlas;
mod material;

use bevy::asset::embedded_asset;
use bevy::camera::primitives::Aabb;
use bevy::camera::visibility::{NoAutoAabb, VisibilitySystems};
use bevy::mesh::MeshTag;
use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use bevy::render::storage::ShaderBuffer;

use self::atlas::AtlasLoader;
pub use self::atlas::{Clip, ImpostorAtlas, random};
use self::material::{FigureRecord, ImpostorMaterial};

/// The plugin that loads atlases, and animates and draws each [`Impostor`].
pub struct ImpostorPlugin;

impl Plugin for ImpostorPlugin {
    fn build(&self, app: &mut App) {
        embedded_asset!(app, "impostor.wgsl");
        app.add_plugins(MaterialPlugin::<ImpostorMaterial>::default())
            .init_asset::<ImpostorAtlas>()
            .register_asset_loader(AtlasLoader)
            .add_systems(
                PostUpdate,
                (attach_billboards, animate, upload_figures)
                    .chain()
                    .before(bevy::asset::AssetEventSystems)
                    .before(VisibilitySystems::CalculateBounds),
            );
    }
}

/// One figure. It stands on its `Transform`'s origin and faces +Z, as a glTF model does. Scale it
/// evenly.
#[derive(Component, Clone)]
#[require(Transform, Visibility, MeshTag, NoAutoAabb)]
pub struct Impostor {
    pub atlas: Handle<ImpostorAtlas>,
    /// The clip that it plays, which must be one of the atlas's.
    pub clip: Clip,
    /// The way through the clip, from 0 to 1.
    pub phase: f32,
    /// A multiple of the clip's own speed. The feet stay planted if the figure moves at
    /// `rate * clip.stride * clip.cycles_per_second()` metres a second.
    pub rate: f32,
    /// The colours that multiply the three regions of the tint mask. For a model with no mask, make
    /// them all the same.
    pub colors: [LinearRgba; 3],
}

impl Impostor {
    /// An untinted figure at the start of a clip.
    pub fn new(atlas: Handle<ImpostorAtlas>, clip: &Clip) -> Self {
        Self { atlas, clip: clip.clone(), phase: 0.0, rate: 1.0, colors: [LinearRgba::WHITE; 3] }
    }

    /// Moves on through the clip. The plugin does this in every frame.
    pub fn advance(&mut self, seconds: f32) {
        let phase = self.phase + self.rate * self.clip.cycles_per_second() * seconds;
        self.phase = if self.clip.loops { phase.rem_euclid(1.0) } else { phase.clamp(0.0, 1.0) };
    }
}

/// Gives each figure the mesh, material and bounds of its atlas, when it is new or has changed atlas.
fn attach_billboards(
    mut commands: Commands,
    atlases: Res<Assets<ImpostorAtlas>>,
    figures: Query<(Entity, &Impostor, Option<&MeshMaterial3d<ImpostorMaterial>>)>,
) {
    for (entity, impostor, material) in &figures {
        let Some(atlas) = atlases.get(&impostor.atlas) else { continue };
        if material.is_none_or(|material| material.0 != atlas.material) {
            commands.entity(entity).try_insert((
                Mesh3d(atlas.billboard.clone()),
                MeshMaterial3d(atlas.material.clone()),
                Aabb { center: atlas.pivot.into(), half_extents: Vec3A::splat(atlas.radius) },
            ));
        }
    }
}

fn animate(time: Res<Time>, mut figures: Query<&mut Impostor>) {
    for mut impostor in &mut figures {
        impostor.advance(time.delta_secs());
    }
}

/// Writes each atlas's figures to its buffer. A figure's `MeshTag` is its place there.
fn upload_figures(
    atlases: Res<Assets<ImpostorAtlas>>,
    mut materials: ResMut<Assets<ImpostorMaterial>>,
    mut buffers: ResMut<Assets<ShaderBuffer>>,
    mut figures: Query<(&Impostor, &mut MeshTag)>,
) {
    let mut crowds: HashMap<AssetId<ImpostorAtlas>, Vec<FigureRecord>> = HashMap::new();
    for (impostor, mut tag) in &mut figures {
        let records = crowds.entry(impostor.atlas.id()).or_default();
        tag.set_if_neq(MeshTag(records.len() as u32));
        records.push(FigureRecord {
            colors: Mat3::from_cols_array_2d(
                &impostor.colors.map(LinearRgba::to_f32_array_no_alpha),
            ),
            first_cell: impostor.clip.first_cell,
            frame: impostor.clip.frame_at(impostor.phase),
        });
    }

    for (atlas, records) in crowds {
        if let Some(atlas) = atlases.get(atlas) {
            material::set_figures(&atlas.material, records, &mut materials, &mut buffers);
        }
    }
}
