//! Chooses the velocity that a figure wants, from its route, its neighbours and the walls.
//!
//! Neighbours turn a figure aside and slow it down, but turn it back only if they press on it all round, so
//! a blocked figure waits instead of bouncing. The speed follows Weidmann's relation (*Transporttechnik der
//! Fussgänger*, 1993) for the density ahead.

use std::f32::consts::{FRAC_2_PI, FRAC_PI_2};

use ae3d_core::lanes::{Floats, Lanes, Mask, Planar};
use ae3d_core::math::exp;

use crate::neighbours::Felt;

/// The weight that a figure's own body displaces from an even crowd, and the weight of neighbours from
/// which it counts in full.
const OWN_WEIGHT: f32 = 0.85;
const COMPANY_WEIGHT: f32 = 0.3;
/// The density at which walking stops, and the steepness with which it slows: Weidmann's constants.
const JAM_DENSITY: f32 = 5.4;
const SLOWING: f32 = 1.913;
/// A figure that could go at no more than the first fraction of its speed stands, and from the second it
/// walks unhindered. Without this the edge of a standing crowd shuffles for ever.
const STANDING_PACE: [f32; 2] = [0.04, 0.11];
/// A lesser pace is none, so that a figure comes to rest instead of creeping ever more slowly.
const CREEPING_PACE: f32 = 0.05;
/// From a little over a jam's density to where bodies touch all round, figures begin to back out, and this is
/// how hard. Shoves alone cannot loosen a deep jam, so every blow would pack it tighter for good.
const PRESSED_DENSITY: [f32; 2] = [6.0, 7.0];
const BACKING_OUT: f32 = 16.0;
/// Bodies cannot reach this density without overlap.
const OVERCROWDED_DENSITY: f32 = 8.0;
/// Over these densities, queueing gives way to a crush. A crush thickens as it nears its goal, so they lie
/// well above the 11 or so that endless blows make of a jam.
const CRUSH_DENSITY: [f32; 2] = [16.0, 32.0];
/// The fraction of its speed at which a crush moves along.
const CRUSH_PACE: f32 = 0.6;
/// How hard a crush spreads. At its edge this is a little less than a figure's own will.
const CRUSH_PRESSURE: f32 = 1.4;
/// The tangent of the furthest that a figure turns from its route.
const MAX_VEER: f32 = 2.0;
/// How sharply a figure turns from neighbours at its side.
const SIDESTEP: f32 = 0.9;
/// How sharply it turns right from those dead ahead. Sharing a side breaks ties and forms lanes.
const KEEP_RIGHT: f32 = 0.35;
/// Among figures bound elsewhere, waiting would be for ever. There a figure presses on, and edges to its
/// right, at these fractions of its speed.
const PASSING_PACE: f32 = 0.3;
const PASSING_SIDESTEP: f32 = 0.25;
/// A wall at a touch weighs as this many neighbours, which balances a crowd on the other side.
const WALL_WEIGHT: f32 = 0.9;

/// A wanderer keeps up this fraction of its speed, because only walking turns it from a jam.
const WANDER_PACE: f32 = 0.3;
/// A wanderer keeps whatever heading it is turned to, so it veers only this much as sharply.
const WANDER_VEER: f32 = 0.4;
/// How hard a wanderer makes for thinner crowd. With less, wanderers bunch where they slow each other; with
/// this much they stay evenly spread, and fall into streams.
const WANDER_SPREAD: f32 = 1.5;

/// Where a figure would go if it were alone.
#[derive(Clone, Copy)]
pub(crate) struct Route<L: Lanes> {
    /// A unit vector, or zero.
    pub direction: Planar<L>,
    /// From 0 when it has arrived or has no way there, to 1.
    pub eagerness: L::F,
    /// From 0 to 1 as it is further inside ground that it must leave. Neighbours shove it that much less.
    pub firmness: L::F,
    /// Whether it has no route to lead it past the walls.
    pub wanders: L::M,
}

