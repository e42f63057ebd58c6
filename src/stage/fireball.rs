//! What an explosion looks like. Its flash and its sparks are nodes, and the renderer draws its fire, its smoke and its scorch.

use std::collections::VecDeque;

use ae3d_core::random::Random;
use glam::Vec3;

use super::{Light, MeshId, Node, NodeId, Stage, Transform};
use crate::Error;
use crate::sim::{Explosion, Impacts, Time};

/// The most that are shown, and of those the most that have a flash and sparks.
const MOST_SHOWN: usize = 16;
const MOST_FLARES: usize = 6;
const SPARKS: usize = 80;
/// The times for which sparks fly, and for which embers light their surroundings.
const SPARK_SECONDS: f32 = 1.8;
const FLARE_SECONDS: f32 = 6.0;
/// The colours that a spark cools through. They multiply a very bright glow.
const COOLING: [Vec3; 2] = [Vec3::new(200.0, 150.0, 70.0), Vec3::new(110.0, 40.0, 8.0)];

/// One explosion, and its age.
pub struct Fireball {
    pub(super) explosion: Explosion,
    pub(super) number: u64,
    pub(super) seconds: f32,
    flare: Option<Flare>,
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
    latest: VecDeque<Fireball>,
    lit: u64,
}

impl Fireballs {
    pub(super) fn new(spark_mesh: MeshId) -> Self {
        Self { spark_mesh, latest: VecDeque::new(), lit: 0 }
    }

    /// Starts one for each explosion of this tick, and moves them all on.
    pub fn burn(&mut self, impacts: &Impacts, time: &Time, stage: &mut Stage) -> Result<(), Error> {
        let exploded = &impacts.exploded[..impacts.exploded.len().min(MOST_SHOWN)];
        for (rank, fireball) in (exploded.len()..).zip(&mut self.latest) {
            let is_out = rank >= MOST_FLARES || fireball.seconds >= FLARE_SECONDS;
            if let Some(flare) = fireball.flare.take_if(|_| is_out) {
                stage.remove(flare.flash)?;
            }
        }
        self.latest.truncate(MOST_SHOWN - exploded.len());

        for (rank, &explosion) in exploded.iter().enumerate().rev() {
            let flare =
                (rank < MOST_FLARES).then(|| self.add_flare(explosion, stage)).transpose()?;
            self.lit += 1;
            self.latest.push_front(Fireball { explosion, number: self.lit, seconds: 0.0, flare });
        }
        for fireball in &mut self.latest {
            fireball.seconds += time.delta();
            fireball.show(stage)?;
        }
        Ok(())
    }

    fn add_flare(&self, explosion: Explosion, stage: &mut Stage) -> Result<Flare, Error> {
        let flash = stage.add(Node::at(explosion.centre + Vec3::Y * 0.3 * explosion.radius))?;
        let mut sparks = [flash; SPARKS];
        for spark in &mut sparks {
            *spark =
                stage.add(Node::at(Vec3::ZERO).parent(flash).mesh(self.spark_mesh).shadowless())?;
        }
        Ok(Flare { flash, sparks })
    }

    /// Those that are shown.
    pub fn latest(&self) -> [Option<&Fireball>; MOST_SHOWN] {
        std::array::from_fn(|rank| self.latest.get(rank))
    }
}

impl Fireball {
    fn show(&self, stage: &mut Stage) -> Result<(), Error> {
        let Some(flare) = &self.flare else { return Ok(()) };
        let radius = self.explosion.radius;
        let seconds = self.seconds;

        // The light grows with the ball, and then dies down to that of the embers.
        let left = |span: f32| (1.0 - seconds / span).max(0.0);
        let grown = 1.0 - libm::expf(-14.0 * seconds);
        let heat = 6.5 * libm::powf(left(SPARK_SECONDS), 5.0) + 0.12 * left(FLARE_SECONDS);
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
