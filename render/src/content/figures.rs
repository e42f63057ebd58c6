//! Figures, and the kinds that draw them. Kinds of one figure share all but a few records.

use std::ops::Range;
use std::sync::Arc;

use ae3d_data::{Figure, Glow, JointMatrix, Light, Palette, Wear};
use ae3d_gpu::AccelerationStructure;
use ae3d_impostor::Sprites;
use image::RgbaImage;

use super::Content;
use super::bounds::clip_bounds;
use super::geometry::{FlatModel, PlacedModel};
use super::props::light_record;
use super::textures::fitted;
use crate::layout::{
    BoundsRecord, ClipRecord, KINDS, KindRecord, ModelRecord, NO_BLAS, PaletteRecord, VarietyRecord,
};
use crate::memory_plan::MemoryPlan;

/// An error past this share of a figure's height reshapes its limbs, which changes a whole crowd's
/// brightness even when it is under a pixel. Such a LOD is held back to a greater distance.
const LIMB_SHARE: f32 = 1.0 / 32.0;
/// A figure in any pose stays this near to its middle, as a share of the diagonal of its clips' bounds.
const POSED_REACH: f32 = 0.6;

/// What instance records can name.
#[derive(Clone)]
pub struct FigureKind {
    pub figure: Arc<Figure>,
    /// Its size over the figure's.
    pub scale: f32,
    /// The colours of the palettes that take a tint. With none, they keep their own.
    pub tints: Vec<[u8; 3]>,
    pub wear: Wear,
    /// What shines by night from [where its figure glows](Figure::glow). It casts no shadows.
    pub light: Option<Light>,
    pub shadow: ShadowCasting,
}

/// The way that a kind's figures cast shadows, which bounds where those can fall.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ShadowCasting {
    None,
    /// They stand on the ground, so their shadows fall beside them. One that is posed need not.
    Grounded,
    Airborne,
}

/// A figure in the form that the device takes. Making one is slow, and needs no device.
pub struct PreparedFigure {
    figure: Arc<Figure>,
    glow: Option<Glow>,
    flat: FlatModel,
    textures: Vec<Arc<RgbaImage>>,
    matrices: Vec<JointMatrix>,
    /// Those of each clip, and then those that hold any pose.
    bounds: Vec<BoundsRecord>,
}

impl PreparedFigure {
    pub fn new(figure: Arc<Figure>, plan: &MemoryPlan) -> Self {
        let mut flat = FlatModel::new(&figure.model);
        for lod in &mut flat.lods {
            lod.error *= (lod.error / (figure.height * LIMB_SHARE)).max(1.0).powi(2);
        }

        let record = |low, high| BoundsRecord { low, high, ..Default::default() };
        let mut bounds: Vec<BoundsRecord> =
            clip_bounds(&figure).iter().map(|it| record(it.min.into(), it.max.into())).collect();
        let radius = posed_radius(&figure);
        let per_clip = bounds.len() / figure.clips().len();
        bounds.resize(bounds.len() + per_clip, record([-radius; 3], [radius; 3]));

        let maps = || figure.model.materials.iter().flat_map(|it| it.maps()).flatten();
        let fit = |(image, index)| {
            let nearest = maps().any(|map| map.image == index && map.nearest);
            fitted(image, plan.max_texture_side, nearest)
        };
        let textures = figure.model.textures.iter().zip(0..).map(fit).collect();
        Self {
            matrices: figure.poses.matrices.clone(),
            glow: figure.glow(),
            figure,
            flat,
            textures,
            bounds,
        }
    }

    /// What a figure takes in the tables, less its sprites.
    pub(super) fn bytes(figure: &Figure) -> u64 {
        let clusters: usize = figure.model.levels.iter().map(|level| level.clusters.len()).sum();
        let bounds = (figure.clips().len() + 1) * (clusters + 1) * size_of::<BoundsRecord>();
        FlatModel::bytes(&figure.model) + (bounds + size_of_val(&figure.poses.matrices[..])) as u64
    }
}

fn posed_radius(figure: &Figure) -> f32 {
    2.0 * figure.model.bounds.sphere().radius * POSED_REACH
}

/// A figure that is in the tables.
pub(super) struct PlacedFigure {
    pub(super) figure: Arc<Figure>,
    glow: Option<Glow>,
    model: PlacedModel,
    clips: Range<u32>,
    matrices: Range<u32>,
    bounds: Range<u32>,
    /// The words of its sprites, and the part of a kind's record that describes them.
    sprites: Option<(Range<u32>, KindRecord)>,
    /// The BLASes of its baked frames so far, and the range for their addresses if it is to have any.
    pub(super) blases: Vec<AccelerationStructure>,
    pub(super) blas_addresses: Option<Range<u32>>,
    /// What its kinds' records last said of it.
    arrived: Arrived,
}

