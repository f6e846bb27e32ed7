extends Node3D
## Builds what never changes from the entity's fields. A roof vanishes near the camera, so that you can see in.

const Shapes := preload("shapes.gd")

const BLOCK_SIZE := 23.0
const WALL := 0.3
const WALL_HEIGHT := 2.4
const DOOR_WIDTH := 1.6
const ROOF_DISTANCE := 22.0
const ROOFS: Array[Color] = [Color("b5523b"), Color("c99a4b"), Color("5b6b82")]
const WOOD := Color("8a5a36")
const STONE := Color("a9a49a")

@onready var _entity: ReplicoreEntity = $ReplicoreEntity


func _ready() -> void:
	if _entity.has_component("Building"):
		_build_house(_entity.get_field("Building.width"), _entity.get_field("Building.depth"))
	elif _entity.has_component("Block"):
		var ground := Color("b8ab90") if _entity.get_field("Block.kind") == "square" else Color("6f9c52")
		Shapes.add_box(self, Vector3(BLOCK_SIZE, 0.02, BLOCK_SIZE), Vector3.ZERO, ground)
	elif _entity.has_component("Fixture"):
		_build_fixture(_entity.get_field("Fixture.kind"))
	elif _entity.has_component("Furniture"):
		var is_rug: bool = _entity.get_field("Furniture.kind") == "rug"
		var size := Vector3(2.4, 0.06, 1.6) if is_rug else Vector3(0.8, 0.7, 0.8)
		Shapes.add_box(self, size, Vector3.ZERO, Color("a8443c") if is_rug else WOOD)


func _build_house(width: float, depth: float) -> void:
	var color := Color.from_hsv(0.04 + 0.02 * (_entity.id % 5), 0.25, 0.9)
	var end := (depth - WALL) / 2.0
	var flank := (width - DOOR_WIDTH) / 2.0
	Shapes.add_box(self, Vector3(width, 0.04, depth), Vector3.ZERO, Color("b98f5e"))
	Shapes.add_box(self, Vector3(width, WALL_HEIGHT, WALL), Vector3(0, 0, -end), color)
	for side: int in [-1, 1]:
		Shapes.add_box(self, Vector3(WALL, WALL_HEIGHT, depth), Vector3(side * (width - WALL) / 2.0, 0, 0), color)
		Shapes.add_box(self, Vector3(flank, WALL_HEIGHT, WALL), Vector3(side * (DOOR_WIDTH + flank) / 2.0, 0, end), color)
	var roof := PrismMesh.new()
	roof.size = Vector3(width + 0.8, 2.4, depth + 0.8)
	var top := Vector3.UP * (WALL_HEIGHT + roof.size.y / 2.0)
	Shapes.add(self, roof, top, ROOFS[_entity.id % ROOFS.size()]).visibility_range_begin = ROOF_DISTANCE


func _build_fixture(kind: String) -> void:
	match kind:
		"tree":
			Shapes.add_post(self, Vector2(0.3, 0.25), 0.0, 1.6, WOOD)
			Shapes.add_post(self, Vector2(1.4, 0.0), 1.6, 5.0, Color("3f7a45"))
		"lamp":
			Shapes.add_post(self, Vector2(0.1, 0.06), 0.0, 3.0, Color("33383f"))
			Shapes.add_post(self, Vector2(0.14, 0.22), 3.0, 3.4, Color("ffe9a8"))
		"stall":
			Shapes.add_post(self, Vector2(1.3, 1.3), 0.0, 0.9, WOOD)
			Shapes.add_post(self, Vector2(0.06, 0.06), 0.9, 2.2, WOOD)
			Shapes.add_post(self, Vector2(1.7, 0.0), 2.2, 3.0, Color("c9503f"))
		"fountain":
			Shapes.add_post(self, Vector2(3.0, 3.0), 0.0, 0.5, STONE)
			Shapes.add_post(self, Vector2(2.6, 2.6), 0.5, 0.52, Color("4f9bc9"))
			Shapes.add_post(self, Vector2(0.5, 0.2), 0.5, 2.2, STONE)
