//! What a client may ask, and the form of the perf lines in an answer.

use ae3d_perf::PerfLine;
use serde::Deserialize;
use serde_json::{Map, Value};

use super::order::OrderRequest;

/// The variants with no fields have braces so that an unknown field is refused in them too.
#[derive(Clone, Debug, Deserialize)]
#[serde(tag = "op", rename_all = "lowercase", deny_unknown_fields)]
pub(crate) enum AgentRequest {
    #[serde(rename = "frame.stats")]
    Stats {},
    #[serde(rename = "timeline.save")]
    SaveTimeline {},
    Pause {},
    Resume {},
    Step {
        ticks: Option<u32>,
    },
    #[serde(rename = "camera.get")]
    GetCamera {},
    #[serde(rename = "camera.set")]
    SetCamera {
        eye: [f32; 3],
        target: [f32; 3],
    },
    Strike {
        figure: u32,
        velocity: [f32; 3],
        fatal: Option<bool>,
    },
    Shoot {
        pixel: [f32; 2],
        speed: f32,
    },
    Explode {
        at: [f32; 3],
        radius: Option<f32>,
        speed: Option<f32>,
    },
    Order(OrderRequest),
    Quit {},
}

/// An object for each line, by the last word of its heading. A hash stays text, since JSON's numbers would round it.
pub(crate) fn as_json(lines: &[PerfLine]) -> Map<String, Value> {
    let value = |key: &str, text: &str| {
        serde_json::from_str(text).ok().filter(|_| key != "hash").unwrap_or(Value::from(text))
    };
    let object = |line: &PerfLine| {
        let pairs = line.pairs().map(|(key, text)| (key.to_owned(), value(key, text)));
        (
            line.heading().rsplit(' ').next().unwrap_or_default().to_owned(),
            Value::Object(pairs.collect()),
        )
    };
    lines.iter().map(object).collect()
}
