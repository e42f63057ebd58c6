//! The renderer, drawing for real under synchronisation validation. Without a driver they fail.

mod bindings;
mod blasts;
mod changes;
mod content;
mod devices;
mod frames;
mod lighting;
mod materials;
mod memory_plan;
mod occlusion_culling;
mod rays;
mod receivers;
mod references;
mod scenery;
mod shadows;
mod taa;
mod tiers;
mod variety;
mod weather;

use std::sync::{Arc, LazyLock};

use ae3d_core::instance::{self, Instance};
use ae3d_data::{Cache, Figure, FigureOptions, Scenery, TextureMap};
use ae3d_gpu::{ImageLayout, f16};
use ae3d_impostor::{SpriteBake, SpritePlan, Sprites};
use ae3d_jobs::Pool;
use glam::{Vec2, Vec3, vec3};
use image::RgbaImage;

use crate::resources::ResourceLimits;
use crate::*;

static POOL: LazyLock<Pool> = LazyLock::new(|| Pool::new(0).unwrap());
static ZOMBIE: LazyLock<TestKind> = LazyLock::new(|| {
    TestKind::baked(Figure::zombie(&FigureOptions::new().clip("walk"), &POOL).unwrap())
});

/// Odd, so that no workgroup or tile fits it exactly.
const SIZE: [u32; 2] = [321, 181];
const OPTIONS: RendererOptions = RendererOptions {
    size: SIZE,
    figures: 10_000,
    dynamic: DynamicCapacity {
        props: 0,
        one_cluster_props: 0,
        lights: 0,
        palette_rows: 0,
        overlay_vertices: 0,
        overlay_image_words: 0,
    },
    raster: Raster::Compute,
    sort_on_host: false,
    vsync: false,
    effects: Effects::PLAIN,
    soft_ground: None,
};
const VALIDATED: DeviceOptions = DeviceOptions { device: None, validate: true };
const MESHES_ONLY: TierDistances = TierDistances { near: None, impostor: Some(0.0), cull: None };

/// A kind, with its sprites if it has any.
#[derive(Clone)]
struct TestKind {
    kind: FigureKind,
    sprites: Option<Arc<Sprites>>,
}

impl TestKind {
    fn baked(figure: Figure) -> Self {
        let figure = Arc::new(figure);
        let sprites =
            SpriteBake::new(Arc::new(SpritePlan::new(figure.clone(), None)), 0).finish(&POOL);
        let kind = FigureKind {
            figure,
            scale: 1.0,
            tints: Vec::new(),
            wear: Default::default(),
            light: None,
            shadow: ShadowCasting::Grounded,
        };
        Self { kind, sprites: Some(Arc::new(sprites)) }
    }

    fn add_to(&self, content: &mut Content, index: u8) {
        content.add_figure(PreparedFigure::new(self.kind.figure.clone(), &MemoryPlan::AMPLE));
        if let Some(sprites) = &self.sprites {
            content.add_sprites(&self.kind.figure, sprites.clone());
        }
        content.set_kind(index, Some(self.kind.clone()));
    }
}

fn zombie() -> TestKind {
    ZOMBIE.clone()
}

/// All that a test draws.
#[derive(Clone, Copy)]
struct TestContent<'a> {
    kinds: &'a [TestKind],
    scenery: &'a Scenery,
}

/// A renderer under validation, and the inputs of its next frame.
struct Harness {
    renderer: Renderer,
    inputs: FrameInputs,
}

impl Harness {
    fn new(options: RendererOptions) -> Self {
        Self::with_limits(options, |limits| limits)
    }

    fn with_limits(
        options: RendererOptions,
        limits: impl FnOnce(ResourceLimits) -> ResourceLimits,
    ) -> Self {
        let kinds = &[zombie()];
        Self::with_content(TestContent { kinds, scenery: &Scenery::default() }, options, limits)
    }

    fn with_content(
        content: TestContent,
        options: RendererOptions,
        limits: impl FnOnce(ResourceLimits) -> ResourceLimits,
    ) -> Self {
        Self::on_device(Gpu::headless(&VALIDATED).unwrap(), content, options, limits)
    }

    /// A harness that draws the zombie in these surroundings.
    fn with_scenery(scenery: &Scenery, effects: Effects) -> Self {
        let kinds = &[zombie()];
        Self::with_content(
            TestContent { kinds, scenery },
            RendererOptions { effects, ..OPTIONS },
            |limits| limits,
        )
    }

    fn on_device(
        gpu: Gpu,
        content: TestContent,
        options: RendererOptions,
        limits: impl FnOnce(ResourceLimits) -> ResourceLimits,
    ) -> Self {
        let limits = limits(ResourceLimits::new(&gpu, options.figures, MemoryPlan::LEAN));
        let pipelines =
            Pipelines::new(gpu, options.raster, &options.effects, &Cache::off(), &POOL, &|_| {})
                .unwrap();
        let mut renderer =
            Renderer::with_limits(pipelines, options, limits, &content.scenery.lights).unwrap();
        for (index, kind) in (0..).zip(content.kinds) {
            kind.add_to(renderer.content(), index);
        }
        for (index, model) in (0..).zip(&content.scenery.models) {
            renderer.content().set_mesh(index, Some(Arc::new(model.clone())));
        }
        renderer.content().add_scenery(&content.scenery.props);
        renderer.send_content(&POOL).unwrap();

        let lighting = Lighting {
            towards_sun: vec3(0.8, 0.5, 0.3).normalize(),
            sun: Vec3::ONE,
            ambient: Vec3::splat(0.3),
            exposure: 1.0,
            ..Default::default()
        };
        let camera = looking(vec3(0.0, 2.5, 4.0), vec3(0.0, 0.0, -12.0));
        let inputs = FrameInputs {
            camera,
            lighting,
            tiers: TierDistances::default(),
            capture: None,
            figures: 0,
            seconds: 0.0,
            blasts: Default::default(),
        };
        Self { renderer, inputs }
    }

