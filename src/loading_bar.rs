//! The progress bar that the programs show while a scene is built. The library draws none unless it is asked to.

use std::sync::Once;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

/// A load that is over sooner shows nothing.
const PATIENCE: Duration = Duration::from_millis(500);
const STEPS: u64 = 1000;

/// A listener for [`Scene::on_progress`](crate::Scene::on_progress) that draws on stderr, if that is a terminal.
pub fn loading_bar() -> impl Fn(&str, f32) + Send + Sync {
    let style = ProgressStyle::with_template("loading {msg:24!} {wide_bar} {percent:>3}%");
    let bar = ProgressBar::with_draw_target(Some(STEPS), ProgressDrawTarget::hidden())
        .with_style(style.expect("the template is sound"));
    let reveal = Once::new();
    move |step, done| {
        if done >= 1.0 {
            bar.finish_and_clear();
        } else if bar.elapsed() > PATIENCE && !bar.is_finished() {
            // Files load side by side, so reports do not come in order.
            bar.set_position(bar.position().max((done * STEPS as f32) as u64));
            bar.set_message(step.to_owned());
            reveal.call_once(|| {
                bar.set_draw_target(ProgressDrawTarget::stderr());
                bar.tick();
            });
        }
    }
}
