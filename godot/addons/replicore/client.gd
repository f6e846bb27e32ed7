class_name ReplicoreClient
extends Node
## Joins a Replicore server, and spawns a scene for each entity that it holds.
##
## All of its signals, and those of its entities, are emitted while it is processed, which is before other nodes are.

## The first state is in. It is not emitted again after a reconnection.
signal connected
signal status_changed(new_status: Status)
## The session is over, or could not begin. The entities stay as they were last seen.
signal closed(reason: ReplicoreError)
signal entity_spawned(entity: ReplicoreEntity)
signal entity_despawning(entity: ReplicoreEntity)
signal message_received(message: String, args: Dictionary)
signal rpc_received(entity: ReplicoreEntity, rpc_name: String, args: Dictionary)
## Something was refused, and the session goes on. With no listener it goes to the debugger.
signal error_reported(error: ReplicoreError)

enum Status { CLOSED, CONNECTING, CONNECTED, RECONNECTING }

const Calls := preload("session/calls.gd")
const Clock := preload("session/clock.gd")
const Definitions := preload("session/definitions.gd")
const Inputs := preload("session/inputs.gd")
const Link := preload("session/link.gd")
const Mirror := preload("session/mirror.gd")
const Stage := preload("session/stage.gd")

const OPTION_TYPES: Dictionary[String, int] = {
	"token": TYPE_STRING,
	"join": TYPE_DICTIONARY,
	"resume": TYPE_STRING,
	"room": TYPE_STRING,
	"id": TYPE_STRING,
	"seat": TYPE_STRING,
	"create": TYPE_BOOL,
	"options": TYPE_DICTIONARY,
	"tls": TYPE_OBJECT,
}
## The server forgets an input after 250 ms, however long its ticks are.
const MAX_SEND_INTERVAL_MS := 100.0

## The scene for each entity. A key is an entry such as [code]Hut/door[/code], a prefab or a component.
@export var scenes: Dictionary[String, PackedScene] = {}
## Where entities without a parent go: under this client's parent, unless set.
@export var spawn_root: Node
## The size of one of the server's units, for scenes in 2D.
@export_range(0.001, 256, 0.001, "or_greater") var pixels_per_unit := 1.0
## How late a frame may come without a stutter. Entities are drawn this much, and one tick, behind the server.
@export_range(0, 400, 1, "suffix:ms") var jitter_ms := 50.0
## A connection that is silent for longer counts as lost.
@export_range(100, 60000, 1, "or_greater", "suffix:ms") var silence_ms := 10000
## The most that can arrive between two frames. The first state comes as one message.
@export var buffer_bytes := 16 << 20

var status := Status.CLOSED
## This connection's id, as in [member ReplicoreEntity.owner_id].
var identity := 0
var room_id := ""
## With [member room_id], it lets another process take over the session. Empty if the room does not allow that.
var resume_token := ""
## The newest tick that has been applied.
var tick: int:
	get:
		return _mirror.tick if _mirror else 0
## The world's clock at that tick, which deadlines go by.
var now_ms: float:
	get:
		return _mirror.now_ms() if _mirror else 0.0
var round_trip_ms: float:
	get:
		return _link.round_trip_ms if _link else 0.0

var _link: Link
var _mirror: Mirror
var _calls := Calls.new()
var _inputs := Inputs.new()
var _clock := Clock.new()
var _is_new_session := false
var _updated_at_us := 0
var _unsent_ms := 0.0


func _init() -> void:
	# A paused game must still answer the server.
	process_mode = PROCESS_MODE_ALWAYS
	process_priority = -1000
	_calls.failed_unheard.connect(_report)


func _process(_delta: float) -> void:
	# Not the delta, which the game may scale and the engine clamps.
	var elapsed_ms := (Time.get_ticks_usec() - _updated_at_us) / 1000.0
	_updated_at_us = Time.get_ticks_usec()
	_clock.advance(elapsed_ms)
	if _link:
		var link := _link
		link.poll()
	if _mirror:
		_clock.steer(elapsed_ms, _delay_ms())
		_mirror.draw(_clock.drawn_ms)
	if status == Status.CONNECTED or status == Status.RECONNECTING:
		_send_due(elapsed_ms)
	_calls.deliver()