impl<L: Lanes> Route<L> {
    #[inline(always)]
    pub fn none(lanes: L) -> Self {
        let zero = lanes.float(0.0);
        Self {
            direction: Planar::zero(lanes),
            eagerness: zero,
            firmness: zero,
            wanders: zero.below(0.0),
        }
    }
}

/// The figures a square metre around a figure, as if all had the default radius.
#[inline(always)]
pub(crate) fn density<L: Lanes>(felt: &Felt<L>) -> L::F {
    density_of::<L>(felt.weight)
}

/// One figure a square metre weighs π/2 over a metre of sight.
#[inline(always)]
fn density_of<L: Lanes>(weight: L::F) -> L::F {
    (weight + weight.ramp(0.0, COMPANY_WEIGHT) * OWN_WEIGHT) * FRAC_2_PI
}

/// How many times too dense for its bodies the crowd around a figure is, or 1 if they fit.
#[inline(always)]
pub(crate) fn overcrowding<L: Lanes>(felt: &Felt<L>) -> L::F {
    (density(felt) * (1.0 / OVERCROWDED_DENSITY)).at_least(1.0)
}

/// The wanted velocity, as a fraction of the figure's speed on open ground.
#[inline(always)]
pub(crate) fn steer<L: Lanes>(
    route: &Route<L>,
    felt: &Felt<L>,
    from_walls: Planar<L>,
    skin: L::F,
) -> Planar<L> {
    let (ahead, right) = (route.direction, route.direction.right());
    let one = skin.splat(1.0);

    // The weight and the lean are the first two Fourier terms of the crowd around the figure, and
    // those of the forward half of a cosine are as 1 to π/2.
    let density = density(felt);
    let density_ahead = density_of::<L>(felt.weight + felt.lean.dot(ahead) * FRAC_PI_2);
    let room = one / density_ahead.at_least(0.01) - 1.0 / JAM_DENSITY;
    let pace = (one - exp::<L>(room * -SLOWING)).at_least(0.0);

    // A route knows which way to pass a wall. Only a wanderer has to choose.
    let lean = felt.lean * route.wanders.select(one.splat(WANDER_VEER), one);
    let with_walls = lean - from_walls.scale(WALL_WEIGHT);
    let in_the_way = Planar::select(route.wanders, with_walls, lean).dot(ahead);
    let veer =
        (in_the_way * KEEP_RIGHT - with_walls.dot(right) * SIDESTEP).clamp(-MAX_VEER, MAX_VEER);
    let (heading, _) = (ahead + right * veer).direction_and_length();

    // Nobody leans on a body that they touch.
    let unblocked = (one + felt.push.dot(heading) / skin).clamp(0.0, 1.0);
    let pace = pace * unblocked * pace.ramp(STANDING_PACE[0], STANDING_PACE[1]);
    let pace = route.wanders.select(pace.at_least(WANDER_PACE), pace);
    let pace = pace * route.eagerness;
    let mut walking = heading * pace.above(CREEPING_PACE).keep(pace);
    let meets = felt.strangers.above(0.0);
    if meets.any() {
        let passing = (ahead.scale(PASSING_PACE) + right.scale(PASSING_SIDESTEP))
            * (felt.strangers * route.eagerness);
        walking = Planar::select(meets, (walking + passing).limit(one), walking);
    }
    if route.wanders.any() {
        let spreading = (from_walls - felt.lean).scale(WANDER_SPREAD);
        walking = Planar::select(route.wanders, (walking + spreading).limit(one), walking);
    }

    let pressed = density.above(PRESSED_DENSITY[0]);
    if pressed.any() {
        let downhill = felt.lean * ((route.firmness - 1.0) / (felt.weight + 1.0));
        let urge = density.ramp(PRESSED_DENSITY[0], PRESSED_DENSITY[1]) * BACKING_OUT;
        let backing = (walking + downhill * urge).limit(one);
        let crushing = (ahead * route.eagerness + downhill.scale(CRUSH_PRESSURE)).scale(CRUSH_PACE);
        let blend = density.ramp(CRUSH_DENSITY[0], CRUSH_DENSITY[1]);
        walking =
            Planar::select(pressed, backing + (crushing.limit(one) - backing) * blend, walking);
    }
    walking
}
