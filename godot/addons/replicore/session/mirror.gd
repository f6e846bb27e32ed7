extends RefCounted
## The client's copy of the world. It applies a whole tick to the entities and the scene tree before it signals any of it.

signal spawned(entity: ReplicoreEntity)
signal despawning(entity: ReplicoreEntity)
signal message_received(message: String, args: Dictionary)
signal rpc_received(entity: ReplicoreEntity, rpc: String, args: Dictionary)
signal result_received(result: Dictionary)
signal failed(error: ReplicoreError)

const Definitions := preload("definitions.gd")
const Stage := preload("stage.gd")
const Values := preload("values.gd")

var client: ReplicoreClient
var definitions: Definitions
var stage: Stage
var entities: Dictionary[int, ReplicoreEntity] = {}
var values := Values.new(entities)
var identity := 0
var tick := 0
## The entities that have something left to draw, and those that this client owns. Others cost a frame nothing.
var awake: Dictionary[int, ReplicoreEntity] = {}
var owned: Dictionary[int, ReplicoreEntity] = {}

## After a resume, the entities that have not come again.
var _unconfirmed: Dictionary[int, bool] = {}
## Each is an entity, the name of its signal, and the arguments.
var _news: Array[Array] = []


func _init(game: Definitions, nodes: Stage) -> void:
	definitions = game
	stage = nodes


func now_ms() -> float:
	return tick * definitions.tick_ms


func apply(frame: Dictionary) -> void:
	tick = frame["tick"]
	var born := _create(frame)
	for change: Dictionary in frame.get("owners", []):
		_give(entities.get(int(change["id"])), _id_of(change["owner"]))
	for added: Dictionary in frame.get("added", []):
		_add(entities.get(int(added["id"])), added["component"], added["values"])
	var teleports: Dictionary[int, bool] = {}
	for id: float in frame.get("teleports", []):
		teleports[int(id)] = true
	for change: Dictionary in frame.get("changes", []):
		var id: int = change["id"]
		if entities.has(id):
			_change(entities[id], change["components"], teleports.has(id))
	_enter(born)
	_reparent(frame.get("parents", []))
	_signal(born)
	for made: Dictionary in frame.get("calls", []):
		_run(made)
	for result: Dictionary in frame.get("results", []):
		result_received.emit(result)
	for removed: Dictionary in frame.get("removed", []):
		if entities.has(int(removed["id"])):
			entities[int(removed["id"])]._remove(removed["component"])
	for id: float in frame.get("despawns", []):
		_despawn(int(id))


func draw(drawn_ms: float) -> void:
	for id: int in awake.keys():
		if awake.has(id) and not awake[id]._binding.draw(drawn_ms):
			awake.erase(id)


## The whole state is about to come again.
func begin_resume() -> void:
	for id in entities:
		_unconfirmed[id] = true


func end_resume() -> void:
	for id: int in _unconfirmed.keys():
		_despawn(id)
	_unconfirmed.clear()


func clear() -> void:
	begin_resume()
	end_resume()


## The game may free a node itself, and the entity is then ignored.
func forget(entity: ReplicoreEntity) -> void:
	entity.is_alive = false
	entities.erase(entity.id)
	awake.erase(entity.id)
	owned.erase(entity.id)
	entity._set_parent(null)


static func _id_of(id: Variant) -> int:
	return 0 if id == null else int(id)


## Returns the ids of the new entities. Values come second, since they may refer to any of them.
func _create(frame: Dictionary) -> Array[int]:
	var born: Array[int] = []
	var spawns: Array[Dictionary] = []
	for spawn: Dictionary in frame.get("spawns", []):
		var id: int = spawn["id"]
		if entities.has(id):
			_restate(entities[id], spawn, frame)
			continue
		var parent: ReplicoreEntity = entities.get(_id_of(spawn["parent"]))
		var entity := stage.make(spawn, parent, definitions)
		entities[id] = entity
		entity._attach(self, spawn, _id_of(spawn["node"]))
		entity._set_parent(parent)
		entity._set_owner(_id_of(spawn["owner"]))
		born.append(id)
		spawns.append(spawn)
	for spawn in spawns:
		var components: Dictionary = spawn["components"]
		for name: String in components:
			entities[int(spawn["id"])]._components[name] = _decode(name, components[name])
	return born


## Turns the spawn of an entity that outlasted a resume into the changes that it has missed.
func _restate(entity: ReplicoreEntity, spawn: Dictionary, frame: Dictionary) -> void:
	var id := entity.id
	_unconfirmed.erase(id)
	frame.get_or_add("parents", []).push_front({"id": id, "parent": spawn["parent"]})
	frame.get_or_add("owners", []).push_front({"id": id, "owner": spawn["owner"]})
	frame.get_or_add("teleports", []).append(id)
	var kept := {}
	for name: String in spawn["components"]:
		if entity.has_component(name):
			kept[name] = spawn["components"][name]
		else:
			frame.get_or_add("added", []).append({"id": id, "component": name, "values": spawn["components"][name]})
	frame.get_or_add("changes", []).push_front({"id": id, "components": kept})
	for name in entity._components:
		if not kept.has(name):
			frame.get_or_add("removed", []).append({"id": id, "component": name})


