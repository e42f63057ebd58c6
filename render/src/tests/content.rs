//! Content that comes and goes while frames are drawn.

use ae3d_data::{Material, Prop};
use glam::Affine3A;

use super::scenery::{SceneryBuilder, matte};
use super::*;

const DYNAMIC: DynamicCapacity = DynamicCapacity { props: 4, ..OPTIONS.dynamic };

/// A square metre of wall, whose texture is all of one colour.
fn wall(side: u32, colour: [u8; 4]) -> Arc<ae3d_data::Model> {
    let material = Material { texture: Some(TextureMap::new(0)), ..matte() };
    let texture = RgbaImage::from_pixel(side, side / 2, image::Rgba(colour));
    let mut scenery =
        Scenery::default().quad(Vec3::Y, Vec3::X / 2.0, Vec3::Y / 2.0, material, vec![texture]);
    Arc::new(scenery.models.remove(0))
}

fn place(harness: &mut Harness, index: u32) {
    let transform = Affine3A::from_translation(vec3(index as f32 * 1.5 - 1.5, 0.0, -3.0));
    let prop = Prop { model: index, transform, colour: [255; 3] };
    harness
        .renderer
        .changes()
        .prop(index, Some(DynamicProp { prop, last: transform, casts_shadow: true }));
}

fn empty_harness() -> Harness {
    let content = TestContent { kinds: &[], scenery: &Scenery::default() };
    Harness::with_content(content, RendererOptions { dynamic: DYNAMIC, ..OPTIONS }, |limits| limits)
}

/// The pixels in which one channel outweighs the others.
fn pixels_of(picture: &RgbaImage, channel: usize) -> usize {
    picture
        .pixels()
        .filter(|it| (0..3).all(|other| (it[other] > 100) == (other == channel)))
        .count()
}

#[test]
fn a_mesh_shows_in_the_next_frame_and_leaves_the_others_as_they_were() {
    let mut harness = empty_harness();
    let colours = [[255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 255]];
    // The second makes the first's array grow, and the third has an array of its own.
    for (index, side) in [200, 256, 700].into_iter().enumerate() {
        harness.renderer.content().set_mesh(index as u32, Some(wall(side, colours[index])));
        place(&mut harness, index as u32);
        let picture = harness.draw(&[], Some(Capture::Albedo)).0;
        for channel in 0..3 {
            assert_eq!(
                pixels_of(&picture, channel) > 500,
                channel <= index,
                "{channel} after {index}"
            );
        }
    }
}

#[test]
fn a_small_texture_takes_no_more_beside_a_large_one() {
    let mut harness = empty_harness();
    harness.renderer.content().set_mesh(0, Some(wall(2048, [255; 4])));
    harness.draw(&[], None);
    let before = harness.renderer.memory_bytes();
    for index in 1..=20 {
        harness.renderer.content().set_mesh(index, Some(wall(64, [index as u8; 4])));
    }
    harness.draw(&[], None);
    assert!(harness.renderer.memory_bytes() - before < 1 << 20);
}

#[test]
fn a_figure_is_a_mesh_until_its_sprites_have_arrived_and_nothing_once_it_is_freed() {
    let mut harness = empty_harness();
    harness.inputs.camera = looking(vec3(0.0, 20.0, 40.0), Vec3::ZERO);
    let figures = horde(5, 1.5);
    assert_eq!(harness.coverage(&figures), 0);

    zombie().add_to(harness.renderer.content(), 0);
    let counts: Vec<FrameCounts> =
        (0..8).map(|_| harness.draw(&figures, Some(Capture::Mask)).1).collect();
    assert!(counts.iter().all(|counts| counts.drawn() == 25), "{counts:?}");
    assert_eq!([counts[0].impostor, counts[7].impostor], [0, 25]);

    harness.renderer.content().set_kind(0, None);
    harness.renderer.content().remove_figure(&ZOMBIE.kind.figure);
    assert_eq!(harness.coverage(&figures), 0);
}

#[test]
fn memory_is_flat_over_a_thousand_rounds_of_adding_and_freeing() {
    let mut harness = empty_harness();
    let small = TestKind::baked(Figure::rigid(ae3d_data::Model::clone(&wall(64, [255; 4]))));
    let mut sizes = Vec::new();
    for round in 0..1000_u32 {
        let content = harness.renderer.content();
        content.set_mesh(0, Some(wall(64, round.to_le_bytes())));
        small.add_to(content, (round % 3) as u8);
        harness.renderer.send_content(&POOL).unwrap();

        let content = harness.renderer.content();
        content.set_mesh(0, None);
        content.set_kind((round % 3) as u8, None);
        content.remove_figure(&small.kind.figure);
        sizes.push(harness.renderer.memory_bytes());
    }
    assert_eq!(sizes[999], sizes[0]);
}

#[test]
fn more_room_keeps_the_scenery_and_the_figures() {
    let mut harness = Harness::with_scenery(&Scenery::floor(matte()), Effects::PLAIN);
    let figures = horde(4, 1.5);
    let before = harness.draw(&figures, None).0;
    harness.renderer.reserve(20_000, DynamicCapacity { palette_rows: 500, ..DYNAMIC }).unwrap();
    assert!(harness.draw(&figures, None).0 == before);
    assert_eq!(harness.renderer.stream().len(), 20_000);
}

/// Validation fills new targets with NaNs, and at this size the bloom's taps stray past its levels.
#[test]
fn a_picture_reads_nothing_that_was_never_written() {
    let effects =
        Effects { taa: true, ambient_occlusion: true, reflections: Some(true), ..Effects::PLAIN };
    let content = TestContent { kinds: &[], scenery: &Scenery::floor(matte()) };
    let options = RendererOptions { size: [640, 360], effects, ..OPTIONS };
    let mut harness = Harness::with_content(content, options, |limits| limits);
    harness.inputs.lighting.horizon = Vec3::ONE;
    harness.inputs.lighting.zenith = Vec3::ONE;
    for _ in 0..2 {
        assert!(harness.draw(&[], None).0.pixels().all(|pixel| pixel[1] > 0));
    }
}
