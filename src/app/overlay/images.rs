//! egui's textures: its font, and a program's images.

use std::collections::BTreeMap;
use std::sync::Arc;

use ae3d_render::{FrameChanges, OverlayFill, OverlayImages};
use egui::epaint::{ImageData, ImageDelta};
use egui::{ColorImage, TextureFilter, TextureId, TexturesDelta};

struct StoredImage {
    image: Arc<ColorImage>,
    is_filtered: bool,
    /// Its place on the device, if there is room for it.
    fill: Option<OverlayFill>,
}

/// The textures, which go to the device together whenever one has changed.
pub(crate) struct ImageStore {
    /// The font comes first.
    all: BTreeMap<TextureId, StoredImage>,
    /// Those that the last frame was the last to use.
    freed: Vec<TextureId>,
    packed: OverlayImages,
    capacity_words: usize,
    pub is_unsent: bool,
}

impl ImageStore {
    pub fn new(capacity_words: u32) -> Self {
        Self {
            all: BTreeMap::new(),
            freed: Vec::new(),
            packed: OverlayImages::default(),
            capacity_words: capacity_words as usize,
            is_unsent: false,
        }
    }

    pub fn follow(&mut self, TexturesDelta { set, free }: TexturesDelta) {
        let freed = std::mem::replace(&mut self.freed, free);
        if set.is_empty() && freed.is_empty() {
            return;
        }
        self.all.retain(|id, _| !freed.contains(id));
        for (id, delta) in set {
            self.set(id, delta);
        }

        self.packed = OverlayImages::default();
        for StoredImage { image, is_filtered, fill } in self.all.values_mut() {
            let texels = &image.pixels;
            let fits = self.packed.words_with(texels.len()) <= self.capacity_words;
            let size = image.size.map(|side| side as u32);
            *fill = (fits && !texels.is_empty()).then(|| {
                self.packed.add(size, texels.iter().map(|it| it.to_array()), *is_filtered)
            });
        }
        self.is_unsent = true;
    }

    fn set(&mut self, id: TextureId, delta: ImageDelta) {
        let ImageData::Color(image) = delta.image;
        let Some([x, y]) = delta.pos else {
            let is_filtered = delta.options.magnification == TextureFilter::Linear;
            self.all.insert(id, StoredImage { image, is_filtered, fill: None });
            return;
        };
        let Some(stored) = self.all.get_mut(&id) else { return };
        let whole = Arc::make_mut(&mut stored.image);
        let rows = whole.pixels.chunks_mut(whole.size[0].max(1)).skip(y);
        for (row, patch) in rows.zip(image.pixels.chunks(image.width().max(1))) {
            for (texel, &new) in row.iter_mut().skip(x).zip(patch) {
                *texel = new;
            }
        }
    }

    pub fn fill_of(&self, id: TextureId) -> Option<OverlayFill> {
        self.all.get(&id)?.fill
    }

    pub fn all_fit(&self) -> bool {
        self.all.values().all(|stored| stored.fill.is_some() || stored.image.pixels.is_empty())
    }

    pub fn send(&mut self, changes: &mut FrameChanges) {
        if std::mem::take(&mut self.is_unsent) {
            changes.overlay_images(&self.packed);
        }
    }
}
