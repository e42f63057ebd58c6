//! Progress reports from a slow load, for a program to show.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

type Listener = dyn Fn(&str, f32) + Send + Sync;

/// One step of a load, and the share of the whole that it stands for. By default no one listens.
#[derive(Clone, Default)]
pub struct Progress {
    listener: Option<Arc<Listener>>,
    name: String,
    span: Range<f32>,
}

impl Progress {
    /// A whole load. The listener is given the name of a step, and the share of the load that is done.
    pub fn new(listener: impl Fn(&str, f32) + Send + Sync + 'static) -> Self {
        Self { listener: Some(Arc::new(listener)), name: String::new(), span: 0.0..1.0 }
    }

    /// Begins a step that takes this part of this one.
    pub fn begin(&self, name: impl fmt::Display, part: Range<f32>) -> Self {
        let span = self.of_whole(part.start)..self.of_whole(part.end);
        let step = Self { listener: self.listener.clone(), name: name.to_string(), span };
        step.report(0.0);
        step
    }

    /// Says that this share of the step is done.
    pub fn report(&self, share: f32) {
        if let Some(listener) = &self.listener {
            listener(&self.name, self.of_whole(share));
        }
    }

    fn of_whole(&self, share: f32) -> f32 {
        self.span.start + (self.span.end - self.span.start) * share
    }
}

impl fmt::Debug for Progress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Progress({:?}, {:?})", self.name, self.span)
    }
}
