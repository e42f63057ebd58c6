//! egui, as programs and the engine's own panels share it.

use std::time::Instant;

use egui::{Context, Event, FullOutput, Order, PlatformOutput, Pos2, RawInput, Rect};
use glam::Vec2;

/// The longest side of an image, and of the font's.
const MAX_IMAGE_SIDE: usize = 2048;

/// Buttons, windows, images and all else that [`egui`] has. It is a resource that frame jobs can borrow.
///
/// What it uses of the mouse and the keyboard, the [`Input`](crate::Input) does not show: a click on a button is no
/// click on the ground behind it.
///
/// ```
/// use ae3d::{Gui, Run, egui};
///
/// fn menu(gui: &mut Gui, run: &mut Run) {
///     egui::Window::new("Menu").show(gui.context(), |ui| {
///         if ui.button("Quit").clicked() {
///             run.quit();
///         }
///     });
/// }
/// ```
pub struct Gui {
    context: Context,
    /// What has come from the window since the last pass began.
    input: RawInput,
    /// The picture's size in pixels, and the display's pixels to a point.
    size: Vec2,
    scale: f32,
    is_in_pass: bool,
    /// What the last frame's panels left free, if it had a pass.
    free: Option<Rect>,
    /// For the window: the shape of its cursor, and where text is being typed.
    pub(crate) output: PlatformOutput,
    began: Instant,
}

impl Gui {
    pub(crate) fn new() -> Self {
        let context = Context::default();
        context.set_theme(egui::Theme::Dark);
        context.style_mut(|style| {
            style.animation_time = 0.0;
            style.interaction.selectable_labels = false;
            style.visuals.override_text_color = Some(egui::Color32::from_gray(220));
            style.visuals.panel_fill = egui::Color32::from_black_alpha(205);
        });
        context.options_mut(|options| {
            // At a few frames a second, a click lasts a long time.
            options.input_options.max_click_duration = f64::INFINITY;
            options.zoom_with_keyboard = false;
        });
        Self {
            context,
            input: RawInput::default(),
            size: Vec2::ONE,
            scale: 1.0,
            is_in_pass: false,
            free: None,
            output: PlatformOutput::default(),
            began: Instant::now(),
        }
    }

    /// What to show this frame's interface in. [`Context::load_texture`] gives it images, of up to 2048 pixels a side and
    /// three million in all.
    pub fn context(&mut self) -> &Context {
        if !std::mem::replace(&mut self.is_in_pass, true) {
            let input = self.next_input();
            self.context.begin_pass(input);
        }
        &self.context
    }

    /// Where a pixel of the [`Input`](crate::Input)'s or the [`Camera`](crate::Camera)'s is, in egui's points.
    pub fn point(&self, pixel: Vec2) -> Pos2 {
        (pixel / (self.scale * self.context.zoom_factor())).to_array().into()
    }

    fn next_input(&mut self) -> RawInput {
        let mut input = self.input.take();
        // A slider would miss a press that is released in the same frame.
        let button = input.events.iter().position(|it| matches!(it, Event::PointerButton { .. }));
        self.input.events = input.events.split_off(button.map_or(input.events.len(), |it| it + 1));

        input.screen_rect = Some(Rect::from_min_max(Pos2::ZERO, self.point(self.size)));
        input.max_texture_side = Some(MAX_IMAGE_SIDE);
        input.time = Some(self.began.elapsed().as_secs_f64());
        input.viewports.entry(input.viewport_id).or_default().native_pixels_per_point =
            Some(self.scale);
        input
    }

    /// For the window to translate its events with. No pass begins.
    pub(crate) fn shared_context(&self) -> Context {
        self.context.clone()
    }

    pub(crate) fn resize(&mut self, size: Vec2, scale: f32) {
        self.size = size;
        self.scale = scale;
    }

    pub(crate) fn add_input(&mut self, input: RawInput) {
        self.input.append(input);
    }

    /// Ends the frame's pass, if anything has begun one.
    pub(crate) fn end_frame(&mut self) -> Option<FullOutput> {
        self.free = self.is_in_pass.then(|| self.context.available_rect());
        if !std::mem::take(&mut self.is_in_pass) {
            self.input.events.clear();
            return None;
        }
        let mut output = self.context.end_pass();
        self.output = std::mem::take(&mut output.platform_output);
        Some(output)
    }

    /// Whether a pixel was on a panel or a window in the last frame.
    pub(crate) fn covers(&self, pixel: Vec2) -> bool {
        let point = self.point(pixel);
        let floats =
            || self.context.layer_id_at(point).is_some_and(|it| it.order != Order::Background);
        self.free.is_some_and(|free| !free.contains(point) || floats())
    }

    /// Whether text is being typed into it.
    pub(crate) fn takes_keys(&self) -> bool {
        let focused = self.free.and_then(|_| self.context.memory(|memory| memory.focused()));
        focused.is_some_and(|id| egui::TextEdit::load_state(&self.context, id).is_some())
    }
}
