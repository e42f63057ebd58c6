//! What a game needs of the engine: the run, the environment, picking, an interface, gizmos and swarms.

use std::sync::{Arc, Mutex};

use ae3d::crowd::Crowd;
use ae3d::egui::{self, Color32, ColorImage, TextureHandle, TextureOptions};
use ae3d::glam::{Quat, Vec2, Vec3, vec3};
use ae3d::jobs::Pool;
use ae3d::settings::{Sea, Weather};
use ae3d::stage::{Material, Member, Mesh, Node, Stage, Swarm, Transform};
use ae3d::{Aabb, App, Camera, Environment, Gizmos, Gui, JobResult, Run, Scene, Settings};

use super::*;

fn settings(flags: &str) -> Settings {
    let cache = concat!("--mesh-cache=", env!("CARGO_TARGET_TMPDIR"), "/cache");
    Settings::from_flags(flags.split_whitespace().chain([cache])).unwrap()
}

pub fn simulated(flags: &str) -> Settings {
    settings(&format!("--render=0 --jobs=2 {flags}"))
}

/// The last picture of a small run.
pub fn hidden(app: App, flags: &str) -> RgbImage {
    let desk = Desk::new();
    let mut settings =
        settings(&format!("--hidden --validate --width=240 --height=160 --quality=low {flags}"));
    settings.outputs.snapshot = Some(desk.path("last.png"));
    app.run(&settings).unwrap();
    desk.picture("last.png")
}

fn count(picture: &RgbImage, holds: impl Fn([u8; 3]) -> bool) -> usize {
    picture.pixels().filter(|pixel| holds(pixel.0)).count()
}

#[test]
fn a_job_pauses_changes_the_speed_changes_the_scene_and_quits() {
    let scene = |count| {
        Scene::parse(&format!("version = 1\nground.size = [20, 20]\ncrowds.a.count = {count}"))
    };
    let seen = Arc::new(Mutex::new(Vec::new()));
    let log = seen.clone();
    let script = move |run: &mut Run, crowd: &Crowd| -> JobResult {
        let mut log = log.lock().unwrap();
        log.push((crowd.counters().ticks, crowd.counters().figures));
        match log.len() {
            1 => run.set_speed(3.0)?,
            2 => run.set_paused(true),
            4 => run.set_paused(false),
            5 => run.load_scene(scene(7)?),
            6 => run.set_speed(0.5)?,
            8 => run.restart(),
            10 => run.quit(),
            _ => assert!(run.set_speed(f32::NAN).is_err() && run.wall_delta() == 1.0 / 60.0),
        }
        Ok(())
    };
    let app = App::new("game").scene(scene(3).unwrap());
    app.frame_graph(|graph| graph.job("script", script)).run(&simulated("--frames=99")).unwrap();
    let first = [1, 4, 4, 4, 7].map(|ticks| (ticks, 3));
    let second = [3, 3, 4, 0, 1].map(|ticks| (ticks, 7));
    assert_eq!(*seen.lock().unwrap(), [first, second].concat());
}

#[test]
fn a_job_sets_the_hour_the_weather_and_the_sea_as_a_scene_would() {
    fn set(environment: &mut Environment) -> JobResult {
        let mut sea = Sea::default();
        sea.swell = 99.0;
        assert!(environment.set_sea(Some(sea)).unwrap_err().to_string().contains("swell"));
        sea.swell = 0.6;
        sea.level = 1.0;
        environment.set_sea(Some(sea))?;
        environment.set_weather(Weather::Rain);
        Ok(environment.set_hour(24.0 + 17.5)?)
    }
    let app = |keys: &str| {
        let camera = "cameras.a = { eye = [0, 5, 9], target = [0, 3, 0] }";
        App::new("game").scene(
            Scene::parse(&format!("version = 1\nground.size = [90, 90]\n{camera}\n{keys}"))
                .unwrap(),
        )
    };
    let by_job = hidden(app("").frame_graph(|graph| graph.job("set", set)), "--frames=1");
    let by_scene =
        hidden(app("sky = { time = 1730, weather = 'rain' }\nsea.level = 1"), "--frames=1");
    assert!(by_job == by_scene && by_job != hidden(app(""), "--frames=1"));
}

