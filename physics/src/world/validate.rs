//! Holds the world's lists to brute force, through seeded edits of every kind.

use ae3d_jobs::Pool;
use glam::Vec3;

use super::World;
use crate::collide::Collider;
use crate::id::{ContactIndex, JointIndex};
use crate::pose::AabbExt;
use crate::test_rng::TestRng;
use crate::*;

impl World {
    /// Whatever is not in an island's lists would not be solved, and whatever is in two would be raced for.
    fn validate_islands(&self) {
        let mut linked = [0; 2];
        for body in self.bodies.slots.taken() {
            let records = &self.bodies.records[body];
            let member = self.islands.member(body);
            assert_eq!(
                self.islands.of(body).is_some(),
                records.enabled && records.kind != BodyKind::Static
            );
            let Some(id) = self.islands.of(body) else { continue };
            let island = &self.islands[id];
            assert_eq!(
                (island.bodies[member.rank], member.is_dynamic),
                (body, records.kind == BodyKind::Dynamic)
            );
            if member.rank == 0 {
                let contacts = island.links::<ContactIndex>();
                let joints = island.links::<JointIndex>();
                linked[0] += contacts.len();
                linked[1] += joints.len();
                let mut ends = contacts
                    .flat_map(|link| link.bodies)
                    .chain(joints.flat_map(|link| link.bodies));
                assert!(ends.all(|end| self.islands.of(end).is_none_or(|other| other == id)));
            }
        }
        let is_linked = |id: &ContactIndex| self.contacts[*id].begun && !self.contacts[*id].sensor;
        let engaged = |id: &JointIndex| {
            let ends = self.joints.link(*id).bodies.map(|body| &self.bodies.records[body]);
            ends.iter().all(|end| end.enabled)
                && ends.iter().any(|end| end.kind == BodyKind::Dynamic)
        };
        let expected = [
            self.contacts.slots.taken().filter(is_linked).count(),
            self.joints.slots.taken().filter(engaged).count(),
        ];
        assert_eq!(linked, expected);
        for id in self.contacts.slots.taken() {
            let is_awake = self.contacts[id].bodies.iter().any(|&body| self.islands.is_awake(body));
            assert!(!is_awake || self.contacts.is_active(id));
        }
    }

    /// Checks that the summaries agree with the manifolds.
    fn validate_manifolds(&self) {
        self.contacts.validate_chains();
        for id in self.contacts.slots.taken() {
            let contact = &self.contacts[id];
            let summary = self.contacts.summary(id);

            assert_eq!(self.contacts.manifolds(id).count(), usize::from(summary.manifolds));
            assert_eq!(summary.manifolds > 0, contact.touching && !contact.sensor);
        }
    }

    /// Every shape is in its fat box, and every two that overlap and may collide are known to touch.
    fn validate_contacts(&self) -> usize {
        let shapes = self.shapes.slots.taken().map(|shape| (shape, &self.shapes.all[shape]));
        let shapes: Vec<_> =
            shapes.filter(|(_, one)| self.bodies.records[one.body].enabled).collect();
        let mut collider = Collider::new(self.isa);
        let mut overlaps = 0;
        for &(first, a) in &shapes {
            let place = self.bodies.place(a.body);
            assert!(self.broad.proxies[first].fat.clearance_of(a.bounds(place)) > -0.05);
            for &(second, b) in
                shapes.iter().filter(|(second, b)| *second > first && b.body != a.body)
            {
                let is_live = [a, b].iter().any(|one| {
                    self.bodies.records[one.body].kind == BodyKind::Dynamic
                        && self.islands.is_awake(one.body)
                });
                if !is_live
                    || !a.shape.filter.allows(b.shape.filter)
                    || self.bodies.records[a.body].joint_disables_collision(b.body)
                {
                    continue;
                }
                let pose = (place * a.mount).inverse_mul(self.bodies.place(b.body) * b.mount);
                collider.collide(&a.shape.geometry, &b.shape.geometry, pose, &mut Vec3::default());
                if collider.points.iter().any(|touch| touch.separation < 0.0) {
                    overlaps += 1;
                    let mut contacts =
                        self.bodies.records[a.body].contacts.iter().map(|&id| &self.contacts[id]);
                    let contact = contacts
                        .find(|one| one.shapes.contains(&first) && one.shapes.contains(&second));
                    assert!(
                        contact.is_some_and(|contact| contact.begun),
                        "{first:?} and {second:?}: {contact:?}"
                    );
                }
            }
        }
        overlaps
    }
}

