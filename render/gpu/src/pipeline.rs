//! Pipelines. Set 0 holds the uniform buffers of them all, and set 1 only what one pipeline's shaders use.

use std::sync::{Arc, OnceLock};
use std::thread;

use parking_lot::Mutex;
use vulkano::descriptor_set::allocator::{
    StandardDescriptorSetAllocator, StandardDescriptorSetAllocatorCreateInfo,
};
use vulkano::descriptor_set::layout::{DescriptorSetLayout, DescriptorSetLayoutCreateInfo};
use vulkano::device::Device;
use vulkano::format::Format;
use vulkano::pipeline::cache::{PipelineCache, PipelineCacheCreateInfo};
use vulkano::pipeline::compute::ComputePipelineCreateInfo;
use vulkano::pipeline::graphics::GraphicsPipelineCreateInfo;
use vulkano::pipeline::graphics::color_blend::{
    AttachmentBlend, BlendFactor, ColorBlendAttachmentState, ColorBlendState,
};
use vulkano::pipeline::graphics::depth_stencil::{CompareOp, DepthState, DepthStencilState};
use vulkano::pipeline::graphics::rasterization::{CullMode, RasterizationState};
use vulkano::pipeline::graphics::subpass::PipelineRenderingCreateInfo;
use vulkano::pipeline::layout::{PipelineLayoutCreateInfo, PushConstantRange};
use vulkano::pipeline::{self as vk, DynamicState, PipelineLayout};
use vulkano::shader::ShaderStages;

use crate::descriptors::{layout_bindings, uniform_bindings, write_set};
use crate::error::{ErrorContext, Result};
use crate::{BindingKind, DescriptorSets, Gpu, Resource, ShaderEntryPoint};

/// The sets that a pipeline's descriptor pool holds. The allocator adds pools as it needs them.
const SETS_PER_POOL: usize = 4;
/// Set 0 stays bound from one pipeline to the next only if their layouts have the same push constants.
const PUSH_CONSTANTS: PushConstantRange =
    PushConstantRange { stages: ShaderStages::COMPUTE, offset: 0, size: 16 };

/// Something that [`PipelineRegistry::build`] makes.
pub(crate) struct Deferred<T>(Arc<OnceLock<T>>);

impl<T> Deferred<T> {
    pub(crate) fn get(&self) -> &T {
        self.0.get().expect("pipelines are built before they are used")
    }
}

type PipelineBuild = Box<dyn FnOnce(&Arc<Device>, Arc<PipelineCache>) -> Result<()> + Send + Sync>;

/// A pipeline's layout, and where its descriptor set is found.
pub(crate) struct RegisteredLayout {
    pub(crate) raw: Arc<PipelineLayout>,
    /// The index among [`DescriptorSets`]. A pipeline that binds nothing has none.
    pub(crate) set_index: Option<usize>,
    pub(crate) uses_uniforms: bool,
    /// The name of its first shader, for errors.
    pub(crate) name: &'static str,
}

/// A compute pipeline.
pub struct ComputePipeline {
    pub(crate) raw: Deferred<Arc<vk::ComputePipeline>>,
    pub(crate) layout: RegisteredLayout,
}

/// A graphics pipeline.
pub struct GraphicsPipeline {
    pub(crate) raw: Deferred<Arc<vk::GraphicsPipeline>>,
    pub(crate) layout: RegisteredLayout,
}

/// A maker of pipelines that keeps their layouts, so as to write descriptor sets for them all. None can run until
/// [`Self::build`] has compiled them together.
///
/// Its shaders share one numbering of resources: a binding's number names the same resource in each.
/// Uniform buffers are in `@group(0)`, which is bound once, and all else is in `@group(1)`. Binding a uniform
/// buffer again would let Mesa 22's lavapipe compile the next shader afresh for its values, in every frame.
pub struct PipelineRegistry {
    pub(crate) gpu: Gpu,
    /// The uniforms' layout, and then each pipeline's own.
    set_layouts: Vec<Arc<DescriptorSetLayout>>,
    allocator: Arc<StandardDescriptorSetAllocator>,
    unbuilt: Vec<PipelineBuild>,
}

