//! Each optimised path against its plain reference.

use std::collections::HashMap;

use super::*;
use crate::gpu::{Bytes, Memory};
use crate::shared::{Counter, INDEX_BITS};
use crate::stage::COUNTERS;

/// What the last frame listed for each slot: its first cluster, and whether it has an impostor.
fn listed(renderer: &Renderer) -> HashMap<u32, (Option<u32>, bool)> {
    let read = |buffer: &Bytes, words: u32| {
        let copy = |commands: &mut gpu::Commands, to: &Bytes| {
            commands.copy(buffer, to, 0..u64::from(words) * 4)
        };
        renderer.gpu.read_back::<u32>(words as usize, copy).unwrap()
    };
    let lists = &renderer.stage.lists;
    let counters = read(&lists.counters, COUNTERS as u32);
    let count = |counter| counters[counter as usize];
    let index = |entry: u32| entry % (1 << INDEX_BITS);

    let mut slots = HashMap::<u32, (Option<u32>, bool)>::new();
    for entry in read(&lists.visible, 2 * count(Counter::Visible)).chunks(2) {
        let first = &mut slots.entry(entry[0]).or_default().0;
        *first = Some(index(entry[1]).min(first.unwrap_or(u32::MAX)));
    }
    let impostors = read(&lists.impostors, lists.impostor_capacity);
    let small = impostors.iter().take(count(Counter::SmallImpostors) as usize);
    for &entry in small.chain(impostors.iter().rev().take(count(Counter::LargeImpostors) as usize))
    {
        slots.entry(index(entry)).or_default().1 = true;
    }
    slots
}

#[test]
fn the_host_and_the_device_sort_figures_into_the_same_tiers() {
    let figures = horde(100, 0.8);
    let mut studios =
        [false, true].map(|sort_on_host| Studio::new(Options { sort_on_host, ..OPTIONS }));
    for tiers in
        [Tiers::default(), Tiers { near: Some(5.0), impostor: Some(14.0), cull: Some(60.0) }]
    {
        let [(device, device_picture, counts), (host, host_picture, _)] =
            studios.each_mut().map(|studio| {
                studio.shot.tiers = tiers;
                let (picture, counts) = studio.take(&figures, Some(Capture::Tiers));
                (listed(&studio.renderer), picture, counts)
            });
        let differing =
            (0..figures.len() as u32).filter(|slot| device.get(slot) != host.get(slot)).count();
        assert!(
            counts.far > 50 && counts.impostor > 2000 && device.len() < figures.len(),
            "{counts:?}"
        );
        assert!(tiers.near.is_none() || counts.near > 0);
        assert!(differing * 1000 <= device.len(), "{differing} of {} differ", device.len());
        assert!(agreement(&device_picture, &host_picture) >= 0.999);
    }
}

#[test]
fn the_two_rasterisers_draw_the_same_pixels() {
    let figures = horde(60, 1.2);
    let mut studios = [Raster::Hardware, Raster::Compute, Raster::Auto]
        .map(|raster| Studio::new(Options { raster, ..OPTIONS }));
    let inside_a_figure = Vec3::from(figures[30].position) + vec3(0.1, 1.2, 0.25);
    for eye in [vec3(0.0, 2.5, 4.0), inside_a_figure, vec3(0.0, 90.0, 30.0)] {
        let [hardware, compute, auto] = studios.each_mut().map(|studio| {
            studio.shot.camera = looking(eye, vec3(0.0, 0.0, -25.0));
            studio.take(&figures, None).0
        });
        let lit = hardware.pixels().filter(|pixel| pixel[1] > 8).count();
        assert!(lit > 1000, "only {lit} pixels are lit from {eye}");
        for other in [compute, auto] {
            let same = agreement(&hardware, &other);
            assert!(same >= 0.995, "{same} of the pixels agree from {eye}");
        }
    }
}

