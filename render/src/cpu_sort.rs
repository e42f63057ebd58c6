//! The sort of figures into tiers, on the host: the plain reference for `passes/sort.wgsl`.
//! It culls no figure by occlusion, though the device still culls their clusters.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use ae3d_core::instance::{self, Instance};
use ae3d_data::PartChoice;
use ae3d_gpu::{Commands, Gpu, MappedBuffer, MemoryLocation, Result};
use ae3d_jobs::Pool;
use glam::{UVec2, Vec2, Vec3};

use crate::content::HostTables;
use crate::layout::{
    Counter, FADE_BAND, FADE_IN, FrameConstants, INDEX_BITS, KINDS, KindRecord, LodRecord,
    POSED_IMPOSTOR_DISTANCE, SMALL_IMPOSTOR_PIXELS,
};
use crate::resources::{COUNTERS, WorkLists};

const CHUNK_FIGURES: usize = 8192;

/// The entries that one chunk of the stream adds to the frame's lists.
#[derive(Default)]
struct ChunkLists {
    visible: Vec<[u32; 2]>,
    small: Vec<u32>,
    large: Vec<u32>,
    counters: [u32; COUNTERS],
}

/// One frame's lists, made on the host.
pub(crate) struct CpuSort {
    chunks: Vec<ChunkLists>,
    visible: MappedBuffer,
    impostors: MappedBuffer,
    counters: [u32; COUNTERS],
}

impl CpuSort {
    pub(crate) fn new(gpu: &Gpu, lists: &WorkLists) -> Result<Self> {
        let chunks = (lists.impostor_capacity as usize).div_ceil(CHUNK_FIGURES);
        Ok(Self {
            chunks: (0..chunks).map(|_| ChunkLists::default()).collect(),
            visible: gpu.mapped_buffer(lists.visible.size(), MemoryLocation::Host)?,
            impostors: gpu.mapped_buffer(lists.impostors.size(), MemoryLocation::Host)?,
            counters: [0; COUNTERS],
        })
    }

    /// Whether it has the sizes of the device's lists.
    pub(crate) fn fits(&self, lists: &WorkLists) -> bool {
        self.visible.buffer.size() == lists.visible.size()
            && self.impostors.buffer.size() == lists.impostors.size()
            && self.chunks.len() * CHUNK_FIGURES >= lists.impostor_capacity as usize
    }

    pub(crate) fn run(
        &mut self,
        pool: &Pool,
        figures: &[Instance],
        frame: &FrameConstants,
        tables: &HostTables,
    ) {
        let room = AtomicU64::new(
            u64::from(frame.visible_capacity).saturating_sub(tables.counts.scenery_clusters()),
        );
        let chunks = &mut self.chunks[..figures.len().div_ceil(CHUNK_FIGURES)];
        pool.for_each_chunk(&mut *chunks, 1, |chunk, listed| {
            let out = &mut listed[0];
            out.visible.clear();
            out.small.clear();
            out.large.clear();
            out.counters = [0; COUNTERS];
            let mut sorter = ChunkSorter { frame, tables, room: &room, out };
            for (slot, figure) in
                figures.iter().enumerate().skip(chunk * CHUNK_FIGURES).take(CHUNK_FIGURES)
            {
                sorter.sort(slot as u32, figure);
            }
        });

        let impostors = &mut self.impostors.slice()[..frame.impostor_capacity as usize];
        let visible =
            fill(self.visible.slice().iter_mut(), chunks.iter().flat_map(|chunk| &chunk.visible));
        let small = fill(impostors.iter_mut(), chunks.iter().flat_map(|chunk| &chunk.small));
        let large = fill(impostors.iter_mut().rev(), chunks.iter().flat_map(|chunk| &chunk.large));
        self.counters =
            std::array::from_fn(|index| chunks.iter().map(|chunk| chunk.counters[index]).sum());
        self.counters[Counter::Visible as usize] = visible;
        self.counters[Counter::SmallImpostors as usize] = small;
        self.counters[Counter::LargeImpostors as usize] = large;
    }

    /// Records the copies of the lists and their counters to the device.
    pub(crate) fn upload(&self, commands: &mut Commands, lists: &WorkLists) {
        let count = |counter| u64::from(self.counters[counter as usize]);
        let end = u64::from(lists.impostor_capacity) * 4;
        commands.write(&lists.counters, &self.counters);
        commands.copy(&self.visible.buffer, &lists.visible, 0..count(Counter::Visible) * 8);
        commands.copy(
            &self.impostors.buffer,
            &lists.impostors,
            0..count(Counter::SmallImpostors) * 4,
        );
        commands.copy(
            &self.impostors.buffer,
            &lists.impostors,
            end - count(Counter::LargeImpostors) * 4..end,
        );
    }
}

/// Copies entries into places until either runs out, and gives their number.
fn fill<'a, T: Copy + 'a>(
    places: impl Iterator<Item = &'a mut T>,
    entries: impl Iterator<Item = &'a T>,
) -> u32 {
    let mut count = 0;
    for (place, entry) in places.zip(entries) {
        *place = *entry;
        count += 1;
    }
    count
}

/// How far the fade to the tier that begins at `start` has come. It is complete at `FADE_IN`.
fn fade_at(distance: f32, start: f32) -> u32 {
    (((distance / start.max(1e-6) - 1.0) / FADE_BAND).clamp(0.0, 1.0) * FADE_IN as f32) as u32
}

