//! Documents of named nodes, and the patches that change them.
//!
//! A [`Document`] has two layers: its nodes as typed values, and an index of their untyped tables by name.
//! A patch is merged into the tables of the nodes that it touches, and only those are typed again. One that
//! then fails its checks is left as it was, so a bad patch costs no more than its own bad nodes.

mod file;
mod key;
mod merge;
mod normalise;
mod schema;
mod typed;

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

pub use toml::{Table, Value};

pub use self::file::{Diagnostic, TomlFile};
pub use self::key::{Key, Problem};
use self::merge::{merge, take_removal};
pub use self::schema::{Change, Scope, TypedDocument};
pub use self::typed::{nearest, typed};
use crate::input::{InputLog, absolute, find_file};

/// Looking for a misspelt node reads every name, so only the first faults get that help.
const MOST_HINTS: usize = 100;

/// A checked document, and the patches that it has taken so far.
#[derive(Clone, Debug)]
pub struct Document<S> {
    typed: S,
    tables: HashMap<Key, RankedTable>,
    next_rank: usize,
    /// What its paths are relative to.
    folder: PathBuf,
    /// For each key that a patch has set or removed, the last to do so.
    setters: BTreeMap<Key, String>,
}

/// A node's table, and its place in the order in which the nodes were first written.
#[derive(Clone, Debug)]
struct RankedTable {
    rank: usize,
    table: Table,
}

/// The edit that a patch makes to one node.
struct NodeEdit {
    node: Key,
    /// None removes the node.
    table: Option<Table>,
    /// The keys that it sets or removes.
    keys: Vec<Key>,
}

/// The diagnostics from applying some patches.
#[derive(Debug, Default)]
pub struct PatchDiagnostics {
    /// All that there is to say of them, in order.
    pub warnings: Vec<Diagnostic>,
    /// Those of the warnings that say what was left out.
    pub rejections: Vec<Diagnostic>,
}

impl PatchDiagnostics {
    fn reject(&mut self, diagnostic: Diagnostic) {
        self.warnings.push(diagnostic.clone());
        self.rejections.push(diagnostic);
    }

    fn reject_node(&mut self, patch: &TomlFile, node: &Key, problem: &Problem) {
        let mut diagnostic = patch.diagnose(problem);
        diagnostic.line =
            patch.line_of(if problem.key.starts_with(node) { &problem.key } else { node });
        diagnostic.problem += &format!("; the change to {node} is left out");
        self.reject(diagnostic);
    }
}

impl<S: TypedDocument> Document<S> {
    /// Any fault in the file is an error.
    pub fn new(file: &TomlFile) -> Result<Self, Diagnostic> {
        let mut document = Self {
            typed: S::default(),
            tables: HashMap::new(),
            next_rank: 0,
            folder: file.folder().to_owned(),
            setters: BTreeMap::new(),
        };
        document.read(file).map_err(|problem| file.diagnose(&problem))?;
        Ok(document)
    }

    fn read(&mut self, file: &TomlFile) -> Result<(), Problem> {
        file.check_version(S::VERSION, true)?;
        for node in file.nodes::<S>() {
            let (node, mut table) = node?;
            map_paths::<S>(&node, &mut table, &mut |_, path| Ok(self.relative(path)))?;
            self.typed.set(&node, Some(&table))?;
            self.store(node, table);
        }
        self.typed.check(Scope::Whole)
    }

    /// Its typed nodes.
    pub fn nodes(&self) -> &S {
        &self.typed
    }

    /// What its paths are relative to.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// All of it, as a document that has no need of the patches. `rename` is given each path in turn.
    pub fn to_table(&self, rename: impl Fn(&Path) -> PathBuf) -> Table {
        let mut nodes: Vec<_> = self.tables.iter().collect();
        nodes.sort_unstable_by_key(|(_, ranked)| ranked.rank);

        let mut all = Table::from_iter([("version".to_owned(), S::VERSION.into())]);
        for (node, RankedTable { table, .. }) in nodes {
            let mut table = table.clone();
            map_paths::<S>(node, &mut table, &mut |_, path| Ok(rename(path)))
                .expect("renaming succeeds");
            let (name, parent) = match node.steps() {
                [collection, name] => {
                    let parent = all.entry(collection).or_insert_with(|| Table::new().into());
                    (name, parent.as_table_mut().expect("a collection is a table"))
                }
                single => (&single[0], &mut all),
            };
            parent.insert(name.clone(), table.into());
        }
        all
    }

    /// Applies all that it can of each patch in turn. `log` gains the files that they name.
    pub fn patch(
        &mut self,
        patches: impl IntoIterator<Item = Result<TomlFile, Diagnostic>>,
        log: &InputLog,
    ) -> PatchDiagnostics {
        let mut outcome = PatchDiagnostics::default();
        for patch in patches {
            match patch {
                Ok(patch) => self.apply(&patch, log, &mut outcome),
                Err(mut diagnostic) => {
                    diagnostic.problem += "; the whole patch is left out";
                    outcome.reject(diagnostic);
                }
            }
        }
        self.typed.sort(&|node| self.tables[node].rank);
        outcome
    }

