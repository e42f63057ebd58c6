//! Reads a bone's name: the side that it is on, and the word for its part of the body.

use super::humanoid::{BodyPart, Side};

/// Words that say nothing of which bone it is.
const FILLERS: [&str; 10] = [
    "mixamorig",
    "def",
    "bone",
    "joint",
    "jnt",
    "skeleton",
    "finger",
    "proximal",
    "intermediate",
    "distal",
];

/// Words that mark a rig's controls and helpers, which are often named after the bone that they serve.
const HELPERS: [&str; 13] = [
    "ik", "fk", "mch", "org", "ctrl", "control", "pole", "target", "twist", "tweak", "roll", "end",
    "sec",
];

/// The meaning of the name of a humanoid's bone.
#[derive(Debug, PartialEq)]
pub(super) struct BoneName {
    pub(super) side: Side,
    /// One of the [`BodyPart::terms`].
    pub(super) term: &'static str,
    /// The number of words before the term. `MiddleHand` has one, and so is less of a hand than `Palm`.
    pub(super) qualifiers: usize,
    /// Whether it has the prefix that Rigify gives to the bones that move the skin.
    pub(super) deforms: bool,
}

impl BoneName {
    /// Returns `None` for a helper, and for a name that ends in no known term.
    pub(super) fn parse(name: &str) -> Option<Self> {
        let mut side = Side::Middle;
        let mut deforms = false;
        let mut kept = Vec::new();
        for word in words(without_namespace(name)) {
            deforms |= word == "def";
            match word.as_str() {
                "l" | "left" => side = Side::Left,
                "r" | "right" => side = Side::Right,
                helper if HELPERS.contains(&helper) => return None,
                filler if FILLERS.contains(&filler) => {}
                _ => kept.push(word),
            }
        }

        // The longest ending wins, so that `ForeArm` is no `Arm`.
        (0..kept.len()).find_map(|qualifiers| {
            let ending = kept[qualifiers..].concat();
            let term = BodyPart::all_terms().find(|&term| term == ending)?;
            Some(Self { side, term, qualifiers, deforms })
        })
    }
}

/// A name without what exporters add or change: `mixamorig1:Left_Arm` is `leftarm`.
pub(super) fn normalised(name: &str) -> String {
    let name = without_namespace(name).to_lowercase();
    name.trim_start_matches("mixamorig").chars().filter(|c| c.is_alphanumeric()).collect()
}

fn without_namespace(name: &str) -> &str {
    name.rsplit([':', '|']).next().unwrap_or(name)
}

/// The words of a name in lower case. They are parted by capitals, and by whatever is not a letter.
fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut letters = name.chars().peekable();
    let mut previous = ' ';
    while let Some(letter) = letters.next() {
        let before_small = letters.peek().is_some_and(|next| next.is_lowercase());
        if letter.is_uppercase() && (previous.is_lowercase() || before_small) {
            spaced.push(' ');
        }
        spaced.push(letter.to_ascii_lowercase());
        previous = letter;
    }
    let spaced = spaced.replace("left", " left ").replace("right", " right ");
    let words = spaced.split(|letter: char| !letter.is_alphabetic());
    words.filter(|word| !word.is_empty()).map(String::from).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_side_and_the_term_are_read_in_any_convention() {
        let cases = [
            ("mixamorig1:LeftForeArm", Side::Left, "forearm"),
            ("J_Bip_R_UpperLeg", Side::Right, "upperleg"),
            ("DEF-upper_arm.L.001", Side::Left, "upperarm"),
            ("Bip01 R Calf", Side::Right, "calf"),
            ("LeftHandIndex2", Side::Left, "index"),
            ("rightfoot", Side::Right, "foot"),
            ("spine_03", Side::Middle, "spine"),
        ];
        for (name, side, term) in cases {
            assert_eq!(BoneName::parse(name).map(|it| (it.side, it.term)), Some((side, term)));
        }
    }

    #[test]
    fn a_control_or_a_helper_is_no_bone() {
        for name in ["ik_foot_l", "kneeIK.l", "MCH-shin.R", "thigh_twist_01_r", "Head_end", "Sword"]
        {
            assert_eq!(BoneName::parse(name), None, "{name}");
        }
    }
}
