//! Lets shaders name the constants and the types of Rust source files, private ones included.
//!
//! | Rust | WGSL |
//! |---|---|
//! | `const SWAY: f32` in steer.rs | `SWAY`, or `STEER_SWAY` if another file has one too |
//! | `const STRUCK: u32` in `mod flag` | `FLAG_STRUCK` |
//! | `#[repr(u32)] enum Store { Tables }` | `STORE_TABLES` |
//! | `#[repr(C)] struct GoalRecord` | `GoalRecord`, and `load_goal_record(table, index)` |
//!
//! A `load_` function reads words with `word_at(address)`, which the shaders define.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use syn::{Attribute, Expr, Item, ItemEnum, ItemStruct, Type};

use crate::layout::upper_snake_case;
use crate::rust_value::{Scalar, evaluate};
use crate::{Result, WgslError, file_error, files_in, parse};

/// The items of some Rust files that shaders may name.
#[derive(Default)]
pub struct RustItems {
    /// By each name that they go by.
    constants: BTreeMap<String, Vec<Constant>>,
    structs: BTreeMap<String, ItemStruct>,
}

#[derive(Clone)]
struct Constant {
    /// The stem of its file, in capitals.
    file: String,
    value: Expr,
}

/// The type of a struct's field.
enum Field {
    Scalar(String),
    Struct(String),
    Array(Box<Self>, usize),
}

impl RustItems {
    /// Reads some Rust files, and all those under some folders.
    pub fn read(places: &[&Path]) -> Result<Self> {
        let mut items = Self::default();
        for place in places {
            for path in files_in(place, "rs")? {
                let text = std::fs::read_to_string(&path).map_err(file_error(&path))?;
                let file = syn::parse_file(&text)
                    .map_err(|error| WgslError::Shader(format!("{}: {error}", path.display())))?;
                let stem = path.file_stem().unwrap_or_default().to_string_lossy().to_uppercase();
                items.add(&stem, "", file.items);
            }
        }
        Ok(items)
    }

    fn add(&mut self, file: &str, prefix: &str, items: Vec<Item>) {
        for item in items {
            match item {
                Item::Const(it) => {
                    self.add_constant(file, format!("{prefix}{}", it.ident), *it.expr)
                }
                Item::Enum(it) if has_repr(&it.attrs, "u32") => self.add_variants(file, &it),
                Item::Struct(it) if has_repr(&it.attrs, "C") => {
                    self.structs.insert(it.ident.to_string(), it);
                }
                Item::Mod(it) => {
                    let prefix = format!("{}_", it.ident).to_uppercase();
                    self.add(file, &prefix, it.content.map(|it| it.1).unwrap_or_default());
                }
                _ => {}
            }
        }
    }

    fn add_constant(&mut self, file: &str, name: String, value: Expr) {
        let constant = Constant { file: file.to_owned(), value };
        for name in [format!("{file}_{name}"), name] {
            self.constants.entry(name).or_default().push(constant.clone());
        }
    }

    fn add_variants(&mut self, file: &str, item: &ItemEnum) {
        for (number, variant) in item.variants.iter().enumerate() {
            let name = upper_snake_case(&format!("{}{}", item.ident, variant.ident));
            let value = syn::parse_str(&number.to_string()).expect("a number is an expression");
            self.add_constant(file, name, value);
        }
    }

    /// The WGSL for the items that the shaders under a folder name and do not declare.
    pub fn prelude_for(&self, folder: &Path) -> Result<String> {
        let mut code = String::new();
        for path in files_in(folder, "wgsl")? {
            let text = std::fs::read_to_string(&path).map_err(file_error(&path))?;
            code.extend(
                text.lines().flat_map(|line| [line.split("//").next().unwrap_or(line), "\n"]),
            );
        }
        let words: Vec<&str> = code.split(|it: char| !it.is_alphanumeric() && it != '_').collect();
        let mut names: BTreeSet<&str> = words.iter().copied().collect();
        for pair in words.windows(2).filter(|pair| matches!(pair[0], "const" | "struct")) {
            names.remove(pair[1]);
        }

        let mut prelude = String::new();
        for &name in names.iter().filter(|&&name| self.constants.contains_key(name)) {
            let value = self.value_of(name).map_err(|why| format!("`{name}`: {why}"));
            prelude +=
                &format!("const {name} = {};\n", literal(&value.map_err(WgslError::Shader)?));
        }
        let mut declared = BTreeSet::new();
        for name in self.structs.keys() {
            let loader = format!("load_{}", upper_snake_case(name).to_lowercase());
            let is_loaded = names.contains(loader.as_str());
            if is_loaded || names.contains(name.as_str()) {
                self.declare(name, &mut declared, &mut prelude);
            }
            if is_loaded {
                let mut words = 0;
                let value = self.load(&Field::Struct(name.clone()), &mut words);
                prelude += &format!(
                    "fn {loader}(table: u32, index: u32) -> {name} {{ let at = table + index * {words}u; return {value}; }}\n"
                );
            }
        }
        Ok(prelude)
    }

