//! Everything that the passes read and write, and the descriptor sets that bind it.

mod lists;
mod stream;
mod targets;

use ae3d_gpu::{
    Buffer, DescriptorSets, Gpu, MemoryLocation, PipelineRegistry, Resource, Result, ShaderEnum,
    Texture,
};

pub(crate) use lists::{COUNTERS, WorkLists};
use stream::{InstanceStream, PAGE_BITS};
pub(crate) use targets::{DEPTH_FORMAT, ID_FORMAT, PICTURE_FORMAT, RenderTargets, mip_size};

use crate::content::{Content, DeviceContent, DynamicCapacity, RayStructures};
use crate::effects::Effects;
use crate::layout::Binding;

/// The host fills one frame while the device draws the other.
pub(crate) const FRAMES_IN_FLIGHT: usize = 2;

/// The bindings whose memory is counted elsewhere: as another binding's, or as a stream's.
const ALIASES: [Binding; 9] = [
    Binding::Page0,
    Binding::Page1,
    Binding::Page2,
    Binding::Page3,
    Binding::Uploads,
    Binding::Receivers,
    Binding::CasterQueue,
    Binding::ResolvedSampled,
    Binding::BloomSampled,
];

/// The capacities of the streams and the lists, and the memory that the streams are in.
#[derive(Clone, Copy)]
pub(crate) struct ResourceLimits {
    pub(crate) figures: usize,
    pub(crate) stream_memory: MemoryLocation,
    pub(crate) page_bits: u32,
    /// The most visible clusters in a frame.
    pub(crate) max_visible: u64,
    /// The most cluster draws into a frame's shadow maps.
    pub(crate) max_casters: u64,
    pub(crate) dynamic: DynamicCapacity,
}

impl ResourceLimits {
    pub(crate) fn for_crowd(gpu: &Gpu, figures: usize) -> Self {
        Self {
            figures,
            stream_memory: InstanceStream::best_memory(gpu, figures),
            page_bits: PAGE_BITS,
            // A billion triangles a frame, and 160 MB of lists.
            max_visible: 1 << 23,
            max_casters: 1 << 21,
            dynamic: DynamicCapacity::default(),
        }
    }
}

/// The buffers and images of a renderer.
pub(crate) struct GpuResources {
    pub(crate) effects: Effects,
    pub(crate) content: DeviceContent,
    /// None unless rays are traced.
    pub(crate) ray_structures: Option<RayStructures>,
    pub(crate) lists: WorkLists,
    pub(crate) targets: RenderTargets,
    /// A stream for each frame in flight.
    pub(crate) streams: Vec<InstanceStream>,
    /// The pipelines' descriptor sets, for each frame in flight.
    pub(crate) descriptor_sets: Vec<DescriptorSets>,
}

impl GpuResources {
    pub(crate) fn new(
        gpu: &Gpu,
        pipelines: &PipelineRegistry,
        content: Content,
        limits: ResourceLimits,
        size: [u32; 2],
        effects: Effects,
    ) -> Result<Self> {
        let stream =
            |_| InstanceStream::new(gpu, limits.figures, limits.stream_memory, limits.page_bits);
        let streams = (0..FRAMES_IN_FLIGHT).map(stream).collect::<Result<_>>()?;
        let mut ray_structures = None;
        if effects.traces(gpu) {
            let budget = effects.ray_budget.min(limits.figures as u32);
            ray_structures = Some(RayStructures::new(gpu, content, budget)?);
        }
        let content = DeviceContent::new(gpu, content, limits.dynamic)?;

        let mut resources = Self {
            effects,
            ray_structures,
            lists: WorkLists::new(gpu, &content.host_tables, limits)?,
            targets: RenderTargets::new(gpu, size, &effects, &content.host_tables)?,
            content,
            streams,
            descriptor_sets: Vec::new(),
        };
        resources.write_descriptor_sets(pipelines)?;
        Ok(resources)
    }

    /// Remakes the render targets. The device must be idle.
    pub(crate) fn resize(
        &mut self,
        gpu: &Gpu,
        pipelines: &PipelineRegistry,
        size: [u32; 2],
    ) -> Result<()> {
        self.targets = RenderTargets::new(gpu, size, &self.effects, &self.content.host_tables)?;
        self.write_descriptor_sets(pipelines)
    }

    /// The device memory that it holds.
    pub(crate) fn bytes(&self) -> u64 {
        let owners = Binding::ALL.iter().filter(|binding| !ALIASES.contains(binding));
        let bound = owners.filter_map(|&binding| self.resource(binding, 0));
        let bound_bytes: u64 = bound.map(|resource| resource.bytes()).sum();
        let stream_bytes: u64 = self.streams.iter().map(InstanceStream::bytes).sum();
        bound_bytes + stream_bytes
    }

