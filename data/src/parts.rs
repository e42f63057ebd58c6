//! Choosing some of a mesh's parts by name.

use crate::text::fold;
use crate::{DataError, Mesh};

/// The parts of a model to keep. Names match in any letter case, and `*` stands for any text.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct PartFilter {
    /// Keeps only the parts of this name.
    pub only: Option<String>,
    /// Leaves out the parts of these names.
    pub hidden: Vec<String>,
}

impl PartFilter {
    /// Removes the other parts, which may leave none. Each name must be some part's.
    pub(crate) fn apply(&self, mesh: &mut Mesh, model: &str) -> Result<(), DataError> {
        for pattern in self.only.iter().chain(&self.hidden) {
            require_part(model, pattern, mesh.parts.iter().map(|part| part.name.as_str()))?;
        }
        self.remove_others(mesh);
        Ok(())
    }

    /// The same, whether or not the names fit.
    pub(crate) fn remove_others(&self, mesh: &mut Mesh) {
        mesh.parts.retain(|part| {
            let is_wanted = self.only.as_ref().is_none_or(|only| is_named(only, &part.name));
            let is_hidden = self.hidden.iter().any(|hidden| is_named(hidden, &part.name));
            is_wanted && !is_hidden && !part.indices.is_empty()
        });
        mesh.drop_unused();
    }
}

/// Checks that a pattern fits one of a model's names.
pub(crate) fn require_part<'a>(
    model: &str,
    pattern: &str,
    names: impl Iterator<Item = &'a str> + Clone,
) -> Result<(), DataError> {
    if names.clone().any(|name| is_named(pattern, name)) {
        return Ok(());
    }
    let mut known: Vec<String> = names.map(String::from).collect();
    known.sort();
    known.dedup();
    Err(DataError::UnknownPart { model: model.to_owned(), name: pattern.to_owned(), known })
}

/// Whether `name` fits a pattern, in any letter case.
pub(crate) fn is_named(pattern: &str, name: &str) -> bool {
    matches(&fold(pattern), &fold(name))
}

/// Whether `name` fits a pattern in which `*` stands for any text.
fn matches(pattern: &str, name: &str) -> bool {
    let Some((head, rest)) = pattern.split_once('*') else { return pattern == name };
    let (middle, tail) = rest.rsplit_once('*').unwrap_or(("", rest));
    let between = name.strip_prefix(head).and_then(|name| name.strip_suffix(tail));
    between
        .and_then(|text| {
            middle.split('*').try_fold(text, |text, piece| Some(text.split_once(piece)?.1))
        })
        .is_some()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_star_stands_for_any_text() {
        assert!(matches("*shield", "round_shield") && matches("1h*sword*", "1h_sword_offhand"));
        assert!(!matches("shield", "round_shield") && !matches("ab*ba", "aba"));
    }
}
