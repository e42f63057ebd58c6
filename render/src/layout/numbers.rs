// The numbers that the host and the shaders must agree on. build.rs reads this file as WGSL, where
// `Binding::HiZ` is `BINDING_HI_Z`, and `mod.rs` reads it as Rust.

constants! {
    /// The bindings over which the instance stream is paged.
    const STREAM_PAGES: u32 = 4;
    /// The threads of a workgroup that takes one item each.
    const GROUP_THREADS: u32 = 128;
    /// The side of the square of pixels that a workgroup shades.
    const SHADE_TILE: u32 = 8;
    /// A slot or a cluster fits in these bits of a list's entry. The byte above holds its fade.
    const INDEX_BITS: u32 = 24;
    /// A fade's low bits hold the share of pixels, in 128ths, that have gone over to the coarser
    /// tier. With this bit an entry draws those pixels, and without it the others.
    const FADE_IN: u32 = 128;
    /// Two tiers cross-fade over this fraction of the distance at which they meet.
    const FADE_BAND: f32 = 0.08;
    /// A vertex whose index has this bit is among those of height grids.
    const GRID_VERTEX: u32 = 0x8000_0000;
    /// A height grid's texture repeats after this distance, as level ground's does.
    const GRID_TEXTURE_METRES: f32 = 6.4;
    /// A cluster that names no geometry: its figure did not fit in the list.
    const NO_CLUSTER: u32 = 0xff_ffff;
    /// An impostor whose bounding sphere is a smaller radius than this takes a single thread.
    const SMALL_IMPOSTOR_PIXELS: f32 = 6.0;
    /// The kinds of figure that a record can name. The tables have each again, for its posed figures, and the
    /// models of meshes follow those.
    const KINDS: u32 = 256;
    const FIRST_MESH: u32 = 512;
    /// A posed figure's impostor shows a standing one at its tilt, so it begins this many times as far off.
    const POSED_IMPOSTOR_DISTANCE: f32 = 3.0;
    /// A kind's first BLAS, when it has none.
    const NO_BLAS: u32 = u32::MAX;
    /// The baker's constants of these names, which `mod.rs` holds them to.
    const BUMP_LEAN: f32 = 0.75;
    const CLIP_WORDS: u32 = 4;
    const CELL_WORDS: u32 = 6;
    const CORNER_STEPS: i32 = 16;
    const DEPTH_BITS: u32 = 10;
    const NORMAL_BITS: u32 = 7;
    const ROUGHNESS_BITS: u32 = 5;
    const UNLIT: u32 = 255;
    const DITHER_SHARPNESS: f32 = 3.0;
    const PARALLAX_STEPS: u32 = 2;
    /// The words of a vertex that few materials need: its second texture coordinates, and its tangent.
    const EXTRA_WORDS: u32 = 3;
    /// A material's texture, when it has none.
    const NO_TEXTURE: u32 = u32::MAX;
    /// Any other has its layer in these bits, under the number of its size.
    const TEXTURE_LAYER_BITS: u32 = 16;
    /// The side of size n is the first of these doubled n times, but for size 0. Each is one more case in every
    /// sampling shader, so the small ones are far apart.
    const TEXTURE_SIDE: u32 = 128;
    const SMALLEST_TEXTURE_SIDE: u32 = 64;
    /// Level n of the Hi-Z pyramid has a texel for each square of 2^n pixels. There is no level 0.
    const HI_Z_LEVELS: u32 = 10;
    /// The levels that one dispatch reduces. Lights are listed by the texels of this level.
    const TILE_LEVEL: u32 = 5;
    /// The words of a tile: the number of its lights, then the lights.
    const TILE_WORDS: u32 = 256;
    const MAX_VISIBLE_LIGHTS: u32 = 1 << 14;
    /// What casts through maps: the sun's cascades, then lamps with a cube each.
    const CASCADES: u32 = 5;
    const SHADOW_LAMPS: u32 = 16;
    /// A cube that no lamp has, or a lamp that has no cube.
    const NO_LAMP: u32 = u32::MAX;
    /// Figures cast from this far past the shadow distance, at which their shadows have faded out.
    const CASTER_MARGIN_METRES: f32 = 4.0;
    /// The tiles along the side of a cascade, and of a cube's face, in which receivers are marked.
    const CASCADE_TILES: u32 = 128;
    const CUBE_TILES: u32 = 64;
    /// The nearest blended surfaces that a pixel keeps.
    const TRANSPARENT_LAYERS: u32 = 4;
    /// The bits of a blended cluster's index in the list of draws. Shadow draws come after those.
    const TRANSPARENT_DRAW_BITS: u32 = 15;
    /// The rings about the eye in which figures are counted, to find how far the rays' budget goes.
    const REACH_RINGS: u32 = 256;
    /// The texels along the side of the map of roofs.
    const ROOF_SIDE: u32 = 512;
    /// The cells of mud that a texel of dust spans.
    const DUST_CELLS: u32 = 4;
    const MAX_BLASTS: u32 = 16;
    /// The times after which a blast's smoke has cleared, and its scorch has faded.
    const SMOKE_SECONDS: f32 = 7.0;
    const SCORCH_SECONDS: f32 = 25.0;
    const BLOOM_LEVELS: u32 = 6;
    /// The words that come before the texels of each of the overlay's images.
    const OVERLAY_IMAGE_WORDS: u32 = 3;
    /// The fills of the overlay that are not images.
    const OVERLAY_SOLID: u32 = 0xffff_ffff;
    const OVERLAY_RING: u32 = 0xffff_fffe;
    /// That ring's radius in texture coordinates, about their middle. A triangle within those can hold it.
    const OVERLAY_RING_RADIUS: f32 = 0.24;
}

