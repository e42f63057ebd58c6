//! What is drawn over the picture: a program's gizmos, HUD and interface, and the engine's panels.

mod images;
mod panels;
mod timeline;

use ae3d_render::{FrameChanges, OverlayTriangle, OverlayVertex};
use egui::epaint::Primitive;
use egui::{ClippedPrimitive, FullOutput, LayerId, Pos2};
use glam::Vec2;

use self::images::ImageStore;
use self::panels::Switches;
pub(crate) use self::panels::{OverlayPanels, RecentStats};
use super::controls::Controls;
use super::settings::LiveSettings;
use super::{Environment, Gizmos, Gui, Hud, Run};
use crate::Camera;

/// Several times what the panels come to with a full timeline.
pub(crate) const OVERLAY_VERTICES: u32 = 1 << 17;
/// The room for images, in texels. The first is for the font alone, and the second for a program that has frame jobs.
const IMAGE_WORDS: [u32; 2] = [1 << 19, 1 << 22];

pub(crate) fn image_words(has_frame_jobs: bool) -> u32 {
    IMAGE_WORDS[usize::from(has_frame_jobs)]
}

pub(crate) struct Overlay {
    pub panels: OverlayPanels,
    pub images: ImageStore,
    /// This frame's, from back to front.
    triangles: Vec<OverlayTriangle>,
    /// How many of those are gizmos.
    gizmos: usize,
}

impl Overlay {
    pub fn new(has_controls: bool, image_words: u32) -> Self {
        Self {
            panels: OverlayPanels::new(has_controls),
            images: ImageStore::new(image_words),
            triangles: Vec::new(),
            gizmos: 0,
        }
    }

    /// Adds the panels and the HUD to what a program has shown in this frame, and makes triangles of it all.
    #[expect(clippy::too_many_arguments, reason = "a job's parameters are its declared access")]
    pub fn lay_out(
        &mut self,
        gui: &mut Gui,
        hud: &mut Hud,
        gizmos: &mut Gizmos,
        camera: &Camera,
        controls: &mut Controls,
        settings: &mut LiveSettings,
        environment: &mut Environment,
        run: &mut Run,
    ) {
        self.triangles.clear();
        gizmos.take_triangles(camera, &mut self.triangles);
        self.gizmos = self.triangles.len();

        if settings.display.shows_overlay() {
            self.panels.show(gui.context(), Switches { settings, environment, run, controls });
        }
        if !hud.is_empty() {
            let context = gui.context();
            hud.paint(&context.layer_painter(LayerId::background()), context.available_rect());
            hud.clear();
        }
        if let Some(FullOutput { shapes, textures_delta, pixels_per_point, .. }) = gui.end_frame() {
            self.images.follow(textures_delta);
            for primitive in gui.shared_context().tessellate(shapes, pixels_per_point) {
                self.add_triangles(primitive, pixels_per_point);
            }
        }
    }

    fn add_triangles(&mut self, clipped: ClippedPrimitive, pixels_per_point: f32) {
        let Primitive::Mesh(mesh) = clipped.primitive else { return };
        let Some(fill) = self.images.fill_of(mesh.texture_id) else { return };
        let pixel = |point: Pos2| Vec2::new(point.x, point.y) * pixels_per_point;
        let clip = [clipped.clip_rect.min, clipped.clip_rect.max].map(pixel);
        let corner = |index: u32| {
            let vertex = mesh.vertices[index as usize];
            OverlayVertex {
                pixel: pixel(vertex.pos),
                uv: Vec2::new(vertex.uv.x, vertex.uv.y),
                colour: vertex.color.to_array(),
                metres: 0.0,
            }
        };
        let triangle =
            |indices: &[u32; 3]| OverlayTriangle { corners: indices.map(corner), fill, clip };
        self.triangles.extend(mesh.indices.as_chunks().0.iter().map(triangle));
    }

    /// Says what there was no room for, if anything. Gizmos give way to the interface.
    pub fn send(&mut self, changes: &mut FrameChanges) -> Option<&'static str> {
        self.images.send(changes);
        let (gizmos, interface) = self.triangles.split_at(self.gizmos);
        let room = (OVERLAY_VERTICES as usize / 3).saturating_sub(interface.len());
        if !gizmos.iter().take(room).chain(interface).all(|&triangle| changes.overlay(triangle)) {
            Some("the HUD has too many triangles, and its last items are left out")
        } else if gizmos.len() > room {
            Some("too many gizmos are in sight, and the last are left out")
        } else {
            let too_large =
                "the interface's images have too many pixels, and the last are left out";
            (!self.images.all_fit()).then_some(too_large)
        }
    }
}