/// The parts of a figure that the device has in whole. They come over several frames.
#[derive(Clone, Copy, Default, PartialEq)]
struct Arrived {
    textures: bool,
    sprites: bool,
    blases: bool,
}

/// The words of some sprites.
struct SpriteWords(Arc<Sprites>);

impl AsRef<[u32]> for SpriteWords {
    fn as_ref(&self) -> &[u32] {
        &self.0.words
    }
}

impl Content {
    /// Sets or clears a kind. It is drawn once its figure has been [added](Self::add_figure), and has arrived.
    pub fn set_kind(&mut self, index: u8, kind: Option<FigureKind>) {
        self.kinds[usize::from(index)] = kind;
        self.stale_kinds.insert(index);
    }

    pub fn add_figure(&mut self, prepared: PreparedFigure) {
        let PreparedFigure { figure, glow, flat, textures, matrices, bounds } = prepared;
        self.host_tables.counts.add_figure(&figure.model);
        let clips = figure.clips().iter().map(|clip| ClipRecord {
            first_frame: clip.first_frame,
            frame_count: clip.frame_count,
            loops: clip.loops.into(),
        });
        let placed = PlacedFigure {
            model: self.place_model(&figure.model, flat, &textures),
            clips: self.tables.clips.add(clips.collect()),
            matrices: self.tables.matrices.add(matrices),
            bounds: self.tables.bounds.add(bounds),
            sprites: None,
            blases: Vec::new(),
            blas_addresses: self.admit_to_rays(&figure),
            arrived: Arrived::default(),
            glow,
            figure,
        };
        self.figures.push(placed);
    }

    /// Gives its sprites to a figure that has none. If there is no room for them, it stays a mesh at any distance.
    pub fn add_sprites(&mut self, figure: &Arc<Figure>, sprites: Arc<Sprites>) {
        let Some(placed) = self.figures.iter_mut().find(|it| Arc::ptr_eq(&it.figure, figure))
        else {
            return;
        };
        let table = &mut self.tables.sprites;
        let Some(words) = table.allocate_within(sprites.words.len(), self.plan.max_sprite_bytes)
        else {
            return;
        };
        let record = KindRecord {
            pivot: sprites.pivot.into(),
            texel_metres: sprites.texel_metres,
            depth_texels: sprites.depth_texels,
            girth: sprites.girth,
            glow: sprites.glow,
            first_sprite_word: words.start,
            angles: sprites.quality.angles,
            rings: sprites.quality.rings,
            layers: sprites.layers,
            ..Default::default()
        };
        table.set_shared(words.start, Arc::new(SpriteWords(sprites)));
        placed.sprites = Some((words, record));
    }

    /// Frees a figure that no kind draws.
    pub fn remove_figure(&mut self, figure: &Arc<Figure>) {
        let Some(index) = self.figures.iter().position(|it| Arc::ptr_eq(&it.figure, figure)) else {
            return;
        };
        let placed = self.figures.remove(index);
        self.free_model(placed.model);
        self.tables.clips.free(placed.clips);
        self.tables.matrices.free(placed.matrices);
        self.tables.bounds.free(placed.bounds);
        self.tables.sprites.free(placed.sprites.map_or(0..0, |(words, _)| words));
        self.tables.blas_addresses.free(placed.blas_addresses.unwrap_or(0..0));
        self.transfers.retire(placed.blases);
    }

