//! Doors, obstacles that move and height maps, as they are drawn.

use ae3d::crowd::{Crowd, Obstacle, Rect};
use ae3d::{App, Scene, Settings, Time};
use image::GrayImage;

use super::*;
use crate::levels::CASTLE;

/// Whether a pixel is of something that is painted red.
fn is_red([red, green, blue]: [u8; 3]) -> bool {
    u32::from(red) > 2 * u32::from(green.max(blue))
}

/// Whether there is something red in the left, the middle and the right of a picture.
fn red_thirds(picture: &RgbImage) -> [bool; 3] {
    let (width, height) = picture.dimensions();
    [1, 3, 5].map(|sixths| is_red(picture.get_pixel(width * sixths / 6, height / 2).0))
}

#[test]
fn a_door_is_drawn_only_while_it_is_shut_and_a_hidden_part_never() {
    let desk = Desk::new();
    desk.write("castle.obj", CASTLE);
    desk.write(
        "s.toml",
        "version = 1\nground.size = [20, 20]\ncrowds.none.count = 0\n\
         scenery.castle = { model = 'castle.obj', colour = [255, 0, 0], hide = ['Banner'] }\n\
         doors.gate = { scenery = 'castle', part = 'Gate', toggles = [0.05] }\n\
         cameras.main = { eye = [-8, 1.5, 0], target = [0, 1.5, 0] }",
    );
    desk.run(DRAW, "s.toml AE3D_CROWD=0 AE3D_PHYSICS=0 AE3D_FRAMES=8 --record frames");
    assert_eq!(red_thirds(&desk.picture("frames/000000.png")), [true, true, false]);
    assert_eq!(red_thirds(&desk.picture("last.png")), [true, false, false]);
}

#[test]
fn an_obstacle_is_drawn_where_it_now_is_and_not_where_it_was() {
    let desk = Desk::new();
    let scene = "version = 1\nground.size = [20, 20]\n\
                 obstacles.a = { box = { centre = [-4, 0], size = [2, 1], height = 3 }, colour = [255, 0, 0] }\n\
                 cameras.main = { eye = [0, 1.5, 8], target = [0, 1.5, 0] }";
    let change = |time: &Time, crowd: &mut Crowd| match time.ticks() {
        3 => crowd.set_obstacle(0, Some(&Obstacle::Box(Rect::new([0.0; 2], [2.0, 1.0])))),
        7 => crowd.set_obstacle(0, None),
        11 => crowd
            .set_obstacle(0, Some(&Obstacle::Polygon(vec![[3.0, 0.0], [5.0, 0.0], [4.0, -1.0]]))),
        _ => Ok(()),
    };
    let flags = ["--hidden", "--validate", "--width=160", "--height=90", "--frames=16"];
    let mut settings = Settings::from_flags(flags).unwrap();
    settings.run.mesh_cache = Some(concat!(env!("CARGO_TARGET_TMPDIR"), "/cache").into());
    settings.outputs.record = Some(desk.path("frames"));
    let app = App::new("mover").scene(Scene::parse(scene).unwrap());
    app.tick_graph(move |graph| graph.job("change", change)).run(&settings).unwrap();

    let seen =
        [1, 6, 10, 15].map(|frame| red_thirds(&desk.picture(&format!("frames/{frame:06}.png"))));
    assert_eq!(
        seen,
        [[true, false, false], [false, true, false], [false; 3], [false, false, true]]
    );
}

#[test]
fn the_default_cameras_see_a_height_map_from_above_and_no_output_replaces_it() {
    let desk = Desk::new();
    let hills = GrayImage::from_fn(150, 150, |x, y| [200 + ((x + 2 * y) / 9) as u8].into());
    hills.save(desk.path("hills.png")).unwrap();
    desk.write(
        "s.toml",
        "version = 1\ncrowds.none.count = 0\n[ground]\nsize = [300, 300]\ncolour = [255, 0, 0]\n\
         heightmap = { image = 'hills.png', height = 80 }",
    );
    for line in ["--view 0", "--view 3 --raster hardware"] {
        desk.run(DRAW, &format!("s.toml AE3D_CROWD=0 {line}"));
        let picture = desk.picture("last.png");
        assert!(picture.rows().skip(130).flatten().all(|pixel| is_red(pixel.0)), "{line}");
        assert!(!is_red(picture.get_pixel(160, 0).0), "{line}");
    }
    let refusal = desk.refusal(1, DRAW, "s.toml AE3D_CROWD=0 --snapshot hills.png");
    assert_mentions(&refusal, &["cannot write", "is the input"]);
}
