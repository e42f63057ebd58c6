//! The generated figures, with the clips and the size that are asked for.

use std::f32::consts::PI;
use std::path::Path;

use ae3d_figures::{Animation, DESIGNS, Design, HEIGHT, OptionalPart, SkinnedMesh, WardrobeChoice};
use ae3d_jobs::Pool;
use glam::{Affine3A, Vec3};

use super::names::find_deaths;
use super::{FRAMES_PER_SECOND, InPlaceClip, RagdollRig, find_clip, find_like};
use crate::parts::is_named;
use crate::{
    Bone, ClipRequest, DataError, Figure, FigureOptions, Material, Mesh, Palette, Part, Variety,
    Vertex, Wear,
};

/// The frames in which an arrow turns from straight down to straight up.
const PITCHES: u32 = 37;

impl Figure {
    /// The lists for [`FigureOptions::one_of`] with which a crowd of some built-in figure dresses, unless it has its own.
    pub fn wardrobe(name: &str) -> Vec<Vec<&'static str>> {
        let choices = design_named(name).into_iter().flat_map(|it| it.wardrobe);
        let list = |choice: &WardrobeChoice| {
            let names = choice.parts.iter().map(|part| part.name);
            names.chain(std::iter::repeat_n("", choice.blanks)).collect()
        };
        choices.map(list).collect()
    }

    /// Generates the built-in zombie.
    ///
    /// Its clips are `walk`, `limp`, `shamble`, `stalk`, `run`, `idle`, `attack`, `swipe`, `pound`, `clutch`, `stagger`,
    /// `get_up`, `death` and `death_forwards`. With none asked for it gets the first two, or all four walks if it wears any of its
    /// [wardrobe](Self::wardrobe). It wears only the parts that `one_of` names. A tint colours its `shirt`, unless the
    /// options name its `skin` or its `trousers`.
    pub fn zombie(options: &FigureOptions, pool: &Pool) -> Result<Self, DataError> {
        Self::built_in("zombie", options, pool)
    }

    /// Generates the `zombie`, `spearman`, `swordsman`, `archer` or `giant`.
    ///
    /// The soldiers have the zombie's clips but for its other walks, its other attacks and `stagger`. A tint colours their `livery`, unless the
    /// options name their `skin` or their `gear`.
    pub fn built_in(name: &str, options: &FigureOptions, pool: &Pool) -> Result<Self, DataError> {
        let Some(design) = design_named(name) else {
            let allowed = "zombie, spearman, swordsman, archer or giant";
            return Err(DataError::BadOption { option: "figure", value: name.into(), allowed });
        };
        options.check()?;
        let model = format!("the built-in {name}");
        let parts =
            Vec::from_iter(design.wardrobe.iter().flat_map(|it| it.parts).map(|it| it.name));
        let unmatched =
            options.unmatched(&model, &parts, &design.outfit.map(|garment| garment.name))?;

        let height = options.height.unwrap_or(design.height);
        let facing = options.facing.unwrap_or(90.0);
        let baker = ClipBaker {
            model,
            clips: design.clips(),
            scale: height / HEIGHT,
            turn: (facing - 90.0).to_radians(),
        };
        let clips = baker
            .requests(design, options)
            .iter()
            .map(|it| baker.bake(it))
            .collect::<Result<_, _>>()?;
        let rising = baker.bake(&ClipRequest::named("get_up"))?.frames;

        let scale = baker.scale;
        let bone = |ae3d_figures::Bone { name, parent, origin }| Bone {
            name,
            parent,
            origin: origin * scale,
        };
        let ragdoll_rig =
            RagdollRig { bones: design.bones().into_iter().map(bone).collect(), rising };
        let mut mesh = dressed(design, options, scale, pool);
        let (variety, layers) = Variety::of(&mut mesh, &options.choices, &[])?;
        Ok(Self {
            variety: Variety { palettes: palettes(design, &options.tinted), ..variety },
            unmatched,
            facing,
            ..Self::assemble(name, height, mesh, &layers, clips, ragdoll_rig, pool)
        })
    }

    /// The built-in figure that a path names, if it is just that name.
    #[doc(hidden)]
    pub fn built_in_name(path: &Path) -> Option<&'static str> {
        DESIGNS.iter().map(|design| design.name).find(|name| path.as_os_str() == *name)
    }

    /// The clips that a built-in figure may play in place of one.
    #[doc(hidden)]
    pub fn variations(name: &str, clip: &str) -> &'static [&'static str] {
        let variations = design_named(name).map_or(&[][..], |design| design.variations);
        variations.iter().find(|it| it.of == clip).map_or(&[], |it| it.clips)
    }

    /// The marks on a built-in figure, unless its crowd has its own.
    #[doc(hidden)]
    pub fn built_in_wear(name: &str) -> Option<Wear> {
        design_named(name).map(|design| Wear { grime: 1.0, blood: design.blood })
    }

    /// The radius of a built-in figure's body, over its height.
    #[doc(hidden)]
    pub fn built_in_girth(name: &str) -> Option<f32> {
        design_named(name).map(|design| design.radius / design.height)
    }

    /// An arrow, whose one clip pitches it about its tip from straight down to straight up.
    #[doc(hidden)]
    pub fn arrow(pool: &Pool) -> Self {
        let name = String::from("arrow");
        let frame =
            |step| vec![Affine3A::from_rotation_x(PI * (0.5 - step as f32 / (PITCHES - 1) as f32))];
        let frames = (0..PITCHES).map(frame).collect();
        let clip = InPlaceClip {
            name: name.clone(),
            seconds: 1.0,
            stride: 0.0,
            heading: 0.0,
            loops: false,
            frames,
        };
        let bones = vec![Bone { name: name.clone(), parent: None, origin: Vec3::ZERO }];
        let mut mesh = Mesh::default();
        add_surface(&mut mesh, "body", ae3d_figures::arrow(), 1.0);
        let length = mesh.vertices.iter().map(|vertex| -vertex.position.z).fold(0.0, f32::max);
        Self::assemble(
            &name,
            length,
            mesh,
            &[0],
            vec![clip],
            RagdollRig { bones, rising: Vec::new() },
            pool,
        )
    }
}

