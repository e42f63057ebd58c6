//! Each pipeline binds only what its shaders use, and so fits the smallest limits.

use ae3d_gpu::{
    BindingKind, PipelineRegistry, Resource, ShaderEntryPoint, StageLimits, all_shaders, shader,
};

use super::*;
use crate::layout::{Binding, Counter};
use crate::resources::COUNTERS;

fn count(shader: &ShaderEntryPoint, kind: BindingKind) -> usize {
    shader.bindings().iter().filter(|&&(_, bound)| bound == kind).count()
}

/// A stage of a pipeline is one shader, and its layout shows the stage no other bindings.
#[test]
fn every_stage_of_every_pipeline_is_within_the_limits_that_a_device_is_chosen_by() {
    let needed = StageLimits::NEEDED;
    for shader in all_shaders!() {
        for (kind, limit) in [
            (BindingKind::StorageBuffer, needed.storage_buffers),
            (BindingKind::StorageImage, needed.storage_images),
            (BindingKind::SampledImage, needed.sampled_images),
        ] {
            assert!(count(&shader, kind) <= limit as usize, "{}: {kind:?}", shader.name());
        }
    }
}

#[test]
fn a_pipeline_needs_the_resources_that_its_entry_point_uses_and_no_others() {
    let gpu = Gpu::headless(&VALIDATED).unwrap();
    let mut pipelines = PipelineRegistry::new(&gpu, &[Binding::FrameConstants as u32]).unwrap();
    // Both are in one file, but only the first makes do with the counters.
    let reset = pipelines.compute(shader!("indirect_commands.reset_for_late_phase")).unwrap();
    let update = pipelines.compute(shader!("indirect_commands.main")).unwrap();
    pipelines.build(&[], 2).unwrap();

    let counters = gpu.upload("the counters", &[7_u32; COUNTERS]).unwrap();
    let only_counters =
        |number| (number == Binding::Counters as u32).then(|| Resource::Buffer(counters.clone()));
    let sets = pipelines.descriptor_sets(only_counters).unwrap();
    let run = |pipeline| {
        gpu.read_back::<u32>(COUNTERS, |commands, to| {
            commands.use_descriptor_sets(&sets);
            commands.dispatch(pipeline, [1, 1]);
            commands.barrier();
            commands.copy(&counters, to, 0..counters.size());
        })
    };

    assert_eq!(run(&reset).unwrap()[Counter::EarlyImpostors as usize], 14);
    assert!(matches!(run(&update), Err(GpuError::Unbound("indirect_commands.main"))));
    gpu.check_validation().unwrap();
}

#[test]
#[ignore = "needs spirv-val"]
fn every_shader_is_valid_spirv() {
    for shader in all_shaders!() {
        shader.validate().unwrap();
    }
}
