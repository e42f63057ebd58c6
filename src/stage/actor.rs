//! Single skinned figures, which play clips at a node.

use std::sync::Arc;

use ae3d_core::instance::Instance;
use glam::{Affine3A, Vec3};

use super::palette::{PLAIN_IDS, SkinningPalette};
use super::slots::SlotId;
use super::{Node, NodeId, Stage, Transform};
use crate::Error;
use crate::build::{Figure, FigureKind, Impostors, mix};
use crate::error::{bad_argument, check_range};
use crate::sim::rigid_pose;

/// A figure that a [`Stage`] holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FigureId(SlotId);

/// A clip, and how far through it an actor is.
#[derive(Clone, Copy, Default)]
struct ClipCursor {
    clip: usize,
    phase: f32,
}

/// One skinned figure at a node.
pub(super) struct Actor {
    node: NodeId,
    kind: SlotId,
    figure: Arc<Figure>,
    playing: ClipCursor,
    /// The clip before, or the pose that a fade was cut short in.
    fading: Option<ClipCursor>,
    faded_from: Vec<Affine3A>,
    /// The weight that the old pose has left, and what it loses in a second.
    fade: f32,
    fade_rate: f32,
    /// Nodes, and the bones that they follow.
    sockets: Vec<(NodeId, usize)>,
    skinning: Vec<Affine3A>,
    pub palette: SkinningPalette,
}

impl Actor {
    pub fn is_at(&self, node: NodeId) -> bool {
        self.node == node
    }
}

impl Stage {
    /// Holds a figure for [actors](Self::add_actor).
    ///
    /// # Errors
    /// If there are already 256 kinds of figure and swarm, the scene's among them.
    pub fn add_figure(&mut self, mut figure: Figure) -> Result<FigureId, Error> {
        self.warnings.append(&mut figure.warnings);
        self.add_kind(FigureKind::plain(Arc::new(figure), Impostors::None)).map(FigureId)
    }

    /// Frees a figure, here and on the device. Using its id is an error from then on.
    ///
    /// # Errors
    /// If an actor shows it.
    pub fn remove_figure(&mut self, figure: FigureId) -> Result<(), Error> {
        self.figure(figure)?;
        if self.actors.iter().any(|actor| actor.kind == figure.0) {
            return Err(bad_argument("the figure cannot be removed while an actor shows it"));
        }
        self.kinds.remove(figure.0.index);
        Ok(())
    }

    fn figure(&self, figure: FigureId) -> Result<&Arc<Figure>, Error> {
        let missing = || bad_argument("the figure is not one of this stage's, or has been removed");
        self.kinds.get(figure.0).map(|kind| &kind.figure).ok_or_else(missing)
    }

    /// Adds a node at which a figure plays its first clip. It takes the node's place and turn, but not its
    /// scale: [`FigureOptions::height`](crate::assets::FigureOptions::height) sizes it.
    pub fn add_actor(&mut self, figure: FigureId, node: Node) -> Result<NodeId, Error> {
        let kind = figure.0;
        let figure = Arc::clone(self.figure(figure)?);
        let skinning: Vec<Affine3A> = figure.poses.joints_at(0, 0.0).collect();
        let node = self.add(node)?;
        let faded_from = skinning.clone();
        let (playing, fading, sockets, palette) = Default::default();
        self.actors.push(Actor {
            node,
            kind,
            figure,
            playing,
            fading,
            faded_from,
            fade: 0.0,
            fade_rate: 0.0,
            sockets,
            skinning,
            palette,
        });
        Ok(node)
    }

    /// Has an actor cross-fade to the start of [a clip](Figure::find_clip), unless it is playing that one already.
    pub fn play(&mut self, actor: NodeId, clip: &str, fade_seconds: f32) -> Result<(), Error> {
        check_range("the seconds of a fade", fade_seconds, 0.0..=1e3)?;
        let actor = self.actor(actor)?;
        let figure = &actor.figure;
        let names =
            || figure.clips().iter().map(|it| it.name.as_str()).collect::<Vec<_>>().join(", ");
        let clip = figure.find_clip(clip).ok_or_else(|| {
            bad_argument(format!("{} has no clip `{clip}`: it has {}", figure.name, names()))
        })?;
        if clip != actor.playing.clip {
            actor.fading = (actor.fade == 0.0).then_some(actor.playing);
            actor.faded_from.clone_from(&actor.skinning);
            actor.playing = ClipCursor { clip, phase: 0.0 };
            actor.fade_rate = 1.0 / fade_seconds;
            actor.fade = f32::from(fade_seconds > 0.0);
        }
        Ok(())
    }

