//! Very many copies of one mesh, which go through the crowd's stream, culling and rasterisers.

use std::f32::consts::TAU;
use std::sync::Arc;

use ae3d_core::instance::{self, Instance};
use ae3d_jobs::Pool;
use glam::{Quat, Vec3, Vec3A};

use super::palette::{PLAIN_IDS, moved};
use super::slots::SlotId;
use super::{Mesh, Stage};
use crate::Error;
use crate::build::{Figure, FigureKind, Impostors, SpriteBake, SpritePlan};
use crate::error::bad_argument;

const CHUNK: usize = 8192;

/// One copy of a [`Swarm`]'s mesh, as of the last tick.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Member {
    /// Where the mesh's origin is. One that is not finite is not drawn.
    pub position: Vec3,
    /// How it moved in the last tick, in metres a second. Frames draw it back along this, between the ticks.
    pub velocity: Vec3,
    /// Its turn about Y, in radians.
    pub yaw: f32,
    /// A further turn, about any axis, as a unit quaternion.
    pub rotation: Quat,
    /// What the mesh is scaled by. One of no size is not drawn.
    pub size: f32,
    /// An sRGB colour that multiplies the mesh's, to six steps a channel.
    pub colour: [u8; 3],
}

impl Member {
    /// At rest, unturned, of the mesh's own size, and white.
    pub fn at(position: impl Into<Vec3>) -> Self {
        Self {
            position: position.into(),
            velocity: Vec3::ZERO,
            yaw: 0.0,
            rotation: Quat::IDENTITY,
            size: 1.0,
            colour: [255; 3],
        }
    }

    /// As it was `lag` seconds before the last tick's end.
    #[inline]
    fn record(&self, id: u32, kind: u8, lag: f32, frame_seconds: f32) -> Instance {
        // Too far off for any frustum test to go wrong, or to be seen.
        const NOWHERE: [f32; 3] = [0.0, -1e18, 0.0];
        let velocity = Vec3A::from(self.velocity);
        let position = Vec3A::from(self.position) - velocity * lag;
        let is_drawn = position.is_finite_mask().all() && self.size > 0.0;
        let record = Instance {
            position: if is_drawn { position.into() } else { NOWHERE },
            id: instance::tagged(id, instance::tint(self.colour)),
            moved: moved(velocity * frame_seconds),
            yaw: (self.yaw * (65_536.0 / TAU)) as i64 as u16,
            kind,
            ..Instance::default()
        };
        if self.rotation == Quat::IDENTITY && self.size == 1.0 {
            return record;
        }
        record.rigid(self.rotation * Quat::from_rotation_y(self.yaw), self.size)
    }
}

/// A mesh with its impostors, of which a [`Stage`] can draw millions that all move.
#[must_use]
pub struct Swarm(FigureKind);

impl Swarm {
    /// Bakes the impostors.
    ///
    /// # Errors
    /// If nothing of the mesh can be seen.
    pub fn new(mesh: Mesh, pool: &Pool) -> Result<Self, Error> {
        let figure = Arc::new(Figure::rigid(mesh.model));
        let plan = SpritePlan::new(Arc::clone(&figure), None);
        let sprites = SpriteBake::new(Arc::new(plan), 0).finish(pool);
        if !sprites.show_anything() {
            return Err(bad_argument("nothing of the swarm's mesh shows from any view"));
        }
        Ok(Self(FigureKind::plain(figure, Impostors::Baked(Arc::new(sprites)))))
    }

    /// Casts no shadows. Those of a dense swarm cost far more than drawing it does.
    pub fn shadowless(self) -> Self {
        Self(FigureKind { casts_shadow: false, ..self.0 })
    }
}

/// A swarm that a [`Stage`] holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SwarmId(SlotId);

impl Stage {
    /// Adds a swarm with its members.
    ///
    /// # Errors
    /// If there are already 256 kinds of figure and swarm, the scene's among them.
    pub fn add_swarm(&mut self, swarm: Swarm, members: Vec<Member>) -> Result<SwarmId, Error> {
        let kind = self.add_kind(swarm.0)?;
        self.swarms.push((kind, members));
        Ok(SwarmId(kind))
    }

    /// Frees a swarm, here and on the device. Using its id is an error from then on.
    pub fn remove_swarm(&mut self, swarm: SwarmId) -> Result<(), Error> {
        self.members(swarm)?;
        self.swarms.retain(|(kind, _)| *kind != swarm.0);
        self.kinds.remove(swarm.0.index);
        Ok(())
    }

    /// A swarm's members, to move, add to or take from.
    pub fn members(&mut self, swarm: SwarmId) -> Result<&mut Vec<Member>, Error> {
        let found = self.swarms.iter_mut().find(|(kind, _)| *kind == swarm.0);
        let missing = || bad_argument("the swarm is not one of this stage's, or has been removed");
        found.map(|(_, members)| members).ok_or_else(missing)
    }

    /// Writes as many as fit, as they were `lag` seconds before the last tick's end, and returns their number.
    pub(super) fn pack_swarms(
        &self,
        pool: &Pool,
        lag: f32,
        frame_seconds: f32,
        out: &mut [Instance],
    ) -> usize {
        let ids = &*PLAIN_IDS;
        let mut count = 0;
        for (kind, members) in &self.swarms {
            let kind = kind.index as u8;
            let fitting = members.len().min(out.len() - count);
            pool.for_each_chunk(
                (&members[..fitting], &mut out[count..][..fitting]),
                CHUNK,
                |start, (members, out)| {
                    for ((member, record), index) in members.iter().zip(out).zip(start..) {
                        *record = member.record(ids[index % ids.len()], kind, lag, frame_seconds);
                    }
                },
            );
            count += fitting;
        }
        count
    }
}
