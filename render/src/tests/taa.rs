//! TAA smooths what stands, follows what moves, and leaves nothing behind.

use ae3d_core::instance::MOVED_UNIT_METRES;

use super::scenery::*;
use super::*;

const TAA: Effects = Effects { taa: true, ..Effects::PLAIN };

#[test]
fn a_walker_leaves_no_ghost_on_a_patterned_wall_in_either_tier() {
    const STEP: f32 = 0.05;
    let speckles = RgbaImage::from_fn(128, 128, |x, y| {
        [128 + (instance::hash(x + 128 * y) % 128) as u8; 4].into()
    });
    let wall = ae3d_data::Material { texture: Some(TextureMap::new(0)), ..matte() };
    let scenery = Scenery::default().quad(
        vec3(0.0, 1.0, -2.0),
        Vec3::X * 6.0,
        Vec3::Y * 6.0,
        wall,
        vec![speckles],
    );
    let mut harness = Harness::with_scenery(&scenery, TAA);
    harness.inputs.camera = looking(vec3(0.0, 1.0, 4.0), Vec3::Y);
    harness.inputs.lighting = Lighting { ambient: Vec3::splat(2.0), ..darkness() };
    let bare = harness.draw_hdr(&[], 16);
    for impostor in [0.0, 1.0] {
        harness.inputs.tiers.impostor = Some(impostor);
        let walker = |frame: u32| {
            [Instance {
                moved: [(STEP / MOVED_UNIT_METRES) as i16, 0, 0],
                ..standing(frame as f32 * STEP - 0.8, 0.0)
            }]
        };
        for frame in 0..16 {
            harness.draw(&walker(frame), None);
        }
        let walked = harness.draw_hdr(&walker(16), 1);
        // The wall that its body uncovered within the last few frames.
        let trail = |hdr: &HdrImage| {
            (0..200)
                .map(|index| {
                    hdr.at(vec3(
                        -0.45 - 0.02 * (index % 10) as f32,
                        0.7 + 0.02 * (index / 10) as f32,
                        0.0,
                    ))
                    .y
                })
                .sum()
        };
        assert_near(trail(&walked), trail(&bare), 0.03);
    }
}

#[test]
fn a_far_crowd_shimmers_far_less_under_a_moving_camera() {
    let figures = horde(40, 2.0);
    let [with, without] = [TAA, Effects::PLAIN].map(|effects| {
        let mut harness = Harness::with_scenery(&Scenery::floor(matte()), effects);
        let frames: Vec<HdrImage> = (0..22)
            .map(|frame| {
                let slid = Vec3::X * frame as f32 * 0.03;
                harness.inputs.camera =
                    looking(vec3(0.0, 40.0, 30.0) + slid, vec3(0.0, 0.0, -40.0) + slid);
                harness.draw_hdr(&figures, 1)
            })
            .collect();
        // Steady motion changes a pixel steadily, so what the second difference holds is flicker.
        let flicker = |[a, b, c]: [&HdrImage; 3]| {
            (0..a.light.len())
                .map(|i| (a.light[i].y - 2.0 * b.light[i].y + c.light[i].y).abs())
                .sum::<f32>()
        };
        frames[16..].windows(3).map(|three| flicker([&three[0], &three[1], &three[2]])).sum::<f32>()
    });
    assert!(with < without * 0.4, "{with} against {without}");
}

#[test]
fn an_edge_settles_on_the_share_of_each_pixel_that_it_covers() {
    let glowing = ae3d_data::Material { emission: [0.2; 3], ..matte() };
    let scenery = Scenery::default().quad(
        Vec3::ZERO,
        vec3(1.0, 0.05, 0.0),
        vec3(-0.05, 1.0, 0.0),
        glowing,
        Vec::new(),
    );
    let [with, without] = [(TAA, 24), (Effects::PLAIN, 1)].map(|(effects, frames)| {
        let mut harness = Harness::with_scenery(&scenery, effects);
        harness.inputs.camera = looking(Vec3::Z * 5.0, Vec3::ZERO);
        harness.inputs.lighting = darkness();
        harness.draw_hdr(&[], frames)
    });
    let partial =
        |hdr: &HdrImage| hdr.light.iter().filter(|light| (0.02..0.18).contains(&light.y)).count();
    assert!(partial(&with) > 300 && partial(&without) == 0, "{}", partial(&with));
    assert_near(with.total(), without.total(), 0.01);
}

#[test]
fn a_change_of_resolution_moves_nothing_and_keeps_the_history() {
    let scenery = Scenery::floor(matte()).block([-1.0, 0.0, -1.0], [1.0, 2.0, 1.0], matte());
    let effects = Effects { occlusion_culling: true, ..TAA };
    let mut harness = Harness::with_scenery(&scenery, effects);
    harness.inputs.camera = looking(vec3(3.0, 3.0, 6.0), Vec3::Y);
    let figures = [standing(2.0, 2.0)];
    let full = harness.draw_hdr(&figures, 16);

    harness.renderer.set_resolution(50);
    let just_after = harness.draw_hdr(&figures, 1);
    let settled = harness.draw_hdr(&figures, 16);
    assert_eq!(harness.renderer.drawn_size(), SIZE.map(|side| side.div_ceil(2)));
    let [soon, later] = [&just_after, &settled].map(|it| it.difference(&full));
    assert!(soon < later && later < 0.02, "{soon}, and then {later}");
}
