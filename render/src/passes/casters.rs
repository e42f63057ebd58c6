//! Lists what the shadow maps are to be drawn from.

use super::{Indirect, Take, is_on};
use crate::error::Result;
use crate::gpu::{Bindings, Commands, Compute, shader};
use crate::report::Pass;
use crate::shared::{Command, GROUP_THREADS};

pub(super) struct Casters {
    props: Compute,
    gather: Compute,
    askers: [Asker; 4],
    list: Compute,
}

/// Notes where a later pass will read the crowd's layer of the maps.
struct Asker {
    pass: Pass,
    pipeline: Compute,
    /// It has no groups unless the crowd is thick.
    command: Command,
}

impl Casters {
    pub(super) fn new(bindings: &Bindings) -> Result<Self> {
        let asker = |pass, shader, command| {
            bindings.compute(shader).map(|pipeline| Asker { pass, pipeline, command })
        };
        Ok(Self {
            props: bindings.compute(shader!("prop_casters.main"))?,
            gather: bindings.compute(shader!("casters.gather"))?,
            askers: [
                asker(Pass::Haze, shader!("haze.ask"), Command::AskingAir)?,
                asker(Pass::Shade, shader!("shade.ask"), Command::AskingPixels)?,
                asker(Pass::Sea, shader!("sea.ask"), Command::AskingPixels)?,
                asker(Pass::Glass, shader!("glass.ask"), Command::AskingPixels)?,
            ],
            list: bindings.compute(shader!("casters.list"))?,
        })
    }

    /// Stale maps must have been cleared, so that nothing is spared for lying in their old shadows.
    pub(super) fn record(&self, commands: &mut Commands, take: &Take, indirect: &Indirect) {
        let (frame, lists) = (take.frame, &take.stage.lists);
        commands.zero(&lists.receivers());
        commands.dispatch_row(&self.props, frame.props.div_ceil(GROUP_THREADS));
        commands.barrier();
        commands.dispatch_row(&self.gather, frame.figures.div_ceil(GROUP_THREADS));
        indirect.record(commands);
        let askers = self.askers.iter().filter(|_| frame.occlusion_culling != 0);
        for asker in askers.filter(|asker| is_on(asker.pass, take)) {
            commands.dispatch_indirect(&asker.pipeline, lists.command(asker.command));
            commands.barrier();
        }
        commands.dispatch_indirect(&self.list, lists.command(Command::WaitingCasters));
        indirect.record(commands);
    }
}
