//! Hills for two armies, the places of their regiments, and forts.
//!
//! The armies face each other across x = 0. A *line* is a row of regiments along Z, and line 0 is the front.

use ae3d_core::random::Random;
use ae3d_data::{HeightGrid, HeightImage, Light, Prop};
use glam::{Affine3A, UVec2, Vec2, Vec3};

use crate::Town;
use crate::fort::{self, FORT_HALF};
use crate::noise::{noise, ramp};

/// The ground that a regiment has, with the lanes about it: along X, and along Z.
const PLOT_METRES: Vec2 = Vec2::new(14.0, 40.0);
/// The most by which a regiment is off its mark, which leaves the lanes open.
const STRAY_METRES: Vec2 = Vec2::new(1.5, 2.0);
/// From the middle of the field to the plots of each front line.
const GAP_METRES: f32 = 7.0;
/// The front is this many times as long as an army is deep.
const BREADTH: f32 = 3.6;
const MARGIN_METRES: f32 = 90.0;
/// The further lines that may stand in that margin.
const RESERVE_LINES: u32 = 5;
/// The most regiments that stand side by side as one brigade.
const BRIGADE_COLUMNS: u32 = 3;
const CELL_METRES: f32 = 4.0;
const MAX_CELLS: f32 = 1024.0;
/// The hills repeat after this far.
const HILLS_METRES: f32 = 4096.0;
/// There is a fort in every so many columns, over these lines of the eastern army.
const FORT_EVERY: i32 = 16;
const FORT_LINES: std::ops::Range<u32> = 1..4;

/// The plan of a battlefield.
#[derive(Clone, Copy, Debug)]
pub struct Battlefield {
    /// The regiments in a line, which is odd.
    pub columns: u32,
    /// The lines that each army has room for.
    pub lines: u32,
    hills_metres: f32,
    has_forts: bool,
}

/// What a regiment's plot has on it.
#[derive(Clone, Copy, PartialEq)]
pub enum Plot {
    /// Nothing.
    Open,
    /// The platform of a fort.
    Platform,
    /// The rest of one.
    Yard,
}

impl Battlefield {
    /// With room in each army for so many regiments.
    pub fn holding(regiments: u32, hills_metres: f32, has_forts: bool) -> Self {
        let columns =
            ((regiments as f32 * BREADTH * PLOT_METRES.x / PLOT_METRES.y).sqrt() as u32) | 1;
        let has_forts = has_forts && columns > 1;
        let taken =
            if has_forts { (columns / FORT_EVERY as u32 + 2) * FORT_LINES.len() as u32 } else { 0 };
        let lines = (regiments + taken).div_ceil(columns).max(FORT_LINES.end);
        Self { columns, lines, hills_metres, has_forts }
    }

    /// Of its ground, which is centred on the origin.
    pub fn size(&self) -> Vec2 {
        let armies = PLOT_METRES * Vec2::new(2.0 * self.lines as f32, self.columns as f32);
        armies + 2.0 * MARGIN_METRES + Vec2::X * (2.0 * GAP_METRES)
    }

    /// The places of an army's regiments, by line and column, in the order in which they are filled: in brigades, of
    /// which the front line is one. So that the rear and the flanks are ragged, some that are far from the front's middle
    /// come last.
    pub fn brigades(&self, side: f32) -> Vec<Vec<(u32, i32)>> {
        let random = Random::new(u64::from(side > 0.0));
        let is_open = |&(line, column): &(u32, i32)| self.plot(side, line, column) == Plot::Open;
        let half = self.columns as i32 / 2;
        let mut brigades = vec![(0.0, Vec::from_iter(self.columns_outwards().map(|it| (0, it))))];
        for line in 1..self.lines + RESERVE_LINES {
            let mut first = -half;
            while first <= half {
                let dice = random.fork(line).fork(first as u32);
                let last = half.min(first + (dice.word(0) % BRIGADE_COLUMNS) as i32);
                let across = (first + last) as f32 / self.columns as f32;
                let wave = noise(Vec2::new(0.5 + across / 2.0, 0.5 + side / 4.0), [7, 5]);
                let delay = 0.3 * libm::powf(across, 4.0) + 0.1 * wave + 0.14 * dice.fraction(1);
                let plots = (first..=last).map(|column| (line, column)).filter(is_open);
                brigades.push((line as f32 * (1.0 + delay), plots.collect()));
                first = last + 1;
            }
        }
        brigades.sort_by(|a, b| a.0.total_cmp(&b.0));
        brigades.into_iter().map(|(_, plots)| plots).collect()
    }

    /// The columns, from the middle outwards.
    pub fn columns_outwards(&self) -> impl Iterator<Item = i32> + use<> {
        (0..self.columns as i32)
            .map(|index| if index % 2 == 1 { (index + 1) / 2 } else { -index / 2 })
    }

    /// The middle of a plot. `side` is -1 for the west, and 1 for the east.
    fn plot_centre(&self, side: f32, line: u32, column: i32) -> Vec2 {
        Vec2::new(
            side * (GAP_METRES + (line as f32 + 0.5) * PLOT_METRES.x),
            column as f32 * PLOT_METRES.y,
        )
    }

