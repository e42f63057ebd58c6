//! Selecting defenders with the left button, and sending them somewhere with the right.

use ae3d::crowd::{Crowd, Figure, March, Order};
use ae3d::egui::{self, Color32, Rect, Stroke, StrokeKind};
use ae3d::glam::{Vec3, Vec3Swizzles};
use ae3d::{Camera, Drag, Error, Gizmos, Gui, Input, Key};
use serde::{Deserialize, Serialize};

use crate::rules::Siege;

const SELECTED: [u8; 3] = [90, 255, 120];
const SPACING: f32 = 0.9;

/// The ids of the defenders that orders go to.
#[derive(Default, Serialize, Deserialize)]
pub struct Selection(pub Vec<u32>);

pub fn select(
    input: &Input,
    camera: &Camera,
    crowd: &Crowd,
    siege: &Siege,
    selection: &mut Selection,
    gui: &mut Gui,
    gizmos: &mut Gizmos,
) {
    if let Some(drag) = input.drag(Key::MouseLeft) {
        let corners = [drag.from, drag.to].map(|pixel| gui.point(pixel));
        let [red, green, blue] = SELECTED;
        let outline = Stroke::new(1.5, Color32::from_rgb(red, green, blue));
        let painter = gui.context().layer_painter(egui::LayerId::background());
        painter.rect_stroke(Rect::from_points(&corners), 0.0, outline, StrokeKind::Middle);
    }
    if let Some(drag) = input.ended_drag(Key::MouseLeft) {
        if !input.modifiers().shift {
            selection.0.clear();
        }
        let clicked = camera.figure_at(drag.to, crowd).filter(|_| drag.is_click());
        let is_ours = |figure: &Figure| !siege.is_host(figure.group);
        let found = camera.figures_in(drag.from, drag.to, crowd).chain(clicked);
        selection.0.extend(found.filter(is_ours).map(|figure| figure.id));
        selection.0.sort_unstable();
        selection.0.dedup();
    }
    selection.0.retain(|&id| crowd.figure(id).is_some());
    gizmos.mark_figures(crowd, selection.0.iter().copied(), SELECTED);
}

/// A drag draws the front rank from its left to its right, and a click leaves the ranks to the soldiers.
pub fn command(
    input: &Input,
    camera: &Camera,
    selection: &Selection,
    crowd: &mut Crowd,
    gizmos: &mut Gizmos,
) -> Result<(), Error> {
    let on_floor =
        |drag: Drag| camera.floor_at(drag.from, crowd).zip(camera.floor_at(drag.to, crowd));
    if let Some((left, right)) = input.drag(Key::MouseRight).and_then(on_floor) {
        let middle = left.midpoint(right);
        gizmos.line(left, right, SELECTED);
        gizmos.line(middle, middle + 3.0 * facing(left, right), SELECTED);
    }
    let Some(drag) = input.ended_drag(Key::MouseRight) else { return Ok(()) };
    let Some((left, right)) = on_floor(drag) else { return Ok(()) };

    let march = if drag.is_click() {
        March::to(left.xz().into())
    } else {
        let front = facing(left, right);
        let files = (left.distance(right) / SPACING) as usize + 1;
        let depth = selection.0.len().div_ceil(files).saturating_sub(1) as f32 * SPACING;
        let middle = left.midpoint(right) - front * depth / 2.0;
        March::to(middle.xz().into()).files(files).yaw(front.x.atan2(front.z))
    };
    let order = Order::Move(march.on_floor(left.y).spacing(SPACING));
    crowd.order(selection.0.iter().copied(), order)?;
    Ok(())
}

fn facing(left: Vec3, right: Vec3) -> Vec3 {
    Vec3::Y.cross(right - left).normalize_or_zero()
}
