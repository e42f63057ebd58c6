//! Records commands.

use std::ops::Range;
use std::sync::Arc;

use bytemuck::Pod;
use vulkano::command_buffer::allocator::StandardCommandBufferAllocator;
use vulkano::command_buffer::{
    CommandBuffer, CommandBufferBeginInfo, CommandBufferLevel, CommandBufferUsage, CopyBufferInfo,
    RecordingCommandBuffer, RenderingAttachmentInfo, RenderingInfo,
};
use vulkano::format::ClearValue;
use vulkano::image::{Image, ImageLayout, ImageSubresourceRange};
use vulkano::pipeline::PipelineBindPoint;
use vulkano::pipeline::graphics::viewport::{Scissor, Viewport};
use vulkano::query::QueryPool;
use vulkano::render_pass::{AttachmentLoadOp, AttachmentStoreOp};
use vulkano::sync::{
    AccessFlags, DependencyInfo, ImageMemoryBarrier, MemoryBarrier, PipelineStage, PipelineStages,
};
use vulkano::{ValidationError, VulkanObject};

use crate::error::{ErrorContext, GpuError, Result};
use crate::pipeline::RegisteredLayout;
use crate::{
    AccelerationStructureBuild, Buffer, ComputePipeline, DescriptorSets, Gpu, GraphicsPipeline,
    RayPipeline, Texture,
};

const ANY_ACCESS: AccessFlags = AccessFlags::MEMORY_READ.union(AccessFlags::MEMORY_WRITE);
/// The most workgroups that every device takes along one dimension.
const MAX_GROUPS: u32 = 65_535;

/// What attachments hold when drawing into them begins.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LoadOp {
    /// Zeros.
    Clear,
    /// What was last drawn into them.
    Load,
}

/// A command buffer being recorded. The first bad command is reported when it is submitted.
///
/// vulkano's automatic synchronisation would gather every bound resource on every command, so
/// commands go through its raw command buffer. That leaves two duties to the caller:
///
/// - A command's resources outlive it. Drop the [`Submitter`](crate::Submitter) first, which waits.
/// - Commands that depend on each other have a [`barrier`](Self::barrier) between them. Run tests
///   with [`DeviceOptions::validate`](crate::DeviceOptions::validate) to hold that.
pub struct Commands {
    pub(crate) raw: RecordingCommandBuffer,
    /// What was recorded before each [`Self::split`].
    earlier: Vec<CommandBuffer>,
    allocator: Arc<StandardCommandBufferAllocator>,
    error: Option<GpuError>,
    draws: u32,
    descriptor_sets: Option<DescriptorSets>,
    /// The layout of the last pipeline bound. No two pipelines share one.
    bound_layout: Option<ash::vk::PipelineLayout>,
    /// The bind points that have the uniforms' set.
    uniform_points: Vec<PipelineBindPoint>,
    /// Whether nothing but timestamps has been recorded since the last barrier.
    is_after_barrier: bool,
}

/// Runs one of the raw buffer's methods.
macro_rules! record {
    ($commands:ident.$method:ident($($argument:expr),*)) => {{
        // SAFETY: vulkano checks the arguments, and the caller's two duties cover the rest.
        let outcome = unsafe { $commands.raw.$method($($argument),*) }.map(drop);
        $commands.note_recorded(outcome);
    }};
}
pub(crate) use record;

fn begin(
    allocator: &Arc<StandardCommandBufferAllocator>,
    queue_family: u32,
) -> Result<RecordingCommandBuffer> {
    let usage = CommandBufferUsage::OneTimeSubmit;
    let info = CommandBufferBeginInfo { usage, ..Default::default() };
    RecordingCommandBuffer::new(allocator.clone(), queue_family, CommandBufferLevel::Primary, info)
        .context("begin a command buffer")
}

fn end(raw: RecordingCommandBuffer) -> Result<CommandBuffer> {
    // SAFETY: `rendering` ends every rendering that it begins.
    unsafe { raw.end() }.context("end a command buffer")
}

