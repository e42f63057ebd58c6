//! Joins parsed chunks into a mesh: one vertex for each distinct corner, and normals where the file
//! has none.

use std::collections::HashMap;

use glam::{Vec2, Vec3};

use super::materials::MaterialLibrary;
use super::parse::{FaceCorner, NONE, ParsedChunk, Statement};
use super::polygon;
use crate::import::ImportContext;
use crate::material::FLIP_V;
use crate::rig::SourceStatistics;
use crate::{Fault, Mesh, Part, Vertex, limits};

/// Outside a smoothing group, faces that meet at more than 40 degrees keep a crease between them.
const CREASE_COSINE: f32 = 0.766;

pub(super) fn mesh(
    chunks: &[ParsedChunk],
    mut library: MaterialLibrary,
    import: &mut ImportContext,
) -> Result<(Mesh, SourceStatistics), Fault> {
    let triangles = chunks.iter().map(|chunk| chunk.corners.len() - 2 * chunk.faces.len()).sum();
    limits::TRIANGLES.check(triangles)?;
    let vertices =
        chunks.iter().map(|it| it.positions.len().max(it.uvs.len()).max(it.normals.len()));
    limits::require_mesh_memory(vertices.sum(), triangles)?;
    for (_, statement) in chunks.iter().flat_map(|chunk| &chunk.statements) {
        if let Statement::Library(line) = statement {
            library.read(line, import);
        }
    }

    let mut builder = MeshBuilder::new(chunks);
    let mut parts = HashMap::new();
    let mut name = "";
    let mut material = "";
    let mut group = 0;
    for chunk in chunks {
        let mut corners = &chunk.corners[..];
        let mut done = 0;
        let statements = chunk.statements.iter().map(|(face, statement)| (*face, Some(statement)));
        for (face, statement) in statements.chain([(chunk.faces.len(), None)]) {
            if face > done {
                let mesh = &mut builder.mesh;
                let material = library.material(material, mesh, import)?;
                let part = *parts.entry((name, material)).or_insert_with(|| {
                    mesh.parts.push(Part { name: name.to_owned(), material, indices: Vec::new() });
                    mesh.parts.len() - 1
                });
                limits::PARTS.check(mesh.parts.len())?;
                builder.add(
                    &chunk.faces[done..face],
                    &mut corners,
                    FaceState { part, material, group },
                )?;
                done = face;
            }
            match statement {
                Some(Statement::Name(text)) => name = text,
                Some(Statement::Material(text)) => material = text,
                Some(&Statement::Smooth(number)) => group = number,
                _ => {}
            }
        }
    }
    let materials = library.defined_count();
    let materials_used = library.used_count();
    let statistics =
        SourceStatistics { joints: 0, materials, materials_used, area: Some(builder.area) };
    Ok((builder.finish(), statistics))
}

/// The state that a run of faces shares.
#[derive(Clone, Copy)]
struct FaceState {
    part: usize,
    material: u32,
    group: u32,
}

/// The attributes that tell apart the vertices at one position, as a node of that position's linked
/// list. That is far quicker than a hash map, because neighbouring faces name neighbouring
/// positions.
#[derive(Clone, Copy)]
struct VertexLink {
    uv: u32,
    /// One of the file's normals or, past them, a [`GeneratedNormal`].
    normal: u32,
    material: u32,
    next: u32,
}

/// A generated normal, shared by faces around a position that have none in the file.
struct GeneratedNormal {
    first: Vec3,
    sum: Vec3,
    group: u32,
}

/// A mesh under construction, with the tables that deduplicate its vertices.
struct MeshBuilder {
    positions: Vec<Vec3>,
    colours: Vec<[u8; 4]>,
    uvs: Vec<Vec2>,
    normals: Vec<Vec3>,
    generated_normals: Vec<GeneratedNormal>,
    /// For each position, its latest vertex.
    heads: Vec<u32>,
    /// For each vertex.
    links: Vec<VertexLink>,
    mesh: Mesh,
    area: f64,
}

impl MeshBuilder {
    fn new(chunks: &[ParsedChunk]) -> Self {
        fn join<T: Copy>(chunks: &[ParsedChunk], array: fn(&ParsedChunk) -> &[T]) -> Vec<T> {
            chunks.iter().map(array).collect::<Vec<_>>().concat()
        }
        let positions = join(chunks, |chunk| &chunk.positions);
        let normals = join(chunks, |chunk| &chunk.normals);
        let mut colours = join(chunks, |chunk| &chunk.polypaint);
        let mut first = 0;
        for chunk in chunks {
            if !chunk.colours.is_empty() {
                colours.resize(first, [255; 4]);
                colours.extend(&chunk.colours);
            }
            first += chunk.positions.len();
        }
        let uvs = join(chunks, |chunk| &chunk.uvs);
        let count = positions.len();
        let vertices = positions.len().max(uvs.len()).max(normals.len()) * 5 / 4;
        Self {
            generated_normals: Vec::with_capacity(if normals.is_empty() { vertices } else { 0 }),
            heads: vec![NONE; count],
            links: Vec::with_capacity(vertices),
            mesh: Mesh { vertices: Vec::with_capacity(vertices), ..Mesh::default() },
            area: 0.0,
            positions,
            colours,
            uvs,
            normals,
        }
    }

