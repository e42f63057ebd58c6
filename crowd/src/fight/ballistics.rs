//! The arcs that take a projectile to a point, under gravity and with no drag.

use ae3d_core::lanes::Scalar;
use ae3d_core::math::{fine_reciprocal, sqrt};
use glam::Vec3;

use crate::level::Level;

pub(super) const GRAVITY: f32 = 9.81;
/// An arc is tested in chords that take this long.
const CHORD_SECONDS: f32 = 0.1;

/// A flight from one point to another.
#[derive(Clone, Copy, Debug)]
pub(super) struct Arc {
    pub velocity: Vec3,
    pub seconds: f32,
}

/// Which of the arcs to a point is meant.
#[derive(Clone, Copy)]
enum Loft {
    /// The quicker of the two at full speed.
    Flat,
    /// The one that needs the least speed.
    Lob,
    /// The slower at full speed.
    Plunging,
}

impl Arc {
    fn new(offset: Vec3, speed: f32, loft: Loft) -> Option<Self> {
        // The speed is right where g²T⁴/4 + (g·rise − speed²)T² + |offset|² = 0.
        let spare = speed * speed - GRAVITY * offset.y;
        let needed = GRAVITY * sqrt::<Scalar>(offset.length_squared());
        if spare < needed {
            return None;
        }
        let slack = sqrt::<Scalar>(spare * spare - needed * needed);
        let half_squared = match loft {
            // The same as `spare - slack`, without its loss of precision at a high speed.
            Loft::Flat => needed * needed * fine_reciprocal::<Scalar>(spare + slack),
            Loft::Lob => needed,
            Loft::Plunging => spare + slack,
        };
        let seconds = (sqrt::<Scalar>(2.0 * half_squared) * (1.0 / GRAVITY)).max(1e-4);
        let velocity =
            offset * fine_reciprocal::<Scalar>(seconds) + Vec3::Y * (0.5 * GRAVITY * seconds);
        Some(Self { velocity, seconds })
    }

    /// The lowest arc that the level leaves clear, from a point to one that moves at a velocity.
    pub fn clear(level: &Level, from: Vec3, to: Vec3, moving: Vec3, speed: f32) -> Option<Self> {
        [Loft::Flat, Loft::Lob, Loft::Plunging].into_iter().find_map(|loft| {
            let mut arc = Self::new(to - from, speed, loft)?;
            // Walls are judged by where it is, since where it is heading may be inside one.
            if !arc.is_clear(level, from) {
                return None;
            }
            for _ in 0..2 {
                arc = Self::new(to + moving * arc.seconds - from, speed, loft).unwrap_or(arc);
            }
            Some(arc)
        })
    }

    fn at(&self, seconds: f32) -> Vec3 {
        self.velocity * seconds - Vec3::Y * (0.5 * GRAVITY * seconds * seconds)
    }

    fn is_clear(&self, level: &Level, from: Vec3) -> bool {
        let chords = (self.seconds * (1.0 / CHORD_SECONDS)) as u32 + 1;
        let step = self.seconds * fine_reciprocal::<Scalar>(chords as f32);
        let end = |chord: u32| from + self.at(step * chord as f32);
        !(0..chords).any(|chord| level.is_cut(end(chord), end(chord + 1)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_arc_ends_at_its_point_within_its_speed() {
        for offset in
            [Vec3::new(80.0, 0.0, 5.0), Vec3::new(-3.0, 12.0, 9.0), Vec3::new(0.0, -8.0, 160.0)]
        {
            let arcs = [Loft::Flat, Loft::Lob, Loft::Plunging]
                .map(|it| Arc::new(offset, 40.0, it).unwrap());
            assert!(arcs.iter().all(|arc| arc.at(arc.seconds).distance(offset) < 0.01));
            let [flat, lob, plunging] = arcs.map(|arc| arc.velocity.length());
            assert!((flat - 40.0).abs() < 0.01 && (plunging - 40.0).abs() < 0.01 && lob < 40.0);
        }
        assert!(Arc::new(Vec3::X * 164.0, 40.0, Loft::Flat).is_none());
    }
}
