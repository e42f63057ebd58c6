//! Records commands.
//!
//! vulkano's automatic synchronisation would gather every bound resource on every command, so
//! these go through its raw command buffer, which leaves two duties to this crate:
//!
//! - A command's resources outlive it. The owner of a `Submitter` drops it first, which waits.
//! - Commands that depend on each other have a [`Commands::barrier`] between them. The tests run
//!   under synchronisation validation to hold that.

use std::ops::Range;
use std::sync::Arc;

use bytemuck::Pod;
use vulkano::ValidationError;
use vulkano::command_buffer::{
    BlitImageInfo, BufferImageCopy, CommandBuffer, CommandBufferBeginInfo, CommandBufferLevel,
    CommandBufferUsage, CopyBufferInfo, CopyBufferToImageInfo, CopyImageToBufferInfo, ImageBlit,
    RecordingCommandBuffer, RenderingAttachmentInfo, RenderingInfo,
};
use vulkano::descriptor_set::DescriptorSet;
use vulkano::format::ClearValue;
use vulkano::image::sampler::Filter;
use vulkano::image::{Image, ImageLayout, ImageSubresourceLayers, ImageSubresourceRange};
use vulkano::pipeline::graphics::viewport::Viewport;
use vulkano::pipeline::{ComputePipeline, GraphicsPipeline, Pipeline, PipelineBindPoint};
use vulkano::query::QueryPool;
use vulkano::render_pass::{AttachmentLoadOp, AttachmentStoreOp};
use vulkano::sync::{
    AccessFlags, DependencyInfo, ImageMemoryBarrier, MemoryBarrier, PipelineStage, PipelineStages,
};

use super::rays::{Build, Tracer};
use super::{Bindings, Bytes, Gpu, Picture};
use crate::error::{Attempt, RenderError, Result};

const ANY_ACCESS: AccessFlags = AccessFlags::MEMORY_READ.union(AccessFlags::MEMORY_WRITE);
/// The most groups that every device takes along one dimension.
const MAX_GROUPS: u32 = 65_535;

/// A command buffer being recorded. The first bad command is reported when it is submitted.
pub(crate) struct Commands {
    raw: RecordingCommandBuffer,
    error: Option<RenderError>,
    draws: u32,
}

/// Runs one of the raw buffer's methods.
macro_rules! record {
    ($commands:ident.$method:ident($($argument:expr),*)) => {{
        // SAFETY: vulkano checks the arguments, and the module's two duties cover the rest.
        let outcome = unsafe { $commands.raw.$method($($argument),*) }.map(drop);
        $commands.note(outcome);
    }};
}

impl Commands {
    pub(crate) fn new(gpu: &Gpu) -> Result<Self> {
        let info = CommandBufferBeginInfo {
            usage: CommandBufferUsage::OneTimeSubmit,
            ..Default::default()
        };
        let family = gpu.queue.queue_family_index();
        let raw = RecordingCommandBuffer::new(
            gpu.command_buffers.clone(),
            family,
            CommandBufferLevel::Primary,
            info,
        );
        Ok(Self { raw: raw.to("begin a command buffer")?, error: None, draws: 0 })
    }

    fn note(&mut self, outcome: std::result::Result<(), Box<ValidationError>>) {
        self.error = self.error.take().or(outcome.to("record a command").err());
    }

    pub(super) fn end(self) -> Result<CommandBuffer> {
        self.error.map_or(Ok(()), Err)?;
        // SAFETY: `rendering` ends every rendering that it begins.
        unsafe { self.raw.end() }.to("end a command buffer")
    }

    /// The draws and dispatches recorded so far.
    pub(crate) fn draws(&self) -> u32 {
        self.draws
    }

    /// Makes all later commands, and the host, see the results of all earlier ones.
    pub(crate) fn barrier(&mut self) {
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
    }

    /// A barrier for a whole image that changes its layout. From `Undefined`, its contents are lost.
    pub(crate) fn transition(
        &mut self,
        image: &Arc<Image>,
        old_layout: ImageLayout,
        new_layout: ImageLayout,
    ) {
        self.transition_mips(image, 0..image.mip_levels(), [old_layout, new_layout]);
    }

