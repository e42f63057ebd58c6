//! Plain surroundings, whose light can be worked out by hand.

use ae3d_data::{Light, Material, Mesh, Model, Part, Prop, Vertex};
use glam::{Affine3A, Mat3};

use super::*;

/// Of the floor, and of any block that is not told otherwise.
pub(super) const ALBEDO: f32 = 0.5;

pub(super) fn matte() -> Material {
    Material { colour: [ALBEDO, ALBEDO, ALBEDO, 1.0], roughness: 1.0, ..Material::default() }
}

/// Methods that build up a `Scenery` from quads and lights.
pub(super) trait SceneryBuilder {
    /// Level ground at y = 0.
    fn floor(material: Material) -> Self;
    fn block(self, min: [f32; 3], max: [f32; 3], material: Material) -> Self;
    /// A parallelogram, from its middle to the middles of two sides. It faces `right` cross `up`. Its second texture
    /// coordinates run leftwards.
    fn quad(
        self,
        middle: Vec3,
        right: Vec3,
        up: Vec3,
        material: Material,
        textures: Vec<RgbaImage>,
    ) -> Self;
    fn light(self, light: Light) -> Self;
}

impl SceneryBuilder for Scenery {
    fn floor(material: Material) -> Self {
        Self::default().quad(Vec3::ZERO, Vec3::X * 200.0, Vec3::NEG_Z * 200.0, material, Vec::new())
    }

    fn block(self, min: [f32; 3], max: [f32; 3], material: Material) -> Self {
        let (middle, half) =
            (Vec3::from(min).midpoint(max.into()), (Vec3::from(max) - Vec3::from(min)) / 2.0);
        let axes = Mat3::from_diagonal(half);
        (0..6).fold(self, |scenery, face| {
            let sign = if face < 3 { 1.0 } else { -1.0 };
            let [out, right, up] = [0, 1, 2].map(|step| axes.col((face + step) % 3));
            scenery.quad(middle + out * sign, right * sign, up, material.clone(), Vec::new())
        })
    }

    fn quad(
        mut self,
        middle: Vec3,
        right: Vec3,
        up: Vec3,
        material: Material,
        textures: Vec<RgbaImage>,
    ) -> Self {
        let corner = |[x, y]: [f32; 2]| Vertex {
            uv: Vec2::new(x, -y) / 2.0 + 0.5,
            second_uv: Vec2::new(-x, -y) / 2.0 + 0.5,
            ..Vertex::new(middle + right * x + up * y, right.cross(up).normalize())
        };
        let mesh = Mesh {
            vertices: [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]].map(corner).into(),
            parts: vec![Part { indices: vec![0, 1, 2, 0, 2, 3], ..Default::default() }],
            materials: vec![material],
            textures,
            lights: Vec::new(),
        };
        self.props.push(Prop {
            model: self.models.len() as u32,
            transform: Affine3A::IDENTITY,
            colour: [255; 3],
        });
        self.models.push(Model::build(mesh, &POOL));
        self
    }

    fn light(mut self, light: Light) -> Self {
        self.lights.push(light);
        self
    }
}

pub(super) fn lamp(position: Vec3, intensity: f32) -> Light {
    Light {
        position,
        intensity: Vec3::splat(intensity),
        range: 40.0,
        cone: None,
        shadows: true,
        nocturnal: false,
    }
}

pub(super) fn darkness() -> Lighting {
    Lighting { towards_sun: Vec3::Y, exposure: 1.0, emission: 1.0, ..Default::default() }
}

/// At 45 degrees from +X, and nothing else.
pub(super) fn sunshine() -> Lighting {
    Lighting { towards_sun: vec3(1.0, 1.0, 0.0).normalize(), sun: Vec3::ONE, ..darkness() }
}

/// From nearly straight above the origin.
pub(super) fn overhead(metres: f32) -> Camera {
    looking(vec3(0.0, metres, metres / 100.0), Vec3::ZERO)
}

pub(super) fn standing(x: f32, z: f32) -> Instance {
    Instance { position: [x, 0.0, z], ..Default::default() }
}
