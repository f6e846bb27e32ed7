extends Node3D
## Joins the town of `npm start`. After `--`, it takes `--url=ws://host:port` and `--name=Ada`.

## In metres, as the server has it.
const REACH := 3.0
const CAMERA_OFFSET := Vector3(0, 8, 13)
const HELP := "WASD or the arrows walk. E uses a door. Space throws a tomato."
const RETRY_SECONDS := 2.0

@export var url := "ws://127.0.0.1:2567"
@export var player_name := "Godot"

var player: ReplicoreEntity

@onready var client: ReplicoreClient = $ReplicoreClient
@onready var _camera: Camera3D = $Camera
@onready var _status: Label = $Hud/Status

var _throws := false


func _ready() -> void:
	for argument in OS.get_cmdline_user_args():
		if argument.begins_with("--url="):
			url = argument.trim_prefix("--url=")
		elif argument.begins_with("--name="):
			player_name = argument.trim_prefix("--name=")
	client.entity_spawned.connect(_on_entity_spawned)
	client.status_changed.connect(_on_status_changed)
	client.closed.connect(_on_closed)
	_join()


func _process(_delta: float) -> void:
	if client.status != ReplicoreClient.Status.CONNECTED or not is_instance_valid(player):
		return
	var wish := Vector2(_axis([KEY_A, KEY_LEFT], [KEY_D, KEY_RIGHT]), _axis([KEY_W, KEY_UP], [KEY_S, KEY_DOWN]))
	client.set_input("Player", {"wish": wish, "throws": _throws, "aim": player.root.rotation.y})
	_throws = false
	_camera.position = player.root.global_position + CAMERA_OFFSET
	var door := nearest_door()
	var offer := "E %s the door.\n" % ("shuts" if door.get_field("Door.open") else "opens") if door else ""
	_status.text = offer + HELP


func _unhandled_key_input(event: InputEvent) -> void:
	if not event.is_pressed() or event.is_echo() or not is_instance_valid(player):
		return
	if event.physical_keycode == KEY_SPACE:
		_throws = true
	elif event.physical_keycode == KEY_E and nearest_door():
		nearest_door().call_rpc("Door.toggle")


## Null if none is within reach.
func nearest_door() -> ReplicoreEntity:
	var nearest: ReplicoreEntity
	var least := REACH
	for door: Node3D in get_tree().get_nodes_in_group("doors"):
		var gap := door.global_position.distance_to(player.root.global_position)
		if gap <= least:
			nearest = ReplicoreEntity.of(door)
			least = gap
	return nearest


func _join() -> void:
	client.connect_to_server(url, {"join": {"name": player_name}})


func _axis(less: Array[Key], more: Array[Key]) -> float:
	return float(more.any(Input.is_physical_key_pressed)) - float(less.any(Input.is_physical_key_pressed))


func _on_entity_spawned(entity: ReplicoreEntity) -> void:
	if entity.is_owner and entity.prefab == "Player":
		player = entity


func _on_status_changed(status: ReplicoreClient.Status) -> void:
	if status == ReplicoreClient.Status.RECONNECTING:
		_status.text = "Reconnecting..."


func _on_closed(reason: ReplicoreError) -> void:
	_status.text = "%s\nRun npm start in the repository. Trying again..." % reason.message
	get_tree().create_timer(RETRY_SECONDS).timeout.connect(_join)
