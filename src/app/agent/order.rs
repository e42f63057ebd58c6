//! The `order` request.

use serde::Deserialize;

use crate::crowd::{Crowd, March, Order};
use crate::error::bad_argument;
use crate::scene::point::Point;
use crate::{Error, Scene};

/// It has one of `crowd` and `figures`, and one of `to`, `attack`, `hold` and `stop`.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct OrderRequest {
    crowd: Option<String>,
    figures: Option<Vec<u32>>,
    to: Option<Point>,
    files: Option<usize>,
    spacing: Option<f32>,
    /// In degrees.
    yaw: Option<f32>,
    attack: Option<Victim>,
    #[serde(default)]
    hold: bool,
    #[serde(default)]
    stop: bool,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(untagged, expecting = "`attack` must be a crowd's name or a figure's id")]
enum Victim {
    Figure(u32),
    Crowd(String),
}

impl OrderRequest {
    /// Gives the order, and says how many figures have taken it.
    pub fn give(self, scene: &Scene, crowd: &mut Crowd) -> Result<usize, Error> {
        let order = self.order(scene)?;
        let mut ids = match (&self.crowd, self.figures) {
            (Some(name), None) => {
                let group = group(scene, name)?;
                crowd
                    .figures()
                    .filter(|figure| figure.group == group)
                    .map(|figure| figure.id)
                    .collect()
            }
            (None, Some(ids)) => ids,
            _ => return Err(bad_argument("an order needs one of `crowd` and `figures`")),
        };
        ids.sort_unstable();
        ids.dedup();
        ids.retain(|&id| crowd.figure(id).is_some());
        if ids.is_empty() {
            return Err(bad_argument("the crowd has none of the figures that the order is for"));
        }
        crowd.order(ids.iter().copied(), order)?;
        Ok(ids.len())
    }

    fn order(&self, scene: &Scene) -> Result<Order, Error> {
        if self.to.is_none()
            && (self.files.is_some() || self.spacing.is_some() || self.yaw.is_some())
        {
            return Err(bad_argument("`files`, `spacing` and `yaw` go with `to`"));
        }
        Ok(match (self.to, &self.attack, self.hold, self.stop) {
            (Some(to), None, false, false) => Order::Move(self.march(to)),
            (None, Some(Victim::Figure(id)), false, false) => Order::AttackFigure(*id),
            (None, Some(Victim::Crowd(name)), false, false) => {
                Order::AttackGroup(group(scene, name)?)
            }
            (None, None, true, false) => Order::Hold,
            (None, None, false, true) => Order::Stop,
            _ => {
                return Err(bad_argument(
                    "an order needs one of `to`, `attack`, `hold` and `stop`",
                ));
            }
        })
    }

    fn march(&self, to: Point) -> March {
        let mut march = March::to(to.at);
        if let Some(y) = to.y {
            march = march.on_floor(y);
        }
        if let Some(files) = self.files {
            march = march.files(files);
        }
        if let Some(spacing) = self.spacing {
            march = march.spacing(spacing);
        }
        if let Some(degrees) = self.yaw {
            march = march.yaw(degrees.to_radians());
        }
        march
    }
}

fn group(scene: &Scene, name: &str) -> Result<usize, Error> {
    scene.crowd(name).ok_or_else(|| bad_argument(format!("the scene has no crowd `{name}`")))
}
