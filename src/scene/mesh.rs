//! Meshes that a program makes or loads, and their materials.

use std::f32::consts::{FRAC_PI_2, TAU};
use std::path::Path;

use ae3d_core::{Aabb, Transform, colour};
use ae3d_data::{Cache, Loaded, Model, Part, TextureMap, Wrap};
use ae3d_jobs::Pool;
use glam::{Vec2, Vec3};
use image::RgbaImage;

use super::Light;
use crate::Error;
use crate::error::{bad_argument, check_point, check_range};

/// How a surface takes light.
#[derive(Clone, Debug)]
#[must_use]
pub struct Material {
    plain: ae3d_data::Material,
    glow: f32,
    /// The width of its rows, and its texels.
    texture: Option<(u32, Vec<[u8; 4]>)>,
    map: TextureMap,
}

impl Material {
    /// A matt, opaque surface of an sRGB colour.
    pub fn new([red, green, blue]: [u8; 3]) -> Self {
        let colour = colour::to_linear([red, green, blue, 255]).into();
        Self {
            plain: ae3d_data::Material { colour, ..Default::default() },
            glow: 0.0,
            texture: None,
            map: TextureMap::new(0),
        }
    }

    /// From 0 for a mirror to 1 for chalk. The default is 0.8.
    pub fn roughness(mut self, roughness: f32) -> Self {
        self.plain.roughness = roughness;
        self
    }

    /// Bare metal, whose reflections take its colour.
    pub fn metal(mut self) -> Self {
        self.plain.metallic = 1.0;
        self
    }

    /// Gives off its own colour, this brightly. It lights nothing else, and like a lamp it is dimmer by day.
    pub fn glow(self, glow: f32) -> Self {
        Self { glow, ..self }
    }

    /// Lets what is behind it show through, at less than 1.
    pub fn opacity(mut self, opacity: f32) -> Self {
        self.plain.colour[3] = opacity;
        self.plain.blended = opacity < 1.0;
        self
    }

    /// Multiplies its colour by an image that repeats: rows of `width` sRGB texels with alpha, from the top.
    pub fn texture(self, width: u32, texels: Vec<[u8; 4]>) -> Self {
        Self { texture: Some((width, texels)), ..self }
    }

    /// Shows the texture's texels as squares from close by, as pixel art needs.
    pub fn pixelated(mut self) -> Self {
        self.map.nearest = true;
        self
    }

    /// Carries the texture's edges on outwards, in place of repeating it.
    pub fn clamped(mut self) -> Self {
        self.map.wrap = [Wrap::Clamp; 2];
        self
    }

    /// Shows its colour whatever the light, by day and by night.
    pub fn unlit(mut self) -> Self {
        self.plain.unlit = true;
        self
    }

    fn checked(self) -> Result<(ae3d_data::Material, Vec<RgbaImage>), Error> {
        let Self { mut plain, glow, texture, map } = self;
        check_range("a material's roughness", plain.roughness, 0.0..=1.0)?;
        check_range("a material's opacity", plain.colour[3], 0.0..=1.0)?;
        check_range("a material's glow", glow, 0.0..=1e4)?;
        plain.emission = [0, 1, 2].map(|channel| plain.colour[channel] * glow);
        let Some((width, texels)) = texture else { return Ok((plain, Vec::new())) };
        let count = texels.len();
        let rows = count
            .checked_div(width as usize)
            .filter(|&rows| rows > 0 && rows * width as usize == count);
        let image =
            rows.and_then(|rows| RgbaImage::from_raw(width, rows as u32, texels.into_flattened()));
        plain.texture = Some(map);
        plain.emission_texture = Some(map);
        Ok((
            plain,
            vec![image.ok_or_else(|| {
                bad_argument(format!("a texture's {count} texels are not whole rows of {width}"))
            })?],
        ))
    }
}

/// A corner of a [`Mesh`]'s triangles.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Vertex(ae3d_data::Vertex);

impl Vertex {
    /// A white one. Its normal may have any length.
    pub fn new(position: impl Into<Vec3>, normal: impl Into<Vec3>) -> Self {
        Self(ae3d_data::Vertex::new(position.into(), normal.into().normalize_or(Vec3::Y)))
    }

    /// An sRGB colour that multiplies the material's.
    pub fn colour(self, [red, green, blue]: [u8; 3]) -> Self {
        Self(ae3d_data::Vertex { colour: [red, green, blue, 255], ..self.0 })
    }

