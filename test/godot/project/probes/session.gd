extends "probe.gd"


func test_spawns() -> Dictionary:
	await join()
	var tank := find("Tank")
	var seen := {
		"scene": tank.root.scene_file_path,
		"at": rounded(tank.root.position),
		"values": [tank.root.label, tank.root.health, rounded(tank.root.get_node("Turret").position)],
		"door": [find("Hut/door").root.get_class(), find("Hut/door").parent_entity.prefab],
	}
	await ask("spawn")
	seen["variant"] = [find("HeavyTank").root.scene_file_path, find("HeavyTank").root.health]
	await ask("move")
	await until(func() -> bool: return tank.root.position == Vector3(3, 0, 2))
	var node := tank.root
	tank.despawning.connect(func() -> void: seen["lastHp"] = tank.get_field("Health.hp"))
	await ask("despawn")
	await until(func() -> bool: return stage.get_child_count() == 6)
	await process_frame
	seen["isFreed"] = not is_instance_valid(node) and not find("Tank")
	return seen


func test_signals() -> Array:
	await join()
	var tank := find("Tank")
	var heard := []
	tank.component_added.connect(func(name: String) -> void: heard.append([name, tank.get_field("Burning.heat")]))
	tank.component_removed.connect(func(name: String) -> void: heard.append([name, tank.has_component(name)]))
	tank.field_changed.connect(
		func(field: String, value: Variant, previous: Variant) -> void:
			if field == "Health.hp":
				heard.append([field, var_to_str(value), previous])
	)
	await ask("hurt")
	await ask("douse")
	heard.append([tank.root.label, tank.root.health, tank.root.calls])
	return heard


func test_parents() -> Array:
	await join()
	var tank := find("Tank")
	var hut := find("Hut")
	var seen := []
	tank.parent_changed.connect(func(parent: ReplicoreEntity, _previous: ReplicoreEntity) -> void: seen.append(parent.prefab if parent else ""))
	await ask("park")
	seen.append([tank.root.get_parent() == hut.root, rounded(tank.root.global_position)])
	await ask("swap")
	seen.append([tank.root.get_parent() == stage, hut.root.get_parent() == tank.root, rounded(hut.root.global_position)])
	await ask("despawn")
	seen.append(find("Hut") == null and find("Hut/door") == null)
	return seen


func test_flat() -> Array:
	prepare(Node2D.new())
	client.pixels_per_unit = 32
	await enter()
	await ask("park")
	return [find("Tank").root.get_class(), rounded(find("Tank").root.global_position.round())]


func test_inputs() -> Dictionary:
	await join()
	var hero := find("Hero")
	# The press must outlast the second input, and count once though the input is repeated.
	client.set_input("Hero", {"move": Vector2.RIGHT, "jump": true})
	client.set_input("Hero", {"move": Vector2.RIGHT, "jump": false})
	await until(func() -> bool: return hero.root.position.x == 1.0)
	client.set_input("Hero", {"move": Vector2(2, 0)})
	client.set_input("Hreo", {})
	return {"errors": take_errors(), "jumps": (await ask("read"))["jumps"], "isOwner": hero.is_owner}


func test_calls() -> Dictionary:
	await join()
	var door := find("Hut/door")
	var heard := []
	door.rpc_received.connect(func(name: String, args: Dictionary) -> void: heard.append([name, args["by"].prefab, door.get_field("Door.open")]))
	client.message_received.connect(func(name: String, args: Dictionary) -> void: heard.append([name, args["text"]]))
	var results := []
	for made: Array in [["unlock", {"code": 1}], ["unlock", {"code": 1234}], ["unlock", {"code": "x"}], ["unlok", {}], ["paint", {}]]:
		var result: ReplicoreResult = await door.call_rpc("Door." + made[0], made[1])
		results.append(result.error.code if result.error else result.value)
	client.send_message("Chat", {"text": "hi ☃"})
	client.send_message("Chat", {"text": "x".repeat(21)})
	results.append((await door.call_rpc("Door.demolish")).value)
	return {"results": results, "heard": heard, "unheard": take_errors()}


