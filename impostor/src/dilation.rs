//! Dilation: spreads a picture's texels over its empty parts.

use glam::UVec2;

/// The texels of a picture, row by row, with each that is missing replaced by the nearest that is not. If all are
/// missing, they are `empty`.
pub(crate) fn dilated<T: Copy>(
    size: UVec2,
    texels: impl Iterator<Item = Option<T>>,
    empty: T,
) -> impl Iterator<Item = T> {
    // A chamfer distance transform: a step costs 2 along an axis and 3 across a corner. A border of
    // one texel spares the tests at the edges.
    const FAR: u32 = 1 << 15;
    let (width, height) = (size.x as usize, size.y as usize);
    let stride = width + 2;
    let inner = move |row: usize| (row + 1) * stride + 1..(row + 1) * stride + 1 + width;
    let mut values = vec![empty];
    // The distance is in the high half and the index into `values` in the low, so both go together.
    let mut nearest = vec![u64::from(FAR) << 32; stride * (height + 2)];
    for (slot, texel) in (0..height).flat_map(inner).zip(texels) {
        if let Some(value) = texel {
            nearest[slot] = values.len() as u64;
            values.push(value);
        }
    }

    let mut relax = |slot: usize, [beside, before, above, after]: [usize; 4]| {
        let straight = nearest[beside].min(nearest[above]) + (2 << 32);
        let diagonal = nearest[before].min(nearest[after]) + (3 << 32);
        nearest[slot] = nearest[slot].min(straight).min(diagonal);
    };
    for slot in (0..height).flat_map(inner) {
        relax(slot, [slot - 1, slot - stride - 1, slot - stride, slot - stride + 1]);
    }
    for slot in (0..height).flat_map(inner).rev() {
        relax(slot, [slot + 1, slot + stride - 1, slot + stride, slot + stride + 1]);
    }

    (0..height).flat_map(inner).map(move |slot| values[nearest[slot] as u32 as usize])
}