fn design_named(name: &str) -> Option<&'static Design> {
    DESIGNS.iter().find(|design| design.name == name)
}

/// A design's body, and those of its optional parts that the options choose among and do not hide.
fn dressed(design: &Design, options: &FigureOptions, scale: f32, pool: &Pool) -> Mesh {
    let mut dressed = Mesh::default();
    add_surface(&mut dressed, "body", design.mesh(pool), scale);
    let is_chosen =
        |part: &&OptionalPart| options.choices.iter().flatten().any(|it| is_named(it, part.name));
    for choice in design.wardrobe {
        let mut worn = Vec::from_iter(choice.parts.iter().filter(is_chosen));
        if worn.is_empty() && choice.blanks == 0 {
            worn.push(&choice.parts[0]);
        }
        worn.retain(|part| !options.hidden.iter().any(|it| is_named(it, part.name)));
        for part in worn {
            let mut surface = SkinnedMesh::default();
            (part.add)(&mut surface);
            add_surface(&mut dressed, part.name, surface, scale);
        }
    }
    dressed
}

/// The palettes of an outfit. Those that are named take a tint, or with none the last.
fn palettes(design: &Design, tinted: &[String]) -> [Palette; 3] {
    design.outfit.map(|garment| {
        let takes_tint = match tinted {
            [] => garment.name == design.outfit[2].name,
            named => named.iter().any(|pattern| is_named(pattern, garment.name)),
        };
        Palette { colours: garment.colours.to_vec(), shades: garment.shades, takes_tint }
    })
}

/// A design's clips, at some size and turn.
struct ClipBaker {
    /// What errors call it.
    model: String,
    clips: Vec<Animation>,
    scale: f32,
    turn: f32,
}

