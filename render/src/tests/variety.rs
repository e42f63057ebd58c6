//! A figure's id picks its parts and its colours, and they are the same in every tier.

use ae3d_data::{Light, Wear};

use super::scenery::{SceneryBuilder, matte};
use super::*;

/// A white body with a red and a green plate at one side, and a blue hat.
fn knight(options: FigureOptions) -> Figure {
    let boxes = [
        ("body", vec3(0.0, 0.75, 0.0), vec3(0.5, 1.5, 0.3), [1, 1, 1]),
        ("red_plate", vec3(0.5, 0.9, 0.0), vec3(0.4, 0.7, 0.1), [1, 0, 0]),
        ("green_plate", vec3(0.5, 0.9, 0.0), vec3(0.4, 0.7, 0.1), [0, 1, 0]),
        ("hat", vec3(0.0, 1.65, 0.0), vec3(0.6, 0.3, 0.6), [0, 0, 1]),
    ];
    let mut obj = String::new();
    for (name, centre, size, [red, green, blue]) in boxes {
        obj += &format!("o {name}\n");
        for corner in 0..8 {
            let Vec3 { x, y, z } = centre
                + size * (Vec3::from([1, 2, 4].map(|bit| f32::from(corner & bit != 0))) - 0.5);
            obj += &format!("v {x} {y} {z} {red} {green} {blue}\n");
        }
        obj += "f -8 -6 -5 -7\nf -4 -3 -1 -2\nf -8 -7 -3 -4\nf -6 -2 -1 -5\nf -8 -4 -2 -6\nf -7 -5 -1 -3\n";
    }
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("knight.obj");
    std::fs::write(&path, obj).unwrap();
    Figure::load(&path, &options, &POOL).unwrap()
}

/// For some ids, the colours that each shows, as a bit for each of the eight with every channel full or empty. They
/// must be the same as a mesh, as an impostor, and posed.
fn colours_by_id(kind: TestKind) -> Vec<u8> {
    let dynamic = DynamicCapacity { palette_rows: 2, ..OPTIONS.dynamic };
    let content = TestContent { kinds: std::slice::from_ref(&kind), scenery: &Scenery::default() };
    let options = RendererOptions { size: [64, 64], dynamic, ..OPTIONS };
    let mut harness = Harness::with_content(content, options, |limits| limits);
    harness.inputs.camera = looking(vec3(0.0, 1.0, 4.0), Vec3::Y);
    harness
        .renderer
        .changes()
        .palettes(&POOL, [(0, &kind.kind.figure.poses.matrices[..1].repeat(2)[..])]);

    let colours_of = |id| {
        let tiers = [(0.0, 0), (1.0, 0), (0.0, instance::POSED), (1.0, instance::POSED)];
        let shown = tiers.map(|(metres, blend)| {
            harness.inputs.tiers.impostor = Some(metres);
            let picture = harness
                .draw(&[Instance { id, blend, ..Default::default() }], Some(Capture::Albedo))
                .0;
            let code = |pixel: &image::Rgba<u8>| {
                (0..3).map(|it| u8::from(pixel[it] > 100) << it).sum::<u8>()
            };
            picture.pixels().fold(0, |colours, pixel| colours | 1 << code(pixel)) & !1
        });
        assert_eq!(shown, [shown[0]; 4], "figure {id}");
        shown[0]
    };
    (0..16).map(colours_of).collect()
}

const RED: u8 = 1 << 1;
const GREEN: u8 = 1 << 2;
const YELLOW: u8 = 1 << 3;
const BLUE: u8 = 1 << 4;
const CYAN: u8 = 1 << 6;
const WHITE: u8 = 1 << 7;

fn distinct(mut colours: Vec<u8>) -> Vec<u8> {
    colours.sort_unstable();
    colours.dedup();
    colours
}

#[test]
fn a_figure_shows_one_part_of_each_choice() {
    let figure = knight(FigureOptions::new().one_of(["*plate"]).one_of(["hat", ""]));
    let expected = [RED, GREEN, RED | BLUE, GREEN | BLUE].map(|parts| parts | WHITE);
    assert_eq!(distinct(colours_by_id(TestKind::baked(figure))), expected);
}

#[test]
fn a_palette_colours_only_the_parts_that_take_it() {
    let mut kind = TestKind::baked(knight(FigureOptions::new().hide("green*").tint_part("body")));
    kind.kind.tints = vec![[255, 255, 0], [0, 255, 255]];
    assert_eq!(distinct(colours_by_id(kind)), [YELLOW, CYAN].map(|body| body | RED | BLUE));
}

#[test]
fn a_kinds_scale_sizes_it_in_every_tier() {
    let mut giant = zombie();
    giant.kind.scale = 2.0;
    let mut harness = Harness::new(OPTIONS);
    harness.renderer.content().set_kind(1, Some(giant.kind));
    for metres in [0.0, 1.0] {
        harness.inputs.tiers.impostor = Some(metres);
        // From twice as far, it is the same picture.
        let [own, doubled] = [(0, 1.0), (1, 2.0)].map(|(kind, scale)| {
            harness.inputs.camera = looking(vec3(0.0, 1.5, 5.0) * scale, Vec3::Y * scale);
            harness.coverage(&[Instance { kind, ..Default::default() }]) as f32
        });
        assert!(own > 500.0);
        assert_near(doubled, own, 0.02);
    }
}

