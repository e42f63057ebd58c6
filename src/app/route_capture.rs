//! Keeps the routes capture up to date on the device.
//!
//! Every triangle is an affine image of any other, so the routes are copies of one, in a fixed number of dynamic
//! props that follow the stage's. That spares building a mesh at each renewal.

use std::time::{Duration, Instant};

use ae3d_data::Prop;
use ae3d_jobs::Pool;
use ae3d_render::{DynamicProp, FrameChanges};
use glam::{Affine3A, Vec3};

use super::route_shapes::{self, Triangle};
use super::running_scene::{RunningScene, ScenePresentation};
use super::settings::LiveSettings;
use crate::stage::{Material, Mesh, MeshId, Vertex};
use crate::{Error, ErrorKind, Scene};

/// The most triangles that are drawn.
pub(super) const PROPS: u32 = 1 << 17;
/// The least rest between renewals that no saved picture needs.
const LEAST_REST: Duration = Duration::from_millis(250);
/// A slow renewal rests this many times as long as it took, so that a large level stays usable.
const REST_PER_WORK: u32 = 9;

/// How soon the routes are wanted.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Renewal {
    IfDue,
    /// For a frame that is to be saved.
    Now,
}

/// What one renderer has been sent of a crowd's routes.
pub(super) struct RouteCapture {
    group: usize,
    mesh: MeshId,
    /// The number of props that hold a triangle.
    shown: usize,
    /// Whether they are this frame's. A prop may change only once in a frame.
    is_current: bool,
    due: Instant,
}

impl RouteCapture {
    /// The capture, if the settings show it. A crowd's name is checked even if not, since the overlay may yet.
    pub fn if_shown(
        settings: &LiveSettings,
        presentation: &mut ScenePresentation,
    ) -> Result<Option<Self>, Error> {
        let group = match &settings.display.capture_crowd {
            Some(name) => group_named(name, &presentation.scene)?,
            None => 0,
        };
        if !settings.picture.shows_routes() {
            return Ok(None);
        }
        let mesh = match presentation.route_triangle {
            Some(mesh) => mesh,
            None => presentation.stage.add_mesh(unit_triangle()?),
        };
        presentation.route_triangle = Some(mesh);
        Ok(Some(Self { group, mesh, shown: 0, is_current: false, due: Instant::now() }))
    }

    /// Notes that the renderer has emptied its props.
    pub fn forget(&mut self) {
        self.shown = 0;
        self.due = Instant::now();
    }

    pub fn begin_frame(&mut self) {
        self.is_current = false;
    }

    pub fn renew(
        &mut self,
        renewal: Renewal,
        running: &RunningScene,
        pool: &Pool,
        changes: &mut FrameChanges,
    ) {
        let began = Instant::now();
        if self.is_current || renewal == Renewal::IfDue && began < self.due {
            return;
        }

        let crowd = running.simulation.crowd();
        let patches = crowd.walkable(pool, self.group);
        let camera = &running.presentation.camera;
        let triangles = route_shapes::triangles(crowd, &patches, camera, PROPS as usize);

        let first_prop = changes.capacity().props - PROPS;
        for index in 0..triangles.len().max(self.shown) {
            let prop = triangles.get(index).map(|triangle| self.prop(triangle));
            changes.prop(first_prop + index as u32, prop);
        }
        self.shown = triangles.len();
        self.is_current = true;
        self.due = Instant::now() + LEAST_REST.max(began.elapsed() * REST_PER_WORK);
    }

    fn prop(&self, &Triangle { corners: [a, b, c], colour }: &Triangle) -> DynamicProp {
        // Culling scales a prop's bounds by its longest axis, which is too little for one that is sheared. The
        // mesh is flat, so its Y can make up for that.
        let up = Vec3::Y * (a.distance(b) + a.distance(c));
        let transform = Affine3A::from_cols((c - a).into(), up.into(), (b - a).into(), a.into());
        let prop = Prop { model: self.mesh.0.index, transform, colour };
        DynamicProp { prop, last: transform, casts_shadow: false }
    }
}

fn unit_triangle() -> Result<Mesh, Error> {
    let corners = [Vec3::ZERO, Vec3::Z, Vec3::X].map(|corner| Vertex::new(corner, Vec3::Y));
    Mesh::new(&corners, &[[0, 1, 2]], Material::new([255; 3]))
}

fn group_named(name: &str, scene: &Scene) -> Result<usize, Error> {
    let crowds: Vec<&str> = scene.nodes().crowds.keys().map(String::as_str).collect();
    crowds.iter().position(|&crowd| crowd == name).ok_or_else(|| {
        let known = if crowds.is_empty() { "none".into() } else { crowds.join(", ") };
        let message = format!(
            "AE3D_CAPTURE_CROWD (--capture-crowd) is `{name}`, but the scene's crowds are: {known}"
        );
        Error::new(ErrorKind::Usage, message)
    })
}
