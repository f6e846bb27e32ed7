extends RefCounted
## Converts between the protocol's JSON and Godot's values, by the types that the server describes.

const AXES: Dictionary[String, Array] = {
	"vec2": ["x", "y"],
	"vec3": ["x", "y", "z"],
	"quat": ["x", "y", "z", "w"],
	"color": ["r", "g", "b", "a"],
}
const VECTOR_TYPES: Dictionary[String, Array] = {
	"vec2": [TYPE_VECTOR2, TYPE_VECTOR2I],
	"vec3": [TYPE_VECTOR3, TYPE_VECTOR3I],
	"quat": [TYPE_QUATERNION],
	"color": [TYPE_COLOR],
}
const MAX_DEPTH := 64
const MAX_SAFE_INT := 9007199254740991

## The first thing that the last [method encode] found wrong, or null.
var error: ReplicoreError

var _entities: Dictionary[int, ReplicoreEntity]


func _init(entities: Dictionary[int, ReplicoreEntity]) -> void:
	_entities = entities


static func copy(value: Variant) -> Variant:
	if value is Array or value is Dictionary:
		return value.duplicate(true)
	return value.duplicate() if value is PackedByteArray else value


## Unlike [code]==[/code], it takes values of any two types.
static func are_equal(a: Variant, b: Variant) -> bool:
	return typeof(a) == typeof(b) and a == b


func decode(value: Variant, type: Dictionary) -> Variant:
	if value == null:
		return null
	match type["type"]:
		"vec2":
			return Vector2(value["x"], value["y"])
		"angle", "float":
			return value
		"vec3":
			return Vector3(value["x"], value["y"], value["z"])
		"quat":
			return Quaternion(value["x"], value["y"], value["z"], value["w"]).normalized()
		"color":
			return Color(value["r"], value["g"], value["b"], value["a"])
		"int":
			return int(value)
		"enum":
			return int(value) if value is float and value == floorf(value) else value
		"bytes":
			return Marshalls.base64_to_raw(value) if value else PackedByteArray()
		"ref":
			return _entities.get(int(value))
		"list", "array", "set":
			return value.map(decode.bind(type["element"]))
		"map":
			var map := {}
			for pair: Array in value:
				map[decode(pair[0], type["key"])] = decode(pair[1], type["value"])
			return map
		"struct":
			return decode_all(value, type["members"])
		"union":
			return {"type": value["type"], "value": decode(value["value"], type["members"][value["type"]])}
		"optional":
			return decode(value, type["value"])
	return value


func decode_all(values: Dictionary, types: Dictionary) -> Dictionary:
	var decoded := {}
	for name: String in values:
		if types.has(name):
			decoded[name] = decode(values[name], types[name])
	return decoded


## Check [member error] afterwards. [param place] names the value there.
func encode(value: Variant, type: Dictionary, place: String) -> Variant:
	error = null
	return _encode(value, type, place)


func encode_all(values: Dictionary, types: Dictionary, place: String) -> Variant:
	return encode(values, {"type": "struct", "members": types}, place)


func _encode(value: Variant, type: Dictionary, place: String) -> Variant:
	var kind: String = type["type"]
	match kind:
		"bool", "button":
			return value if value is bool else _refuse(place, "true or false", value)
		"int", "float", "fixed", "angle", "deadline":
			return _encode_number(value, type, place)
		"vec2", "vec3", "quat", "color":
			return _encode_vector(value, type, place)
		"string":
			if not _is_text(value):
				return _refuse(place, "text", value)
			return str(value) if _fits(str(value).to_utf8_buffer().size(), type, place) else null
		"bytes":
			if not value is PackedByteArray:
				return _refuse(place, "a PackedByteArray", value)
			return Marshalls.raw_to_base64(value) if value and _fits(value.size(), type, place) else ""
		"enum":
			var member: Variant = float(value) if value is int else (str(value) if _is_text(value) else value)
			return member if type["members"].has(member) else _refuse(place, "one of %s" % [type["members"]], value)
		"flags":
			var flags := {}
			for name: String in type["names"]:
				flags[name] = {"type": "bool"}
			return _encode_struct(value, flags, place)
		"ref":
			if typeof(value) == TYPE_NIL:
				return null
			var is_held: bool = is_instance_valid(value) and value is ReplicoreEntity and value.is_alive
			return value.id if is_held else _refuse(place, "a living ReplicoreEntity or null", value, "BAD_REFERENCE")
		"list", "array", "set":
			return _encode_list(value, type, place)
		"map":
			return _encode_map(value, type, place)
		"struct":
			return _encode_struct(value, type["members"], place)
		"union":
			if not value is Dictionary or not type["members"].has(value.get("type")):
				return _refuse(place, "a dictionary with a type from %s and a value" % [type["members"].keys()], value)
			return {"type": value["type"], "value": _encode(value.get("value"), type["members"][value["type"]], place)}
		"optional":
			return null if value == null else _encode(value, type["value"], place)
	return copy(value) if _is_json(value, 0) else _refuse(place, "made of what JSON can hold", value)