    /// Fails unless WGSL lays a struct out as Rust does, with no gap. One that is bound as a buffer must be.
    pub fn check_layout(&self, name: &str) -> Result<()> {
        let mut source = String::new();
        self.declare(name, &mut BTreeSet::new(), &mut source);
        let module = parse(&source, name)?;
        for (_, declared) in module.types.iter() {
            let Some(name) = &declared.name else { continue };
            let mut words = 0;
            self.load(&Field::Struct(name.clone()), &mut words);
            if declared.inner.size(module.to_ctx()) != 4 * words {
                return Err(WgslError::Shader(format!(
                    "`{name}` has gaps in WGSL: reorder or pad it"
                )));
            }
        }
        Ok(())
    }

    fn value_of(&self, name: &str) -> std::result::Result<Vec<Scalar>, String> {
        match self.constants.get(name).map(Vec::as_slice) {
            Some([Constant { file, value }]) => evaluate(value, &|path| self.resolve(file, path)),
            Some([first, ..]) => {
                Err(format!("several files have one: write `{}_{name}` or the like", first.file))
            }
            _ => Err(format!("`{name}` is not in the files")),
        }
    }

    /// The value of a path in a file.
    fn resolve(&self, file: &str, path: &[String]) -> std::result::Result<Vec<Scalar>, String> {
        let name = &path[path.len() - 1];
        let qualified = path[path.len().saturating_sub(2)..].join("_").to_uppercase();
        let own = format!("{file}_{qualified}");
        let mut candidates = [&own, &qualified].into_iter();
        if let Some(known) = candidates.find(|it| self.constants.contains_key(*it)) {
            return self.value_of(known);
        }
        // It may be in one of the file's modules, as the expression is.
        let is_sibling = |it: &&String| it.starts_with(file) && it.ends_with(&format!("_{name}"));
        let sibling = self.constants.keys().find(is_sibling).filter(|_| path.len() == 1);
        self.value_of(sibling.unwrap_or(name))
    }

    fn fields(&self, name: &str) -> impl Iterator<Item = (String, Field)> {
        self.structs[name].fields.iter().map(|field| {
            (field.ident.as_ref().expect("fields have names").to_string(), self.field(&field.ty))
        })
    }

    fn field(&self, rust: &Type) -> Field {
        match rust {
            Type::Array(array) => {
                let length = evaluate(&array.len, &|path| self.resolve("", path));
                let Ok([Scalar::Integer(length)]) = length.as_deref() else {
                    panic!("the length of a shared array is a constant");
                };
                Field::Array(self.field(&array.elem).into(), *length as usize)
            }
            Type::Path(path) => {
                let name = path.path.segments[0].ident.to_string();
                if self.structs.contains_key(&name) {
                    Field::Struct(name)
                } else {
                    Field::Scalar(name)
                }
            }
            _ => panic!("a shared field is a number, a struct or an array"),
        }
    }

    fn declare(&self, name: &str, declared: &mut BTreeSet<String>, out: &mut String) {
        if !declared.insert(name.to_owned()) {
            return;
        }
        let mut fields = Vec::new();
        for (field_name, field) in self.fields(name) {
            if let Some(inner) = field.inner_struct() {
                self.declare(inner, declared, out);
            }
            fields.push(format!("{field_name}: {}", field.wgsl_type()));
        }
        *out += &format!("struct {name} {{ {} }}\n", fields.join(", "));
    }

    /// The expression that reads a field so many `words` after `at`. It counts the field's own words on.
    fn load(&self, field: &Field, words: &mut u32) -> String {
        let parts: Vec<String> = match field {
            Field::Scalar(name) => {
                *words += 1;
                return format!("bitcast<{name}>(word_at(at + {}u))", *words - 1);
            }
            Field::Struct(name) => self.fields(name).map(|it| self.load(&it.1, words)).collect(),
            Field::Array(element, length) => {
                (0..*length).map(|_| self.load(element, words)).collect()
            }
        };
        format!("{}({})", field.wgsl_type(), parts.join(", "))
    }
}

impl Field {
    fn inner_struct(&self) -> Option<&str> {
        match self {
            Self::Scalar(_) => None,
            Self::Struct(name) => Some(name),
            Self::Array(element, _) => element.inner_struct(),
        }
    }

    /// A short array of scalars is a vector.
    fn wgsl_type(&self) -> String {
        match self {
            Self::Scalar(name) | Self::Struct(name) => name.clone(),
            Self::Array(element, length @ 2..=4) if matches!(**element, Self::Scalar(_)) => {
                format!("vec{length}<{}>", element.wgsl_type())
            }
            Self::Array(element, length) => format!("array<{}, {length}>", element.wgsl_type()),
        }
    }
}

fn has_repr(attributes: &[Attribute], repr: &str) -> bool {
    let mut reprs = attributes.iter().filter(|it| it.path().is_ident("repr"));
    reprs.any(|it| it.parse_args::<syn::Ident>().is_ok_and(|it| it == repr))
}

fn literal(value: &[Scalar]) -> String {
    let parts: Vec<String> = value.iter().map(Scalar::to_string).collect();
    match &parts[..] {
        [scalar] => scalar.clone(),
        _ => format!("vec{}({})", parts.len(), parts.join(", ")),
    }
}
