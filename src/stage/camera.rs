//! Where the picture is taken from.

use std::f32::consts::FRAC_PI_2;

use ae3d_core::Frustum;
use glam::{Affine3A, Mat4, Vec2, Vec3, Vec3Swizzles, Vec4};

use crate::Error;
use crate::build::Viewpoint;
use crate::error::{check_point, check_range};
use crate::sim::Ray;

pub(crate) const NEAR_METRES: f32 = 0.1;

/// Where the picture is taken from. It never rolls. It is a resource that jobs can borrow.
///
/// Moving it takes it off the scene's camera path. [`Stage::mount_camera`](crate::stage::Stage::mount_camera)
/// has it ride a node instead.
///
/// ```
/// use ae3d::{Camera, Error, Time};
///
/// fn orbit(time: &Time, camera: &mut Camera) -> Result<(), Error> {
///     let (x, z) = (time.seconds() as f32).sin_cos();
///     camera.look_at([20.0 * x, 8.0, 20.0 * z], [0.0; 3])
/// }
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    pub(crate) eye: Vec3,
    /// It faces (sin, 0, cos) of this, as a figure does.
    yaw: f32,
    /// Up is positive.
    pitch: f32,
    pub(super) vertical_fov: f32,
    /// The picture's size, in pixels.
    pub(crate) size: Vec2,
    /// Whether anything but the scene has moved it.
    pub(crate) is_user_controlled: bool,
}

/// Where a camera is and how it faces, as a saved game keeps it.
#[cfg(feature = "render")]
#[derive(Clone, Copy, serde::Serialize, serde::Deserialize)]
pub(crate) struct CameraPose {
    eye: Vec3,
    yaw: f32,
    pitch: f32,
}

/// A camera's way from the world to its picture.
#[derive(Clone, Copy)]
pub(crate) struct Projection {
    eye: Vec3,
    /// Its right and its down, each as long as the focal length in pixels, and the way that it looks.
    axes: [Vec3; 3],
    middle: Vec2,
}

impl Projection {
    /// A point's pixels from the picture's middle times its depth, and then that depth.
    pub fn view(&self, point: Vec3) -> Vec3 {
        self.axes.map(|axis| axis.dot(point - self.eye)).into()
    }

    /// The pixel of such a point.
    pub fn pixel(&self, seen: Vec3) -> Vec2 {
        self.middle + seen.xy() / seen.z
    }

    pub fn project(&self, point: Vec3) -> Option<Vec2> {
        Some(self.view(point)).filter(|seen| seen.z >= NEAR_METRES).map(|seen| self.pixel(seen))
    }
}

#[cfg(feature = "render")]
impl Camera {
    /// Its pose, unless that is the scene's.
    pub(crate) fn own_pose(&self) -> Option<CameraPose> {
        let Self { eye, yaw, pitch, .. } = *self;
        self.is_user_controlled.then_some(CameraPose { eye, yaw, pitch })
    }

    pub(crate) fn take_pose(
        &mut self,
        CameraPose { eye, yaw, pitch }: CameraPose,
    ) -> Result<(), Error> {
        self.move_to(eye)?;
        self.yaw = yaw;
        self.pitch = pitch;
        Ok(())
    }
}

impl Camera {
    pub(super) fn new(Viewpoint { eye, target, fov_degrees }: Viewpoint) -> Self {
        let vertical_fov = fov_degrees.to_radians();
        Self { eye, yaw: 0.0, pitch: 0.0, vertical_fov, size: Vec2::ONE, is_user_controlled: false }
            .moved(eye, target)
    }

    /// The same lens somewhere else.
    pub(super) fn moved(self, eye: Vec3, target: Vec3) -> Self {
        let towards = target - eye;
        // Looking straight down, -Z is at the top of the picture.
        let level = if towards.xz() == Vec2::ZERO { Vec2::NEG_Y } else { towards.xz() };
        let yaw = libm::atan2f(level.x, level.y);
        let pitch = libm::atan2f(towards.y, towards.xz().length());
        Self { eye, yaw, pitch, ..self }
    }