    pub(crate) fn transition_mips(
        &mut self,
        image: &Arc<Image>,
        mip_levels: Range<u32>,
        [old_layout, new_layout]: [ImageLayout; 2],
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

    pub(crate) fn bind(&mut self, bindings: &Bindings, set: &DescriptorSet) {
        let rays = bindings.traces.then_some(PipelineBindPoint::RayTracing);
        for point in
            [PipelineBindPoint::Compute, PipelineBindPoint::Graphics].into_iter().chain(rays)
        {
            record!(self.bind_descriptor_sets(point, &bindings.layout, 0, &[set.as_raw()], &[]));
        }
    }

    /// Sets `run` for the compute shaders that follow, which all have the layout of `pipeline`.
    pub(crate) fn set_run(&mut self, pipeline: &ComputePipeline, run: u32) {
        record!(self.push_constants(pipeline.layout(), 0, &run));
    }

    pub(crate) fn build(&mut self, build: &Build) {
        record!(self.build_acceleration_structure(&build.info, &[build.range]));
    }

    pub(crate) fn trace(&mut self, tracer: &Tracer, [width, height]: [u32; 2]) {
        self.draws += 1;
        record!(self.bind_pipeline_ray_tracing(&tracer.pipeline));
        record!(self.trace_rays(&tracer.addresses, [width, height, 1]));
    }

    pub(crate) fn dispatch(&mut self, pipeline: &ComputePipeline, groups: [u32; 2]) {
        self.draws += 1;
        record!(self.bind_pipeline_compute(pipeline));
        record!(self.dispatch([groups[0], groups[1], 1]));
    }

    /// Dispatches a row of groups of any length, folded as `group_number` in the shaders expects.
    pub(crate) fn dispatch_row(&mut self, pipeline: &ComputePipeline, groups: u32) {
        let rows = groups / MAX_GROUPS + 1;
        self.dispatch(pipeline, [groups.div_ceil(rows), rows]);
    }

    pub(crate) fn dispatch_indirect(&mut self, pipeline: &ComputePipeline, command: Bytes) {
        self.draws += 1;
        record!(self.bind_pipeline_compute(pipeline));
        record!(self.dispatch_indirect(&command.slice(..12).reinterpret()));
    }

    pub(crate) fn draw_indirect(&mut self, pipeline: &GraphicsPipeline, command: Bytes) {
        self.draws += 1;
        record!(self.bind_pipeline_graphics(pipeline));
        record!(self.draw_indirect(&command.reinterpret(), 1, 16));
    }

    /// Draws into two attachments, from zero unless they are `kept`, and leaves them for shaders.
    pub(crate) fn render(
        &mut self,
        colour: &Picture,
        depth: &Picture,
        kept: bool,
        draw: impl FnOnce(&mut Self),
    ) {
        let layouts =
            [ImageLayout::ColorAttachmentOptimal, ImageLayout::DepthStencilAttachmentOptimal];
        let cleared = |view: &Picture, value| RenderingAttachmentInfo {
            load_op: if kept { AttachmentLoadOp::Load } else { AttachmentLoadOp::Clear },
            store_op: AttachmentStoreOp::Store,
            clear_value: (!kept).then_some(value),
            ..RenderingAttachmentInfo::image_view(Arc::clone(view))
        };
        let before = if kept { ImageLayout::ShaderReadOnlyOptimal } else { ImageLayout::Undefined };
        for (view, layout) in [colour, depth].into_iter().zip(layouts) {
            self.transition(view.image(), before, layout);
        }
        let cleared_depth = Some(cleared(depth, ClearValue::Depth(0.0)));
        self.rendering(cleared(colour, ClearValue::Uint([0; 4])), cleared_depth, draw);
        for (view, layout) in [colour, depth].into_iter().zip(layouts) {
            self.transition(view.image(), layout, ImageLayout::ShaderReadOnlyOptimal);
        }
    }

    /// Draws over a picture that is in the layout of a colour attachment.
    pub(crate) fn draw_over(
        &mut self,
        picture: &Picture,
        pipeline: &GraphicsPipeline,
        vertices: u32,
    ) {
        let kept = RenderingAttachmentInfo {
            load_op: AttachmentLoadOp::Load,
            store_op: AttachmentStoreOp::Store,
            ..RenderingAttachmentInfo::image_view(Arc::clone(picture))
        };
        self.rendering(kept, None, |commands| {
            commands.draws += 1;
            record!(commands.bind_pipeline_graphics(pipeline));
            record!(commands.draw(vertices, 1, 0, 0));
        });
    }

    fn rendering(
        &mut self,
        colour: RenderingAttachmentInfo,
        depth_attachment: Option<RenderingAttachmentInfo>,
        draw: impl FnOnce(&mut Self),
    ) {
        let [width, height, _] = colour.image_view.image().extent();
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
        draw(self);
        record!(self.end_rendering());
    }

    pub(crate) fn zero(&mut self, buffer: &Bytes) {
        record!(self.fill_buffer(buffer.reinterpret_ref(), 0));
    }

    /// Writes up to 64 KiB, which travel in the command buffer, to the start of `buffer`.
    pub(crate) fn write<T: Pod>(&mut self, buffer: &Bytes, data: &[T]) {
        let bytes: &[u8] = bytemuck::cast_slice(data);
        record!(self.update_buffer(&buffer.clone().slice(..bytes.len() as u64), bytes));
    }

    /// Copies a range of bytes to the same place in another buffer.
    pub(crate) fn copy(&mut self, from: &Bytes, to: &Bytes, range: Range<u64>) {
        if !range.is_empty() {
            let [from, to] = [from, to].map(|buffer| buffer.clone().slice(range.clone()));
            record!(self.copy_buffer(&CopyBufferInfo::buffers(from, to)));
        }
    }

    /// Copies rows of `size` into the top left of one mip of one layer.
    pub(crate) fn copy_to_image(
        &mut self,
        from: &Bytes,
        size: [u32; 3],
        to: &Arc<Image>,
        layer: u32,
        mip_level: u32,
    ) {
        let region = BufferImageCopy {
            image_subresource: ImageSubresourceLayers {
                mip_level,
                array_layers: layer..layer + 1,
                ..to.subresource_layers()
            },
            image_extent: size,
            ..Default::default()
        };
        let info = CopyBufferToImageInfo {
            regions: [region].into(),
            ..CopyBufferToImageInfo::buffer_image(from.clone(), Arc::clone(to))
        };
        record!(self.copy_buffer_to_image(&info));
    }

    /// Copies a whole image.
    pub(crate) fn copy_from_image(&mut self, from: &Arc<Image>, to: &Bytes) {
        let info = CopyImageToBufferInfo::image_buffer(Arc::clone(from), to.clone());
        record!(self.copy_image_to_buffer(&info));
    }

    /// Stretches one mip of an image over one mip of another.
    pub(crate) fn blit(&mut self, from: &Arc<Image>, from_mip: u32, to: &Arc<Image>, to_mip: u32) {
        let layers = |image: &Image, mip_level| ImageSubresourceLayers {
            mip_level,
            ..image.subresource_layers()
        };
        let corners =
            |image: &Image, mip: u32| [[0; 3], image.extent().map(|side| (side >> mip).max(1))];
        let region = ImageBlit {
            src_subresource: layers(from, from_mip),
            src_offsets: corners(from, from_mip),
            dst_subresource: layers(to, to_mip),
            dst_offsets: corners(to, to_mip),
            ..Default::default()
        };
        let info = BlitImageInfo {
            regions: [region].into(),
            filter: Filter::Linear,
            ..BlitImageInfo::images(Arc::clone(from), Arc::clone(to))
        };
        record!(self.blit_image(&info));
    }

    pub(super) fn reset_queries(&mut self, pool: &QueryPool) {
        record!(self.reset_query_pool(pool, 0..pool.query_count()));
    }

    pub(super) fn timestamp(&mut self, pool: &QueryPool, query: u32) {
        record!(self.write_timestamp(pool, query, PipelineStage::BottomOfPipe));
    }
}
