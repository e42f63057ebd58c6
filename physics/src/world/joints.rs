//! Adding, changing and removing joints.

use super::World;
use crate::body::JointEdge;
use crate::id::{BodyIndex, IdPool, JointIndex};
use crate::island::IslandLink;
use crate::solver::JointSim;
use crate::table::Table;
use crate::{BodyId, BodyKind, Error, Joint, JointId, JointState, Pose};

/// Every joint, in columns by slot.
#[derive(Debug, Default)]
pub(super) struct Joints {
    pub slots: IdPool<JointIndex>,
    pub all: Table<JointIndex, Joint>,
    pub sims: Table<JointIndex, JointSim>,
    /// Each joint's kind again, where graph colouring finds it without reading the rest.
    pub kinds: Table<JointIndex, u8>,
}

impl Joints {
    fn index(&self, id: JointId) -> Result<JointIndex, Error> {
        self.slots.index(id.0).ok_or(Error::StaleJoint(id))
    }

    /// Writes a row that exists, or the next one.
    pub fn put(&mut self, id: JointIndex, joint: Joint, sim: JointSim) {
        self.all.put(id, joint);
        self.sims.put(id, sim);
        self.kinds.put(id, sim.kind);
    }

    pub fn link(&self, id: JointIndex) -> IslandLink<JointIndex> {
        IslandLink { id, bodies: self.all[id].bodies.map(|body| body.0.index) }
    }
}

impl World {
    /// The frame on each of two bodies that is now at `pose` in the world.
    pub fn frames_at(
        &self,
        [a, b]: [BodyId; 2],
        pose: impl Into<Pose>,
    ) -> Result<[Pose; 2], Error> {
        let pose = pose.into().checked()?;
        Ok([self.body(a)?.pose().inverse_mul(pose), self.body(b)?.pose().inverse_mul(pose)])
    }

    /// Adds a joint. It wakes its bodies if either is awake.
    pub fn add_joint(&mut self, joint: Joint) -> Result<JointId, Error> {
        let joint = self.checked_joint(joint)?;
        let handle = self.joints.slots.take();
        self.attach_joint(handle.index, joint);
        Ok(JointId(handle))
    }

    /// How a joint is described.
    pub fn joint(&self, id: JointId) -> Result<Joint, Error> {
        Ok(self.joints.all[self.joints.index(id)?])
    }

    /// Describes a joint anew, and wakes its bodies. It is cheap enough to steer a motor with every step.
    pub fn set_joint(&mut self, id: JointId, joint: Joint) -> Result<(), Error> {
        let at = self.joints.index(id)?;
        let joint = self.checked_joint(joint)?;
        let old = self.joints.all[at];
        if (old.bodies, old.collides) == (joint.bodies, joint.collides) {
            self.joints.all[at] = joint;
            self.update_joint_sim(at);
        } else {
            self.detach_joint(at);
            self.attach_joint(at, joint);
        }
        for body in joint.bodies {
            self.wake(body.0.index);
        }
        Ok(())
    }

    /// Where a joint is, and what it bore in the last step. Remove one that bears too much to break it.
    pub fn joint_state(&self, id: JointId) -> Result<JointState, Error> {
        let joint = self.joints.index(id)?;
        let places = self.joints.link(joint).bodies.map(|body| self.bodies.place(body));
        Ok(self.joints.sims[joint].state(places, self.settings.sub_step()))
    }

    /// Removes a joint, and wakes its bodies.
    pub fn remove_joint(&mut self, id: JointId) -> Result<(), Error> {
        self.joints.index(id).map(|joint| self.drop_joint(joint))
    }

    pub(super) fn checked_joint(&self, joint: Joint) -> Result<Joint, Error> {
        joint.bodies.into_iter().try_for_each(|body| self.bodies.index(body).map(drop))?;
        joint.checked()
    }

    fn build_joint_sim(&self, joint: &Joint) -> JointSim {
        let frames = [0, 1]
            .map(|end| self.bodies.sims[joint.bodies[end].0.index].centred(joint.frames[end]));
        JointSim::new(joint, frames, self.settings.sub_step())
    }

    /// Brings a joint's simulation state up to date with its description, its bodies' centres of mass and
    /// the settings.
    pub(super) fn update_joint_sim(&mut self, joint: JointIndex) {
        let mut sim = self.build_joint_sim(&self.joints.all[joint]);
        sim.inherit(&self.joints.sims[joint]);
        self.joints.sims[joint] = sim;
        self.joints.kinds[joint] = sim.kind;
    }

    /// Writes a joint's rows, and adds it to its bodies' lists.
    pub(super) fn put_joint(&mut self, id: JointIndex, joint: Joint) {
        self.joints.put(id, joint, self.build_joint_sim(&joint));
        let [a, b] = self.joints.link(id).bodies;
        for (body, other) in [(a, b), (b, a)] {
            self.bodies.records[body].joints.push(JointEdge {
                joint: id,
                other,
                collides: joint.collides,
            });
        }
    }

    fn attach_joint(&mut self, id: JointIndex, joint: Joint) {
        self.put_joint(id, joint);
        if !joint.collides {
            let [a, b] = self.joints.link(id).bodies;
            let busy = |body: BodyIndex| self.bodies.records[body].contacts.len();
            let (body, other) = if busy(a) <= busy(b) { (a, b) } else { (b, a) };
            self.drop_contacts(body, |contact| contact.bodies.contains(&other) && !contact.sensor);
        }
        self.link_joint(id);
    }

    /// Adds a joint to its bodies' island, so that it is solved, if it can move anything.
    pub(super) fn link_joint(&mut self, joint: JointIndex) {
        if self.can_move_anything(joint) {
            self.joints.sims[joint].clear_impulses();
            self.link(self.joints.link(joint));
        }
    }

    /// Whether both of a joint's bodies are enabled, and one is dynamic.
    pub(super) fn can_move_anything(&self, joint: JointIndex) -> bool {
        let ends = self.joints.link(joint).bodies.map(|body| &self.bodies.records[body]);
        ends.iter().all(|end| end.enabled) && ends.iter().any(|end| end.kind == BodyKind::Dynamic)
    }

    fn detach_joint(&mut self, joint: JointIndex) {
        let link = self.joints.link(joint);
        self.islands.unlink(link);
        for body in link.bodies {
            self.wake(body);
            self.bodies.records[body].joints.retain(|edge| edge.joint != joint);
        }
        // They may collide again. Either's shapes will find the other's.
        let [a, b] = link.bodies.map(|body| &self.bodies.records[body].shapes);
        let fewer = if a.len() <= b.len() { a } else { b };
        for &shape in fewer {
            self.broad.requeue_pairs(shape);
        }
    }

    pub(super) fn drop_joint(&mut self, joint: JointIndex) {
        self.detach_joint(joint);
        self.joints.slots.release(joint);
    }
}
