// The records that the host and the shaders exchange. Like `numbers.rs`, it is both WGSL and Rust.

structures! {
    /// A camera. Shaders work relative to `eye`, which keeps their precision far from the origin.
    struct ViewConstants {
        eye: [f32; 3],
        /// The pixels that a metre spans at a metre's distance.
        focal: f32,
        right: [f32; 3],
        near: f32,
        up: [f32; 3],
        /// The pixel that it looks straight at, which jitter moves off the picture's centre.
        centre_x: f32,
        forward: [f32; 3],
        centre_y: f32,
    }

    /// One square of the sun's shadow map, or the map of roofs.
    struct Cascade {
        /// Relative to the eye, as is a cube's position.
        centre: [f32; 3],
        texel_metres: f32,
        /// It serves the points that are up to this far from the eye.
        reach_metres: f32,
        _pad0: u32,
        _pad1: u32,
        _pad2: u32,
    }

    /// The six shadow maps of one lamp.
    struct ShadowCube {
        position: [f32; 3],
        range: f32,
        light: u32,
        /// Falls to 0 as the lamp is about to lose its cube to a nearer one.
        strength: f32,
        _pad0: u32,
        _pad1: u32,
    }

    /// [`Blast`](crate::Blast), relative to the eye.
    struct BlastRecord {
        centre: [f32; 3],
        radius: f32,
        seconds: f32,
        seed: f32,
        _pad0: u32,
        _pad1: u32,
    }

    /// [`Sea`](crate::Sea), for the shaders.
    struct SeaRecord {
        colour: [f32; 3],
        level: f32,
        swell: f32,
        wavelength: f32,
        clarity: f32,
        _pad0: u32,
    }

    /// [`SoftGround`](crate::SoftGround), for the shaders.
    struct SoftGroundRecord {
        corner: [f32; 2],
        size: [f32; 2],
        mud: f32,
        dust: f32,
        /// The time since the frame before.
        seconds: f32,
        _pad0: u32,
    }

    /// The uniform buffer of one frame.
    struct FrameConstants {
        view: ViewConstants,
        last_view: ViewConstants,
        towards_sun: [f32; 3],
        exposure: f32,
        sun: [f32; 3],
        fog_per_metre: f32,
        zenith: [f32; 3],
        emission: f32,
        horizon: [f32; 3],
        output: u32,
        ambient: [f32; 3],
        page_bits: u32,
        size: [u32; 2],
        figures: u32,
        props: u32,
        /// The distance at which a metre of error, or of texel, shrinks to what can be allowed.
        lod_reach: f32,
        impostor_reach: f32,
        /// Distances that the user has set. Each is negative where projected size decides.
        near_metres: f32,
        impostor_metres: f32,
        cull_metres: f32,
        /// Triangles with edges of up to these many pixels go to the compute rasteriser or, if there is none, are culled
        /// one by one for the hardware.
        figure_split: f32,
        prop_split: f32,
        /// The room in each of the two lists of those that are left.
        triangle_capacity: u32,
        visible_capacity: u32,
        impostor_capacity: u32,
        /// The picture that is shown, which may be larger than `size`.
        output_size: [u32; 2],
        /// The two axes of the sun's maps.
        sun_x: [f32; 3],
        wetness: f32,
        sun_y: [f32; 3],
        haze_per_metre: f32,
        /// Scales the lights that go out by day.
        lamps: f32,
        clouds: f32,
        lights: u32,
        /// Moves every dither on from frame to frame. It is 0 without TAA.
        noise: u32,
        /// The frames like this one that have gone just before it.
        history_frames: u32,
        occlusion_culling: u32,
        taa: u32,
        reflections: u32,
        /// 0 turns each off.
        occlusion_samples: u32,
        haze_samples: u32,
        shadow_metres: f32,
        rays: u32,
        ray_budget: u32,
        cascade_side: u32,
        cube_side: u32,
        caster_capacity: u32,
        /// A bit for each cascade and then each cube: whose scenery is drawn again in this frame,
        /// which are in use, and which of those have a layer for the crowd.
        stale_maps: u32,
        live_maps: u32,
        crowd_maps: u32,
        /// How far a BLAS may be from its figure.
        blas_error: f32,
        /// The props before this one may move, and so cast through the crowd's layer.
        dynamic_props: u32,
        /// The row of the matrices at which the palettes begin. It is never 0.
        first_palette: u32,
        blast_count: u32,
        air_per_metre: f32,
        sea: SeaRecord,
        /// What moves the clouds, the rain and the waves.
        seconds: f32,
        rain: f32,
        cloud_steps: u32,
        has_sea: u32,
        glow: [f32; 3],
        /// Whether the map of roofs is drawn again in this frame.
        stale_roofs: u32,
        towards_glow: [f32; 3],
        night: f32,
        /// The square of that map, which looks straight down.
        roofs: Cascade,
        soft_ground: SoftGroundRecord,
        /// The farthest first.
        blasts: [BlastRecord; MAX_BLASTS as usize],
        cascades: [Cascade; CASCADES as usize],
        cubes: [ShadowCube; SHADOW_LAMPS as usize],
    }

    /// [`ae3d_core::instance::Instance`], as words.
    struct PackedInstance {
        position: [f32; 3],
        id: u32,
        moved_xy: u32,
        moved_z_yaw: u32,
        poses: u32,
        turned_advanced_blend_kind: u32,
    }

    /// A kind of figure. Its model has the same index. One that has no clips is not there.
    struct KindRecord {
        /// The middle of its sprites, and the metres across their texels, which is 0 if it has none.
        pivot: [f32; 3],
        texel_metres: f32,
        /// The texels that their depth spans either way.
        depth_texels: f32,
        /// The mean width of its silhouette.
        girth: f32,
        /// Scales their emission. At 0 they hold none.
        glow: f32,
        first_sprite_word: u32,
        angles: u32,
        rings: u32,
        layers: u32,
        /// The number of its choices of parts.
        choices: u32,
        /// Its size over its model's.
        scale: f32,
        first_matrix: u32,
        joint_count: u32,
        first_clip: u32,
        clip_count: u32,
        /// Each clip has the bounds of the whole figure, then those of each of its clusters.
        first_bound: u32,
        bounds_per_clip: u32,
        /// The first of its BLASes, of which each baked frame has one. They hold the body, and no optional part.
        first_blas: u32,
        shadowless: u32,
        airborne: u32,
        /// The bit of the layer that carries a light, or 0.
        light_layer: u32,
        _pad0: u32,
    }

    /// A point or spot light. In their table the scene's lights come first, and the frame's visible
    /// ones follow, relative to the eye.
    struct LightRecord {
        position: [f32; 3],
        range: f32,
        intensity: [f32; 3],
        nocturnal: u32,
        /// The cosine from `direction`, less `cone_edge`, times `cone_gain`, is 1 inside its beam.
        direction: [f32; 3],
        cone_edge: f32,
        cone_gain: f32,
        shadows: u32,
        cube: u32,
        _pad0: u32,
    }

    /// [`ae3d_data::Palette`], for the shaders.
    struct PaletteRecord {
        colours: [[u32; 4]; 8],
        shades: [f32; 2],
        count: u32,
        takes_tint: u32,
    }

    /// What makes one figure of a kind differ from the next.
    struct VarietyRecord {
        /// The bytes of each are its first layer, its parts and its blanks.
        choices: [[u32; 4]; 2],
        palettes: [PaletteRecord; 3],
        grime: f32,
        blood: f32,
        /// The joint that moves its light, and the share of its figures that carry one.
        light_joint: u32,
        light_share: f32,
        /// That light, at rest.
        light: LightRecord,
    }

    /// An axis-aligned box.
    struct BoundsRecord {
        low: [f32; 3],
        _pad0: u32,
        high: [f32; 3],
        _pad1: u32,
    }

    /// A model's bounds, and its chain of LODs.
    struct ModelRecord {
        centre: [f32; 3],
        radius: f32,
        half_size: [f32; 3],
        first_lod: u32,
        lod_count: u32,
        has_cutouts: u32,
        /// The address of a mesh's BLAS, once it has one.
        blas: [u32; 2],
    }

    /// One level of detail of a model.
    struct LodRecord {
        /// What decides its distance, and how far it truly is from the full mesh.
        error: f32,
        stray_metres: f32,
        first_cluster: u32,
        cluster_count: u32,
    }

    /// A cluster (meshlet) of up to `GROUP_THREADS` vertices and triangles.
    struct ClusterRecord {
        /// Its bounds before skinning.
        centre: [f32; 3],
        radius: f32,
        half_size: [f32; 3],
        /// Where its bounds are among those of a figure's clip.
        bound: u32,
        first_vertex: u32,
        vertex_count: u32,
        first_triangle: u32,
        triangle_count: u32,
        material: u32,
        lod: u32,
        /// The root mean square of its triangles' longest edges.
        edge_metres: f32,
        layer: u32,
    }

    /// A vertex before skinning.
    struct VertexRecord {
        position: [f32; 3],
        weights: u32,
        joints: [u32; 2],
        uv: [f32; 2],
        normal: [u32; 2],
        colour: u32,
        tint: f32,
    }

    /// A vertex of a height grid. At a whole `VertexRecord` each, a large grid would not fit one binding.
    struct GridVertexRecord {
        /// Its x and z, in 16 bits each.
        point: u32,
        height: f32,
        /// The x and z of its normal, which faces up.
        normal: u32,
    }

    /// [`ae3d_data::TextureMap`], for the shaders.
    struct MapRecord {
        /// The columns of its transform.
        axes: [f32; 4],
        offset: [f32; 2],
        /// The texels across its image before that was fitted to an array, if they show as squares, and else 0.
        nearest_size: [f32; 2],
        wrap: [u32; 2],
        texture: u32,
        second_uv: u32,
    }

    /// A metallic-roughness material.
    struct MaterialRecord {
        colour: [f32; 4],
        emission: [f32; 3],
        /// 0 where it is opaque.
        alpha_cutoff: f32,
        double_sided: u32,
        blended: u32,
        unlit: u32,
        /// Whether its clusters' triangles are followed by `EXTRA_WORDS` for each vertex.
        has_extras: u32,
        roughness: f32,
        metallic: f32,
        normal_scale: f32,
        occlusion_strength: f32,
        nocturnal: u32,
        /// A `Ground`.
        ground: u32,
        _pad0: u32,
        _pad1: u32,
        /// In the order of `Map`.
        maps: [MapRecord; 5],
    }

    /// An animation clip's frames in the pose bank.
    struct ClipRecord {
        first_frame: u32,
        frame_count: u32,
        loops: u32,
    }

    /// A placed copy of a model.
    struct PropRecord {
        rows: [[f32; 4]; 3],
        colour: u32,
        model: u32,
        /// The most that it stretches any length. At 0 it is not there.
        scale: f32,
        /// Flat ground has nothing under it to shade.
        casts: u32,
        /// Where it was in the last frame.
        last_rows: [[f32; 4]; 3],
    }

    /// A draw for the homogeneous rasteriser: one stripe of the rows that a cluster covers.
    struct ClusterDraw {
        owner: u32,
        cluster: u32,
        /// A shadow map, or for a blended cluster its index among the visible ones.
        destination: u32,
        /// The first row in the low half, and the number of stripes in the high.
        stripe: u32,
    }

    /// A copy of up to `GROUP_THREADS` uploaded rows, of four words each, into a table.
    struct ScatterCopy {
        table: u32,
        source: u32,
        destination: u32,
        rows: u32,
    }

    /// Vulkan's record of one instance in a TLAS.
    struct RayInstance {
        rows: [[f32; 4]; 3],
        index_mask: u32,
        offset_flags: u32,
        blas: [u32; 2],
    }

    /// A corner of one of the overlay's triangles.
    struct OverlayRecord {
        pixel: [f32; 2],
        /// The corners of the rectangle of pixels that it is cut to, each as two halves.
        clip: [u32; 2],
        uv: u32,
        /// Along the camera's axis, or 0 if it is not in the scene.
        metres: f32,
        /// The first word of its image, or else `OVERLAY_SOLID` or `OVERLAY_RING`.
        fill: u32,
        colour: u32,
    }
}
