//! Levels for the tests, made of boxes.

use ae3d_crowd::LevelMesh;
use glam::{Quat, Vec3};

/// Boxes and sheets in a frame of their own, which is turned about the origin to make the level.
#[derive(Default)]
pub struct Blockout {
    pub degrees: f32,
    /// The least and the greatest corner of each.
    pub boxes: Vec<[Vec3; 2]>,
    sheets: Vec<[Vec3; 4]>,
}

impl Blockout {
    pub fn turned(degrees: f32) -> Self {
        Self { degrees, ..Self::default() }
    }

    pub fn block(&mut self, x: [f32; 2], y: [f32; 2], z: [f32; 2]) -> &mut Self {
        let [a, b] = [0, 1].map(|end| Vec3::new(x[end], y[end], z[end]));
        self.boxes.push([a.min(b), a.max(b)]);
        self
    }

    /// A sheet that goes from one height to another along X.
    pub fn ramp(&mut self, x: [f32; 2], y: [f32; 2], z: [f32; 2]) -> &mut Self {
        self.sheets.push(
            [(0, 0), (0, 1), (1, 1), (1, 0)]
                .map(|(along, side)| Vec3::new(x[along], y[along], z[side])),
        );
        self
    }

    /// Treads from one height to another along X, each a slab with nothing under it.
    pub fn flight(&mut self, x: [f32; 2], y: [f32; 2], z: [f32; 2], treads: usize) -> &mut Self {
        let part = |range: [f32; 2], tread: usize| {
            range[0] + (range[1] - range[0]) * tread as f32 / treads as f32
        };
        for tread in 0..treads {
            let top = part(y, tread + 1);
            self.block([part(x, tread), part(x, tread + 1)], [top - 0.25, top], z);
        }
        self
    }

    pub fn to_world(&self, point: impl Into<Vec3>) -> Vec3 {
        Quat::from_rotation_y(self.degrees.to_radians()) * point.into()
    }

    pub fn to_own(&self, point: impl Into<Vec3>) -> Vec3 {
        Quat::from_rotation_y(-self.degrees.to_radians()) * point.into()
    }

    /// A point of its own ground, in the world.
    pub fn at(&self, [x, z]: [f32; 2]) -> [f32; 2] {
        let world = self.to_world([x, 0.0, z]);
        [world.x, world.z]
    }

    pub fn triangles(&self) -> Vec<[[f32; 3]; 3]> {
        const FACES: [[usize; 4]; 6] =
            [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]];
        let corner = |ends: &[Vec3; 2], bits: usize| {
            Vec3::new(ends[bits & 1].x, ends[bits >> 1 & 1].y, ends[bits >> 2].z)
        };
        let faces = self
            .boxes
            .iter()
            .flat_map(|ends| FACES.map(|face| face.map(|bits| corner(ends, bits))));
        let quads = faces
            .chain(self.sheets.iter().copied())
            .map(|quad| quad.map(|it| self.to_world(it).to_array()));
        quads.flat_map(|[a, b, c, d]| [[a, b, c], [a, c, d]]).collect()
    }

    pub fn mesh(&self) -> LevelMesh {
        LevelMesh::new(self.triangles())
    }

    /// What is wrong with a figure's place among the boxes, judged by the boxes alone.
    pub fn fault(&self, position: [f32; 3]) -> Option<&'static str> {
        let feet = self.to_own(position);
        let around = |reach: f32| {
            let is_near = move |&&[min, max]: &&[Vec3; 2]| {
                feet.clamp(min, max).with_y(feet.y).distance(feet) <= reach
            };
            self.boxes.iter().filter(is_near)
        };
        if around(0.1).any(|[min, max]| min.y < feet.y + 1.6 && max.y > feet.y + 0.45) {
            return Some("in a wall");
        }
        let floor = around(0.0)
            .map(|[_, max]| max.y)
            .filter(|&top| top <= feet.y + 0.45)
            .fold(0.0, f32::max);
        // It takes a riser in a few ticks.
        match feet.y - floor {
            ..-0.2 => Some("under a floor"),
            0.2.. => Some("in the air"),
            _ => None,
        }
    }
}

pub const STOREY_METRES: f32 = 3.0;

/// A building 30 m square, whose floors are joined by switchback stairs in a well at each end. Each well has a door
/// 2 m wide on every floor, and another to the outside on the ground.
pub fn office(storeys: usize, degrees: f32) -> Blockout {
    let mut office = Blockout::turned(degrees);
    let whole = [0.0, storeys as f32 * STOREY_METRES];
    for side in [-1.0, 1.0] {
        let x = |near: f32, far: f32| [side * near, side * far];
        office.block([-15.2, 15.2], whole, x(15.0, 15.2));
        office.block(x(22.4, 22.6), whole, [-2.4, 2.4]).block(x(15.2, 22.4), whole, [2.2, 2.4]);
        office.block(x(17.4, 22.4), whole, [-2.4, -2.2]).block(
            x(15.2, 17.4),
            [2.4, whole[1]],
            [-2.4, -2.2],
        );
        office.block(x(17.4, 20.2), whole, [-0.1, 0.1]);
        for z in [[-15.0, -1.0], [1.0, 15.0]] {
            office.block(x(15.0, 15.2), whole, z);
        }
        for storey in 1..storeys {
            let [under, middle, y] =
                [1.0, 0.5, 0.0].map(|down| (storey as f32 - down) * STOREY_METRES);
            office.flight(x(17.4, 20.2), [under, middle], [0.1, 2.2], 9);
            office.block(x(20.2, 22.4), [middle - 0.25, middle], [-2.2, 2.2]);
            office.flight(x(20.2, 17.4), [middle, y], [-2.2, -0.1], 9);
            office.block(x(15.0, 17.4), [y - 0.25, y], [-2.2, 2.2]);
        }
    }
    for storey in 1..storeys {
        let y = storey as f32 * STOREY_METRES;
        office.block([-15.0, 15.0], [y - 0.25, y], [-15.0, 15.0]);
    }
    office
}
