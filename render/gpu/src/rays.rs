//! Acceleration structures, and the pipeline that traces them.

use std::sync::Arc;

use vulkano::acceleration_structure::{
    self as vk, AccelerationStructureBuildGeometryInfo as BuildInfo,
    AccelerationStructureBuildRangeInfo as BuildRange, AccelerationStructureBuildType as BuildType,
    AccelerationStructureCreateInfo as CreateInfo, AccelerationStructureGeometries as Geometries,
    AccelerationStructureGeometryInstancesData as Instances,
    AccelerationStructureGeometryInstancesDataType as InstanceData,
    AccelerationStructureGeometryTrianglesData as Triangles, AccelerationStructureType,
    BuildAccelerationStructureFlags as BuildFlags, GeometryFlags,
};
use vulkano::format::Format;
use vulkano::pipeline::ray_tracing::{
    RayTracingPipeline, RayTracingPipelineCreateInfo, RayTracingShaderGroupCreateInfo as Group,
    ShaderBindingTable, ShaderBindingTableAddresses,
};
use vulkano::shader::ShaderStages;

use crate::error::{ErrorContext, Result};
use crate::pipeline::{Deferred, RegisteredLayout};
use crate::{Buffer, Gpu, PipelineRegistry, ShaderEntryPoint};

/// The size of Vulkan's record of one instance in a top-level structure.
pub const RAY_INSTANCE_BYTES: u64 = size_of::<vk::AccelerationStructureInstance>() as u64;

/// A bottom-level (BLAS) or top-level (TLAS) acceleration structure.
pub type AccelerationStructure = Arc<vk::AccelerationStructure>;

/// An acceleration structure, with the inputs and the scratch memory that building it takes.
#[derive(Clone)]
pub struct AccelerationStructureBuild {
    /// The structure, which is empty until a command has built it.
    pub structure: AccelerationStructure,
    pub(crate) info: BuildInfo,
    pub(crate) range: BuildRange,
}

impl AccelerationStructureBuild {
    /// Prepares a BLAS of opaque triangles, each of which is three of `corners`.
    pub fn bottom_level(gpu: &Gpu, corners: &[[f32; 3]]) -> Result<Self> {
        let triangles = Triangles {
            flags: GeometryFlags::OPAQUE,
            vertex_data: Some(gpu.staging_buffer(corners)?),
            vertex_stride: size_of::<[f32; 3]>() as u32,
            max_vertex: corners.len() as u32 - 1,
            ..Triangles::new(Format::R32G32B32_SFLOAT)
        };
        let geometry = Geometries::Triangles(vec![triangles]);
        Self::new(gpu, geometry, corners.len() as u32 / 3, AccelerationStructureType::BottomLevel)
    }

    /// Prepares a TLAS of the first `count` instances. An instance that is all zeros is left out.
    pub fn top_level(gpu: &Gpu, instances: &Buffer, count: u32) -> Result<Self> {
        let bytes = u64::from(count.max(1)) * RAY_INSTANCE_BYTES;
        let data = InstanceData::Values(Some(instances.clone().slice(..bytes).reinterpret()));
        let geometry = Geometries::Instances(Instances::new(data));
        Self::new(gpu, geometry, count, AccelerationStructureType::TopLevel)
    }

    /// The device address by which an instance names the structure.
    pub fn address(&self) -> [u32; 2] {
        bytemuck::cast(self.structure.device_address().get())
    }

    fn new(
        gpu: &Gpu,
        geometry: Geometries,
        primitive_count: u32,
        ty: AccelerationStructureType,
    ) -> Result<Self> {
        let mut info =
            BuildInfo { flags: BuildFlags::PREFER_FAST_TRACE, ..BuildInfo::new(geometry) };
        let sizes = gpu
            .device
            .acceleration_structure_build_sizes(BuildType::Device, &info, &[primitive_count])
            .context("size a structure for rays")?;

        let buffer = gpu.device_buffer(sizes.acceleration_structure_size)?;
        let create = CreateInfo { ty, ..CreateInfo::new(buffer) };
        // SAFETY: the buffer is new, and nothing else is given it.
        let structure = unsafe { vk::AccelerationStructure::new(Arc::clone(&gpu.device), create) };
        let structure = structure.context("make a structure for rays")?;

        info.dst_acceleration_structure = Some(Arc::clone(&structure));
        info.scratch_data = Some(gpu.device_buffer(sizes.build_scratch_size)?);
        Ok(Self { structure, info, range: BuildRange { primitive_count, ..Default::default() } })
    }
}

/// A ray tracing pipeline whose rays spawn no others.
pub struct RayPipeline {
    pub(crate) built: Deferred<BuiltRayPipeline>,
    pub(crate) layout: RegisteredLayout,
}

pub(crate) struct BuiltRayPipeline {
    pub(crate) raw: Arc<RayTracingPipeline>,
    pub(crate) addresses: ShaderBindingTableAddresses,
    _table: ShaderBindingTable,
}

impl PipelineRegistry {
    /// Makes a ray tracing pipeline. The device must [support rays](Gpu::supports_rays).
    pub fn ray_tracing(
        &mut self,
        generation: ShaderEntryPoint,
        miss: ShaderEntryPoint,
        closest_hit: ShaderEntryPoint,
    ) -> Result<RayPipeline> {
        let layout = self.register(&[
            (ShaderStages::RAYGEN, generation),
            (ShaderStages::MISS, miss),
            (ShaderStages::CLOSEST_HIT, closest_hit),
        ])?;
        let raw_layout = Arc::clone(&layout.raw);
        let memory = self.gpu.memory.clone();
        let built = self.defer(move |device, cache| {
            let stages = [generation.load(device)?, miss.load(device)?, closest_hit.load(device)?];
            let groups = [
                Group::General { general_shader: 0 },
                Group::General { general_shader: 1 },
                Group::TrianglesHit { closest_hit_shader: Some(2), any_hit_shader: None },
            ];
            let info = RayTracingPipelineCreateInfo {
                stages: stages.into_iter().collect(),
                groups: groups.into_iter().collect(),
                max_pipeline_ray_recursion_depth: 1,
                ..RayTracingPipelineCreateInfo::layout(raw_layout)
            };

            let action = "build the ray tracing pipeline";
            let raw =
                RayTracingPipeline::new(Arc::clone(device), Some(cache), info).context(action)?;
            let table = ShaderBindingTable::new(memory, &raw).context(action)?;
            // vulkano points the empty region past the table's end, which validation objects to.
            let addresses = ShaderBindingTableAddresses {
                callable: Default::default(),
                ..table.addresses().clone()
            };
            Ok(BuiltRayPipeline { raw, addresses, _table: table })
        });
        Ok(RayPipeline { built, layout })
    }
}
