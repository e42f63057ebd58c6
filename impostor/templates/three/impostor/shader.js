// The impostor's GLSL. The vertex stage picks the cell nearest to a figure's phase and to the camera, and puts a
// billboard over it. The fragment stage follows each pixel's ray into that cell's depth.
//
// "Cell space" is in metres from the pivot: x to the right of the cell's picture, y up it, and z towards its camera.

const shared = /* glsl */ `
  uniform sampler2D tileTable;
  uniform float depthRange;
  uniform float texelMetres;

  varying vec3 vOnBillboard;
  varying vec3 vToCamera;
  flat varying int vCell;
  flat varying mat3 vViewFromCell;
  flat varying vec3 vViewPivot;
  flat varying mat3 vColors;

  const int MIPS = 4;

  // The used rectangle of one mip of one cell, in that mip's texels.
  struct Tile {
    vec2 inPage;
    vec2 size;
    vec2 fromPivot;
    float texelMetres;
  };

  Tile findTile(int cell, int mip) {
    int index = 2 * (cell * MIPS + mip);
    int width = textureSize(tileTable, 0).x;
    ivec2 entry = ivec2(index % width, index / width);
    vec4 rectangle = texelFetch(tileTable, entry, 0);
    vec2 fromPivot = texelFetch(tileTable, entry + ivec2(1, 0), 0).xy;
    return Tile(rectangle.xy, rectangle.zw, fromPivot, texelMetres * float(1 << mip));
  }
`;

export const vertexFunctions = /* glsl */ `
  ${shared}

  uniform vec3 pivot;
  uniform int angles;
  uniform int rings;
  uniform float ringStep;
  uniform float clock;

  // The clip's first cell, its frames, and 1 if it loops.
  attribute vec3 figureClip;
  // The phase when the clock read zero, and its growth in a second.
  attribute vec2 figurePlayback;
  // A column for each region of the tint mask.
  attribute mat3 figureColors;

  int currentFrame() {
    float phase = figurePlayback.x + figurePlayback.y * clock;
    float frames = figureClip.y;
    if (figureClip.z > 0.0) {
      return int(round(fract(phase) * frames)) % int(frames);
    }
    return int(round(clamp(phase, 0.0, 1.0) * (frames - 1.0)));
  }

  // The right, up and towards-camera axes of a view, in figure space.
  mat3 viewAxes(float azimuth, float elevation) {
    vec3 right = vec3(cos(azimuth), 0.0, -sin(azimuth));
    vec3 towards = vec3(sin(azimuth) * cos(elevation), sin(elevation), cos(azimuth) * cos(elevation));
    return mat3(right, cross(towards, right), towards);
  }

  // The place in figure space of one corner, from -1 to 1, of the billboard.
  vec3 placeBillboard(vec2 corner) {
    // An orthographic camera is infinitely far away, so its w is 0.
    mat4 viewFromFigure = modelViewMatrix * instanceMatrix;
    bool isParallel = projectionMatrix[3][3] == 1.0;
    vec4 camera = inverse(viewFromFigure) * (isParallel ? vec4(0, 0, 1, 0) : vec4(0, 0, 0, 1));
    vec3 toCamera = camera.xyz - pivot * camera.w;
    float level = length(toCamera.xz);
    float azimuth = level > 0.0 ? atan(toCamera.x, toCamera.z) : 0.0;
    float elevation = atan(toCamera.y, level);

    float angleStep = PI2 / float(angles);
    int angle = (int(round(azimuth / angleStep)) + angles) % angles;
    int ring = clamp(int(round(elevation / ringStep)), 0, rings - 1);
    vCell = int(figureClip.x) + (currentFrame() * rings + ring) * angles + angle;
    mat3 figureFromCell = viewAxes(float(angle) * angleStep, float(ring) * ringStep);
    mat3 cellFromBillboard = transpose(figureFromCell) * viewAxes(azimuth, elevation);

    // The billboard covers only the box that the tile and its depth fill, as the camera sees that.
    Tile tile = findTile(vCell, 0);
    vec3 boxCentre = vec3((tile.fromPivot + tile.size / 2.0) * vec2(1, -1) * texelMetres, 0.0);
    vec3 boxReach = vec3(tile.size / 2.0 * texelMetres, depthRange);
    vec2 centre = (boxCentre * cellFromBillboard).xy;
    vec2 reach = vec2(dot(boxReach, abs(cellFromBillboard[0])), dot(boxReach, abs(cellFromBillboard[1])));
    float magnification = camera.w * depthRange / max(length(toCamera) - depthRange, depthRange);
    reach += (abs(centre) + reach) * magnification;

    vOnBillboard = cellFromBillboard * vec3(centre + corner * reach, 0.0);
    vToCamera = toCamera * figureFromCell - vOnBillboard * camera.w;
    vViewFromCell = mat3(viewFromFigure) * figureFromCell;
    vViewPivot = (viewFromFigure * vec4(pivot, 1.0)).xyz;
    vColors = figureColors;
    return pivot + figureFromCell * vOnBillboard;
  }
`;

