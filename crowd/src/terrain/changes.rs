//! Where the walls have lately changed.

use crate::Rect;

/// The changes that are remembered: more than a tick is likely to make.
const KEPT: u32 = 256;

#[derive(Debug)]
pub(crate) struct Changes {
    /// How many there have been. It wraps.
    pub count: u32,
    areas: Box<[Rect; KEPT as usize]>,
}

impl Default for Changes {
    fn default() -> Self {
        Self { count: 0, areas: Box::new([Rect::point([0.0; 2]); KEPT as usize]) }
    }
}

impl Changes {
    pub fn note(&mut self, area: Rect) {
        self.areas[(self.count % KEPT) as usize] = area;
        self.count = self.count.wrapping_add(1);
    }

    /// The areas that have changed since there were `count`, unless some are forgotten.
    pub fn since(&self, count: u32) -> Option<impl Iterator<Item = Rect>> {
        let behind = self.count.wrapping_sub(count);
        let area = move |next: u32| self.areas[(count.wrapping_add(next) % KEPT) as usize];
        (behind <= KEPT).then(|| (0..behind).map(area))
    }
}
