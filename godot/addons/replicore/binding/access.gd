@tool
extends RefCounted
## Finds the property or the methods that a config entry names.

## The type of an entry that suits each of Godot's types.
const TYPE_NAMES: Dictionary[int, String] = {
	TYPE_BOOL: "bool",
	TYPE_INT: "int",
	TYPE_FLOAT: "float",
	TYPE_STRING: "string",
	TYPE_STRING_NAME: "string",
	TYPE_VECTOR2: "vec2",
	TYPE_VECTOR2I: "vec2",
	TYPE_VECTOR3: "vec3",
	TYPE_VECTOR3I: "vec3",
	TYPE_QUATERNION: "quat",
	TYPE_COLOR: "color",
	TYPE_ARRAY: "json",
	TYPE_DICTIONARY: "json",
}
const JSON_TYPES: Array[String] = ["bool", "int", "float", "string", "json"]
const MISSING := -1
const HEADINGS := PROPERTY_USAGE_CATEGORY | PROPERTY_USAGE_GROUP | PROPERTY_USAGE_SUBGROUP


## Returns Godot's type of each property, by name.
static func properties_of(object: Object) -> Dictionary[String, int]:
	var list := object.get_property_list()
	# In the editor a script does not run, and its node lists only what it exports.
	var script: Script = object.get_script()
	if script and Engine.is_editor_hint():
		list.append_array(script.get_script_property_list())
	var types: Dictionary[String, int] = {}
	for property in list:
		if not property["usage"] & HEADINGS:
			types[property["name"]] = property["type"]
	return types


static func node_of(entry: Dictionary, root: Node) -> Node:
	var path: String = entry.get("path", "")
	var node := root.get_node_or_null(path) if root and path else root
	return node if node and (node == root or root.is_ancestor_of(node)) else null


## Returns Godot's type of a property such as [code]position.x[/code], or [constant MISSING].
static func type_at(node: Node, property: String) -> int:
	var value: Variant = node.get_indexed(_path_of(property))
	if value != null:
		return typeof(value)
	var holder := _holder_of(node, property)
	return properties_of(holder).get(property.split(".")[-1], MISSING) if holder else MISSING


## [param type] is empty while it is not known.
static func problem_of(entry: Dictionary, root: Node, type: String) -> String:
	var node := node_of(entry, root)
	if not node:
		return 'has a wrong path: there is no node "%s" in the scene. Name one below its root.' % entry.get("path", "")
	var property: String = entry["property"]
	if property.split(".").has("") or property.contains(":"):
		return 'has a wrong property. Join its names with dots, as in "position.x".'
	for role: String in ["getter", "setter"]:
		if entry.has(role):
			var problem := _problem_of_method(_holder_of(node, property), entry[role], role)
			if problem:
				return problem
	# With a method, the property may be no more than the entry's name.
	if entry.has("setter"):
		return ""
	var held := type_at(node, property)
	if held == MISSING:
		return 'has a wrong property: %s has no "%s". Name one that it has, or a setter.' % [node.name, property]
	if not type or _fits(held, type, entry.has("field")):
		return ""
	var fix := "Use %s" % TYPE_NAMES[held] if TYPE_NAMES.has(held) else "Convert it with a getter and a setter"
	return 'has a wrong type, %s: "%s" is of the type %s. %s.' % [type, property, type_string(held), fix]


## Returns an empty Callable if the entry has only a setter.
static func getter_of(entry: Dictionary, root: Node) -> Callable:
	var node := node_of(entry, root)
	if entry.has("getter"):
		return Callable(_holder_of(node, entry["property"]), entry["getter"])
	if entry.has("setter") and type_at(node, entry["property"]) == MISSING:
		return Callable()
	return node.get_indexed.bind(_path_of(entry["property"]))


static func setter_of(entry: Dictionary, root: Node) -> Callable:
	var node := node_of(entry, root)
	if entry.has("setter"):
		return Callable(_holder_of(node, entry["property"]), entry["setter"])
	return _assign.bind(node.get_instance_id(), _path_of(entry["property"]))


static func _assign(value: Variant, node_id: int, path: NodePath) -> void:
	var node := instance_from_id(node_id)
	if not node:
		return
	# Godot silently refuses a plain array for a typed one.
	if value is Array or value is Dictionary:
		var held: Variant = node.get_indexed(path)
		if typeof(held) == typeof(value) and held.is_typed():
			held = held.duplicate()
			held.assign(value)
			value = held
	node.set_indexed(path, value)


static func _path_of(property: String) -> NodePath:
	return NodePath(property.replace(".", ":"))


## The object that has the last name of a property.
static func _holder_of(node: Node, property: String) -> Object:
	if not property.contains("."):
		return node
	var holder: Variant = node.get_indexed(_path_of(property.left(property.rfind("."))))
	return holder if holder is Object else null


static func _problem_of_method(holder: Object, method: String, role: String) -> String:
	if not holder or not holder.has_method(method):
		return 'has a wrong %s: there is no method "%s". Add it, or remove the %s.' % [role, method, role]
	if role == "setter" and not Engine.is_editor_hint() and holder.get_method_argument_count(method) == 0:
		return 'has a wrong setter: "%s" takes no argument. Give it one, for the value.' % method
	return ""


static func _fits(held: int, type: String, is_field: bool) -> bool:
	var name: String = TYPE_NAMES.get(held, "")
	if held == TYPE_NIL or name == type or (name == "float" and type == "int"):
		return true
	# References and bytes have no type of their own in a config.
	return type == "json" and (JSON_TYPES.has(name) or (is_field and held in [TYPE_OBJECT, TYPE_PACKED_BYTE_ARRAY]))
