//! What a program or its user may change of a scene when it is built.

use std::ops::RangeInclusive;
use std::path::PathBuf;

use ae3d_core::instance::MAX_FIGURES;

use crate::Error;
use crate::error::check_setting;
use crate::scene::nodes::AERIAL_VIEW;
use crate::sim::TickOptions;

/// What to change of a scene when it is built. Each field is a switch of `zombie_city`'s, with the same default.
///
/// ```
/// let mut options = ae3d::SceneOptions::default();
/// options.crowd = Some(100_000);
/// options.seed = 7;
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct SceneOptions {
    /// The figures in all, up to 16,777,216, shared between the scene's crowds in their proportions.
    pub crowd: Option<usize>,
    /// A glTF, GLB or FBX figure, in place of the scene's.
    pub figure: Option<PathBuf>,
    /// The figure's clip, as `NAME` or `NAME=FILE`.
    pub anim: Option<String>,
    /// Parts to leave out of the figure, in which `*` stands for any text.
    pub hide: Vec<String>,
    /// The sidecar of an atlas from `bake_impostor`. The figure takes its clips, parts, height and facing.
    pub atlas: Option<PathBuf>,
    /// Decides the spawn and the city.
    pub seed: u64,
    /// Figures are separated every so many ticks, up to 1000; 0 is never. `AE3D_SEPN` sets it.
    pub separate_every: u32,
    /// Whether crowds hunt the camera where the scene says to. If not, they wander.
    pub hunt: bool,
    /// Whether the `audit` job counts moves that are too long for a tick. `AE3D_TELEPORT` sets it.
    pub audit: bool,
    /// Whether props, cars and ragdolls are simulated.
    pub physics: bool,
    /// Whether to run the scalar reference kernels, which give the same bits. `AE3D_SIMD` sets it.
    pub scalar: bool,
    /// Whether there are lamps and other lights. `AE3D_NOLAMPS` clears it.
    pub lamps: bool,
    /// Whether there are street furniture, props and cars. `AE3D_NOPROPS` clears it.
    pub props: bool,
    /// The camera preset, from 0 at street level to 6 in the air.
    pub view: u8,
    /// The coordinates of the camera's eye that replace the preset's.
    pub eye: [Option<f32>; 3],
    /// The coordinates of what it looks at that replace the preset's.
    pub target: [Option<f32>; 3],
}

impl Default for SceneOptions {
    fn default() -> Self {
        Self {
            crowd: None,
            figure: None,
            anim: None,
            hide: Vec::new(),
            atlas: None,
            seed: 1,
            separate_every: 1,
            hunt: true,
            audit: true,
            physics: true,
            scalar: false,
            lamps: true,
            props: true,
            view: 0,
            eye: [None; 3],
            target: [None; 3],
        }
    }
}

impl SceneOptions {
    pub(crate) const CROWD: RangeInclusive<usize> = 0..=MAX_FIGURES;
    pub(crate) const SEPARATE_EVERY: RangeInclusive<u32> = 0..=1000;
    pub(crate) const VIEW: RangeInclusive<u8> = 0..=AERIAL_VIEW;
    pub(crate) const COORDINATE: RangeInclusive<f32> = -1e6..=1e6;

    pub(crate) fn tick_options(&self) -> TickOptions {
        TickOptions { audit: self.audit, physics: self.physics }
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        check_setting("`crowd`", self.crowd, Self::CROWD)?;
        check_setting("`separate_every`", self.separate_every, Self::SEPARATE_EVERY)?;
        check_setting("`view`", self.view, Self::VIEW)?;
        for coordinate in self.eye.into_iter().chain(self.target) {
            check_setting("a coordinate of the camera", coordinate, Self::COORDINATE)?;
        }
        Ok(())
    }
}
