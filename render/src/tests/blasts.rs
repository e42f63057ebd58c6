//! The fire, the smoke and the scorch of explosions.

use super::changes::{harness, wall};
use super::*;
use crate::layout::{SCORCH_SECONDS, SMOKE_SECONDS};

fn blast(centre: Vec3, seconds: f32) -> Option<Blast> {
    Some(Blast { centre, radius: 2.0, seconds, seed: 1 })
}

#[test]
fn a_fire_glows_in_front_of_a_wall_and_not_through_it_and_leaves_nothing_in_the_air() {
    let mut harness = harness();
    harness.renderer.changes().prop(0, wall(0.0, 0.0));
    let (middle, before) = (vec3(0.0, 1.0, -3.0), harness.draw_hdr(&[], 1));
    for (z, seconds, shows) in [(-2.0, 0.2, true), (-6.0, 0.2, false), (-2.0, SMOKE_SECONDS, false)]
    {
        harness.inputs.blasts[3] = blast(vec3(0.0, 0.6, z), seconds);
        let gain = harness.draw_hdr(&[], 1).at(middle).x - before.at(middle).x;
        assert!(
            if shows { gain > 1.0 } else { gain.abs() < 0.01 },
            "{gain} at {z} after {seconds} s"
        );
    }
}

#[test]
fn a_cooling_fire_is_orange_and_not_red() {
    let mut harness = harness();
    harness.inputs.lighting.sun = Vec3::ZERO;
    harness.inputs.lighting.ambient = Vec3::ZERO;
    for seconds in [1.1, 1.6] {
        harness.inputs.blasts[0] = blast(vec3(0.0, 0.0, -6.0), seconds);
        let embers = harness.draw_hdr(&[], 1).light.into_iter().filter(|light| light.x > 0.05);
        let [red, green, _] = embers.sum::<Vec3>().into();
        assert!(
            (0.13..0.4).contains(&(green / red)),
            "{green} of green to {red} after {seconds} s"
        );
    }
}

#[test]
fn a_blast_blackens_the_floor_within_its_reach_for_a_while() {
    let mut harness = harness();
    let (under, beside) = (vec3(0.0, 0.0, -4.0), vec3(2.5, 0.0, -4.0));
    let before = harness.draw_hdr(&[], 1);
    for (height, seconds, is_black) in
        [(0.0, 10.0, true), (3.0, 10.0, false), (0.0, SCORCH_SECONDS - 0.1, false)]
    {
        harness.inputs.blasts[15] = blast(under.with_y(height), seconds);
        let after = harness.draw_hdr(&[], 1);
        let left = after.at(under).y / before.at(under).y;
        assert!(
            if is_black { left < 0.25 } else { left > 0.98 },
            "{left} at {height} m after {seconds} s"
        );
        assert_eq!(after.at(beside), before.at(beside));
    }
}
