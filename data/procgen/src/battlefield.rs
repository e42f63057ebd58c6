//! Hills for two armies, the places of their regiments, and forts.
//!
//! The armies face each other across x = 0. A *line* is a row of regiments along Z, and line 0 is the front.

use ae3d_core::Aabb;
use ae3d_core::random::Random;
use ae3d_data::{HeightGrid, HeightImage, Model, Prop};
use glam::{Affine3A, UVec2, Vec2, Vec3};

use crate::Town;
use crate::noise::{noise, ramp};
use crate::quads::{QuadMaterial, QuadMeshBuilder};
use crate::textures::MaterialKind;

/// The ground that a regiment has, with the lanes about it: along X, and along Z.
const PLOT_METRES: Vec2 = Vec2::new(14.0, 40.0);
/// The most by which a regiment is off its mark, which leaves the lanes open.
const STRAY_METRES: Vec2 = Vec2::new(1.5, 2.0);
/// From the middle of the field to the plots of each front line.
const GAP_METRES: f32 = 7.0;
/// The front is this many times as long as an army is deep.
const BREADTH: f32 = 3.6;
const MARGIN_METRES: f32 = 90.0;
const CELL_METRES: f32 = 4.0;
const MAX_CELLS: f32 = 1024.0;
/// The hills repeat after this far.
const HILLS_METRES: f32 = 4096.0;
/// There is a fort in every so many columns, over these lines of the eastern army.
const FORT_EVERY: i32 = 16;
const FORT_LINES: std::ops::Range<u32> = 1..4;
/// Its half size, the height of its walls, and the depth of the platform along its front.
const FORT_HALF: Vec2 = Vec2::new(20.0, 19.5);
const WALL_METRES: f32 = 5.0;
const PLATFORM_METRES: f32 = 12.0;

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
        let model = self.add_model(fort());
        let place =
            |at: Vec2| Affine3A::from_translation(Vec3::new(at.x, terrain.height_at(at), at.y));
        let forts: Vec<Prop> = field
            .fort_centres()
            .map(|at| Prop { model, transform: place(at), colour: [255; 3] })
            .collect();
        self.scenery.props.extend(&forts);
        forts
    }
}

/// A walled yard about the origin, with a platform along its western side, stairs up to that, a gate in each flank,
/// a tower at each corner, and a keep.
fn fort() -> Model {
    const STONE: QuadMaterial = QuadMaterial::new(MaterialKind::Ashlar, [180, 166, 142]);
    const THICKNESS: f32 = 1.2;
    const TREADS: u32 = 24;
    let mut quads = QuadMeshBuilder::default();
    let Vec2 { x: deep, y: wide } = FORT_HALF;
    let inner = PLATFORM_METRES - deep;
    let mut block = |x: [f32; 2], y: [f32; 2], z: [f32; 2]| {
        let Aabb { min, max } = Aabb::around([0, 1].map(|end| Vec3::new(x[end], y[end], z[end])));
        quads.cuboid(min.into(), max.into(), STONE);
        if y[1] > y[0] + 2.0 && y[1] >= WALL_METRES {
            add_battlements(&mut quads, Aabb { min, max }, x == [-deep, inner], STONE);
        }
    };

    block([-deep, inner], [-1.0, WALL_METRES], [-wide, wide]);
    block([deep - THICKNESS, deep], [-1.0, WALL_METRES], [-wide, wide]);
    block([6.0, 15.0], [-1.0, 14.0], [-4.5, 4.5]);
    for side in [-1.0, 1.0] {
        let flank = [side * (wide - THICKNESS), side * wide];
        block([inner, 2.0], [-1.0, WALL_METRES], flank);
        block([6.0, deep], [-1.0, WALL_METRES], flank);
        block([2.0, 6.0], [3.6, WALL_METRES], flank);
        for end in [-1.0, 1.0] {
            block(
                [end * (deep - 2.0), end * (deep + 1.5)],
                [-1.0, 9.0],
                [side * (wide - 1.0), side * (wide + 2.0)],
            );
        }
        for tread in 0..TREADS {
            let [near, far] = [tread, tread + 1].map(|it| inner + 0.32 * it as f32);
            let top = WALL_METRES * (TREADS - tread) as f32 / (TREADS + 1) as f32;
            block([near, far], [-1.0, top], [side * 8.0, side * 11.0]);
        }
    }
    quads.finish(&[])
}

/// Merlons along the top edges of a block. A platform has a parapet under them, and nothing on its inner side.
fn add_battlements(
    quads: &mut QuadMeshBuilder,
    Aabb { min, max }: Aabb,
    is_platform: bool,
    stone: QuadMaterial,
) {
    const THICKNESS: f32 = 0.45;
    const PITCH: f32 = 1.7;
    let is_thin = (max - min).x.min((max - min).z) < 2.0;
    for (axis, is_far) in [(0, false), (0, true), (2, false), (2, true)] {
        let along = 2 - axis;
        let length = (max - min)[along];
        if (is_platform && (axis, is_far) == (0, true))
            || length < 2.0
            || (is_thin && is_far != (max[axis] > 0.0))
        {
            continue;
        }
        let (mut low, mut high) = (min.with_y(max.y), max + Vec3::Y * 0.7);
        if is_far {
            low[axis] = max[axis] - THICKNESS
        } else {
            high[axis] = min[axis] + THICKNESS
        }
        quads.cuboid(low.into(), high.into(), stone);

        let count = (length / PITCH).round().max(2.0);
        let step = length / (2.0 * count - 1.0);
        (low.y, high.y) = (high.y, high.y + 0.65);
        for merlon in 0..count as u32 {
            low[along] = min[along] + 2.0 * merlon as f32 * step;
            high[along] = low[along] + step;
            quads.cuboid(low.into(), high.into(), stone);
        }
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
            for line in 0..field.lines {
                let open =
                    field.columns_outwards().filter(|&it| field.plot(side, line, it) == Plot::Open);
                stations.extend(open.map(|column| field.station(side, line, column)));
            }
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
