extends Node3D
## Ten thousand walkers, in rings that turn against each other.

const CAMERA_RADIANS_PER_SECOND := 0.01


class Walker:
	var radius: float
	var angle: float
	## 1 or -1, for the way round the ring.
	var direction: float
	## Its turn from facing outwards.
	var yaw: float
	var speed: float


var _walkers: Array[Walker] = []

@onready var _crowd: ImpostorCrowd = $Crowd


func _ready() -> void:
	if _crowd.atlas == null:
		set_process(false)
		return

	# Every length is a multiple of this, so that the scene suits a mouse as well as a giant.
	var spacing := 1.4 * _crowd.atlas.radius
	_form_rings(spacing)
	_fit_scene(spacing, _walkers[-1].radius)


func _process(delta: float) -> void:
	$Turntable.rotate_y(CAMERA_RADIANS_PER_SECOND * delta)
	for index in _walkers.size():
		var walker := _walkers[index]
		walker.angle += walker.direction * walker.speed * delta / walker.radius
		var place := Vector3(sin(walker.angle), 0, cos(walker.angle)) * walker.radius
		var turn := Basis(Vector3.UP, walker.angle + walker.yaw)
		_crowd.place(index, Transform3D(turn, place))


## Fills rings from the centre outwards. Each has its own clip and pace.
func _form_rings(spacing: float) -> void:
	var clips: Array = _crowd.atlas.clips.values()
	var gaits := clips.filter(func(clip: ImpostorAtlas.Clip): return clip.loops and clip.stride > 0)
	if not gaits.is_empty():
		clips = gaits

	var ring := 3
	while _walkers.size() < _crowd.count:
		var places := mini(floori(TAU * ring), _crowd.count - _walkers.size())
		var clip: ImpostorAtlas.Clip = clips[ring % clips.size()]
		var rate := randf_range(0.85, 1.15)
		for place in places:
			_crowd.play(_walkers.size(), clip.name, rate, randf())
			var walker := Walker.new()
			walker.radius = (ring + randf_range(-0.25, 0.25)) * spacing
			walker.angle = ring + TAU * (place + randf_range(-0.2, 0.2)) / places
			walker.direction = 1.0 if ring % 2 == 0 else -1.0
			# A clip may travel backwards or sideways, so it turns until that is along the ring.
			walker.yaw = walker.direction * PI / 2 - clip.heading
			# At this speed the feet do not slide.
			walker.speed = rate * clip.stride * clip.cycles_per_second
			_walkers.append(walker)
		ring += 1


func _fit_scene(spacing: float, extent: float) -> void:
	$Ground.mesh.size = Vector2.ONE * 12 * extent
	$Sun.directional_shadow_max_distance = 1.5 * extent
	$Sky.environment.fog_depth_begin = extent
	$Sky.environment.fog_depth_end = 5 * extent

	var camera: Camera3D = $Turntable/Camera
	camera.near = spacing / 4
	camera.far = 10 * extent
	camera.position = Vector3(0, 6 * spacing, extent + 8 * spacing)
	camera.look_at(Vector3(0, 0, extent - 14 * spacing))
