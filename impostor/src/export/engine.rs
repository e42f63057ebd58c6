//! The engines that an atlas can be exported to, and the files that each needs.

use std::fmt;

/// An engine that an [`Exporter`](crate::Exporter) writes a project for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Engine {
    /// three.js, with its `WebGLRenderer`.
    Three,
    /// Bevy.
    Bevy,
    /// Godot 4, with any of its renderers.
    Godot,
}

/// A file that is the same in every export for an engine.
pub(super) struct Template {
    /// Its path from the export's folder.
    pub(super) name: &'static str,
    pub(super) text: &'static str,
}

macro_rules! template {
    ($engine:literal, $name:literal $(, $suffix:literal)?) => {
        Template {
            name: $name,
            text: include_str!(concat!("../../templates/", $engine, "/", $name $(, $suffix)?)),
        }
    };
}

const THREE: &[Template] = &[
    template!("three", "impostor/atlas.js"),
    template!("three", "impostor/crowd.js"),
    template!("three", "impostor/material.js"),
    template!("three", "impostor/shader.js"),
    template!("three", "demo.js"),
    template!("three", "index.html"),
    template!("three", "package.json"),
    template!("three", "README.md"),
];

const BEVY: &[Template] = &[
    template!("bevy", "src/impostor/atlas.rs"),
    template!("bevy", "src/impostor/impostor.wgsl"),
    template!("bevy", "src/impostor/material.rs"),
    template!("bevy", "src/impostor/mod.rs"),
    template!("bevy", "src/main.rs"),
    // Under its own name, Cargo would take the template's folder for a package.
    template!("bevy", "Cargo.toml", ".in"),
    template!("bevy", "README.md"),
];

const GODOT: &[Template] = &[
    template!("godot", "impostor/impostor.gdshader"),
    template!("godot", "impostor/impostor_atlas.gd"),
    template!("godot", "impostor/impostor_crowd.gd"),
    template!("godot", "demo.gd"),
    template!("godot", "demo.tscn"),
    template!("godot", "project.godot"),
    template!("godot", "README.md"),
];

impl Engine {
    /// Every engine.
    pub const ALL: &[Self] = &[Self::Three, Self::Bevy, Self::Godot];

    /// Its name, as `bake_impostor --for` takes it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Three => "three",
            Self::Bevy => "bevy",
            Self::Godot => "godot",
        }
    }

    /// The engine that has this [name](Engine::name).
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|engine| engine.name() == name)
    }

    pub(super) fn templates(self) -> &'static [Template] {
        match self {
            Self::Three => THREE,
            Self::Bevy => BEVY,
            Self::Godot => GODOT,
        }
    }

    /// The paths of the sidecar, and of the albedo, normal and mask pages.
    pub(super) fn atlas_files(self) -> [&'static str; 4] {
        match self {
            Self::Three | Self::Godot => {
                ["figure/atlas.json", "figure/albedo.png", "figure/normal.png", "figure/mask.png"]
            }
            Self::Bevy => [
                "assets/figure/atlas.json",
                "assets/figure/albedo.png",
                "assets/figure/normal.png",
                "assets/figure/mask.png",
            ],
        }
    }
}

impl fmt::Display for Engine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