func _exit_tree() -> void:
	close()


## Ends any session, and begins one. [param options] takes [code]token[/code], [code]join[/code], [code]resume[/code],
## [code]room[/code], [code]id[/code], [code]seat[/code], [code]create[/code], [code]options[/code] and [code]tls[/code].
## Returns null, or what is wrong with them. Either [signal connected] or [signal closed] follows.
func connect_to_server(url: String, options := {}) -> ReplicoreError:
	for key: Variant in options:
		if not OPTION_TYPES.has(str(key)):
			var known := ", ".join(OPTION_TYPES.keys())
			return _report(ReplicoreError.new("BAD_ARGUMENT", 'There is no option "%s". Use one of: %s.' % [key, known]))
		if typeof(options[key]) != OPTION_TYPES[str(key)]:
			var wanted := type_string(OPTION_TYPES[str(key)])
			return _report(ReplicoreError.new("BAD_ARGUMENT", 'The option "%s" must be a %s.' % [key, wanted]))
	close()
	_is_new_session = true
	_link = Link.new(url.strip_edges(), options.duplicate(true))
	_link.silence_ms = silence_ms
	_link.inbound_bytes = buffer_bytes
	_link.received.connect(_receive)
	_link.lost.connect(_on_lost)
	_link.ended.connect(_on_ended)
	_set_status(Status.CONNECTING)
	return null


func close() -> void:
	if _link:
		_link.leave()


## Returns null for an entity that this client does not hold.
func get_entity(id: int) -> ReplicoreEntity:
	return _mirror.entities.get(id) if _mirror else null


## Returns the entities that have a component, or else all.
func get_entities(component := "") -> Array[ReplicoreEntity]:
	var found: Array[ReplicoreEntity] = []
	if _mirror:
		for entity: ReplicoreEntity in _mirror.entities.values():
			if not component or entity.has_component(component):
				found.append(entity)
	return found


## Feeds the nodes of a simulation that this client owns, until it is called again. A button that is true is one press.
## It does nothing before [signal connected].
func set_input(simulation: String, input: Dictionary) -> void:
	if status != Status.CONNECTED and status != Status.RECONNECTING:
		return
	var simulations := _mirror.definitions.simulations
	if not simulations.has(simulation):
		_report(Definitions.unknown("simulation", simulation, simulations))
		return
	var types: Dictionary = simulations[simulation]["input"]
	var encoded: Variant = _mirror.values.encode_all(input, types, simulation)
	# As in other clients, a wrong input stands for the defaults.
	_inputs.hold(simulation, {} if _report(_mirror.values.error) else encoded, types)


## Sends a message to the server. Awaiting it gives a [ReplicoreResult].
func send_message(message: String, args := {}) -> Signal:
	if not _is_in_session():
		return _calls.refuse(ReplicoreError.new("CALL_DROPPED", "%s was sent while not connected." % message))
	if not _mirror.definitions.messages.has(message):
		return _calls.refuse(Definitions.unknown("message", message, _mirror.definitions.messages))
	return _make_call({"type": "send", "message": message}, message, _mirror.definitions.messages[message], args)


func _call_rpc(entity: ReplicoreEntity, rpc_name: String, args: Dictionary) -> Signal:
	if not _is_in_session() or not entity.is_alive:
		var cause := "%s was called on an entity that this client no longer holds." % rpc_name
		return _calls.refuse(ReplicoreError.new("CALL_DROPPED", cause))
	if not _mirror.definitions.rpcs.has(rpc_name):
		return _calls.refuse(Definitions.unknown("RPC", rpc_name, _mirror.definitions.rpcs))
	var message := {"type": "call", "id": entity.id, "rpc": rpc_name}
	return _make_call(message, rpc_name, _mirror.definitions.rpcs[rpc_name], args)


func _make_call(message: Dictionary, title: String, definition: Dictionary, args: Dictionary) -> Signal:
	message["args"] = _mirror.values.encode_all(args, definition["args"], title)
	if _mirror.values.error:
		return _calls.refuse(_mirror.values.error)
	message["drawnTick"] = _drawn_tick()
	return _calls.make(message, definition.has("returns"), _link)


