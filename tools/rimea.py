#!/usr/bin/env python3
"""Runs the scenes of examples/rimea, measures their tracks with PedPy, and prints the table of docs/validation.md.

    pip install pedpy
    python tools/rimea.py target/release/zombie_city [TEST ...]

PedPy's x and y are a scene's x and z.
"""

import argparse
import math
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

import pedpy
import shapely

SCENES = Path(__file__).resolve().parent.parent / "examples" / "rimea"
# Speeds are taken over this many frames either side of a moment.
SPEED_FRAMES = 5
# The length of the steps of flight.obj, on the plan.
FLIGHT_RUN = 8.66
# Where a reference is one value, this share either way passes. Test 1 allows the same.
TOLERANCE = 4 / 30
# People a square metre. Past this, Weidmann's flow falls: it is a queue.
CONGESTED = 1.75


class Row(NamedTuple):
    test: str
    reference: str
    measured: str
    # None where the guideline asks only for a record.
    passes: bool | None

    def __str__(self):
        verdict = "recorded" if self.passes is None else "pass" if self.passes else "**fail**"
        return f"| {self.test} | {self.reference} | {self.measured} | {verdict} |"


class Unfinished(Exception):
    """A run ended before everyone had gone where the test times them."""


class Simulator(NamedTuple):
    program: Path
    seed: int

    def run(self, scene, seconds, *flags, mod=""):
        """The tracks of a scene, patched by the text of a mod."""
        environment = {name: value for name, value in os.environ.items() if not name.startswith("AE3D_")}
        with tempfile.TemporaryDirectory() as folder:
            tracks, patch = Path(folder, "tracks.txt"), Path(folder, "mod.toml")
            patch.write_text(mod)
            command = [self.program, SCENES / f"{scene}.toml", "--mods", patch, "--seed", self.seed, *flags]
            command += ["--render", 0, "--jobs", 1, "--tick", 1, "--frames", seconds, "--tracks", tracks]
            subprocess.run([str(word) for word in command], env=environment, check=True)
            return pedpy.load_trajectory_from_txt(trajectory_file=tracks)

    def evacuate(self, scene, seconds, mod=""):
        """The same, for a scene that everyone must have left in that time."""
        tracks = self.run(scene, seconds, mod=mod)
        remaining = (tracks.data.frame == seconds * tracks.frame_rate).sum()
        if remaining:
            raise Unfinished(f"{remaining} are still in {scene} after {seconds} s")
        return tracks


def duration(tracks):
    return tracks.data.frame.max() / tracks.frame_rate


def rectangle(west, east, north, south):
    return pedpy.MeasurementArea(shapely.box(west, north, east, south))


def crop(tracks, query):
    """Some of the rows, which PedPy then measures much sooner."""
    return pedpy.TrajectoryData(data=tracks.data.query(query)[["id", "frame", "x", "y"]], frame_rate=tracks.frame_rate)


def crossing_times(tracks, start, end):
    """The second at which each id crosses a line."""
    west, north, east, south = shapely.LineString([start, end]).buffer(1).bounds
    near = crop(tracks, f"{west} < x < {east} and {north} < y < {south}")
    _, crossings = pedpy.compute_n_t(traj_data=near, measurement_line=pedpy.MeasurementLine([start, end]))
    return crossings.set_index("id").frame / tracks.frame_rate


def flow(tracks, start, end):
    """People a second over a line, from the first to the last."""
    times = crossing_times(tracks, start, end)
    return (len(times) - 1) / (times.max() - times.min())


def speeds(tracks):
    border = pedpy.SpeedCalculation.BORDER_SINGLE_SIDED
    return pedpy.compute_individual_speed(traj_data=tracks, frame_step=SPEED_FRAMES, speed_calculation=border)


def peak_density(tracks, area):
    """The greatest mean over five seconds."""
    density = pedpy.compute_classic_density(traj_data=tracks, measurement_area=area).density
    return density.rolling(int(5 * tracks.frame_rate)).mean().max()


def last_places(tracks):
    return tracks.data.groupby("id")[["x", "y"]].last()


def weidmann_speed(density):
    return max(0.0, 1.34 * (1 - math.exp(-1.913 * (1 / density - 1 / 5.4))))


def seconds_between(tracks, first_x, last_x):
    """What the one person in a corridor takes from one place along it to another."""
    first, last = (crossing_times(tracks, (x, -1), (x, 1)).item() for x in (first_x, last_x))
    return abs(last - first)


