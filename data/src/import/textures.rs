//! Decodes the images that models name.

use std::fmt::Display;
use std::io::Cursor;
use std::path::Path;

use basisu::{DecodeFlags, TargetFormat, Transcoder};
use image::{ColorType, DynamicImage, ImageDecoder, ImageFormat, ImageReader, RgbaImage};

use super::{ImportContext, Resource};
use crate::{Fault, Mesh, limits};

const KTX2_SIGNATURE: &[u8] = b"\xabKTX 20\xbb";

impl ImportContext<'_> {
    /// Decodes a texture into a mesh, and gives its index. A missing or damaged one is a warning.
    pub(crate) fn texture(
        &mut self,
        model: &Path,
        name: &str,
        resource: Result<Resource, Fault>,
        mesh: &mut Mesh,
    ) -> Result<Option<u32>, Fault> {
        match resource.and_then(|resource| self.decode(name, &resource)) {
            Ok(image) => {
                mesh.textures.push(image);
                Ok(Some(mesh.textures.len() as u32 - 1))
            }
            Err(fault @ (Fault::TooLarge { .. } | Fault::OutOfMemory(_))) => Err(fault),
            Err(fault) => {
                self.warn(model, format_args!("texture \"{name}\" is left out: {fault}"));
                Ok(None)
            }
        }
    }

    fn decode(&mut self, name: &str, resource: &Resource) -> Result<RgbaImage, Fault> {
        let image = if resource.bytes.starts_with(KTX2_SIGNATURE) {
            self.transcode(name, &resource.bytes)?
        } else {
            self.decode_plain(name, &resource.bytes)?
        };
        self.accept(resource, resource.bytes.len());
        Ok(image)
    }

    /// The largest level of a KTX2 file.
    fn transcode(&mut self, name: &str, bytes: &[u8]) -> Result<RgbaImage, Fault> {
        let unsupported = |problem: String| {
            Fault::unsupported(problem, "encode it as Basis Universal's ETC1S or UASTC")
        };
        let unreadable =
            |error| unsupported(format!("it is not a KTX2 that can be read ({error:?})"));
        let file = Transcoder::new(bytes).map_err(unreadable)?;
        let (width, height) = file.base_dimensions();
        self.admit_texture(format_args!("\"{name}\""), (width, height), 0)?;
        let texels =
            file.transcode(0, TargetFormat::Rgba32, DecodeFlags::NONE).map_err(unreadable)?;
        let image = RgbaImage::from_raw(width, height, texels).filter(|image| !image.is_empty());
        image.ok_or_else(|| unsupported("it is a KTX2 that holds no picture".to_owned()))
    }

    fn decode_plain(&mut self, name: &str, bytes: &[u8]) -> Result<RgbaImage, Fault> {
        let unsupported = |error| Fault::unsupported(error, "save it as PNG, JPEG or WebP");
        let mut reader = ImageReader::new(Cursor::new(bytes));
        // A TGA has no signature, so only its name tells.
        if let Ok(format @ ImageFormat::Tga) = ImageFormat::from_path(name) {
            reader.set_format(format);
        }
        let mut reader = reader.with_guessed_format().map_err(Fault::Unreadable)?;
        let mut bounds = image::Limits::no_limits();
        bounds.max_alloc = Some(limits::FILE_BYTES.most as u64);
        reader.limits(bounds);
        let decoder = reader.into_decoder().map_err(unsupported)?;

        // Any other colour type is converted into a second image.
        let decoded =
            if decoder.color_type() == ColorType::Rgba8 { 0 } else { decoder.total_bytes() };
        self.admit_texture(format_args!("\"{name}\""), decoder.dimensions(), decoded as usize)?;

        Ok(DynamicImage::from_decoder(decoder).map_err(unsupported)?.into_rgba8())
    }

    /// Counts a texture that is about to be made against the limits.
    pub(super) fn admit_texture(
        &mut self,
        name: impl Display,
        (width, height): (u32, u32),
        scratch_bytes: usize,
    ) -> Result<(), Fault> {
        let texels = width as usize * height as usize;
        limits::IMAGE_SIDE.check(width.max(height) as usize)?;
        self.texels += texels;
        limits::TEXELS.check(self.texels)?;
        let what = format_args!("texture {name}, of {width} by {height}");
        limits::require_memory(4 * texels + scratch_bytes, what)
    }
}