func test_values() -> Array:
	await join()
	var value := {
		"int": 9007199254740991,
		"float": 0.1 + 0.2,
		"text": "a \"b\"\n\\ 😀",
		"bytes": PackedByteArray([0, 1, 255]),
		"size": 2,
		"mood": "angry",
		"flags": {"wet": true, "lit": false},
		"vec2": Vector2(0.1, -2),
		"vec3": Vector3(1, 2, 3),
		"quat": Quaternion(0, 1, 0, 0),
		"color": Color(1, 0, 1, 1),
		"ref": find("Tank"),
		"list": [1, 2],
		"set": ["a"],
		"map": {4: Vector2.ONE},
		"union": {"type": "count", "value": 3},
		"optional": null,
		"json": {"a": [1.5, null]},
	}
	var result: ReplicoreResult = await client.send_message("Echo", {"value": value})
	if result.error:
		return [str(result.error)]
	return value.keys().filter(func(key: String) -> bool: return [value[key]] != [result.value[key]])


func test_owners() -> Dictionary:
	await join()
	var own := find("OwnTank")
	var door := find("Hut/door")
	var seen := {"refusals": [find("Tank").set_field("Health.hp", 1).code, find("Hero").set_field("Stats.aim", 4).code]}
	own.root.position = Vector3(2, 0, 4)
	own.root.label = "mine"
	own.teleport()
	own.register_property("fuel", func() -> float: return 0.5, Callable(), {"type": "float"})
	find("Hero").set_field("Stats.aim", 1.5)
	await until(
		func() -> bool:
			seen["server"] = await ask("read")
			return seen["server"]["aim"] != 0 and seen["server"]["keys"].has("fuel") and seen["server"]["position"]["x"] != 0
	)
	await ask("pullBack")
	seen["pulledBack"] = rounded(own.root.position)
	await ask("take")
	seen["taken"] = [own.is_owner, own.owner_id, own.can_write("Transform2D.position")]
	door.owner_changed.connect(func(id: int, previous: int) -> void: seen["given"] = [id == client.identity, previous, door.is_owner])
	await ask("give")
	return seen


func test_configs() -> Dictionary:
	await join()
	var tank := find("Tank")
	var old := tank.get_config()
	var refusals := []
	for entry: Variant in [
		{"path": "Turet", "property": "visible"},
		{"path": "..", "property": "visible"},
		{"property": "lable"},
		{"property": "visible", "type": "vec9"},
		{"property": "visible", "type": "float"},
		{"property": "visible", "field": "Health.mp"},
		{"property": "visible", "field": "Burning.heat"},
		{"property": "visible", "name": "label"},
		{"property": "visible", "intervalMS": 1},
		{"property": "position", "type": "vec3"},
		7,
	]:
		refusals.append(tank.set_config({"entries": [{"property": "label"}, entry]}).message.get_slice(".tscn: ", 1))
	refusals.append(tank.set_config({"version": 2, "entries": []}).message.get_slice(".tscn: ", 1))
	tank.config["entries"].clear()
	var seen := {"refusals": refusals, "isKept": tank.config == old, "labels": []}
	seen["twice"] = tank.register_property("label", Callable(), print).code
	tank.config = JSON.parse_string('{"version": 1, "entries": [{"property": "calls", "field": "Burning.heat"}]}')
	tank.register_property("label", Callable(), func(label: String) -> void: seen["labels"].append(label), {"type": "string"})
	seen["atOnce"] = seen["labels"].size()
	await ask("nothing")
	await ask("hurt")
	seen["replaced"] = [tank.root.label, tank.root.health, tank.root.calls]
	return seen


func test_resume() -> Dictionary:
	await join()
	var tank := find("Tank")
	var identity := client.identity
	var seen := {"statuses": [], "spawned": [], "despawned": []}
	client.status_changed.connect(func(status: int) -> void: seen["statuses"].append(ReplicoreClient.Status.keys()[status]))
	client.entity_spawned.connect(func(entity: ReplicoreEntity) -> void: seen["spawned"].append(entity.prefab))
	client.entity_despawning.connect(func(entity: ReplicoreEntity) -> void: seen["despawned"].append(entity.prefab))
	seen["lost"] = (await client.send_message("Do", {"step": "cut"})).error.code
	seen["queued"] = (await ask("read"))["name"]
	seen["isSame"] = find("Tank") == tank and client.identity == identity and find("Hero").is_owner
	seen["tank"] = [tank.root.health, tank.has_component("Burning"), tank.root.get_parent() == find("Hut").root]
	return seen.duplicate(true)


