// Splices the impostor into three.js's own materials, so that it takes the scene's lights, shadows, fog and tone mapping.

import { ShaderChunk } from 'three';
import { fragmentFunctions, vertexFunctions } from './shader.js';

/** Makes a lit material, or the depth or distance material of a shadow map, draw impostors. */
export function drawImpostors(material, uniforms) {
  const isShadowCaster = material.isMeshDepthMaterial || material.isMeshDistanceMaterial;
  material.defines = { ...material.defines, ...(isShadowCaster && { SHADOW_CASTER: '' }) };

  material.onBeforeCompile = (shader) => {
    Object.assign(shader.uniforms, uniforms);
    shader.vertexShader = shader.vertexShader
      .replace('void main() {', `${vertexFunctions}\n$&`)
      .replace('#include <begin_vertex>', 'vec3 transformed = placeBillboard(position.xy);');
    shader.fragmentShader = shader.fragmentShader
      .replace('void main() {', `${fragmentFunctions}\n$&\n${traceSurface}`)
      .replace('#include <shadowmap_pars_fragment>', shadowCoordinatesAsVariables)
      .replace('#include <logdepthbuf_fragment>', 'float vFragDepth = 1.0 + surfaceClip.w;\n$&')
      .replace('#include <map_fragment>', 'diffuseColor *= vec4(surface.albedo, surface.coverage);')
      .replace('#include <normal_fragment_maps>', lightSurface);
  };
}

const traceSurface = /* glsl */ `
  Surface surface = traceImpostor();
  vec4 surfaceClip = projectionMatrix * vec4(surface.position, 1.0);
  #ifdef USE_REVERSED_DEPTH_BUFFER
    gl_FragDepth = surfaceClip.z / surfaceClip.w;
  #else
    gl_FragDepth = 0.5 * surfaceClip.z / surfaceClip.w + 0.5;
  #endif
`;

// three.js finds a point's place in the shadow maps for each vertex, which would be the flat billboard's. So its
// varyings become plain variables, and its vertex code runs again for each pixel, on the figure's own surface.
const shadowCoordinatesAsVariables = /* glsl */ `
  ${ShaderChunk.shadowmap_pars_fragment.replaceAll('varying ', '')}
  #if NUM_DIR_LIGHT_SHADOWS > 0
    uniform mat4 directionalShadowMatrix[NUM_DIR_LIGHT_SHADOWS];
  #endif
  #if NUM_POINT_LIGHT_SHADOWS > 0
    uniform mat4 pointShadowMatrix[NUM_POINT_LIGHT_SHADOWS];
  #endif
  #if NUM_SPOT_LIGHT_COORDS > 0
    uniform mat4 spotLightMatrix[NUM_SPOT_LIGHT_COORDS];
  #endif
`;

const lightSurface = /* glsl */ `
  normal = surface.normal;
  nonPerturbedNormal = surface.normal;
  vec3 vViewPosition = -surface.position;

  #define HAS_NORMAL
  vec3 transformedNormal = surface.normal;
  vec4 mvPosition = vec4(surface.position, 1.0);
  vec4 worldPosition = vec4((surface.position - viewMatrix[3].xyz) * mat3(viewMatrix), 1.0);
  #include <shadowmap_vertex>
`;
