use std::fs;

use crate::entry_point::compile_all;
use crate::instructions::{instructions, opcode};
use crate::{RustItems, ShaderBuild, constant, enumeration, structure};

#[test]
fn an_entry_point_binds_only_what_it_and_its_callees_use() {
    let source = "
        @group(0) @binding(3) var<uniform> scale: f32;
        @group(1) @binding(7) var<storage, read_write> values: array<f32>;
        @group(1) @binding(9) var picture: texture_storage_2d<r32float, write>;
        @group(1) @binding(11) var<storage> unused: array<f32>;
        var<immediate> pixel: vec2u;

        fn scaled() -> f32 { return scale * f32(arrayLength(&values)); }
        @compute @workgroup_size(1) fn clear() { values[0] = 0.0; }
        @compute @workgroup_size(1) fn paint() { textureStore(picture, pixel, vec4(scaled())); }
    ";
    let entries = compile_all(source, "test.wgsl", false).unwrap();
    assert_eq!(entries[0].bindings, [(7, "StorageBuffer")].into());
    let painted = [(3, "UniformBuffer"), (7, "StorageBuffer"), (9, "StorageImage")];
    assert_eq!(entries[1].bindings, painted.into());
}

#[test]
fn a_resource_in_the_wrong_group_is_refused_by_name() {
    let source = "
        @group(0) @binding(0) var<storage, read_write> values: array<f32>;
        @compute @workgroup_size(1) fn main() { values[0] = 0.0; }
    ";
    let error = compile_all(source, "test.wgsl", false).err().unwrap();
    assert_eq!(error.to_string(), "test.wgsl: `main`: `values` must be in @group(1)");
}

#[test]
fn a_pass_sees_the_prelude_and_each_include_once_and_a_missing_one_is_named() {
    let root = tempfile::tempdir().unwrap();
    let [passes, includes, out] = ["passes", "includes", "out"].map(|name| root.path().join(name));
    for folder in [&passes, &includes, &out] {
        fs::create_dir(folder).unwrap();
    }
    let pass = "//use a b\n@compute @workgroup_size(B) fn main() {}\n";
    fs::write(passes.join("pass.wgsl"), pass).unwrap();
    fs::write(includes.join("a.wgsl"), "const A = THREADS;\n").unwrap();
    let build = ShaderBuild {
        passes: &passes,
        includes: &includes,
        prelude: &constant("THREADS", 4_u32),
        is_exact: false,
    };
    assert!(build.compile(&out).unwrap_err().to_string().contains("b.wgsl"));

    fs::write(includes.join("b.wgsl"), "//use a\nconst B = A;\n").unwrap();
    build.compile(&out).unwrap();
    assert!(out.join("pass.main.spv").exists());
}

#[test]
fn shared_declarations_become_wgsl() {
    assert_eq!(
        enumeration("Binding", &["Frame", "HiZ"]),
        "const BINDING_FRAME: u32 = 0;\nconst BINDING_HI_Z: u32 = 1;\n"
    );
    assert_eq!(
        structure("Prop", &[("rows", "[[f32; 4]; ROWS as usize]"), ("model", "u32")]),
        "struct Prop { rows: array<vec4<f32>, ROWS>, model: u32 }\n"
    );
}

fn exact_module(expression: &str) -> Result<Vec<u32>, String> {
    let source = format!(
        "@group(1) @binding(0) var<storage, read_write> v: array<f32>;
        @compute @workgroup_size(1) fn main() {{ v[0] = {expression}; }}"
    );
    let entries = compile_all(&source, "test.wgsl", true).map_err(|error| error.to_string())?;
    Ok(entries[0].spirv.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect())
}

#[test]
fn exact_arithmetic_is_never_fused_and_any_other_is_refused() {
    let module = exact_module("abs(v[1] * v[2] + f32(i32(v[3]))) - v[4] * (1.0 / 3.0)").unwrap();
    let is_uncontracted = |it: &&[u32]| {
        opcode(it) == spirv::Op::Decorate && it[2] == spirv::Decoration::NoContraction as u32
    };
    assert_eq!(instructions(&module).filter(is_uncontracted).count(), 4);

    for (expression, name) in [
        ("v[1] / v[2]", "FDiv"),
        ("sqrt(v[1])", "Sqrt"),
        ("min(v[1], v[2])", "FMin"),
        ("clamp(v[1], v[2], v[3])", "FClamp"),
        ("dot(vec2(v[1]), vec2(v[2]))", "Dot"),
    ] {
        assert!(exact_module(expression).unwrap_err().contains(name), "{expression}");
    }
}

#[test]
fn shaders_get_the_rust_items_that_they_name() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, text: &str| fs::write(folder.path().join(name), text).unwrap();
    write(
        "walk.rs",
        "const PACE: [f32; 2] = [1.0 / 3.0, -2.0]; const BITS: u32 = 8; const UNUSED: &str = \"\";",
    );
    write(
        "run.rs",
        "const PACE: f32 = 4.0;
        mod flag { const LOW: u32 = 1 << super::BITS; const MASK: u32 = u32::MAX - LOW; }
        #[repr(u32)] enum Gait { Walk, FastRun }
        #[repr(C)] struct Leg { length: f32, foot: [f32; 2] }",
    );
    let items = RustItems::read(&[folder.path()]).unwrap();

    write("a.wgsl", "// PACE\nconst BITS = 1; WALK_PACE FLAG_MASK GAIT_FAST_RUN load_leg");
    let prelude = items.prelude_for(folder.path()).unwrap();
    let lines: Vec<&str> = prelude.lines().collect();
    let constants = [
        "const FLAG_MASK = 4294967039u;",
        "const GAIT_FAST_RUN = 1u;",
        "const WALK_PACE = vec2(0.33333334f, -2.0f);",
    ];
    assert_eq!(lines[..3], constants);
    assert_eq!(lines[3], "struct Leg { length: f32, foot: vec2<f32> }");
    assert!(lines[4].contains("index * 3u") && lines[4].contains("word_at(at + 2u)"), "{prelude}");
    assert!(items.check_layout("Leg").unwrap_err().to_string().contains("gaps"));

    write("a.wgsl", "PACE");
    assert!(items.prelude_for(folder.path()).unwrap_err().to_string().contains("RUN_PACE"));
}

#[test]
fn a_struct_has_its_offsets_in_a_buffer_and_none_in_a_variable() {
    use spirv::{Op, StorageClass};

    let source = "
        struct Pair { first: f32, rest: array<f32, 3> }
        @group(1) @binding(0) var<storage, read_write> pairs: array<Pair>;
        var<private> kept: Pair;
        @compute @workgroup_size(1) fn main() { kept = pairs[0]; pairs[1] = kept; }
    ";
    let spirv = compile_all(source, "test.wgsl", false).unwrap().remove(0).spirv;
    let words: Vec<u32> = spirv.as_chunks().0.iter().map(|it| u32::from_le_bytes(*it)).collect();
    let all = |op: Op| instructions(&words).filter(move |it| opcode(it) == op);
    let is_laid_out = |class: StorageClass| {
        let mut pointers = all(Op::TypePointer).filter(|it| it[2] == class as u32);
        pointers.any(|pointer| all(Op::MemberDecorate).any(|it| it[1] == pointer[3]))
    };
    assert!(is_laid_out(StorageClass::StorageBuffer) && !is_laid_out(StorageClass::Private));
    assert_eq!(all(Op::CopyLogical).count(), 2);
}
