extends RefCounted
## The ties of one entity: those of its transform, those of its config, and those that code has registered.

const Access := preload("access.gd")
const Config := preload("config.gd")
const Placement := preload("placement.gd")
const Tie := preload("tie.gd")

var _entity: ReplicoreEntity
var _placement: Placement
var _placed: Array[Tie] = []
var _configured: Array[Tie] = []
## By key or field.
var _registered: Dictionary[String, Tie] = {}
## All that have started. It is replaced and never edited, since a setter may change it in the middle of a loop.
var _ties: Array[Tie] = []
var _is_started := false


func _init(entity: ReplicoreEntity) -> void:
	_entity = entity


## Puts the root where the entity now is, with no glide.
func place() -> void:
	if not _placement and _entity.follow_transform:
		_placement = Placement.new(_entity.root, _entity._mirror.stage.pixels_per_unit)
		_placed = _placement.ties_for(_entity)
		for tie in _placed:
			tie.start(_entity)
		_collect()
	for tie in _placed:
		tie.restart()
		tie.draw(0.0)


## Runs after the scene's _ready, so that setters may use what that has set up.
func start() -> void:
	_is_started = true
	for name: String in _registered.keys():
		var tie := _registered[name]
		_registered.erase(name)
		_entity._report(register(name, tie))
	if not _entity._config.is_empty():
		_entity._report(configure(_entity._config))
	draw(0.0)


func configure(config: Dictionary) -> ReplicoreError:
	var problems := Config.problems_of(config, _entity.root)
	if problems:
		return _refusal(problems.values()[0])
	if not _is_started or not _entity.is_alive:
		return null
	var ties: Array[Tie] = []
	var entries := Config.entries_of(config)
	for index in entries.size():
		var tie := _tie_of(entries[index], Config.place_of(entries[index], index))
		var problem := _problem_of_entry(tie)
		if problem:
			return _refusal("%s %s" % [tie.place, problem])
		ties.append(tie)
	for tie in ties:
		if not _configured.has(tie):
			tie.start(_entity)
	_configured = ties
	_collect()
	return null


func register(name: String, tie: Tie) -> ReplicoreError:
	var known: Array[String] = ["field" if tie.options.has("field") else "name", "type"]
	known.append_array(Config.SMOOTHING_KEYS)
	var problem := Config.problem_of_options(tie.options, known)
	var is_live := _is_started and _entity.is_alive
	if not problem and not tie.getter.is_valid() and not tie.setter.is_valid():
		problem = "has neither a getter nor a setter. Give it one."
	if not problem and _registered.has(name):
		problem = "is registered already. Unregister it first."
	if not problem and is_live:
		problem = _problem_of(tie, _configured)
	if problem:
		return _refusal("%s %s" % [tie.place, problem])
	_registered[name] = tie
	if is_live:
		tie.start(_entity)
		_collect()
	return null


func unregister(name: String) -> void:
	if _registered.erase(name):
		_collect()


func hear(field: String, at_ms: float, jumps: bool) -> void:
	for tie in _ties:
		if tie.field == field:
			tie.hear(at_ms, jumps)


## [param subject] is a component or a field; without one, all ties restart.
func restart(subject := "") -> void:
	for tie in _ties:
		if not subject or tie.field == subject or tie.field.begins_with(subject + "."):
			tie.restart()
	_wake()


## Returns whether there is more to draw.
func draw(drawn_ms: float) -> bool:
	var ties := _ties
	var is_moving := false
	for tie in ties:
		if is_instance_valid(_entity) and tie.draw(drawn_ms):
			is_moving = true
	return is_moving or not is_same(ties, _ties)


func feed() -> void:
	for tie in _ties:
		tie.feed()


## An entry that a new config repeats keeps its tie, and so its glide.
func _tie_of(entry: Dictionary, name: String) -> Tie:
	var getter := Access.getter_of(entry, _entity.root)
	var setter := Access.setter_of(entry, _entity.root)
	for tie in _configured:
		if tie.options == entry and tie.getter == getter:
			return tie
	return Tie.new(entry.duplicate(), name, getter, setter)


func _problem_of_entry(tie: Tie) -> String:
	if _placed and Config.binds_transform(tie.options):
		return "binds a property that follows the transform. Remove it, or switch off follow_transform."
	var problem := _problem_of(tie, _registered.values())
	if problem or not tie.options.has("field"):
		return problem
	return Access.problem_of(tie.options, _entity.root, Tie.type_of(_entity._mirror.definitions.fields[tie.field]))


func _problem_of(tie: Tie, others: Array) -> String:
	var claim := Config.slot_claim(tie.options)
	for other: Tie in others:
		if Config.slot_claim(other.options) == claim:
			return "binds %s, as does this: %s. Keep one." % [claim, other.place]
	return tie.problem_with(_entity)


func _refusal(problem: String) -> ReplicoreError:
	var scene := _entity.root.scene_file_path if _entity.root else ""
	return ReplicoreError.new("BAD_DEFINITION", "%s: %s" % [scene, problem] if scene else problem)


func _collect() -> void:
	var ties := _placed + _configured
	for tie: Tie in _registered.values():
		if tie._entity:
			ties.append(tie)
	_ties = []
	_ties.assign(ties)
	_wake()


func _wake() -> void:
	if _entity.is_alive:
		_entity._mirror.awake[_entity.id] = _entity
