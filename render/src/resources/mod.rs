//! Everything that the passes read and write, and the descriptor sets that bind it.

mod ground_maps;
mod lists;
mod stream;
mod targets;

use ae3d_data::Light;
use ae3d_gpu::{
    Buffer, DescriptorSets, Gpu, MemoryLocation, PipelineRegistry, Resource, Result, ShaderEnum,
    Texture,
};

pub(crate) use ground_maps::GroundMaps;
pub(crate) use lists::{COUNTERS, ListSizes, WorkLists};
pub(crate) use stream::InstanceStream;
use stream::PAGE_BITS;
pub(crate) use targets::{
    DEPTH_FORMAT, ID_FORMAT, PICTURE_FORMAT, RenderTargets, ShadowMapSizes, mip_size,
};

use crate::content::Content;
use crate::effects::Effects;
use crate::layout::Binding;
use crate::memory_plan::{MemoryPlan, PictureNeeds};
use crate::renderer::RendererOptions;

/// The host fills one frame while the device draws the other.
pub(crate) const FRAMES_IN_FLIGHT: usize = 2;

/// The bindings whose memory is counted elsewhere: as another binding's, or as a stream's.
const ALIASES: [Binding; 12] = [
    Binding::Page0,
    Binding::Page1,
    Binding::Page2,
    Binding::Page3,
    Binding::Uploads,
    Binding::Receivers,
    Binding::CulledTriangles,
    Binding::CasterQueue,
    Binding::ResolvedSampled,
    Binding::BloomSampled,
    Binding::MudSampled,
    Binding::DustSampled,
];

/// How the memory is spent, and where the streams are.
#[derive(Clone, Copy)]
pub(crate) struct ResourceLimits {
    pub(crate) stream_memory: MemoryLocation,
    pub(crate) page_bits: u32,
    pub(crate) plan: MemoryPlan,
}

impl ResourceLimits {
    pub(crate) fn new(gpu: &Gpu, figures: usize, plan: MemoryPlan) -> Self {
        Self {
            stream_memory: InstanceStream::best_memory(gpu.description(), figures),
            page_bits: PAGE_BITS,
            plan,
        }
    }
}

/// The buffers and images of a renderer.
pub(crate) struct GpuResources {
    pub(crate) effects: Effects,
    pub(crate) limits: ResourceLimits,
    pub(crate) content: Content,
    pub(crate) lists: WorkLists,
    pub(crate) targets: RenderTargets,
    pub(crate) ground_maps: GroundMaps,
    /// A stream for each frame in flight.
    pub(crate) streams: Vec<InstanceStream>,
    /// The pipelines' descriptor sets, for each frame in flight. They keep alive what that frame was drawn with.
    descriptor_sets: [Option<DescriptorSets>; FRAMES_IN_FLIGHT],
    /// Whether each lacks a resource that has been replaced.
    are_stale: [bool; FRAMES_IN_FLIGHT],
}

impl GpuResources {
    pub(crate) fn new(
        gpu: &Gpu,
        options: &RendererOptions,
        limits: ResourceLimits,
        lights: &[Light],
    ) -> Result<Self> {
        let content = Content::new(gpu, options, limits.plan, lights)?;
        let lights = content.host_tables.lights.len();
        let mut resources = Self {
            effects: options.effects,
            limits,
            lists: WorkLists::new(gpu, options.dynamic)?,
            targets: RenderTargets::new(gpu, options.size, &options.effects, lights, &limits.plan)?,
            ground_maps: GroundMaps::new(gpu, options.soft_ground, &limits.plan)?,
            content,
            streams: Vec::new(),
            descriptor_sets: Default::default(),
            are_stale: [true; FRAMES_IN_FLIGHT],
        };
        resources.make_streams(gpu, options.figures)?;
        Ok(resources)
    }