#[test]
fn a_paged_and_staged_stream_draws_as_a_single_mapped_page_does() {
    let (figures, options) = (horde(30, 1.5), Options { figures: 900, ..OPTIONS });
    let paged = |room| Room { page_bits: 8, stream_memory: Memory::Host, ..room };
    let (expected, expected_counts) = Studio::new(options).take(&figures, None);
    let (picture, counts) = Studio::with_room(options, paged).take(&figures, None);
    assert_eq!(counts, expected_counts);
    assert!(agreement(&picture, &expected) > 0.9999);
}

#[test]
fn meshes_that_overflow_the_list_are_counted_and_drawn_as_impostors() {
    let figures = horde(12, 0.9);
    let (_, roomy) = Studio::new(OPTIONS).take(&figures, None);
    assert_eq!(roomy.overflowed, 0);
    for sort_on_host in [false, true] {
        let mut studio = Studio::with_room(Options { sort_on_host, ..OPTIONS }, |room| Room {
            max_visible: 100,
            ..room
        });
        let (_, counts) = studio.take(&figures, None);
        assert!(counts.overflowed > 0 && counts.far > 0, "{counts:?}");
        assert_eq!(counts.impostor, roomy.impostor + counts.overflowed);
        assert_eq!(
            counts.near + counts.far + counts.impostor,
            roomy.near + roomy.far + roomy.impostor
        );
    }
}

#[test]
fn shadows_that_overflow_either_of_their_lists_are_reported() {
    use super::set::*;
    let scenery = &Scenery::floor(chalk()).light(lamp(vec3(0.0, 9.0, -3.0), 50.0));
    let kinds = &[Kind { shadow: Shadow::Grounded, figure: &ZOMBIE.0, atlas: Some(&ZOMBIE.1) }];
    let effects = Effects { occlusion_culling: true, ..shadows::MAPS };
    let options = Options { size: [16, 9], figures: 144, effects, ..OPTIONS };
    let mut studio = Studio::of(Content { kinds, scenery }, options, |room| Room {
        max_visible: 50,
        max_casters: 100,
        ..room
    });
    studio.shot.tiers.impostor = Some(0.1);
    let mut shadows_are_lost = |figures: &[Instance]| {
        let counts = studio.take(figures, None).1;
        (counts.shortfall().is_some_and(|message| message.contains("shadows")), counts.casters)
    };
    let mut figures = horde(12, 0.4);
    assert!(!shadows_are_lost(&figures[..2]).0);
    assert!(shadows_are_lost(&figures[..60]).0);
    // Under the floor they shade no receiver, so it is only the waiting that overflows.
    figures.iter_mut().for_each(|figure| figure.position[1] = -2.2);
    assert!(matches!(shadows_are_lost(&figures), (true, 0)));
}

#[test]
fn the_whole_picture_draws_alike_on_a_device_without_wide_atomics() {
    use super::set::*;
    let glass = ae3d_data::Material { colour: [1.0, 1.0, 1.0, 0.3], blended: true, ..chalk() };
    let scenery = &Scenery::floor(chalk())
        .block([1.0, 0.0, -1.0], [3.0, 2.0, 0.0], glass)
        .light(lamp(vec3(-2.0, 5.0, -4.0), 20.0));
    let content = Content {
        kinds: &[Kind { shadow: Shadow::Grounded, figure: &ZOMBIE.0, atlas: Some(&ZOMBIE.1) }],
        scenery,
    };
    let effects = Effects {
        occlusion_culling: true,
        ambient_occlusion: true,
        taa: true,
        reflections: Some(true),
        shadow_metres: 48.0,
        ..Effects::PLAIN
    };
    let [narrow, wide] =
        [(Gpu::narrow(&VALIDATED), Raster::Hardware), (Gpu::hidden(&VALIDATED), Raster::Compute)]
            .map(|(gpu, raster)| {
                let mut studio = Studio::on(
                    gpu.unwrap(),
                    content,
                    Options { raster, effects, ..OPTIONS },
                    |room| room,
                );
                studio.shot.lighting =
                    Lighting { wetness: 1.0, haze_per_metre: 0.01, ..studio.shot.lighting };
                studio.expose(&horde(12, 2.0), 2)
            });
    assert!(narrow.difference(&wide) < 0.005, "{}", narrow.difference(&wide));
}
