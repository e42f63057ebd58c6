//! Fixed-radius neighbour search on a uniform grid, which a counting sort fills.

use glam::{UVec2, Vec2};

use super::scene::Aabb;

/// Agents sorted by cell. A cell is as wide as the search radius, so a search reads nine.
pub struct NeighbourGrid {
    origin: Vec2,
    radius: f32,
    size: UVec2,
    /// The index into `entries` at which each cell starts, and then the end of the last.
    starts: Vec<u32>,
    entries: Vec<(usize, Vec2)>,
}

/// An agent that a search finds.
pub struct Neighbour {
    pub agent: usize,
    pub distance_squared: f32,
}

impl NeighbourGrid {
    pub fn new(area: Aabb, radius: f32) -> Self {
        let size = (area.size() / radius).ceil().as_uvec2();
        let starts = vec![0; size.element_product() as usize + 1];
        Self { origin: area.min, radius, size, starts, entries: Vec::new() }
    }

    pub fn rebuild(&mut self, agents: impl Iterator<Item = (usize, Vec2)> + Clone) {
        self.starts.fill(0);
        for (_, position) in agents.clone() {
            let cell = self.index(self.cell(position));
            self.starts[cell] += 1;
        }

        let mut total = 0;
        for start in &mut self.starts {
            total += *start;
            *start = total;
        }

        // Each cell fills from its end, which leaves `starts` at its start.
        self.entries.resize(total as usize, (0, Vec2::ZERO));
        for (agent, position) in agents {
            let cell = self.index(self.cell(position));
            self.starts[cell] -= 1;
            self.entries[self.starts[cell] as usize] = (agent, position);
        }
    }

    /// Fills `found` with up to `count` other agents within the radius, the nearest first.
    pub fn nearest(&self, agent: usize, position: Vec2, count: usize, found: &mut Vec<Neighbour>) {
        let cell = self.cell(position);
        let first = cell.saturating_sub(UVec2::ONE);
        let last = (cell + 1).min(self.size - 1);

        found.clear();
        for row in first.y..=last.y {
            let start = self.starts[self.index(first.with_y(row))] as usize;
            let end = self.starts[self.index(last.with_y(row)) + 1] as usize;
            for &(other, other_position) in &self.entries[start..end] {
                let distance_squared = position.distance_squared(other_position);
                if distance_squared < self.radius * self.radius && other != agent {
                    found.push(Neighbour { agent: other, distance_squared });
                }
            }
        }

        // Floats that are not negative sort as their bits do.
        let distance = |neighbour: &Neighbour| neighbour.distance_squared.to_bits();
        if found.len() > count {
            found.select_nth_unstable_by_key(count, distance);
            found.truncate(count);
        }
        found.sort_unstable_by_key(distance);
    }

    fn cell(&self, position: Vec2) -> UVec2 {
        ((position - self.origin) / self.radius).as_uvec2().min(self.size - 1)
    }

    fn index(&self, cell: UVec2) -> usize {
        (cell.y * self.size.x + cell.x) as usize
    }
}