    fn write_descriptor_sets(&mut self, pipelines: &PipelineRegistry) -> Result<()> {
        let mut sets = Vec::new();
        for index in 0..FRAMES_IN_FLIGHT {
            let resource = |number: u32| self.resource(Binding::ALL[number as usize], index);
            sets.push(pipelines.descriptor_sets(resource)?);
        }
        self.descriptor_sets = sets;
        Ok(())
    }

    /// The resource at a binding, for one of the frames in flight. Those for rays may be absent.
    fn resource(&self, binding: Binding, in_flight_index: usize) -> Option<Resource> {
        let Self { content, lists, targets, .. } = self;
        let stream = &self.streams[in_flight_index];
        let rays = self.ray_structures.as_ref();
        let buffer = |buffer: &Buffer| Resource::Buffer(buffer.clone());
        let image = |image: &Texture| Resource::Texture(image.clone());
        Some(match binding {
            Binding::FrameConstants => buffer(&lists.frame_constants),
            Binding::Page0 | Binding::Page1 | Binding::Page2 | Binding::Page3 => {
                Resource::Buffer(stream.page(binding as u64 - Binding::Page0 as u64))
            }
            Binding::Kinds => buffer(&content.kinds),
            Binding::Models => buffer(&content.models),
            Binding::Lods => buffer(&content.lods),
            Binding::Clusters => buffer(&content.clusters),
            Binding::Vertices => buffer(&content.vertices),
            Binding::GridVertices => buffer(&content.grid_vertices),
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
            Binding::TextureSampler => Resource::Sampler(content.texture_sampler.clone()),
            Binding::AtlasAlbedo => image(&content.atlas_albedo),
            Binding::AtlasNormal => image(&content.atlas_normal),
            Binding::ClampSampler => Resource::Sampler(content.clamp_sampler.clone()),
            Binding::Counters => buffer(&lists.counters),
            Binding::IndirectCommands => buffer(&lists.indirect_commands),
            Binding::Visible => buffer(&lists.visible),
            Binding::RasterQueues => buffer(&lists.raster_queues),
            Binding::Receivers => Resource::Buffer(lists.receivers()),
            Binding::Impostors => buffer(&lists.impostors),
            Binding::Visibility => buffer(&targets.visibility),
            Binding::HardwareIds => image(&targets.hardware_ids),
            Binding::HardwareDepth => image(&targets.hardware_depth),
            Binding::HiZ => buffer(&targets.hi_z),
            Binding::Retest => buffer(&lists.retest),
            Binding::CasterQueue => buffer(lists.caster_queue()),
            Binding::Lights => buffer(&content.lights),
            Binding::LightTiles => buffer(&targets.light_tiles),
            Binding::ClusterDraws => buffer(&lists.cluster_draws),
            Binding::Uploads => buffer(lists.uploads()),
            Binding::SceneryMaps => buffer(&targets.shadow_maps.scenery),
            Binding::CrowdMaps => buffer(&targets.shadow_maps.crowd),
            Binding::TransparentLayers => buffer(&targets.transparent_layers),
            Binding::Depth => image(&targets.depth),
            Binding::Normal => image(&targets.normal),
            Binding::Albedo => image(&targets.albedo),
            Binding::Motion => image(&targets.motion),
            Binding::LightVisibility => image(&targets.light_visibility),
            Binding::Haze => image(&targets.haze),
            Binding::Lit => image(&targets.lit),
            Binding::Reflection => image(&targets.reflection),
            Binding::Resolved | Binding::ResolvedSampled => {
                image(&targets.resolved[in_flight_index])
            }
            Binding::History => image(targets.history(in_flight_index)),
            Binding::Bloom | Binding::BloomSampled => image(&targets.bloom),
            Binding::Picture => image(&targets.picture),
            Binding::Overlay => buffer(&lists.overlay),
            Binding::Glyphs => buffer(&lists.glyphs),
            Binding::SceneryTlas => {
                Resource::AccelerationStructure(rays?.scenery.structure.clone())
            }
            Binding::CrowdTlas => Resource::AccelerationStructure(rays?.crowd.structure.clone()),
            Binding::RayInstances => buffer(&rays?.instances),
            Binding::BlasAddresses => buffer(&rays?.blas_addresses),
            Binding::RayRings => buffer(&rays?.rings),
        })
    }
}
