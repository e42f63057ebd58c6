//! The host's side of a crowd whose passes run on a GPU. It knows no graphics API: `ae3d-crowd-gpu` is the [`Device`],
//! and has a WGSL twin of each pass.
//!
//! The device has the figures, and a copy of every table that a pass reads. The host keeps all that is sparse or slow
//! to change: routes, orders, projectiles, health and corpses. What happens to single figures comes back as
//! [reports](reports), what a program asks for is [searched for](demand) or mirrored, and what it changes goes up as rows.

mod changeover;
mod constants;
mod demand;
mod interface;
mod link;
pub(crate) mod passes;
mod records;
mod reports;
mod rows;
mod search;
mod twins;

pub use self::changeover::DeviceNeeds;
pub use self::constants::TickConstants;
pub(crate) use self::demand::QuestionLog;
pub use self::interface::{
    BLOCK, Counter, Device, DeviceError, DeviceResults, Pass, PassSpan, SCAN_BLOCK, ScratchColumn,
    Store, Transfer,
};
pub(crate) use self::link::DeviceLink;
pub(crate) use self::records::BehaviourRecords;
pub(crate) use self::rows::{FetchedRows, Row, feet_of, figure_of};
pub(crate) use self::search::Found;
pub use self::twins::{Mismatch, Twins};
pub use crate::table_image::PATCH_WORDS;
