//! The warm tier of a saved world: what the phases of a step carry over to the next.

use ae3d_core::saved::bytes;
use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::World;
use crate::broad_phase::SavedBroadPhase;
use crate::contact::{Contacts, SavedContacts};
use crate::error::{Error, check};
use crate::id::{BodyIndex, JointIndex};
use crate::island::SavedIslands;
use crate::solver::{BodyStepResult, JointImpulses};
use crate::table::TableIndex;
use crate::{Event, Pose};

/// A centre of mass that is worked out from a pose is this near to the true one, as a share of the lengths
/// that go into it. That is far more than rounding.
const CENTRE_TOLERANCE: f32 = 1e-4;
/// No world takes more steps, and the count is far from overflowing.
const MAX_STEPS: u64 = 1 << 60;

/// The warm tier of a saved world: all that it takes, beside the [`SavedWorld`](crate::SavedWorld), to go on
/// bit for bit. It mirrors the solver, so only a release with the same [`LAYOUT`](Self::LAYOUT) reads it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SavedSolver {
    steps: u64,
    /// In the order of their rows, as are the joints.
    #[serde(with = "bytes")]
    bodies: Vec<SavedBodyState>,
    #[serde(with = "bytes")]
    joint_impulses: Vec<JointImpulses>,
    /// Each body's list of joints, one after another.
    #[serde(with = "bytes")]
    joint_lists: Vec<JointIndex>,
    broad_phase: SavedBroadPhase,
    contacts: SavedContacts,
    islands: SavedIslands,
    #[serde(with = "bytes")]
    moved: Vec<BodyIndex>,
    events: Vec<Event>,
    pending: Vec<Event>,
}

impl SavedSolver {
    /// The version of its form. Raise it whenever that changes, or a record that it holds as bytes does.
    pub const LAYOUT: u32 = 1;
}

/// What the solver knows of a body beyond its description.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
struct SavedBodyState {
    odometer: f64,
    bounds_due: f64,
    /// Its centre of mass in the world, which its pose gives only to within rounding.
    centre: Vec3,
    seconds_still: f32,
}

impl World {
    pub(super) fn save_solver(&self) -> SavedSolver {
        let state = |body: BodyIndex| SavedBodyState {
            odometer: self.bodies.odometers[body],
            bounds_due: self.bodies.sims[body].bounds_due,
            centre: self.bodies.place(body).position,
            seconds_still: self.bodies.sims[body].seconds_still,
        };
        let joint_sims = self.joints.slots.taken().map(|joint| &self.joints.sims[joint]);
        let edges = self.bodies.records.iter().flat_map(|record| &record.joints);
        let (contacts, renumbered) = self.contacts.save();
        SavedSolver {
            steps: self.steps,
            bodies: self.bodies.slots.taken().map(state).collect(),
            joint_impulses: joint_sims.map(|sim| sim.all_impulses()).collect(),
            joint_lists: edges.map(|edge| edge.joint).collect(),
            broad_phase: self.broad.save(&self.shapes),
            contacts,
            islands: self.islands.save(&renumbered),
            moved: self.solver.results.iter().map(|result| result.body).collect(),
            events: self.events.clone(),
            pending: self.pending.clone(),
        }
    }

    /// Brings bodies, shapes and joints that have just been loaded into the simulation, as they were.
    pub(super) fn load_solver(&mut self, saved: SavedSolver) -> Result<(), Error> {
        check::saved("the count of steps", saved.steps <= MAX_STEPS)?;
        self.steps = saved.steps;
        self.load_body_states(&saved.bodies)?;
        self.load_joint_impulses(&saved.joint_impulses)?;
        self.load_joint_lists(&saved.joint_lists)?;
        self.broad.load(saved.broad_phase, &self.bodies, &self.shapes)?;
        self.contacts = Contacts::load(saved.contacts, &mut self.bodies, &self.shapes)?;
        self.load_islands(saved.islands)?;

        for body in saved.moved {
            check::saved("the bodies that moved", body.get() < self.bodies.records.len())?;
            self.solver.results.push(BodyStepResult { body, ..BodyStepResult::default() });
        }
        self.events = saved.events;
        self.pending = saved.pending;
        Ok(())
    }

    fn load_body_states(&mut self, states: &[SavedBodyState]) -> Result<(), Error> {
        const PART: &str = "the solver's state of the bodies";
        check::saved(PART, states.len() == self.bodies.slots.count())?;
        for (body, state) in self.bodies.slots.taken().zip(states) {
            let place = Pose::of_row(&self.bodies.places[body]);
            let sim = &mut self.bodies.sims[body];
            let tolerance =
                CENTRE_TOLERANCE * (1.0 + place.position.length() + sim.centre.length());
            check::saved(PART, state.centre.distance(place.position) <= tolerance)?;
            check::saved(PART, state.odometer.is_finite() && !state.bounds_due.is_nan())?;
            check::amount("the time that a body has been still", state.seconds_still)?;

            sim.bounds_due = state.bounds_due;
            sim.seconds_still = state.seconds_still;
            self.bodies.places[body] = Pose::new(state.centre, place.rotation).row();
            self.bodies.odometers[body] = state.odometer;
        }
        Ok(())
    }

    fn load_joint_impulses(&mut self, impulses: &[JointImpulses]) -> Result<(), Error> {
        let numbers: &[f32] = bytemuck::cast_slice(impulses);
        let is_sound = impulses.len() == self.joints.slots.count()
            && numbers.iter().all(|number| number.is_finite());
        check::saved("the impulses of the joints", is_sound)?;
        for (joint, &impulses) in self.joints.slots.taken().zip(impulses) {
            self.joints.sims[joint].set_all_impulses(impulses);
        }
        Ok(())
    }

    /// Puts each body's list of joints back into its order.
    fn load_joint_lists(&mut self, mut lists: &[JointIndex]) -> Result<(), Error> {
        const DAMAGED: Error = Error::DamagedSave("the joints of a body");
        let mut unplaced = Vec::new();
        for record in self.bodies.records.iter_mut() {
            let order = lists.split_off(..record.joints.len()).ok_or(DAMAGED)?;
            record.joints.sort_unstable_by_key(|edge| edge.joint);
            unplaced.clear();
            unplaced.extend(record.joints.drain(..).map(|edge| (edge.joint, Some(edge))));
            for joint in order {
                let at =
                    unplaced.binary_search_by_key(joint, |&(joint, _)| joint).or(Err(DAMAGED))?;
                record.joints.push(unplaced[at].1.take().ok_or(DAMAGED)?);
            }
        }
        if lists.is_empty() { Ok(()) } else { Err(DAMAGED) }
    }

    fn load_islands(&mut self, saved: SavedIslands) -> Result<(), Error> {
        let contacts = self.contacts.slots.rows().map(|id| {
            let contact = &self.contacts[id];
            (contact.begun && !contact.sensor).then_some(contact.bodies)
        });
        let joints = self.joints.slots.rows().map(|id| {
            let is_linked = self.joints.slots.is_taken(id) && self.can_move_anything(id);
            is_linked.then(|| self.joints.link(id).bodies)
        });
        let ends = [contacts.collect(), joints.collect()];
        self.islands.load(saved, &self.bodies, ends, self.steps)
    }
}