enumerations! {
    /// The number of each resource. A pipeline binds only those that its shaders use.
    enum Binding {
        FrameConstants,
        Page0,
        Page1,
        Page2,
        Page3,
        Kinds,
        Models,
        Lods,
        Clusters,
        Vertices,
        GridVertices,
        Triangles,
        Materials,
        Clips,
        Bounds,
        Matrices,
        Props,
        Varieties,
        Sprites,
        Textures0,
        Textures1,
        Textures2,
        Textures3,
        Textures4,
        LinearTextures0,
        LinearTextures1,
        LinearTextures2,
        LinearTextures3,
        LinearTextures4,
        CloudNoise,
        TextureSampler,
        ClampSampler,
        Counters,
        IndirectCommands,
        Visible,
        RasterQueues,
        CulledTriangles,
        Receivers,
        Impostors,
        Visibility,
        HardwareIds,
        HardwareDepth,
        HiZ,
        Retest,
        CasterQueue,
        Lights,
        LightTiles,
        ClusterDraws,
        Uploads,
        SceneryMaps,
        CrowdMaps,
        Roofs,
        Footfalls,
        Mud,
        MudSampled,
        Dust,
        DustSampled,
        TransparentLayers,
        Depth,
        Normal,
        Albedo,
        Motion,
        LightVisibility,
        Haze,
        Lit,
        Reflection,
        Resolved,
        ResolvedSampled,
        History,
        Bloom,
        BloomSampled,
        Picture,
        Overlay,
        OverlayImages,
        SceneryTlas,
        CrowdTlas,
        RayInstances,
        BlasAddresses,
        RayRings,
    }

    /// The words of the counter buffer. The first three also number the raster queues.
    enum Counter {
        Compute,
        Solid,
        Cutout,
        SolidTriangles,
        CutoutTriangles,
        Visible,
        SmallImpostors,
        LargeImpostors,
        Near,
        Far,
        Impostor,
        Triangles,
        Overflowed,
        EarlyImpostors,
        Lights,
        LostLights,
        LostDraws,
        TransparentDraws,
        QueuedCasters,
        ShadowDraws,
        Traced,
        TracedRings,
    }

    /// The indirect commands, of four words each.
    enum Indirect {
        ClusterCull,
        ComputeClusters,
        SmallImpostors,
        LargeImpostors,
        Solid,
        Cutout,
        SolidTriangles,
        CutoutTriangles,
        TransparentDraws,
        PixelReceivers,
        HazeReceivers,
        QueuedCasters,
        ShadowDraws,
    }

    /// A material's maps. The first two are in sRGB.
    enum Map {
        Albedo,
        Emission,
        Finish,
        Normal,
        Occlusion,
    }

    /// [`ae3d_data::Wrap`], for the shaders.
    enum Wrap {
        Repeat,
        Clamp,
        Mirror,
    }

    /// [`ae3d_data::GroundSurface`], for the shaders.
    enum Ground {
        None,
        Asphalt,
        Grass,
        Earth,
    }

    /// The tables that a frame's changes are scattered into.
    enum Table {
        Props,
        Lights,
        Matrices,
    }

    /// The lit picture, or a capture in its place.
    enum Output {
        Lit,
        Albedo,
        Normals,
        Motion,
        Tiers,
        Mask,
        Routes,
    }
}
