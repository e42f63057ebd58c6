//! Where in a quad a body's centre may be, as a bitmap of samples.
//!
//! A sample is free if it is further from every wall than the body's radius, by exact distance. So a gap keeps
//! its true width at any angle, and samples of 1/16 m join up through any that has 0.1 m to spare.

use glam::{UVec2, Vec2};

use crate::level::{CELL, SAMPLE_METRES, SQUARE};

/// What a sample is kept further from walls, for the rounding of positions far from the origin.
const SAFETY_METRES: f32 = 0.002;

/// The distance that samples keep from walls, so that the line between two neighbours keeps a radius.
pub(super) fn clearance(radius: f32) -> f32 {
    Vec2::new(radius, SAMPLE_METRES / 2.0).length() + SAFETY_METRES
}

/// A bit for each sample of a quad that is at most a square wide. A row runs along X.
#[derive(Clone)]
pub(super) struct FreeSpace {
    rows: [u64; SQUARE as usize],
    size: u32,
}

/// The bits from `first` to `last`.
fn run(first: u32, last: u32) -> u64 {
    (u64::MAX >> (63 - last)) & (u64::MAX << first)
}

/// The first bit of a row and the one after its last.
fn ends(row: u64) -> [u32; 2] {
    if row == 0 { [0; 2] } else { [row.trailing_zeros(), 64 - row.leading_zeros()] }
}

impl FreeSpace {
    pub fn full(size: u32) -> Self {
        Self { rows: [run(0, size - 1); _], size }
    }

    fn rows(&self) -> &[u64] {
        &self.rows[..self.size as usize]
    }

    /// Clears the samples within a radius of a line. All are measured in samples from the quad's corner.
    pub fn block(&mut self, [from, to]: [Vec2; 2], radius: f32) {
        let across = (to - from).perp().normalize_or_zero() * radius;
        let first_row = (from.y.min(to.y) - radius - 0.5).ceil().max(0.0) as u32;
        let end_row = ((from.y.max(to.y) + radius + 0.5).max(0.0) as u32).min(self.size);
        for row in first_row..end_row {
            // The shape is convex: two discs and the lines that join them.
            let z = row as f32 + 0.5;
            let (mut least, mut most) = (f32::INFINITY, f32::NEG_INFINITY);
            for end in [from, to] {
                let squared = radius * radius - (z - end.y) * (z - end.y);
                if squared >= 0.0 {
                    least = least.min(end.x - squared.sqrt());
                    most = most.max(end.x + squared.sqrt());
                }
            }
            for start in [from + across, from - across] {
                let part = (z - start.y) / (to.y - from.y);
                if (0.0..=1.0).contains(&part) {
                    let x = start.x + (to.x - from.x) * part;
                    least = least.min(x);
                    most = most.max(x);
                }
            }
            let first = (least - 0.5).ceil().max(0.0);
            let last = (most - 0.5).floor().min((self.size - 1) as f32);
            if first <= last {
                self.rows[row as usize] &= !run(first as u32, last as u32);
            }
        }
    }

    pub fn is_empty(&self) -> bool {
        self.rows().iter().all(|&row| row == 0)
    }

    pub fn is_full(&self) -> bool {
        self.rows().iter().all(|&row| row == run(0, self.size - 1))
    }

    /// The quarter that starts at a sample.
    pub fn quarter(&self, corner: UVec2) -> Self {
        let mut quarter = Self::full(self.size / 2);
        for (to, from) in quarter.rows.iter_mut().zip(&self.rows()[corner.y as usize..]) {
            *to &= from >> corner.x;
        }
        quarter
    }

    /// Whether it is one convex piece, to within a sample. It is not empty.
    pub fn is_convex(&self) -> bool {
        let first = self.rows().iter().take_while(|&&row| row == 0).count();
        let last = self.rows().iter().rposition(|&row| row != 0).unwrap_or(first);
        let rows = &self.rows[first..=last];
        let is_one_run = |&row: &u64| row != 0 && row == run(ends(row)[0], ends(row)[1] - 1);
        let bulges_at = |stride: usize| {
            rows.windows(2 * stride + 1).all(|window| {
                let [before, middle, after] = [0, stride, 2 * stride].map(|at| ends(window[at]));
                2 * middle[0] <= before[0] + after[0] + 2
                    && 2 * middle[1] + 2 >= before[1] + after[1]
            })
        };
        rows.iter().all(is_one_run)
            && rows.windows(2).all(|pair| pair[0] & pair[1] != 0)
            && [1, 2, 4, 8, 16].into_iter().all(bulges_at)
    }

    /// The connected pieces of a cell.
    pub fn pieces(&self) -> impl Iterator<Item = Self> {
        const FIRST_COLUMN: u64 = 0x0101_0101_0101_0101;
        debug_assert_eq!(self.size, CELL);
        let mut left = u64::from_le_bytes(std::array::from_fn(|row| self.rows[row] as u8));
        std::iter::from_fn(move || {
            let mut piece = left & left.wrapping_neg();
            loop {
                let sideways = (piece << 1 & !FIRST_COLUMN) | (piece & !FIRST_COLUMN) >> 1;
                let grown = left & (piece | sideways | piece << 8 | piece >> 8);
                if std::mem::replace(&mut piece, grown) == grown {
                    break;
                }
            }
            left &= !piece;
            let mut space = Self::full(CELL);
            space.rows[..CELL as usize].copy_from_slice(&piece.to_le_bytes().map(u64::from));
            (piece != 0).then_some(space)
        })
    }

    /// The range of free samples along each side, in the order of [`Side`](super::node::Side).
    pub fn openings(&self) -> [[u16; 2]; 4] {
        let last = self.size - 1;
        let column = |x: u32| {
            self.rows().iter().enumerate().fold(0, |bits, (z, row)| bits | (row >> x & 1) << z)
        };
        [column(0), column(last), self.rows[0], self.rows[last as usize]]
            .map(|bits| ends(bits).map(|it| it as u16))
    }

    /// The corners of the least rectangle that holds it.
    pub fn bounds(&self) -> [UVec2; 2] {
        let along_x = ends(self.rows().iter().fold(0, |all, row| all | row));
        let along_z = ends(
            self.rows().iter().enumerate().fold(0, |all, (z, &row)| all | u64::from(row != 0) << z),
        );
        [0, 1].map(|end| UVec2::new(along_x[end], along_z[end]))
    }

    /// Its centroid, or the nearest free sample if that is not free. It is not empty.
    pub fn centre(&self) -> Vec2 {
        let runs = || {
            (0..).zip(self.rows()).filter(|it| *it.1 != 0).map(|(z, &row)| (z as f32 + 0.5, row))
        };
        let (mut sum, mut count) = (Vec2::ZERO, 0.0);
        for (z, row) in runs() {
            let [first, end] = ends(row);
            sum += Vec2::new((first + end) as f32 / 2.0, z) * row.count_ones() as f32;
            count += row.count_ones() as f32;
        }
        let centroid = sum / count;
        if self.rows[centroid.y as usize] >> centroid.x as u32 & 1 == 1 {
            return centroid;
        }
        let samples = runs().flat_map(|(z, row)| {
            (0..self.size)
                .filter(move |x| row >> x & 1 == 1)
                .map(move |x| Vec2::new(x as f32 + 0.5, z))
        });
        samples
            .min_by(|a, b| a.distance_squared(centroid).total_cmp(&b.distance_squared(centroid)))
            .unwrap_or(centroid)
    }
}
