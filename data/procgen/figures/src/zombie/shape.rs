//! The signed distance field (SDF) primitives that the zombie is sculpted from, which blend
//! smoothly.

use glam::{Vec3, Vec3A};

/// The material of a primitive, which decides its colour.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum BodyMaterial {
    /// The trunk and limbs, which clothes are laid over.
    Bulk,
    Skin,
    Bone,
    Eye,
    Gore,
    Throat,
    Leather,
}

/// A tapering capsule, which may be stretched along the axes. With no length it is an ellipsoid.
#[derive(Clone, Copy)]
pub(crate) struct SdfPrimitive {
    start: Vec3A,
    /// Divides space before the capsule is measured. Its least part is 1.
    squeeze: Vec3A,
    span: Vec3A,
    /// `span` over its squared length.
    along: Vec3A,
    radius: f32,
    growth: f32,
    /// How far its fillet reaches.
    pub(crate) blend: f32,
    pub(crate) carves: bool,
    pub(crate) material: BodyMaterial,
}

/// A capsule between two points, with a radius at each.
pub(crate) fn rod(start: impl Into<Vec3>, end: impl Into<Vec3>, radii: [f32; 2]) -> SdfPrimitive {
    let start = Vec3A::from(start.into());
    let span = Vec3A::from(end.into()) - start;
    SdfPrimitive {
        start,
        squeeze: Vec3A::ONE,
        span,
        along: span / span.length_squared().max(1e-12),
        radius: radii[0],
        growth: radii[1] - radii[0],
        blend: 0.0,
        carves: false,
        material: BodyMaterial::Skin,
    }
}

/// An ellipsoid along the axes.
pub(crate) fn egg(centre: impl Into<Vec3>, radii: [f32; 3]) -> SdfPrimitive {
    let centre = centre.into();
    let radii = Vec3A::from(radii);
    let least = radii.min_element();
    SdfPrimitive { squeeze: least / radii, ..rod(centre, centre, [least; 2]) }
}

impl SdfPrimitive {
    pub(crate) fn blend(self, blend: f32) -> Self {
        Self { blend, ..self }
    }

    /// Makes it cut into what came before.
    pub(crate) fn carve(self, blend: f32) -> Self {
        Self { blend, carves: true, ..self }
    }

    pub(crate) fn of(self, material: BodyMaterial) -> Self {
        Self { material, ..self }
    }

    /// It, and its mirror image on the other side of the body.
    pub(crate) fn pair(self) -> [Self; 2] {
        let flip = Vec3A::new(-1.0, 1.0, 1.0);
        [
            self,
            Self {
                start: self.start * flip,
                span: self.span * flip,
                along: self.along * flip,
                ..self
            },
        ]
    }

    /// The signed distance from its surface, to first order.
    #[inline]
    pub(crate) fn distance(&self, point: Vec3) -> f32 {
        let offset = Vec3A::from(point) - self.start;
        let t = offset.dot(self.along).clamp(0.0, 1.0);
        let away = (offset - self.span * t) * self.squeeze;
        let length = away.length() + 1e-9;
        (length - self.radius - self.growth * t) * length / ((away * self.squeeze).length() + 1e-9)
    }

    /// Adds it to a distance field, or carves it out of one.
    #[inline]
    pub(crate) fn apply(&self, field: f32, point: Vec3) -> f32 {
        let own = self.distance(point);
        if self.carves {
            -smooth_min(-field, own, self.blend)
        } else {
            smooth_min(field, own, self.blend)
        }
    }
}

/// The lesser of two distances, rounded where they are within `blend` of each other.
#[inline]
pub(crate) fn smooth_min(a: f32, b: f32, blend: f32) -> f32 {
    let overlap = (blend - (a - b).abs()).max(0.0);
    a.min(b) - overlap * overlap / (4.0 * blend + 1e-9)
}
