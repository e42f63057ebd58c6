//! A plan keeps to its budget, and a renderer to its plan.

use super::scenery::{SceneryBuilder, matte};
use super::*;

const MB: u64 = 1 << 20;

#[test]
fn quality_gives_way_step_by_step_and_then_the_largest_part_is_named() {
    let plan = SpritePlan::new(ZOMBIE.kind.figure.clone(), None);
    let mut content = ContentSize::default();
    for _ in 0..30 {
        content.add_figure(&ZOMBIE.kind.figure);
        content.add_sprites(|level| 8 * plan.bytes(level));
    }
    let effects = Effects { rays: Some(true), ..Effects::PLAIN };
    let options = RendererOptions { size: [1920, 1080], figures: 1_000_000, effects, ..OPTIONS };
    let card = DeviceDescription::ordinary_card();
    let fit = |megabytes| MemoryPlan::fit(&content, &options, options.size, megabytes * MB, &card);

    let mut levels = Vec::new();
    for megabytes in (450..=4000).rev().step_by(25) {
        let (plan, usage) = fit(megabytes).unwrap();
        assert!(usage.total() <= megabytes * MB);
        levels.push(plan.sprite_level);
    }
    levels.dedup();
    assert!(
        levels.len() >= 5 && levels.windows(2).all(|pair| pair[1] == pair[0] + 1),
        "{levels:?}"
    );
    assert_eq!(fit(100).unwrap_err().ranked()[0].0, MemoryPart::Picture);
}

#[test]
fn sprites_take_about_what_was_planned_at_every_level() {
    let plan = Arc::new(SpritePlan::new(ZOMBIE.kind.figure.clone(), None));
    for level in 0..ae3d_impostor::QUALITY_LEVELS {
        let sprites = SpriteBake::new(plan.clone(), level).finish(&POOL);
        let share = size_of_val(&sprites.words[..]) as f32 / plan.bytes(level) as f32;
        assert!((0.8..=1.0).contains(&share), "{share} at level {level}");
    }
}

#[test]
fn a_renderer_takes_about_what_its_plan_says() {
    let scenery = Scenery::floor(matte());
    let sprites = SpritePlan::new(ZOMBIE.kind.figure.clone(), None);
    let mut size = ContentSize::default();
    size.add_mesh(&scenery.models[0]);
    size.add_scenery(&scenery.models[0]);
    size.add_figure(&ZOMBIE.kind.figure);
    size.add_sprites(|level| sprites.bytes(level));

    let options = RendererOptions { size: [640, 360], ..OPTIONS };
    for budget in [60 * MB, 1000 * MB] {
        let gpu = Gpu::headless(&VALIDATED).unwrap();
        let (plan, usage) =
            MemoryPlan::fit(&size, &options, options.size, budget, gpu.description()).unwrap();
        let sprites = SpriteBake::new(
            Arc::new(SpritePlan::new(ZOMBIE.kind.figure.clone(), None)),
            plan.sprite_level,
        );
        let kinds = &[TestKind { sprites: Some(Arc::new(sprites.finish(&POOL))), ..zombie() }];
        let content = TestContent { kinds, scenery: &scenery };
        let mut harness =
            Harness::with_content(content, options, |limits| ResourceLimits { plan, ..limits });
        harness.draw(&horde(3, 1.0), None);
        let share = harness.renderer.memory_bytes() as f32 / usage.total() as f32;
        assert!((0.85..=1.0).contains(&share), "{share} of {usage:?}");
    }
}

#[test]
fn a_larger_picture_is_drawn_smaller_if_its_bytes_are_short() {
    let mut harness = Harness::new(OPTIONS);
    let renderer = &mut harness.renderer;
    let others = renderer.memory_bytes() - renderer.picture_bytes();
    renderer.resize([2560, 1440], 300 * MB).unwrap();
    assert_eq!((renderer.picture_size(), renderer.drawn_size()), ([2560, 1440], [1920, 1080]));
    assert!(renderer.memory_bytes() <= others + 300 * MB);
    renderer.resize([640, 360], 300 * MB).unwrap();
    assert_eq!(renderer.drawn_size(), [640, 360]);
}
