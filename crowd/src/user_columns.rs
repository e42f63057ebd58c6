//! The user's own columns.

use crate::table_image::{Revision, TableWriter};

/// The user's columns, by id.
#[derive(Debug)]
pub(crate) struct UserColumns {
    columns: Vec<Vec<f32>>,
    revisions: Vec<Revision>,
}

impl UserColumns {
    pub fn new(columns: Vec<Vec<f32>>) -> Self {
        Self { revisions: columns.iter().map(|_| Revision::default()).collect(), columns }
    }

    pub fn all(&self) -> &[Vec<f32>] {
        &self.columns
    }

    pub fn column_mut(&mut self, column: usize) -> &mut Vec<f32> {
        self.revisions[column].advance();
        &mut self.columns[column]
    }

    /// The address of a device's copy of a column.
    pub fn table(&self, column: usize, tables: &mut TableWriter) -> u32 {
        tables.follow(self.revisions[column], "values", &self.columns[column])
    }
}
