//! The built-in zombie as a figure, with the clips and the size that are asked for.

use ae3d_jobs::Pool;
use ae3d_zombie::{CLIPS, HEIGHT, SHIRTS, SKINS, TROUSERS};
use glam::Affine3A;

use super::{FRAMES_PER_SECOND, InPlaceClip, RagdollRig, find_clip, find_like};
use crate::parts::is_named;
use crate::{
    Bone, ClipRequest, DataError, Figure, FigureOptions, Material, Mesh, Palette, Part, Variety,
    Vertex,
};

const NAME: &str = "zombie";
/// What its three palettes colour.
const GARMENTS: [&str; 3] = ["skin", "trousers", "shirt"];

impl Figure {
    /// Generates the built-in zombie.
    ///
    /// Its clips are `walk`, `limp`, `run`, `idle`, `attack`, `stagger` and `get_up`. With none
    /// asked for it gets the first two. It is all one part, so there is nothing to hide. A tint colours its
    /// `shirt`, unless the options name its `skin` or its `trousers`.
    pub fn zombie(options: &FigureOptions, pool: &Pool) -> Result<Self, DataError> {
        options.check()?;
        let unmatched = options.unmatched(&model(), &[], &GARMENTS)?;
        let mut requests = options.clips.clone();
        if requests.is_empty() {
            requests.extend(["walk", "limp"].map(ClipRequest::named));
        }
        let names = CLIPS.map(|clip| clip.name);
        for extra in &options.extras {
            let found = find_like(&names, &extra.name);
            let is_new = requests.iter().all(|clip| find_clip(&names, &clip.name) != found);
            match found.filter(|_| extra.file.is_none()) {
                Some(index) if is_new => {
                    requests.push(ClipRequest { name: names[index].into(), ..extra.clone() })
                }
                _ => requests.extend(extra.file.is_some().then(|| extra.clone())),
            }
        }
        if options.idle && !requests.iter().any(|clip| clip.name.eq_ignore_ascii_case("idle")) {
            requests.push(ClipRequest::named("idle"));
        }
        let height = options.height.unwrap_or(HEIGHT);
        let facing = options.facing.unwrap_or(90.0);
        let scale = height / HEIGHT;
        let turn = (facing - 90.0).to_radians();
        let clips = requests.iter().map(|request| bake(request, scale, turn));
        let clips = clips.collect::<Result<_, _>>()?;

        let rising = bake(&ClipRequest::named("get_up"), scale, turn)?.frames;
        let bone = |ae3d_zombie::Bone { name, parent, origin }| Bone {
            name,
            parent,
            origin: origin * scale,
        };
        let ragdoll_rig =
            RagdollRig { bones: ae3d_zombie::bones().into_iter().map(bone).collect(), rising };
        Ok(Self {
            variety: Variety { choices: Vec::new(), palettes: palettes(&options.tinted) },
            unmatched,
            facing,
            ..Self::assemble(NAME, height, mesh(scale, pool), &[0], clips, ragdoll_rig, pool)
        })
    }
}

/// The palettes of its [`GARMENTS`], of which those that are named take a tint.
fn palettes(tinted: &[String]) -> [Palette; 3] {
    let outfits =
        [(&SKINS[..], [0.63, 1.15]), (&TROUSERS[..], [0.7, 1.1]), (&SHIRTS[..], [0.7, 1.1])];
    std::array::from_fn(|garment| {
        let (colours, shades) = outfits[garment];
        let takes_tint = match tinted {
            [] => GARMENTS[garment] == "shirt",
            named => named.iter().any(|pattern| is_named(pattern, GARMENTS[garment])),
        };
        Palette { colours: colours.to_vec(), shades, takes_tint }
    })
}

fn model() -> String {
    format!("the built-in {NAME}")
}

fn bake(request: &ClipRequest, scale: f32, turn: f32) -> Result<InPlaceClip, DataError> {
    if let Some(file) = &request.file {
        let value = format!("{}={}", request.name, file.display());
        let allowed = "a name alone, for the built-in zombie";
        return Err(DataError::BadOption { option: "clip", value, allowed });
    }
    let names = CLIPS.map(|clip| clip.name);
    let clip = match find_clip(&names, &request.name) {
        Some(index) => CLIPS[index],
        None => {
            let known = names.map(String::from).to_vec();
            return Err(DataError::UnknownClip {
                model: model(),
                name: request.name.clone(),
                known,
            });
        }
    };
    let loops = request.loops.unwrap_or(clip.loops);
    let steps = (clip.seconds * FRAMES_PER_SECOND).round() as usize;
    let frame = |step: usize| {
        let mut matrices = clip.skinning(step as f32 / steps as f32);
        for matrix in &mut matrices {
            matrix.translation *= scale;
            *matrix = Affine3A::from_rotation_y(turn) * *matrix;
        }
        matrices
    };
    let frames = (0..steps + usize::from(!loops)).map(frame).collect();
    Ok(InPlaceClip {
        name: clip.name.to_owned(),
        seconds: clip.seconds,
        stride: clip.stride * scale,
        loops,
        frames,
    })
}

fn mesh(scale: f32, pool: &Pool) -> Mesh {
    let (skin, indices) = ae3d_zombie::mesh(pool);
    let vertices = pool.map(skin.len(), |index| {
        let ae3d_zombie::Vertex { position, normal, colour, tint } = skin[index];
        let mut vertex = Vertex { colour, tint, ..Vertex::new(position * scale, normal) };
        vertex.bind(&mut ae3d_zombie::influences(position));
        vertex
    });
    let parts = vec![Part { name: "body".to_owned(), material: 0, indices }];
    Mesh { vertices, parts, materials: vec![Material::default()], textures: Vec::new() }
}
