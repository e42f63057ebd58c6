//! From the picture to the crowd: what is under the cursor, and who is within a rectangle.

use ae3d_core::instance;
use glam::{Vec2, Vec3};

use super::camera::Camera;
use crate::sim::crowd::{Crowd, Figure};

impl Camera {
    /// The floor that is seen at a pixel, whatever stands on it. At a wall, that is the floor at its foot or its top,
    /// whichever is nearer. There is none in the sky, or beyond the crowd's ground.
    pub fn floor_at(&self, pixel: Vec2, crowd: &Crowd) -> Option<Vec3> {
        let ray = self.ray(pixel);
        crowd.cast_ray_at_level(ray.origin.into(), ray.direction.into()).map(Vec3::from)
    }

    /// The nearest figure at a pixel, even behind a wall.
    pub fn figure_at(&self, pixel: Vec2, crowd: &Crowd) -> Option<Figure> {
        let ray = self.ray(pixel);
        Some(crowd.cast_ray(ray.origin.into(), ray.direction.into(), f32::MAX, |_| true)?.figure)
    }

    /// The figures whose middles are in the rectangle between two pixels, even behind walls. It looks at every figure,
    /// so it is for the end of a drag, and not for every frame.
    ///
    /// ```
    /// use ae3d::crowd::Crowd;
    /// use ae3d::{Camera, Input, Key};
    ///
    /// struct Selection(Vec<u32>);
    ///
    /// fn select(input: &Input, camera: &Camera, crowd: &Crowd, selection: &mut Selection) {
    ///     if let Some(drag) = input.ended_drag(Key::MouseLeft) {
    ///         selection.0 = camera.figures_in(drag.from, drag.to, crowd).map(|it| it.id).collect();
    ///     }
    /// }
    /// ```
    pub fn figures_in(&self, from: Vec2, to: Vec2, crowd: &Crowd) -> impl Iterator<Item = Figure> {
        let projection = self.projection();
        let [least, most] = [from.min(to), from.max(to)];
        crowd.figures_where(move |id, feet, height| {
            let middle = Vec3::from(feet) + Vec3::Y * (0.5 * height * instance::scale(id));
            let pixel = projection.project(middle);
            pixel.is_some_and(|pixel| (pixel.cmpge(least) & pixel.cmple(most)).all())
        })
    }
}
