class_name ImpostorCrowd
extends MultiMeshInstance3D
## Any number of animated figures, in one draw call.
##
## A figure stands on its origin and faces +Z, which is [constant Vector3.MODEL_FRONT]. Each starts
## in the atlas's first clip, in colours of its own from the atlas's palettes. Call the methods once
## the node is ready.

## The texels of one figure in the shader's table. A MultiMesh's own custom data is too small, and
## has only half precision in the Compatibility renderer.
enum Field { CLIP, PLAYBACK, FIRST_COLOR, COUNT = 5 }

const FIGURES_PER_ROW := 256

## The folder that holds [code]atlas.json[/code] and the pages. Set it before the node is ready.
@export_dir var atlas_folder := "res://figure"
## The number of figures. Set it before the node is ready, and hide the last ones with
## [member MultiMesh.visible_instance_count].
@export_range(0, 100000, 1, "or_greater") var count := 100

## The figure's pictures and clips, or [code]null[/code] if they could not be loaded.
var atlas: ImpostorAtlas

var _clock := 0.0
var _material: ShaderMaterial
var _figures: Image
var _figure_table: ImageTexture
var _table_is_stale := false


func _ready() -> void:
	atlas = ImpostorAtlas.open(atlas_folder)
	if atlas == null:
		set_process(false)
		return

	var rows := maxi(ceili(float(count) / FIGURES_PER_ROW), 1)
	_figures = Image.create_empty(FIGURES_PER_ROW * Field.COUNT, rows, false, Image.FORMAT_RGBAF)
	_figure_table = ImageTexture.create_from_image(_figures)
	_material = atlas.make_material()
	_material.set_shader_parameter("figure_table", _figure_table)

	multimesh = MultiMesh.new()
	multimesh.transform_format = MultiMesh.TRANSFORM_3D
	multimesh.mesh = _make_billboard()
	multimesh.instance_count = count

	var first_clip: String = atlas.clips.keys()[0]
	for index in count:
		place(index, Transform3D.IDENTITY)
		play(index, first_clip)
		for region in atlas.palettes.size():
			set_region_color(index, region, _pick_color(atlas.palettes[region]))


func _process(delta: float) -> void:
	advance(delta)


## Advances every figure's clip. The node does this itself in each frame in which it is processed.
func advance(seconds: float) -> void:
	_clock += seconds
	_material.set_shader_parameter("clock", _clock)


## Puts a figure somewhere, relative to this node. Scale it evenly.
func place(index: int, where: Transform3D) -> void:
	multimesh.set_instance_transform(index, where)


## Starts a figure on a clip, at [param rate] times the clip's own speed, and at a [param phase]
## from 0 to 1. The feet stay planted if the figure moves at
## [code]rate * clip.stride * clip.cycles_per_second[/code] metres a second.
func play(index: int, clip_name: String, rate := 1.0, phase := 0.0) -> void:
	var clip: ImpostorAtlas.Clip = atlas.clips.get(clip_name)
	if clip == null:
		push_error("%s has no clip %s; it has %s" % [atlas.figure, clip_name, atlas.clips.keys()])
		return

	var growth := rate * clip.cycles_per_second
	_write(index, Field.CLIP, Color(clip.first_cell, clip.frames, float(clip.loops)))
	_write(index, Field.PLAYBACK, Color(phase - growth * _clock, growth, 0))


## The passes that a figure has made through its clip. Give it to [method play] to change pace
## without a jump.
func get_phase(index: int) -> float:
	var playback := _figures.get_pixelv(_texel(index, Field.PLAYBACK))
	return playback.r + playback.g * _clock


## Tints a figure, as for a team: the whole of a model, or the shirt of the built-in zombie.
func set_color(index: int, color: Color) -> void:
	for region in atlas.palettes.size():
		if atlas.palettes[region].takes_tint:
			set_region_color(index, region, color)


## Sets the colour that multiplies one region of the tint mask: 0, 1 or 2.
func set_region_color(index: int, region: int, color: Color) -> void:
	_write(index, Field.FIRST_COLOR + region, color.srgb_to_linear())


## A square from -1 to 1, which the shader turns and sizes.
func _make_billboard() -> QuadMesh:
	var billboard := QuadMesh.new()
	billboard.size = Vector2(2, 2)
	billboard.material = _material
	billboard.custom_aabb = AABB(atlas.pivot, Vector3.ZERO).grow(atlas.radius)
	return billboard


func _write(index: int, field: int, value: Color) -> void:
	_figures.set_pixelv(_texel(index, field), value)
	if not _table_is_stale:
		_table_is_stale = true
		_upload.call_deferred()


func _upload() -> void:
	_figure_table.update(_figures)
	_table_is_stale = false


static func _texel(index: int, field: int) -> Vector2i:
	@warning_ignore("integer_division")
	return Vector2i(index % FIGURES_PER_ROW * Field.COUNT + field, index / FIGURES_PER_ROW)


static func _pick_color(palette: Dictionary) -> Color:
	var bytes: Array = palette.colours.pick_random()
	var linear := Color.from_rgba8(bytes[0], bytes[1], bytes[2]).srgb_to_linear()
	return (linear * randf_range(palette.shades[0], palette.shades[1])).linear_to_srgb()
