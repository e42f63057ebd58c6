//! Counter-based random numbers: a draw depends on its counter alone, never on what was drawn before or
//! on which thread draws it.

use crate::instance;
use crate::lanes::{Lanes, Words};

/// One of many independent sequences of random words.
#[derive(Clone, Copy, Debug)]
pub struct Random(u32);

impl Random {
    /// The sequence of a seed.
    pub fn new(seed: u64) -> Self {
        Self(0).fork(seed as u32).fork((seed >> 32) as u32)
    }

    /// A further sequence, one for each label.
    pub fn fork(self, label: u32) -> Self {
        Self(instance::hash(self.word(label)))
    }

    /// The word that stands for the whole sequence, as a shader has it.
    pub fn key(self) -> u32 {
        self.0
    }

    /// The word at a place in the sequence.
    #[inline]
    pub fn word(self, counter: u32) -> u32 {
        instance::hash(counter ^ self.0)
    }

    /// A number in `0.0..1.0` at a place in the sequence.
    #[inline]
    pub fn fraction(self, counter: u32) -> f32 {
        (self.word(counter) >> 8) as f32 / (1 << 24) as f32
    }

    /// [`word`](Self::word) in each lane.
    #[cfg_attr(optimised, inline(always))]
    pub fn words<L: Lanes>(self, counters: L::U) -> L::U {
        hash::<L>(counters ^ self.0)
    }
}

/// [`instance::hash`] in each lane.
#[cfg_attr(optimised, inline(always))]
pub fn hash<L: Lanes>(id: L::U) -> L::U {
    let x = id + 0x9e37_79b9;
    let x = (x ^ (x >> 16)) * 0x7feb_352d;
    let x = (x ^ (x >> 15)) * 0x846c_a68b;
    x ^ (x >> 16)
}

/// [`instance::scale`] in each lane, from the [`hash`] of the id.
#[cfg_attr(optimised, inline(always))]
pub fn scale<L: Lanes>(hash: L::U) -> L::F {
    ((hash & 0xff).to_floats() * (2.0 / 255.0) - 1.0) * instance::SCALE_SPREAD + 1.0
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lanes::Scalar;

    #[test]
    fn lanes_hash_and_scale_ids_as_the_renderer_does() {
        for id in (0..1 << 24).step_by(4099) {
            let hashed = hash::<Scalar>(Scalar.word(id));
            assert_eq!(hashed.first(), instance::hash(id));
            assert_eq!(scale::<Scalar>(hashed), instance::scale(id));
        }
    }

    #[test]
    fn neighbouring_forks_are_even_and_independent() {
        let (first, second) = (Random::new(1).fork(0), Random::new(1).fork(1));
        let mut bins = [[0; 4]; 4];
        for counter in 0..160_000 {
            let bin = |random: Random| (random.fraction(counter) * 4.0) as usize;
            bins[bin(first)][bin(second)] += 1;
        }
        assert!(bins.as_flattened().iter().all(|count| (9600..10_400).contains(count)), "{bins:?}");
    }
}