    /// Its place in the material's texture, from `[0, 0]` at the top left to `[1, 1]`.
    pub fn uv(self, uv: impl Into<Vec2>) -> Self {
        Self(ae3d_data::Vertex { uv: uv.into(), ..self.0 })
    }
}

/// Triangles that are ready to draw. Each way of making one refuses numbers that are out of their range.
#[derive(Clone, Debug)]
#[must_use]
pub struct Mesh {
    pub(crate) model: Model,
    pub(crate) warnings: Vec<String>,
}

impl Mesh {
    /// Triangles that run anticlockwise from the front, always drawn as they are.
    pub fn new(
        vertices: &[Vertex],
        triangles: &[[u32; 3]],
        material: Material,
    ) -> Result<Self, Error> {
        Ok(Self {
            model: Model::exact(gather(vertices, triangles, material)?),
            warnings: Vec::new(),
        })
    }

    /// The same, with coarser levels to draw from afar. They take a while to make.
    pub fn with_levels(
        vertices: &[Vertex],
        triangles: &[[u32; 3]],
        material: Material,
        pool: &Pool,
    ) -> Result<Self, Error> {
        Ok(Self {
            model: Model::build(gather(vertices, triangles, material)?, pool),
            warnings: Vec::new(),
        })
    }

    /// An OBJ, glTF, GLB or FBX file at rest, with its materials and coarser levels. The [`Cache`] is a resource.
    pub fn load(path: impl AsRef<Path>, cache: &Cache, pool: &Pool) -> Result<Self, Error> {
        let Loaded { value, warnings } = cache.model(path.as_ref(), pool)?;
        Ok(Self { model: value, warnings })
    }

    /// A box about the origin, with sides of these whole lengths. Each face has the whole texture.
    pub fn cuboid(size: impl Into<Vec3>, material: Material) -> Result<Self, Error> {
        let half = size.into() / 2.0;
        Self::blocks([Aabb { min: -half, max: half }], material)
    }

    /// Some such boxes anywhere, which may overlap: enough to block out a level.
    pub fn blocks(
        blocks: impl IntoIterator<Item = Aabb>,
        material: Material,
    ) -> Result<Self, Error> {
        let mut vertices = Vec::new();
        let mut triangles = Vec::new();
        for block in blocks {
            for side in block.size().to_array() {
                check_range("a side of a cuboid", side, 1e-4..=1e5)?;
            }
            for face in 0..6 {
                let sign = if face < 3 { 1.0 } else { -1.0 };
                let [out, right, up] = [0, 1, 2].map(|step| Vec3::AXES[(face + step) % 3]);
                let corner = |[x, y]: [f32; 2]| {
                    let is_far = ((out + right * x) * sign + up * y).cmpgt(Vec3::ZERO);
                    Vertex::new(Vec3::select(is_far, block.max, block.min), out * sign)
                        .uv(Vec2::new(x, -y) / 2.0 + 0.5)
                };
                let first = vertices.len() as u32;
                triangles.extend([[0, 1, 2], [0, 2, 3]].map(|it| it.map(|corner| corner + first)));
                vertices.extend([[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]].map(corner));
            }
        }
        Self::new(&vertices, &triangles, material)
    }

    /// A ball about the origin.
    pub fn sphere(radius: f32, material: Material) -> Result<Self, Error> {
        Self::capsule(radius, 0.0, material)
    }

    /// Everything within `radius` of a segment along Y, about the origin.
    pub fn capsule(radius: f32, length: f32, material: Material) -> Result<Self, Error> {
        const SIDES: u32 = 32;
        const RINGS: u32 = 9;
        check_range("a radius", radius, 1e-4..=1e5)?;
        check_range("the length of a capsule", length, 0.0..=1e5)?;
        let vertex = |index: u32| {
            let ring = index / (SIDES + 1);
            let side = (index % (SIDES + 1)) as f32 / SIDES as f32;
            // The equator has a ring for each half.
            let down = (ring - ring / RINGS) as f32 / (RINGS - 1) as f32;
            let (across, rise) = libm::sincosf(down * FRAC_PI_2);
            let (x, z) = libm::sincosf(side * TAU);
            let normal = Vec3::new(x * across, rise, z * across);
            let end = if ring < RINGS { 0.5 } else { -0.5 };
            Vertex::new(normal * radius + Vec3::Y * length * end, normal).uv([side, down / 2.0])
        };
        let corners = (0..2 * RINGS - 1)
            .flat_map(|ring| (0..SIDES).map(move |side| ring * (SIDES + 1) + side));
        let triangles: Vec<_> = corners
            .flat_map(|at| [[at, at + SIDES + 1, at + SIDES + 2], [at, at + SIDES + 2, at + 1]])
            .collect();
        Self::new(
            &(0..2 * RINGS * (SIDES + 1)).map(vertex).collect::<Vec<_>>(),
            &triangles,
            material,
        )
    }

