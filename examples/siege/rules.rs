//! The hosts come in waves, batter the gate, and make for the banner. The castle holds if that still
//! stands at nightfall.

use ae3d::crowd::{Crowd, Event, Rect};
use ae3d::glam::Vec3;
use ae3d::{Doors, Environment, Error, JobResult, Run, Scene, Time};
use serde::{Deserialize, Serialize};

use crate::castle::{BANNER, GATE};

/// Each host, and the second at which it sets off.
const WAVES: [(&str, f32); 3] = [("first_host", 0.0), ("second_host", 15.0), ("third_host", 30.0)];
/// The siege lasts so long, from one hour of the day to another.
pub const SIEGE_SECONDS: f32 = 240.0;
const HOURS: [f32; 2] = [14.0, 17.8];
/// How long the gate stands being battered, and the banner being held.
const GATE_SECONDS: f32 = 40.0;
const BANNER_SECONDS: f32 = 20.0;
pub const BANNER_METRES: f32 = 5.0;
/// The time from one band of reinforcements to the next, and its size as a part of the first swords'.
const RELIEF_SECONDS: f32 = 30.0;
const RELIEF_SHARE: f32 = 0.5;

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Outcome {
    Held,
    Fallen,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Siege {
    /// The group of each wave, and how many of those have set off.
    hosts: Vec<usize>,
    pub waves_sent: usize,
    pub attackers: usize,
    /// Each runs from 1 to 0.
    pub gate: f32,
    pub banner: f32,
    pub seconds_to_relief: f32,
    pub outcome: Option<Outcome>,
}

impl Siege {
    pub fn is_host(&self, group: usize) -> bool {
        self.hosts.contains(&group)
    }

    fn has_attackers_near(&self, crowd: &Crowd, place: Vec3, metres: f32) -> bool {
        crowd.within_on_floor(place.into(), metres).any(|figure| self.is_host(figure.group))
    }

    /// Brings more swords in by the east wall, and gives their ids.
    pub fn call_relief(&mut self, scene: &Scene, crowd: &mut Crowd) -> Result<Vec<u32>, Error> {
        let swords = scene.crowd("swords").and_then(|group| crowd.group(group));
        let mut band = swords.ok_or(Error::other("the scene has no swords"))?.clone();
        band.count = (band.count as f32 * RELIEF_SHARE).ceil() as usize;
        band.areas = vec![Rect::new([20.0, -35.0], [40.0, 25.0])];
        let band = crowd.add_group(&band)?;
        self.seconds_to_relief = RELIEF_SECONDS;
        Ok(crowd.figures().filter(|it| it.group == band).map(|it| it.id).collect())
    }
}

pub fn muster(scene: &Scene, crowd: &Crowd, run: &mut Run, siege: &mut Siege) {
    let hosts: Vec<usize> = WAVES.iter().filter_map(|(name, _)| scene.crowd(name)).collect();
    let attackers = crowd.figures().filter(|figure| hosts.contains(&figure.group)).count();
    *siege = Siege { hosts, attackers, gate: 1.0, banner: 1.0, ..Siege::default() };
    run.set_paused(false);
}

pub fn besiege(
    scene: &Scene,
    time: &Time,
    doors: &mut Doors,
    crowd: &mut Crowd,
    siege: &mut Siege,
) -> JobResult {
    let gate = scene.door("gate").ok_or("the scene has no gate")?;
    let seconds = time.seconds() as f32;
    siege.waves_sent = WAVES.iter().filter(|(_, second)| seconds >= *second).count();
    let goal = scene.goal(if doors.is_open(gate)? { "banner" } else { "wall" });
    for &host in &siege.hosts[..siege.waves_sent] {
        if crowd.group(host).is_some_and(|group| group.goal != goal) {
            crowd.set_goal(host, goal)?;
        }
    }

    if !doors.is_open(gate)? && siege.has_attackers_near(crowd, GATE, 2.5) {
        siege.gate = (siege.gate - time.delta() / GATE_SECONDS).max(0.0);
    }
    if siege.gate == 0.0 {
        doors.set_open(gate, true)?;
    }
    siege.seconds_to_relief = (siege.seconds_to_relief - time.delta()).max(0.0);
    Ok(())
}

pub fn judge(time: &Time, crowd: &Crowd, siege: &mut Siege) {
    if siege.outcome.is_some() {
        return;
    }
    let is_attacker =
        |event: &Event| matches!(*event, Event::Died { group, .. } if siege.is_host(group));
    siege.attackers -= crowd.events().filter(is_attacker).count();
    if siege.has_attackers_near(crowd, BANNER, BANNER_METRES) {
        siege.banner = (siege.banner - time.delta() / BANNER_SECONDS).max(0.0);
    }

    if siege.banner == 0.0 {
        siege.outcome = Some(Outcome::Fallen);
    } else if siege.attackers == 0 || time.seconds() as f32 >= SIEGE_SECONDS {
        siege.outcome = Some(Outcome::Held);
    }
}

pub fn pass_the_day(time: &Time, environment: &mut Environment) -> Result<(), Error> {
    let passed = (time.seconds() as f32 / SIEGE_SECONDS).min(1.0);
    environment.set_hour(HOURS[0] + (HOURS[1] - HOURS[0]) * passed)
}
