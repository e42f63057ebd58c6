//! What the figures of one chunk leave to be done or told once its pass is over.

use crate::columns::CHUNK;
use crate::events::Event;
use crate::fight::projectiles::Flight;
use crate::fight::strike::Swing;
use crate::fight::wound::Wound;
use crate::id::FigureId;

/// The attacks that a chunk has room for at first. Few of its figures strike in any one tick.
const ATTACKS: usize = 64;

/// A chunk's outbox.
#[derive(Debug)]
pub(crate) struct Outbox {
    pub events: Vec<Event>,
    /// The slots of its giants.
    pub giants: Vec<u32>,
    pub swings: Vec<Swing>,
    pub launches: Vec<Flight>,
    pub wounds: Vec<Wound>,
    pub doomed: Vec<FigureId>,
    /// The figures that have begun to give way, and where they stood.
    pub posts: Vec<(FigureId, [f32; 2])>,
}

impl Outbox {
    /// Reserves an event for every figure. Few of those pages are ever touched.
    pub fn new(has_attacks: bool) -> Self {
        let attacks = if has_attacks { ATTACKS } else { 0 };
        Self {
            events: Vec::with_capacity(CHUNK),
            giants: Vec::new(),
            swings: Vec::with_capacity(attacks),
            launches: Vec::new(),
            wounds: Vec::with_capacity(attacks),
            doomed: Vec::new(),
            posts: Vec::new(),
        }
    }
}
