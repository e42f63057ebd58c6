//! Why a run could not start or did not finish, or why a call was refused.

use std::ops::RangeInclusive;
use std::{fmt, io};

use ae3d_data::{DataError, Fault};
use ae3d_impostor::AtlasError;
use glam::Vec3;

type BoxedError = Box<dyn std::error::Error + Send + Sync>;

/// What a job returns in order to use `?` on any error, the engine's or its own.
///
/// ```
/// use ae3d::{Impacts, JobResult, Strike};
///
/// fn strike_the_wanted(impacts: &mut Impacts) -> JobResult {
///     let id = std::fs::read_to_string("wanted.txt")?.trim().parse()?;
///     impacts.strike(Strike::new(id, [4.0, 1.0, 0.0]))?;
///     Ok(())
/// }
/// ```
pub type JobResult = Result<(), BoxedError>;

/// A failure, with a message that names its cause and a [kind](Self::kind) to match on.
///
/// ```
/// use ae3d::{ErrorKind, Scene};
///
/// let error = Scene::parse("version = 1\nground.sise = [9, 9]").unwrap_err();
/// assert_eq!(error.kind(), ErrorKind::Scene);
/// assert!(error.to_string().contains("the nearest is `size`"));
/// ```
#[derive(Debug)]
pub struct Error {
    kind: ErrorKind,
    cause: BoxedError,
}

/// The kinds of [`Error`]. One that a job has returned keeps its kind when it ends the run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A switch or a setting is out of its range.
    Usage,
    /// A scene, a mod or a pack cannot be read or built.
    Scene,
    /// A model or an atlas cannot be used.
    Asset,
    /// A saved game cannot be read, or is of another scene.
    SavedGame,
    /// An output is refused, or cannot be written.
    Output,
    /// The host or the device has too little memory.
    OutOfMemory,
    /// A call was given a number out of its range, or the id of something that is gone.
    Argument,
    /// The crowd or the physics has refused a call, or has diverged.
    Simulation,
    /// A job graph is declared wrongly, or one of its jobs has panicked.
    Graph,
    /// Vulkan is missing, or the device has failed.
    Device,
    /// The window has failed.
    Window,
    /// The operating system has refused a thread, a port or a file.
    System,
    /// The program's own error, which [`Error::downcast_ref`] gives back.
    Program,
}

impl Error {
    pub(crate) fn new(kind: ErrorKind, cause: impl Into<BoxedError>) -> Self {
        Self { kind, cause: cause.into() }
    }

    /// Wraps an error or a message of the program's own, as [`ErrorKind::Program`].
    pub fn other(cause: impl Into<BoxedError>) -> Self {
        Self::new(ErrorKind::Program, cause)
    }

    /// What sort of failure it is.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// Whether a switch is at fault. A program exits with 2 for these, and with 1 for the rest.
    pub fn is_usage(&self) -> bool {
        self.kind == ErrorKind::Usage
    }

    /// The error that this one wraps, or that a job returned, if that is an `E`.
    pub fn downcast_ref<E: std::error::Error + 'static>(&self) -> Option<&E> {
        let mut cause = &self.cause;
        loop {
            if let Some(found) = cause.downcast_ref() {
                return Some(found);
            }
            cause = match cause.downcast_ref() {
                Some(ae3d_jobs::Error::Failed { cause, .. }) => cause,
                _ => &cause.downcast_ref::<Self>()?.cause,
            };
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.cause.fmt(f)
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        self.cause.source()
    }
}

/// Lists the errors that `?` turns into an [`Error`], with the kind of each.
macro_rules! kinds {
    ($($error:ty: { $($pattern:pat => $kind:expr),* $(,)? })*) => {
        $(impl From<$error> for Error {
            fn from(error: $error) -> Self {
                Self::new(kind_of(&error), error)
            }
        })*

        fn kind_of(error: &(dyn std::error::Error + 'static)) -> ErrorKind {
            use ErrorKind::*;
            $(if let Some(error) = error.downcast_ref::<$error>() {
                return match error { $($pattern => $kind),* };
            })*
            error.downcast_ref::<Error>().map_or(Program, Error::kind)
        }
    };
}

kinds! {
    ae3d_jobs::Error: {
        ae3d_jobs::Error::Failed { cause, .. } => kind_of(&**cause),
        ae3d_jobs::Error::Spawn(_) | ae3d_jobs::Error::CannotPin => System,
        _ => Graph,
    }
    DataError: { DataError::File { fault: Fault::OutOfMemory(_), .. } => OutOfMemory, _ => Asset }
    AtlasError: { AtlasError::OutOfMemory(_) => OutOfMemory, AtlasError::Write { .. } => Output, _ => Asset }
    ae3d_data::OutOfMemory: { _ => OutOfMemory }
    ae3d_data::output::OutputError: { _ => Output }
    ae3d_data::saved_game::SaveError: { _ => SavedGame }
    ae3d_data::patch::Diagnostic: { _ => Scene }
    ae3d_crowd::Error: { ae3d_crowd::Error::Device(_) => Device, _ => Simulation }
    ae3d_physics::Error: { _ => Simulation }
    ae3d_core::tree::TreeError: { _ => Argument }
    io::Error: { _ => System }
}

#[cfg(feature = "render")]
impl From<ae3d_render::GpuError> for Error {
    fn from(error: ae3d_render::GpuError) -> Self {
        let is_memory = matches!(error, ae3d_render::GpuError::OutOfMemory(_));
        Self::new(if is_memory { ErrorKind::OutOfMemory } else { ErrorKind::Device }, error)
    }
}

/// The error for a call that cannot be carried out.
pub(crate) fn bad_argument(message: impl Into<String>) -> Error {
    Error::new(ErrorKind::Argument, message.into())
}

/// Refuses an argument that is out of its range, or is not a number.
pub(crate) fn check_range(what: &str, value: f32, range: RangeInclusive<f32>) -> Result<(), Error> {
    require_within(ErrorKind::Argument, what, value, range)
}

/// Refuses a setting that is out of its range, if it is set.
pub(crate) fn check_setting<T: PartialOrd + fmt::Display>(
    what: &str,
    value: impl Into<Option<T>>,
    range: RangeInclusive<T>,
) -> Result<(), Error> {
    match value.into() {
        Some(value) => require_within(ErrorKind::Usage, what, value, range),
        None => Ok(()),
    }
}

fn require_within<T: PartialOrd + fmt::Display>(
    kind: ErrorKind,
    what: &str,
    value: T,
    range: RangeInclusive<T>,
) -> Result<(), Error> {
    if range.contains(&value) {
        return Ok(());
    }
    let (least, most) = range.into_inner();
    Err(Error::new(kind, format!("{what} is {value}, but must be from {least} to {most}")))
}

/// Refuses a point that is not finite, or is too far off to be meant.
pub(crate) fn check_point(what: &str, point: Vec3) -> Result<(), Error> {
    if point.abs().cmple(Vec3::splat(1e6)).all() {
        return Ok(());
    }
    Err(bad_argument(format!("{what} is at {point}, but must be within 1000 km of the origin")))
}
