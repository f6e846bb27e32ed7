extends RefCounted
## The game's definitions, as the server's welcome describes them.

var hash_code := ""
var tick_ms := 0.0
var components := {}
var messages := {}
var simulations := {}
## By "Component.field" and "Component.rpc".
var fields: Dictionary[String, Dictionary] = {}
var rpcs: Dictionary[String, Dictionary] = {}
## By path, such as "Hut/door".
var entries: Dictionary[String, Dictionary] = {}


func _init(described: Dictionary) -> void:
	hash_code = described["hash"]
	tick_ms = 1000.0 / described["tickRate"]
	components = described["components"]
	messages = described["messages"]
	simulations = described["simulations"]
	for component: String in components:
		for field: String in components[component]["fields"]:
			fields["%s.%s" % [component, field]] = components[component]["fields"][field]
		for rpc: String in components[component]["rpcs"]:
			rpcs["%s.%s" % [component, rpc]] = components[component]["rpcs"][rpc]
	for entry: Dictionary in described["prefabs"].values():
		_add_entry(entry)


## The error for a name that is not among the keys of [param known].
static func unknown(what: String, name: String, known: Dictionary) -> ReplicoreError:
	var names := known.keys()
	names.sort_custom(func(a: String, b: String) -> bool: return a.similarity(name) > b.similarity(name))
	var hint := ' The nearest is "%s".' % names[0] if names else ""
	return ReplicoreError.new("BAD_ARGUMENT", 'The game has no %s "%s".%s' % [what, name, hint])


## A prefab, and then those that it extends.
func lineage_of(prefab: Variant) -> Array[String]:
	var names: Array[String] = []
	while prefab != null and not names.has(prefab):
		names.append(prefab)
		prefab = entries.get(prefab, {}).get("base")
	return names


func _add_entry(entry: Dictionary) -> void:
	entries[entry["entry"]] = entry
	for child: Dictionary in entry["children"].values():
		_add_entry(child)