    fn apply(&mut self, patch: &TomlFile, log: &InputLog, outcome: &mut PatchDiagnostics) {
        if let Err(problem) = patch.check_version(S::VERSION, false) {
            return outcome.reject(patch.diagnose(&problem));
        }
        outcome.warnings.extend(patch.doubts());

        // Each node is typed alone, and takes its place in the typed layer at once.
        let mut edits = Vec::new();
        let mut changes = Vec::new();
        for node in patch.nodes::<S>() {
            let (node, table) = match node {
                Ok(node) => node,
                Err(problem) => {
                    outcome.reject(patch.diagnose(&problem));
                    continue;
                }
            };
            let edit = self.edit(&node, table, patch.folder(), log);
            match edit.and_then(|edit| self.typed.set(&node, edit.table.as_ref()).map(|()| edit)) {
                Ok(edit) => {
                    let is_new = !self.tables.contains_key(&node) && S::built_in(&node).is_none();
                    edits.push(edit);
                    changes.push(Change { node, is_new });
                }
                Err(mut problem) => {
                    if outcome.rejections.len() < MOST_HINTS {
                        self.add_hint(&node, &mut problem);
                    }
                    outcome.reject_node(patch, &node, &problem);
                }
            }
        }

        // Nodes may only make sense together, so all are checked at once. Leaving one out may leave another
        // dangling in its turn. With none left the document is as it was, which is sound.
        while let Err(problem) = self.typed.check(Scope::Changed(&changes)) {
            let mut suspects = problem.suspects.iter().chain([&problem.key]);
            let culprit =
                suspects.find_map(|key| edits.iter().position(|it| key.starts_with(&it.node)));
            let Change { node, .. } = changes.remove(culprit.unwrap_or(0));
            edits.remove(culprit.unwrap_or(0));
            let before = self.tables.get(&node).map(|ranked| &ranked.table);
            self.typed.set(&node, before).expect("the node was sound before the patch");
            outcome.reject_node(patch, &node, &problem);
        }

        for NodeEdit { node, table, keys } in edits {
            outcome.warnings.extend(keys.into_iter().filter_map(|key| self.claim(key, patch)));
            match table {
                Some(table) => self.store(node, table),
                None => _ = self.tables.remove(&node),
            }
        }
    }

    fn store(&mut self, node: Key, table: Table) {
        let rank = self.tables.get(&node).map_or(self.next_rank, |earlier| earlier.rank);
        self.tables.insert(node, RankedTable { rank, table });
        self.next_rank += 1;
    }

    /// `folder` holds the patch. The files that it names must be there.
    fn edit(
        &self,
        node: &Key,
        mut changes: Table,
        folder: &Path,
        log: &InputLog,
    ) -> Result<NodeEdit, Problem> {
        let before = self.tables.get(node).map(|ranked| ranked.table.clone());
        if take_removal(node, &mut changes)? {
            node.require(before.is_some(), "is not there to remove")?;
            return Ok(NodeEdit { node: node.clone(), table: None, keys: vec![node.clone()] });
        }
        map_paths::<S>(node, &mut changes, &mut |key, path| {
            let path = folder.join(path);
            log.note_file(&path);
            if !find_file(&path).is_file() {
                return Err(key.problem(format!("names {}, which is not a file", path.display())));
            }
            Ok(self.relative(&absolute(&path)))
        })?;

        let mut table = before.or_else(|| S::built_in(node)).unwrap_or_default();
        let mut keys = Vec::new();
        merge(node, &mut table, changes, &mut keys)?;
        Ok(NodeEdit { node: node.clone(), table: Some(table), keys })
    }

    /// A faulty node that is new may be an old one misspelt.
    fn add_hint(&self, node: &Key, problem: &mut Problem) {
        let [collection, name] = node.steps() else { return };
        if self.tables.contains_key(node) {
            return;
        }
        let siblings = self.tables.keys().filter(|other| other.steps()[0] == *collection);
        let mut names: Vec<&str> = siblings.map(|other| other.steps()[1].as_str()).collect();
        names.sort_unstable();
        if let Some(near) = nearest(name, names) {
            problem.text += &format!(" (the nearest that there is, is `{near}`)");
        }
    }

    /// Notes that a patch has set a key, and reports an earlier one that set it too.
    fn claim(&mut self, key: Key, patch: &TomlFile) -> Option<Diagnostic> {
        let under = self.setters.range(&key..).take_while(|(other, _)| other.starts_with(&key));
        let under: Vec<Key> = under.map(|(other, _)| other.clone()).collect();
        let mut earlier = None;
        for other in under {
            earlier = self.setters.remove(&other);
        }
        let problem =
            earlier.map(|it| key.problem(format!("was also set by {it}, and the later one wins")));

        let place = format!("{}, line {}", patch.name(), patch.line_of(&key).unwrap_or(1));
        self.setters.insert(key, place);
        problem.map(|problem| patch.diagnose(&problem))
    }

    /// A path from the document's folder, if it is in there.
    fn relative(&self, path: &Path) -> PathBuf {
        let folder = absolute(&Path::new(".").join(&self.folder));
        path.strip_prefix(folder).unwrap_or(path).to_owned()
    }
}

/// Replaces each path in a node's table. They are given, and written back, with forward slashes.
fn map_paths<S: TypedDocument>(
    at: &Key,
    table: &mut Table,
    map: &mut dyn FnMut(&Key, &Path) -> Result<PathBuf, Problem>,
) -> Result<(), Problem> {
    table.iter_mut().try_for_each(|(name, value)| map_value::<S>(&at.join(name), value, map))
}

/// The items of a list go by the list's key.
fn map_value<S: TypedDocument>(
    key: &Key,
    value: &mut Value,
    map: &mut dyn FnMut(&Key, &Path) -> Result<PathBuf, Problem>,
) -> Result<(), Problem> {
    match value {
        Value::Table(inner) => map_paths::<S>(key, inner, map)?,
        Value::Array(items) => {
            for item in items.iter_mut().filter(|item| item.is_str()) {
                map_value::<S>(key, item, map)?;
            }
        }
        Value::String(text) => {
            if let Some(start) = S::path_in(key, text) {
                let path = map(key, text[start..].replace('\\', "/").as_ref())?;
                text.replace_range(start.., &path.to_string_lossy().replace('\\', "/"));
            }
        }
        _ => {}
    }
    Ok(())
}