export const fragmentFunctions = /* glsl */ `
  ${shared}

  uniform mat4 projectionMatrix;
  uniform sampler2D albedoPage;
  uniform sampler2D normalPage;
  uniform sampler2D maskPage;

  // With very few views a ray may lie near the cell's plane, where depth says nothing.
  const float LEAST_COSINE = 0.7;
  // A light sees another cell than the camera does. The caster is set back so that the two do not shade each other.
  const float SHADOW_SETBACK_TEXELS = 2.0;

  // The point of the figure that a pixel shows, in view space.
  struct Surface {
    vec3 position;
    vec3 normal;
    vec3 albedo;
    float coverage;
  };

  // The texel of the pages that shows a point of cell space. Beyond the tile, that is its empty border.
  vec2 findTexel(Tile tile, vec3 point) {
    vec2 inTile = vec2(point.x, -point.y) / tile.texelMetres - tile.fromPivot;
    return tile.inPage + clamp(inTile, vec2(0.5), tile.size - 0.5);
  }

  // The point of this pixel's ray that has a stored depth.
  vec3 slideToDepth(vec3 ray, float stored) {
    float depth = (2.0 * stored - 1.0) * depthRange;
    return vOnBillboard + ray * (depth - vOnBillboard.z) / max(ray.z, LEAST_COSINE);
  }

  Surface traceImpostor() {
    float pixelMetres = max(length(dFdx(vOnBillboard)), length(dFdy(vOnBillboard)));
    int mip = int(clamp(log2(pixelMetres / texelMetres), 0.0, float(MIPS - 1)));
    Tile tile = findTile(vCell, mip);

    // Parallax: each step slides along the ray to the depth at the last guess. One is enough in the smaller mips.
    vec3 ray = normalize(vToCamera);
    vec3 guess = vOnBillboard;
    for (int stepsLeft = mip == 0 ? 2 : 1; stepsLeft > 0; stepsLeft--) {
      guess = slideToDepth(ray, texelFetch(normalPage, ivec2(findTexel(tile, guess)), 0).b);
    }

    vec2 uv = findTexel(tile, guess) / vec2(textureSize(maskPage, 0));
    vec2 mask = textureLod(maskPage, uv, 0.0).rg;
    vec3 normalAndDepth = textureLod(normalPage, uv, 0.0).rgb;
    vec2 across = 2.0 * normalAndDepth.xy - 1.0;
    vec3 normal = vec3(across, sqrt(max(1.0 - dot(across, across), 0.0)));
    vec3 regionShares = max(1.0 - abs(2.0 * mask.g - vec3(0, 1, 2)), 0.0);
    vec3 point = slideToDepth(ray, normalAndDepth.z);
    #ifdef SHADOW_CASTER
      point -= ray * SHADOW_SETBACK_TEXELS * tile.texelMetres;
    #endif

    Surface surface;
    surface.position = vViewPivot + vViewFromCell * point;
    surface.normal = normalize(vViewFromCell * normal);
    surface.albedo = textureLod(albedoPage, uv, 0.0).rgb * (vColors * regionShares);
    surface.coverage = mask.r;
    return surface;
  }
`;
