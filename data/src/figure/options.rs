//! What to make of a model file.

use std::path::PathBuf;

use ae3d_core::instance::MAX_CLIPS;

use crate::cache::PathNaming;
use crate::parts::require_part;
use crate::{DataError, Variety};

/// The heights in metres that a figure may have.
pub(super) const HEIGHTS: std::ops::RangeInclusive<f32> = 0.01..=100.0;

/// How to turn a model into a [`crate::Figure`]. Whatever is not set is found from the file.
///
/// ```
/// # use ae3d_data::FigureOptions;
/// let options = FigureOptions::new().clip("Walk").clip("run=Running.fbx").hide("Shield");
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
#[must_use]
pub struct FigureOptions {
    pub(crate) clips: Vec<ClipRequest>,
    pub(crate) extras: Vec<ClipRequest>,
    pub(crate) facing: Option<f32>,
    pub(crate) height: Option<f32>,
    pub(crate) hidden: Vec<String>,
    pub(crate) choices: Vec<Vec<String>>,
    pub(crate) tinted: Vec<String>,
    pub(crate) allows_unmatched: bool,
    pub(crate) idle: bool,
    pub(crate) deaths: bool,
}

impl FigureOptions {
    /// The whole model at its own size, walking.
    pub fn new() -> Self {
        Self::default()
    }

    /// Bakes one more clip, after those already asked for. With none, the walk is found and baked.
    pub fn clip(mut self, clip: impl Into<ClipRequest>) -> Self {
        self.clips.push(clip.into());
        self
    }

    /// Also bakes a clip, after the others, if the model has it and it is not among them. Its name need only
    /// be a word of the clip's, as [`Figure::find_clip`](crate::Figure::find_clip) has it.
    pub fn clip_if_present(mut self, clip: impl Into<ClipRequest>) -> Self {
        self.extras.push(clip.into());
        self
    }

    /// Also bakes the model's idle, last, if it has one that is not among the clips already.
    pub fn idle(mut self) -> Self {
        self.idle = true;
        self
    }

    /// Also bakes up to two clips of dying, after all the others. A model that has none is given one in which it
    /// topples over.
    pub fn deaths(mut self) -> Self {
        self.deaths = true;
        self
    }

    /// Says where the model's front is, in degrees from +X towards +Z. In glTF it should be at 90.
    pub fn facing(mut self, degrees: f32) -> Self {
        self.facing = Some(degrees);
        self
    }

    /// Scales the figure to a standing height.
    pub fn height(mut self, metres: f32) -> Self {
        self.height = Some(metres);
        self
    }

    /// Leaves out the parts with this name, in any letter case. A `*` stands for any text.
    pub fn hide(mut self, part: impl Into<String>) -> Self {
        self.hidden.push(part.into());
        self
    }

    /// Makes the parts with these names optional: each figure of a crowd shows one of them, by its id. An empty
    /// name is a chance of showing none. A figure may have 8 such choices, of 31 parts in all.
    pub fn one_of(mut self, parts: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.choices.push(parts.into_iter().map(Into::into).collect());
        self
    }

    /// Has a crowd's tint colour the parts or the materials with this name, and none that are not named so.
    pub fn tint_part(mut self, part: impl Into<String>) -> Self {
        self.tinted.push(part.into());
        self
    }

    /// Lets a part's name fit nothing, as it may in one of several models.
    #[doc(hidden)]
    pub fn allow_unmatched(self) -> Self {
        Self { allows_unmatched: true, ..self }
    }

    /// The names that fit none of a model's parts, or for tints none of `tintable` either. Any is an error, unless
    /// that has been allowed.
    pub(super) fn unmatched(
        &self,
        model: &str,
        parts: &[&str],
        tintable: &[&str],
    ) -> Result<Vec<String>, DataError> {
        let of_parts = self.hidden.iter().chain(self.choices.iter().flatten());
        let tintable = [parts, tintable].concat();
        let searches = (of_parts.map(|pattern| (pattern, parts)))
            .chain(self.tinted.iter().map(|pattern| (pattern, &tintable[..])));

        let mut unmatched = Vec::new();
        for (pattern, names) in searches.filter(|(pattern, _)| !pattern.is_empty()) {
            match require_part(model, pattern, names.iter().copied()) {
                Err(_) if self.allows_unmatched => unmatched.push(pattern.clone()),
                found => found?,
            }
        }
        Ok(unmatched)
    }

    /// The same options, with the clips' files spelt another way.
    pub(crate) fn with_files(&self, name: PathNaming) -> Self {
        let mut options = self.clone();
        let files =
            options.clips.iter_mut().chain(&mut options.extras).flat_map(|clip| &mut clip.file);
        for file in files {
            *file = name(file);
        }
        options
    }

    pub(crate) fn check(&self) -> Result<(), DataError> {
        let bad = |option, value: f32, allowed| {
            Err(DataError::BadOption { option, value: value.to_string(), allowed })
        };
        match (self.height, self.facing) {
            (Some(height), _) if !HEIGHTS.contains(&height) => {
                bad("height", height, "from 0.01 to 100 metres")
            }
            (_, Some(facing)) if !facing.is_finite() => {
                bad("facing", facing, "a number of degrees")
            }
            _ if self.clips.len() > MAX_CLIPS => {
                let value = format!("given {} times", self.clips.len());
                Err(DataError::BadOption { option: "clip", value, allowed: "given at most 32" })
            }
            _ if self.choices.len() > Variety::MAX_CHOICES => {
                let value = format!("{} lists", self.choices.len());
                Err(DataError::BadOption { option: "one_of", value, allowed: "at most 8" })
            }
            _ => Ok(()),
        }
    }
}

/// A clip to bake. As text it is `NAME`, or `NAME=FILE` for a clip in another file.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct ClipRequest {
    pub(crate) name: String,
    pub(crate) file: Option<PathBuf>,
    pub(crate) loops: Option<bool>,
}

impl ClipRequest {
    /// The clip with this name, in any letter case and with or without an `Armature|` prefix, or
    /// at `#index`. The name `walk` also finds `Walking_A` and its like.
    pub fn named(name: impl Into<String>) -> Self {
        Self { name: name.into(), file: None, loops: None }
    }

    /// Takes it from another file, of the same skeleton or of any other humanoid. If that file holds just one
    /// clip, the name may be anything.
    pub fn in_file(self, file: impl Into<PathBuf>) -> Self {
        Self { file: Some(file.into()), ..self }
    }

    /// Says whether it repeats. Otherwise it does if it is a gait or ends as it began.
    pub fn loops(self, loops: bool) -> Self {
        Self { loops: Some(loops), ..self }
    }
}

impl From<&str> for ClipRequest {
    fn from(text: &str) -> Self {
        match text.split_once('=') {
            Some((name, file)) => Self::named(name).in_file(file),
            None => Self::named(text),
        }
    }
}