func _encode_number(value: Variant, type: Dictionary, place: String) -> Variant:
	if not (value is int or (value is float and is_finite(value))):
		return _refuse(place, "a finite number", value)
	if type["type"] == "int" and (value != floor(value) or abs(value) > MAX_SAFE_INT):
		return _refuse(place, "a whole number of at most 53 bits", value)
	var least: float = type.get("min", -INF)
	var most: float = type.get("max", INF)
	var clamped := clampf(value, least, most)
	# Godot's vectors have 32 bits, so one that is set to a limit such as 0.1 can lie just beyond it.
	var is_near: bool = type["type"] in AXES and is_equal_approx(clamped, value)
	if clamped == value or is_near or type.get("clamp", false):
		return clamped
	return _refuse(place, "from %s to %s" % [least, most], value, "OUT_OF_RANGE")


func _encode_vector(value: Variant, type: Dictionary, place: String) -> Variant:
	var kind: String = type["type"]
	if not VECTOR_TYPES[kind].has(typeof(value)):
		return _refuse(place, "a " + type_string(VECTOR_TYPES[kind][0]), value)
	var part := type.merged({"min": 0.0, "max": 1.0}) if kind == "color" else type
	var parts := {}
	for axis: String in AXES[kind]:
		parts[axis] = _encode_number(value[axis], part, "%s.%s" % [place, axis])
	return parts


func _encode_list(value: Variant, type: Dictionary, place: String) -> Variant:
	# The packed arrays follow TYPE_ARRAY.
	if typeof(value) < TYPE_ARRAY:
		return _refuse(place, "an array", value)
	if value.size() != type.get("length", value.size()):
		return _refuse(place, "an array of %d" % type["length"], value)
	var elements := []
	if _fits(value.size(), type, place):
		for index: int in value.size():
			elements.append(_encode(value[index], type["element"], "%s[%d]" % [place, index]))
	return elements


func _encode_map(value: Variant, type: Dictionary, place: String) -> Variant:
	if not value is Dictionary:
		return _refuse(place, "a dictionary", value)
	var pairs := []
	if _fits(value.size(), type, place):
		for key: Variant in value:
			var at := "%s[%s]" % [place, key]
			pairs.append([_encode(key, type["key"], at), _encode(value[key], type["value"], at)])
	return pairs


## The server knows which members may be left out.
func _encode_struct(value: Variant, members: Dictionary, place: String) -> Variant:
	if not value is Dictionary:
		return _refuse(place, "a dictionary", value)
	var encoded := {}
	for key: Variant in value:
		if not members.has(str(key)):
			return _fail("BAD_VALUE", '%s has no "%s". Use one of: %s.' % [place, key, ", ".join(members.keys())])
		encoded[str(key)] = _encode(value[key], members[str(key)], "%s.%s" % [place, key])
	return encoded


func _fits(size: int, type: Dictionary, place: String) -> bool:
	if size > type.get("max", INF):
		_fail("LIMIT_EXCEEDED", "%s has the size %d, but its limit is %d." % [place, size, type["max"]])
	return size <= type.get("max", INF)


static func _is_text(value: Variant) -> bool:
	return typeof(value) in [TYPE_STRING, TYPE_STRING_NAME]


static func _is_json(value: Variant, depth: int) -> bool:
	match typeof(value):
		TYPE_ARRAY:
			return depth < MAX_DEPTH and value.all(_is_json.bind(depth + 1))
		TYPE_DICTIONARY:
			return value.keys().all(_is_text) and _is_json(value.values(), depth)
		TYPE_FLOAT:
			return is_finite(value)
	return typeof(value) in [TYPE_NIL, TYPE_BOOL, TYPE_INT, TYPE_STRING, TYPE_STRING_NAME]


func _refuse(place: String, wanted: String, value: Variant, code := "BAD_VALUE") -> Variant:
	var shown := '"%s"' % value if _is_text(value) else str(value)
	return _fail(code, "%s must be %s, but got %s." % [place, wanted, shown.left(80)])


func _fail(code: String, message: String) -> Variant:
	if not error:
		error = ReplicoreError.new(code, message)
	return null
