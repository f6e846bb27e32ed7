extends RefCounted
## Simple meshes in flat colours.

static var _paints: Dictionary[Color, StandardMaterial3D] = {}


static func paint(color: Color) -> StandardMaterial3D:
	if not _paints.has(color):
		_paints[color] = StandardMaterial3D.new()
		_paints[color].albedo_color = color
	return _paints[color]


## [param base] is the middle of its underside.
static func add_box(parent: Node3D, size: Vector3, base: Vector3, color: Color) -> void:
	var box := BoxMesh.new()
	box.size = size
	add(parent, box, base + Vector3.UP * size.y / 2.0, color)


## [param radii] are the lower and the upper one.
static func add_post(parent: Node3D, radii: Vector2, from_y: float, to_y: float, color: Color) -> void:
	var post := CylinderMesh.new()
	post.bottom_radius = radii.x
	post.top_radius = radii.y
	post.height = to_y - from_y
	post.radial_segments = 16
	post.rings = 0
	add(parent, post, Vector3.UP * (from_y + to_y) / 2.0, color)


static func add(parent: Node3D, mesh: Mesh, position: Vector3, color: Color) -> MeshInstance3D:
	var instance := MeshInstance3D.new()
	instance.mesh = mesh
	instance.material_override = paint(color)
	instance.position = position
	parent.add_child(instance)
	return instance
