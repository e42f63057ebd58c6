//! The text of an MTL file.

use glam::{Affine2, Vec2};
use image::ImageFormat;

use super::before_comment;
use super::cursor::{parse_number, quoted};

/// What an MTL file says.
#[derive(Default)]
pub(super) struct MtlFile {
    pub materials: Vec<MtlMaterial>,
    /// The file of every texture map, of the kinds that are ignored too.
    pub map_files: Vec<String>,
    pub warnings: Vec<String>,
    /// Whether it has anything but comments.
    pub has_statements: bool,
}

/// The statements that follow one `newmtl`.
#[derive(Default)]
pub(super) struct MtlMaterial {
    pub name: String,
    pub diffuse: Option<[f32; 3]>,
    pub emission: Option<[f32; 3]>,
    pub opacity: Option<f32>,
    /// `Tr`, which counts where there is no `d`.
    pub transparency: Option<f32>,
    /// `Ns`, which counts where there is no `Pr`.
    pub shininess: Option<f32>,
    pub roughness: Option<f32>,
    pub metallic: Option<f32>,
    pub diffuse_map: Option<MtlMap>,
    pub normal_map: Option<MtlMap>,
    /// Heights, as the format has it, or normals, as Blender writes it.
    pub bump_map: Option<MtlMap>,
    pub opacity_map: Option<MtlMap>,
    pub emission_map: Option<MtlMap>,
    pub roughness_map: Option<MtlMap>,
    pub metallic_map: Option<MtlMap>,
}

/// A map's file, and its options.
#[derive(Debug, PartialEq)]
pub(super) struct MtlMap {
    pub file: String,
    pub transform: Affine2,
    pub clamps: bool,
    /// `-bm`, the strength of a bump map.
    pub strength: f32,
}

impl MtlFile {
    /// Nothing that is wrong with a material stops the geometry from loading, so each fault is a warning.
    pub fn parse(text: &str) -> Self {
        let mut file = Self::default();
        // Files that were joined have further byte order marks.
        let text = text.replace("\r\n", "\n").replace('\u{feff}', "");
        for (line, number) in text.split(['\n', '\r']).zip(1..) {
            let (keyword, rest) = first_word(before_comment(line));
            if keyword.is_empty() || keyword.starts_with('#') {
                continue;
            }
            file.has_statements = true;
            if let Err(expected) = file.parse_statement(&keyword.to_ascii_lowercase(), rest) {
                let rest = quoted(rest.as_bytes());
                let warning =
                    format!("line {number}: {rest} is not {expected}, so {keyword} is ignored");
                file.warnings.push(warning);
            }
        }
        file
    }

    /// The error is what should have followed the keyword.
    fn parse_statement(&mut self, keyword: &str, rest: &str) -> Result<(), &'static str> {
        if keyword == "newmtl" {
            self.materials.push(MtlMaterial { name: rest.to_owned(), ..MtlMaterial::default() });
        }
        let Some(material) = self.materials.last_mut() else { return Ok(()) };
        if keyword.starts_with("map_")
            || ["bump", "decal", "disp", "norm", "refl"].contains(&keyword)
        {
            self.map_files.push(MtlMap::parse(rest).file);
        }
        match keyword {
            "kd" => material.diffuse = Some(colour(rest)?),
            "ke" => material.emission = Some(colour(rest)?),
            "d" => material.opacity = Some(fraction(rest)?),
            "tr" => material.transparency = Some(fraction(rest)?),
            "ns" => material.shininess = Some(number(rest).ok_or("a number")?),
            "pr" => material.roughness = Some(fraction(rest)?),
            "pm" => material.metallic = Some(fraction(rest)?),
            "map_kd" => material.diffuse_map = Some(MtlMap::parse(rest)),
            "map_d" => material.opacity_map = Some(MtlMap::parse(rest)),
            "map_ke" => material.emission_map = Some(MtlMap::parse(rest)),
            "map_pr" => material.roughness_map = Some(MtlMap::parse(rest)),
            "map_pm" => material.metallic_map = Some(MtlMap::parse(rest)),
            "norm" => material.normal_map = Some(MtlMap::parse(rest)),
            "bump" | "map_bump" => material.bump_map = Some(MtlMap::parse(rest)),
            "disp" => self.warnings.push("displacement maps are ignored".to_owned()),
            _ => {}
        }
        Ok(())
    }
}

impl MtlMap {
    /// Reads a file's name, which may have spaces, with options before and after it.
    fn parse(mut rest: &str) -> Self {
        let mut offset = Vec2::ZERO;
        let mut scale = Vec2::ONE;
        let mut strength = Vec2::ONE;
        let mut clamps = false;
        let mut file = "";
        while !rest.is_empty() {
            let (word, after) = first_word(rest);
            rest = match word.to_ascii_lowercase().as_str() {
                "-o" => take_numbers(after, &mut offset),
                "-s" => take_numbers(after, &mut scale),
                "-bm" => take_numbers(after, &mut strength),
                "-clamp" => {
                    let (setting, after) = first_word(after);
                    clamps = setting.eq_ignore_ascii_case("on");
                    after
                }
                "-t" | "-mm" => take_numbers(after, &mut Vec2::default()),
                _ if is_option(word) => first_word(after).1,
                // What is left over after the name is a comment.
                _ if !file.is_empty() => break,
                _ => {
                    let after;
                    (file, after) = take_file_name(rest);
                    after
                }
            };
        }
        Self {
            file: file.trim_matches('"').to_owned(),
            transform: Affine2::from_scale_angle_translation(scale, 0.0, offset),
            clamps,
            strength: strength.x,
        }
    }
}

