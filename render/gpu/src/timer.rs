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
    /// The bits of a stamp that count. Intel's 36 run out in an hour or two.
    valid_bits: u32,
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
            valid_bits: bits.unwrap_or(u64::BITS),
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
        let first = scaled(ticks[0] & u64::MAX >> (u64::BITS - self.valid_bits));
        Ok(ticks.map(|tick| first + scaled(ticks_between(ticks[0], tick, self.valid_bits))))
    }
}

/// The ticks from one stamp to a later one, on a counter that wraps. One that is a little earlier gives 0.
fn ticks_between(from: u64, to: u64, valid_bits: u32) -> u64 {
    let unused = u64::BITS - valid_bits;
    (((to.wrapping_sub(from) << unused) as i64) >> unused).max(0) as u64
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_frame_keeps_its_length_when_the_counter_wraps_within_it() {
        assert_eq!(ticks_between((1 << 36) - 5, 7, 36), 12);
        assert_eq!(ticks_between(u64::MAX, 7, 64), 8);
        assert_eq!(ticks_between(9, 7, 36), 0);
    }
}