def corridor(simulator):
    seconds = seconds_between(simulator.evacuate("01_corridor", 60), 0, 40)
    yield Row("1. 40 m of corridor at 1.33 m/s", "26 to 34 s", f"{seconds:.1f} s", 26 <= seconds <= 34)


def stairs(simulator, test, scene, plan_speed):
    seconds = seconds_between(simulator.evacuate(scene, 60), 0, FLIGHT_RUN)
    expected = FLIGHT_RUN / plan_speed
    reference = f"{expected:.1f} s, at {plan_speed} m/s on the plan"
    return Row(test, reference, f"{seconds:.1f} s", abs(seconds / expected - 1) <= TOLERANCE)


def stairs_up(simulator):
    yield stairs(simulator, "2. 10 m up stairs", "02_stairs_up", 0.61)


def stairs_down(simulator):
    yield stairs(simulator, "3. 10 m down stairs", "03_stairs_down", 0.69)


def fundamental_diagram(simulator):
    # Neither end of the crowd, where it thins out, reaches this area during the run.
    area = rectangle(45, 55, -5, 5)
    for filled in (0.5, 1, 2, 3, 4, 5, 6):
        tracks = simulator.run("04_fundamental_diagram", 30, "--crowd", int(filled * 800))
        tracks = crop(tracks, "43 < x < 57 and frame >= 100")
        inside = crop(tracks, "45 < x < 55")
        own_speeds = speeds(tracks).merge(inside.data[["id", "frame"]])
        density = pedpy.compute_classic_density(traj_data=inside, measurement_area=area).density.mean()
        speed = pedpy.compute_mean_speed_per_frame(
            traj_data=inside, individual_speed=own_speeds, measurement_area=area
        ).speed.mean()
        reference = f"Weidmann: {weidmann_speed(density):.2f} m/s"
        measured = f"{speed:.2f} m/s at {density:.2f} /m², a flow of {speed * density:.2f} /m/s"
        yield Row(f"4. Fundamental diagram, filled to {filled} /m²", reference, measured, None)


def premovement(simulator):
    tracks = simulator.evacuate("05_premovement", 130)
    # Those who wait step aside for those who leave, so a start is the last moment at rest.
    starts = speeds(tracks).query("speed < 0.2").groupby("id").frame.max() / tracks.frame_rate
    error = (starts - 10 * (starts.index + 1)).abs().max()
    passes = len(starts) == 10 and error <= 1
    yield Row("5. Premovement times of 10 to 100 s", "each starts on time", f"within {error:.1f} s", passes)


def corner(simulator):
    tracks = simulator.evacuate("06_corner", 60)
    floor = pedpy.WalkableArea([(0, 0), (12, 0), (12, 12), (10, 12), (10, 2), (0, 2)])
    strays = pedpy.get_invalid_trajectory(traj_data=tracks, walkable_area=floor).id.nunique()
    measured = f"{strays} do; all are out in {duration(tracks):.1f} s"
    yield Row("6. Twenty round a corner", "none crosses a wall", measured, strays == 0)


def demographics(simulator):
    tracks = crop(simulator.evacuate("07_demographics", 90), "5 < x < 25")
    by_id = speeds(tracks).groupby("id").speed.mean().round(2)
    groups = [("under 30", 0, 17, 0.58, 1.61), ("30 to 50", 17, 34, 1.41, 1.54), ("over 50", 34, 50, 0.68, 1.41)]
    for age, first, end, least, most in groups:
        group = by_id.iloc[first:end]
        measured = f"{group.min():.2f} to {group.max():.2f} m/s, mean {group.mean():.2f}"
        passes = group.between(least, most).all()
        yield Row(f"7. Speeds of adults {age}", f"{least} to {most} m/s", measured, passes)


def storeys(simulator):
    times = []
    for speed in (0.75, 1.0, 1.34):
        mod = "\n".join(f"crowds.{crowd}.speed = {speed}" for crowd in ("ground", "first", "second"))
        times.append(duration(simulator.evacuate("08_storeys", 600, mod)))
    measured = ", ".join(f"{seconds:.0f}" for seconds in times) + " s"
    yield Row("8. Three storeys at 0.75, 1 and 1.34 m/s", "how the time varies", measured, None)


