//! Work for the device that is gathered before there is a command buffer for it.

use crate::error::Result;
use crate::{Buffer, Commands, Gpu};

type Step = Box<dyn Fn(&mut Commands) + Send + Sync>;

/// Commands to be recorded later, with what they use. Keep it until the device has run them.
#[derive(Default)]
pub struct Transfers {
    steps: Vec<Step>,
    staged_bytes: u64,
}

impl Transfers {
    /// Adds commands. Whatever the closure owns lives as long as this does.
    pub fn push(&mut self, step: impl Fn(&mut Commands) + Send + Sync + 'static) {
        self.steps.push(Box::new(step));
    }

    /// Keeps alive something that frames in flight may still be using.
    pub fn retire(&mut self, resource: impl Send + Sync + 'static) {
        self.push(move |_| _ = &resource);
    }

    /// Copies bytes to the host's memory, and adds the commands that take them from there.
    pub fn stage(
        &mut self,
        gpu: &Gpu,
        bytes: &[u8],
        step: impl Fn(&mut Commands, &Buffer) + Send + Sync + 'static,
    ) -> Result<()> {
        let staging = gpu.staging_buffer(bytes)?;
        self.staged_bytes += bytes.len() as u64;
        self.push(move |commands| step(commands, &staging));
        Ok(())
    }

    /// The bytes that have been [staged](Self::stage).
    pub fn staged_bytes(&self) -> u64 {
        self.staged_bytes
    }

    /// Whether it has nothing to do or to keep.
    pub fn is_empty(&self) -> bool {
        self.steps.is_empty()
    }

    /// Records the commands in order, after a barrier.
    pub fn record(&self, commands: &mut Commands) {
        commands.barrier();
        for step in &self.steps {
            step(commands);
        }
    }
}
