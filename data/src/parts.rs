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
        let names = |pattern: &String, name: &str| matches(&fold(pattern), &fold(name));
        for pattern in self.only.iter().chain(&self.hidden) {
            if !mesh.parts.iter().any(|part| names(pattern, &part.name)) {
                let mut known: Vec<_> = mesh.parts.iter().map(|part| part.name.clone()).collect();
                known.sort();
                known.dedup();
                let model = model.to_owned();
                return Err(DataError::UnknownPart { model, name: pattern.clone(), known });
            }
        }

        mesh.parts.retain(|part| {
            let is_wanted = self.only.as_ref().is_none_or(|only| names(only, &part.name));
            let is_hidden = self.hidden.iter().any(|hidden| names(hidden, &part.name));
            is_wanted && !is_hidden && !part.indices.is_empty()
        });
        mesh.drop_unused();
        Ok(())
    }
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