/// Stale handles are among those that it picks, and their errors are of no interest here.
fn edit(
    world: &mut World,
    rng: &mut TestRng,
    bodies: &mut Vec<BodyId>,
    joints: &mut Vec<JointId>,
) -> Result<(), Error> {
    let geometries = [
        Geometry::sphere(0.4)?,
        Geometry::cuboid([0.9, 0.5, 0.7])?,
        Geometry::capsule(Vec3::ZERO, Vec3::X, 0.2)?,
    ];
    let mut pick = |count: usize| rng.between(0.0, count as f32) as usize;
    let shape = Shape::new(geometries[pick(3)].clone());
    let [a, b] = [(); 2].map(|()| bodies[bodies.len() - 1 - pick(bodies.len().min(60))]);
    let kind =
        [BodyKind::Static, BodyKind::Kinematic, BodyKind::Dynamic, BodyKind::Dynamic][pick(4)];
    let action = pick(14);
    let group = pick(3) as u32;
    let joint = joints.get(pick(joints.len())).copied();
    let pose = Pose::new(rng.vector(2.5) + Vec3::Y * 2.0, rng.rotation());
    let first_shape = world.body(a).ok().and_then(|body| body.shapes().next());
    match (action, first_shape, joint) {
        (0, ..) => bodies.push(world.add_body(Body::dynamic(pose).shape(shape).asleep())?),
        (1, ..) => bodies.push(
            world.add_body(Body::dynamic(pose).shape(shape).bullet().velocity(rng.vector(30.0)))?,
        ),
        (2, ..) => world.remove_body(a)?,
        (3, ..) => world.body_mut(a)?.set_pose(pose)?,
        (4, ..) => world.body_mut(a)?.set_kind(kind)?,
        (5, ..) => world.body_mut(a)?.set_enabled(group > 0),
        (6, ..) => drop(world.add_shape(a, shape.at(rng.vector(0.5)))?),
        (7, Some(shape), _) => world.remove_shape(shape)?,
        (8, Some(old), _) => world.set_shape(old, shape.filter(Filter::ALL.group(group)))?,
        (9, ..) => joints.push(world.add_joint(Joint::new(
            [a, b],
            [Pose::IDENTITY; 2],
            JointKind::Distance(Axis::FREE.limits(0.0, 9.0)),
        ))?),
        (10, _, Some(joint)) => world.remove_joint(joint)?,
        (11, _, Some(joint)) => {
            world.set_joint(joint, Joint { collides: group > 0, ..world.joint(joint)? })?
        }
        _ => bodies.push(world.add_body(Body::dynamic(pose).shape(shape))?),
    }
    Ok(())
}

#[test]
fn no_edit_between_any_two_phases_loses_a_contact_or_a_link() -> Result<(), Error> {
    let pool = Pool::new(2).unwrap();
    let mut overlaps = 0;
    for seed in 0..4 {
        let mut world = World::new(Settings::default())?;
        let mut rng = TestRng::new(seed);
        world.add_body(
            Body::fixed([0.0, -1.0, 0.0]).shape(Geometry::cuboid([200.0, 2.0, 200.0])?),
        )?;
        let mut bodies = vec![world.add_body(Body::dynamic(Vec3::Y))?];
        let mut joints = Vec::new();
        for step in 0..500 {
            // Quiet spells let things fall asleep.
            let mut meddle = |world: &mut World, every: u32| {
                if step % 250 < 150 && step % every == 0 {
                    edit(world, &mut rng, &mut bodies, &mut joints).ok();
                }
                world.validate_islands();
                world.validate_manifolds();
            };
            meddle(&mut world, 1);
            world.find_pairs(&pool);
            meddle(&mut world, 3);
            world.collide(&pool);
            meddle(&mut world, 3);
            world.link_contacts();
            if step % 3 != 0 && step % 250 > 0 {
                // What has only just woken is collided in the next round.
                for _ in 0..3 {
                    world.collide(&pool);
                    world.link_contacts();
                }
                overlaps += world.validate_contacts();
            }
            meddle(&mut world, 2);
            world.solve(&pool)?;
        }
    }
    assert!(overlaps > 10_000, "{overlaps}");
    Ok(())
}

