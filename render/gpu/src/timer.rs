//! The device's timestamps, and their place on the host's clock.

use std::sync::Arc;
use std::time::{Duration, Instant};

use vulkano::query::{QueryPool, QueryPoolCreateInfo, QueryResultFlags, QueryType};

use crate::error::{ErrorContext, Result};
use crate::{Commands, Gpu};

/// The `N` timestamps of one frame. On a device that has none, they all read 0.
pub struct GpuTimer<const N: usize> {
    pool: Option<Arc<QueryPool>>,
    nanos_per_tick: f64,
}

impl<const N: usize> GpuTimer<N> {
    /// Makes the query pool, if the device has timestamps.
    pub fn new(gpu: &Gpu) -> Result<Self> {
        let families = gpu.device.physical_device().queue_family_properties();
        let bits = families[gpu.queue.queue_family_index() as usize].timestamp_valid_bits;
        let info = QueryPoolCreateInfo {
            query_count: N as u32,
            ..QueryPoolCreateInfo::query_type(QueryType::Timestamp)
        };
        let pool = bits.map(|_| QueryPool::new(Arc::clone(&gpu.device), info)).transpose();
        Ok(Self {
            pool: pool.context("make a query pool")?,
            nanos_per_tick: gpu.limits().timestamp_period.into(),
        })
    }

    /// Notes when everything recorded so far has finished. Stamp 0 begins the frame.
    pub fn stamp(&self, commands: &mut Commands, index: usize) {
        if let Some(pool) = &self.pool {
            if index == 0 {
                commands.reset_queries(pool);
            }
            commands.timestamp(pool, index as u32);
        }
    }

    /// Reads the stamps of a frame that has finished, on the device's clock.
    pub fn read(&self) -> Result<[Duration; N]> {
        self.read_first(N)
    }

    /// The same for a frame that took fewer stamps. The rest repeat its last.
    pub fn read_first(&self, count: usize) -> Result<[Duration; N]> {
        let mut ticks = [0u64; N];
        if let Some(pool) = &self.pool {
            pool.get_results(0..count as u32, &mut ticks[..count], QueryResultFlags::WAIT)
                .context("read the timestamps")?;
        }
        let last = ticks[count - 1];
        ticks[count..].fill(last);
        // Scaling only the differences keeps their precision, however long the device has been up.
        let scaled = |ticks: u64| Duration::from_nanos((ticks as f64 * self.nanos_per_tick) as u64);
        Ok(ticks.map(|tick| scaled(ticks[0]) + scaled(tick.saturating_sub(ticks[0]))))
    }
}

/// A mapping from the device's clock to the host's.
///
/// A frame cannot begin before it is submitted, nor end after it is seen to have ended. The
/// mapping moves only as far as those two facts force it to, which also follows any drift.
#[derive(Default)]
pub struct DeviceClock {
    /// One moment on both clocks.
    anchor: Option<(Duration, Instant)>,
}

impl DeviceClock {
    /// Puts a frame's stamps on the host's clock. `seen` is when its fence was found signalled.
    pub fn place<const N: usize>(
        &mut self,
        stamps: [Duration; N],
        submitted: Instant,
        seen: Instant,
    ) -> [Instant; N] {
        let (device, host) = self.anchor.unwrap_or((stamps[0], submitted));
        let latest = seen.checked_sub(stamps[N - 1] - stamps[0]).unwrap_or(submitted);
        let began = (host + stamps[0].saturating_sub(device)).min(latest).max(submitted);
        self.anchor = Some((stamps[0], began));
        stamps.map(|stamp| began + (stamp - stamps[0]))
    }
}