func _is_in_session() -> bool:
	return status != Status.CLOSED and not _is_new_session


func _delay_ms() -> float:
	return _mirror.definitions.tick_ms + jitter_ms


## The server rewinds to it, to judge a shot by what the player saw.
func _drawn_tick() -> float:
	return _clock.drawn_ms / _mirror.definitions.tick_ms


func _send_due(elapsed_ms: float) -> void:
	var interval_ms := minf(_mirror.definitions.tick_ms, MAX_SEND_INTERVAL_MS)
	_unsent_ms += elapsed_ms
	if _unsent_ms < interval_ms:
		return
	_unsent_ms = fmod(_unsent_ms, interval_ms)
	_inputs.send(_link, _mirror.definitions.simulations, _drawn_tick())
	if status != Status.CONNECTED:
		return
	for entity: ReplicoreEntity in _mirror.owned.values():
		var message := entity._take_writes()
		if message:
			_link.send(message)


func _receive(message: Dictionary) -> void:
	match message["type"]:
		"tick":
			_clock.hear(message["tick"] * _mirror.definitions.tick_ms)
			var mirror := _mirror
			mirror.apply(message)
		"welcome":
			_on_welcome(message)
		"ready":
			_on_ready()
		"error":
			_report(ReplicoreError.new(message["code"], message["message"]))


func _on_welcome(welcome: Dictionary) -> void:
	identity = welcome["identity"]
	room_id = welcome["roomId"] if welcome["roomId"] else ""
	resume_token = welcome["resumeToken"] if welcome["resumeToken"] else ""
	var definitions := Definitions.new(welcome["definitions"])
	if not _is_new_session and definitions.hash_code == _mirror.definitions.hash_code and identity == _mirror.identity:
		_mirror.begin_resume()
		return
	if _mirror:
		_mirror.clear()
	_is_new_session = false
	_inputs = Inputs.new()
	var stage := Stage.new()
	stage.root = spawn_root if spawn_root else get_parent()
	stage.scenes = scenes
	stage.pixels_per_unit = pixels_per_unit
	_mirror = Mirror.new(definitions, stage)
	_mirror.client = self
	_mirror.identity = identity
	_mirror.spawned.connect(entity_spawned.emit)
	_mirror.despawning.connect(entity_despawning.emit)
	_mirror.message_received.connect(message_received.emit)
	_mirror.rpc_received.connect(rpc_received.emit)
	_mirror.result_received.connect(_on_result)
	_mirror.failed.connect(_report)


func _on_ready() -> void:
	var is_first := status == Status.CONNECTING
	_clock.restart(_mirror.now_ms(), _delay_ms())
	_mirror.end_resume()
	if not _link.is_open():
		return
	_calls.flush(_link)
	_set_status(Status.CONNECTED)
	if is_first and status == Status.CONNECTED:
		connected.emit()


func _on_result(result: Dictionary) -> void:
	var request: int = result["request"]
	var asked := _calls.message_of(request)
	if not asked:
		return
	if result.has("error"):
		_calls.answer(request, null, ReplicoreError.new(result["error"]["code"], result["error"]["message"]))
		return
	var definitions := _mirror.definitions
	var called: Dictionary = definitions.rpcs[asked["rpc"]] if asked.has("rpc") else definitions.messages[asked["message"]]
	_calls.answer(request, _mirror.values.decode(result.get("value"), called["returns"]), null)


func _on_lost() -> void:
	_calls.fail_asked(ReplicoreError.new("DISCONNECTION", "The connection broke before the result came."))
	if status == Status.CONNECTED:
		_set_status(Status.RECONNECTING)


func _on_ended(reason: ReplicoreError) -> void:
	_calls.fail_all(reason)
	_set_status(Status.CLOSED)
	closed.emit(reason)


func _set_status(new_status: Status) -> void:
	status = new_status
	status_changed.emit(status)


## Returns the error, which may be null.
func _report(error: ReplicoreError) -> ReplicoreError:
	if error and error_reported.has_connections():
		error_reported.emit(error)
	elif error:
		push_error(error)
	return error