impl PipelineRegistry {
    /// Makes a registry with no pipelines. `uniforms` are the binding numbers of its uniform buffers.
    pub fn new(gpu: &Gpu, uniforms: &[u32]) -> Result<Self> {
        let mut stages = ShaderStages::COMPUTE | ShaderStages::VERTEX | ShaderStages::FRAGMENT;
        if gpu.supports_rays() {
            stages |= ShaderStages::RAYGEN | ShaderStages::MISS | ShaderStages::CLOSEST_HIT;
        }
        let bindings = uniform_bindings(uniforms, stages);
        let info = DescriptorSetLayoutCreateInfo { bindings, ..Default::default() };
        let layout = DescriptorSetLayout::new(Arc::clone(&gpu.device), info)
            .context("lay out the uniforms")?;

        let info = StandardDescriptorSetAllocatorCreateInfo {
            set_count: SETS_PER_POOL,
            ..Default::default()
        };
        let allocator = StandardDescriptorSetAllocator::new(Arc::clone(&gpu.device), info);
        Ok(Self {
            gpu: gpu.clone(),
            set_layouts: vec![layout],
            allocator: Arc::new(allocator),
            unbuilt: Vec::new(),
        })
    }

    /// Compiles the pipelines on so many threads. It gives the driver's cache of them, which makes this quick when it
    /// comes back as `saved`. That must be empty, or just what was given for the same [`Gpu::identity`].
    pub fn build(&mut self, saved: &[u8], threads: usize) -> Result<Vec<u8>> {
        self.build_with_progress(saved, threads, &|_| {})
    }

    /// The same, telling `progress` the share that has been begun.
    pub fn build_with_progress(
        &mut self,
        saved: &[u8],
        threads: usize,
        progress: &(dyn Fn(f32) + Sync),
    ) -> Result<Vec<u8>> {
        let device = &self.gpu.device;
        let info = PipelineCacheCreateInfo { initial_data: saved.to_vec(), ..Default::default() };
        // SAFETY: the data is this driver's own.
        let cache = unsafe { PipelineCache::new(Arc::clone(device), info) };
        let cache = cache.context("open the pipeline cache")?;

        let count = self.unbuilt.len() as f32;
        let queue = Mutex::new(self.unbuilt.drain(..).enumerate());
        let next = || {
            let (index, build) = queue.lock().next()?;
            progress(index as f32 / count);
            Some(build)
        };
        let work =
            || std::iter::from_fn(next).try_for_each(|build| build(device, Arc::clone(&cache)));
        thread::scope(|scope| {
            // A thread that cannot be started leaves its share to the others.
            let spawn = |_| thread::Builder::new().spawn_scoped(scope, work).ok();
            let helpers: Vec<_> = (1..threads).filter_map(spawn).collect();
            let own = work();
            let join = |it: thread::ScopedJoinHandle<_>| {
                it.join().unwrap_or_else(|it| std::panic::resume_unwind(it))
            };
            helpers.into_iter().try_for_each(join).and(own)
        })?;
        cache.get_data().context("read the pipeline cache")
    }

