//! A scene's nodes, as the patcher sees them.

use ae3d_data::Figure;
use ae3d_data::patch::{Key, Problem, Scope, Table, TypedDocument, typed};
use serde::de::DeserializeOwned;

use super::army::BattleNode;
use super::behaviour::{BUILT_IN, BehaviourNode};
use super::bodies::{CarNode, ExplosionNode, PropNode, RagdollsNode};
use super::check::{self, Checked};
use super::links;
use super::nodes::{Named, SceneNodes};

impl TypedDocument for SceneNodes {
    const VERSION: i64 = 1;
    const SINGLES: &[&str] = &["sky", "ground", "city", "street", "battle", "ragdolls", "sea"];
    const COLLECTIONS: &[&str] = &[
        "obstacles",
        "doors",
        "pavements",
        "scenery",
        "lights",
        "goals",
        "columns",
        "behaviours",
        "crowds",
        "sources",
        "cameras",
        "props",
        "cars",
        "explosions",
    ];

    fn set(&mut self, key: &Key, table: Option<&Table>) -> Checked {
        let node = UntypedNode { key, table };
        match key.steps()[0].as_str() {
            "sky" => self.sky = node.read(check::sky)?.unwrap_or_default(),
            "sea" => self.sea = node.read(check::sea)?,
            "ground" => self.ground = node.read(check::ground)?.unwrap_or_default(),
            "city" => self.city = node.read(check::city)?,
            "street" => self.street = node.read(check::street)?,
            "battle" => self.battle = node.read(BattleNode::check)?,
            "obstacles" => node.put(&mut self.obstacles, check::obstacle)?,
            "doors" => node.put(&mut self.doors, check::door)?,
            "pavements" => node.put(&mut self.pavements, check::pavement)?,
            "scenery" => node.put(&mut self.scenery, check::scenery)?,
            "lights" => node.put(&mut self.lights, check::light)?,
            "goals" => node.put(&mut self.goals, check::goal)?,
            "columns" => node.put(&mut self.columns, check::column)?,
            "behaviours" => node.put(&mut self.behaviours, BehaviourNode::check)?,
            "crowds" => node.put(&mut self.crowds, check::crowd)?,
            "sources" => node.put(&mut self.sources, check::source)?,
            "cameras" => node.put(&mut self.cameras, check::camera)?,
            "ragdolls" => self.ragdolls = node.read(RagdollsNode::check)?.unwrap_or_default(),
            "props" => node.put(&mut self.props, PropNode::check)?,
            "cars" => node.put(&mut self.cars, CarNode::check)?,
            "explosions" => node.put(&mut self.explosions, ExplosionNode::check)?,
            other => unreachable!("{other} is neither a single nor a collection"),
        }
        Ok(())
    }

    fn sort(&mut self, rank: &dyn Fn(&Key) -> usize) {
        fn sort<T>(collection: &str, nodes: &mut Named<T>, rank: &dyn Fn(&Key) -> usize) {
            nodes.sort_by_cached_key(|name, _| rank(&Key::of([collection, name])));
        }
        sort("obstacles", &mut self.obstacles, rank);
        sort("doors", &mut self.doors, rank);
        sort("pavements", &mut self.pavements, rank);
        sort("scenery", &mut self.scenery, rank);
        sort("lights", &mut self.lights, rank);
        sort("goals", &mut self.goals, rank);
        sort("columns", &mut self.columns, rank);
        sort("behaviours", &mut self.behaviours, rank);
        sort("crowds", &mut self.crowds, rank);
        sort("sources", &mut self.sources, rank);
        sort("cameras", &mut self.cameras, rank);
        sort("props", &mut self.props, rank);
        sort("cars", &mut self.cars, rank);
        sort("explosions", &mut self.explosions, rank);
    }

    fn check(&self, scope: Scope) -> Checked {
        links::check(self, scope)
    }

    fn path_in(key: &Key, text: &str) -> Option<usize> {
        if matches!(key.steps(), [crowds, _, clips, _] if crowds == "crowds" && clips == "clips") {
            return Some(text.find('=')? + 1);
        }
        match key.steps().last()?.as_str() {
            "figure" if Figure::built_in_name(text.as_ref()).is_some() => None,
            "figure" | "model" | "image" => Some(0),
            "clip" => Some(text.find('=')? + 1),
            _ => None,
        }
    }

    fn doubt(key: &Key, written: &str) -> Option<String> {
        match key.steps().last()?.as_str() {
            "count" | "spare" | "pool" | "lamps" => {
                let whole =
                    written.strip_suffix(".000").filter(|it| it.len() <= 3 && *it != "0")?;
                Some(format!(
                    "is {written}, which is {whole}; for thousands, write {whole}000 or {whole}_000"
                ))
            }
            "time" if key.steps()[0] == "sky" => {
                let hour =
                    written.parse::<f32>().ok().filter(|hour| (1.0..=24.0).contains(hour))?;
                let hhmm = hour % 24.0 * 100.0;
                let doubt =
                    format!("is {written}, which is 00:{hour:02}; for that hour, write {hhmm}");
                (hour.fract() == 0.0).then_some(doubt)
            }
            _ => None,
        }
    }

    fn built_in(node: &Key) -> Option<Table> {
        let mut all = BUILT_IN.iter();
        all.find(|(name, _)| *node == Key::of(["behaviours", name]))
            .map(|(_, (table, _))| table.clone())
    }
}

/// A node's table, or its removal.
struct UntypedNode<'a> {
    key: &'a Key,
    table: Option<&'a Table>,
}

impl UntypedNode<'_> {
    fn read<T: DeserializeOwned>(
        &self,
        check: fn(&T, &Key) -> Checked,
    ) -> Result<Option<T>, Problem> {
        let node = self.table.map(|table| typed::<T>(self.key, table)).transpose()?;
        node.iter().try_for_each(|node| check(node, self.key))?;
        Ok(node)
    }

    fn put<T: DeserializeOwned>(
        &self,
        all: &mut Named<T>,
        check: fn(&T, &Key) -> Checked,
    ) -> Checked {
        let name = &self.key.steps()[1];
        match self.read(check)? {
            Some(node) => all.insert(name.clone(), node),
            None => all.swap_remove(name),
        };
        Ok(())
    }
}
