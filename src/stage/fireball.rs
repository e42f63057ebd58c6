//! What an explosion looks like. Its flash and its sparks are nodes, and the renderer draws its fire, its smoke and its scorch.

use std::collections::VecDeque;
use std::collections::btree_map::{BTreeMap, Entry};

use ae3d_core::random::Random;
use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::{Light, MeshId, Node, NodeId, Stage, Transform};
use crate::Error;
use crate::sim::{Explosion, Impacts, Time};

/// The most that are shown, and of those the most that have a flash and sparks.
const MOST_SHOWN: usize = 16;
const MOST_FLARES: usize = 6;
const SPARKS: usize = 80;
/// The times for which sparks fly, and for which fire and then embers light their surroundings.
const SPARK_SECONDS: f32 = 1.8;
const FIRE_SECONDS: f32 = 2.4;
const FLARE_SECONDS: f32 = 6.0;
/// The colours that a spark cools through. They multiply a very bright glow.
const COOLING: [Vec3; 2] = [Vec3::new(200.0, 150.0, 70.0), Vec3::new(110.0, 40.0, 8.0)];

/// One explosion, and its age. Saved games hold these.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Fireball {
    pub(super) explosion: Explosion,
    /// The explosions before it.
    pub(super) number: u64,
    pub(super) seconds: f32,
}

/// The nodes of an explosion that still gives light.
struct Flare {
    flash: NodeId,
    sparks: [NodeId; SPARKS],
}

/// The latest explosions.
pub struct Fireballs {
    spark_mesh: MeshId,
    /// The newest first.
    pub(crate) latest: VecDeque<Fireball>,
    /// By their explosions' numbers.
    flares: BTreeMap<u64, Flare>,
}

impl Fireballs {
    pub(super) fn new(spark_mesh: MeshId) -> Self {
        Self { spark_mesh, latest: VecDeque::new(), flares: BTreeMap::new() }
    }

    /// Starts one for each explosion of this tick, and moves them all on.
    pub fn burn(&mut self, impacts: &Impacts, time: &Time, stage: &mut Stage) -> Result<(), Error> {
        for &explosion in impacts.exploded.iter().take(MOST_SHOWN) {
            let number = self.latest.front().map_or(0, |last| last.number + 1);
            self.latest.truncate(MOST_SHOWN - 1);
            self.latest.push_front(Fireball { explosion, number, seconds: 0.0 });
        }
        for fireball in &mut self.latest {
            fireball.seconds += time.delta();
        }

        let flaring = self.latest.iter().take(MOST_FLARES).filter(|it| it.seconds < FLARE_SECONDS);
        let is_out = |&number: &u64, _: &mut Flare| flaring.clone().all(|it| it.number != number);
        for (_, flare) in self.flares.extract_if(.., is_out) {
            stage.remove(flare.flash)?;
        }
        for fireball in flaring {
            let flare = match self.flares.entry(fireball.number) {
                Entry::Occupied(entry) => entry.into_mut(),
                Entry::Vacant(entry) => entry.insert(fireball.add_flare(self.spark_mesh, stage)?),
            };
            fireball.show(flare, stage)?;
        }
        Ok(())
    }

    /// Those that are shown.
    pub fn shown(&self) -> [Option<&Fireball>; MOST_SHOWN] {
        std::array::from_fn(|rank| self.latest.get(rank))
    }
}

impl Fireball {
    fn add_flare(&self, spark_mesh: MeshId, stage: &mut Stage) -> Result<Flare, Error> {
        let Explosion { centre, radius, .. } = self.explosion;
        let flash = stage.add(Node::at(centre + Vec3::Y * 0.3 * radius))?;
        let mut sparks = [flash; SPARKS];
        for spark in &mut sparks {
            *spark = stage.add(Node::at(Vec3::ZERO).parent(flash).mesh(spark_mesh).shadowless())?;
        }
        Ok(Flare { flash, sparks })
    }

    fn show(&self, flare: &Flare, stage: &mut Stage) -> Result<(), Error> {
        let radius = self.explosion.radius;
        let seconds = self.seconds;

        // The light grows with the ball, flashes, burns on as the ball cools, and dies down to that of the embers.
        let left = |span: f32| (1.0 - seconds / span).max(0.0);
        let grown = 1.0 - libm::expf(-14.0 * seconds);
        let heat = 5.3 * libm::powf(left(SPARK_SECONDS), 5.0)
            + 1.2 * left(FIRE_SECONDS)
            + 0.12 * left(FLARE_SECONDS);
        let glare = Light::new([255, 150, 70], grown * heat * radius * radius, 5.0 * radius);
        stage.set_light(flare.flash, Some(glare.shadowless()))?;

        for (&spark, number) in flare.sparks.iter().zip(0..) {
            let draws =
                [0, 1, 2, 3, 4].map(|index| Random::new(self.number).fork(number).fraction(index));
            let way =
                Vec3::new(draws[0] - 0.5, draws[1] * 0.6, draws[2] - 0.5).normalize_or(Vec3::Y);
            let age = (seconds / (SPARK_SECONDS * (0.4 + 0.6 * draws[4]))).min(1.0);
            let at = way * radius * (1.2 + 1.6 * draws[3]) * seconds
                - Vec3::Y * (4.9 * seconds * seconds + 0.25 * radius);
            stage.set_transform(spark, Transform::at(at).scaled(0.035 * (1.0 - age)))?;
            stage.set_colour(spark, COOLING[0].lerp(COOLING[1], age).as_u8vec3().into())?;
        }
        Ok(())
    }
}
