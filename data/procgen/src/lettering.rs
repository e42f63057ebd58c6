//! Capital letters for signs, made of straight strokes.

use glam::{Vec2, vec2};

use crate::quads::{QuadMaterial, QuadMeshBuilder};

/// A letter's width, the step to the next and half a stroke's width, as shares of its height.
const WIDTH: f32 = 0.62;
const ADVANCE: f32 = 0.95;
const HALF_STROKE: f32 = 0.07;

/// The lines of a letter. Each digit is a point, placed as on a number pad.
pub(crate) fn lines(letter: char) -> &'static [&'static [u8]] {
    match letter {
        'A' => &[b"1793", b"46"],
        'B' => &[b"1785", b"4631"],
        'C' => &[b"9713"],
        'D' => &[b"178631"],
        'E' => &[b"9713", b"45"],
        'F' => &[b"971", b"45"],
        'G' => &[b"971365"],
        'H' => &[b"17", b"39", b"46"],
        'I' => &[b"28"],
        'K' => &[b"17", b"943"],
        'L' => &[b"713"],
        'M' => &[b"17593"],
        'N' => &[b"1739"],
        'O' => &[b"17931"],
        'P' => &[b"17964"],
        'R' => &[b"179643"],
        'S' => &[b"974631"],
        'T' => &[b"79", b"28"],
        'U' => &[b"7139"],
        'W' => &[b"71539"],
        'Y' => &[b"759", b"25"],
        _ => &[],
    }
}

/// Writes a word that faces +Z, with the middle of its baseline at `foot`.
pub(crate) fn write(
    quads: &mut QuadMeshBuilder,
    word: &str,
    foot: Vec2,
    height: f32,
    z: f32,
    paint: QuadMaterial,
) {
    let length = (word.len() - 1) as f32 * ADVANCE + WIDTH;
    for (index, letter) in word.chars().enumerate() {
        let corner = Vec2::X * (index as f32 * ADVANCE - length / 2.0);
        let point = |digit: u8| {
            let key = digit - b'1';
            corner + vec2(f32::from(key % 3) * WIDTH, f32::from(key / 3)) / 2.0
        };
        for stroke in lines(letter).iter().flat_map(|line| line.windows(2)) {
            let [from, to] = [point(stroke[0]), point(stroke[1])];
            let along = (to - from).normalize() * HALF_STROKE;
            let [from, to, side] = [from - along, to + along, along.perp()];
            let corners = [from - side, to - side, to + side, from + side];
            quads.quad(corners.map(|it| (foot + it * height).extend(z)), paint);
        }
    }
}
