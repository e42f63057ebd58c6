//! Finding clips by the names that people type.

use crate::text::fold;

/// Marks a clip that does not simply go forwards.
const SIDEWAYS: [&str; 8] = ["back", "strafe", "left", "right", "turn", "side", "stop", "start"];

/// A clip's own name in lower case, without the `Armature|` that exporters put before it.
fn plain(name: &str) -> String {
    fold(name.rsplit('|').next().unwrap_or(name))
}

/// The index of the clip that `wanted` means.
pub(crate) fn find_clip(names: &[&str], wanted: &str) -> Option<usize> {
    let by_index = || wanted.strip_prefix('#')?.parse().ok().filter(|&index| index < names.len());
    (names.iter().position(|&name| name == wanted))
        .or_else(|| names.iter().position(|name| plain(name) == plain(wanted)))
        .or_else(by_index)
        .or_else(|| find_plainest(names, "walk").filter(|_| plain(wanted) == "walk"))
}

/// The same, or else the plainest clip that has `wanted` as a word, or a word that means as much.
pub(crate) fn find_like(names: &[&str], wanted: &str) -> Option<usize> {
    let wanted_word = plain(wanted);
    let others: &[&str] = match wanted_word.as_str() {
        "run" => &["sprint", "jog"],
        "attack" => &["bite", "punch", "slash", "stab"],
        "shoot" => &["fire", "bow", "throw", "attack"],
        "stagger" => &["hit"],
        _ => &[],
    };
    let mut words = [wanted_word.as_str()].into_iter().chain(others.iter().copied());
    find_clip(names, wanted).or_else(|| words.find_map(|word| find_plainest(names, word)))
}

/// The index of the clip that best serves as a walk.
pub(super) fn find_walk(names: &[&str]) -> Option<usize> {
    ["walk", "shamble", "run", "jog"].into_iter().find_map(|word| find_plainest(names, word))
}

/// The index of the clip that best serves for standing still.
pub(super) fn find_idle(names: &[&str]) -> Option<usize> {
    find_plainest(names, "idle")
}

/// The index of the clip that best serves for getting up off the ground.
pub(super) fn find_rising(names: &[&str]) -> Option<usize> {
    let letters = |index: usize| plain(names[index]).replace(|c: char| !c.is_alphabetic(), "");
    let rises = |name: String| {
        ["getup", "gettingup", "standup", "standingup"].iter().any(|words| name.contains(words))
            && !["sit", "chair", "crouch"].iter().any(|word| name.contains(word))
    };
    (0..names.len()).find(|&index| rises(letters(index)))
}

/// Of the names with `word` in them, the shortest that goes forwards.
fn find_plainest(names: &[&str], word: &str) -> Option<usize> {
    let matching = (0..names.len()).filter(|&index| has_word(names[index], word));
    matching.min_by_key(|&index| (goes_sideways(names[index]), plain(names[index]).len()))
}

/// Whether a word of the name starts with `word`: `ZombieRunning` has `run`, and `Drunk` has not.
fn has_word(name: &str, word: &str) -> bool {
    let name = name.rsplit('|').next().unwrap_or(name);
    let lower = name.to_ascii_lowercase();
    lower.match_indices(word).any(|(at, _)| {
        let before = name[..at].chars().next_back();
        let first = *name.as_bytes().get(at).unwrap_or(&0);
        word == "walk" || first.is_ascii_uppercase() || !before.is_some_and(char::is_alphabetic)
    })
}

/// Whether a clip is named as dying.
pub(super) fn is_death(name: &str) -> bool {
    let is_other = is_gait(name) || ["pose", "idle"].iter().any(|word| has_word(name, word));
    !is_other && ["death", "dying", "die", "dead"].iter().any(|word| has_word(name, word))
}

/// The indices of up to two such clips.
pub(super) fn find_deaths(names: &[&str]) -> Vec<usize> {
    (0..names.len()).filter(|&index| is_death(names[index])).take(2).collect()
}

/// Whether a clip is named as a way of getting about.
pub(super) fn is_gait(name: &str) -> bool {
    ["walk", "shamble", "run", "jog", "sprint", "crawl", "strafe"]
        .iter()
        .any(|word| has_word(name, word))
}

pub(super) fn goes_sideways(name: &str) -> bool {
    SIDEWAYS.iter().any(|word| has_word(name, word))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_walk_is_the_plainest_one_that_goes_forwards() {
        assert_eq!(find_walk(&["Drunk", "WalkBack", "Rig|Walking_A", "Walking_B", "Run"]), Some(2));
        assert_eq!(find_walk(&["Drunk", "Zombie|ZombieRun"]), Some(1));
        assert_eq!(find_walk(&["Drunk", "Walker|Idle"]), None);
    }

    #[test]
    fn a_clip_is_found_without_its_case_or_prefix() {
        let names = ["Armature|Idle", "Armature|Walking", "idle"];
        let found = ["IDLE", "idle", "walk", "#1", "#3", "Run"].map(|name| find_clip(&names, name));
        assert_eq!(found, [Some(0), Some(2), Some(1), Some(1), None, None]);
        assert_eq!(find_clip(&["Idle", "Ro\u{302}de"], "r\u{f4}de"), Some(1));
    }

    #[test]
    fn a_death_is_no_pose_and_no_walk() {
        assert_eq!(
            find_deaths(&[
                "Dead_Walk",
                "Soldier",
                "Death_A_Pose",
                "Rig|Death_A",
                "ZombieDying",
                "Die"
            ]),
            [3, 4]
        );
    }

    #[test]
    fn getting_up_is_from_the_ground_and_not_from_a_chair() {
        assert_eq!(find_rising(&["Sit_Chair_StandUp", "Walk", "Rig|Lie_StandUp"]), Some(2));
        assert_eq!(find_rising(&["Pick_Up", "Stand"]), None);
    }
}
