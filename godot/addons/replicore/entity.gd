@tool
class_name ReplicoreEntity
extends Node
## Keeps its parent node, and the scene below that, in step with an entity of the server.
##
## Make it a child of the root of a scene that a [ReplicoreClient] spawns. A scene without one is given one.

## The scene is ready, and has the first values.
signal spawned
## The entity is gone or out of view. It can still be read, and its scene is freed next.
signal despawning
## The server has changed a field, such as [code]"Door.open"[/code].
signal field_changed(field: String, value: Variant, previous: Variant)
signal component_added(component: String)
signal component_removed(component: String)
signal parent_changed(parent: ReplicoreEntity, previous: ReplicoreEntity)
signal owner_changed(new_owner_id: int, previous: int)
signal rpc_received(rpc_name: String, args: Dictionary)

const Binding := preload("binding/binding.gd")
const Config := preload("binding/config.gd")
const Definitions := preload("session/definitions.gd")
const Mirror := preload("session/mirror.gd")
const Tie := preload("binding/tie.gd")
const Values := preload("session/values.gd")

## Whether the root takes the entity's position and rotation. Where the owner may write those, it also gives them.
@export var follow_transform := true
## A longer step in one tick is drawn as a jump. At 0 it is the field's own [code]snap[/code], or 5 for a key.
@export_range(0, 100, 0.01, "or_greater") var snap_distance := 0.0
## The replication config, which the Replicore dock edits. Reading gives a copy.
@export_storage var config: Dictionary:
	get:
		return get_config()
	set(value):
		# A scene that is being loaded has no nodes to check against yet, and the editor must keep what it cannot use.
		if not is_node_ready() or Engine.is_editor_hint():
			_config = value.duplicate(true)
		else:
			_report(set_config(value))

## The same as on the server.
var id := 0
## Its path in its prefab, such as [code]"Hut/door"[/code].
var entry := ""
## The prefab that it is the root of, or empty.
var prefab := ""
## Its name in its map or parent prefab, or else its prefab's.
var entity_name := ""
## The [member ReplicoreClient.identity] of its owner, or 0 for the server.
var owner_id := 0
var is_owner := false
## True from its spawn until it is despawned or leaves the view.
var is_alive := false
var parent_entity: ReplicoreEntity
var client: ReplicoreClient:
	get:
		return _mirror.client if _mirror and is_instance_valid(_mirror.client) else null
## The node that it keeps in step: its parent.
var root: Node:
	get:
		return get_parent()

var _config := {}
var _binding := Binding.new(self)
var _mirror: Mirror
var _definition := {}
## The id of the root of its replicated node, all of which has one owner.
var _node_id := 0
var _components: Dictionary[String, Dictionary] = {}
var _children: Dictionary[int, ReplicoreEntity] = {}
## Owner's writes as they will be sent, by field.
var _unsent: Dictionary[String, Variant] = {}
var _is_teleporting := false


## Returns the entity that is a child of [param node], or null.
static func of(node: Node) -> ReplicoreEntity:
	for child in node.get_children():
		if child is ReplicoreEntity:
			return child
	return null


func has_component(component: String) -> bool:
	return _components.has(component)


## Returns a copy of the newest value of a field such as [code]"Health.hp"[/code], or null without its component.
func get_field(field: String) -> Variant:
	if _mirror and not _mirror.definitions.fields.has(field):
		_report(Definitions.unknown("field", field, _mirror.definitions.fields))
	return Values.copy(_components.get(_component_of(field), {}).get(_member_of(field)))


## Whether this client owns the entity, and the field is one that an owner may write.
func can_write(field: String) -> bool:
	if not is_alive or not is_owner or not has_component(_component_of(field)):
		return false
	return _definition.get("ownerWrites", {}).get(_component_of(field), []).has(_member_of(field))


## Assigns an owner-written field. Returns null, or why it is refused.
func set_field(field: String, value: Variant) -> ReplicoreError:
	if _mirror and not _mirror.definitions.fields.has(field):
		return Definitions.unknown("field", field, _mirror.definitions.fields)
	if not can_write(field):
		var cause := "%s of %s can be written only by its owner, and only if it has ownerWrites." % [field, entry]
		return ReplicoreError.new("NOT_AUTHORITY", cause)
	var type := _mirror.definitions.fields[field]
	var encoded: Variant = _mirror.values.encode(value, type, field)
	if _mirror.values.error:
		return _mirror.values.error
	_unsent[field] = encoded
	_components[_component_of(field)][_member_of(field)] = _mirror.values.decode(encoded, type)
	_binding.restart(field)
	return null