#[test]
fn the_hosts_sort_lists_the_same_parts_as_the_devices() {
    let choices = FigureOptions::new().one_of(["*_plate"]).one_of(["hat", ""]);
    let kinds = &[TestKind::baked(knight(choices))];
    let [device, host] = [false, true].map(|sort_on_host| {
        let content = TestContent { kinds, scenery: &Scenery::default() };
        let options = RendererOptions { sort_on_host, ..OPTIONS };
        let mut harness = Harness::with_content(content, options, |limits| limits);
        harness.inputs.tiers = MESHES_ONLY;
        harness.draw(&horde(6, 1.5), Some(Capture::Albedo))
    });
    assert_eq!(device.1.triangles, host.1.triangles);
    assert!(agreement(&device.0, &host.0) > 0.999);
}

#[test]
fn wear_marks_each_figure_in_its_own_way_and_leaves_the_far_ones_as_they_are() {
    let plain = TestKind::baked(knight(FigureOptions::new().hide("*plate").hide("hat")));
    let worn = |grime, blood| TestKind {
        kind: FigureKind { wear: Wear { grime, blood }, ..plain.kind.clone() },
        ..plain.clone()
    };
    let content = TestContent {
        kinds: &[worn(0.0, 0.0), worn(1.0, 0.0), worn(0.0, 1.0)],
        scenery: &Scenery::default(),
    };
    let mut harness = Harness::with_content(content, OPTIONS, |limits| limits);
    let mut albedo = |kind, id, metres| {
        harness.inputs.camera = looking(vec3(0.0, 0.75, metres), vec3(0.0, 0.75, 0.0));
        harness.draw(&[Instance { kind, id, ..Default::default() }], Some(Capture::Albedo)).0
    };
    let is_red = |pixel: &image::Rgba<u8>| pixel[0] as f32 > 1.4 * pixel[1] as f32;
    let sum = |picture: &RgbaImage| picture.pixels().map(|pixel| f32::from(pixel[1])).sum::<f32>();

    let [clean, grimy, bloody] = [0, 1, 2].map(|kind| albedo(kind, 1, 1.5));
    assert!(agreement(&clean, &grimy) < 0.9 && !grimy.pixels().any(is_red));
    assert_near(sum(&grimy), sum(&clean), 0.08);
    let stains = [bloody, albedo(2, 2, 1.5)].map(|it| Vec::from_iter(it.pixels().map(is_red)));
    let shared = stains[0].iter().zip(&stains[1]).filter(|(a, b)| **a && **b).count();
    let counts = stains.map(|it| it.iter().filter(|&&red| red).count());
    assert!(counts.iter().all(|&count| count > 100.max(2 * shared)), "{counts:?}, {shared}");

    assert!(albedo(0, 1, 20.0) == albedo(1, 1, 20.0) && albedo(0, 1, 20.0) == albedo(2, 1, 20.0));
}

#[test]
fn those_who_show_a_torch_light_the_floor_by_night_and_a_host_of_them_overflows_no_tile() {
    let options = FigureOptions::new().one_of(["torch", ""]);
    let figure = Arc::new(Figure::built_in("archer", &options, &POOL).unwrap());
    let torch = figure.glow().unwrap().centre;
    assert!((2.3..2.6).contains(&torch.y), "{torch}");
    let light = Light {
        position: Vec3::ZERO,
        intensity: Vec3::splat(5.0),
        range: 7.0,
        cone: None,
        shadows: false,
        nocturnal: true,
    };
    let kinds = &[TestKind {
        kind: FigureKind { figure, light: Some(light), ..zombie().kind },
        sprites: None,
    }];
    let content = TestContent { kinds, scenery: &Scenery::floor(matte()) };
    let mut harness = Harness::with_content(content, OPTIONS, |limits| limits);
    (harness.inputs.lighting.sun, harness.inputs.lighting.ambient) = (Vec3::ZERO, Vec3::ZERO);

    let mut lit_ids = |lamps| {
        harness.inputs.lighting.lamps = lamps;
        let is_lit = |&id: &u32| {
            let picture = harness
                .draw_hdr(&[Instance { id, position: [0.0, 0.0, -4.0], ..Default::default() }], 1);
            assert_eq!(picture.at(vec3(5.0, 0.0, -12.0)), Vec3::ZERO);
            picture.at(vec3(1.5, 0.0, -3.0)).y > 0.05
        };
        (0..24).filter(is_lit).count()
    };
    assert_eq!(lit_ids(0.0), 0);
    assert!((8..=16).contains(&lit_ids(1.0)));

    harness.inputs.tiers.near = Some(0.0);
    let counts = harness.draw(&horde(70, 0.7), None).1;
    assert!(counts.lights > 50 && counts.shortfall().is_none(), "{counts:?}");
}
