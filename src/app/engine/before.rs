//! Takes back a reload that the device has refused.

use std::any::Any;

use ae3d_jobs::Resources;

type Undo = Box<dyn FnOnce(&mut Resources)>;

/// The resources that a new world has replaced.
#[derive(Default)]
pub(super) struct Before(Vec<Undo>);

impl Before {
    /// Inserts a resource, and keeps the one that was there.
    pub fn replace<T: Any + Send + Sync>(&mut self, resources: &mut Resources, value: T) {
        let Some(place) = resources.get_mut() else { return resources.insert(value) };
        let old = std::mem::replace(place, value);
        self.0.push(Box::new(|resources| resources.insert(old)));
    }

    pub fn restore(self, resources: &mut Resources) {
        self.0.into_iter().for_each(|undo| undo(resources));
    }
}
