//! The `[sky]` and `[sea]` tables, and the time of day.

use std::fmt;
use std::ops::RangeInclusive;
use std::str::FromStr;

use serde::de::{self, Visitor};
use serde::{Deserialize, Deserializer, Serialize};

const ALLOWED: &str = "a time of day as HHMM or \"HH:MM\", up to 2359";

/// The `[sky]` table of a scene.
#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Sky {
    pub time: TimeOfDay,
    /// The distance at which fog at ground level has hidden nearly everything.
    pub visibility: Option<f32>,
    /// From 0 for dry ground to 1 for standing puddles.
    pub wetness: f32,
    /// Stops by which the picture is brighter than usual.
    pub exposure: f32,
    /// From 0 for none to 1 for overcast.
    pub clouds: Option<f32>,
    pub weather: Weather,
}

/// The weather.
#[derive(Clone, Copy, Debug, Default, Deserialize, Serialize, PartialEq)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Weather {
    /// Dry, unless the scene has `wetness`.
    #[default]
    Fair,
    /// Rain, which also soaks the ground and closes the sky.
    Rain,
}

/// The sea, as a scene's `[sea]` table has it. Its lengths are in metres.
#[derive(Clone, Copy, Debug, Deserialize, Serialize, PartialEq)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Sea {
    /// Its height above the ground.
    pub level: f32,
    /// The waves' height, from trough to crest.
    pub swell: f32,
    /// From one crest to the next.
    pub wavelength: f32,
    /// About how far one can see through it.
    pub clarity: f32,
    /// In sRGB.
    pub colour: [u8; 3],
}

impl Sea {
    /// Each number's key, its value and its range.
    pub(crate) fn ranges(&self) -> [(&'static str, f32, RangeInclusive<f32>); 4] {
        [
            ("level", self.level, 0.0..=1000.0),
            ("wavelength", self.wavelength, 1.0..=500.0),
            ("swell", self.swell, 0.0..=self.wavelength / 8.0),
            ("clarity", self.clarity, 0.1..=1000.0),
        ]
    }
}

impl Default for Sea {
    fn default() -> Self {
        Self { level: 4.0, swell: 0.6, wavelength: 16.0, clarity: 14.0, colour: [10, 62, 82] }
    }
}

/// A time on the 24-hour clock, which parses from `0930` or `09:30`. It is noon by default.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TimeOfDay {
    hhmm: u32,
}

impl Default for TimeOfDay {
    fn default() -> Self {
        Self { hhmm: 1200 }
    }
}

impl TimeOfDay {
    /// The time so many minutes after a midnight.
    #[cfg(feature = "render")]
    pub fn from_minutes(minutes: u32) -> Self {
        Self { hhmm: minutes / 60 % 24 * 100 + minutes % 60 }
    }

    fn from_hhmm(hhmm: u32) -> Option<Self> {
        (hhmm / 100 < 24 && hhmm % 100 < 60).then_some(Self { hhmm })
    }

    /// The hours since midnight.
    #[cfg(feature = "render")]
    pub fn hours(self) -> f32 {
        (self.hhmm / 100) as f32 + (self.hhmm % 100) as f32 / 60.0
    }
}

impl FromStr for TimeOfDay {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let digits = match text.trim().split(':').collect::<Vec<_>>()[..] {
            // TOML's own times have seconds.
            [hour, minute] | [hour, minute, "00"] if minute.len() == 2 => format!("{hour}{minute}"),
            // `9` or `21` is more likely an hour than minutes past midnight, so neither is guessed at.
            [digits] if digits.len() >= 3 || digits == "0" => digits.to_owned(),
            _ => return Err(ALLOWED),
        };
        digits.parse().ok().and_then(Self::from_hhmm).ok_or(ALLOWED)
    }
}

impl<'de> Deserialize<'de> for TimeOfDay {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        from.deserialize_any(TimeVisitor)
    }
}

struct TimeVisitor;

impl Visitor<'_> for TimeVisitor {
    type Value = TimeOfDay;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(ALLOWED)
    }

    fn visit_i64<E: de::Error>(self, hhmm: i64) -> Result<TimeOfDay, E> {
        let time = u32::try_from(hhmm).ok().and_then(TimeOfDay::from_hhmm);
        time.ok_or_else(|| E::custom(format_args!("{hhmm} is not {ALLOWED}")))
    }

    fn visit_f64<E: de::Error>(self, number: f64) -> Result<TimeOfDay, E> {
        Err(E::custom(format_args!("{number} is not {ALLOWED}")))
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<TimeOfDay, E> {
        text.parse().map_err(|_| E::custom(format_args!("{text:?} is not {ALLOWED}")))
    }
}