impl Commands {
    /// Begins a command buffer, to be submitted once.
    pub fn new(gpu: &Gpu) -> Result<Self> {
        Ok(Self {
            raw: begin(&gpu.command_buffers, gpu.queue.queue_family_index())?,
            earlier: Vec::new(),
            allocator: Arc::clone(&gpu.command_buffers),
            error: None,
            draws: 0,
            descriptor_sets: None,
            bound_layout: None,
            uniform_points: Vec::new(),
            is_after_barrier: false,
        })
    }

    pub(crate) fn note_recorded(&mut self, outcome: std::result::Result<(), Box<ValidationError>>) {
        self.is_after_barrier = false;
        if let Err(error) = outcome.context("record a command") {
            self.error.get_or_insert(error);
        }
    }

    /// Has what follows submitted apart from what went before. Windows resets a GPU that spends two seconds on one
    /// submission, so work of no known size goes in pieces. It does not belong inside [`Self::render`].
    pub fn split(&mut self) {
        let next = begin(&self.allocator, self.raw.queue_family_index());
        match next.and_then(|next| end(std::mem::replace(&mut self.raw, next))) {
            Ok(buffer) => self.earlier.push(buffer),
            Err(error) => _ = self.error.get_or_insert(error),
        }
        self.bound_layout = None;
        self.uniform_points.clear();
    }

    /// The pieces before the last split, and the rest.
    pub(crate) fn end(self) -> Result<(Vec<CommandBuffer>, CommandBuffer)> {
        match self.error {
            Some(error) => Err(error),
            None => Ok((self.earlier, end(self.raw)?)),
        }
    }

    /// The number of draws and dispatches recorded so far.
    pub fn draws(&self) -> u32 {
        self.draws
    }

    /// Makes all later commands, and the host, see the results of all earlier ones. Straight after
    /// another barrier it records nothing.
    pub fn barrier(&mut self) {
        if self.is_after_barrier {
            return;
        }
        let barrier = MemoryBarrier {
            src_stages: PipelineStages::ALL_COMMANDS,
            src_access: AccessFlags::MEMORY_WRITE,
            dst_stages: PipelineStages::ALL_COMMANDS | PipelineStages::HOST,
            dst_access: ANY_ACCESS | AccessFlags::HOST_READ,
            ..Default::default()
        };
        let info = DependencyInfo {
            memory_barriers: [barrier].into_iter().collect(),
            ..Default::default()
        };
        record!(self.pipeline_barrier(&info));
        self.is_after_barrier = true;
    }

    /// Changes the layout of a whole texture, as a barrier. From `Undefined`, its contents are lost.
    pub fn transition(&mut self, texture: &Texture, from: ImageLayout, to: ImageLayout) {
        self.transition_image(texture.image(), 0..texture.image().mip_levels(), from, to);
    }

    pub(crate) fn transition_image(
        &mut self,
        image: &Arc<Image>,
        mip_levels: Range<u32>,
        old_layout: ImageLayout,
        new_layout: ImageLayout,
    ) {
        let barrier = ImageMemoryBarrier {
            src_stages: PipelineStages::ALL_COMMANDS,
            src_access: AccessFlags::MEMORY_WRITE,
            dst_stages: PipelineStages::ALL_COMMANDS,
            dst_access: ANY_ACCESS,
            old_layout,
            new_layout,
            subresource_range: ImageSubresourceRange { mip_levels, ..image.subresource_range() },
            ..ImageMemoryBarrier::image(Arc::clone(image))
        };
        let info = DependencyInfo {
            image_memory_barriers: [barrier].into_iter().collect(),
            ..Default::default()
        };
        record!(self.pipeline_barrier(&info));
    }

    /// Chooses the resources for the draws and dispatches that follow. Each binds its own set of these.
    pub fn use_descriptor_sets(&mut self, sets: &DescriptorSets) {
        self.descriptor_sets = Some(sets.clone());
        self.bound_layout = None;
        self.uniform_points.clear();
    }

    fn is_bound(&self, layout: &RegisteredLayout) -> bool {
        self.bound_layout == Some(layout.raw.handle())
    }

    fn bind_resources(&mut self, point: PipelineBindPoint, layout: &RegisteredLayout) {
        self.bound_layout = Some(layout.raw.handle());
        if layout.uses_uniforms && !self.uniform_points.contains(&point) {
            self.uniform_points.push(point);
            self.bind_set(point, layout, 0, 0);
        }
        if let Some(index) = layout.set_index {
            self.bind_set(point, layout, 1, index);
        }
    }

