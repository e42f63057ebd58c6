//! Chooses clips from a figure's own file or from another, and samples them.

use std::collections::HashSet;
use std::path::Path;

use super::names::{find_clip, find_walk, is_gait};
use super::sampled_clip::SampledClip;
use crate::import::ImportContext;
use crate::rig::{Clip, Retarget, Rig, SourceModel};
use crate::{ClipInfo, ClipRequest, DataError, formats};

/// The name of the clip that plays all of a file's animations together.
const COMBINED: &str = "#all";

impl SourceModel {
    /// Reads a model. If it has an animation for each bone, as some exporters write, it gains a clip of them all.
    pub(super) fn open(path: &Path, import: &mut ImportContext) -> Result<Self, DataError> {
        let mut source = formats::open(path, import)?;
        if !source.has_a_clip_for_each_bone() {
            return Ok(source);
        }

        let count = source.clips.len();
        let seconds = source.clips.iter().map(|clip| clip.seconds).fold(0.0, f32::max);
        source.clips.push(ClipInfo::new(count, COMBINED, seconds));
        let decode = source.decode;
        source.decode = Box::new(move |index| {
            if index < count {
                return decode(index);
            }
            let mut combined = Clip::default();
            for part in 0..count {
                combined.tracks.extend(decode(part)?.tracks);
            }
            Ok(combined)
        });
        Ok(source)
    }

    /// Whether each clip animates one node, in a way that no other does. A lone walk among them is a whole clip.
    fn has_a_clip_for_each_bone(&self) -> bool {
        let mut taken = HashSet::new();
        let is_part = |index| {
            (self.decode)(index).is_ok_and(|Clip { tracks, .. }| {
                let of_one_node = tracks
                    .first()
                    .is_some_and(|first| tracks.iter().all(|it| it.node == first.node));
                of_one_node && tracks.iter().all(|track| taken.insert((track.node, track.channel)))
            })
        };
        let gaits = self.clips.iter().filter(|clip| is_gait(&clip.name)).count();
        self.clips.len() > 1 && gaits != 1 && (0..self.clips.len()).all(is_part)
    }

    pub(super) fn clip_names(&self) -> Vec<&str> {
        self.clips.iter().map(|clip| clip.name.as_str()).collect()
    }

    /// The indices of the clips that are more than one pose. A faulty one counts, so that choosing it reports the
    /// fault.
    fn moving_clips(&self) -> impl Iterator<Item = usize> {
        (0..self.clips.len()).filter(|&index| self.moves(index))
    }

    fn moves(&self, index: usize) -> bool {
        (self.decode)(index).map_or(true, |clip| clip.moves())
    }

    fn combined_clip(&self) -> Option<usize> {
        self.clips.iter().rposition(|clip| clip.name == COMBINED)
    }

    /// The clip that is all of the file's motion. Mixamo calls it "mixamo.com", and puts an empty "Take 001" beside it.
    pub(super) fn sole_clip(&self) -> Option<usize> {
        self.combined_clip().or_else(|| {
            let mut moving = self.moving_clips();
            moving.next().filter(|_| moving.next().is_none())
        })
    }

    /// The clip that moves and best serves as a walk, by its name.
    pub(super) fn walk(&self) -> Option<usize> {
        let mut names = self.clip_names();
        while let Some(index) = find_walk(&names) {
            if self.moves(index) {
                return self.combined_clip().or(Some(index));
            }
            names[index] = "";
        }
        None
    }

    fn unknown(&self, request: &ClipRequest, path: &Path) -> DataError {
        let known = self.clips.iter().map(|clip| clip.name.clone()).collect();
        DataError::UnknownClip {
            model: path.display().to_string(),
            name: request.name.clone(),
            known,
        }
    }

    /// Decodes and samples one of the file's clips.
    pub(super) fn sample_clip(&self, index: usize, path: &Path) -> Result<SampledClip, DataError> {
        let rig = &self.rig;
        let sampled = (self.decode)(index).and_then(|clip| {
            let pose = |time| rig.skinning(&clip.world(rig, time));
            SampledClip::sample(&self.clips[index].name, clip.span(), pose)
        });
        sampled.map_err(|fault| fault.in_file(path))
    }

    pub(super) fn sample_requested(
        &self,
        request: &ClipRequest,
        path: &Path,
        import: &mut ImportContext,
    ) -> Result<SampledClip, DataError> {
        if let Some(file) = &request.file {
            return sample_retargeted(&self.rig, request, file, import);
        }
        let index = find_clip(&self.clip_names(), &request.name);
        self.sample_clip(index.ok_or_else(|| self.unknown(request, path))?, path)
    }

    /// The clip to play when none is asked for and none is named as a walk.
    pub(super) fn fallback_clip(
        &self,
        rest: &SampledClip,
        path: &Path,
        import: &mut ImportContext,
    ) -> Result<SampledClip, DataError> {
        if let Some(index) = self.sole_clip() {
            return self.sample_clip(index, path);
        }
        let still = || self.clips.iter().position(|clip| clip.seconds > 0.0);
        let Some(index) = self.moving_clips().next().or_else(still) else {
            import.warn(path, "it has no clips, so the figure keeps its rest pose");
            return Ok(rest.clone());
        };
        if self.clips.len() > 1 {
            let name = &self.clips[index].name;
            import.warn(path, format_args!("no clip is named as a walk, so \"{name}\" is played"));
        }
        self.sample_clip(index, path)
    }
}

/// Samples a clip from another file, retargeted to `rig`.
pub(super) fn sample_retargeted(
    rig: &Rig,
    request: &ClipRequest,
    path: &Path,
    import: &mut ImportContext,
) -> Result<SampledClip, DataError> {
    // The other file's meshes and textures go unused, so what is wrong with them is no news.
    let warned = import.warnings.len();
    let donor = SourceModel::open(path, import)?;
    import.warnings.truncate(warned);

    let index = find_clip(&donor.clip_names(), &request.name).or_else(|| donor.sole_clip());
    let index = index.ok_or_else(|| donor.unknown(request, path))?;
    let retarget = (donor.decode)(index).and_then(|clip| Retarget::new(rig, donor.rig, clip));
    let retarget = retarget.map_err(|fault| fault.in_file(path))?;

    if let Some(&first) = retarget.unpaired().first() {
        let count = retarget.unpaired().len();
        let name = &rig.nodes[first].name;
        import.warn(path, format_args!("it lacks {count} of the figure's bones, such as \"{name}\", which follow their parents"));
    }

    let pose = |time| rig.skinning(&retarget.world(rig, time));
    let sampled = SampledClip::sample(&request.name, retarget.clip.span(), pose);
    Ok(SampledClip { space: retarget.space(), ..sampled.map_err(|fault| fault.in_file(path))? })
}
