extends RefCounted
## Chooses and makes the node of each entity.

const Definitions := preload("definitions.gd")

## The parent of the entities that have none.
var root: Node
var scenes: Dictionary[String, PackedScene]
var pixels_per_unit := 1.0


## Returns an entity whose root is in no tree yet, unless it is a part of its parent's scene.
func make(spawn: Dictionary, parent: ReplicoreEntity, definitions: Definitions) -> ReplicoreEntity:
	var node := _part_of(parent, spawn)
	if not node:
		var scene := _scene_for(spawn, definitions)
		node = scene.instantiate() if scene else _bare_node(spawn)
		# A prefab's name repeats, and Godot would make the second one unreadable.
		node.name = spawn["name"] if spawn["name"] != spawn["prefab"] else "%s%d" % [spawn["name"], spawn["id"]]
	var entity := ReplicoreEntity.of(node)
	if not entity:
		entity = ReplicoreEntity.new()
		entity.name = "ReplicoreEntity"
		node.add_child(entity)
	return entity


## The node that the parent's scene already has for a child of its prefab.
func _part_of(parent: ReplicoreEntity, spawn: Dictionary) -> Node:
	if not parent or spawn["entry"] != "%s/%s" % [parent.entry, spawn["name"]]:
		return null
	var node := parent.root.get_node_or_null(str(spawn["name"]).validate_node_name())
	var entity := ReplicoreEntity.of(node) if node else null
	return null if node is ReplicoreEntity or (entity and entity.is_alive) else node


func _scene_for(spawn: Dictionary, definitions: Definitions) -> PackedScene:
	for key: String in [spawn["entry"]] + Array(definitions.lineage_of(spawn["prefab"])):
		if scenes.get(key):
			return scenes[key]
	for key in scenes:
		if scenes[key] and spawn["components"].has(key):
			return scenes[key]
	return null


## A plain Node would cut its children off from the transforms above it.
func _bare_node(spawn: Dictionary) -> Node:
	if root is CanvasItem and not spawn["components"].has("Transform3D"):
		return Node2D.new()
	return Node3D.new()