    /// Binds the set with an index among the [`DescriptorSets`] as `@group(group)`.
    fn bind_set(
        &mut self,
        point: PipelineBindPoint,
        layout: &RegisteredLayout,
        group: u32,
        index: usize,
    ) {
        let Some(set) = self.descriptor_sets.as_ref().and_then(|sets| sets.get(index)) else {
            self.error.get_or_insert(GpuError::Unbound(layout.name));
            return;
        };
        record!(self.bind_descriptor_sets(point, &layout.raw, group, &[set.as_raw()], &[]));
    }

    fn bind_compute(&mut self, pipeline: &ComputePipeline) {
        if !self.is_bound(&pipeline.layout) {
            record!(self.bind_pipeline_compute(pipeline.raw.get()));
            self.bind_resources(PipelineBindPoint::Compute, &pipeline.layout);
        }
    }

    fn bind_graphics(&mut self, pipeline: &GraphicsPipeline) {
        record!(self.bind_pipeline_graphics(pipeline.raw.get()));
        self.bind_resources(PipelineBindPoint::Graphics, &pipeline.layout);
    }

    /// Counts a draw or a dispatch, and says whether to record it. After an error its set may be
    /// missing, which a driver need not survive even while recording.
    fn begin_draw(&mut self) -> bool {
        self.draws += 1;
        self.error.is_none()
    }

    /// Sets the `var<immediate>` of `pipeline`, of up to 16 bytes. It holds until another pipeline runs.
    pub fn push_constants<T: Pod + Send + Sync>(&mut self, pipeline: &ComputePipeline, value: T) {
        self.bind_compute(pipeline);
        record!(self.push_constants(&pipeline.layout.raw, 0, &value));
    }

    /// Dispatches a grid of workgroups.
    pub fn dispatch(&mut self, pipeline: &ComputePipeline, [columns, rows]: [u32; 2]) {
        self.bind_compute(pipeline);
        if self.begin_draw() {
            record!(self.dispatch([columns, rows, 1]));
        }
    }

    /// Dispatches at least `groups` workgroups, folded into as many rows as the device's limit
    /// takes. A shader numbers them as `workgroup_id.y * num_workgroups.x + workgroup_id.x`.
    pub fn dispatch_linear(&mut self, pipeline: &ComputePipeline, groups: u32) {
        let rows = groups / MAX_GROUPS + 1;
        self.dispatch(pipeline, [groups.div_ceil(rows), rows]);
    }

    /// Dispatches the grid that the first three words of `arguments` give.
    pub fn dispatch_indirect(&mut self, pipeline: &ComputePipeline, arguments: Buffer) {
        self.bind_compute(pipeline);
        if self.begin_draw() {
            record!(self.dispatch_indirect(&arguments.slice(..12).reinterpret()));
        }
    }

    /// Builds an acceleration structure.
    pub fn build_acceleration_structure(&mut self, build: &AccelerationStructureBuild) {
        record!(self.build_acceleration_structure(&build.info, &[build.range]));
    }

    /// Runs the ray generation shader once for each point of a grid.
    pub fn trace_rays(&mut self, pipeline: &RayPipeline, [width, height]: [u32; 2]) {
        record!(self.bind_pipeline_ray_tracing(&pipeline.built.get().raw));
        self.bind_resources(PipelineBindPoint::RayTracing, &pipeline.layout);
        if self.begin_draw() {
            record!(self.trace_rays(&pipeline.built.get().addresses, [width, height, 1]));
        }
    }

    /// Draws what the four words of `arguments` give. It belongs inside [`Self::render`].
    pub fn draw_indirect(&mut self, pipeline: &GraphicsPipeline, arguments: Buffer) {
        self.bind_graphics(pipeline);
        if self.begin_draw() {
            record!(self.draw_indirect(&arguments.reinterpret(), 1, 16));
        }
    }

