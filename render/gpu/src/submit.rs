//! Submits commands, and waits for them.

use std::sync::Arc;

use bytemuck::Pod;
use vulkano::command_buffer::CommandBuffer;
use vulkano::sync::fence::Fence;
use vulkano::sync::semaphore::Semaphore;
use vulkano::{VulkanError, VulkanObject};

use crate::error::{ErrorContext, Result};
use crate::{Buffer, Commands, Gpu, MemoryLocation};

/// The semaphores of a submission that draws to a window.
pub(crate) struct PresentSemaphores<'a> {
    pub(crate) acquired: &'a Semaphore,
    pub(crate) drawn: &'a Semaphore,
}

/// A fence, and the commands in flight that signal it. Dropping it waits.
pub struct Submitter {
    fence: Fence,
    in_flight: Option<(Vec<CommandBuffer>, CommandBuffer)>,
}

impl Submitter {
    /// Makes one with nothing in flight.
    pub fn new(gpu: &Gpu) -> Result<Self> {
        let fence =
            Fence::new(Arc::clone(&gpu.device), Default::default()).context("make a fence")?;
        Ok(Self { fence, in_flight: None })
    }

    /// Submits commands, first waiting for any that it submitted before.
    pub fn submit(&mut self, gpu: &Gpu, commands: Commands) -> Result<()> {
        self.submit_for_window(gpu, commands, None)
    }

    pub(crate) fn submit_for_window(
        &mut self,
        gpu: &Gpu,
        commands: Commands,
        present: Option<PresentSemaphores>,
    ) -> Result<()> {
        self.wait()?;
        let (earlier, last) = commands.end()?;
        for buffer in &earlier {
            let handles = [buffer.handle()];
            let info = ash::vk::SubmitInfo::default().command_buffers(&handles);
            queue_submit(gpu, &info, ash::vk::Fence::null())?;
        }

        let handles = [last.handle()];
        let semaphores = present.map(|it| [[it.acquired.handle()], [it.drawn.handle()]]);
        let mut info = ash::vk::SubmitInfo::default().command_buffers(&handles);
        if let Some([acquired, drawn]) = &semaphores {
            let stages = &[ash::vk::PipelineStageFlags::TRANSFER];
            info =
                info.wait_semaphores(acquired).wait_dst_stage_mask(stages).signal_semaphores(drawn);
        }
        queue_submit(gpu, &info, self.fence.handle())?;
        self.in_flight = Some((earlier, last));
        Ok(())
    }

    /// Waits for the last submission, if it has not been waited for.
    pub fn wait(&mut self) -> Result<()> {
        if self.in_flight.is_some() {
            self.fence.wait(None).context("wait for a frame")?;
            // SAFETY: the fence has been signalled, so no queue is using it.
            unsafe { self.fence.reset() }.context("reset a fence")?;
            self.in_flight = None;
        }
        Ok(())
    }
}

/// vulkano 0.35 cannot submit a raw command buffer itself.
fn queue_submit(gpu: &Gpu, info: &ash::vk::SubmitInfo, fence: ash::vk::Fence) -> Result<()> {
    let submit = gpu.device.fns().v1_0.queue_submit;
    // SAFETY: `with` locks the queue, any fence is unsignalled and unused, and the buffers are
    // kept in `in_flight` until the fence that follows them has been waited for.
    let result = gpu.queue.with(|_| unsafe { submit(gpu.queue.handle(), 1, info, fence) });
    if result != ash::vk::Result::SUCCESS {
        // Earlier pieces may be running, and are about to be freed.
        _ = gpu.wait_idle();
    }
    result.result().map_err(VulkanError::from).context("submit a frame")
}

impl Drop for Submitter {
    fn drop(&mut self) {
        // Only a lost device fails here, and it is no longer using anything.
        let _ = self.wait();
    }
}

impl Gpu {
    /// Records commands, runs them and waits. For loading and reading back, never for a frame.
    pub fn run_now(&self, record: impl FnOnce(&mut Commands)) -> Result<()> {
        let mut commands = Commands::new(self)?;
        commands.barrier();
        record(&mut commands);
        commands.barrier();
        let mut submitter = Submitter::new(self)?;
        submitter.submit(self, commands)?;
        submitter.wait()
    }

    /// Makes a storage buffer that holds `data`. `what` names it in an error.
    pub fn upload<T: Pod>(&self, what: &'static str, data: &[T]) -> Result<Buffer> {
        let bytes = size_of_val(data) as u64;
        let buffer = self.storage_buffer(what, bytes)?;
        let staging = self.staging_buffer(data)?;
        self.run_now(|commands| commands.copy(&staging, &buffer, 0..bytes))?;
        Ok(buffer)
    }

    /// Runs `copy`, which fills the buffer that it is given, and reads `count` elements of that.
    pub fn read_back<T: Pod>(
        &self,
        count: usize,
        copy: impl FnOnce(&mut Commands, &Buffer),
    ) -> Result<Vec<T>> {
        let mut mapped =
            self.mapped_buffer((count * size_of::<T>()) as u64, MemoryLocation::Host)?;
        self.run_now(|commands| copy(commands, &mapped.buffer))?;
        Ok(mapped.slice()[..count].to_vec())
    }
}