    /// Where a regiment stands. Lines are staggered and each regiment is a little off its mark, or an army would be a grid.
    pub fn station(&self, side: f32, line: u32, column: i32) -> Vec2 {
        let centre = self.plot_centre(side, line, column);
        if self.plot(side, line, column) != Plot::Open {
            return centre;
        }

        let of_line = Random::new(u64::from(side > 0.0)).fork(line);
        let is_aligned = line == 0 || (side > 0.0 && self.has_forts && FORT_LINES.contains(&line));
        let most_stagger = if is_aligned { 0.0 } else { 0.1 * (self.columns - 1).min(5) as f32 };
        let stagger = Vec2::Y * PLOT_METRES * most_stagger * (2.0 * of_line.fraction(0) - 1.0);
        let own = of_line.fork(column as u32);
        centre + stagger + STRAY_METRES * Vec2::from([0, 1].map(|it| 2.0 * own.fraction(it) - 1.0))
    }

    /// The middle and the size of the lane before a line.
    pub fn lane(&self, side: f32, line: u32) -> [Vec2; 2] {
        let centre = self.plot_centre(side, line, 0) - Vec2::X * (side * PLOT_METRES.x / 2.0);
        [centre, Vec2::new(2.0, self.columns as f32 * PLOT_METRES.y)]
    }

    /// What is on a plot.
    pub fn plot(&self, side: f32, line: u32, column: i32) -> Plot {
        if side < 0.0 || !FORT_LINES.contains(&line) || !self.fort_columns().any(|it| it == column)
        {
            Plot::Open
        } else if line == FORT_LINES.start {
            Plot::Platform
        } else {
            Plot::Yard
        }
    }

    fn fort_columns(&self) -> impl Iterator<Item = i32> {
        self.columns_outwards()
            .filter(|column| self.has_forts && column.rem_euclid(FORT_EVERY) == 1)
    }

    fn fort_centres(&self) -> impl Iterator<Item = Vec2> {
        self.fort_columns().map(|column| self.plot_centre(1.0, FORT_LINES.start + 1, column))
    }

    /// A valley along the front, which the hills rise from.
    fn natural_height(&self, at: Vec2) -> f32 {
        let unit = at / HILLS_METRES + 4.0;
        let lumps = 0.55 + 0.32 * noise(unit, [27, 23]) + 0.1 * noise(unit, [67, 71]);
        let from_valley = smooth(ramp(at.x.abs(), 0.0, 130.0));
        let from_edge =
            smooth(ramp((self.size() / 2.0 - at.abs()).min_element(), 0.0, MARGIN_METRES));
        self.hills_metres * lumps * (0.08 + 0.92 * from_valley) * from_edge
    }

    /// The heights of its ground, which is level under each fort.
    pub fn terrain(&self) -> HeightGrid {
        let cells = (self.size() / CELL_METRES).ceil().min(Vec2::splat(MAX_CELLS));
        let size = cells.as_uvec2() + 1;
        let forts: Vec<(Vec2, f32)> =
            self.fort_centres().map(|it| (it, self.natural_height(it))).collect();
        let cell = (self.size() / cells).max_element();
        let height = |index: u32| {
            let at =
                (UVec2::new(index % size.x, index / size.x).as_vec2() / cells - 0.5) * self.size();
            let mut height = self.natural_height(at);
            for &(centre, level) in &forts {
                let outside = ((at - centre).abs() - FORT_HALF - cell).max(Vec2::ZERO).length();
                height += (level - height) * smooth(ramp(outside, 24.0, 0.0));
            }
            height
        };
        let samples = (0..size.element_product()).map(height).collect();
        HeightGrid::new(HeightImage { size, samples }, Vec2::ZERO, self.size(), 1.0)
    }
}

fn smooth(along: f32) -> f32 {
    along * along * (3.0 - 2.0 * along)
}

impl Town {
    /// Stands a battlefield's forts on its terrain, and gives their props, whose every floor is to be walked.
    pub fn add_forts(&mut self, field: &Battlefield, terrain: &HeightGrid) -> Vec<Prop> {
        let model = self.add_model(fort::walls());
        let place =
            |at: Vec2| Affine3A::from_translation(Vec3::new(at.x, terrain.height_at(at), at.y));
        let forts: Vec<Prop> = field
            .fort_centres()
            .map(|at| Prop { model, transform: place(at), colour: [255; 3] })
            .collect();
        for (number, &fort) in forts.iter().enumerate() {
            let trim = fort::trim(number);
            let trim_model = self.add_model(trim.model);
            self.scenery.props.extend([fort, Prop { model: trim_model, ..fort }]);
            let placed = trim.lights.iter().filter(|_| self.furnishing.lamps).map(|&light| Light {
                position: fort.transform.transform_point3(light.position),
                ..light
            });
            self.scenery.lights.extend(placed);
        }
        forts
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn regiments_stand_off_the_grid_and_clear_of_each_other_and_the_forts() {
        const REGIMENT_METRES: Vec2 = Vec2::new(8.8, 35.2);
        let field = Battlefield::holding(400, 18.0, true);
        let mut stations = Vec::new();
        for side in [-1.0, 1.0] {
            let plots = field.brigades(side).concat();
            assert!(plots.len() >= 400);
            stations.extend(plots.iter().map(|&(line, column)| field.station(side, line, column)));
        }

        for (index, &station) in stations.iter().enumerate() {
            let is_clear = |other: Vec2, reach: Vec2| (station - other).abs().cmpge(reach).any();
            assert!(stations[..index].iter().all(|&other| is_clear(other, REGIMENT_METRES)));
            assert!(field.fort_centres().all(|it| is_clear(it, FORT_HALF + REGIMENT_METRES / 2.0)));
            assert!((station.abs() + REGIMENT_METRES).cmplt(field.size() / 2.0).all());
        }
        let is_off_its_column = |it: &&Vec2| (6.0..34.0).contains(&it.y.rem_euclid(PLOT_METRES.y));
        assert!(stations.iter().filter(is_off_its_column).count() > stations.len() / 3);
    }
}
