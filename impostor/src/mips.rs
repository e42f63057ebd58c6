//! Encodes one cell's mip chain, with edge dilation and alpha coverage preservation.

use ae3d_core::colour::{to_linear, to_srgb, unorm};
use glam::{UVec2, Vec2, Vec3};

use crate::Page;
use crate::dilation::dilated;
use crate::raster::{GBuffer, Texel, texel_coordinates};

/// One mip of one cell.
pub(crate) struct CellMip {
    pub(crate) albedo: Vec<[u8; 4]>,
    pub(crate) normal: Vec<[u8; 4]>,
}

/// The mips of a cell whose sides are multiples of 8, the largest first.
pub(crate) fn cell_mips(picture: GBuffer, depth_range: f32) -> [CellMip; Page::MIPS] {
    let mut chain = vec![picture];
    while chain.len() < Page::MIPS {
        chain.push(halve(&chain[chain.len() - 1]));
    }
    std::array::from_fn(|mip| {
        let mut cell_mip = dilate(&chain[mip], depth_range);
        let mut coverage: Vec<f32> = chain[mip].texels.iter().map(Texel::coverage).collect();
        if mip > 0 {
            preserve_alpha_coverage(&mut coverage);
        }
        for (texel, alpha) in cell_mip.albedo.iter_mut().zip(coverage) {
            texel[3] = unorm(alpha);
        }
        cell_mip
    })
}

fn halve(picture: &GBuffer) -> GBuffer {
    GBuffer::from_fn(picture.size / 2, |place| {
        let mut sum = picture.at(place * 2);
        for step in [UVec2::X, UVec2::Y, UVec2::ONE] {
            sum += picture.at(place * 2 + step);
        }
        sum * 0.25
    })
}

/// Encodes a picture, and gives each empty texel the values of the nearest one that is not.
///
/// That leaves no rim for filtering to find, and it makes depth a guide from anywhere in the cell
/// to the limb nearby, which is what a ray from between two views follows.
fn dilate(picture: &GBuffer, depth_range: f32) -> CellMip {
    let encode = |texel: &Texel| (texel.coverage() > 0.0).then(|| encode(*texel, depth_range));
    let empty = self::encode(Texel::default(), depth_range);
    let (albedo, normal) = dilated(picture.size, picture.texels.iter().map(encode), empty).unzip();
    CellMip { albedo, normal }
}

/// Adjusts alpha as little as it can so that the texels that pass at one half have the figure's
/// area. Averaging alone keeps the area as a sum of alpha, but thins the limbs under an alpha test.
fn preserve_alpha_coverage(coverage: &mut [f32]) {
    const PASS: f32 = 128.0 / 255.0;
    const FAIL: f32 = 127.0 / 255.0;
    let area: f32 = coverage.iter().sum();
    let mut ranked: Vec<&mut f32> = coverage.iter_mut().filter(|alpha| **alpha > 0.0).collect();
    ranked.sort_by(|a, b| b.total_cmp(a));
    let passing = (area.round() as usize).min(ranked.len());
    let (passing, failing) = ranked.split_at_mut(passing);
    for alpha in passing.iter_mut() {
        **alpha = alpha.max(PASS);
    }
    let sum = |list: &[&mut f32]| list.iter().map(|alpha| **alpha).sum::<f32>();
    let scale = (area - sum(passing)).max(0.0) / sum(failing);
    for alpha in failing.iter_mut() {
        **alpha = (**alpha * scale).min(FAIL);
    }

    // Whatever those could not give or take, the passing ones do.
    let owed = area - sum(passing) - sum(failing);
    let bound = if owed > 0.0 { 1.0 } else { PASS };
    let room = bound * passing.len() as f32 - sum(passing);
    let share = if room == 0.0 { 0.0 } else { (owed / room).clamp(0.0, 1.0) };
    for alpha in passing.iter_mut() {
        **alpha += (bound - **alpha) * share;
    }
}

/// A texel's bytes in the albedo page, with no coverage, and in the normal page.
fn encode(texel: Texel, depth_range: f32) -> ([u8; 4], [u8; 4]) {
    let Texel { colour, normal_depth, tint } =
        texel * texel.coverage().max(f32::MIN_POSITIVE).recip();
    let normal = normal_depth.truncate().normalize_or(Vec3::Z);
    let signed = |value: f32| unorm(value * 0.5 + 0.5);
    let depth = signed(normal_depth.w / depth_range);
    (to_srgb(colour.with_w(0.0)), [signed(normal.x), signed(normal.y), depth, unorm(tint)])
}

/// The texel that a pair of stored ones stands for.
pub(crate) fn decode(albedo: [u8; 4], normal: [u8; 4], depth_range: f32) -> Texel {
    let [x, y, depth, tint] = normal.map(|byte| f32::from(byte) / 255.0);
    let across = Vec2::new(x, y) * 2.0 - 1.0;
    let normal = across.extend((1.0 - across.length_squared()).max(0.0).sqrt());
    let colour = to_linear(albedo);
    let normal_depth = normal.extend((depth * 2.0 - 1.0) * depth_range);
    Texel { colour: colour.with_w(1.0), normal_depth, tint } * colour.w
}

/// The `[x, y, width, height]` outside which a picture is empty.
pub(crate) fn covered_rect(picture: &GBuffer) -> [u16; 4] {
    let covered = texel_coordinates(picture.size)
        .zip(&picture.texels)
        .filter(|(_, texel)| texel.coverage() > 0.0);
    let mut low = picture.size;
    let mut end = UVec2::ZERO;
    for (place, _) in covered {
        low = low.min(place);
        end = end.max(place + 1);
    }

    let low = low.min(end);
    [low.x, low.y, end.x - low.x, end.y - low.y].map(|value| value as u16)
}
