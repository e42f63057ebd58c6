import * as THREE from 'three';
import { drawImpostors } from './material.js';

/**
 * Any number of animated figures, in one draw call.
 *
 * It is an `InstancedMesh`, so `setMatrixAt` places a figure and `count` hides the last ones. A figure stands on its
 * origin and faces +Z. Each starts in the atlas's first clip, in colours of its own from the atlas's palettes.
 */
export class ImpostorCrowd extends THREE.InstancedMesh {
  #clock = { value: 0 };

  constructor(atlas, count) {
    const finish = { roughness: 1, alphaTest: 0.5, shadowSide: THREE.FrontSide };
    super(makeBillboard(count), new THREE.MeshStandardMaterial(finish), count);
    this.atlas = atlas;
    this.customDepthMaterial = new THREE.MeshDepthMaterial();
    this.customDistanceMaterial = new THREE.MeshDistanceMaterial();
    for (const material of [this.material, this.customDepthMaterial, this.customDistanceMaterial]) {
      drawImpostors(material, { ...atlas.uniforms, clock: this.#clock });
    }
    // three.js measures an InstancedMesh once, and figures walk out of those bounds.
    this.frustumCulled = false;

    for (let index = 0; index < count; index++) {
      this.play(index, atlas.clips[0].name);
      atlas.palettes.forEach((palette, region) => this.setRegionColorAt(index, region, pickColor(palette)));
    }
  }

  /** Advances every figure's clip. Call it once a frame. */
  update(seconds) {
    this.#clock.value += seconds;
  }

  /**
   * Starts a figure on a clip, at a `phase` from 0 to 1, and at `rate` times the clip's own speed. The feet stay
   * planted if the figure moves at `rate * clip.stride / clip.seconds` metres a second.
   */
  play(index, name, { rate = 1, phase = 0 } = {}) {
    const clip = this.atlas.clip(name);
    const cyclesPerSecond = clip.seconds > 0 ? rate / clip.seconds : 0;
    const { figureClip, figurePlayback } = this.geometry.attributes;
    figureClip.setXYZ(index, clip.first_cell, clip.frames, clip.loops ? 1 : 0);
    figurePlayback.setXY(index, phase - cyclesPerSecond * this.#clock.value, cyclesPerSecond);
    figureClip.needsUpdate = true;
    figurePlayback.needsUpdate = true;
  }

  /** The passes that a figure has made through its clip. Give it to `play` to change pace without a jump. */
  getPhaseAt(index) {
    const { figurePlayback } = this.geometry.attributes;
    return figurePlayback.getX(index) + figurePlayback.getY(index) * this.#clock.value;
  }

  /** Tints a figure, as for a team: the whole of a model, or the shirt of the built-in zombie. */
  setColorAt(index, color) {
    this.atlas.palettes.forEach((palette, region) => {
      if (palette.takes_tint) this.setRegionColorAt(index, region, color);
    });
    return this;
  }

  /** Sets the colour that multiplies one region of the tint mask: 0, 1 or 2. */
  setRegionColorAt(index, region, color) {
    const { figureColors } = this.geometry.attributes;
    color.toArray(figureColors.array, index * 9 + region * 3);
    figureColors.needsUpdate = true;
  }

  /** Frees all but the atlas, which other crowds may share. */
  dispose() {
    super.dispose();
    for (const part of [this.geometry, this.material, this.customDepthMaterial, this.customDistanceMaterial]) {
      part.dispose();
    }
  }
}

/** A square from -1 to 1, which the shader turns and sizes, with room for the state of each figure. */
function makeBillboard(count) {
  const column = (size) => new THREE.InstancedBufferAttribute(new Float32Array(count * size), size);
  return new THREE.PlaneGeometry(2, 2)
    .setAttribute('figureClip', column(3))
    .setAttribute('figurePlayback', column(2))
    .setAttribute('figureColors', column(9));
}

function pickColor({ colours, shades }) {
  const [red, green, blue] = colours[THREE.MathUtils.randInt(0, colours.length - 1)];
  const color = new THREE.Color().setRGB(red / 255, green / 255, blue / 255, THREE.SRGBColorSpace);
  return color.multiplyScalar(THREE.MathUtils.randFloat(...shades));
}
