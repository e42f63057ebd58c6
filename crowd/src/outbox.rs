//! What the figures of one chunk leave to be done or told once its pass is over.

use crate::columns::CHUNK;
use crate::events::Event;
use crate::id::FigureId;
use crate::state_machine::Attack;

/// An attack that has landed, and waits to be applied to a victim that may be in another chunk.
#[derive(Clone, Copy, Debug)]
pub(crate) struct PendingDamage {
    pub victim: FigureId,
    pub attack: Attack,
}

/// A chunk's outbox.
#[derive(Debug)]
pub(crate) struct Outbox {
    pub events: Vec<Event>,
    pub damage: Vec<PendingDamage>,
    /// The figures that have begun to give way, and where they stood.
    pub posts: Vec<(FigureId, [f32; 2])>,
}

impl Outbox {
    /// Reserves an event for every figure. Few of those pages are ever touched.
    pub fn new(has_targets: bool) -> Self {
        let damage = Vec::with_capacity(if has_targets { CHUNK } else { 0 });
        Self { events: Vec::with_capacity(CHUNK), damage, posts: Vec::new() }
    }
}
