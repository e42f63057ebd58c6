//! The built-in zombie.

use std::collections::HashMap;
use std::sync::LazyLock;

use ae3d_data::{Figure, FigureOptions};
use ae3d_jobs::Pool;

use crate::support::*;

const CLIPS: [&str; 10] =
    ["walk", "limp", "run", "idle", "attack", "stagger", "get_up", "swipe", "pound", "clutch"];

fn every_clip() -> FigureOptions {
    CLIPS.into_iter().fold(FigureOptions::new(), FigureOptions::clip)
}

static ZOMBIE: LazyLock<Figure> = LazyLock::new(|| Figure::zombie(&every_clip(), &POOL).unwrap());

#[test]
fn it_is_one_closed_body_of_25_to_30_thousand_triangles() {
    let levels = &ZOMBIE.model.levels;
    assert!((25_000..=30_000).contains(&levels[0].triangle_count()));
    assert!(levels.last().unwrap().triangle_count() <= 140);

    let mut neighbours: HashMap<u32, Vec<u32>> = HashMap::new();
    for cluster in &levels[0].clusters {
        for triangle in &cluster.triangles {
            let [a, b, c] = triangle.map(|corner| cluster.vertices[usize::from(corner)]);
            for (from, to) in [(a, b), (b, c), (c, a)] {
                neighbours.entry(from).or_default().push(to);
            }
        }
    }
    assert!(
        neighbours.iter().all(|(from, all)| all.iter().all(|to| neighbours[to].contains(from)))
    );
    let mut frontier = vec![0];
    while let Some(vertex) = frontier.pop() {
        frontier.extend(neighbours.remove(&vertex).unwrap_or_default());
    }
    assert_eq!(neighbours.len(), 0);
}

#[test]
fn a_planted_foot_slides_under_two_centimetres_at_any_speed() {
    for (clip, gait) in ZOMBIE.clips().iter().enumerate().take(3) {
        for pace in [0.5, 1.0, 2.0] {
            let slide = worst_slide(&ZOMBIE, clip, pace * gait.stride / gait.seconds);
            println!("{} at {pace} of its pace slides {:.1} mm", gait.name, slide * 1e3);
            assert!(slide < 0.02);
        }
    }
}

#[test]
fn no_clip_jumps_or_sinks_into_the_ground() {
    for (index, clip) in ZOMBIE.clips().iter().enumerate() {
        let steps = clip.frame_count - u32::from(!clip.loops);
        let frames: Vec<_> =
            (0..=steps).map(|step| posed(&ZOMBIE, index, step as f32 / steps as f32)).collect();
        let fastest =
            frames.windows(2).map(|pair| furthest(&pair[0], &pair[1])).fold(0.0, f32::max);
        let lowest = frames.iter().flatten().map(|point| point.y).fold(0.0, f32::min);
        assert!(
            fastest < 0.3 && lowest > -0.035,
            "{}: {fastest} m a frame, down to {lowest} m",
            clip.name
        );
    }
}

#[test]
fn it_gets_up_from_the_ground_into_its_idle() {
    assert!(bounds(&ZOMBIE, 6, 0.0).max.y < 0.4);
    for one_shot in [5, 6] {
        assert!(furthest(&posed(&ZOMBIE, one_shot, 1.0), &posed(&ZOMBIE, 3, 0.0)) < 1e-3);
    }
}

#[test]
fn no_two_of_its_attacks_are_ever_in_the_same_pose() {
    let attacks = [4, 7, 8, 9];
    for phase in (0..20).map(|step| step as f32 / 20.0) {
        let poses = attacks.map(|clip| posed(&ZOMBIE, clip, phase));
        for (index, pose) in poses.iter().enumerate() {
            assert!(poses[..index].iter().all(|other| furthest(pose, other) > 0.2), "at {phase}");
        }
    }
}

