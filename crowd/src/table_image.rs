//! Keeps a device's copy of the tables up to date.
//!
//! They lie in one buffer, of which the host keeps an image. A table whose owner has changed is compared with
//! that, and only the blocks that differ are sent. So an owner says when it changes, and never where.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::vec::Drain;

use ae3d_jobs::Pool;
use bytemuck::{Pod, cast_slice};
use rustc_hash::FxHashMap;

/// The words that are compared, and sent, together.
pub const PATCH_WORDS: usize = 64;
const BLOCKS_PER_TASK: usize = 512;
/// The image starts again once this much of it, and more than is in use, belongs to tables that are gone.
const WASTED_BLOCKS: usize = 1 << 14;

type Block = [u32; PATCH_WORDS];

/// The identity of something that has tables, and a count of its changes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Revision {
    owner: u64,
    changes: u64,
}

impl Default for Revision {
    /// That of a new owner.
    fn default() -> Self {
        static OWNERS: AtomicU64 = AtomicU64::new(1);
        Self { owner: OWNERS.fetch_add(1, Relaxed), changes: 0 }
    }
}

impl Revision {
    #[inline]
    pub fn advance(&mut self) {
        self.changes += 1;
    }
}

/// The place of a table in the image, in blocks.
#[derive(Clone, Copy, Debug, Default)]
struct Region {
    first: usize,
    capacity: usize,
    /// The changes that its owner had had when it was last compared.
    changes: Option<u64>,
    is_used: bool,
}

/// The image of the device's tables.
#[derive(Debug, Default)]
pub(crate) struct TableImage {
    blocks: Vec<Block>,
    /// By owner and name.
    regions: FxHashMap<(u64, &'static str), Region>,
    /// The blocks that the device lacks.
    unsent: Vec<u32>,
    /// Scratch: for each block of a table, whether it differs.
    differs: Vec<bool>,
}

/// Puts tables in the image, and gives the address of each.
pub(crate) struct TableWriter<'a> {
    pub image: &'a mut TableImage,
    pub pool: &'a Pool,
}

impl TableWriter<'_> {
    /// A table that changes only with its owner.
    pub fn follow(&mut self, owner: Revision, name: &'static str, values: &[impl Pod]) -> u32 {
        self.kept(owner, name).unwrap_or_else(|| {
            self.compare((owner.owner, name), Some(owner.changes), cast_slice(values))
        })
    }

    /// The same for one that has to be made.
    pub fn build<T: Pod>(
        &mut self,
        owner: Revision,
        name: &'static str,
        make: impl FnOnce() -> Vec<T>,
    ) -> u32 {
        self.kept(owner, name).unwrap_or_else(|| self.follow(owner, name, &make()))
    }

    /// A short table that has no owner, and is compared every time.
    pub fn put(&mut self, name: &'static str, values: &[impl Pod]) -> u32 {
        self.compare((0, name), None, cast_slice(values))
    }

    fn kept(&mut self, owner: Revision, name: &'static str) -> Option<u32> {
        let region = self.image.regions.get_mut(&(owner.owner, name))?;
        region.is_used = true;
        (region.changes == Some(owner.changes)).then_some((region.first * PATCH_WORDS) as u32)
    }

    fn compare(&mut self, key: (u64, &'static str), changes: Option<u64>, words: &[u32]) -> u32 {
        let TableImage { blocks, regions, unsent, differs } = &mut *self.image;
        let count = words.len().div_ceil(PATCH_WORDS);
        let region = regions.entry(key).or_default();
        if region.capacity < count {
            // One that has grown once is likely to again.
            let capacity = if region.capacity == 0 { count } else { count + count / 2 };
            *region = Region { first: blocks.len(), capacity, ..*region };
            blocks.resize(region.first + capacity, [0; _]);
            unsent.extend(region.first as u32..blocks.len() as u32);
        }
        region.changes = changes;
        region.is_used = true;

        differs.resize(count, false);
        let own = (&mut blocks[region.first..][..count], &mut differs[..]);
        self.pool.for_each_chunk(own, BLOCKS_PER_TASK, |first, (blocks, differs)| {
            let new = words[first * PATCH_WORDS..].chunks(PATCH_WORDS);
            for ((block, differs), new) in blocks.iter_mut().zip(differs).zip(new) {
                *differs = block[..new.len()] != *new;
                if *differs {
                    block[..new.len()].copy_from_slice(new);
                }
            }
        });
        let changed = (region.first as u32..).zip(&*differs).filter(|(_, differs)| **differs);
        unsent.extend(changed.map(|(block, _)| block));
        (region.first * PATCH_WORDS) as u32
    }
}

impl TableImage {
    /// Begins a tick. Every address that was given before it may be wrong.
    pub fn collect_garbage(&mut self) {
        self.regions.retain(|_, region| std::mem::take(&mut region.is_used));
        let used: usize = self.regions.values().map(|region| region.capacity).sum();
        if self.blocks.len() > 2 * used + WASTED_BLOCKS {
            *self = Self::default();
        }
    }

    pub fn words(&self) -> &[u32] {
        self.blocks.as_flattened()
    }

    pub fn has_changed(&self) -> bool {
        !self.unsent.is_empty()
    }

    /// Every block, and the numbers of those that have changed since the last call.
    pub fn take_changes(&mut self) -> (&[Block], Drain<'_, u32>) {
        self.unsent.sort();
        self.unsent.dedup();
        (&self.blocks, self.unsent.drain(..))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::test_crowds::pool;

    #[test]
    fn only_the_blocks_that_differ_are_sent_and_dead_tables_are_dropped() {
        let (pool, mut image) = (pool(), TableImage::default());
        let mut owner = Revision::default();
        let mut words = vec![7_u32; 1000];
        let first = TableWriter { image: &mut image, pool: &pool }.follow(owner, "words", &words);
        image.unsent.clear();

        words[130] = 8;
        owner.advance();
        assert_eq!(
            TableWriter { image: &mut image, pool: &pool }.follow(owner, "words", &words),
            first
        );
        assert_eq!(image.unsent, [2]);

        let large = vec![1_u32; 4096 * PATCH_WORDS];
        for _ in 0..40 {
            image.collect_garbage();
            TableWriter { image: &mut image, pool: &pool }.follow(
                Revision::default(),
                "words",
                &large,
            );
            assert!(image.blocks.len() <= 2 * WASTED_BLOCKS);
        }
    }
}