    /// Adds a node that follows one of an actor's bones, for things to hang from. At rest its axes are the figure's.
    pub fn add_socket(&mut self, actor: NodeId, bone: &str) -> Result<NodeId, Error> {
        let figure = &self.actor(actor)?.figure;
        let names = || figure.poses.bones.iter().map(|it| it.name.as_str());
        let refusal = || {
            bad_argument(format!(
                "{} has no bone `{bone}`: it has {}",
                figure.name,
                names().collect::<Vec<_>>().join(", ")
            ))
        };
        let bone = names().position(|name| name.eq_ignore_ascii_case(bone)).ok_or_else(refusal)?;
        let socket = self.add(Node::at(Vec3::ZERO).parent(actor))?;
        self.set_interpolated(socket, false)?;
        self.actor(actor)?.sockets.push((socket, bone));
        Ok(socket)
    }

    fn actor(&mut self, node: NodeId) -> Result<&mut Actor, Error> {
        let actor = self.actors.iter_mut().find(|it| it.node == node);
        actor.ok_or_else(|| bad_argument("the node is not an actor"))
    }

    /// Plays the clips on, and moves the sockets.
    pub(super) fn animate(&mut self, seconds: f32) {
        for actor in &mut self.actors {
            let bank = &actor.figure.poses;
            let advanced = |playing: &mut ClipCursor| {
                let clip = &bank.clips[playing.clip];
                playing.phase += seconds / clip.seconds.max(1e-3);
                playing.phase =
                    if clip.loops { playing.phase.fract() } else { playing.phase.min(1.0) };
                bank.joints_at(playing.clip, playing.phase)
            };
            actor.fade = (actor.fade - seconds * actor.fade_rate).max(0.0);
            if let Some(fading) = &mut actor.fading {
                for (old, new) in actor.faded_from.iter_mut().zip(advanced(fading)) {
                    *old = new;
                }
            }
            for ((matrix, own), &old) in
                actor.skinning.iter_mut().zip(advanced(&mut actor.playing)).zip(&actor.faded_from)
            {
                *matrix = mix(own, old, actor.fade);
            }
            actor.sockets.retain(|&(socket, bone)| {
                let pose = rigid_pose(actor.skinning[bone], bank.bones[bone].origin);
                self.tree
                    .set_local(socket, Transform::at(pose.position).turned(pose.rotation))
                    .is_ok()
            });
        }
    }

    /// Puts each actor's pose where the tree has found its node.
    pub(super) fn place_actors(&mut self) {
        for actor in &mut self.actors {
            let Some(world) = self.tree.world(actor.node).ok().flatten() else { continue };
            let pose = rigid_pose(world, Vec3::ZERO);
            let centre = pose.rotation * actor.figure.model.bounds.centre();
            let turned = Affine3A::from_rotation_translation(pose.rotation, -centre);
            actor
                .palette
                .set(pose.position + centre, actor.skinning.iter().map(|&matrix| turned * matrix));
        }
    }

    /// Each actor, after the first of its rows among the palettes.
    pub(super) fn actor_rows(&self, first_row: u32) -> impl Iterator<Item = (u32, &Actor)> {
        self.actors.iter().scan(first_row, |row, actor| {
            Some((std::mem::replace(row, *row + 2 * actor.skinning.len() as u32), actor))
        })
    }

    pub(super) fn actor_records(&self, first_row: u32) -> impl Iterator<Item = Instance> {
        let rows = self.actor_rows(first_row).take_while(move |(row, actor)| {
            row - first_row + actor.palette.rows.len() as u32 <= self.capacity.palette_rows
        });
        rows.filter_map(|(row, actor)| {
            actor.palette.record(PLAIN_IDS[0], actor.kind.index as u8, row)
        })
    }

    pub(super) fn palette_rows(&self) -> u32 {
        self.actors.iter().map(|actor| 2 * actor.skinning.len() as u32).sum()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::assets::FigureOptions;

    #[test]
    fn a_socket_follows_its_bone_and_a_fade_that_is_cut_short_does_not_jump() {
        let options = FigureOptions::new().clip("walk").clip("attack").clip("idle");
        let mut stage = Stage::default();
        let figure = stage
            .add_figure(Figure::zombie(&options, &ae3d_jobs::Pool::new(1).unwrap()).unwrap())
            .unwrap();
        let actor = stage.add_actor(figure, Node::at(Vec3::X * 5.0)).unwrap();
        let socket = stage.add_socket(actor, "Head").unwrap();
        let mut heads = Vec::new();
        for frame in 0..200 {
            stage.play(actor, ["walk", "attack", "idle"][frame / 10 % 3], 0.4).unwrap();
            stage.interpolate(1.0, 0.01);
            heads.push(stage.tree.world(socket).unwrap().unwrap().translation);
        }
        assert!(heads.iter().all(|head| head.distance([5.0, 1.5, 0.1].into()) < 0.4));
        assert!(
            heads.windows(2).all(|pair| pair[0] != pair[1] && pair[0].distance(pair[1]) < 0.02)
        );
        assert!(
            stage.play(actor, "dance", 0.1).unwrap_err().to_string().contains("walk, attack, idle")
        );
        stage.remove(actor).unwrap();
        assert!(stage.actors.is_empty() && stage.add_socket(actor, "head").is_err());
    }
}
