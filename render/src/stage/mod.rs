//! Everything that the passes read and write, and the descriptor sets that bind it.

mod lists;
mod targets;

use std::sync::Arc;

use vulkano::descriptor_set::DescriptorSet;

pub(crate) use lists::{COUNTERS, Lists};
pub(crate) use targets::{HARDWARE_FORMATS, PICTURE_FORMAT, Targets};

use crate::content::{Content, Resident, Shapes, Spare};
use crate::effects::Effects;
use crate::error::Result;
use crate::gpu::{Bindings, Bytes, Gpu, Memory, Picture, Resource};
use crate::shared::{Binding, Numbered};
use crate::stream::{PAGE_BITS, Stream};

/// The host fills one frame while the device draws the other.
pub(crate) const FRAMES_IN_FLIGHT: usize = 2;

/// How much room a stage has, and where.
#[derive(Clone, Copy)]
pub(crate) struct Room {
    pub(crate) figures: usize,
    pub(crate) stream_memory: Memory,
    pub(crate) page_bits: u32,
    pub(crate) max_visible: u64,
    pub(crate) max_casters: u64,
    pub(crate) spare: Spare,
}

impl Room {
    pub(crate) fn for_crowd(gpu: &Gpu, figures: usize) -> Self {
        // A billion triangles a frame, and 160 MB of lists.
        let max_visible = 1 << 23;
        Self {
            figures,
            stream_memory: Stream::best_memory(gpu, figures),
            page_bits: PAGE_BITS,
            max_visible,
            max_casters: 1 << 21,
            spare: Spare::default(),
        }
    }
}

pub(crate) struct Stage {
    pub(crate) effects: Effects,
    pub(crate) content: Resident,
    /// Only if rays are traced.
    pub(crate) shapes: Option<Shapes>,
    pub(crate) lists: Lists,
    pub(crate) targets: Targets,
    /// One for each frame in flight, as are `sets`.
    pub(crate) streams: Vec<Stream>,
    pub(crate) sets: Vec<Arc<DescriptorSet>>,
}

impl Stage {
    pub(crate) fn new(
        gpu: &Gpu,
        bindings: &Bindings,
        content: Content,
        room: Room,
        size: [u32; 2],
        effects: Effects,
    ) -> Result<Self> {
        let stream = |_| Stream::new(gpu, room.figures, room.stream_memory, room.page_bits);
        let streams = (0..FRAMES_IN_FLIGHT).map(stream).collect::<Result<_>>()?;
        let budget = effects.ray_budget.min(room.figures as u32);
        let shapes = effects.traces(gpu).then(|| Shapes::new(gpu, content, budget)).transpose()?;
        let content = Resident::new(gpu, content, room.spare)?;
        let lists = Lists::new(gpu, &content.catalogue, room)?;
        let targets = Targets::new(gpu, size, &effects, &content.catalogue)?;
        let mut stage =
            Self { effects, content, shapes, lists, targets, streams, sets: Vec::new() };
        stage.bind(bindings)?;
        Ok(stage)
    }

    /// The device must be idle.
    pub(crate) fn resize(&mut self, gpu: &Gpu, bindings: &Bindings, size: [u32; 2]) -> Result<()> {
        self.targets = Targets::new(gpu, size, &self.effects, &self.content.catalogue)?;
        self.bind(bindings)
    }

    /// The device memory that it holds.
    pub(crate) fn bytes(&self) -> u64 {
        use Binding::{BloomSampled, Page0, Page1, Page2, Page3, ResolvedSampled};
        let views = [Page0, Page1, Page2, Page3, ResolvedSampled, BloomSampled];
        let owners = Binding::ALL.iter().filter(|binding| !views.contains(binding));
        let bound = owners.filter_map(|&binding| self.resource(binding, 0));
        bound.map(|resource| resource.bytes()).chain(self.streams.iter().map(Stream::bytes)).sum()
    }

    fn bind(&mut self, bindings: &Bindings) -> Result<()> {
        let set = |slot| bindings.set(|binding| self.resource(binding, slot));
        self.sets = (0..FRAMES_IN_FLIGHT).map(set).collect::<Result<_>>()?;
        Ok(())
    }

