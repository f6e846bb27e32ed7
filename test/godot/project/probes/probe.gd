extends SceneTree
## Runs each function whose name starts with test_, and prints what it returns for godot.test.ts to judge.

## It only catches hangs.
const PATIENCE_MS := 30000

var url := OS.get_cmdline_user_args()[0].trim_prefix("--url=")
var stage: Node
var client: ReplicoreClient
var errors: Array[String] = []


func _initialize() -> void:
	await process_frame
	for method in get_method_list():
		if method["name"].begins_with("test_"):
			errors = []
			var seen: Variant = await call(method["name"])
			print("SEEN %s %s" % [method["name"].trim_prefix("test_"), JSON.stringify(seen)])
			for error in errors:
				printerr("%s: %s" % [method["name"], error])
			# A test may end within one of the client's signals.
			await process_frame
			if is_instance_valid(stage):
				stage.free()
	await process_frame
	quit()


func prepare(top: Node = null) -> void:
	stage = top if top else Node3D.new()
	client = ReplicoreClient.new()
	if not top:
		client.scenes = {"Tank": load("res://scenes/tank.v1.tscn"), "Hut": load("res://scenes/hut.tscn")}
	client.error_reported.connect(func(error: ReplicoreError) -> void: errors.append(str(error)))
	stage.add_child(client)
	root.add_child(stage)


func join(top: Node = null) -> void:
	prepare(top)
	await enter()


func enter() -> void:
	client.connect_to_server(url, {"join": {"name": "Åda"}, "create": true})
	await until(func() -> bool: return client.status == ReplicoreClient.Status.CONNECTED)


func until(is_true: Callable) -> void:
	var deadline_ms := Time.get_ticks_msec() + PATIENCE_MS
	while not await is_true.call():
		if Time.get_ticks_msec() > deadline_ms:
			printerr("Gave up waiting at ", get_stack())
			quit(1)
		await process_frame


## Has the server take a step of game.ts.
func ask(step: String) -> Variant:
	var result: ReplicoreResult = await client.send_message("Do", {"step": step})
	return result.value


func find(entry: String) -> ReplicoreEntity:
	for entity in client.get_entities():
		if entity.entry == entry:
			return entity
	return null


## Takes the errors so far, which would otherwise fail the test.
func take_errors() -> Array[String]:
	var taken := errors
	errors = []
	return taken


func rounded(value: Variant) -> Variant:
	if value is Vector3:
		return [value.x, value.y, value.z].map(rounded)
	if value is Vector2:
		return [value.x, value.y].map(rounded)
	return snappedf(value, 0.01) + 0.0
