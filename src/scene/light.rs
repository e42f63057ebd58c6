//! Lights that a scene or a program describes.

use ae3d_core::{Transform, colour};
use ae3d_data::Cone;
use glam::{Affine3A, Quat, Vec3};

use crate::Error;
use crate::error::check_range;

/// The part of a beam's angle that is fully lit.
const BEAM_CORE: f32 = 0.7;

/// A point or a spot light, at the origin of its node.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Light(pub(crate) ae3d_data::Light);

impl Light {
    /// Shines every way, in an sRGB colour, and has faded to nothing at `range` metres. An intensity of 1
    /// is the noon sun's, a metre away.
    pub fn new([red, green, blue]: [u8; 3], intensity: f32, range: f32) -> Self {
        let intensity = colour::to_linear([red, green, blue, 255]).truncate() * intensity;
        Self(ae3d_data::Light {
            position: Vec3::ZERO,
            intensity,
            range,
            cone: None,
            shadows: true,
            nocturnal: false,
        })
    }

    /// Shines only along its node's +Z, in a beam that is so many degrees across.
    pub fn spot(self, degrees: f32) -> Self {
        let outer_radians = degrees.to_radians() / 2.0;
        let cone =
            Cone { direction: Vec3::Z, inner_radians: BEAM_CORE * outer_radians, outer_radians };
        Self(ae3d_data::Light { cone: Some(cone), ..self.0 })
    }

    /// Casts no shadows, which is much cheaper for a light that moves.
    pub fn shadowless(self) -> Self {
        Self(ae3d_data::Light { shadows: false, ..self.0 })
    }

    /// A model's light, and the transform that puts it back.
    pub(crate) fn at_origin(light: ae3d_data::Light) -> (Self, Transform) {
        let way = light.cone.map_or(Vec3::Z, |cone| cone.direction);
        let rotation = Quat::from_rotation_arc(Vec3::Z, way);
        let cone = light.cone.map(|cone| Cone { direction: Vec3::Z, ..cone });
        let own = ae3d_data::Light { position: Vec3::ZERO, cone, ..light };
        (Self(own), Transform { translation: light.position, rotation, ..Transform::IDENTITY })
    }

    /// Refuses one whose numbers are out of their range.
    pub(crate) fn checked(self) -> Result<Self, Error> {
        check_range("a light's intensity", self.0.intensity.element_sum(), 0.0..=3e6)?;
        check_range("a light's range", self.0.range, 0.1..=1e4)?;
        let degrees = self.0.cone.map_or(1.0, |cone| 2.0 * cone.outer_radians.to_degrees());
        check_range("the angle of a spot light", degrees, 0.99..=170.01)?;
        Ok(self)
    }

    /// The light in world space, when its node is at `world`.
    pub(crate) fn placed(self, world: Affine3A) -> ae3d_data::Light {
        let turned = |cone: Cone| Cone {
            direction: world.transform_vector3(cone.direction).normalize_or(Vec3::Z),
            ..cone
        };
        ae3d_data::Light {
            position: world.transform_point3(self.0.position),
            cone: self.0.cone.map(turned),
            ..self.0
        }
    }
}
