//! What an explosion looks like: a flash, a ball of fire that cools to smoke, and sparks.

use ae3d_core::random::Random;
use glam::Vec3;

use super::{Light, MeshId, Node, NodeId, Stage, Transform};
use crate::Error;
use crate::sim::{Explosion, Impacts, Time};

const MOST_AT_ONCE: usize = 6;
const SPARKS: usize = 80;
const SECONDS: f32 = 1.8;
/// The colours that a spark cools through. They multiply a very bright glow.
const COOLING: [Vec3; 2] = [Vec3::new(200.0, 150.0, 70.0), Vec3::new(110.0, 40.0, 8.0)];

/// One explosion, and its nodes.
struct Fireball {
    explosion: Explosion,
    number: u64,
    seconds: f32,
    flash: NodeId,
    sparks: [NodeId; SPARKS],
}

/// The explosions that are still burning.
pub struct Fireballs {
    spark_mesh: MeshId,
    burning: Vec<Fireball>,
    lit: u64,
}

impl Fireballs {
    pub(super) fn new(spark_mesh: MeshId) -> Self {
        Self { spark_mesh, burning: Vec::new(), lit: 0 }
    }

    /// Starts one for each explosion of this tick, and moves them all on.
    pub fn burn(&mut self, impacts: &Impacts, time: &Time, stage: &mut Stage) -> Result<(), Error> {
        while let Some(out) = self.burning.iter().position(|it| it.seconds >= SECONDS) {
            stage.remove(self.burning.swap_remove(out).flash)?;
        }
        for &explosion in impacts.exploded.iter().take(MOST_AT_ONCE - self.burning.len()) {
            let flash = stage.add(Node::at(explosion.centre + Vec3::Y * 0.3 * explosion.radius))?;
            let mut sparks = [flash; SPARKS];
            for spark in &mut sparks {
                *spark = stage
                    .add(Node::at(Vec3::ZERO).parent(flash).mesh(self.spark_mesh).shadowless())?;
            }
            self.lit += 1;
            self.burning.push(Fireball {
                explosion,
                number: self.lit,
                seconds: 0.0,
                flash,
                sparks,
            });
        }
        for fireball in &mut self.burning {
            fireball.seconds += time.delta();
            fireball.show(stage)?;
        }
        Ok(())
    }

    /// The balls of fire as they were so long before the last tick ended.
    pub fn flames(&self, seconds_ago: f32) -> [Option<Flame>; MOST_AT_ONCE] {
        std::array::from_fn(|index| {
            let &Fireball { explosion: Explosion { centre, radius, .. }, number, seconds, .. } =
                self.burning.get(index)?;
            // The air soon stops it, and it then floats up.
            let seconds = (seconds - seconds_ago).max(1e-3);
            let spread = 1.0 - libm::expf(-11.0 * seconds);
            let age = (seconds / SECONDS).min(1.0);
            Some(Flame {
                centre: centre + Vec3::Y * radius * (0.18 * spread + 0.7 * age * age.sqrt()),
                radius: radius * spread * (0.68 + 0.4 * age),
                age,
                seed: number as u8,
            })
        })
    }
}

/// A ball of fire at one moment.
pub struct Flame {
    pub centre: Vec3,
    pub radius: f32,
    /// From 0 as it starts to 1 when it is out.
    pub age: f32,
    pub seed: u8,
}

impl Fireball {
    fn show(&self, stage: &mut Stage) -> Result<(), Error> {
        let radius = self.explosion.radius;
        let seconds = self.seconds;
        let glare = libm::powf((1.0 - seconds / SECONDS).max(0.0), 5.0) * 5.0 * radius * radius;
        stage.set_light(
            self.flash,
            Some(Light::new([255, 150, 70], glare, 5.0 * radius).shadowless()),
        )?;
        for (&spark, number) in self.sparks.iter().zip(0..) {
            let draws =
                [0, 1, 2, 3, 4].map(|index| Random::new(self.number).fork(number).fraction(index));
            let way =
                Vec3::new(draws[0] - 0.5, draws[1] * 0.6, draws[2] - 0.5).normalize_or(Vec3::Y);
            let age = (seconds / (SECONDS * (0.4 + 0.6 * draws[4]))).min(1.0);
            let at = way * radius * (1.2 + 1.6 * draws[3]) * seconds
                - Vec3::Y * (4.9 * seconds * seconds + 0.25 * radius);
            stage.set_transform(spark, Transform::at(at).scaled(0.035 * (1.0 - age)))?;
            stage.set_colour(spark, COOLING[0].lerp(COOLING[1], age).as_u8vec3().into())?;
        }
        Ok(())
    }
}
