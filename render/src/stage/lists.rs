//! What the passes of one frame hand to each other, whatever the size of the picture.

use super::Room;
use crate::content::Catalogue;
use crate::error::Result;
use crate::gpu::{Bytes, Gpu};
use crate::parcel::Parcel;
use crate::shared::{
    CASCADE_TILES, CASCADES, CUBE_TILES, Command, Counter, Frame, GLYPHS_SIDE, Numbered,
    OverlayRecord, PANE_BITS, SHADOW_LAMPS, Stroke,
};

pub(crate) const COUNTERS: usize = Counter::ALL.len();
const COMMAND_BYTES: u64 = 16;
/// Room for this many strokes of shadow for each cluster that could be seen, within limits.
/// The scenery is listed first, so it is the crush of an impossible crowd that goes short.
const CASTERS_PER_CLUSTER: u64 = 16;
const LEAST_CASTERS: u64 = 1 << 16;
const RECEIVER_BYTES: u64 =
    4 * (CASCADES * CASCADE_TILES.pow(2) + 6 * SHADOW_LAMPS * CUBE_TILES.pow(2)) as u64;

pub(crate) struct Lists {
    pub(crate) frame: Bytes,
    pub(crate) counters: Bytes,
    pub(super) commands: Bytes,
    pub(crate) visible: Bytes,
    pub(super) routes: Bytes,
    pub(crate) impostors: Bytes,
    pub(super) waiting: Bytes,
    pub(crate) strokes: Bytes,
    pub(crate) overlay: Bytes,
    pub(crate) glyphs: Bytes,
    pub(crate) visible_capacity: u32,
    pub(crate) impostor_capacity: u32,
    pub(crate) caster_capacity: u32,
}

impl Lists {
    pub(super) fn new(gpu: &Gpu, catalogue: &Catalogue, room: Room) -> Result<Self> {
        let figures = room.figures as u64;
        let clusters = catalogue.scenery_clusters + figures * catalogue.figure_clusters;
        let visible = clusters.min(room.max_visible);
        let casters = (clusters * CASTERS_PER_CLUSTER).max(LEAST_CASTERS).min(room.max_casters);
        let strokes = (casters + (1 << PANE_BITS)) * size_of::<Stroke>() as u64;
        // A frame's changes pass through it first.
        let strokes = strokes.max(Parcel::table_bytes(room.spare).iter().sum());
        let waiting = (figures + u64::from(catalogue.props) + visible).max(casters);
        let overlay = u64::from(room.spare.overlay_vertices);
        Ok(Self {
            frame: gpu.device_buffer(size_of::<Frame>() as u64)?,
            counters: gpu.device_buffer(size_of::<[u32; COUNTERS]>() as u64)?,
            commands: gpu.device_buffer(Command::ALL.len() as u64 * COMMAND_BYTES)?,
            visible: gpu.storage("the list of visible clusters", visible * 8)?,
            routes: gpu.storage("the list of routes", (visible * 3 * 4).max(RECEIVER_BYTES))?,
            impostors: gpu.storage("the list of impostors", figures * 4)?,
            waiting: gpu.storage("the list of what may be hidden", waiting * 4)?,
            strokes: gpu.storage("the list of shadow casters", strokes)?,
            overlay: gpu.storage("the overlay", overlay * size_of::<OverlayRecord>() as u64)?,
            glyphs: gpu.device_buffer(overlay.min(1) * u64::from(GLYPHS_SIDE.pow(2)))?,
            visible_capacity: visible as u32,
            impostor_capacity: figures as u32,
            caster_capacity: casters as u32,
        })
    }

    /// The part of the routes that is used again, as `shaders/receivers.wgsl` says.
    pub(crate) fn receivers(&self) -> Bytes {
        self.routes.clone().slice(..RECEIVER_BYTES)
    }

    pub(crate) fn command(&self, command: Command) -> Bytes {
        let start = command as u64 * COMMAND_BYTES;
        self.commands.clone().slice(start..start + COMMAND_BYTES)
    }
}
