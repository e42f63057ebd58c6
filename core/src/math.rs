//! Elementary functions from exactly rounded operations, so that every platform gives the same bits.
//!
//! Angles are in turns, which makes reducing them exact.

use std::f32::consts::{LN_2, LOG2_E, TAU};

use crate::lanes::{Floats, GroundVec, Lanes, Mask, Words};

/// Evaluates a polynomial whose coefficients start at the constant term.
#[cfg_attr(optimised, inline(always))]
fn polynomial<L: Lanes, const N: usize>(x: L::F, coefficients: [f32; N]) -> L::F {
    let mut sum = x.splat(coefficients[N - 1]);
    for index in (0..N - 1).rev() {
        sum = sum * x + coefficients[index];
    }
    sum
}

/// The sine of an angle in turns, to within 4e-6.
#[cfg_attr(optimised, inline(always))]
pub fn sin<L: Lanes>(turns: L::F) -> L::F {
    // Each half turn flips the sign; what is left is within a quarter turn, where Taylor's series is short.
    let halves = (turns * 2.0).round();
    let x = (turns - halves.to_floats() * 0.5) * TAU;
    let series = [1.0, -1.0 / 6.0, 1.0 / 120.0, -1.0 / 5040.0, 1.0 / 362_880.0];
    ((x * polynomial::<L, 5>(x * x, series)).as_words() ^ (halves << 31)).as_floats()
}

/// The unit vector (sin, cos) of a heading in turns.
#[cfg_attr(optimised, inline(always))]
pub fn direction<L: Lanes>(turns: L::F) -> GroundVec<L> {
    GroundVec { x: sin::<L>(turns), z: sin::<L>(turns + 0.25) }
}

/// The inverse of [`direction`]: atan2(x, z) in turns from -0.5 to 0.5, to within 1e-5. Zero gives 0.
#[cfg_attr(optimised, inline(always))]
pub fn heading<L: Lanes>(vector: GroundVec<L>) -> L::F {
    // Abramowitz and Stegun, 4.4.47: the arctangent over the first eighth of a turn.
    const ARCTANGENT: [f32; 5] = [0.999_866, -0.330_299_5, 0.180_141, -0.085_133, 0.020_835_1];
    let (x, z) = (vector.x.abs(), vector.z.abs());
    let tangent = x.min(z) * reciprocal::<L>(x.max(z).at_least(1e-30));
    let eighth = tangent * polynomial::<L, 5>(tangent * tangent, ARCTANGENT) * (1.0 / TAU);
    let quarter = z.lt(x).select(-eighth + 0.25, eighth);
    let half = vector.z.below(0.0).select(-quarter + 0.5, quarter);
    vector.x.below(0.0).select(-half, half)
}

/// e to the power `x`, to within 1e-5 of the result. `x` is clamped to ±80.
#[cfg_attr(optimised, inline(always))]
pub fn exp<L: Lanes>(x: L::F) -> L::F {
    let doublings = x.clamp(-80.0, 80.0) * LOG2_E;
    let whole = doublings.round();
    let rest = (doublings - whole.to_floats()) * LN_2;
    let series = [1.0, 1.0, 1.0 / 2.0, 1.0 / 6.0, 1.0 / 24.0, 1.0 / 120.0];
    (polynomial::<L, 6>(rest, series).as_words() + (whole << 23)).as_floats()
}

/// One over the square root of a positive number, to within 0.2%, and finite at zero.
///
/// This is the shifted-exponent guess and one step of Newton's method. It is several times as quick as a
/// root and a division, and unlike the processor's own estimate it is the same on every processor.
#[cfg_attr(optimised, inline(always))]
pub fn inverse_sqrt<L: Lanes>(x: L::F) -> L::F {
    let guess = (x.lanes().word(0x5f37_5a86) - (x.as_words() >> 1)).as_floats();
    guess * (x * -0.5 * guess * guess + 1.5)
}

/// The same to within 5e-6, by a second step. It is never too great.
#[cfg_attr(optimised, inline(always))]
pub fn fine_inverse_sqrt<L: Lanes>(x: L::F) -> L::F {
    let guess = inverse_sqrt::<L>(x);
    guess * (x * -0.5 * guess * guess + 1.5)
}

/// The square root of a number that is not negative, to within 5e-6 of the result.
#[cfg_attr(optimised, inline(always))]
pub fn sqrt<L: Lanes>(x: L::F) -> L::F {
    x * fine_inverse_sqrt::<L>(x)
}

/// One over a number from 1e-30 to 1e30, to within 1e-5: a negated exponent and two steps of Newton's method.
#[cfg_attr(optimised, inline(always))]
pub fn reciprocal<L: Lanes>(x: L::F) -> L::F {
    let guess = (x.lanes().word(0x7ef3_11c7) - x.as_words()).as_floats();
    let guess = guess * (x.splat(2.0) - x * guess);
    guess * (x.splat(2.0) - x * guess)
}

/// The same to within 2e-7, by a third step.
#[cfg_attr(optimised, inline(always))]
pub fn fine_reciprocal<L: Lanes>(x: L::F) -> L::F {
    let guess = reciprocal::<L>(x);
    guess * (x.splat(2.0) - x * guess)
}

#[cfg(test)]
mod tests {
    use std::f64::consts::TAU;

    use super::*;
    use crate::lanes::Scalar;

    fn sweep(from: f32, to: f32) -> impl Iterator<Item = f32> {
        (0..=20_000).map(move |step| from + (to - from) * step as f32 / 20_000.0)
    }

    #[test]
    fn sine_and_cosine_are_accurate_over_several_turns() {
        for turns in sweep(-3.0, 3.0) {
            let (ours, radians) = (direction::<Scalar>(turns), f64::from(turns) * TAU);
            assert!((f64::from(ours.x) - radians.sin()).abs() < 4e-6, "{turns}");
            assert!((f64::from(ours.z) - radians.cos()).abs() < 5e-6, "{turns}");
        }
    }

    #[test]
    fn heading_inverts_direction() {
        for turns in sweep(-0.499, 0.499) {
            let found = heading(direction::<Scalar>(turns).scale(7.0));
            assert!((found - turns).abs() < 1e-5, "{turns} came back as {found}");
        }
        assert_eq!(heading(GroundVec::zero(Scalar)), 0.0);
    }

    #[test]
    fn exp_is_accurate() {
        for x in sweep(-80.0, 80.0) {
            assert!((f64::from(exp::<Scalar>(x)) / f64::from(x).exp() - 1.0).abs() < 1e-5, "{x}");
        }
    }

    #[test]
    fn inverse_sqrt_is_close_and_finite_at_zero() {
        for x in sweep(1e-6, 40.0) {
            assert!((inverse_sqrt::<Scalar>(x) * x.sqrt() - 1.0).abs() < 2e-3, "{x}");
        }
        assert!(inverse_sqrt::<Scalar>(0.0).is_finite());
    }

    #[test]
    fn the_fine_root_and_the_reciprocal_are_close_at_every_magnitude() {
        for x in sweep(-30.0, 30.0).map(|power| 10_f32.powf(power)) {
            assert!((fine_inverse_sqrt::<Scalar>(x) * x.sqrt() - 1.0).abs() < 6e-6, "{x}");
            assert!((reciprocal::<Scalar>(x) * x - 1.0).abs() < 1e-5, "{x}");
            assert!((fine_reciprocal::<Scalar>(x) * x - 1.0).abs() < 3e-7, "{x}");
        }
        assert!(fine_inverse_sqrt::<Scalar>(0.0).is_finite());
    }
}
