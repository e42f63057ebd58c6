//! One crowd's buffers on a Vulkan device.

use std::any::Any;
use std::ops::Range;
use std::ptr::NonNull;
use std::sync::Arc;

use ae3d_core::column::AlignedColumn;
use ae3d_core::instance::Instance;
use ae3d_crowd::device::{
    Device, DeviceError, DeviceResults, Pass, PassSpan, Store, TickConstants, Transfer,
};
use ae3d_gpu::{Buffer, DescriptorSets, Gpu, GpuError, MappedBuffer, MemoryLocation, Resource};
use bytemuck::bytes_of;

use crate::Pipelines;
use crate::passes::{PassRecorder, job_of};
use crate::queue::CommandQueue;

/// The bindings after those of the stores, as stores.wgsl has them.
pub(crate) const BINDING_TICK: u32 = Store::COUNT as u32;
const BINDING_STAGED: u32 = BINDING_TICK + 1;
const BINDING_STREAM: u32 = BINDING_TICK + 2;
/// The words of ordinary memory that go up or come down at a time.
const COPY_WORDS: usize = 1 << 21;
/// The renderer has a stream for each frame in flight.
const STREAMS: usize = 2;
const UPLOAD: Option<&str> = Some("tick/upload");
const MIRROR: Option<&str> = Some("tick/mirror");

type Result<T> = std::result::Result<T, DeviceError>;

/// A crowd's [`Device`].
pub(crate) struct VulkanDevice {
    /// It is dropped first, and waits for the commands that use the rest.
    queue: CommandQueue,
    pipelines: Arc<Pipelines>,
    stores: [Buffer; Store::COUNT],
    /// The host's view of the reports, and its copy of the counters.
    reports: MappedBuffer,
    counters: MappedBuffer,
    uniforms: Buffer,
    /// What is in them, once the commands so far have run.
    constants: Option<TickConstants>,
    /// Everything on its way up lies in `staging` until the next wait. A pass's own input is copied to `staged`.
    staging: MappedBuffer,
    staging_end: usize,
    input: Range<usize>,
    staged: Buffer,
    /// For the last streams that have been packed into, or for none, the newest first.
    descriptor_sets: Vec<(Option<Buffer>, DescriptorSets)>,
}

fn fault(error: GpuError) -> DeviceError {
    DeviceError(error.to_string())
}

fn bytes(words: usize) -> u64 {
    (words * size_of::<u32>()) as u64
}

fn part(buffer: &Buffer, words: Range<usize>) -> Buffer {
    buffer.clone().slice(bytes(words.start)..bytes(words.end))
}

impl VulkanDevice {
    pub fn new(pipelines: Arc<Pipelines>) -> ae3d_gpu::Result<Self> {
        let gpu = &pipelines.gpu;
        let mapped = || gpu.mapped_buffer(0, MemoryLocation::Host);
        let reports = mapped()?;
        let mut stores = std::array::from_fn(|_| reports.buffer.clone());
        for store in &mut stores[..Store::Reports as usize] {
            *store = gpu.device_buffer(0)?;
        }
        Ok(Self {
            queue: CommandQueue::new(gpu)?,
            stores,
            reports,
            counters: mapped()?,
            uniforms: gpu.device_buffer(size_of::<TickConstants>() as u64)?,
            constants: None,
            staging: mapped()?,
            staging_end: 0,
            input: 0..0,
            staged: gpu.device_buffer(0)?,
            descriptor_sets: Vec::new(),
            pipelines,
        })
    }

    fn gpu(&self) -> &Gpu {
        &self.pipelines.gpu
    }

    fn wait(&mut self) -> Result<()> {
        if !self.queue.is_busy() {
            return Ok(());
        }
        self.copy(
            None,
            self.stores[Store::Counters as usize].clone(),
            self.counters.buffer.clone(),
        );
        self.staging_end = 0;
        self.queue.wait().map_err(fault)
    }

