//! The WGSL side of declarations that the host and the shaders share.
//!
//! Such declarations are written once, inside `constants!`, `enumerations!` and `structures!`. A
//! build script includes their file with the macros of this crate, which turn it into WGSL. The
//! library includes it with the macros of the same names in `ae3d-gpu`, which keep it as Rust.

use std::fmt::Debug;

/// Defines `fn constants() -> String`, which gives these constants as WGSL.
#[macro_export]
macro_rules! constants {
    ($($(#[$_doc:meta])* const $name:ident: $type:ty = $value:expr;)*) => {
        fn constants() -> String {
            [$($crate::constant::<$type>(stringify!($name), $value)),*].concat()
        }
    };
}

/// Defines `fn enumerations() -> String`, which gives each variant as a WGSL constant.
#[macro_export]
macro_rules! enumerations {
    ($($(#[$_doc:meta])* enum $name:ident { $($(#[$_note:meta])* $variant:ident,)* })*) => {
        fn enumerations() -> String {
            [$($crate::enumeration(stringify!($name), &[$(stringify!($variant)),*])),*].concat()
        }
    };
}

/// Defines `fn structures() -> String`, which gives these structs as WGSL.
#[macro_export]
macro_rules! structures {
    ($($(#[$_doc:meta])* struct $name:ident { $($(#[$_note:meta])* $field:ident: $type:ty,)* })*) => {
        fn structures() -> String {
            [$($crate::structure(
                stringify!($name),
                &[$((stringify!($field), stringify!($type))),*],
            )),*]
            .concat()
        }
    };
}

/// The WGSL for a constant whose type is `u32`, `i32` or `f32`.
pub fn constant<T: Debug>(name: &str, value: T) -> String {
    format!("const {name}: {} = {value:?};\n", std::any::type_name::<T>())
}

/// The WGSL for an enum: `Binding::HiZ` becomes the constant `BINDING_HI_Z`.
pub fn enumeration(name: &str, variants: &[&str]) -> String {
    let mut wgsl = String::new();
    for (number, variant) in (0_u32..).zip(variants) {
        wgsl += &constant(&upper_snake_case(&format!("{name}{variant}")), number);
    }
    wgsl
}

/// The WGSL for a struct, from the name and the Rust type of each field.
pub fn structure(name: &str, fields: &[(&str, &str)]) -> String {
    let fields: Vec<String> =
        fields.iter().map(|(field, rust)| format!("{field}: {}", wgsl_type(rust))).collect();
    format!("struct {name} {{ {} }}\n", fields.join(", "))
}

pub(crate) fn upper_snake_case(camel_case: &str) -> String {
    let mut snake = String::new();
    for letter in camel_case.chars() {
        if letter.is_uppercase() && !snake.is_empty() {
            snake.push('_');
        }
        snake.push(letter.to_ascii_uppercase());
    }
    snake
}

/// An array of scalars becomes a vector, and any other array stays one.
fn wgsl_type(rust: &str) -> String {
    let array = rust.strip_prefix('[').and_then(|rest| rest.strip_suffix(']'));
    match array.and_then(|inside| inside.rsplit_once("; ")) {
        Some((scalar @ ("f32" | "u32"), length)) => format!("vec{length}<{scalar}>"),
        Some((element, length)) => {
            format!("array<{}, {}>", wgsl_type(element), length.trim_end_matches(" as usize"))
        }
        None => rust.to_owned(),
    }
}

/// Rust that asserts each size and offset that naga chose, so that the two sides cannot drift.
pub(crate) fn checks(module: &naga::Module) -> String {
    let mut checks = String::from("const _: () = {\n");
    for (_, declared) in module.types.iter() {
        let (Some(name), naga::TypeInner::Struct { members, span }) =
            (&declared.name, &declared.inner)
        else {
            continue;
        };
        checks += &format!("assert!(size_of::<{name}>() == {span});\n");
        for naga::StructMember { name: field, offset, .. } in members {
            let field = field.as_ref().expect("WGSL fields have names");
            checks += &format!("assert!(std::mem::offset_of!({name}, {field}) == {offset});\n");
        }
    }
    checks + "};\n"
}
