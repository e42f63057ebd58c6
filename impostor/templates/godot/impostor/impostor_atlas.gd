class_name ImpostorAtlas
extends RefCounted
## A figure's baked pictures, which any number of crowds can share.

const VERSION := 1
## The tiles in a row of the shader's table. Each takes two texels.
const TILES_PER_ROW := 512


## One animation of the figure.
class Clip:
	var name: String
	var first_cell: int
	var frames: int
	## The passes through it in a second, at its own speed.
	var cycles_per_second: float
	## The metres that one pass covers, or 0 if it stays put.
	var stride: float
	## The way that it travels, in radians from +Z towards +X.
	var heading: float
	## Whether it repeats, or holds its last frame.
	var loops: bool


## The model's name.
var figure: String
## Its standing height in metres.
var height: float
## The centre of a sphere that holds every pose.
var pivot: Vector3
## The radius of that sphere.
var radius: float
## The clips by their names, in the order in which they were baked.
var clips: Dictionary[String, Clip] = {}
## The colours from which a figure picks, for each of its three regions.
var palettes: Array

var _shader_parameters: Dictionary

static var _loaded: Dictionary[String, WeakRef] = {}


## Loads the folder that holds [code]atlas.json[/code] and the three pages, unless it is in use
## already. If that fails, reports why and returns [code]null[/code].
static func open(folder: String) -> ImpostorAtlas:
	var atlas: ImpostorAtlas = _loaded[folder].get_ref() if folder in _loaded else null
	if atlas != null:
		return atlas

	var json := load(folder.path_join("atlas.json")) as JSON
	if json == null or json.data is not Dictionary or json.data.get("packed_atlas") != VERSION:
		push_error("%s holds no packed atlas of version %d; export it again" % [folder, VERSION])
		return null

	atlas = ImpostorAtlas.new()
	atlas._read_sidecar(json.data)
	for page: String in ["albedo", "normal", "mask"]:
		var format := Image.FORMAT_RG8 if page == "mask" else Image.FORMAT_RGBA8
		var texture := _load_page(folder.path_join(page + ".png"), format)
		if texture == null:
			return null
		atlas._shader_parameters[page + "_page"] = texture

	_loaded[folder] = weakref(atlas)
	return atlas


## Makes a material that draws this figure.
func make_material() -> ShaderMaterial:
	var material := ShaderMaterial.new()
	material.shader = preload("impostor.gdshader")
	for parameter: String in _shader_parameters:
		material.set_shader_parameter(parameter, _shader_parameters[parameter])
	return material


func _read_sidecar(sidecar: Dictionary) -> void:
	figure = sidecar.figure
	height = sidecar.height
	pivot = Vector3(sidecar.pivot[0], sidecar.pivot[1], sidecar.pivot[2])
	radius = sidecar.radius
	palettes = sidecar.palettes

	for entry: Dictionary in sidecar.clips:
		var clip := Clip.new()
		clip.name = entry.name
		clip.first_cell = entry.first_cell
		clip.frames = entry.frames
		clip.cycles_per_second = 1.0 / entry.seconds if entry.seconds > 0 else 0.0
		clip.stride = entry.stride
		clip.heading = deg_to_rad(entry.heading)
		clip.loops = entry.loops
		clips[clip.name] = clip

	_shader_parameters = {
		"tile_table": _make_tile_table(sidecar.tiles),
		"pivot": pivot,
		"depth_range": sidecar.depth_range,
		"texel_metres": sidecar.texel_metres,
		"angles": int(sidecar.angles),
		"rings": int(sidecar.rings),
		"ring_step": deg_to_rad(sidecar.ring_degrees),
	}


## Copies an imported page. If the editor saw the page itself drawn in 3D, it would import it
## again with lossy compression, which ruins depth and normals.
static func _load_page(path: String, format: Image.Format) -> ImageTexture:
	var imported := load(path) as Texture2D
	if imported == null:
		push_error("%s is missing or not imported; open the project in the editor" % path)
		return null

	var image := imported.get_image()
	if image.is_compressed():
		push_error("%s is compressed; import it as Lossless" % path)
		return null
	image.convert(format)
	return ImageTexture.create_from_image(image)


static func _make_tile_table(tiles: Array) -> ImageTexture:
	var numbers := PackedFloat32Array()
	for tile: Array in tiles:
		numbers.append_array(PackedFloat32Array(tile + [0, 0]))

	var rows := ceili(float(tiles.size()) / TILES_PER_ROW)
	numbers.resize(rows * TILES_PER_ROW * 8)
	var bytes := numbers.to_byte_array()
	var image := Image.create_from_data(TILES_PER_ROW * 2, rows, false, Image.FORMAT_RGBAF, bytes)
	return ImageTexture.create_from_image(image)