    /// Some words of `staging` that no command is going to read.
    fn take_staging(&mut self, words: usize) -> Result<Range<usize>> {
        let needed = bytes(self.staging_end + words);
        if needed > self.staging.buffer.size() {
            self.wait()?;
            // It grows to what a tick sends, but not to what a whole crowd is.
            let size = needed.min(bytes(4 * COPY_WORDS)).max(bytes(words)).next_power_of_two();
            if size > self.staging.buffer.size() {
                self.staging =
                    self.gpu().mapped_buffer(size, MemoryLocation::Host).map_err(fault)?;
            }
            self.staging_end = 0;
        }
        self.staging_end += words;
        Ok(self.staging_end - words..self.staging_end)
    }

    /// Copies all of one buffer to the start of another.
    fn copy(&mut self, job: Option<&'static str>, from: Buffer, to: Buffer) {
        self.queue.push(job, move |commands| commands.copy(&from, &to, 0..from.size()));
    }

    fn zero(&mut self, buffer: Buffer) {
        self.queue.push(None, move |commands| commands.zero(&buffer));
    }

    /// Puts the descriptor sets for a stream first.
    fn bind(&mut self, stream: Option<Buffer>) -> Result<()> {
        if let Some(index) = self.descriptor_sets.iter().position(|(known, _)| *known == stream) {
            self.descriptor_sets[..=index].rotate_right(1);
            return Ok(());
        }
        if self.descriptor_sets.len() == STREAMS {
            self.wait()?;
            self.descriptor_sets.pop();
        }
        let buffer_at = |binding: u32| match binding {
            BINDING_TICK => Some(self.uniforms.clone()),
            BINDING_STAGED => Some(self.staged.clone()),
            BINDING_STREAM => stream.clone(),
            store => Some(self.stores[store as usize].clone()),
        };
        let sets = self
            .pipelines
            .registry
            .descriptor_sets(|binding| buffer_at(binding).map(Resource::Buffer));
        self.descriptor_sets.insert(0, (stream, sets.map_err(fault)?));
        Ok(())
    }

    /// Reads words into ordinary memory, through `staging`.
    fn read_slowly(&mut self, store: Store, first: usize, to: &mut [u32]) -> Result<()> {
        for (first, to) in (first..).step_by(COPY_WORDS).zip(to.chunks_mut(COPY_WORDS)) {
            let words = self.take_staging(to.len())?;
            let from = part(&self.stores[store as usize], first..first + to.len());
            self.copy(MIRROR, from, part(&self.staging.buffer, words.clone()));
            self.wait()?;
            to.copy_from_slice(&self.staging.slice()[words]);
        }
        Ok(())
    }
}

impl Device for VulkanDevice {
    fn reserve(&mut self, store: Store, words: usize) -> Result<()> {
        let old = self.stores[store as usize].clone();
        if bytes(words) <= old.size() {
            return Ok(());
        }
        self.wait()?;
        self.descriptor_sets.clear();
        let mapped =
            || self.pipelines.gpu.mapped_buffer(bytes(words), MemoryLocation::Host).map_err(fault);
        if store == Store::Reports {
            self.reports = mapped()?;
            self.stores[store as usize] = self.reports.buffer.clone();
            return Ok(());
        }
        if store == Store::Counters {
            self.counters = mapped()?;
        }
        let new = self.gpu().storage_buffer("the crowd", bytes(words)).map_err(fault)?;
        self.stores[store as usize] = new.clone();
        self.zero(new.clone());
        self.copy(UPLOAD, old.clone(), new);
        self.wait()
    }

    fn clear(&mut self, store: Store, words: Range<usize>) -> Result<()> {
        if !words.is_empty() {
            self.zero(part(&self.stores[store as usize], words));
        }
        Ok(())
    }

