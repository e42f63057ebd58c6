//! Each optimised path against its plain reference.

use std::collections::HashMap;

use ae3d_gpu::{Buffer, Commands, MemoryLocation};

use super::*;
use crate::layout::{Counter, INDEX_BITS};
use crate::resources::COUNTERS;

/// What the last frame listed for each slot: its first cluster, and whether it has an impostor.
fn listed(renderer: &Renderer) -> HashMap<u32, (Option<u32>, bool)> {
    let read = |buffer: &Buffer, words: u32| {
        let copy = |commands: &mut Commands, to: &Buffer| {
            commands.copy(buffer, to, 0..u64::from(words) * 4)
        };
        renderer.gpu().read_back::<u32>(words as usize, copy).unwrap()
    };
    let lists = &renderer.resources.lists;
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
    let mut harnesses =
        [false, true].map(|sort_on_host| Harness::new(RendererOptions { sort_on_host, ..OPTIONS }));
    for tiers in [
        TierDistances::default(),
        TierDistances { near: Some(5.0), impostor: Some(14.0), cull: Some(60.0) },
    ] {
        let [(device, device_picture, counts), (host, host_picture, _)] =
            harnesses.each_mut().map(|harness| {
                harness.inputs.tiers = tiers;
                let (picture, counts) = harness.draw(&figures, Some(Capture::Tiers));
                (listed(&harness.renderer), picture, counts)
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
    let mut harnesses = [Raster::Hardware, Raster::Compute, Raster::Auto]
        .map(|raster| Harness::new(RendererOptions { raster, ..OPTIONS }));
    let inside_a_figure = Vec3::from(figures[30].position) + vec3(0.1, 1.2, 0.25);
    for eye in [vec3(0.0, 2.5, 4.0), inside_a_figure, vec3(0.0, 90.0, 30.0)] {
        let [hardware, compute, auto] = harnesses.each_mut().map(|harness| {
            harness.inputs.camera = looking(eye, vec3(0.0, 0.0, -25.0));
            harness.draw(&figures, None).0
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
    let (figures, options) = (horde(30, 1.5), RendererOptions { figures: 900, ..OPTIONS });
    let paged =
        |limits| ResourceLimits { page_bits: 8, stream_memory: MemoryLocation::Host, ..limits };
    let (expected, expected_counts) = Harness::new(options).draw(&figures, None);
    let (picture, counts) = Harness::with_limits(options, paged).draw(&figures, None);
    assert_eq!(counts, expected_counts);
    assert!(agreement(&picture, &expected) > 0.9999);
}

#[test]
fn meshes_that_overflow_the_list_are_counted_and_drawn_as_impostors() {
    let figures = horde(12, 0.9);
    let (_, roomy) = Harness::new(OPTIONS).draw(&figures, None);
    assert_eq!(roomy.overflowed, 0);
    for sort_on_host in [false, true] {
        let mut harness =
            Harness::with_limits(RendererOptions { sort_on_host, ..OPTIONS }, |limits| {
                ResourceLimits { plan: MemoryPlan { max_visible: 100, ..limits.plan }, ..limits }
            });
        let (_, counts) = harness.draw(&figures, None);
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
    use super::scenery::*;
    let scenery = &Scenery::floor(matte()).light(lamp(vec3(0.0, 9.0, -3.0), 50.0));
    let kinds = &[zombie()];
    let effects = Effects { occlusion_culling: true, ..shadows::MAPS };
    let options = RendererOptions { size: [16, 9], figures: 40_000, effects, ..OPTIONS };
    let mut harness =
        Harness::with_content(TestContent { kinds, scenery }, options, |limits| ResourceLimits {
            plan: MemoryPlan { max_visible: 50, max_casters: 100, ..limits.plan },
            ..limits
        });
    harness.inputs.tiers.impostor = Some(0.1);
    let mut shadows_are_lost = |figures: &[Instance]| {
        let counts = harness.draw(figures, None).1;
        (counts.shortfall().is_some_and(|message| message.contains("shadows")), counts.casters)
    };
    let figures = horde(12, 0.4);
    assert!(!shadows_are_lost(&figures[..2]).0);
    assert!(shadows_are_lost(&figures[..60]).0);
    // Under the floor they shade no receiver, so it is only the queue of casters that overflows.
    let mut figures = horde(200, 0.024);
    for figure in &mut figures {
        figure.position[1] = -2.2;
    }
    assert_eq!(shadows_are_lost(&figures), (true, 0));
}

#[test]
fn the_whole_picture_draws_alike_on_a_device_without_wide_atomics() {
    use super::scenery::*;
    let glass = ae3d_data::Material { colour: [1.0, 1.0, 1.0, 0.3], blended: true, ..matte() };
    let scenery = &Scenery::floor(matte())
        .block([1.0, 0.0, -1.0], [3.0, 2.0, 0.0], glass)
        .light(lamp(vec3(-2.0, 5.0, -4.0), 20.0));
    let content = TestContent { kinds: &[zombie()], scenery };
    let effects = Effects {
        occlusion_culling: true,
        ambient_occlusion: true,
        taa: true,
        reflections: Some(true),
        shadow_metres: 48.0,
        ..Effects::PLAIN
    };
    let [narrow, wide] = [
        (Gpu::headless_without_int64(&VALIDATED), Raster::Hardware),
        (Gpu::headless(&VALIDATED), Raster::Compute),
    ]
    .map(|(gpu, raster)| {
        let mut harness = Harness::on_device(
            gpu.unwrap(),
            content,
            RendererOptions { raster, effects, ..OPTIONS },
            |limits| limits,
        );
        harness.inputs.lighting =
            Lighting { wetness: 1.0, haze_per_metre: 0.01, ..harness.inputs.lighting };
        harness.draw_hdr(&horde(12, 2.0), 2)
    });
    assert!(narrow.difference(&wide) < 0.005, "{}", narrow.difference(&wide));
}
