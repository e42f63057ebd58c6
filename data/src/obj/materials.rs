//! The materials of an OBJ: from the files that it names to those of its mesh.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use encoding_rs::Encoding;
use image::RgbaImage;
use indexmap::IndexMap;

use super::mtl::{MtlFile, MtlMap, MtlMaterial, library_names};
use crate::import::{ChannelPacker, ImportContext};
use crate::material::FLIP_V;
use crate::text::{Text, fold};
use crate::{Fault, Material, Mesh, TextureMap, Wrap};

/// The albedo of a surface that is given none.
const GREY: [f32; 3] = [0.8; 3];

/// The materials that an OBJ's `mtllib` lines have defined.
pub(super) struct MaterialLibrary<'a> {
    obj: &'a Path,
    obj_encoding: &'static Encoding,
    files_read: HashSet<String>,
    definitions: IndexMap<String, MaterialDefinition>,
    /// The index of the definition that another spelling means, or none if several do.
    spellings: HashMap<NameSpelling, Option<usize>>,
    /// The material of faces that name none that is defined.
    plain: MaterialDefinition,
    textures: HashMap<String, Option<u32>>,
    packer: ChannelPacker<'a>,
    /// Whether a file could not be read, which explains any material that is missing.
    is_incomplete: bool,
}

/// A material that an MTL file defines.
#[derive(Default)]
struct MaterialDefinition {
    material: MtlMaterial,
    /// The folder of its MTL, from the OBJ's.
    folder: String,
    /// Its index in the mesh, once a face has used it.
    index: Option<u32>,
}

/// A way in which a name in an OBJ can be the same as one in an MTL, although their text differs.
#[derive(PartialEq, Eq, Hash)]
enum NameSpelling {
    Folded(String),
    /// The two files' encodings are found apart, each from a few names.
    Encoded(Vec<u8>),
}

fn spellings(name: &str, encoding: &'static Encoding) -> [NameSpelling; 2] {
    let words: Vec<&str> = name.split_whitespace().collect();
    [
        NameSpelling::Encoded(encoding.encode(name).0.into()),
        NameSpelling::Folded(fold(&words.join(" "))),
    ]
}

impl<'a> MaterialLibrary<'a> {
    pub fn new(obj: &'a Path, obj_encoding: &'static Encoding) -> Self {
        Self {
            obj,
            obj_encoding,
            files_read: HashSet::new(),
            definitions: IndexMap::new(),
            spellings: HashMap::new(),
            plain: MaterialDefinition::default(),
            textures: HashMap::new(),
            packer: ChannelPacker::new(obj),
            is_incomplete: false,
        }
    }

    /// Reads the files of an `mtllib` line.
    pub fn read(&mut self, line: &str, import: &mut ImportContext) {
        for name in library_names(line) {
            if self.files_read.insert(name.to_owned())
                && let Err(fault) = self.read_file(name, import)
            {
                self.is_incomplete = true;
                import.warn(
                    self.obj,
                    format_args!("the materials of \"{name}\" are left out: {fault}"),
                );
            }
        }
    }

    fn read_file(&mut self, name: &str, import: &mut ImportContext) -> Result<(), Fault> {
        let resource = import.read_companion(self.obj, name)?;
        let text = Text::decode(&resource.bytes)?;
        let file = MtlFile::parse(text.as_str());
        if file.materials.is_empty() && file.has_statements {
            return Err(Fault::unsupported("it has no `newmtl` line", "name an MTL file"));
        }
        // Blender writes nothing but comments for a model with no materials. Any file could look like that.
        import.accept(&resource, if file.materials.is_empty() { 0 } else { resource.bytes.len() });

        let folder = name.rfind(['/', '\\']).map_or("", |end| &name[..=end]);
        for warning in &file.warnings {
            import.warn(self.obj, format_args!("\"{name}\": {warning}"));
        }
        for map in &file.map_files {
            import.mention(self.obj, &beside(folder, map));
        }
        for material in file.materials {
            let name = material.name.clone();
            let spellings = spellings(&name, text.encoding());
            let definition =
                MaterialDefinition { material, folder: folder.to_owned(), index: None };
            let (index, _) = self.definitions.insert_full(name, definition);
            for spelling in spellings {
                let meant = self.spellings.entry(spelling).or_insert(Some(index));
                meant.take_if(|earlier| *earlier != index);
            }
        }
        Ok(())
    }

    fn find(&self, name: &str) -> Option<usize> {
        self.definitions.get_index_of(name).or_else(|| {
            let spellings = spellings(name, self.obj_encoding);
            spellings.iter().find_map(|spelling| *self.spellings.get(spelling)?)
        })
    }