    /// Writes the records of each kind that has changed, or more of whose figure has arrived.
    pub(super) fn update_kinds(&mut self) {
        for placed in &mut self.figures {
            let arrived = Arrived {
                textures: placed.arrived.textures
                    || !placed.model.textures.iter().any(|&it| self.textures.is_sending(it)),
                sprites: placed
                    .sprites
                    .as_ref()
                    .is_some_and(|(words, _)| !self.tables.sprites.is_sending(words.start)),
                blases: placed
                    .blas_addresses
                    .as_ref()
                    .is_some_and(|range| range.len() == placed.blases.len()),
            };
            if std::mem::replace(&mut placed.arrived, arrived) != arrived {
                let is_own = |kind: &FigureKind| Arc::ptr_eq(&kind.figure, &placed.figure);
                self.stale_kinds.extend(
                    (0..=u8::MAX)
                        .filter(|&it| self.kinds[usize::from(it)].as_ref().is_some_and(is_own)),
                );
            }
        }

        for index in std::mem::take(&mut self.stale_kinds).into_iter().map(u32::from) {
            let mut records = [(absent_kind(), ModelRecord::default()); 2];
            if let Some(kind) = &self.kinds[index as usize]
                && let Some(placed) =
                    self.figures.iter().find(|it| Arc::ptr_eq(&it.figure, &kind.figure))
                && placed.arrived.textures
            {
                records = placed.records(kind);
                self.tables.varieties.set(index, vec![variety_record(kind, placed.glow)]);
                self.host_tables.choices[index as usize].clone_from(&kind.figure.variety.choices);
                if let Some(rays) = self.rays.as_mut().filter(|_| placed.arrived.blases) {
                    rays.allow_for(kind);
                }
            }
            for ((kind, model), index) in records.into_iter().zip([index, index + KINDS]) {
                self.host_tables.kinds[index as usize] = kind;
                self.host_tables.models[index as usize] = model;
                self.tables.kinds.set(index, vec![kind]);
                self.tables.models.set(index, vec![model]);
            }
        }
    }
}

/// The record of a kind that is not there.
pub(super) fn absent_kind() -> KindRecord {
    KindRecord { shadowless: 1, first_blas: NO_BLAS, ..Default::default() }
}

impl PlacedFigure {
    /// The records of a kind, and those of its twin for posed figures: the same mesh, in bounds that hold any pose.
    fn records(&self, kind: &FigureKind) -> [(KindRecord, ModelRecord); 2] {
        let figure = &self.figure;
        let bounds_per_clip = (self.bounds.len() / (figure.clips().len() + 1)) as u32;
        let sprites = self.sprites.as_ref().filter(|_| self.arrived.sprites);
        let blases = self.blas_addresses.as_ref().filter(|_| self.arrived.blases);
        let playing = KindRecord {
            choices: figure.variety.choices.len() as u32,
            scale: kind.scale,
            first_matrix: self.matrices.start,
            joint_count: figure.poses.joint_count,
            first_clip: self.clips.start,
            clip_count: self.clips.len() as u32,
            first_bound: self.bounds.start,
            bounds_per_clip,
            first_blas: blases.map_or(NO_BLAS, |range| range.start),
            shadowless: (kind.shadow == ShadowCasting::None).into(),
            airborne: (kind.shadow == ShadowCasting::Airborne).into(),
            light_layer: kind.light.and(self.glow).map_or(0, |glow| 1 << glow.layer),
            ..sprites.map_or(KindRecord::default(), |(_, record)| *record)
        };

        let first_bound = self.bounds.end - bounds_per_clip;
        let posed = KindRecord { pivot: [0.0; 3], first_bound, first_blas: NO_BLAS, ..playing };
        let radius = posed_radius(figure);
        let any_pose =
            ModelRecord { centre: [0.0; 3], radius, half_size: [radius; 3], ..self.model.record };
        [(playing, self.model.record), (posed, any_pose)]
    }
}

fn variety_record(kind: &FigureKind, glow: Option<Glow>) -> VarietyRecord {
    let variety = &kind.figure.variety;
    let Wear { grime, blood } = kind.wear;
    let mut record = VarietyRecord { grime, blood, ..Default::default() };
    if let Some((light, glow)) = kind.light.zip(glow) {
        record.light = light_record(&Light { position: glow.centre, shadows: false, ..light });
        record.light_joint = glow.joint;
        record.light_share = variety.share_showing(glow.layer);
    }
    for (word, choice) in record.choices.as_flattened_mut().iter_mut().zip(&variety.choices) {
        *word = choice.first_layer | choice.parts << 8 | choice.blanks << 16;
    }
    for (record, palette) in record.palettes.iter_mut().zip(&variety.palettes) {
        let is_replaced = palette.takes_tint && !kind.tints.is_empty();
        let colours = if is_replaced { &kind.tints } else { &palette.colours };
        *record = PaletteRecord {
            shades: palette.shades,
            count: colours.len().min(Palette::MAX_COLOURS) as u32,
            takes_tint: palette.takes_tint.into(),
            ..Default::default()
        };
        for (word, &[red, green, blue]) in record.colours.as_flattened_mut().iter_mut().zip(colours)
        {
            *word = u32::from_le_bytes([red, green, blue, 255]);
        }
    }
    record
}
