@tool
extends RefCounted
## Checks replication configs. They have the keys of the TypeScript ones, so one file can serve both.

const Access := preload("access.gd")

const VERSION := 1
const MAX_ENTRIES := 1024
const MAX_KEY_BYTES := 512
const MAX_INTERVAL_MS := 10000
const TYPES: Array[String] = ["bool", "int", "float", "string", "vec2", "vec3", "quat", "color", "json"]
const SMOOTH_TYPES: Array[String] = ["int", "float", "vec2", "vec3", "quat", "color"]
const ANGLE_TYPES: Array[String] = ["float", "vec2", "vec3"]
const TEXT_KEYS: Array[String] = ["path", "property", "type", "field", "name", "getter", "setter"]
const SMOOTHING_KEYS: Array[String] = ["isAngle", "interpolate", "intervalMs"]
const TRANSFORM_PROPERTIES: Array[String] = ["position", "rotation", "rotation_degrees", "quaternion", "transform"]
## Where [method problems_of] puts what is wrong with a config as a whole.
const WHOLE := -1


## Returns what is wrong with each entry, by its index. Paths start at [param root].
static func problems_of(config: Dictionary, root: Node) -> Dictionary[int, String]:
	var problems: Dictionary[int, String] = {}
	var whole := _problem_of_whole(config)
	if whole:
		problems[WHOLE] = whole
		return problems
	var claimed: Dictionary[String, int] = {}
	var entries := entries_of(config)
	for index in entries.size():
		var problem := _problem_of_entry(entries[index], root)
		if not problem:
			for claim: String in [address_claim(entries[index]), slot_claim(entries[index])]:
				if claimed.has(claim):
					problem = "binds %s, as entry %d does. Keep one." % [claim, claimed[claim] + 1]
				else:
					claimed[claim] = index
		if problem:
			problems[index] = "%s %s" % [place_of(entries[index], index), problem]
	return problems


static func entries_of(config: Dictionary) -> Array:
	return config["entries"] if config.get("entries") is Array else []


static func with_entries(entries: Array) -> Dictionary:
	return {"version": VERSION, "entries": entries.duplicate(true)}


static func address_of(entry: Dictionary) -> String:
	var path := str(entry.get("path", ""))
	var property := str(entry.get("property", ""))
	return "%s:%s" % [path, property] if path else property


## Whether the entry binds what the entity's transform would also set.
static func binds_transform(entry: Dictionary) -> bool:
	return not entry.get("path") and TRANSFORM_PROPERTIES.has(address_of(entry).trim_prefix("global_"))


## The entry's key in the Properties component.
static func key_of(entry: Dictionary) -> String:
	return entry.get("name", address_of(entry))


static func address_claim(entry: Dictionary) -> String:
	return 'the property "%s"' % address_of(entry)


static func slot_claim(entry: Dictionary) -> String:
	return "the field %s" % entry["field"] if entry.has("field") else 'the key "%s"' % key_of(entry)


## Names an entry in errors, whatever state it is in.
static func place_of(entry: Variant, index: int) -> String:
	var address := address_of(entry) if entry is Dictionary else ""
	return "Config entry %d" % (index + 1) + (' ("%s")' % address.left(MAX_KEY_BYTES) if address else "")


## Checks what a config entry and a registered property have in common: the keys, the type and the smoothing.
static func problem_of_options(options: Dictionary, known: Array[String]) -> String:
	for key: Variant in options:
		var value: Variant = options[key]
		if not known.has(str(key)):
			return 'has no option "%s". Use one of: %s.' % [key, ", ".join(known)]
		if TEXT_KEYS.has(str(key)) and not (value is String or value is StringName):
			return "needs text for %s, but got %s." % [key, var_to_str(value)]
		if str(key) in ["isAngle", "interpolate"] and not value is bool:
			return "needs true or false for %s, but got %s." % [key, var_to_str(value)]
	var interval: Variant = options.get("intervalMs", 0)
	if not (interval is int or interval is float) or not (interval >= 0 and interval <= MAX_INTERVAL_MS):
		return "needs a number from 0 to %d for intervalMs, but got %s." % [MAX_INTERVAL_MS, var_to_str(interval)]
	if options.has("type") and not TYPES.has(str(options["type"])):
		return 'has the type "%s". Use one of: %s.' % [options["type"], ", ".join(TYPES)]
	if not options.has("field"):
		var bytes := key_of(options).to_utf8_buffer().size()
		if bytes == 0 or bytes > MAX_KEY_BYTES:
			return "needs a name of 1 to %d bytes." % MAX_KEY_BYTES
	elif options.has("name"):
		return "has both a field and a name. Keep one."
	elif not str(options["field"]).match("?*.?*"):
		return 'has the field "%s". Name its component too, as in "Health.hp".' % options["field"]
	return problem_of_smoothing(options, type_of(options))


## Empty while it depends on the server's field.
static func type_of(options: Dictionary) -> String:
	return options.get("type", "" if options.has("field") else "json")


static func problem_of_smoothing(options: Dictionary, type: String) -> String:
	if type and options.get("isAngle", false) and not ANGLE_TYPES.has(type):
		return "has isAngle, but the type %s. Use float, vec2 or vec3, or remove isAngle." % type
	if type and options.get("interpolate", false) and not SMOOTH_TYPES.has(type):
		return "has interpolate, but the type %s has no values in between. Remove it." % type
	return ""


static func _problem_of_whole(config: Dictionary) -> String:
	var version: Variant = config.get("version", VERSION)
	var is_number := version is int or version is float
	if not is_number or version != VERSION:
		var fix := "Upgrade the addon" if is_number and version > VERSION else 'Write "version": %d' % VERSION
		return "The config has the version %s, but this addon reads %d. %s." % [var_to_str(version), VERSION, fix]
	for key: Variant in config:
		if not str(key) in ["version", "entries"]:
			return 'The config has no option "%s". Use one of: version, entries.' % [key]
	if not config.is_empty() and not config.get("entries") is Array:
		return "The config needs an array for entries, but got %s." % var_to_str(config.get("entries"))
	if entries_of(config).size() > MAX_ENTRIES:
		return "The config has %d entries, but the limit is %d. Split it." % [entries_of(config).size(), MAX_ENTRIES]
	return ""


static func _problem_of_entry(entry: Variant, root: Node) -> String:
	if not entry is Dictionary:
		return "must be a dictionary, but is %s." % var_to_str(entry)
	if not entry.has("property") or str(entry["property"]).is_empty():
		return 'has no property. Name one, as in "property": "visible".'
	var known := TEXT_KEYS.duplicate()
	known.append_array(SMOOTHING_KEYS)
	var problem := problem_of_options(entry, known)
	return problem if problem else Access.problem_of(entry, root, type_of(entry))
