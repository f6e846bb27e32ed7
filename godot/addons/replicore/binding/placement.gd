extends RefCounted
## Ties an entity's transform to its root node. In 3D, a Transform2D lies on the ground, with its y along z.

const Tie := preload("tie.gd")

var _node: Node
var _pixels_per_unit: float


func _init(node: Node, pixels_per_unit: float) -> void:
	_node = node
	_pixels_per_unit = pixels_per_unit


## The ties hold this object weakly, so keep it for as long as them.
func ties_for(entity: ReplicoreEntity) -> Array[Tie]:
	var ties: Array[Tie] = []
	var accessors: Dictionary[String, Array] = {}
	if _node is Node3D:
		accessors = {
			"Transform3D.position": [_node.get_position, _node.set_position],
			"Transform3D.rotation": [_node.get_quaternion, _node.set_quaternion],
			"Transform2D.position": [_get_ground, _set_ground],
			"Transform2D.rotation": [_get_turn, _set_turn],
			"Transform2DVertical.position": [_get_height, _set_height],
		}
	elif _node is Node2D or _node is Control:
		accessors = {
			"Transform2D.position": [_get_pixels, _set_pixels],
			"Transform2D.rotation": [_node.get_rotation, _node.set_rotation],
		}
	for field in accessors:
		if entity._may_have(field.get_slice(".", 0)):
			ties.append(Tie.new({"field": field}, "The transform", accessors[field][0], accessors[field][1]))
	return ties


func _get_ground() -> Vector2:
	return Vector2(_node.position.x, _node.position.z)


func _set_ground(position: Vector2) -> void:
	_node.position = Vector3(position.x, _node.position.y, position.y)


func _get_turn() -> float:
	return -_node.rotation.y


func _set_turn(rotation: float) -> void:
	_node.rotation.y = -rotation


func _get_height() -> float:
	return _node.position.y


func _set_height(height: float) -> void:
	_node.position.y = height


func _get_pixels() -> Vector2:
	return _node.position / _pixels_per_unit


func _set_pixels(position: Vector2) -> void:
	_node.position = position * _pixels_per_unit