func _decode(component: String, fields: Dictionary) -> Dictionary:
	return values.decode_all(fields, definitions.components[component]["fields"])


func _give(entity: ReplicoreEntity, owner_id: int) -> void:
	if not entity or entity.owner_id == owner_id:
		return
	_news.append([entity.id, &"owner_changed", [owner_id, entity.owner_id]])
	entity._set_owner(owner_id)
	for child: ReplicoreEntity in entity._children.values():
		if child._node_id == entity._node_id:
			_give(child, owner_id)


func _add(entity: ReplicoreEntity, component: String, fields: Dictionary) -> void:
	if entity:
		entity._components[component] = _decode(component, fields)
		entity._binding.restart(component)
		_news.append([entity.id, &"component_added", [component]])


func _change(entity: ReplicoreEntity, components: Dictionary, jumps: bool) -> void:
	var is_watched := entity.field_changed.has_connections()
	for component: String in components:
		var held: Dictionary = entity._components.get(component, {})
		var types: Dictionary = definitions.components[component]["fields"]
		var changed: Dictionary = components[component]
		for field: String in changed:
			var previous: Variant = held.get(field)
			var value: Variant = values.decode(changed[field], types[field])
			if Values.are_equal(value, previous):
				continue
			held[field] = value
			var path := component + "." + field
			entity._unsent.erase(path)
			entity._binding.hear(path, now_ms(), jumps)
			if is_watched:
				_news.append([entity.id, &"field_changed", [path, Values.copy(value), previous]])
	awake[entity.id] = entity


## New subtrees are put together first, so that each _ready finds its children, its fields and its place.
func _enter(born: Array[int]) -> void:
	var is_new: Dictionary[int, bool] = {}
	var tops: Array[int] = []
	for id in born:
		var entity := entities[id]
		is_new[id] = true
		entity._binding.place()
		if entity.root.get_parent():
			continue
		if entity.parent_entity and is_new.has(entity.parent_entity.id):
			entity.parent_entity.root.add_child(entity.root)
		else:
			tops.append(id)
	for id in tops:
		if entities.has(id):
			_hang(entities[id])


func _hang(entity: ReplicoreEntity) -> void:
	(entity.parent_entity.root if entity.parent_entity else stage.root).add_child(entity.root)


## All are detached first, since a parent and its child may swap.
func _reparent(changes: Array) -> void:
	var moved: Array[int] = []
	for change: Dictionary in changes:
		var entity: ReplicoreEntity = entities.get(int(change["id"]))
		var parent: ReplicoreEntity = entities.get(_id_of(change["parent"]))
		if not entity or entity.parent_entity == parent:
			continue
		_news.append([entity.id, &"parent_changed", [parent, entity.parent_entity]])
		entity._set_parent(parent)
		if entity.root.get_parent():
			entity.root.get_parent().remove_child(entity.root)
			entity.root.owner = null
			moved.append(entity.id)
	for id in moved:
		entities[id]._binding.place()
		_hang(entities[id])


func _signal(born: Array[int]) -> void:
	for id in born:
		if entities.has(id):
			entities[id]._binding.start()
	for id in born:
		if entities.has(id):
			entities[id].spawned.emit()
		if entities.has(id):
			spawned.emit(entities[id])
	var news := _news
	_news = []
	for item in news:
		if entities.has(item[0]):
			Signal(entities[item[0]], item[1]).emit.callv(item[2])


func _run(made: Dictionary) -> void:
	if made.has("message"):
		var types: Dictionary = definitions.messages[made["message"]]["args"]
		message_received.emit(made["message"], values.decode_all(made["args"], types))
		return
	var id: int = made["id"]
	var args := values.decode_all(made["args"], definitions.rpcs[made["rpc"]]["args"])
	if entities.has(id):
		entities[id].rpc_received.emit(made["rpc"], args)
	if entities.has(id):
		rpc_received.emit(entities[id], made["rpc"], args)


func _despawn(id: int) -> void:
	if not entities.has(id):
		return
	for child: int in entities[id]._children.keys():
		_despawn(child)
	if entities.has(id):
		entities[id].despawning.emit()
	if entities.has(id):
		despawning.emit(entities[id])
	if entities.has(id):
		var node := entities[id].root
		forget(entities[id])
		# At once, so that its name is free if it comes back into view within this frame.
		if node.get_parent():
			node.get_parent().remove_child(node)
		node.queue_free()