    /// The lights that its file places, each with its transform within the mesh. Give them nodes under the mesh's own.
    pub fn lights(&self) -> impl Iterator<Item = (Light, Transform)> {
        self.model.lights.iter().copied().map(Light::at_origin)
    }

    /// The box round it.
    pub fn bounds(&self) -> Aabb {
        self.model.bounds
    }
}

fn gather(
    vertices: &[Vertex],
    triangles: &[[u32; 3]],
    material: Material,
) -> Result<ae3d_data::Mesh, Error> {
    let (material, textures) = material.checked()?;
    for Vertex(vertex) in vertices {
        check_point("a vertex", vertex.position)?;
        check_range("a texture coordinate", vertex.uv.length(), 0.0..=1e6)?;
    }
    let indices = triangles.as_flattened().to_vec();
    match indices.iter().max() {
        None => Err(bad_argument("a mesh needs a triangle")),
        Some(&last) if last as usize >= vertices.len() => Err(bad_argument(format!(
            "a triangle names vertex {last}, and there are {}",
            vertices.len()
        ))),
        Some(_) => Ok(ae3d_data::Mesh {
            vertices: vertices.iter().map(|vertex| vertex.0).collect(),
            parts: vec![Part { indices, ..Part::default() }],
            materials: vec![material],
            textures,
            lights: Vec::new(),
        }),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_built_in_shapes_face_outwards_and_have_their_volume() {
        let white = || Material::new([255; 3]);
        let ball = TAU * 2.0 / 3.0;
        for (mesh, volume) in [
            (Mesh::cuboid([1.0, 2.0, 3.0], white()), 6.0),
            (Mesh::sphere(1.0, white()), ball),
            (Mesh::capsule(1.0, 2.0, white()), ball + TAU),
        ] {
            let found: f32 = mesh
                .unwrap()
                .model
                .triangles(Default::default())
                .map(|[a, b, c]| a.dot(b.cross(c)) / 6.0)
                .sum();
            assert!((found / volume - 1.0).abs() < 0.02, "{found} for {volume}");
        }
    }

    #[test]
    fn a_mesh_has_coarser_levels_only_if_they_are_asked_for() {
        const SIDE: u32 = 33;
        let at = |index: u32| Vec3::new((index % SIDE) as f32, 0.0, (index / SIDE) as f32);
        let vertices: Vec<_> =
            (0..SIDE * SIDE).map(|index| Vertex::new(at(index), Vec3::Y)).collect();
        let corners = (0..SIDE * (SIDE - 1)).filter(|index| index % SIDE < SIDE - 1);
        let triangles: Vec<_> =
            corners.flat_map(|a| [[a, a + SIDE, a + 1], [a + 1, a + SIDE, a + SIDE + 1]]).collect();
        let white = || Material::new([255; 3]);
        let exact = Mesh::new(&vertices, &triangles, white()).unwrap();
        let levelled =
            Mesh::with_levels(&vertices, &triangles, white(), &Pool::new(1).unwrap()).unwrap();
        assert!(exact.model.levels.len() == 1 && levelled.model.levels.len() > 1);
    }

    #[test]
    fn a_bad_mesh_is_refused_with_its_cause() {
        let corner = Vertex::new(Vec3::ZERO, Vec3::Y);
        let white = || Material::new([255; 3]);
        for (mesh, cause) in [
            (Mesh::new(&[corner; 3], &[[0, 1, 3]], white()), "vertex 3"),
            (Mesh::new(&[corner; 3], &[], white()), "needs a triangle"),
            (Mesh::new(&[Vertex::new(Vec3::NAN, Vec3::Y)], &[[0; 3]], white()), "NaN"),
            (Mesh::sphere(1.0, white().roughness(2.0)), "roughness is 2"),
            (Mesh::sphere(1.0, white().texture(2, vec![[0; 4]; 3])), "rows of 2"),
            (Mesh::cuboid([1.0, 0.0, 1.0], white()), "side of a cuboid"),
        ] {
            assert!(mesh.unwrap_err().to_string().contains(cause), "{cause}");
        }
    }
}