/// Reads an option's u, v and w, of which the last two may be left out, and gives what follows.
fn take_numbers<'a>(mut text: &'a str, uv: &mut Vec2) -> &'a str {
    for slot in 0..3 {
        let (word, after) = first_word(text);
        let Some(value) = parse_number(word.as_bytes()) else { break };
        if slot < 2 {
            uv[slot] = value;
        }
        text = after;
    }
    text
}

/// The words up to an option, or up to a comment that follows an image's extension; and the rest.
fn take_file_name(text: &str) -> (&str, &str) {
    let mut after = first_word(text).1;
    loop {
        let name = text[..text.len() - after.len()].trim_end();
        let (word, rest) = first_word(after);
        let is_comment =
            word.starts_with('#') && ImageFormat::from_path(name.trim_matches('"')).is_ok();
        if word.is_empty() || is_option(word) || is_comment {
            return (name, after);
        }
        after = rest;
    }
}

fn is_option(word: &str) -> bool {
    const OPTIONS: &str = "blendu blendv bm boost cc clamp colorspace imfchan mm o s t texres type";
    let is_known = |name: &str| OPTIONS.split(' ').any(|option| option.eq_ignore_ascii_case(name));
    word.strip_prefix('-').is_some_and(is_known)
}

/// The first word, and the rest without the space around it.
fn first_word(text: &str) -> (&str, &str) {
    let text = text.trim();
    match text.split_once(char::is_whitespace) {
        Some((word, rest)) => (word, rest.trim_start()),
        None => (text, ""),
    }
}

/// The numbers before any comment, if every word there is one.
fn numbers(text: &str) -> Option<Vec<f32>> {
    let words = text.split_whitespace().take_while(|word| !word.starts_with('#'));
    words.map(|word| parse_number(word.as_bytes())).collect()
}

fn number(text: &str) -> Option<f32> {
    match numbers(text)?[..] {
        [value] => Some(value),
        _ => None,
    }
}

fn fraction(text: &str) -> Result<f32, &'static str> {
    number(text).map(|value| value.clamp(0.0, 1.0)).ok_or("a number from 0 to 1")
}

fn colour(text: &str) -> Result<[f32; 3], &'static str> {
    match numbers(text).as_deref() {
        Some(&[grey]) => Ok([grey; 3]),
        Some(&[red, green, blue] | &[red, green, blue, _]) => Ok([red, green, blue]),
        _ => Err("three numbers"),
    }
}

/// The files of an `mtllib` line. A name may have spaces, so it ends only with its extension or the line.
pub(super) fn library_names(line: &str) -> Vec<&str> {
    let mut names = Vec::new();
    let mut name = line;
    let mut rest = line;
    while !rest.is_empty() && !name.starts_with('#') {
        let word;
        (word, rest) = first_word(rest);
        if rest.is_empty() || word.trim_end_matches('"').to_ascii_lowercase().ends_with(".mtl") {
            names.push(name[..name.len() - rest.len()].trim().trim_matches('"'));
            name = rest;
        }
    }
    names
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn options_may_stand_on_both_sides_of_a_name_with_spaces() {
        let map = MtlMap::parse("-clamp on -o 0.5 -s 2 3 1 old  wall - 2.png -bm 4");
        let transform = Affine2::from_cols_array(&[2.0, 0.0, 0.0, 3.0, 0.5, 0.0]);
        let file = "old  wall - 2.png".to_owned();
        assert_eq!(map, MtlMap { file, transform, clamps: true, strength: 4.0 });
    }

    #[test]
    fn a_comment_is_no_part_of_a_name_and_a_number_sign_is() {
        for (line, file) in [
            ("tex.png # oak", "tex.png"),
            ("tex.PNG #oak -s 2", "tex.PNG"),
            ("Map #3.png", "Map #3.png"),
            ("\"v1.2 #3.png\" -bm 2 #old", "v1.2 #3.png"),
        ] {
            let mtl = MtlFile::parse(&format!("newmtl Material #25 # walls\nmap_Kd {line}"));
            let material = &mtl.materials[0];
            assert_eq!(material.name, "Material #25");
            let map = material.diffuse_map.as_ref().unwrap();
            assert_eq!((map.file.as_str(), map.transform), (file, Affine2::IDENTITY));
        }
    }

    #[test]
    fn a_library_line_may_name_several_files_with_spaces() {
        assert_eq!(
            library_names("a b.mtl \"c d.MTL\" e #f.mtl #g"),
            ["a b.mtl", "c d.MTL", "e #f.mtl"]
        );
        assert_eq!(library_names("no extension"), ["no extension"]);
    }
}
