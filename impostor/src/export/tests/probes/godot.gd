extends SceneTree
## Draws the scene in a JSON file with an export's own classes, and saves the picture.
## Its arguments are the two paths.


func _initialize() -> void:
	var paths := OS.get_cmdline_user_args()
	var lineup: Dictionary = JSON.parse_string(FileAccess.get_file_as_string(paths[0]))
	var viewport := SubViewport.new()
	viewport.size = Vector2i(lineup.size[0], lineup.size[1])
	viewport.render_target_update_mode = SubViewport.UPDATE_ALWAYS
	root.add_child(viewport)
	await process_frame

	_add_figures(viewport, lineup)
	_add_scenery(viewport, lineup)
	for frame in 3:
		await RenderingServer.frame_post_draw
	quit(viewport.get_texture().get_image().save_png(paths[1]))


func _add_figures(viewport: SubViewport, lineup: Dictionary) -> void:
	var crowd := ImpostorCrowd.new()
	crowd.count = lineup.figures.size()
	viewport.add_child(crowd)
	crowd.set_process(false)
	crowd.advance(100)
	for index in crowd.count:
		var figure: Dictionary = lineup.figures[index]
		crowd.place(index, _transform(figure.matrix))
		crowd.play(index, figure.clip, figure.rate, figure.phase)
		for region in 3:
			crowd.set_region_color(index, region, _color(lineup.colours[region]))
	crowd.advance(lineup.seconds)


func _add_scenery(viewport: SubViewport, lineup: Dictionary) -> void:
	var paint := StandardMaterial3D.new()
	paint.shading_mode = BaseMaterial3D.SHADING_MODE_UNSHADED
	paint.albedo_color = _color(lineup.backdrop)
	for matrix: Array in lineup.walls:
		var wall := MeshInstance3D.new()
		wall.mesh = QuadMesh.new()
		wall.material_override = paint
		wall.transform = _transform(matrix)
		viewport.add_child(wall)

	var sun := DirectionalLight3D.new()
	sun.light_energy = lineup.sun
	sun.basis = Basis.looking_at(-_vector(lineup.to_sun, 0))
	viewport.add_child(sun)

	var camera := Camera3D.new()
	camera.position.z = lineup.camera_metres
	if lineup.perspective:
		camera.set_perspective(lineup.fov_degrees, 1, 100)
	else:
		camera.set_orthogonal(lineup.metres[1], 1, 100)
	camera.environment = Environment.new()
	camera.environment.background_mode = Environment.BG_COLOR
	camera.environment.background_color = paint.albedo_color
	camera.environment.ambient_light_source = Environment.AMBIENT_SOURCE_COLOR
	camera.environment.ambient_light_color = Color.WHITE
	camera.environment.ambient_light_energy = lineup.ambient
	camera.environment.reflected_light_source = Environment.REFLECTION_SOURCE_DISABLED
	viewport.add_child(camera)


func _transform(matrix: Array) -> Transform3D:
	return Transform3D(_vector(matrix, 0), _vector(matrix, 4), _vector(matrix, 8), _vector(matrix, 12))


func _vector(numbers: Array, first: int) -> Vector3:
	return Vector3(numbers[first], numbers[first + 1], numbers[first + 2])


func _color(bytes: Array) -> Color:
	return Color.from_rgba8(bytes[0], bytes[1], bytes[2])
