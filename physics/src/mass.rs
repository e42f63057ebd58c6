//! A mass that a body is given in place of that of its shapes.

use glam::{Mat3, Vec3};
use serde::{Deserialize, Serialize};

use crate::error::{Error, check};
use crate::geometry::MassProperties;

/// The range of a mass, from a milligram to a supertanker and more. Beyond it, the determinants of the solver's
/// matrices no longer fit a float.
const LEAST_KILOGRAMS: f32 = 1e-6;
const MOST_KILOGRAMS: f32 = 1e9;
/// Likewise for a moment of inertia, in kg·m².
const LEAST_INERTIA: f32 = 1e-9;
const MOST_INERTIA: f32 = 1e12;

/// A body's own mass. What it leaves out comes from the body's shapes, as they are added and removed.
///
/// ```
/// # use ae3d_physics::*;
/// # let mut world = World::new(Settings::default())?;
/// // A low centre of mass keeps a car from rolling over.
/// let chassis = Body::dynamic(Vec3::Y).shape(Geometry::cuboid([1.8, 1.2, 4.2])?);
/// let car = world.add_body(chassis.mass(Mass::new(1200.0).centre([0.0, -0.4, 0.0])))?;
/// assert_eq!(world.body(car)?.centre().y, 0.6);
///
/// let barrel = world.add_body(Body::dynamic(Vec3::X * 5.0).shape(Geometry::sphere(0.4)?).mass(180.0))?;
/// world.body_mut(barrel)?.set_mass(20.0)?;
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
#[must_use]
pub struct Mass {
    /// The whole body's, whatever its shapes weigh.
    pub kilograms: f32,
    /// The centre of mass, in the body's frame. The default is that of its shapes.
    pub centre: Option<Vec3>,
    /// The moments of inertia about the body's axes through the centre of mass, in kg·m². The default is the
    /// inertia of its shapes about their own centre, scaled to `kilograms`.
    pub inertia: Option<Vec3>,
}

impl Mass {
    /// A mass that is spread as that of the shapes is.
    pub const fn new(kilograms: f32) -> Self {
        Self { kilograms, centre: None, inertia: None }
    }

    /// The same, with a centre of mass.
    pub fn centre(self, centre: impl Into<Vec3>) -> Self {
        Self { centre: Some(centre.into()), ..self }
    }

    /// The same, with moments of inertia.
    pub fn inertia(self, inertia: impl Into<Vec3>) -> Self {
        Self { inertia: Some(inertia.into()), ..self }
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        check::range("a mass", self.kilograms, LEAST_KILOGRAMS..=MOST_KILOGRAMS)?;
        check::vector("a centre of mass", self.centre.unwrap_or_default())?;
        for moment in self.inertia.iter().flat_map(Vec3::to_array) {
            check::range("a moment of inertia", moment, LEAST_INERTIA..=MOST_INERTIA)?;
        }
        Ok(())
    }

    /// What a body weighs that has this mass, and shapes that weigh `shapes`.
    pub(crate) fn applied_to(self, shapes: MassProperties) -> MassProperties {
        let inertia = match self.inertia {
            Some(moments) => Mat3::from_diagonal(moments),
            None => shapes.inertia * (self.kilograms / shapes.mass),
        };
        MassProperties {
            mass: self.kilograms,
            centre: self.centre.unwrap_or(shapes.centre),
            inertia,
        }
    }
}

impl From<f32> for Mass {
    fn from(kilograms: f32) -> Self {
        Self::new(kilograms)
    }
}