impl ClipBaker {
    fn names(&self) -> Vec<&'static str> {
        self.clips.iter().map(|clip| clip.name).collect()
    }

    fn requests(&self, design: &Design, options: &FigureOptions) -> Vec<ClipRequest> {
        let names = self.names();
        let mut requests = options.clips.clone();
        if requests.is_empty() {
            requests.extend(design.walks.iter().copied().map(ClipRequest::named));
        }
        let idle = options.idle.then_some("idle");
        let deaths =
            find_deaths(&names).into_iter().filter(|_| options.deaths).map(|index| names[index]);
        let is_varied = options.clips.is_empty() && !options.choices.is_empty();
        let is_asked =
            |clip: &str| requests.iter().chain(&options.extras).any(|it| it.name == clip);
        let varied = design.variations.iter().filter(|it| is_varied && is_asked(it.of));
        let further = varied.flat_map(|it| it.clips).copied();
        let last: Vec<ClipRequest> =
            idle.into_iter().chain(deaths).chain(further).map(ClipRequest::named).collect();

        for extra in options.extras.iter().chain(&last) {
            let found = find_like(&names, &extra.name);
            let is_new = requests.iter().all(|clip| find_clip(&names, &clip.name) != found);
            match found.filter(|_| extra.file.is_none()) {
                Some(index) if is_new => {
                    requests.push(ClipRequest { name: names[index].into(), ..extra.clone() })
                }
                _ => requests.extend(extra.file.is_some().then(|| extra.clone())),
            }
        }
        requests
    }

    fn bake(&self, request: &ClipRequest) -> Result<InPlaceClip, DataError> {
        if let Some(file) = &request.file {
            let value = format!("{}={}", request.name, file.display());
            let allowed = "a name alone, for the built-in zombie and soldiers";
            return Err(DataError::BadOption { option: "clip", value, allowed });
        }
        let Some(clip) = find_clip(&self.names(), &request.name).map(|index| &self.clips[index])
        else {
            let known = self.names().into_iter().map(String::from).collect();
            return Err(DataError::UnknownClip {
                model: self.model.clone(),
                name: request.name.clone(),
                known,
            });
        };

        let loops = request.loops.unwrap_or(clip.loops);
        let steps = (clip.seconds * FRAMES_PER_SECOND).round() as usize;
        let frame = |step: usize| {
            let mut matrices = (clip.skinning)(step as f32 / steps as f32);
            for matrix in &mut matrices {
                matrix.translation *= self.scale;
                *matrix = Affine3A::from_rotation_y(self.turn) * *matrix;
            }
            matrices
        };
        Ok(InPlaceClip {
            name: clip.name.to_owned(),
            seconds: clip.seconds,
            stride: clip.stride * self.scale,
            heading: 0.0,
            loops,
            frames: (0..steps + usize::from(!loops)).map(frame).collect(),
        })
    }
}

/// Adds a part for each of its finishes, whose materials are in their order.
fn add_surface(mesh: &mut Mesh, name: &str, surface: SkinnedMesh, scale: f32) {
    let first = mesh.vertices.len() as u32;
    for (vertex, mut influences) in surface.vertices.into_iter().zip(surface.influences) {
        let ae3d_figures::Vertex { position, normal, colour, tint } = vertex;
        let mut vertex = Vertex { colour, tint, ..Vertex::new(position * scale, normal) };
        vertex.bind(&mut influences);
        mesh.vertices.push(vertex);
    }

    let steel = Material { metallic: 0.7, roughness: 0.42, ..Material::default() };
    let flame = Material { emission: [9.0; 3], ..Material::default() };
    let materials = [Material::default(), steel, flame];
    for (material, indices) in surface.triangles.iter().enumerate().filter(|it| !it.1.is_empty()) {
        if mesh.materials.len() <= material {
            mesh.materials = materials[..=material].to_vec();
        }
        let indices = indices.iter().map(|index| first + index).collect();
        mesh.parts.push(Part { name: name.to_owned(), material: material as u32, indices });
    }
}