def hall(simulator):
    four = duration(simulator.evacuate("09_hall", 600))
    two = duration(simulator.evacuate("09_hall", 1200, "doors.north_west.open = false\ndoors.north_east.open = false"))
    measured = f"{four:.0f} s and {two:.0f} s: {two / four:.2f} times"
    passes = abs(two / four / 2 - 1) <= TOLERANCE
    yield Row("9. 1,000 by four doors, then by two", "about twice as long", measured, passes)


def assigned_exits(simulator):
    tracks = simulator.evacuate("10_assigned_exits", 90)
    is_given_secondary = tracks.data.groupby("id").x.first() > 12
    right = (is_given_secondary == (last_places(tracks).x > 18)).sum()
    yield Row("10. Assigned exits", "all 23 take their own", f"{right} do", right == 23)


def exit_choice(simulator):
    ends = last_places(simulator.evacuate("11_exit_choice", 1200))
    near, far = (ends.x < 24.5).sum(), (ends.x >= 24.5).sum()
    # An even split is no preference.
    passes = far > 0 and near / far > 1 + TOLERANCE
    reference = "most take the nearer, and some the farther"
    yield Row("11. Choice of two exits", reference, f"{near} and {far}", passes)


def bottlenecks(simulator):
    tracks = simulator.evacuate("12_bottlenecks", 400)
    first, second = (peak_density(tracks, rectangle(x - 2, x, -1, 1)) for x in (10, 25))
    measured = f"{first:.1f} and {second:.1f} /m² before them"
    yield Row("12. Two bottlenecks", "a queue at the first alone", measured, first > CONGESTED > second)


def stair_queue(simulator):
    tracks = simulator.evacuate("13_stair_queue", 400)
    density = peak_density(tracks, rectangle(-2, 0, -1, 1))
    into_corridor, onto_stairs = (flow(tracks, (x, -1), (x, 1)) for x in (-12, 0))
    measured = f"{density:.1f} /m²; {into_corridor:.2f} /s enter the corridor, and {onto_stairs:.2f} /s the stairs"
    passes = density > CONGESTED and onto_stairs < into_corridor
    yield Row("13. A corridor that ends in stairs", "a queue at their foot", measured, passes)


def route_choice(simulator):
    midway = crop(simulator.evacuate("14_route_choice", 200), "10 < x < 11")
    is_on_stairs = last_places(midway).y < 1
    measured = f"{is_on_stairs.sum()} short, {(~is_on_stairs).sum()} long"
    yield Row("14. Short by stairs, or long on the level", "which they take", measured, None)


def crowd_at_a_corner(simulator):
    straight = simulator.evacuate("15_straight", 200)
    short, long = (crossing_times(straight, (x, 0), (x, 20)).max() for x in (44, 75.4))
    turning = crossing_times(simulator.evacuate("15_corner", 300), (34, 30), (54, 30)).max()
    reference = f"between the straight ways: {short:.1f} and {long:.1f} s"
    yield Row("15. 500 round a corner", reference, f"{turning:.1f} s", short <= turning <= long)


def door_flow(simulator):
    rate = flow(simulator.evacuate("imo_4_door", 300), (0.1, -0.5), (0.1, 0.5))
    yield Row("IMO 4. 100 through a door of 1 m", "at most 1.33 /s", f"{rate:.2f} /s", rate <= 1.33)


TESTS = {
    "1": corridor,
    "2": stairs_up,
    "3": stairs_down,
    "4": fundamental_diagram,
    "5": premovement,
    "6": corner,
    "7": demographics,
    "8": storeys,
    "9": hall,
    "10": assigned_exits,
    "11": exit_choice,
    "12": bottlenecks,
    "13": stair_queue,
    "14": route_choice,
    "15": crowd_at_a_corner,
    "imo4": door_flow,
}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("program", type=Path, help="the path of zombie_city")
    parser.add_argument("tests", nargs="*", metavar="TEST", help="1 to 15, or imo4 [default: all]")
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    if not arguments.program.is_file():
        parser.error(f"there is no program at {arguments.program}")
    for name in set(arguments.tests) - set(TESTS):
        parser.error(f"there is no test {name}")

    simulator = Simulator(arguments.program.resolve(), arguments.seed)
    print("| test | reference | measured | result |\n|---|---|---|---|")
    for name in arguments.tests or TESTS:
        try:
            for row in TESTS[name](simulator):
                print(row, flush=True)
        except Unfinished as cause:
            print(Row(name, "everyone leaves", str(cause), False), flush=True)
        except subprocess.CalledProcessError:
            sys.exit(f"test {name} could not be run")


if __name__ == "__main__":
    main()
