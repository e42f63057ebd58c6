//! Compiles entry points one by one, and reflects the resources that each uses.

use std::collections::BTreeMap;

use naga::back::pipeline_constants::process_overrides;
use naga::back::spv;
use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};
use naga::{AddressSpace, GlobalVariable, ImageClass, Module, TypeInner};

use crate::exact::make_exact;
use crate::explicit_layout::confine_layouts;
use crate::{Result, WgslError, parse};

/// One compiled entry point.
pub(crate) struct EntryPoint {
    pub(crate) name: String,
    pub(crate) spirv: Vec<u8>,
    /// The number of each binding that it uses, with the name of its `ae3d_gpu::BindingKind`.
    pub(crate) bindings: BTreeMap<u32, &'static str>,
}

impl EntryPoint {
    /// The Rust that makes its `ae3d_gpu::ShaderEntryPoint`, from the SPIR-V in `NAME.spv`.
    pub(crate) fn rust_expression(&self, name: &str) -> String {
        let mut bindings = String::new();
        for (number, kind) in &self.bindings {
            bindings += &format!("({number}, ::ae3d_gpu::BindingKind::{kind}), ");
        }
        let spirv_file = format!("{name}.spv");
        format!(
            "// SAFETY: naga validated the module, wrote this SPIR-V and reflected the rest.\n\
             unsafe {{ ::ae3d_gpu::ShaderEntryPoint::new(\
             {name:?}, include_bytes!({spirv_file:?}), &[{bindings}]) }}\n"
        )
    }
}

/// Compiles each entry point of `source`. `file` names it in an error.
pub(crate) fn compile_all(source: &str, file: &str, is_exact: bool) -> Result<Vec<EntryPoint>> {
    let module = parse(source, file)?;
    let info = Validator::new(ValidationFlags::all(), Capabilities::all())
        .validate(&module)
        .map_err(|error| WgslError::Shader(error.emit_to_string_with_path(source, file)))?;

    let mut compiled = Vec::new();
    for (index, entry) in module.entry_points.iter().enumerate() {
        let failure = |why: String| WgslError::Shader(format!("{file}: `{}`: {why}", entry.name));
        let mut words = confine_layouts(&write_spirv(&module, &info, entry).map_err(failure)?);
        if is_exact {
            words = make_exact(&words).map_err(failure)?;
        }
        let spirv = words.into_iter().flat_map(u32::to_le_bytes).collect();

        let uses = info.get_entry_point(index);
        let mut bindings = BTreeMap::new();
        for (handle, variable) in module.global_variables.iter() {
            if uses[handle].is_empty() {
                continue;
            }
            if let Some(place) = &variable.binding {
                let name = variable.name.as_deref().unwrap_or_default();
                let group = u32::from(variable.space != AddressSpace::Uniform);
                if place.group != group {
                    return Err(failure(format!("`{name}` must be in @group({group})")));
                }
                let kind = binding_kind(&module, variable)
                    .ok_or_else(|| failure(format!("`{name}` has a type that cannot be bound")))?;
                bindings.insert(place.binding, kind);
            }
        }
        compiled.push(EntryPoint { name: entry.name.clone(), spirv, bindings });
    }
    Ok(compiled)
}

/// Writes a module for one entry point, without the capabilities that only the others need.
fn write_spirv(
    module: &Module,
    info: &ModuleInfo,
    entry: &naga::EntryPoint,
) -> std::result::Result<Vec<u32>, String> {
    let only = Some((entry.stage, entry.name.as_str()));
    let (module, info) = process_overrides(module, info, only, &Default::default())
        .map_err(|error| error.to_string())?;
    let options = spv::Options {
        lang_version: (1, 5),
        flags: spv::WriterFlags::empty(),
        zero_initialize_workgroup_memory: spv::ZeroInitializeWorkgroupMemoryMode::None,
        force_loop_bounding: false,
        emit_int_div_checks: false,
        ..Default::default()
    };
    let pipeline =
        spv::PipelineOptions { shader_stage: entry.stage, entry_point: entry.name.clone() };
    spv::write_vec(&module, &info, &options, Some(&pipeline)).map_err(|error| error.to_string())
}

fn binding_kind(module: &Module, variable: &GlobalVariable) -> Option<&'static str> {
    match (variable.space, &module.types[variable.ty].inner) {
        (_, TypeInner::BindingArray { .. }) => None,
        (AddressSpace::Uniform, _) => Some("UniformBuffer"),
        (AddressSpace::Storage { .. }, _) => Some("StorageBuffer"),
        (_, TypeInner::Image { class: ImageClass::Storage { .. }, .. }) => Some("StorageImage"),
        (_, TypeInner::Image { .. }) => Some("SampledImage"),
        (_, TypeInner::Sampler { .. }) => Some("Sampler"),
        (_, TypeInner::AccelerationStructure { .. }) => Some("AccelerationStructure"),
        _ => None,
    }
}
