//! The room that a renderer has for a stage.

use super::Stage;

#[derive(Clone, Copy, Default)]
pub(crate) struct Room {
    pub props: u32,
    pub lights: u32,
    /// For the actors' palettes.
    pub palette_rows: u32,
    /// Of the crowd's stream.
    pub records: usize,
    /// These a renderer takes only when it is made: the kinds, and the meshes with the scenery.
    pub kinds: usize,
    fixtures: usize,
}

impl Stage {
    /// Its actors, and the members of its swarms.
    pub(crate) fn records(&self) -> usize {
        self.actors.len() + self.swarms.iter().map(|(_, members)| members.len()).sum::<usize>()
    }

    fn needs(&self) -> Room {
        Room {
            props: self.props.len(),
            lights: self.lights.len(),
            palette_rows: self.palette_rows(),
            records: self.records(),
            kinds: self.kinds.len(),
            fixtures: self.scenery.models.len() + self.scenery.props.len(),
        }
    }

    /// Sizes the room for a new renderer, so that it is slow to outgrow. That has none of the nodes yet.
    pub(crate) fn take_new_room(&mut self) {
        let needs = self.needs();
        self.room = Room {
            props: 2 * needs.props + 1024,
            lights: 2 * needs.lights + 32,
            palette_rows: 2 * needs.palette_rows + 4096,
            records: needs.records + needs.records / 2 + 4096,
            ..needs
        };
        self.props.make_all_due();
        self.lights.make_all_due();
    }

    pub(crate) fn fits_its_room(&self) -> bool {
        let (needs, room) = (self.needs(), self.room);
        (needs.kinds, needs.fixtures) == (room.kinds, room.fixtures)
            && needs.props <= room.props
            && needs.lights <= room.lights
            && needs.palette_rows <= room.palette_rows
            && needs.records <= room.records
    }
}