/// A bit for each layer that a figure shows, as in `shaders/variety.wgsl`.
fn layers_of(choices: &[PartChoice], id: u32) -> u32 {
    let seed = instance::hash(instance::tagged(id, 0));
    let mut layers = 1;
    for (choice, index) in choices.iter().zip(0..) {
        let luck = instance::hash(seed.wrapping_mul(3).wrapping_add(index));
        let pick = luck % (choice.parts + choice.blanks);
        if pick < choice.parts {
            layers |= 1 << (choice.first_layer + pick);
        }
    }
    layers
}

/// The sort of one chunk's figures.
struct ChunkSorter<'a> {
    frame: &'a FrameConstants,
    tables: &'a HostTables,
    /// The clusters that the frame's list still has room for.
    room: &'a AtomicU64,
    out: &'a mut ChunkLists,
}

impl ChunkSorter<'_> {
    fn sort(&mut self, slot: u32, figure: &Instance) {
        let Self { frame, tables, .. } = *self;
        let kind = usize::from(figure.kind) + KINDS as usize * usize::from(figure.is_posed());
        let model = &tables.models[kind];
        let KindRecord { texel_metres, clip_count, scale, .. } = tables.kinds[kind];
        let (facing, size) = figure.turn_and_size();
        let scale = scale * size * instance::scale(figure.id);
        let centre = Vec3::from(figure.position) - Vec3::from(frame.view.eye)
            + facing * Vec3::from(model.centre) * scale;
        let radius = model.radius * scale;
        let distance = centre.length();
        if clip_count == 0 || !self.in_frustum(centre, radius) || distance > frame.cull_metres {
            return;
        }

        let mut fade = 0;
        let further = if figure.is_posed() { POSED_IMPOSTOR_DISTANCE } else { 1.0 };
        let share = fade_at(distance, self.impostor_from(texel_metres * scale) * further);
        let lods = &tables.lods[model.first_lod as usize..][..model.lod_count as usize];
        let layers = layers_of(&tables.choices[usize::from(figure.kind)], figure.id);
        if share < FADE_IN
            && self.list_mesh(slot, layers, lods, frame.lod_reach * scale, distance, share)
        {
            if share == 0 {
                return;
            }
            fade = FADE_IN + share;
        } else {
            self.count(Counter::Overflowed, u32::from(share < FADE_IN));
            if texel_metres == 0.0 {
                return;
            }
            self.count(Counter::Impostor, 1);
        }
        let small = radius * frame.view.focal < SMALL_IMPOSTOR_PIXELS * distance;
        let list = if small { &mut self.out.small } else { &mut self.out.large };
        list.push(slot | fade << INDEX_BITS);
    }

    fn in_frustum(&self, centre: Vec3, radius: f32) -> bool {
        let view = &self.frame.view;
        let depth = centre.dot(view.forward.into());
        let off_axis =
            Vec2::new(centre.dot(view.right.into()), centre.dot(view.up.into())).abs() * view.focal;
        let half = UVec2::from(self.frame.size).as_vec2() / 2.0 + 0.5;
        let slack = half.map(|half| radius * half.hypot(view.focal));
        depth > -radius && (off_axis - half * depth).cmple(slack).all()
    }

    fn impostor_from(&self, texel_metres: f32) -> f32 {
        match self.frame.impostor_metres {
            metres if metres == 0.0 || texel_metres == 0.0 => f32::MAX,
            metres if metres > 0.0 => metres,
            _ => (texel_metres * self.frame.impostor_reach).max(self.frame.near_metres),
        }
    }

    fn list_mesh(
        &mut self,
        slot: u32,
        layers: u32,
        lods: &[LodRecord],
        reach: f32,
        distance: f32,
        mut fade: u32,
    ) -> bool {
        let near = self.frame.near_metres;
        let start_of = |lod: usize| {
            if lod == 1 && near >= 0.0 { near } else { (lods[lod].error * reach).max(near) }
        };
        let lod_at =
            |distance: f32| (1..lods.len()).take_while(|&lod| distance >= start_of(lod)).count();

        let lod = lod_at(distance);
        if lod > 0 && fade == 0 {
            let share = fade_at(distance, start_of(lod));
            if share < FADE_IN
                && self.list_lod(slot, layers, &lods[lod_at(start_of(lod) * 0.999)], share)
            {
                fade = FADE_IN + share;
            }
        }
        let listed = self.list_lod(slot, layers, &lods[lod], fade);
        self.count(if lod == 0 { Counter::Near } else { Counter::Far }, listed.into());
        listed
    }

    fn list_lod(&mut self, slot: u32, layers: u32, lod: &LodRecord, fade: u32) -> bool {
        let is_shown = |&cluster: &u32| layers >> self.tables.layers[cluster as usize] & 1 == 1;
        let shown = (lod.first_cluster..lod.first_cluster + lod.cluster_count).filter(is_shown);
        let count = shown.clone().count() as u64;
        let fits = self.room.fetch_update(Relaxed, Relaxed, |room| room.checked_sub(count)).is_ok();
        if fits {
            self.out.visible.extend(shown.map(|cluster| [slot, cluster | fade << INDEX_BITS]));
        }
        fits
    }

    fn count(&mut self, counter: Counter, amount: u32) {
        self.out.counters[counter as usize] += amount;
    }
}