    fn write(&mut self, store: Store, first: usize, words: &[u32]) -> Result<()> {
        for (first, words) in (first..).step_by(COPY_WORDS).zip(words.chunks(COPY_WORDS)) {
            let place = self.take_staging(words.len())?;
            self.staging.slice()[place.clone()].copy_from_slice(words);
            let to = part(&self.stores[store as usize], first..first + words.len());
            self.copy(UPLOAD, part(&self.staging.buffer, place), to);
        }
        Ok(())
    }

    fn read(&mut self, transfers: &mut [Transfer]) -> Result<()> {
        for Transfer { store, words, to } in transfers.iter_mut().filter(|it| !it.words.is_empty())
        {
            match to.owner().downcast_ref::<MappedBuffer>() {
                Some(mapped) => {
                    let from = part(&self.stores[*store as usize], words.clone());
                    self.copy(MIRROR, from, mapped.buffer.clone());
                }
                None => self.read_slowly(*store, words.start, &mut to[..words.len()])?,
            }
        }
        self.wait()
    }

    fn mapped_column(&mut self, words: usize) -> Result<AlignedColumn<u32>> {
        let mut mapped =
            self.gpu().mapped_buffer(bytes(words), MemoryLocation::Host).map_err(fault)?;
        let values = NonNull::from(&mut mapped.slice()[..words]);
        // SAFETY: the buffer keeps its memory mapped. Only `read` has the device write it, and waits for that.
        Ok(unsafe { AlignedColumn::mapped_by(mapped, values) })
    }

    fn stage(&mut self, words: usize) -> Result<&mut [u32]> {
        if bytes(words) > self.staged.size() {
            self.wait()?;
            self.descriptor_sets.clear();
            let size = bytes(words).next_power_of_two();
            self.staged = self.gpu().storage_buffer("the crowd's edits", size).map_err(fault)?;
        }
        if self.descriptor_sets.is_empty() {
            self.bind(None)?;
        }
        self.input = self.take_staging(words)?;
        Ok(&mut self.staging.slice()[self.input.clone()])
    }

    fn set_stream(&mut self, stream: &dyn Any) -> Result<()> {
        let stream =
            stream.downcast_ref::<Buffer>().expect("a stream is a buffer of the same device");
        let most = self.gpu().description().memory.binding_bytes / size_of::<Instance>() as u64;
        self.bind(Some(
            stream.clone().slice(..stream.size().min(most * size_of::<Instance>() as u64)),
        ))
    }

    fn run(&mut self, pass: Pass, constants: &TickConstants) -> Result<()> {
        if self.descriptor_sets.is_empty() {
            self.bind(None)?;
        }
        let job = Some(job_of(pass));
        let input = std::mem::take(&mut self.input);
        if !input.is_empty() {
            self.copy(job, part(&self.staging.buffer, input), self.staged.clone());
        }
        let constants = *constants;
        if self
            .constants
            .replace(constants)
            .is_none_or(|old| bytes_of(&old) != bytes_of(&constants))
        {
            let uniforms = self.uniforms.clone();
            self.queue.push(job, move |commands| commands.write(&uniforms, &[constants]));
        }

        let (pipelines, stores) = (Arc::clone(&self.pipelines), self.stores.clone());
        let sets = self.descriptor_sets[0].1.clone();
        self.queue.push(job, move |commands| {
            commands.use_descriptor_sets(&sets);
            PassRecorder {
                passes: &pipelines.passes,
                commands,
                constants: &constants,
                stores: &stores,
            }
            .record(pass);
        });
        Ok(())
    }

    fn submit(&mut self) -> Result<()> {
        self.queue.submit().map_err(fault)
    }

    fn finish(&mut self) -> Result<DeviceResults<'_>> {
        self.wait()?;
        Ok(DeviceResults { counters: self.counters.slice(), reports: self.reports.slice() })
    }

    fn take_spans(&mut self) -> Vec<PassSpan> {
        std::mem::take(&mut self.queue.spans)
    }
}
