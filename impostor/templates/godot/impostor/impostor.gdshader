// The vertex stage picks the cell nearest to a figure's phase and to the camera, and puts a
// billboard over it. The fragment stage follows each pixel's ray into that cell's depth.
//
// "Cell space" is in metres from the pivot: x to the right of the cell's picture, y up it, and z
// towards its camera.
shader_type spatial;
render_mode cull_disabled;

const int MIPS = 4;
// The texels of a figure in its table, as in impostor_crowd.gd.
const int CLIP = 0;
const int PLAYBACK = 1;
const int FIRST_COLOR = 2;
const int FIELDS = 5;
// With very few views a ray may lie near the cell's plane, where depth says nothing.
const float LEAST_COSINE = 0.7;
// A light sees another cell than the camera does. The caster is set back so that the two do not
// shade each other.
const float SHADOW_SETBACK_TEXELS = 2.0;

uniform sampler2D albedo_page : source_color, filter_linear, repeat_disable;
uniform sampler2D normal_page : filter_linear, repeat_disable;
uniform sampler2D mask_page : filter_linear, repeat_disable;
uniform sampler2D tile_table : filter_nearest;
uniform sampler2D figure_table : filter_nearest;
uniform vec3 pivot;
uniform float depth_range;
uniform float texel_metres;
uniform int angles;
uniform int rings;
uniform float ring_step;
uniform float clock;
uniform float roughness : hint_range(0, 1) = 1.0;

varying vec3 on_billboard;
varying vec3 to_camera;
varying flat int cell;
varying flat int figure;
varying flat mat3 view_from_cell;

// The used rectangle of one mip of one cell, in that mip's texels.
struct Tile {
	vec2 in_page;
	vec2 size;
	vec2 from_pivot;
	float metres;
};

vec4 read_table(sampler2D table, int index) {
	int width = textureSize(table, 0).x;
	return texelFetch(table, ivec2(index % width, index / width), 0);
}

Tile find_tile(int of_cell, int mip) {
	int index = 2 * (of_cell * MIPS + mip);
	vec4 rectangle = read_table(tile_table, index);
	vec2 from_pivot = read_table(tile_table, index + 1).xy;
	return Tile(rectangle.xy, rectangle.zw, from_pivot, texel_metres * float(1 << mip));
}

// A clip is its first cell, its frames, and 1 if it loops. Playback is the phase when the clock
// read zero, and its growth in a second.
int current_frame(vec3 clip, vec2 playback) {
	float phase = playback.x + playback.y * clock;
	if (clip.z > 0.0) {
		return int(round(fract(phase) * clip.y)) % int(clip.y);
	}
	return int(round(clamp(phase, 0.0, 1.0) * (clip.y - 1.0)));
}

// The right, up and towards-camera axes of a view, in figure space.
mat3 view_axes(float azimuth, float elevation) {
	vec3 right = vec3(cos(azimuth), 0.0, -sin(azimuth));
	vec3 towards = vec3(-right.z * cos(elevation), sin(elevation), right.x * cos(elevation));
	return mat3(right, cross(towards, right), towards);
}

void vertex() {
	// An orthographic camera is infinitely far away, so its w is 0.
	mat4 view_from_figure = VIEW_MATRIX * MODEL_MATRIX;
	bool is_parallel = PROJECTION_MATRIX[3][3] == 1.0;
	vec4 camera = inverse(view_from_figure) * (is_parallel ? vec4(0, 0, 1, 0) : vec4(0, 0, 0, 1));
	vec3 pivot_to_camera = camera.xyz - pivot * camera.w;
	float level = length(pivot_to_camera.xz);
	float azimuth = level > 0.0 ? atan(pivot_to_camera.x, pivot_to_camera.z) : 0.0;
	float elevation = atan(pivot_to_camera.y, level);

	figure = INSTANCE_ID;
	vec3 clip = read_table(figure_table, INSTANCE_ID * FIELDS + CLIP).xyz;
	int frame = current_frame(clip, read_table(figure_table, INSTANCE_ID * FIELDS + PLAYBACK).xy);
	float angle_step = TAU / float(angles);
	int angle = (int(round(azimuth / angle_step)) + angles) % angles;
	int ring = clamp(int(round(elevation / ring_step)), 0, rings - 1);
	cell = int(clip.x) + (frame * rings + ring) * angles + angle;
	mat3 figure_from_cell = view_axes(float(angle) * angle_step, float(ring) * ring_step);
	mat3 cell_from_billboard = transpose(figure_from_cell) * view_axes(azimuth, elevation);

	// The billboard covers only the box that the tile and its depth fill, as the camera sees that.
	Tile tile = find_tile(cell, 0);
	vec3 box_centre = vec3((tile.from_pivot + tile.size / 2.0) * vec2(1, -1) * texel_metres, 0.0);
	vec3 box_reach = vec3(tile.size / 2.0 * texel_metres, depth_range);
	vec2 centre = (box_centre * cell_from_billboard).xy;
	vec2 reach = vec2(
		dot(box_reach, abs(cell_from_billboard[0])),
		dot(box_reach, abs(cell_from_billboard[1])));
	float nearest = max(length(pivot_to_camera) - depth_range, depth_range);
	reach += (abs(centre) + reach) * camera.w * depth_range / nearest;

	on_billboard = cell_from_billboard * vec3(centre + VERTEX.xy * reach, 0.0);
	to_camera = pivot_to_camera * figure_from_cell - on_billboard * camera.w;
	view_from_cell = mat3(view_from_figure) * figure_from_cell;
	VERTEX = pivot + figure_from_cell * on_billboard;
}

