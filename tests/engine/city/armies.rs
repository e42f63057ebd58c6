//! A battle, as the programs run it, draw it and pack it.

use super::*;

#[test]
fn a_corpse_is_drawn_where_it_fell_for_as_long_as_the_run_lasts() {
    let desk = Desk::new();
    let scene = "version = 1\nground = { size = [8, 8], colour = [60, 160, 60] }\n\
        cameras.main = { eye = [0, 7, 0.5], target = [0, 0, 0] }\n\
        crowds.red = { team = 'red', count = 9, figure = 'swordsman', formation = { files = 3, spacing = 1.5 }, behaviour = 'doomed' }\n\
        behaviours.doomed.states.stand = { steering = 'stand', on = [{ after = 1.5, dies = true }] }";
    desk.write("doomed.toml", scene);
    let red_pixels = [1, 8, 14].map(|seconds| {
        let line = format!("doomed.toml AE3D_CROWD= AE3D_WIDTH=160 AE3D_HEIGHT=100 AE3D_QUALITY=low AE3D_TICK=1 AE3D_FRAMES={seconds}");
        let run = desk.run(DRAW, &line);
        assert_eq!(run.number("dead"), if seconds == 1 { 0.0 } else { 9.0 });
        let picture = desk.picture("last.png");
        picture.pixels().filter(|pixel| pixel[0] / 3 * 2 > pixel[1]).count() as f32
    });
    let [standing, fallen, later] = red_pixels;
    assert!(fallen > 1.3 * standing && (later / fallen - 1.0).abs() < 0.2, "{red_pixels:?}");
}

#[test]
fn a_packed_battle_is_the_same_battle_and_its_dump_has_the_dead() {
    let desk = Desk::new();
    assert!(desk.command(TOOL, "pack battle -o battle.pack").output().unwrap().status.success());
    let [loose, packed] = ["battle", "battle.pack"].map(|scene| {
        desk.run(SIMULATE, &format!("{scene} AE3D_CROWD=2000 AE3D_FRAMES=600 AE3D_DUMP=end.csv"))
    });
    assert_eq!(loose.text("hash"), packed.text("hash"));
    let dump = desk.read("end.csv");
    assert_eq!(dump.lines().count(), 2001);
    let dead = dump.lines().filter(|row| row.ends_with(",dead")).count() as f64;
    assert!(dead >= packed.number("dead") && packed.number("dead") > 20.0);
}