#[test]
fn the_cursor_finds_each_floor_and_a_rectangle_its_figures() {
    fn pick(camera: &mut Camera, crowd: &Crowd) -> JobResult {
        camera.look_at([3.0, 16.0, 30.0], [0.0; 3])?;
        for floor in [vec3(0.0, 4.0, 0.0), vec3(1.0, 0.0, 4.0), vec3(-15.0, 0.0, 9.0)] {
            let pixel = camera.project(floor).unwrap();
            assert!(
                camera.ray(pixel).direction.distance((floor - camera.eye()).normalize()) < 1e-5
            );
            assert!(camera.floor_at(pixel, crowd).unwrap().distance(floor) < 0.05, "{floor}");
        }
        assert_eq!(camera.project([3.0, 16.0, 40.0]), None);
        for nothing in
            [camera.project([0.0, 0.0, -50.0]).unwrap(), Vec2::new(9.0, -900.0), Vec2::NAN]
        {
            assert_eq!(camera.floor_at(nothing, crowd), None);
        }

        let [from, to] = [Vec2::new(900.0, 300.0), Vec2::new(500.0, 600.0)];
        let middle =
            |it: &ae3d::crowd::Figure| camera.project(Vec3::from(it.position) + Vec3::Y * 0.9);
        let margin = |pixel: Vec2| (pixel - from.min(to)).min(from.max(to) - pixel).min_element();
        let found: Vec<_> = camera.figures_in(from, to, crowd).collect();
        for figure in crowd.figures() {
            let margin = middle(&figure).map_or(f32::MIN, margin);
            assert!(margin.abs() < 6.0 || found.contains(&figure) == (margin > 0.0));
        }
        assert!(found.len() > 20 && camera.figure_at(middle(&found[0]).unwrap(), crowd).is_some());
        Ok(())
    }
    let deck = Aabb { min: vec3(-6.0, 3.7, -6.0), max: vec3(6.0, 4.0, 6.0) };
    let scene = "version = 1\nground.size = [60, 60]\nscenery.deck = { model = 'deck', role = 'ground' }\n\
                 crowds.a = { count = 900, area = { centre = [0, 0, 0], size = [60, 60] } }";
    let mesh = Mesh::blocks([deck], Material::new([99; 3])).unwrap();
    let app = App::new("game").scene(Scene::parse(scene).unwrap().with_mesh("deck", mesh));
    app.frame_graph(|graph| graph.job("pick", pick)).run(&simulated("--frames=1")).unwrap();
}

#[test]
fn an_interface_shows_its_images_texel_for_texel() {
    fn show(gui: &mut Gui, kept: &mut Option<TextureHandle>) {
        let context = gui.context();
        let texels = vec![Color32::RED, Color32::GREEN, Color32::TRANSPARENT, Color32::BLUE];
        let load = || {
            context.load_texture("flag", ColorImage::new([2, 2], texels), TextureOptions::NEAREST)
        };
        let image = egui::Image::new(&*kept.get_or_insert_with(load));
        egui::CentralPanel::default().frame(egui::Frame::NONE).show(context, |ui| {
            ui.add(image.fit_to_exact_size([40.0; 2].into()));
        });
    }
    let app = App::new("game").scene(Scene::empty()).resource(None::<TextureHandle>);
    let picture =
        hidden(app.frame_graph(|graph| graph.job("show", show)), "--frames=2 --capture=mask");
    for (colour, x, y) in [([255, 0, 0], 9, 9), ([0, 255, 0], 29, 9), ([0, 0, 255], 29, 29)] {
        assert_eq!((count(&picture, |it| it == colour), picture[(x, y)].0), (400, colour));
    }
    assert_eq!(picture[(9, 29)].0, [0; 3]);
}

#[test]
fn gizmos_lie_where_they_are_put_and_are_faint_behind_a_wall() {
    fn draw(camera: &mut Camera, gizmos: &mut Gizmos, pixels: &Arc<Mutex<Vec<Vec2>>>) -> JobResult {
        camera.look_at([0.0, 6.0, 9.0], [0.0; 3])?;
        gizmos.ring([-3.0, 0.0, 0.0], 2.0, [0, 255, 0]);
        gizmos.ring([4.0, 0.0, -2.0], 1.5, [0, 255, 0]);
        gizmos.line([0.0, 0.0, -3.0], [0.0, 0.0, 500.0], [0, 0, 255]);
        gizmos.line([f32::NAN; 3], [0.0; 3], [255; 3]);
        gizmos.ring([0.0; 3], f32::INFINITY, [255; 3]);
        let points = [[-4.75, 0.0, 0.0], [-3.0, 0.0, 0.0], [5.3, 0.0, -2.0], [0.0, 0.0, 2.0]];
        *pixels.lock().unwrap() = points.map(|it| camera.project(it).unwrap()).into();
        Ok(())
    }
    let scene = "version = 1\nground.size = [40, 40]\nobstacles.a.box = { centre = [4, 0], size = [6, 0.2], height = 3 }";
    let pixels = Arc::new(Mutex::new(Vec::<Vec2>::new()));
    let app = App::new("game").scene(Scene::parse(scene).unwrap()).resource(pixels.clone());
    let picture =
        hidden(app.frame_graph(|graph| graph.job("mark", draw)), "--frames=1 --capture=mask");
    let colours: Vec<_> =
        pixels.lock().unwrap().iter().map(|it| picture[(it.x as u32, it.y as u32)].0).collect();
    assert_eq!([colours[0], colours[1], colours[3]], [[0, 255, 0], [0; 3], [0, 0, 255]]);
    assert!(
        (60..90).contains(&colours[2][1]) && count(&picture, |it| it[0] > 0) == 0,
        "{colours:?}"
    );
}