func test_endings() -> Array:
	await join()
	client.send_message("Do", {"step": "kick"})
	var kicked: ReplicoreError = await client.closed
	var seen := [kicked.code, kicked.message.contains("Go home."), find("Tank") != null]
	seen.append((await find("Hut/door").call_rpc("Door.paint")).error.code)
	client.connect_to_server(url, {"token": "forged"})
	seen.append((await client.closed).code)
	client.connect_to_server("localhost")
	seen.append((await client.closed).message)
	seen.append(client.connect_to_server(url, {"tokn": ""}).code)
	take_errors()
	await enter()
	seen.append(client.get_entities("Door").size())
	return seen


func test_servers() -> Array:
	await join()
	var odd: String = await ask("oddServer")
	client.connect_to_server(odd + "/refer", {"join": {"name": "Åda"}, "create": true})
	await client.connected
	var seen := [(await ask("read"))["name"]]
	client.connect_to_server(odd + "/drop")
	seen.append(str(await client.closed))
	client.silence_ms = 100
	client.connect_to_server(odd + "/ignore")
	seen.append(str(await client.closed))
	client.silence_ms = PATIENCE_MS
	client.buffer_bytes = 1024
	client.connect_to_server(url, {"create": true})
	seen.append(str(await client.closed))
	return seen


func test_stall() -> Array:
	await join()
	client.silence_ms = 600
	client.connect_to_server(await ask("oddServer") + "/ignore")
	client.set_process(false)
	client._link.poll()
	OS.delay_msec(700)
	client._link.poll()
	return [ReplicoreClient.Status.keys()[client.status]]


func test_takeover() -> Array:
	await join()
	var first := client
	var ended := []
	first.closed.connect(func(reason: ReplicoreError) -> void: ended.append(reason.code))
	client = ReplicoreClient.new()
	stage.add_child(client)
	client.connect_to_server(url, {"id": first.room_id, "resume": first.resume_token})
	await client.connected
	await until(func() -> bool: return not ended.is_empty())
	return [client.identity == first.identity, find("Hero").is_owner, ended[0]]


func test_freed() -> Array:
	await join()
	find("Hut").root.free()
	await ask("park")
	await ask("hurt")
	return [find("Hut") == null, find("Hut/door") == null, find("Tank").root.health]


## The scene is the one that the editor has just saved.
func test_saved() -> Array:
	prepare()
	client.scenes["Tank"] = load("res://scenes/made_tank.tscn")
	await enter()
	var tank := find("Tank").root
	return [tank.label, tank.health, rounded(tank.get_node("Turret").rotation.y), find("Tank").config == load("res://scenes/tank.v1.tscn").get_state().get_node_property_value(2, 1)]


## The scripts are those of docs/godot.md.
func test_manual() -> Array:
	stage = Node3D.new()
	stage.set_script(load("res://manual/game.gd"))
	client = ReplicoreClient.new()
	client.name = "ReplicoreClient"
	client.scenes = {"Door": _scene_with("res://manual/door.gd"), "Tank": _scene_with("res://manual/tank.gd")}
	stage.add_child(client)
	root.add_child(stage)
	await client.connected
	Input.action_press("ui_right")
	await until(func() -> bool: return find("Hero").root.position.x > 0.0)
	Input.action_release("ui_right")
	await find("Hut/door").root.unlock()
	return [find("Hut/door").root.visible, find("Tank").root.hp, find("Tank").root.label]


func _scene_with(script: String) -> PackedScene:
	var node := Node3D.new()
	node.set_script(load(script))
	var children: Dictionary[String, Node] = {"ReplicoreEntity": ReplicoreEntity.new(), "Turret": Node3D.new()}
	for name in children:
		children[name].name = name
		node.add_child(children[name])
		children[name].owner = node
	var scene := PackedScene.new()
	scene.pack(node)
	node.free()
	return scene
