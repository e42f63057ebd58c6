//! Records a video, by piping its frames to `ffmpeg`.

use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use ae3d_data::output::{Output, OutputError, OutputKind};
use image::{RgbaImage, imageops};
use tempfile::TempDir;

/// A container, by its file's extension, and what its usual encoder is told.
const CONTAINERS: [(&str, &[&str]); 2] = [
    ("mp4", &["-crf", "20", "-movflags", "+faststart"]),
    ("webm", &["-crf", "30", "-b:v", "0", "-cpu-used", "4", "-row-mt", "1"]),
];
/// Players take only 4:2:0, which needs even sides, and guess the colours' matrix unless it is named.
const FOR_PLAYERS: [&str; 8] = [
    "-vf",
    "pad=ceil(iw/2)*2:ceil(ih/2)*2,scale=out_color_matrix=bt709,format=yuv420p",
    "-colorspace",
    "bt709",
    "-color_primaries",
    "bt709",
    "-color_trc",
    "iec61966-2-1",
];

fn container_of(path: &Path) -> Option<(&'static str, &'static [&'static str])> {
    let extension = path.extension()?;
    CONTAINERS.into_iter().find(|(name, _)| extension.eq_ignore_ascii_case(name))
}

/// Whether a recording of this name is a video, and not a folder.
pub(crate) fn is_video(path: &Path) -> bool {
    container_of(path).is_some()
}

/// A video that is being encoded, in a folder of its own. Only a whole one goes to its place.
pub(crate) struct VideoWriter {
    path: PathBuf,
    size: [u32; 2],
    encoder: Child,
    /// What the encoder has complained of.
    complaints: File,
    encoded: PathBuf,
    _folder: TempDir,
}

impl VideoWriter {
    /// `path` must be [a video's](is_video).
    pub fn start(path: &Path, size: [u32; 2], frames_per_second: u32) -> Result<Self, OutputError> {
        let (container, options) = container_of(path).expect("the path is a video's");
        let start = || {
            let folder = tempfile::tempdir()?;
            let encoded = folder.path().join("video").with_extension(container);
            let complaints = tempfile::tempfile()?;
            let mut command = Command::new("ffmpeg");
            command.args(["-v", "error", "-f", "rawvideo", "-pixel_format", "rgba"]);
            command.args(["-video_size", &format!("{}x{}", size[0], size[1])]);
            command.args(["-framerate", &frames_per_second.to_string(), "-i", "pipe:0"]);
            command.args(FOR_PLAYERS).args(options).arg(&encoded);
            command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(complaints.try_clone()?);
            // Ctrl-C is for the run, which then lets the encoder finish.
            #[cfg(unix)]
            std::os::unix::process::CommandExt::process_group(&mut command, 0);
            let encoder = command.spawn().map_err(explain_absence)?;
            Ok(Self { path: path.to_owned(), size, encoder, complaints, encoded, _folder: folder })
        };
        start().map_err(|error| OutputError { path: path.to_owned(), error })
    }

    /// Adds a frame, which is scaled if the window has been resized.
    pub fn add(&mut self, mut picture: RgbaImage) -> Result<(), OutputError> {
        let [width, height] = self.size;
        if picture.dimensions() != (width, height) {
            picture = imageops::resize(&picture, width, height, imageops::FilterType::Triangle);
        }
        let pipe = self.encoder.stdin.as_mut().expect("the pipe is open until the end");
        let written = pipe.write_all(&picture).or_else(|error| self.wait().and(Err(error)));
        written.map_err(|error| self.failure(error))
    }

    pub fn finish(mut self) -> Result<(), OutputError> {
        self.wait().map_err(|error| self.failure(error))?;
        let copy = |out: &mut dyn Write| io::copy(&mut File::open(&self.encoded)?, out).map(drop);
        Output::new(&self.path, OutputKind::Video).write(copy)
    }

    /// Closes the pipe, and waits for the encoder to end.
    fn wait(&mut self) -> io::Result<()> {
        let status = self.encoder.wait()?;
        if status.success() {
            return Ok(());
        }
        let mut complaints = Vec::new();
        self.complaints.rewind()?;
        self.complaints.read_to_end(&mut complaints)?;
        let complaints = String::from_utf8_lossy(&complaints);
        Err(io::Error::other(format!("ffmpeg ended with {status}: {}", complaints.trim())))
    }

    fn failure(&self, error: io::Error) -> OutputError {
        OutputError { path: self.path.clone(), error }
    }
}

impl Drop for VideoWriter {
    fn drop(&mut self) {
        _ = self.encoder.kill();
        _ = self.encoder.wait();
    }
}

fn explain_absence(error: io::Error) -> io::Error {
    let remedy =
        "a video takes ffmpeg, which is not on the PATH: install it, or record to a folder";
    if error.kind() == io::ErrorKind::NotFound { io::Error::other(remedy) } else { error }
}
