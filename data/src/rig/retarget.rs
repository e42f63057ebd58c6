//! Plays a clip from one file, the donor, on the skeleton of another.

mod by_anatomy;
mod by_name;
mod leg_ik;

use glam::Affine3A;

use self::by_anatomy::AnatomyPairing;
use self::by_name::NamePairing;
use super::{Clip, Humanoid, Rig};
use crate::Fault;

/// A clip, its own rig, and how that pairs with a figure's.
pub(crate) struct Retarget {
    donor: Rig,
    pub(crate) clip: Clip,
    pairing: Pairing,
}

enum Pairing {
    ByName(NamePairing),
    ByAnatomy(Box<AnatomyPairing>),
}

/// The space that a clip's poses are in.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum ClipSpace {
    /// The world of the figure's file.
    File,
    /// On y = 0 over the origin and facing +Z, at the size of the figure's rest pose.
    Standing,
}

impl Retarget {
    /// Pairs two different humanoids by anatomy, and any other rigs by name.
    pub(crate) fn new(figure: &Rig, donor: Rig, clip: Clip) -> Result<Self, Fault> {
        let by_name = NamePairing::new(figure, &donor, &clip);
        let pairing = match (by_name, Humanoid::find(figure), Humanoid::find(&donor)) {
            // Names carry what anatomy does not: a cape, a weapon, squash and stretch.
            (Ok(names), Ok(body), _) if names.is_same_skeleton(&body) => Pairing::ByName(names),
            (_, Ok(body), Ok(donor_body)) => {
                let anatomy = AnatomyPairing::new(figure, body, &donor, donor_body, &clip);
                Pairing::ByAnatomy(Box::new(anatomy))
            }
            (Ok(names), ..) => Pairing::ByName(names),
            (Err(mismatch), Err(reason), _) => {
                return Err(refusal(&mismatch, "the figure", reason));
            }
            (Err(mismatch), _, Err(reason)) => return Err(refusal(&mismatch, "its rig", reason)),
        };
        Ok(Self { donor, clip, pairing })
    }

    pub(crate) fn space(&self) -> ClipSpace {
        match self.pairing {
            Pairing::ByName(_) => ClipSpace::File,
            Pairing::ByAnatomy(_) => ClipSpace::Standing,
        }
    }

    /// The figure's skinned nodes that a pairing by name leaves out. Any two anatomies differ, so that has none.
    pub(crate) fn unpaired(&self) -> &[usize] {
        match &self.pairing {
            Pairing::ByName(names) => &names.unpaired,
            Pairing::ByAnatomy(_) => &[],
        }
    }

    /// The place of each of the figure's nodes, in the [space](Self::space) of the clip.
    pub(crate) fn world(&self, figure: &Rig, time: f32) -> Vec<Affine3A> {
        let donor = self.clip.world(&self.donor, time);
        match &self.pairing {
            Pairing::ByName(names) => names.world(figure, &donor),
            Pairing::ByAnatomy(anatomy) => anatomy.world(figure, &donor),
        }
    }
}

fn refusal(mismatch: &str, rig: &str, reason: super::humanoid::NotHumanoid) -> Fault {
    Fault::unsupported(
        format_args!("its clip does not fit the figure: {mismatch}, and {rig} {reason}"),
        "export the clip from the figure's own skeleton, or give two humanoids their usual bone names",
    )
}
