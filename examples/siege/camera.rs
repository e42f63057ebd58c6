//! The camera of a strategy game, which looks down at a point of the ground.

use ae3d::glam::{Quat, Vec3, vec3};
use ae3d::{Camera, Error, Input, Key, Run};
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
pub struct View {
    focus: Vec3,
    /// About Y, in radians. At 0 it looks towards -X, where the hosts are.
    turn: f32,
    distance: f32,
}

impl Default for View {
    fn default() -> Self {
        Self { focus: vec3(-40.0, 0.0, 0.0), turn: 0.0, distance: 130.0 }
    }
}

pub fn steer(input: &Input, run: &Run, view: &mut View, camera: &mut Camera) -> Result<(), Error> {
    let seconds = run.wall_delta();
    view.turn += input.axis(Key::E, Key::Q) * 1.5 * seconds;
    view.distance = (view.distance * 0.85_f32.powf(input.wheel())).clamp(8.0, 500.0);

    let turn = Quat::from_rotation_y(view.turn);
    let pan = turn * vec3(input.axis(Key::S, Key::W), 0.0, input.axis(Key::A, Key::D));
    view.focus += pan * view.distance * seconds;
    view.focus = view.focus.clamp(vec3(-420.0, 0.0, -200.0), vec3(120.0, 0.0, 200.0));

    let back = turn * vec3(0.85, 0.53, 0.0);
    camera.look_at(view.focus + Vec3::Y * 7.0 + back * view.distance, view.focus + Vec3::Y * 7.0)
}