#[test]
fn its_skin_trousers_and_shirt_take_their_own_tints() {
    let share = |tint: u8| {
        full_mesh(&ZOMBIE).filter(|vertex| vertex.tint == tint).count() * 100
            / full_mesh(&ZOMBIE).count()
    };
    assert!(
        ZOMBIE.variety.has_tint_mask()
            && [0, 128, 255].map(share).iter().all(|&percent| percent >= 10)
    );
}

#[test]
fn it_is_the_same_on_any_number_of_threads() {
    assert!(Figure::zombie(&every_clip(), &Pool::new(1).unwrap()).unwrap() == *ZOMBIE);
}

#[test]
fn with_no_clip_named_it_has_its_two_walks_at_the_height_asked() {
    let giant = Figure::zombie(&FigureOptions::new().height(2.0 * ZOMBIE.height), &POOL).unwrap();
    assert_eq!(giant.clips().iter().map(|clip| &clip.name).collect::<Vec<_>>(), ["walk", "limp"]);
    assert_near(giant.clips()[1].stride, 2.0 * ZOMBIE.clips()[1].stride, 1e-5);
    assert_near(bounds(&giant, 1, 0.3).max.y, 2.0 * bounds(&ZOMBIE, 1, 0.3).max.y, 1e-3);
    assert_fails(Figure::zombie(&FigureOptions::new().clip("dance"), &POOL), &["dance", "get_up"]);
}

#[test]
fn it_wears_the_parts_that_are_chosen_and_not_hidden_over_the_same_body() {
    let lists = Figure::wardrobe("zombie").into_iter();
    let options = lists.fold(FigureOptions::new(), FigureOptions::one_of).hide("hat_*");
    let dressed = Figure::zombie(&options, &POOL).unwrap();
    let choices = Vec::from_iter(dressed.variety.choices.iter().map(|it| (it.parts, it.blanks)));
    assert_eq!(choices, [(4, 2), (8, 1), (6, 6), (5, 1)]);

    let triangles = |layer| {
        let clusters = dressed.model.levels[0].clusters.iter().filter(|it| it.layer == layer);
        clusters.map(|it| it.triangles.len()).sum::<usize>()
    };
    assert_eq!(triangles(0), ZOMBIE.model.levels[0].triangle_count());
    assert!((1..=12).all(|layer| (100..4000).contains(&triangles(layer))));

    let error = Figure::zombie(&FigureOptions::new().hide("crown"), &POOL).unwrap_err();
    assert!(error.to_string().contains("hat_felt"), "{error}");
}

#[test]
fn a_dressed_zombie_has_more_walks_and_attacks_after_all_its_other_clips() {
    let options = FigureOptions::new().one_of(["bandage", ""]).idle();
    let names = |options: &FigureOptions| {
        let dressed = Figure::zombie(options, &POOL).unwrap();
        Vec::from_iter(dressed.clips().iter().map(|clip| clip.name.as_str())).join(" ")
    };
    assert_eq!(names(&options), "walk limp idle shamble stalk");
    assert_eq!(
        names(&options.clip_if_present("attack")),
        "walk limp attack idle shamble stalk swipe pound clutch"
    );
}

#[test]
fn a_soldier_who_does_not_choose_still_has_a_helmet_and_one_in_128_has_a_banner() {
    let spearman = |options| Figure::built_in("spearman", &options, &POOL).unwrap();
    let triangles = |figure: Figure| figure.model.levels[0].triangle_count();
    let bareheaded = spearman(FigureOptions::new().hide("helmet_*"));
    assert!(triangles(spearman(FigureOptions::new())) > triangles(bareheaded));

    let lists = Figure::wardrobe("spearman").into_iter();
    let dressed = spearman(lists.fold(FigureOptions::new(), FigureOptions::one_of));
    let choices = Vec::from_iter(dressed.variety.choices.iter().map(|it| (it.parts, it.blanks)));
    assert_eq!(choices, [(5, 0), (4, 2), (6, 1), (12, 0), (1, 127), (1, 23)]);
}