## Has others draw the owner's next writes as a jump. Call it when you move the root far.
func teleport() -> void:
	_is_teleporting = is_owner


## Calls an RPC such as [code]"Door.unlock"[/code] on the server. Awaiting it gives a [ReplicoreResult].
func call_rpc(rpc_name: String, args := {}) -> Signal:
	if not client:
		push_error("%s was called on an entity that no ReplicoreClient has spawned." % rpc_name)
		return Signal()
	return client._call_rpc(self, rpc_name, args)


## Binds a key of the entity's Properties component. Either Callable may be empty. [param options] takes
## [code]type[/code], [code]isAngle[/code], [code]interpolate[/code] and [code]intervalMs[/code].
func register_property(key: String, getter: Callable, setter: Callable, options := {}) -> ReplicoreError:
	return _binding.register(key, Tie.new(options.merged({"name": key}, true), 'The key "%s"' % key, getter, setter))


## Binds a declared field, as [method register_property] does a key.
func register_field(field: String, getter: Callable, setter: Callable, options := {}) -> ReplicoreError:
	return _binding.register(field, Tie.new(options.merged({"field": field}, true), "The field " + field, getter, setter))


func unregister(key_or_field: String) -> void:
	_binding.unregister(key_or_field)


func get_config() -> Dictionary:
	return _config.duplicate(true)


## Replaces the config. Returns null, or an error that names the first wrong entry, and then the old config stays.
func set_config(new_config: Dictionary) -> ReplicoreError:
	var error := _binding.configure(new_config)
	if not error:
		_config = Config.with_entries(Config.entries_of(new_config))
	return error


func _get_configuration_warnings() -> PackedStringArray:
	if self == get_tree().edited_scene_root:
		return ["A ReplicoreEntity must be a child of the node that it keeps in step."]
	return PackedStringArray(Config.problems_of(_config, root).values())


func _notification(what: int) -> void:
	if what == NOTIFICATION_PREDELETE and is_alive:
		for child: ReplicoreEntity in _children.values():
			child.parent_entity = null
		_mirror.forget(self)


static func _component_of(field: String) -> String:
	return field.left(field.rfind("."))


static func _member_of(field: String) -> String:
	return field.substr(field.rfind(".") + 1)


func _attach(mirror: Mirror, spawn: Dictionary, node_id: int) -> void:
	_mirror = mirror
	_node_id = node_id
	id = spawn["id"]
	entry = spawn["entry"]
	prefab = spawn["prefab"] if spawn["prefab"] else ""
	entity_name = spawn["name"]
	is_alive = true
	_definition = mirror.definitions.entries.get(entry, {})


func _may_have(component: String) -> bool:
	return has_component(component) or _definition.get("components", []).has(component)


func _set_parent(parent: ReplicoreEntity) -> void:
	if parent_entity:
		parent_entity._children.erase(id)
	parent_entity = parent
	if parent:
		parent._children[id] = self


func _set_owner(new_owner_id: int) -> void:
	var was_owner := is_owner
	owner_id = new_owner_id
	is_owner = owner_id != 0 and owner_id == _mirror.identity
	if is_owner == was_owner:
		return
	if is_owner:
		_mirror.owned[id] = self
	else:
		_mirror.owned.erase(id)
		_unsent.clear()
	_binding.restart()


func _remove(component: String) -> void:
	_components.erase(component)
	_binding.restart(component)
	component_removed.emit(component)


## Returns the message with what the owner has written since the last, or an empty dictionary.
func _take_writes() -> Dictionary:
	_binding.feed()
	var components := {}
	for field in _unsent:
		if can_write(field):
			components.get_or_add(_component_of(field), {})[_member_of(field)] = _unsent[field]
	var message := {"type": "write", "id": id, "components": components, "tick": _mirror.tick, "teleport": _is_teleporting}
	_unsent.clear()
	_is_teleporting = false
	return message if components else {}


func _report(error: ReplicoreError) -> void:
	if error and _mirror:
		_mirror.failed.emit(error)
	elif error:
		push_error(error)
