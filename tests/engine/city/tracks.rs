//! The file of tracks.

use super::*;

const RUN: &str = "AE3D_RENDER=0 AE3D_PERF=1 s.toml --tracks paths.txt";
/// One figure, who walks along x on a pavement.
const WALKER: &str = "version = 1\nground.size = [40, 10]\ngoals.east.at = [18, 3]\n\
    pavements.all.box = { centre = [0, 0], size = [40, 10], height = 0.25 }\n\
    [crowds.one]\ncount = 1\narea = { centre = [-10, 3], size = [0.01, 0.01] }\n\
    goal = 'east'\nspeed = 1\nspeed_spread = 0";

pub(super) struct TrackRow {
    pub id: usize,
    pub frame: usize,
    position: [f32; 3],
}

impl Desk {
    pub(super) fn tracks(&self, name: &str) -> Vec<TrackRow> {
        let text = self.read(name);
        let rows = text.strip_prefix("# framerate: 10\n# id frame x/m y/m z/m\n").unwrap();
        let parse = |row: &str| {
            let [id, frame, x, y, z] = row.split(' ').collect::<Vec<_>>().try_into().unwrap();
            let position = [x, y, z].map(|metres| metres.parse().unwrap());
            TrackRow { id: id.parse().unwrap(), frame: frame.parse().unwrap(), position }
        };
        rows.lines().map(parse).collect()
    }
}

/// The frames in which a figure has a row.
fn frames_of(tracks: &[TrackRow], id: usize) -> Vec<usize> {
    tracks.iter().filter(|row| row.id == id).map(|row| row.frame).collect()
}

#[test]
fn tracks_hold_the_start_and_each_tenth_of_a_second_at_any_frame_rate() {
    let desk = Desk::new();
    desk.write("s.toml", WALKER);
    desk.run(RUN, "--frames 240");
    let tracks = desk.tracks("paths.txt");
    assert_eq!(frames_of(&tracks, 0), Vec::from_iter(0..=40));
    let [x, y, z] = tracks[0].position;
    assert!((x + 10.0).abs() < 0.01 && (y - 3.0).abs() < 0.01 && z == 0.25, "{x} {y} {z}");
    let last_second = tracks[40].position[0] - tracks[30].position[0];
    assert!((last_second - 1.0).abs() < 0.02, "{last_second}");

    let at_sixty = desk.read("paths.txt");
    for line in ["--tick 1 --frames 4", "--tick 144 --frames 576"] {
        desk.run(RUN, line);
        assert_eq!(desk.read("paths.txt"), at_sixty, "{line}");
    }
}

#[test]
fn a_track_runs_from_a_figures_entry_to_its_exit() {
    let desk = Desk::new();
    desk.write(
        "s.toml",
        "version = 1\nground.size = [12, 4]\ngoals.out = { at = [4, 0], exit = true }\n\
         crowds.people = { count = 0, goal = 'out', speed = 2 }\n\
         [sources.in]\ncrowd = 'people'\narea = { centre = [-4, 0], size = [1, 2] }\n\
         rate = 1\ncount = 3\nstart = 1",
    );
    assert_eq!(desk.run(RUN, "--tick 1 --frames 12").text("exited"), "3");
    let tracks = desk.tracks("paths.txt");
    for id in 0..3 {
        let frames = frames_of(&tracks, id);
        let (first, last) = (frames[0], frames[frames.len() - 1]);
        assert!(first >= 10 * (id + 1) && last < 120, "{id}: {first} to {last}");
        assert_eq!(frames, Vec::from_iter(first..=last));
    }
}

#[test]
fn a_figure_that_is_blown_up_keeps_its_track() {
    let desk = Desk::new();
    desk.write("s.toml", format!("{WALKER}\n[explosions.a]\nat = [-10, 2]\ntime = 0.5"));
    assert_eq!(desk.run(RUN, "--frames 90").text("ragdolls"), "1");
    let tracks = desk.tracks("paths.txt");
    assert_eq!(frames_of(&tracks, 0), Vec::from_iter(0..=15));
    assert!(tracks[15].position[1] > 4.0, "it is thrown from the blast");
}

#[test]
fn tracks_replace_no_input_and_no_file_of_another_kind() {
    let desk = Desk::new();
    let measured = "# framerate: 25\n# id frame x/cm y/cm z/cm\n1 0 5 5 170\n";
    desk.write("s.toml", WALKER);
    desk.write("measured.txt", measured);
    for (line, cause) in [
        ("--tracks s.toml", "is the input"),
        ("--tracks measured.txt", "not a file of tracks"),
        ("--dump paths.txt", "goes there too"),
    ] {
        assert_mentions(&desk.refusal(1, RUN, line), &["cannot write", cause]);
    }
    assert_eq!([desk.read("s.toml"), desk.read("measured.txt")], [WALKER, measured]);
    assert_eq!(std::fs::read_dir(desk.path("")).unwrap().count(), 2);
}