// The texel of the pages that shows a point of cell space. Beyond the tile, that is its empty border.
vec2 find_texel(Tile tile, vec3 point) {
	vec2 in_tile = vec2(point.x, -point.y) / tile.metres - tile.from_pivot;
	return tile.in_page + clamp(in_tile, vec2(0.5), tile.size - 0.5);
}

// The distance along a ray from its start to a stored depth.
float distance_to_depth(vec3 start, vec3 ray, float stored) {
	return ((2.0 * stored - 1.0) * depth_range - start.z) / max(ray.z, LEAST_COSINE);
}

// The linear colour that multiplies a figure's albedo, for a value of the tint mask.
vec3 find_tint(int of_figure, float mask) {
	vec3 tint = vec3(0.0);
	for (int region = 0; region < 3; region++) {
		float share = max(1.0 - abs(2.0 * mask - float(region)), 0.0);
		tint += share * read_table(figure_table, of_figure * FIELDS + FIRST_COLOR + region).rgb;
	}
	return tint;
}

void fragment() {
	float pixel_metres = max(length(dFdx(on_billboard)), length(dFdy(on_billboard)));
	int mip = int(clamp(log2(pixel_metres / texel_metres), 0.0, float(MIPS - 1)));
	Tile tile = find_tile(cell, mip);

	// Parallax: each step slides along the ray to the depth at the last guess. One is enough in the
	// smaller mips.
	vec3 ray = normalize(to_camera);
	vec3 guess = on_billboard;
	for (int steps_left = mip == 0 ? 2 : 1; steps_left > 0; steps_left--) {
		float stored = texelFetch(normal_page, ivec2(find_texel(tile, guess)), 0).b;
		guess = on_billboard + ray * distance_to_depth(on_billboard, ray, stored);
	}

	vec2 uv = find_texel(tile, guess) / vec2(textureSize(mask_page, 0));
	vec2 mask = textureLod(mask_page, uv, 0.0).rg;
	if (mask.r < 0.5) {
		discard;
	}

	vec3 normal_and_depth = textureLod(normal_page, uv, 0.0).rgb;
	vec2 across = 2.0 * normal_and_depth.xy - 1.0;
	NORMAL = normalize(view_from_cell * vec3(across, sqrt(max(1.0 - dot(across, across), 0.0))));
	ROUGHNESS = roughness;

	float in_front = distance_to_depth(on_billboard, ray, normal_and_depth.z);
	if (IN_SHADOW_PASS) {
		in_front -= SHADOW_SETBACK_TEXELS * tile.metres;
	}
	vec3 surface = VERTEX + view_from_cell * ray * in_front;
	vec4 projected = PROJECTION_MATRIX * vec4(surface, 1.0);
	LIGHT_VERTEX = surface;

	vec3 albedo = textureLod(albedo_page, uv, 0.0).rgb;
	vec3 tint = find_tint(figure, mask.g);
#if CURRENT_RENDERER == RENDERER_COMPATIBILITY
	// OpenGL's depth runs from -1, and this renderer takes its albedo in sRGB.
	DEPTH = 0.5 * projected.z / projected.w + 0.5;
	ALBEDO = pow(pow(albedo, vec3(2.2)) * tint, vec3(1.0 / 2.2));
#else
	DEPTH = projected.z / projected.w;
	ALBEDO = albedo * tint;
#endif
}