    /// Adds faces of the given sizes, taking their corners from the front of `corners`.
    fn add(
        &mut self,
        sizes: &[u32],
        corners: &mut &[FaceCorner],
        run: FaceState,
    ) -> Result<(), Fault> {
        let mut indices = std::mem::take(&mut self.mesh.parts[run.part].indices);
        indices.reserve(sizes.iter().map(|&size| 3 * (size as usize - 2)).sum());
        let mut points = Vec::new();
        let mut vertices = Vec::new();
        for &size in sizes {
            let face;
            (face, *corners) = corners.split_at(size as usize);
            // The usual sizes get code of their own, with no loops.
            match face.len() {
                3 => self.face(face, &run, &mut [Vec3::ZERO; 3], &mut [0; 3], &mut indices)?,
                4 => self.face(face, &run, &mut [Vec3::ZERO; 4], &mut [0; 4], &mut indices)?,
                size => {
                    points.resize(size, Vec3::ZERO);
                    vertices.resize(size, 0);
                    self.face(face, &run, &mut points, &mut vertices, &mut indices)?;
                }
            }
        }
        self.mesh.parts[run.part].indices = indices;
        limits::VERTICES.check(self.mesh.vertices.len())
    }

    /// Adds a face to `indices`. `points` and `vertices` are room for each of its corners.
    #[inline(always)]
    fn face(
        &mut self,
        face: &[FaceCorner],
        run: &FaceState,
        points: &mut [Vec3],
        vertices: &mut [u32],
        indices: &mut Vec<u32>,
    ) -> Result<(), Fault> {
        for (point, corner) in points.iter_mut().zip(face) {
            *point = self.positions[corner.position as usize];
        }
        let area = polygon::area_vector(points);
        let (normal, doubled) = area.normalize_and_length();
        self.area += f64::from(doubled) / 2.0;
        for (vertex, &corner) in vertices.iter_mut().zip(face) {
            *vertex = self.vertex(corner, normal, area, run);
        }
        polygon::triangulate(points, normal, |[a, b, c]| {
            indices.extend_from_slice(&[vertices[a], vertices[b], vertices[c]]);
        })
    }

    /// The vertex for a corner of a face with the given unit normal and area vector.
    #[inline(always)]
    fn vertex(&mut self, mut corner: FaceCorner, facing: Vec3, area: Vec3, run: &FaceState) -> u32 {
        if self.normals.get(corner.normal as usize).is_none_or(|&given| given == Vec3::ZERO) {
            let made = |link: &VertexLink| (link.normal as usize).wrapping_sub(self.normals.len());
            let joins = |generated: &GeneratedNormal| {
                generated.group == run.group
                    && (run.group != 0 || generated.first.dot(facing) > CREASE_COSINE)
            };
            let joined = self.find(corner.position, |link| {
                self.generated_normals.get(made(link)).is_some_and(joins)
            });
            let generated = joined
                .map_or(self.generated_normals.len(), |vertex| made(&self.links[vertex as usize]));
            match self.generated_normals.get_mut(generated) {
                Some(generated) => generated.sum += area,
                None => self.generated_normals.push(GeneratedNormal {
                    first: facing,
                    sum: area,
                    group: run.group,
                }),
            }
            corner.normal = (self.normals.len() + generated) as u32;
        }
        let same = |link: &VertexLink| {
            (link.uv, link.normal, link.material) == (corner.uv, corner.normal, run.material)
        };
        match self.find(corner.position, same) {
            Some(vertex) => vertex,
            None => self.add_vertex(corner, run),
        }
    }

    /// The latest vertex at a position whose link `matches`.
    #[inline(always)]
    fn find(&self, position: u32, matches: impl Fn(&VertexLink) -> bool) -> Option<u32> {
        // The hub of a large fan would make this quadratic. A miss there only repeats a vertex.
        const LONGEST_SEARCH: usize = 32;
        let mut vertex = self.heads[position as usize];
        for _ in 0..LONGEST_SEARCH {
            match self.links.get(vertex as usize)? {
                link if matches(link) => return Some(vertex),
                link => vertex = link.next,
            }
        }
        None
    }

    fn add_vertex(
        &mut self,
        FaceCorner { position, uv, normal }: FaceCorner,
        run: &FaceState,
    ) -> u32 {
        let position = position as usize;
        let index = self.links.len() as u32;
        let next = std::mem::replace(&mut self.heads[position], index);
        self.links.push(VertexLink { uv, normal, material: run.material, next });
        let given = self.normals.get(normal as usize).copied().unwrap_or_default();
        let mut vertex = Vertex::new(self.positions[position], given);
        vertex.colour = self.colours.get(position).copied().unwrap_or(vertex.colour);
        vertex.uv = self.uvs.get(uv as usize).map_or(vertex.uv, |&uv| FLIP_V.transform_point2(uv));
        self.mesh.vertices.push(vertex);
        index
    }

    fn finish(mut self) -> Mesh {
        for (vertex, link) in self.mesh.vertices.iter_mut().zip(&self.links) {
            if let Some(generated) = (link.normal as usize).checked_sub(self.normals.len()) {
                vertex.normal = self.generated_normals[generated].sum.normalize_or(Vec3::Y);
            }
        }
        self.mesh
    }
}