    /// The same lens on a node.
    pub(super) fn riding(self, node: Affine3A) -> Self {
        Self {
            eye: node.translation.into(),
            is_user_controlled: true,
            ..self.moved(Vec3::ZERO, node.z_axis.into())
        }
    }

    /// Where it is.
    pub fn eye(&self) -> Vec3 {
        self.eye
    }

    /// The unit vector that it looks along.
    pub fn forward(&self) -> Vec3 {
        let (rise, run) = libm::sincosf(self.pitch);
        Vec3::new(libm::sinf(self.yaw) * run, rise, libm::cosf(self.yaw) * run)
    }

    /// The unit vector to its right, which is level.
    pub fn right(&self) -> Vec3 {
        Vec3::new(-libm::cosf(self.yaw), 0.0, libm::sinf(self.yaw))
    }

    /// The picture's width and height, in pixels.
    pub fn size(&self) -> Vec2 {
        self.size
    }

    /// The ray through a point of the picture, in pixels from its top left.
    pub fn ray(&self, pixel: Vec2) -> Ray {
        let slope = (2.0 * pixel - self.size) / self.size.y * libm::tanf(self.vertical_fov / 2.0);
        let forward = self.forward();
        let right = self.right();
        Ray {
            origin: self.eye,
            direction: (forward + right * slope.x - right.cross(forward) * slope.y).normalize(),
        }
    }

    /// The pixel at which a point is seen, from the picture's top left. It may be off the picture. A point that is
    /// behind the camera has none.
    pub fn project(&self, point: impl Into<Vec3>) -> Option<Vec2> {
        self.projection().project(point.into())
    }

    pub(crate) fn projection(&self) -> Projection {
        let focal = self.size.y / (2.0 * libm::tanf(self.vertical_fov / 2.0));
        let [right, forward] = [self.right(), self.forward()];
        let axes = [right * focal, forward.cross(right) * focal, forward];
        Projection { eye: self.eye, axes, middle: self.size / 2.0 }
    }

    /// Puts it at `eye`, facing `target`.
    ///
    /// # Errors
    /// If they are one point, or either is not finite.
    pub fn look_at(&mut self, eye: impl Into<Vec3>, target: impl Into<Vec3>) -> Result<(), Error> {
        let eye = eye.into();
        let target = target.into();
        check_point("the camera's eye", eye)?;
        check_point("the camera's target", target)?;
        check_range(
            "the distance from the camera to its target",
            eye.distance(target),
            1e-6..=4e6,
        )?;
        *self = Self { is_user_controlled: true, ..self.moved(eye, target) };
        Ok(())
    }

    /// Puts it at `eye`, facing as it did.
    ///
    /// # Errors
    /// If that is not finite.
    pub fn move_to(&mut self, eye: impl Into<Vec3>) -> Result<(), Error> {
        let eye = eye.into();
        check_point("the camera's eye", eye)?;
        self.eye = eye;
        self.is_user_controlled = true;
        Ok(())
    }

    /// Turns rightwards and downwards, as a mouse moves, but never past straight up or down.
    pub fn turn(&mut self, radians: Vec2) {
        if radians != Vec2::ZERO && radians.is_finite() {
            self.yaw -= radians.x;
            self.pitch = (self.pitch - radians.y).clamp(-FRAC_PI_2, FRAC_PI_2);
            self.is_user_controlled = true;
        }
    }

    /// What it sees.
    pub fn frustum(&self) -> Frustum {
        let aspect = self.size.x / self.size.y;
        let forward = self.forward();
        let zoom = 1.0 / libm::tanf(self.vertical_fov / 2.0);
        let row = |axis: Vec3| axis.extend(-axis.dot(self.eye));
        let [x, y] = [row(self.right() * zoom / aspect), row(self.right().cross(forward) * zoom)];
        Frustum::new(Mat4::from_cols(x, y, Vec4::W * NEAR_METRES, row(forward)).transpose())
    }
}
