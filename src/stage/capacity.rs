//! How much of a stage the renderer has room for.

use super::Stage;

/// The sizes of the renderer's tables for what a stage holds.
#[derive(Clone, Copy, Default)]
pub struct StageCapacity {
    pub props: u32,
    pub lights: u32,
    /// The rows of the actors' skinning palettes.
    pub palette_rows: u32,
    /// The records of the instance stream.
    pub records: usize,
}

#[doc(hidden)]
impl Stage {
    /// The number of its actors and of the members of its swarms.
    pub fn record_count(&self) -> usize {
        self.actors.len() + self.swarms.iter().map(|(_, members)| members.len()).sum::<usize>()
    }

    /// Sizes a renderer's tables, with room to grow. They start with no nodes, so all are sent again.
    pub fn reserve(&mut self) -> StageCapacity {
        let needs = self.needs();
        self.capacity = StageCapacity {
            props: 2 * needs.props + 1024,
            lights: 2 * needs.lights + 32,
            palette_rows: 2 * needs.palette_rows + 4096,
            records: needs.records + needs.records / 2 + 4096,
        };
        self.props.make_all_due();
        self.lights.make_all_due();
        self.capacity
    }

    /// Whether the renderer can draw all of it.
    pub fn fits_its_capacity(&self) -> bool {
        let needs = self.needs();
        let capacity = self.capacity;
        needs.props <= capacity.props
            && needs.lights <= capacity.lights
            && needs.palette_rows <= capacity.palette_rows
            && needs.records <= capacity.records
    }

    fn needs(&self) -> StageCapacity {
        StageCapacity {
            props: self.props.len(),
            lights: self.lights.len(),
            palette_rows: self.palette_rows(),
            records: self.record_count(),
        }
    }
}
