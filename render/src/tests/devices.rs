//! What the devices that players have are given by default.

use ae3d_gpu::{MemoryLimits, MemoryLocation, StageLimits};

use super::*;
use crate::resources::InstanceStream;

const MB: u64 = 1 << 20;
const GB: u64 = 1 << 30;

/// What a device makes of two million zombies at 1920 by 1080.
#[derive(Debug, PartialEq)]
struct Defaults {
    quality: Quality,
    traces: bool,
    has_compute_raster: bool,
    visible_clusters: u64,
    /// Whether the host writes the instance stream straight into its memory.
    maps_the_stream: bool,
    budget_mb: u64,
}

fn defaults(device: &DeviceDescription) -> Defaults {
    let quality = Quality::default_for(device);
    let effects = Effects { quality, rays: None, ..Effects::PLAIN };
    let options = RendererOptions { size: [1920, 1080], figures: 2_000_000, effects, ..OPTIONS };
    let mut content = ContentSize::default();
    content.add_figure(&ZOMBIE.kind.figure);
    let budget = MemoryPlan::default_budget(device);
    let (plan, _) = MemoryPlan::fit(&content, &options, options.size, budget, device).unwrap();
    let stream = InstanceStream::best_memory(device, options.figures);
    Defaults {
        quality,
        traces: effects.traces(device),
        has_compute_raster: device.has_int64_atomics,
        visible_clusters: plan.max_visible,
        maps_the_stream: matches!(stream, MemoryLocation::Device),
        budget_mb: budget / MB,
    }
}

fn memory(heap_bytes: u64, mappable_bytes: u64, allocation_bytes: u64) -> MemoryLimits {
    MemoryLimits { heap_bytes, mappable_bytes, allocation_bytes, binding_bytes: allocation_bytes }
}

#[test]
fn only_a_card_that_traces_in_hardware_does_so_unasked() {
    let card = DeviceDescription::ordinary_card();
    let rtx_4060 = DeviceDescription { memory: memory(8 * GB, 8 * GB, 4 * GB), ..card.clone() };
    let radeon_on_windows =
        DeviceDescription { memory: memory(8 * GB, 256 * MB, 2 * GB), ..card.clone() };
    let gtx_1660 = DeviceDescription {
        has_ray_queries: false,
        memory: memory(6 * GB, 214 * MB, 4 * GB),
        ..card
    };

    let best = || Defaults {
        quality: Quality::High,
        traces: true,
        has_compute_raster: true,
        visible_clusters: 1 << 23,
        maps_the_stream: true,
        budget_mb: 6553,
    };
    assert_eq!(defaults(&rtx_4060), best());
    assert_eq!(defaults(&radeon_on_windows), best());
    let modest = Defaults { traces: false, maps_the_stream: false, budget_mb: 4915, ..best() };
    assert_eq!(defaults(&gtx_1660), modest);
    assert!(Effects { rays: Some(true), ..Effects::PLAIN }.traces(&gtx_1660));
}

#[test]
fn integrated_gpus_start_low_with_short_lists_and_half_of_the_shared_memory() {
    let iris_xe = DeviceDescription {
        kind: DeviceKind::Integrated,
        has_ray_pipelines: false,
        has_ray_queries: false,
        memory: memory(8 * GB, 8 * GB, 4 * GB),
        ..DeviceDescription::ordinary_card()
    };
    let integrated_arc =
        DeviceDescription { has_ray_pipelines: true, has_ray_queries: true, ..iris_xe.clone() };
    let low = || Defaults {
        quality: Quality::Low,
        traces: false,
        has_compute_raster: true,
        visible_clusters: 1 << 19,
        maps_the_stream: true,
        budget_mb: 4095,
    };
    assert_eq!(defaults(&iris_xe), low());
    assert_eq!(defaults(&integrated_arc), low());

    // MoltenVK 1.3, and then 1.4, whose argument buffers lift the limit on images.
    for storage_images in [8, 1 << 20] {
        let stage = StageLimits {
            storage_buffers: 31,
            storage_images,
            sampled_images: 128,
            workgroup_threads: 1024,
        };
        let apple = DeviceDescription { has_int64_atomics: false, stage, ..iris_xe.clone() };
        assert_eq!(apple.shortfall(), None);
        assert_eq!(defaults(&apple), Defaults { has_compute_raster: false, ..low() });
    }
}

#[test]
fn timing_the_rasterisers_gives_one_of_the_sizes_that_are_tried() {
    let gpu = Gpu::headless(&VALIDATED).unwrap();
    let pipelines =
        Pipelines::new(gpu, Raster::Auto, &Effects::PLAIN, &Cache::off(), &POOL, &|_| {}).unwrap();
    let split = calibrate::timed_split(pipelines.gpu(), pipelines.passes(), &POOL).unwrap();
    assert!([0.0, 4.0, 8.0, 16.0, 32.0, 64.0, 128.0].contains(&split), "{split}");
    pipelines.gpu().check_validation().unwrap();
}