#[test]
fn a_swarms_member_is_turned_and_sized_as_a_node_is() {
    const PLACES: [(Vec3, Vec3, f32); 3] = [
        (vec3(-3.0, 2.0, 0.0), vec3(0.9, 0.3, -1.2), 1.0),
        (vec3(0.0, 2.0, 0.0), vec3(0.0, 3.1, 0.2), 0.5),
        (vec3(3.0, 2.0, 0.0), vec3(-2.0, 0.5, 1.0), 1.7),
    ];
    let picture = |is_swarm: bool, flags: &str| {
        let start = move |pool: &Pool, stage: &mut Stage, camera: &mut Camera| -> JobResult {
            camera.look_at([0.0, 3.0, 9.0], [0.0, 2.0, 0.0])?;
            let plank = || Mesh::cuboid([2.0, 0.3, 0.8], Material::new([255, 0, 0]));
            let mesh = stage.add_mesh(plank()?);
            let mut members = Vec::new();
            for (position, turn, size) in PLACES {
                let mut member = Member::at(position);
                (member.yaw, member.rotation, member.size) =
                    (0.4, Quat::from_scaled_axis(turn), size);
                let turn = member.rotation * Quat::from_rotation_y(member.yaw);
                if is_swarm {
                    members.push(member);
                } else {
                    stage.add(
                        Node::at(Transform::at(position).turned(turn).scaled(size)).mesh(mesh),
                    )?;
                }
            }
            stage.add_swarm(Swarm::new(plank()?, pool)?, members)?;
            Ok(())
        };
        let app = App::new("game")
            .scene(Scene::empty())
            .start_graph(move |graph| graph.job("start", start));
        let picture = hidden(app, &format!("--frames=1 --capture=albedo {flags}"));
        picture.pixels().map(|pixel| pixel[0] > 150 && pixel[1] < 60).collect::<Vec<_>>()
    };
    let nodes = picture(false, "");
    let covered = nodes.iter().filter(|&&it| it).count();
    for (flags, percent) in
        [("--impostor=0", 2), ("--impostor=0 --gpu-crowd=0", 2), ("--impostor=1", 45)]
    {
        let differing = picture(true, flags).iter().zip(&nodes).filter(|(a, b)| a != b).count();
        assert!(
            covered > 800 && differing * 100 < covered * percent,
            "{flags}: {differing} of {covered}"
        );
    }
}

#[test]
fn a_recording_named_as_a_video_is_one_and_says_so_if_ffmpeg_is_missing() {
    let desk = Desk::new();
    let line =
        "strip --crowd 50 --width 101 --height 61 --frames 5 --tick 10 --quality low --impostor 0";
    for (name, format) in [("a film.MP4", "mp4"), ("-b.webm", "webm")] {
        let mut city = desk.city(&format!("{DRAW} {line}"));
        Finished::new(city.env("AE3D_RECORD", name).output().unwrap());
        let entries = "stream=width,height,nb_read_frames,r_frame_rate,pix_fmt:format=format_name";
        let mut probe =
            desk.command("ffprobe", &format!("-v error -count_frames -show_entries {entries}"));
        let probed =
            Finished::new(probe.arg(desk.path(name)).output().expect("ffmpeg is installed"));
        let facts = ["width", "height", "nb_read_frames", "r_frame_rate", "pix_fmt"]
            .map(|it| probed.text(it));
        assert_eq!(facts, ["102", "62", "5", "10/1", "yuv420p"]);
        assert_mentions(probed.text("format_name"), &[format]);
    }

    let refusal = desk.refusal(1, DRAW, &format!("{line} PATH=/nowhere --record c.mp4"));
    assert_mentions(&refusal, &["c.mp4", "ffmpeg", "install it"]);
    desk.write("notes.mp4", "mine");
    assert_mentions(
        &desk.refusal(1, DRAW, &format!("{line} --record notes.mp4")),
        &["not a video"],
    );
    assert!(!desk.path("c.mp4").exists() && desk.read("notes.mp4") == "mine");
}
