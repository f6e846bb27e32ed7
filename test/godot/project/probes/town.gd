extends "probe.gd"
## Plays the example by its keys.

## The door of the house south of the square.
const DOOR := Vector3(-6.2, 0, 22.65)

var _held: Array[Key] = []


func test_town() -> Dictionary:
	stage = load("res://town/town.tscn").instantiate()
	root.add_child(stage)
	client = stage.client
	await until(func() -> bool: return stage.player != null)
	var player: Node3D = stage.player.root
	var villager: Node3D = client.get_entities("Villager")[0].root if client.get_entities("Villager") else null
	var seen := {"name": player.get_node("Name").text, "hasVillagers": villager != null}
	# Steering by the newest position, and pushing against the wall at the end, works at any speed of the machine.
	await until(
		func() -> bool:
			var at: Vector2 = stage.player.get_field("Transform2D.position")
			var keys: Array[Key] = [KEY_S]
			if absf(at.x - DOOR.x) > 1.0:
				keys.append(KEY_A if at.x > DOOR.x else KEY_D)
			_hold(keys)
			return player.position.distance_to(DOOR) < 1.5 and at.distance_to(Vector2(DOOR.x, DOOR.z)) < 1.5
	)
	_hold([])
	var door: ReplicoreEntity = stage.nearest_door()
	seen["before"] = door.get_field("Door.open")
	_hold([KEY_E])
	await until(func() -> bool: return door.root.get_node("Hinge").rotation.y < -1.8)
	seen["after"] = door.get_field("Door.open")
	seen["house"] = door.parent_entity.entity_name
	return seen


func _hold(keys: Array[Key]) -> void:
	for key in _held + keys:
		if _held.has(key) != keys.has(key):
			var event := InputEventKey.new()
			event.physical_keycode = key
			event.pressed = keys.has(key)
			Input.parse_input_event(event)
	_held = keys