    fn resource(&self, binding: Binding, slot: usize) -> Option<Resource> {
        let Self { content, lists, targets, .. } = self;
        let (stream, shapes) = (&self.streams[slot], self.shapes.as_ref());
        let buffer = |buffer: &Bytes| Resource::Buffer(buffer.clone());
        let image = |image: &Picture| Resource::Image(Arc::clone(image));
        Some(match binding {
            Binding::Frame => buffer(&lists.frame),
            Binding::Page0 | Binding::Page1 | Binding::Page2 | Binding::Page3 => {
                Resource::Buffer(stream.page(binding as u64 - Binding::Page0 as u64))
            }
            Binding::Kinds => buffer(&content.kinds),
            Binding::Models => buffer(&content.models),
            Binding::Levels => buffer(&content.levels),
            Binding::Clusters => buffer(&content.clusters),
            Binding::Vertices => buffer(&content.vertices),
            Binding::Triangles => buffer(&content.triangles),
            Binding::Materials => buffer(&content.materials),
            Binding::Clips => buffer(&content.clips),
            Binding::Bounds => buffer(&content.bounds),
            Binding::Matrices => buffer(&content.matrices),
            Binding::Props => buffer(&content.props),
            Binding::Cells => buffer(&content.cells),
            Binding::Elevations => buffer(&content.elevations),
            Binding::Textures => image(&content.textures),
            Binding::LinearTextures => image(&content.linear_textures),
            Binding::CloudNoise => image(&content.cloud_noise),
            Binding::TextureSampler => Resource::Sampler(Arc::clone(&content.texture_sampler)),
            Binding::AtlasAlbedo => image(&content.atlas_albedo),
            Binding::AtlasNormal => image(&content.atlas_normal),
            Binding::ClampSampler => Resource::Sampler(Arc::clone(&content.clamp_sampler)),
            Binding::Counters => buffer(&lists.counters),
            Binding::Commands => buffer(&lists.commands),
            Binding::Visible => buffer(&lists.visible),
            Binding::Routes => buffer(&lists.routes),
            Binding::Impostors => buffer(&lists.impostors),
            Binding::Visibility => buffer(&targets.visibility),
            Binding::HardwareIds => image(&targets.hardware_ids),
            Binding::HardwareDepth => image(&targets.hardware_depth),
            Binding::Pyramid => buffer(&targets.pyramid),
            Binding::Waiting => buffer(&lists.waiting),
            Binding::Lights => buffer(&content.lights),
            Binding::Tiles => buffer(&targets.tiles),
            Binding::Strokes => buffer(&lists.strokes),
            Binding::SceneryMaps => buffer(&targets.maps.scenery),
            Binding::CrowdMaps => buffer(&targets.maps.crowd),
            Binding::Glass => buffer(&targets.glass),
            Binding::Depth => image(&targets.depth),
            Binding::Normal => image(&targets.normal),
            Binding::Albedo => image(&targets.albedo),
            Binding::Motion => image(&targets.motion),
            Binding::Openness => image(&targets.openness),
            Binding::Haze => image(&targets.haze),
            Binding::Lit => image(&targets.lit),
            Binding::Reflection => image(&targets.reflection),
            Binding::Resolved | Binding::ResolvedSampled => image(&targets.resolved[slot]),
            Binding::History => {
                image(&targets.resolved[(slot + FRAMES_IN_FLIGHT - 1) % FRAMES_IN_FLIGHT])
            }
            Binding::Bloom | Binding::BloomSampled => image(&targets.bloom),
            Binding::Picture => image(&targets.picture),
            Binding::Overlay => buffer(&lists.overlay),
            Binding::Glyphs => buffer(&lists.glyphs),
            Binding::RayScenery => Resource::Structure(Arc::clone(&shapes?.scenery)),
            Binding::RayCrowd => Resource::Structure(Arc::clone(&shapes?.crowd.structure)),
            Binding::RayInstances => buffer(&shapes?.instances),
            Binding::RayShapes => buffer(&shapes?.addresses),
            Binding::RayRings => buffer(&shapes?.rings),
        })
    }
}
