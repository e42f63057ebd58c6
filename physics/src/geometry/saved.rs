//! Geometries in a saved game: what each was made from, without the trees and tables that are built on that.

use std::sync::Arc;

use ae3d_core::saved::bytes;
use glam::Vec3;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::{Capsule, Compound, Convex, Geometry, GeometryKind, HeightField, Hull, MAX_VERTICES};
use crate::Pose;
use crate::error::{Error, check};

/// One entry of a saved world's list of geometries.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum SavedGeometry {
    Capsule {
        ends: [Vec3; 2],
        radius: f32,
    },
    Cuboid {
        size: Vec3,
    },
    Hull {
        #[serde(with = "bytes")]
        vertices: Vec<Vec3>,
        /// Each face's vertices, anticlockwise from outside.
        faces: Vec<Vec<u8>>,
    },
    Compound {
        /// Each part is an earlier entry of the list.
        parts: Vec<(u32, Pose)>,
    },
    Mesh {
        #[serde(with = "bytes")]
        triangles: Vec<[Vec3; 3]>,
    },
    HeightField {
        #[serde(with = "bytes")]
        heights: Vec<f32>,
        columns: u32,
        spacing: [f32; 2],
        /// The column and the row of each.
        #[serde(with = "bytes")]
        holes: Vec<[u32; 2]>,
    },
}

/// What makes two geometries one: the address of the data that they share, or the bits of a capsule.
#[derive(PartialEq, Eq, Hash)]
enum GeometryKey {
    Shared(usize),
    Capsule([u32; 6], u32),
}

impl GeometryKey {
    fn of(Geometry(kind): &Geometry) -> Self {
        match kind {
            GeometryKind::Convex(Convex::Capsule(Capsule { ends, radius })) => {
                Self::Capsule(bytemuck::cast(*ends), radius.to_bits())
            }
            GeometryKind::Convex(Convex::Hull(hull)) => Self::Shared(Arc::as_ptr(hull).addr()),
            GeometryKind::Compound(compound) => Self::Shared(Arc::as_ptr(compound).addr()),
            GeometryKind::Mesh(mesh) => Self::Shared(Arc::as_ptr(mesh).addr()),
            GeometryKind::HeightGrid(grid) => Self::Shared(Arc::as_ptr(grid).addr()),
        }
    }
}

/// The builder of a list in which each distinct geometry comes once.
#[derive(Default)]
pub(crate) struct GeometrySaver {
    pub list: Vec<SavedGeometry>,
    positions: FxHashMap<GeometryKey, u32>,
}

impl GeometrySaver {
    /// Adds a geometry if it is new, and returns its position in the list.
    pub fn add(&mut self, geometry: &Geometry) -> u32 {
        let key = GeometryKey::of(geometry);
        if let Some(&position) = self.positions.get(&key) {
            return position;
        }
        let saved = self.describe(geometry);
        let position = self.list.len() as u32;
        self.list.push(saved);
        self.positions.insert(key, position);
        position
    }

    fn describe(&mut self, Geometry(kind): &Geometry) -> SavedGeometry {
        match kind {
            &GeometryKind::Convex(Convex::Capsule(Capsule { ends, radius })) => {
                SavedGeometry::Capsule { ends, radius }
            }
            GeometryKind::Convex(Convex::Hull(hull)) if hull.is_cuboid => {
                SavedGeometry::Cuboid { size: hull.bounds.size() }
            }
            GeometryKind::Convex(Convex::Hull(hull)) => SavedGeometry::Hull {
                vertices: hull.vertices.to_vec(),
                faces: (0..hull.planes.len()).map(|face| hull.corners(face).to_vec()).collect(),
            },
            GeometryKind::Compound(compound) => {
                let part = |(convex, pose): &(Convex, Pose)| {
                    (self.add(&Geometry(GeometryKind::Convex(convex.clone()))), *pose)
                };
                SavedGeometry::Compound { parts: compound.parts.iter().map(part).collect() }
            }
            GeometryKind::Mesh(mesh) => SavedGeometry::Mesh {
                triangles: mesh.triangles.iter().map(|triangle| triangle.corners).collect(),
            },
            GeometryKind::HeightGrid(grid) => {
                let columns = grid.cells.x as u32 + 1;
                let holes = (0..).zip(&grid.holes).filter(|(_, is_open)| **is_open);
                SavedGeometry::HeightField {
                    heights: grid.heights.clone(),
                    columns,
                    spacing: grid.spacing.into(),
                    holes: holes.map(|(at, _)| [at % columns, at / columns]).collect(),
                }
            }
        }
    }
}

/// Builds the geometries of a list, each to the last bit as it was.
pub(crate) fn load_geometries(list: Vec<SavedGeometry>) -> Result<Vec<Geometry>, Error> {
    let mut geometries = Vec::with_capacity(list.len());
    for saved in list {
        geometries.push(saved.load(&geometries)?);
    }
    Ok(geometries)
}

impl SavedGeometry {
    fn load(self, earlier: &[Geometry]) -> Result<Geometry, Error> {
        match self {
            Self::Capsule { ends: [start, end], radius } => Geometry::capsule(start, end, radius),
            Self::Cuboid { size } => Geometry::cuboid(size),
            Self::Hull { vertices, faces } => load_hull(vertices, &faces),
            Self::Compound { parts } => load_compound(&parts, earlier),
            Self::Mesh { triangles } => {
                let corners = |at: u32| [3 * at, 3 * at + 1, 3 * at + 2];
                let indices: Vec<[u32; 3]> = (0..triangles.len() as u32).map(corners).collect();
                Geometry::mesh(triangles.as_flattened(), &indices)
            }
            Self::HeightField { heights, columns, spacing, holes } => {
                let mut field = HeightField::new(heights, columns as usize).spacing(spacing);
                for [column, row] in holes {
                    field = field.hole(column as usize, row as usize);
                }
                field.build()
            }
        }
    }
}

fn load_hull(vertices: Vec<Vec3>, faces: &[Vec<u8>]) -> Result<Geometry, Error> {
    /// A polyhedron has fewer than three edges to a vertex, and an edge is a side of two faces.
    const MAX_SIDES: usize = 6 * MAX_VERTICES;

    let is_polygon = |face: &Vec<u8>| {
        (3..=vertices.len()).contains(&face.len())
            && face.iter().all(|&corner| usize::from(corner) < vertices.len())
    };
    let sides: usize = faces.iter().map(Vec::len).sum();
    vertices.iter().try_for_each(|&vertex| check::vector("a point of a hull", vertex))?;
    check::saved("the vertices of a hull", (4..=MAX_VERTICES).contains(&vertices.len()))?;
    check::saved("the faces of a hull", sides <= MAX_SIDES && faces.iter().all(is_polygon))?;

    let hull = Hull::of_faces(vertices, faces)?;
    check::saved("the edges of a hull", 2 * hull.edges.len() == sides)?;
    Ok(hull.into_geometry())
}

fn load_compound(saved: &[(u32, Pose)], earlier: &[Geometry]) -> Result<Geometry, Error> {
    let mut parts = Vec::with_capacity(saved.len());
    for &(position, pose) in saved {
        check::vector("the position of a part", pose.position)?;
        check::unit(pose.rotation)?;
        let convex = earlier.get(position as usize).and_then(Geometry::as_convex);
        parts.push((convex.ok_or(Error::DamagedSave("the parts of a compound"))?.clone(), pose));
    }
    Ok(Geometry(GeometryKind::Compound(Arc::new(Compound::of_parts(parts)?))))
}
