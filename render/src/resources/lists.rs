//! The buffers that the passes of one frame hand to each other, whatever the size of the picture.

use ae3d_gpu::{Buffer, Gpu, Result, ShaderEnum};

use super::poison;
use crate::content::{ContentCounts, DynamicCapacity};
use crate::layout::{
    CASCADE_TILES, CASCADES, CUBE_TILES, ClusterDraw, Counter, FrameConstants, Indirect,
    SHADOW_LAMPS, TRANSPARENT_DRAW_BITS,
};
use crate::memory_plan::MemoryPlan;

pub(crate) const COUNTERS: usize = Counter::ALL.len();
const INDIRECT_COMMAND_BYTES: u64 = 16;
/// The shadow draws that there is room for, for each cluster that could be seen, within limits.
/// The scenery is listed first, so it is the crush of an impossible crowd that goes short.
const CASTERS_PER_CLUSTER: u64 = 16;
const LEAST_CASTERS: u64 = 1 << 16;
/// No more figures than this are near enough for their full meshes, and the rest average no more clusters than the second.
const MAX_FULL_MESHES: u64 = 3072;
const COARSE_CLUSTERS: u64 = 16;
const RECEIVER_BYTES: u64 =
    4 * (CASCADES * CASCADE_TILES.pow(2) + 6 * SHADOW_LAMPS * CUBE_TILES.pow(2)) as u64;

/// A frame's lists of work, with their counters and the indirect commands made from those.
///
/// Four lists take no memory of their own. Each aliases a buffer that is idle at that point of the
/// frame: [`Self::uploads`], [`Self::culled_triangles`], [`Self::receivers`] and [`Self::caster_queue`].
pub(crate) struct WorkLists {
    pub(crate) frame_constants: Buffer,
    pub(crate) counters: Buffer,
    pub(super) indirect_commands: Buffer,
    /// The clusters of the figures and props that were not culled.
    pub(crate) visible: Buffer,
    pub(super) raster_queues: Buffer,
    pub(crate) impostors: Buffer,
    /// A flag for each item that the late phase of occlusion culling is to test again.
    pub(super) retest: Buffer,
    pub(super) cluster_draws: Buffer,
    pub(crate) overlay: Buffer,
    pub(crate) overlay_images: Buffer,
    pub(crate) visible_capacity: u32,
    pub(crate) impostor_capacity: u32,
    pub(crate) caster_capacity: u32,
    /// What it was made for.
    sizes: ListSizes,
}

/// The entries that the lists have room for.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct ListSizes {
    figures: u64,
    props: u64,
    visible: u64,
    casters: u64,
    upload_bytes: u64,
}

impl ListSizes {
    pub(crate) fn new(counts: &ContentCounts, figures: usize, plan: &MemoryPlan) -> Self {
        let figures = figures as u64;
        let near = figures.min(MAX_FULL_MESHES);
        let clusters = counts.scenery_clusters()
            + near * counts.figure_clusters
            + (figures - near) * counts.figure_clusters.min(COARSE_CLUSTERS);
        // Steps of a power of two spare a new list for every mesh that is added.
        let clusters = clusters.next_power_of_two();
        Self {
            figures,
            props: u64::from(counts.props()).next_multiple_of(1 << 14),
            visible: clusters.min(plan.max_visible),
            casters: (clusters * CASTERS_PER_CLUSTER).max(LEAST_CASTERS).min(plan.max_casters),
            upload_bytes: counts.dynamic.copy_bytes() + counts.dynamic.row_bytes(),
        }
    }

    /// Of the visible clusters, the raster queues, the impostors, the retests and the cluster draws. A buffer that
    /// is aliased is large enough for both of its uses.
    pub(crate) fn bytes(self) -> [u64; 5] {
        let Self { figures, props, visible, casters, upload_bytes } = self;
        let draws = casters + (1 << TRANSPARENT_DRAW_BITS);
        [
            visible * 8,
            (visible * 3 * 4).max(RECEIVER_BYTES),
            figures * 4,
            (figures + props + visible).max(casters) * 4,
            (draws * size_of::<ClusterDraw>() as u64).max(upload_bytes),
        ]
    }
}

impl WorkLists {
    /// Makes lists that have no room until they are [fitted](Self::fit).
    pub(super) fn new(gpu: &Gpu, dynamic: DynamicCapacity) -> Result<Self> {
        let empty = gpu.device_buffer(0)?;
        Ok(Self {
            frame_constants: gpu.device_buffer(size_of::<FrameConstants>() as u64)?,
            counters: gpu.device_buffer(size_of::<[u32; COUNTERS]>() as u64)?,
            indirect_commands: gpu
                .device_buffer(Indirect::ALL.len() as u64 * INDIRECT_COMMAND_BYTES)?,
            visible: empty.clone(),
            raster_queues: empty.clone(),
            impostors: empty.clone(),
            retest: empty.clone(),
            cluster_draws: empty,
            overlay: gpu.storage_buffer("the overlay", dynamic.overlay_bytes())?,
            overlay_images: gpu.device_buffer(dynamic.image_bytes())?,
            visible_capacity: 0,
            impostor_capacity: 0,
            caster_capacity: 0,
            sizes: ListSizes::default(),
        })
    }

    /// Replaces each list whose size has changed, and says whether any has. None holds anything between frames.
    pub(super) fn fit(&mut self, gpu: &Gpu, sizes: ListSizes) -> Result<bool> {
        if sizes == self.sizes {
            return Ok(false);
        }
        let lists = [
            (&mut self.visible, "the list of visible clusters"),
            (&mut self.raster_queues, "the rasterisers' queues"),
            (&mut self.impostors, "the list of impostors"),
            (&mut self.retest, "the list of what may be hidden"),
            (&mut self.cluster_draws, "the list of shadow casters"),
        ];
        for ((list, what), bytes) in lists.into_iter().zip(sizes.bytes()) {
            if list.size() != bytes {
                *list = gpu.storage_buffer(what, bytes)?;
                poison(gpu, &[list], &[])?;
            }
        }
        self.visible_capacity = sizes.visible as u32;
        self.impostor_capacity = sizes.figures as u32;
        self.caster_capacity = sizes.casters as u32;
        self.sizes = sizes;
        Ok(true)
    }

    /// The frame's changes, which are scattered before any cluster draw is listed.
    pub(crate) fn uploads(&self) -> &Buffer {
        &self.cluster_draws
    }

    /// The triangles that culling leaves for the hardware, which are drawn before any shadow draw is listed.
    pub(super) fn culled_triangles(&self) -> Buffer {
        let draw = size_of::<ClusterDraw>() as u64;
        let start = draw << TRANSPARENT_DRAW_BITS;
        self.cluster_draws.clone().slice(start..start + draw * u64::from(self.caster_capacity))
    }

    /// The receiver mask, which is marked once the raster queues have been drawn.
    pub(crate) fn receivers(&self) -> Buffer {
        self.raster_queues.clone().slice(..RECEIVER_BYTES)
    }

    /// The figures that may cast shadows, which are queued once occlusion culling is over.
    pub(super) fn caster_queue(&self) -> &Buffer {
        &self.retest
    }

    pub(crate) fn indirect_command(&self, command: Indirect) -> Buffer {
        let start = command as u64 * INDIRECT_COMMAND_BYTES;
        self.indirect_commands.clone().slice(start..start + INDIRECT_COMMAND_BYTES)
    }
}
