//! The routes capture.

use super::*;

const CAPTURE: &str = "s.toml AE3D_CROWD= AE3D_IMPOSTOR=0 --capture routes";
/// A door parts the west, which is on the picture's left, from the east.
const YARD: &str = "version = 1\nground.size = [24, 12]\n\
    goals.east.at = [10, 0]\ngoals.west.at = [-10, 0]\n\
    crowds.eastward = { count = 1, goal = 'east' }\n\
    crowds.westward = { count = 1, goal = 'west', area = { centre = [-4, 0], size = [1, 1] } }\n\
    cameras.main = { eye = [0, 18, 6], target = [0, 0, 0] }\n\
    [doors.gate]\nbox = { centre = [0, 0], size = [0.4, 12], height = 1 }";

const GREEN: [u8; 3] = [110, 205, 140];
const RED: [u8; 3] = [235, 95, 85];
const ARROW: [u8; 3] = [15, 35, 110];

/// Whether each half of a picture, the left first, has a colour in more than a few pixels.
fn halves_with(picture: &RgbImage, colour: [u8; 3]) -> [bool; 2] {
    let mut counts = [0; 2];
    for (x, _, pixel) in picture.enumerate_pixels() {
        if pixel.0.iter().zip(colour).all(|(&found, wanted)| found.abs_diff(wanted) <= 3) {
            counts[(2 * x / picture.width()) as usize] += 1;
        }
    }
    counts.map(|count| count > 30)
}

#[test]
fn the_routes_are_those_of_the_frame_that_is_saved() {
    let desk = Desk::new();
    desk.write("s.toml", format!("{YARD}\ntoggles = [1.5]"));
    desk.run(DRAW, &format!("{CAPTURE} --tick 1 --frames 4 --record frames"));
    let shut = desk.picture("frames/000000.png");
    assert_eq!([RED, GREEN].map(|it| halves_with(&shut, it)), [[true, false], [false, true]]);
    let open = desk.picture("frames/000003.png");
    assert_eq!(
        [RED, GREEN, ARROW].map(|it| halves_with(&open, it)),
        [[false; 2], [true; 2], [true; 2]]
    );

    desk.run(DRAW, &format!("{CAPTURE} --tick 1 --frames 4"));
    assert!(desk.picture("last.png") == open, "a snapshot is as fresh as a recording");
}

#[test]
fn the_routes_are_those_of_the_crowd_that_is_named() {
    let desk = Desk::new();
    desk.write("s.toml", YARD);
    desk.run(DRAW, &format!("{CAPTURE} --capture-crowd westward"));
    let picture = desk.picture("last.png");
    assert_eq!([GREEN, RED].map(|it| halves_with(&picture, it)), [[true, false], [false, true]]);

    let message = desk.refusal(2, DRAW, &format!("{CAPTURE} --capture-crowd north"));
    assert_mentions(&message, &["AE3D_CAPTURE_CROWD", "`north`", "eastward, westward"]);
}
