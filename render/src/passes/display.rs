//! Makes the picture that is shown, with any overlay, and leaves it ready to be copied.

use std::sync::Arc;

use vulkano::image::ImageLayout::{ColorAttachmentOptimal, General, TransferSrcOptimal, Undefined};
use vulkano::pipeline::GraphicsPipeline;

use super::{Screen, Take};
use crate::error::Result;
use crate::gpu::{Bindings, Commands, Cull, shader};
use crate::stage::PICTURE_FORMAT;

pub(super) struct Display {
    develop: Screen,
    overlay: Arc<GraphicsPipeline>,
}

impl Display {
    pub(super) fn new(bindings: &Bindings) -> Result<Self> {
        let overlay = [shader!("overlay.vertex"), shader!("overlay.fragment")];
        Ok(Self {
            develop: Screen::new(bindings, shader!("display.main"))?,
            overlay: bindings.graphics(overlay, Cull::None, PICTURE_FORMAT, None)?,
        })
    }

    pub(super) fn record(&self, commands: &mut Commands, take: &Take) {
        let (picture, mut layout) = (&take.stage.targets.picture, General);
        commands.transition(picture.image(), Undefined, layout);
        self.develop.record(commands, take.frame.output_size);
        if let Some(vertices) = take.parcel.map(|it| it.overlay_vertices).filter(|&it| it > 0) {
            layout = ColorAttachmentOptimal;
            commands.transition(picture.image(), General, layout);
            commands.draw_over(picture, &self.overlay, vertices);
        }
        commands.transition(picture.image(), layout, TransferSrcOptimal);
    }
}
