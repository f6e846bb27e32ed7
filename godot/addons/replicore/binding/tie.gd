extends RefCounted
## Keeps one property and one field or key of an entity equal. Where this client may write the field, whichever of the
## two changed is copied to the other, the field first. Elsewhere the property follows what is drawn.

const Config := preload("config.gd")
const Glide := preload("glide.gd")
const Values := preload("../session/values.gd")

## The field that holds the keys.
const PROPERTIES := "Properties.values"
const KEY_INTERVAL_MS := 200.0
const KEY_SNAP := 5.0

## A config entry, or the like for a registered property.
var options: Dictionary
## Names it in errors.
var place: String
var getter: Callable
var setter: Callable
## As in "Health.hp".
var field: String

var _entity: ReplicoreEntity
var _component: String
var _member: String
## Empty for a declared field.
var _key := ""
var _type: String
var _glide: Glide
var _is_feeding := false
var _is_failing := false
## The newest value. Each of these three is an array of one value, or empty while there is none.
var _known := []
## What the setter was last given, and what the getter last gave. They can differ, since either side may round.
var _shown := []
var _got := []


func _init(given: Dictionary, name: String, get_value: Callable, set_value: Callable) -> void:
	options = given
	place = name
	getter = get_value
	setter = set_value
	field = options.get("field", PROPERTIES)
	_component = field.left(field.rfind("."))
	_member = field.substr(field.rfind(".") + 1)
	if not options.has("field"):
		_key = Config.key_of(options)


## The type that a config would give to a declared field.
static func type_of(declared: Dictionary) -> String:
	match declared["type"]:
		"angle", "fixed", "deadline":
			return "float"
		"button":
			return "bool"
		"enum":
			return "string" if declared["members"].all(func(member: Variant) -> bool: return member is String) else "json"
	return declared["type"] if Config.TYPES.has(declared["type"]) else "json"


## Returns what is wrong with it for this entity. It changes nothing, so that a refusal leaves all as it was.
func problem_with(entity: ReplicoreEntity) -> String:
	var fields := entity._mirror.definitions.fields
	if _key and not entity._may_have(_component):
		return "has no field, and %s has no Properties. Name a field, or add that to the prefab." % entity.entry
	if not fields.has(field) or not entity._may_have(_component):
		return "has a wrong field: %s has no %s. Name one that it has." % [entity.entry, field]
	if _key:
		return ""
	var declared := type_of(fields[field])
	if options.get("type", declared) != declared:
		return "has a wrong type, %s: %s is %s. Write that, or no type." % [options["type"], field, declared]
	return Config.problem_of_smoothing(options, declared)


func start(entity: ReplicoreEntity) -> void:
	_entity = entity
	var declared: Dictionary = entity._mirror.definitions.fields[field]
	_type = Config.type_of(options) if _key else type_of(declared)
	var glides: bool = _type != "int" if _key else declared.get("interpolate", false)
	if Config.SMOOTH_TYPES.has(_type) and options.get("interpolate", glides):
		_glide = Glide.new()
		_glide.is_angle = options.get("isAngle", declared["type"] == "angle")
		_glide.interval_ms = options.get("intervalMs", KEY_INTERVAL_MS if _key else 0.0)
		_glide.snap_distance = KEY_SNAP if _key else declared.get("snap", INF)
		if entity.snap_distance > 0.0:
			_glide.snap_distance = entity.snap_distance
	restart()


## Forgets the past, so that the next draw shows the newest value.
func restart() -> void:
	var was_feeding := _is_feeding
	_is_feeding = getter.is_valid() and _entity.can_write(field)
	# The property may have moved on since its last value was taken.
	if was_feeding and not _is_feeding:
		_shown = []
	_known = _read()
	if _glide and _known:
		_glide.reset(float(_known[0]) if _type == "int" else _known[0])


func hear(at_ms: float, jumps: bool) -> void:
	var value := _read()
	if value == _known:
		return
	if not _glide or _is_feeding or not _known or not value:
		restart()
		return
	_known = value
	_glide.add(float(value[0]) if _type == "int" else value[0], at_ms, _entity._mirror.definitions.tick_ms, jumps)


## Returns whether there is more to draw.
func draw(drawn_ms: float) -> bool:
	if not _glide or _glide.changes.is_empty():
		if not is_same(_known, _shown):
			_show(_known)
		return false
	var value: Variant = _glide.at(drawn_ms)
	_show([roundi(value) if _type == "int" else value] if _known else _known)
	return not _glide.changes.is_empty()


func feed() -> void:
	# A value that the setter has yet to get wins over the getter's.
	if not _is_feeding or _known != _shown or not getter.is_valid():
		return
	var value := [getter.call()]
	if value == _got and _known:
		return
	var error := _write(value[0])
	if error:
		_report(error.code, error.message)
		return
	_is_failing = false
	_got = Values.copy(value)
	_shown = _known


func _show(value: Array) -> void:
	var is_new := value != _shown
	_shown = value
	if is_new and value and setter.is_valid():
		setter.call(value[0] if _glide else Values.copy(value[0]))
		if _is_feeding and getter.is_valid():
			_got = [Values.copy(getter.call())]


func _write(value: Variant) -> ReplicoreError:
	if not _key:
		return _entity.set_field(field, value)
	var keys: Dictionary = _entity.get_field(field)
	keys[_key] = {"type": _type, "value": value}
	return _entity.set_field(field, keys)


func _read() -> Array:
	if not _entity._components.has(_component):
		return []
	var value: Variant = _entity._components[_component][_member]
	if not _key:
		return [value]
	if not value.has(_key):
		return []
	if value[_key]["type"] != _type:
		_report("BAD_VALUE", "Its type is %s, but the server has %s. Make them agree." % [_type, value[_key]["type"]])
		return []
	return [value[_key]["value"]]


## Once, not sixty times a second.
func _report(code: String, message: String) -> void:
	if not _is_failing:
		_is_failing = true
		_entity._report(ReplicoreError.new(code, "%s of %s is out of step. %s" % [place, _entity.entry, message]))
