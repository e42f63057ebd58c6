import * as THREE from 'three';

const VERSION = 1;
/** The tiles in a row of the shader's table. Each takes two texels. */
const TILES_PER_ROW = 512;

/** A figure's baked pictures, which any number of crowds can share. */
export class ImpostorAtlas {
  /** Loads the folder, given by its URL, that holds `atlas.json` and the three pages. */
  static async load(folder) {
    const textures = new THREE.TextureLoader();
    const loadPage = (name) => textures.loadAsync(`${folder}/${name}`).catch(() => {
      throw new Error(`cannot load ${folder}/${name}`);
    });
    const [sidecar, albedo, normal, mask] = await Promise.all([
      new THREE.FileLoader().setResponseType('json').loadAsync(`${folder}/atlas.json`),
      ...['albedo.png', 'normal.png', 'mask.png'].map(loadPage),
    ]);
    if (sidecar.packed_atlas !== VERSION) {
      throw new Error(`${folder}/atlas.json is not a packed atlas of version ${VERSION}; export it again`);
    }
    return new ImpostorAtlas(sidecar, albedo, normal, mask);
  }

  constructor(sidecar, albedo, normal, mask) {
    /** The model's name. */
    this.figure = sidecar.figure;
    /** Its standing height in metres. */
    this.height = sidecar.height;
    /** The centre and the radius of a sphere that holds every pose. */
    this.pivot = new THREE.Vector3(...sidecar.pivot);
    this.radius = sidecar.radius;
    /**
     * Each clip's `name` and `seconds`, and whether it `loops`. One pass covers `stride` metres, at a `heading` in
     * degrees from +Z towards +X.
     */
    this.clips = sidecar.clips;
    /** The colours from which a figure picks, for each of its three regions. */
    this.palettes = sidecar.palettes;

    // The mips are tiles in the pages, so the textures need none.
    for (const page of [albedo, normal, mask]) {
      page.flipY = false;
      page.generateMipmaps = false;
      page.minFilter = THREE.LinearFilter;
    }
    albedo.colorSpace = THREE.SRGBColorSpace;
    mask.format = THREE.RGFormat;

    this.uniforms = {
      albedoPage: { value: albedo },
      normalPage: { value: normal },
      maskPage: { value: mask },
      tileTable: { value: makeTileTable(sidecar.tiles) },
      pivot: { value: this.pivot },
      depthRange: { value: sidecar.depth_range },
      texelMetres: { value: sidecar.texel_metres },
      angles: { value: sidecar.angles },
      rings: { value: sidecar.rings },
      ringStep: { value: THREE.MathUtils.degToRad(sidecar.ring_degrees) },
    };
  }

  /** The clip that has this name. */
  clip(name) {
    const clip = this.clips.find((clip) => clip.name === name);
    if (!clip) {
      throw new Error(`${this.figure} has no clip ${name}; it has ${this.clips.map((clip) => clip.name).join(', ')}`);
    }
    return clip;
  }

  /** Frees the textures. */
  dispose() {
    for (const { value } of Object.values(this.uniforms)) {
      if (value.isTexture) value.dispose();
    }
  }
}

function makeTileTable(tiles) {
  const rows = Math.ceil(tiles.length / TILES_PER_ROW);
  const numbers = new Float32Array(rows * TILES_PER_ROW * 8);
  tiles.forEach((tile, index) => numbers.set(tile, index * 8));

  const table = new THREE.DataTexture(numbers, TILES_PER_ROW * 2, rows, THREE.RGBAFormat, THREE.FloatType);
  table.needsUpdate = true;
  return table;
}