    /// Makes streams of another capacity. The device must be idle.
    pub(crate) fn make_streams(&mut self, gpu: &Gpu, figures: usize) -> Result<()> {
        let ResourceLimits { stream_memory, page_bits, .. } = self.limits;
        let stream = |_| InstanceStream::new(gpu, figures, stream_memory, page_bits);
        self.drop_descriptor_sets();
        self.streams.clear();
        self.streams = (0..FRAMES_IN_FLIGHT).map(stream).collect::<Result<_>>()?;
        Ok(())
    }

    /// Remakes the render targets, within so many bytes if it can. The device must be idle.
    pub(crate) fn resize(&mut self, gpu: &Gpu, size: [u32; 2], bytes: u64) -> Result<()> {
        let needs = self.picture_needs(size);
        self.limits.plan = self.limits.plan.for_picture(&needs, bytes);
        self.drop_descriptor_sets();
        // The least targets stand in, so that the old are freed before the new are made.
        for size in [[1; 2], size] {
            self.targets =
                RenderTargets::new(gpu, size, &self.effects, needs.lights, &self.limits.plan)?;
        }
        Ok(())
    }

    /// About what the targets and the shadow maps take.
    pub(crate) fn picture_bytes(&self) -> u64 {
        self.limits.plan.picture_bytes(&self.picture_needs(self.targets.output_size)).iter().sum()
    }

    fn picture_needs(&self, size: [u32; 2]) -> PictureNeeds {
        let tables = &self.content.host_tables;
        let lights = tables.lights.len();
        PictureNeeds { size, effects: self.effects, counts: tables.counts, lights }
    }

    /// Fits the lists and the targets to the content, and binds it all for a frame that is not in flight.
    pub(crate) fn prepare(
        &mut self,
        gpu: &Gpu,
        pipelines: &PipelineRegistry,
        index: usize,
    ) -> Result<()> {
        let counts = self.content.host_tables.counts;
        let sizes = ListSizes::new(&counts, self.streams[0].capacity(), &self.limits.plan);
        let mut has_moved = self.content.take_moved();
        has_moved |= self.lists.fit(gpu, sizes)?;
        has_moved |= counts.has_transparency && self.targets.fit_transparency(gpu)?;
        if has_moved {
            self.are_stale = [true; FRAMES_IN_FLIGHT];
        }

        if std::mem::take(&mut self.are_stale[index]) {
            let resource = |number: u32| self.resource(Binding::ALL[number as usize], index);
            self.descriptor_sets[index] = Some(pipelines.descriptor_sets(resource)?);
        }
        Ok(())
    }

    pub(crate) fn descriptor_sets(&self, index: usize) -> &DescriptorSets {
        self.descriptor_sets[index].as_ref().expect("a frame is prepared before it is recorded")
    }

    fn drop_descriptor_sets(&mut self) {
        self.descriptor_sets = Default::default();
        self.are_stale = [true; FRAMES_IN_FLIGHT];
    }

    /// The device memory that it holds.
    pub(crate) fn bytes(&self) -> u64 {
        let owners = Binding::ALL.iter().filter(|binding| !ALIASES.contains(binding));
        let bound = owners.filter_map(|&binding| self.resource(binding, 0));
        let bound_bytes: u64 = bound.map(|resource| resource.bytes()).sum();
        let stream_bytes: u64 = self.streams.iter().map(InstanceStream::bytes).sum();
        bound_bytes + stream_bytes + self.content.blas_bytes()
    }

