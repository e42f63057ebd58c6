//! The cost of an atlas in bytes.

use std::fmt;

/// The size of an atlas's pages and sidecar.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct AtlasSize {
    /// Its files.
    pub disk_bytes: u64,
    /// Its textures, with their mips.
    pub gpu_bytes: u64,
}

impl fmt::Display for AtlasSize {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [disk, gpu] =
            [self.disk_bytes, self.gpu_bytes].map(|it| it as f64 / f64::from(1 << 20));
        write!(f, "disk_mb={disk:.2} gpu_mb={gpu:.2}")
    }
}