#[test]
fn shrinking_changes_no_result() -> Result<(), Error> {
    let pool = Pool::new(1).unwrap();
    let hash = |shrinks: bool| -> Result<u64, Error> {
        let mut world = World::new(Settings::default())?;
        let mut rng = TestRng::new(5);
        world.add_body(Body::fixed(-Vec3::Y).shape(Geometry::cuboid([200.0, 2.0, 200.0])?))?;
        let mut bodies = vec![world.add_body(Body::dynamic(Vec3::Y))?];
        let mut joints = Vec::new();
        for step in 0..700 {
            if step % 350 < 250 {
                edit(&mut world, &mut rng, &mut bodies, &mut joints).ok();
            }
            world.step(&pool)?;
            if shrinks && step % 7 == 0 {
                world.shrink();
                world.validate_islands();
                world.validate_manifolds();
            }
        }
        Ok(world.hash())
    };
    assert_eq!(hash(true)?, hash(false)?);
    Ok(())
}

#[test]
fn a_world_that_is_loaded_after_any_edit_goes_on_as_it_would_have() -> Result<(), Error> {
    let pool = Pool::new(1).unwrap();
    let hashes = |seed: u64, reloads: bool| -> Result<Vec<u64>, Error> {
        let mut world = World::new(Settings::default())?;
        let mut rng = TestRng::new(seed);
        world.add_body(Body::fixed(-Vec3::Y).shape(Geometry::cuboid([200.0, 2.0, 200.0])?))?;
        let mut bodies = vec![world.add_body(Body::dynamic(Vec3::Y))?];
        let mut joints = Vec::new();
        let mut hashes = Vec::new();
        for step in 0..700 {
            if step % 350 < 250 {
                edit(&mut world, &mut rng, &mut bodies, &mut joints).ok();
            }
            if reloads {
                let (saved, solver) = world.save();
                World::load(saved.clone(), None, false)?.validate_islands();
                world = World::load(saved, Some(solver), false)?;
                world.validate_islands();
                world.validate_manifolds();
            }
            world.step(&pool)?;
            hashes.push(world.hash());
        }
        Ok(hashes)
    };
    for seed in 0..3 {
        assert_eq!(hashes(seed, true)?, hashes(seed, false)?, "seed {seed}");
    }
    Ok(())
}

#[test]
fn the_room_for_a_heap_is_given_back_after_it_clears() -> Result<(), Error> {
    let pool = Pool::new(1).unwrap();
    let mut world = World::new(Settings::default())?;
    let ball = Geometry::sphere(0.5)?;
    let mut heap = Vec::new();
    for at in 0..1000 {
        let place = Vec3::from([at % 10, at / 10 % 10, at / 100].map(|index| index as f32));
        heap.push(world.add_body(Body::dynamic(place).shape(ball.clone()))?);
    }
    world.step(&pool)?;
    for body in heap.drain(..990) {
        world.remove_body(body)?;
    }

    for _ in 0..599 {
        world.step(&pool)?;
    }
    assert!(world.contacts.rows() > 10_000, "{}", world.contacts.rows());
    world.step(&pool)?;
    assert_eq!(world.contacts.rows(), world.counters().contacts);
    assert_eq!(world.moved().count(), 10);
    Ok(())
}
