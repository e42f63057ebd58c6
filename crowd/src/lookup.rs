//! Short tables that SIMD lanes can index.

use std::ops::{Index, IndexMut};

use ae3d_core::lanes::{Element, Lanes, MAX_WIDTH};
use serde::{Deserialize, Serialize};

/// Stands for any index that is missing.
pub(crate) const NONE: u32 = u32::MAX;
/// What follows a table's values, so that a short one can be read by shuffle.
const PADDING: usize = 2 * MAX_WIDTH;

/// A table of one value for each group, goal, state or gait.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct LookupTable<T>(Vec<T>);

impl<T: Element> LookupTable<T> {
    #[inline(always)]
    pub fn get<L: Lanes>(&self, lanes: L, indices: L::U) -> T::In<L> {
        if self.0.len() <= L::WINDOW + PADDING {
            lanes.shuffle(&self.0, indices)
        } else {
            lanes.gather(&self.0, 0, indices)
        }
    }
}

impl<T> LookupTable<T> {
    pub fn len(&self) -> usize {
        self.0.len() - PADDING
    }
}

impl<T> Index<usize> for LookupTable<T> {
    type Output = T;

    fn index(&self, index: usize) -> &T {
        &self.0[index]
    }
}

impl<T> IndexMut<usize> for LookupTable<T> {
    fn index_mut(&mut self, index: usize) -> &mut T {
        &mut self.0[index]
    }
}

impl<T: Element> FromIterator<T> for LookupTable<T> {
    fn from_iter<I: IntoIterator<Item = T>>(values: I) -> Self {
        Self(values.into_iter().chain([T::zeroed(); PADDING]).collect())
    }
}