    /// Draws one frame, and waits for it.
    fn draw(&mut self, figures: &[Instance], capture: Option<Capture>) -> (RgbaImage, FrameCounts) {
        self.renderer.begin().unwrap();
        self.renderer.stream()[..figures.len()].copy_from_slice(figures);
        self.renderer
            .draw(&POOL, &FrameInputs { figures: figures.len(), capture, ..self.inputs })
            .unwrap();
        let picture = self.renderer.picture().unwrap();
        (picture, self.renderer.finish().unwrap().pop().unwrap().counts)
    }

    /// Draws some frames, and gives the light in the last, before bloom and the tone curve.
    fn draw_hdr(&mut self, figures: &[Instance], frames: u32) -> HdrImage {
        for _ in 0..frames {
            self.draw(figures, None);
        }
        let size = self.renderer.picture_size();
        let halves: Vec<[u16; 4]> = self
            .renderer
            .gpu()
            .read_back((size[0] * size[1]) as usize, |commands, to| {
                let image = self.renderer.last_resolved();
                commands.transition(image, ImageLayout::General, ImageLayout::TransferSrcOptimal);
                commands.copy_from_texture(image, to);
                commands.transition(image, ImageLayout::TransferSrcOptimal, ImageLayout::General);
            })
            .unwrap();
        let light = |bits: &[u16; 4]| {
            Vec3::from([0, 1, 2].map(|channel| f16::from_bits(bits[channel]).to_f32()))
        };
        HdrImage { light: halves.iter().map(light).collect(), size, camera: self.inputs.camera }
    }

    /// The pixels that figures cover.
    fn coverage(&mut self, figures: &[Instance]) -> usize {
        self.draw(figures, Some(Capture::Mask)).0.pixels().filter(|pixel| pixel[0] > 0).count()
    }
}

/// The linear light of each pixel of a frame.
struct HdrImage {
    light: Vec<Vec3>,
    size: [u32; 2],
    camera: Camera,
}

impl HdrImage {
    /// The light of the pixel in which a point of the world is.
    #[track_caller]
    fn at(&self, point: Vec3) -> Vec3 {
        let (view, offset) = (self.camera.view(self.size, Vec2::ZERO), point - self.camera.eye);
        let [right, up, depth] =
            [view.right, view.up, view.forward].map(|axis| offset.dot(axis.into()));
        let pixel =
            Vec2::new(view.centre_x, view.centre_y) + Vec2::new(right, -up) / depth * view.focal;
        assert!(
            pixel.min_element() >= 0.0 && pixel.x < self.size[0] as f32,
            "{point} is out of sight"
        );
        self.light[pixel.y as usize * self.size[0] as usize + pixel.x as usize]
    }

    /// The mean difference in green from another, over the mean of green.
    fn difference(&self, other: &Self) -> f32 {
        let apart: f32 = self.light.iter().zip(&other.light).map(|(a, b)| (a.y - b.y).abs()).sum();
        apart / self.total()
    }

    fn total(&self) -> f32 {
        self.light.iter().map(|light| light.y).sum()
    }
}

#[track_caller]
fn assert_near(measured: f32, expected: f32, share: f32) {
    assert!(
        (measured - expected).abs() <= share * expected,
        "{measured} where {expected} was expected"
    );
}

fn looking(eye: Vec3, target: Vec3) -> Camera {
    let forward = (target - eye).normalize();
    let right = forward.cross(Vec3::Y).normalize();
    Camera { eye, right, forward, vertical_fov_radians: 0.8, near_metres: 0.1 }
}

/// A square of figures that recedes from the origin along -Z, at every heading and phase.
fn horde(side: u32, spacing: f32) -> Vec<Instance> {
    let figure = |id: u32| {
        let [a, b, c, d] =
            instance::hash(id ^ 0xabcd).to_le_bytes().map(|byte| f32::from(byte) / 256.0);
        let [x, z] =
            [(id % side) as f32 + a * 0.6 - side as f32 / 2.0, (id / side) as f32 + b * 0.6];
        let (yaw, poses) = ((c * 65536.0) as u16, [instance::cursor(0, d), 0]);
        Instance {
            position: [x * spacing, 0.0, -z * spacing],
            id,
            yaw,
            poses,
            ..Default::default()
        }
    };
    (0..side * side).map(figure).collect()
}

/// The share of pixels that are the same to within rounding.
fn agreement(a: &RgbaImage, b: &RgbaImage) -> f64 {
    let same = a
        .pixels()
        .zip(b.pixels())
        .filter(|(a, b)| (0..3).all(|channel| a[channel].abs_diff(b[channel]) <= 2));
    same.count() as f64 / a.pixels().len() as f64
}
