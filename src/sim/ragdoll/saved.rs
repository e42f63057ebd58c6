//! The ragdolls as a saved game holds them. Their templates are fitted to the figures again.

use ae3d_core::saved::Held;
use serde::{Deserialize, Serialize};

use super::slot::RagdollSlot;
use super::{Focus, RagdollKind, Ragdolls};
use crate::{Error, ErrorKind};

#[derive(Serialize, Deserialize)]
pub(crate) struct SavedRagdolls<'a> {
    slots: Held<'a, Vec<RagdollSlot>>,
    free: Vec<usize>,
    focus: Focus,
    /// For each kind: its joints, its limbs and its reposes, which the slots' lists go by.
    builds: Vec<Option<[usize; 3]>>,
}

fn build_of(kind: &Option<RagdollKind>) -> Option<[usize; 3]> {
    let template = &kind.as_ref()?.template;
    Some([template.bank.joint_count as usize, template.limbs.all.len(), template.reposes.len()])
}

impl Ragdolls {
    pub(crate) fn save(&self) -> SavedRagdolls<'_> {
        SavedRagdolls {
            slots: (&self.slots).into(),
            free: self.free.clone(),
            focus: self.focus,
            builds: self.kinds.iter().map(build_of).collect(),
        }
    }

    /// A pool like this one that holds the saved ragdolls. `joined` are the kinds that the scene did not start with.
    pub(crate) fn loaded(
        &self,
        saved: &SavedRagdolls,
        joined: Vec<(u8, Option<RagdollKind>)>,
    ) -> Result<Self, Error> {
        let mut loaded = Self {
            kinds: self.first_kinds.clone(),
            first_kinds: self.first_kinds.clone(),
            slots: saved.slots.clone(),
            free: saved.free.clone(),
            pending: Vec::new(),
            resting: Vec::new(),
            has_ranked: false,
            focus: saved.focus,
            ..*self
        };
        for (index, kind) in joined {
            loaded.set_kind(index, kind);
        }

        let fits = |slot: &RagdollSlot| {
            let kind = usize::from(slot.record.kind);
            let build = loaded.kinds.get(kind).and_then(build_of);
            build.is_some() && Some(&build) == saved.builds.get(kind)
        };
        if !loaded.slots.iter().filter(|slot| slot.figure.is_some()).all(fits) {
            let problem = "a figure that lay as a ragdoll now has another skeleton";
            return Err(Error::new(ErrorKind::SavedGame, problem));
        }
        Ok(loaded)
    }
}