    /// The resource at a binding, for one of the frames in flight. Those for rays may be absent.
    fn resource(&self, binding: Binding, in_flight_index: usize) -> Option<Resource> {
        let Self { content, lists, targets, ground_maps, .. } = self;
        let stream = &self.streams[in_flight_index];
        let rays = content.rays.as_ref();
        let tables = &content.tables;
        let buffer = |buffer: &Buffer| Resource::Buffer(buffer.clone());
        let image = |image: &Texture| Resource::Texture(image.clone());
        Some(match binding {
            Binding::FrameConstants => buffer(&lists.frame_constants),
            Binding::Page0 | Binding::Page1 | Binding::Page2 | Binding::Page3 => {
                Resource::Buffer(stream.page(binding as u64 - Binding::Page0 as u64))
            }
            Binding::Kinds => buffer(tables.kinds.buffer()),
            Binding::Models => buffer(tables.models.buffer()),
            Binding::Lods => buffer(tables.lods.buffer()),
            Binding::Clusters => buffer(tables.clusters.buffer()),
            Binding::Vertices => buffer(tables.vertices.buffer()),
            Binding::GridVertices => buffer(tables.grid_vertices.buffer()),
            Binding::Triangles => buffer(tables.triangles.buffer()),
            Binding::Materials => buffer(tables.materials.buffer()),
            Binding::Clips => buffer(tables.clips.buffer()),
            Binding::Bounds => buffer(tables.bounds.buffer()),
            Binding::Matrices => buffer(tables.matrices.buffer()),
            Binding::Props => buffer(tables.props.buffer()),
            Binding::Varieties => buffer(tables.varieties.buffer()),
            Binding::Sprites => buffer(tables.sprites.buffer()),
            Binding::Textures0
            | Binding::Textures1
            | Binding::Textures2
            | Binding::Textures3
            | Binding::Textures4
            | Binding::LinearTextures0
            | Binding::LinearTextures1
            | Binding::LinearTextures2
            | Binding::LinearTextures3
            | Binding::LinearTextures4 => {
                image(content.textures.array(binding as usize - Binding::Textures0 as usize))
            }
            Binding::CloudNoise => image(&content.cloud_noise),
            Binding::TextureSampler => Resource::Sampler(content.texture_sampler.clone()),
            Binding::ClampSampler => Resource::Sampler(content.clamp_sampler.clone()),
            Binding::Counters => buffer(&lists.counters),
            Binding::IndirectCommands => buffer(&lists.indirect_commands),
            Binding::Visible => buffer(&lists.visible),
            Binding::RasterQueues => buffer(&lists.raster_queues),
            Binding::Receivers => Resource::Buffer(lists.receivers()),
            Binding::CulledTriangles => Resource::Buffer(lists.culled_triangles()),
            Binding::Impostors => buffer(&lists.impostors),
            Binding::Visibility => buffer(&targets.visibility),
            Binding::HardwareIds => image(&targets.hardware_ids),
            Binding::HardwareDepth => image(&targets.hardware_depth),
            Binding::HiZ => buffer(&targets.hi_z),
            Binding::Retest => buffer(&lists.retest),
            Binding::CasterQueue => buffer(lists.caster_queue()),
            Binding::Lights => buffer(tables.lights.buffer()),
            Binding::LightTiles => buffer(&targets.light_tiles),
            Binding::ClusterDraws => buffer(&lists.cluster_draws),
            Binding::Uploads => buffer(lists.uploads()),
            Binding::SceneryMaps => buffer(&targets.shadow_maps.scenery),
            Binding::CrowdMaps => buffer(&targets.shadow_maps.crowd),
            Binding::Roofs => buffer(&ground_maps.roofs),
            Binding::Footfalls => buffer(&ground_maps.footfalls),
            Binding::Mud | Binding::MudSampled => image(&ground_maps.mud),
            Binding::Dust | Binding::DustSampled => image(&ground_maps.dust),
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
            Binding::OverlayImages => buffer(&lists.overlay_images),
            Binding::SceneryTlas => {
                Resource::AccelerationStructure(rays?.scenery.structure.clone())
            }
            Binding::CrowdTlas => Resource::AccelerationStructure(rays?.crowd.structure.clone()),
            Binding::RayInstances => buffer(&rays?.instances),
            Binding::BlasAddresses => buffer(tables.blas_addresses.buffer()),
            Binding::RayRings => buffer(&rays?.rings),
        })
    }
}

/// Under validation, fills new memory with NaNs, so that reading it before it is written always shows.
fn poison(gpu: &Gpu, buffers: &[&Buffer], images: &[Texture]) -> Result<()> {
    if !gpu.validates() {
        return Ok(());
    }
    gpu.run_now(|commands| {
        buffers.iter().for_each(|buffer| commands.fill(buffer, u32::MAX));
        images.iter().for_each(|image| commands.clear_texture(image, f32::NAN));
    })
}