    pub(crate) fn defer<T: Send + Sync + 'static>(
        &mut self,
        make: impl FnOnce(&Arc<Device>, Arc<PipelineCache>) -> Result<T> + Send + Sync + 'static,
    ) -> Deferred<T> {
        let place = Arc::new(OnceLock::new());
        let deferred = Deferred(Arc::clone(&place));
        self.unbuilt.push(Box::new(move |device, cache| {
            let made = make(device, cache)?;
            place.get_or_init(|| made);
            Ok(())
        }));
        deferred
    }

    /// Writes a descriptor set for each pipeline made so far, with what `resource` gives for each
    /// binding's number. It is an error to run a pipeline for which it leaves a binding empty.
    pub fn descriptor_sets(
        &self,
        resource: impl Fn(u32) -> Option<Resource>,
    ) -> Result<DescriptorSets> {
        let mut sets = Vec::new();
        for layout in &self.set_layouts {
            sets.push(write_set(&self.allocator, layout, &resource)?);
        }
        Ok(DescriptorSets(sets.into()))
    }

    /// Makes a compute pipeline.
    pub fn compute(&mut self, shader: ShaderEntryPoint) -> Result<ComputePipeline> {
        let layout = self.register(&[(ShaderStages::COMPUTE, shader)])?;
        let raw_layout = Arc::clone(&layout.raw);
        let raw = self.defer(move |device, cache| {
            let info = ComputePipelineCreateInfo::stage_layout(shader.load(device)?, raw_layout);
            vk::ComputePipeline::new(Arc::clone(device), Some(cache), info)
                .context("build a compute pipeline")
        });
        Ok(ComputePipeline { raw, layout })
    }

    /// Makes a pipeline that pulls its own vertices and writes one colour attachment. With `depth`
    /// it tests and writes reversed Z. Without, it blends a colour with premultiplied alpha.
    pub fn graphics(
        &mut self,
        vertex: ShaderEntryPoint,
        fragment: ShaderEntryPoint,
        cull_mode: CullMode,
        colour: Format,
        depth: Option<Format>,
    ) -> Result<GraphicsPipeline> {
        let layout =
            self.register(&[(ShaderStages::VERTEX, vertex), (ShaderStages::FRAGMENT, fragment)])?;

        let mut blend = ColorBlendAttachmentState::default();
        let mut depth_stencil_state = None;
        if depth.is_some() {
            let test = DepthState { write_enable: true, compare_op: CompareOp::Greater };
            depth_stencil_state =
                Some(DepthStencilState { depth: Some(test), ..Default::default() });
        } else {
            blend.blend = Some(AttachmentBlend {
                src_color_blend_factor: BlendFactor::One,
                src_alpha_blend_factor: BlendFactor::One,
                ..AttachmentBlend::alpha()
            });
        }
        let attachments = PipelineRenderingCreateInfo {
            color_attachment_formats: vec![Some(colour)],
            depth_attachment_format: depth,
            ..Default::default()
        };

        let info = GraphicsPipelineCreateInfo {
            vertex_input_state: Some(Default::default()),
            input_assembly_state: Some(Default::default()),
            viewport_state: Some(Default::default()),
            rasterization_state: Some(RasterizationState { cull_mode, ..Default::default() }),
            multisample_state: Some(Default::default()),
            depth_stencil_state,
            color_blend_state: Some(ColorBlendState::with_attachment_states(1, blend)),
            dynamic_state: [DynamicState::Viewport, DynamicState::Scissor].into_iter().collect(),
            subpass: Some(attachments.into()),
            ..GraphicsPipelineCreateInfo::layout(Arc::clone(&layout.raw))
        };
        let raw = self.defer(move |device, cache| {
            let stages = [vertex.load(device)?, fragment.load(device)?].into_iter().collect();
            let info = GraphicsPipelineCreateInfo { stages, ..info };
            vk::GraphicsPipeline::new(Arc::clone(device), Some(cache), info)
                .context("build a graphics pipeline")
        });
        Ok(GraphicsPipeline { raw, layout })
    }

    /// Makes the layout for a pipeline of these shaders, and gives it a place among the sets.
    pub(crate) fn register(
        &mut self,
        shaders: &[(ShaderStages, ShaderEntryPoint)],
    ) -> Result<RegisteredLayout> {
        let action = "lay out the bindings";
        let device = &self.gpu.device;
        let mut info = PipelineLayoutCreateInfo {
            set_layouts: vec![Arc::clone(&self.set_layouts[0])],
            push_constant_ranges: vec![PUSH_CONSTANTS],
            ..Default::default()
        };

        let mut set_index = None;
        let bindings = layout_bindings(shaders);
        if !bindings.is_empty() {
            let set_info = DescriptorSetLayoutCreateInfo { bindings, ..Default::default() };
            let set_layout =
                DescriptorSetLayout::new(Arc::clone(device), set_info).context(action)?;
            info.set_layouts.push(Arc::clone(&set_layout));
            set_index = Some(self.set_layouts.len());
            self.set_layouts.push(set_layout);
        }

        let mut used = shaders.iter().flat_map(|(_, shader)| shader.bindings());
        let uses_uniforms = used.any(|&(_, kind)| kind == BindingKind::UniformBuffer);
        let raw = PipelineLayout::new(Arc::clone(device), info).context(action)?;
        Ok(RegisteredLayout { raw, set_index, uses_uniforms, name: shaders[0].1.name() })
    }
}