    /// The mesh's index for a material.
    pub fn material(
        &mut self,
        name: &str,
        mesh: &mut Mesh,
        import: &mut ImportContext,
    ) -> Result<u32, Fault> {
        let found = self.find(name);
        if found.is_none() && !name.is_empty() && !self.is_incomplete {
            import.warn(self.obj, format_args!("material \"{name}\" is not defined, and is grey"));
        }
        let definition = found.map_or(&mut self.plain, |index| &mut self.definitions[index]);
        let source = &definition.material;
        if let Some(index) = definition.index {
            return Ok(index);
        }

        let mut load = |map: &Option<MtlMap>| {
            let Some(map) = map else { return Ok(None) };
            let name = beside(&definition.folder, &map.file);
            if !self.textures.contains_key(&name) {
                let resource = import.read_companion(self.obj, &name);
                self.textures
                    .insert(name.clone(), import.texture(self.obj, &name, resource, mesh)?);
            }
            Ok::<_, Fault>(self.textures[&name].map(|image| TextureMap {
                transform: FLIP_V * map.transform * FLIP_V,
                wrap: [if map.clamps { Wrap::Clamp } else { Wrap::Repeat }; 2],
                ..TextureMap::new(image)
            }))
        };
        let mut material = convert(source, load(&source.diffuse_map)?, load(&source.emission_map)?);
        let (normals, bumps) = (load(&source.normal_map)?, load(&source.bump_map)?);
        let finish = [load(&source.roughness_map)?, load(&source.metallic_map)?];
        let albedo = material.texture.filter(|_| source.opacity_map.is_some());
        if let Some(opacity) = load(&source.opacity_map)?.or(albedo) {
            self.packer.cut_out(&mut material, opacity, mesh, import)?;
        }
        self.packer.set_finish(&mut material, finish, mesh, import)?;
        let holds_normals = |map: &TextureMap| is_normal_map(&mesh.textures[map.image as usize]);
        material.normal_texture = normals.or(bumps.filter(holds_normals));
        let leaning = source.normal_map.as_ref().or(source.bump_map.as_ref());
        material.normal_scale = leaning.map_or(1.0, |map| map.strength);
        if bumps.is_some() && material.normal_texture.is_none() {
            import.warn(self.obj, "bump maps of heights are ignored");
        }
        mesh.materials.push(material);
        Ok(*definition.index.insert(mesh.materials.len() as u32 - 1))
    }

    pub fn defined_count(&self) -> usize {
        self.definitions.len()
    }

    pub fn used_count(&self) -> usize {
        self.definitions.values().filter(|definition| definition.index.is_some()).count()
    }
}

/// The name, from the OBJ, of a file that an MTL in `folder` names.
fn beside(folder: &str, file: &str) -> String {
    if Path::new(file).is_absolute() { file.to_owned() } else { format!("{folder}{file}") }
}

/// Heights are grey, and normals mostly point out of the surface, which is blue.
fn is_normal_map(image: &RgbaImage) -> bool {
    const SAMPLES: u32 = 16;
    let along = |size: u32| (0..SAMPLES).map(move |step| step * size / SAMPLES);
    let texels =
        along(image.height()).flat_map(|y| along(image.width()).map(move |x| image[(x, y)]));
    let blue = texels.filter(|texel| texel[2] > texel[0].min(texel[1]).saturating_add(32));
    2 * blue.count() as u32 > SAMPLES * SAMPLES
}

fn convert(
    source: &MtlMaterial,
    texture: Option<TextureMap>,
    emission_texture: Option<TextureMap>,
) -> Material {
    // Maya writes black for a colour that a texture replaces.
    let diffuse =
        source.diffuse.filter(|&colour| source.diffuse_map.is_none() || colour != [0.0; 3]);
    let [red, green, blue] = diffuse.unwrap_or(if texture.is_some() { [1.0; 3] } else { GREY });
    // Some exporters write 0 for what they mean to be opaque.
    let opacity = source.opacity.or(source.transparency.map(|it| 1.0 - it));
    let opacity = opacity.filter(|&it| it > 0.0).unwrap_or(1.0);
    // Blender writes `Ns` as 1000 times the square of the smoothness, and the format's range is the same.
    let from_shininess = source.shininess.map(|it| 1.0 - (it / 1000.0).clamp(0.0, 1.0).sqrt());
    let emission = match source.emission_map {
        Some(_) if emission_texture.is_none() => [0.0; 3],
        Some(_) => source.emission.filter(|&it| it != [0.0; 3]).unwrap_or([1.0; 3]),
        None => source.emission.unwrap_or_default(),
    };
    let plain = Material::default();
    Material {
        name: source.name.clone(),
        colour: [red, green, blue, opacity],
        texture,
        emission,
        emission_texture,
        roughness: source.roughness.or(from_shininess).unwrap_or(plain.roughness),
        metallic: source.metallic.unwrap_or(plain.metallic),
        blended: opacity < 1.0,
        ..plain
    }
}