    /// Draws into an integer colour attachment and a depth attachment, of which it uses the
    /// top left `size`, and leaves both for shaders to read.
    pub fn render(
        &mut self,
        colour: &Texture,
        depth: &Texture,
        size: [u32; 2],
        load: LoadOp,
        draw: impl FnOnce(&mut Self),
    ) {
        let (load_op, old_layout) = match load {
            LoadOp::Clear => (AttachmentLoadOp::Clear, ImageLayout::Undefined),
            LoadOp::Load => (AttachmentLoadOp::Load, ImageLayout::ShaderReadOnlyOptimal),
        };
        let attachment = |texture: &Texture, zero| RenderingAttachmentInfo {
            load_op,
            store_op: AttachmentStoreOp::Store,
            clear_value: (load == LoadOp::Clear).then_some(zero),
            ..RenderingAttachmentInfo::image_view(Arc::clone(texture))
        };
        let layouts = [
            (colour, ImageLayout::ColorAttachmentOptimal),
            (depth, ImageLayout::DepthStencilAttachmentOptimal),
        ];

        for (texture, layout) in layouts {
            self.transition(texture, old_layout, layout);
        }
        let colour = attachment(colour, ClearValue::Uint([0; 4]));
        let depth = attachment(depth, ClearValue::Depth(0.0));
        self.rendering(colour, Some(depth), size, draw);
        for (texture, layout) in layouts {
            self.transition(texture, layout, ImageLayout::ShaderReadOnlyOptimal);
        }
    }

    /// Draws over a texture that is in the layout of a colour attachment.
    pub fn draw_over(&mut self, texture: &Texture, pipeline: &GraphicsPipeline, vertices: u32) {
        let colour = RenderingAttachmentInfo {
            load_op: AttachmentLoadOp::Load,
            store_op: AttachmentStoreOp::Store,
            ..RenderingAttachmentInfo::image_view(Arc::clone(texture))
        };
        let [width, height, _] = texture.image().extent();
        self.rendering(colour, None, [width, height], |commands| {
            commands.bind_graphics(pipeline);
            if commands.begin_draw() {
                record!(commands.draw(vertices, 1, 0, 0));
            }
        });
    }

    fn rendering(
        &mut self,
        colour: RenderingAttachmentInfo,
        depth_attachment: Option<RenderingAttachmentInfo>,
        [width, height]: [u32; 2],
        draw: impl FnOnce(&mut Self),
    ) {
        let info = RenderingInfo {
            render_area_extent: [width, height],
            layer_count: 1,
            color_attachments: vec![Some(colour)],
            depth_attachment,
            ..Default::default()
        };
        record!(self.begin_rendering(&info));
        let viewport = Viewport { extent: [width as f32, height as f32], ..Default::default() };
        record!(self.set_viewport(0, &[viewport]));
        record!(self.set_scissor(0, &[Scissor { offset: [0; 2], extent: [width, height] }]));
        draw(self);
        record!(self.end_rendering());
    }

    /// Fills a buffer with zeros.
    pub fn zero(&mut self, buffer: &Buffer) {
        self.fill(buffer, 0);
    }

    /// Fills a buffer with one word.
    pub fn fill(&mut self, buffer: &Buffer, word: u32) {
        record!(self.fill_buffer(buffer.reinterpret_ref(), word));
    }

    /// Writes up to 64 KiB, which travel in the command buffer, to the start of `buffer`.
    pub fn write<T: Pod>(&mut self, buffer: &Buffer, data: &[T]) {
        let bytes: &[u8] = bytemuck::cast_slice(data);
        record!(self.update_buffer(&buffer.clone().slice(..bytes.len() as u64), bytes));
    }

    /// Copies a range of bytes to the same place in another buffer.
    pub fn copy(&mut self, from: &Buffer, to: &Buffer, range: Range<u64>) {
        if !range.is_empty() {
            let from = from.clone().slice(range.clone());
            let to = to.clone().slice(range);
            record!(self.copy_buffer(&CopyBufferInfo::buffers(from, to)));
        }
    }

    pub(crate) fn reset_queries(&mut self, pool: &QueryPool) {
        record!(self.reset_query_pool(pool, 0..pool.query_count()));
    }

    pub(crate) fn timestamp(&mut self, pool: &QueryPool, query: u32) {
        // A timestamp writes nothing that another command reads, so it calls for no barrier.
        let was_after_barrier = self.is_after_barrier;
        record!(self.write_timestamp(pool, query, PipelineStage::BottomOfPipe));
        self.is_after_barrier = was_after_barrier;
    }
}
