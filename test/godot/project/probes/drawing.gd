extends "probe.gd"
## Takes the real server's ticks, but draws at moments of its own choosing, so that the machine's speed does not matter.

const Clock := preload("res://addons/replicore/session/clock.gd")


func test_transforms() -> Dictionary:
	await _join_undrawn()
	var tank := find("Tank").root
	var x := func() -> float: return tank.position.x
	var turn := func() -> float: return wrapf(-tank.rotation.y, 0.0, TAU)
	return {
		"move": await _watch("move", x, [-20, -15, -10, 0]),
		"far": await _watch("far", x, [-10, 0]),
		"teleport": await _watch("teleport", x, [-10, -1, 0]),
		"face": await _watch("faceLeft", turn, [0]) + await _watch("faceRight", turn, [-10, 0]),
		"fly": await _watch("fly", func() -> float: return find("Drone").root.rotation_degrees.y / 90.0, [-10, 0]),
	}


func test_keys() -> Dictionary:
	await _join_undrawn()
	var turret: Node3D = find("Tank").root.get_node("Turret")
	var height := func() -> float: return turret.position.y
	return {
		"turn": await _watch("turn", func() -> float: return turret.rotation.y, [-20, 30, 80]),
		"raise": await _watch("raise", height, [-20, 80, 180]),
		"launch": await _watch("launch", height, [-1, 0]),
		"isAsleep": client._mirror.awake.is_empty(),
	}


func test_snap_distance() -> Array:
	prepare()
	var node := Node3D.new()
	var entity := ReplicoreEntity.new()
	entity.snap_distance = 10.0
	node.add_child(entity)
	entity.owner = node
	client.scenes["Tank"] = PackedScene.new()
	client.scenes["Tank"].pack(node)
	node.free()
	await enter()
	client.set_process(false)
	var x := func() -> float: return find("Tank").root.position.x
	return await _watch("move", x, [-10, 0]) + await _watch("far", x, [-10, 0])


func test_rewind() -> Array:
	await _join_undrawn()
	var tank := find("Tank").root
	var tick: float = await _ask_undrawn("move")
	client._clock.drawn_ms = tick * 20.0 - 10.0
	client._mirror.draw(client._clock.drawn_ms)
	return [rounded(tank.position.x), rounded(await _ask_undrawn("rewind"))]


## Frames of 20 ms that come up to 40 ms late, drawn every 10 ms.
func test_clock() -> Dictionary:
	var random := RandomNumberGenerator.new()
	random.seed = 1
	var clock := Clock.new()
	clock.restart(0.0, 70.0)
	var seen := {"slowest": INF, "fastest": 0.0, "overruns": 0}
	var newest_ms := 0
	var due_ms := 20
	for now_ms in range(10, 20000, 10):
		var before_ms := clock.drawn_ms
		clock.advance(10.0)
		while due_ms <= now_ms:
			newest_ms += 20
			clock.hear(newest_ms)
			due_ms = newest_ms + 20 + random.randi_range(0, 40)
		clock.steer(10.0, 70.0)
		seen["slowest"] = minf(seen["slowest"], (clock.drawn_ms - before_ms) / 10.0)
		seen["fastest"] = maxf(seen["fastest"], (clock.drawn_ms - before_ms) / 10.0)
		seen["overruns"] += int(clock.drawn_ms > newest_ms)
	clock.hear(30000.0)
	clock.steer(10.0, 70.0)
	seen["afterStall"] = rounded(clock.drawn_ms)
	return seen


func _join_undrawn() -> void:
	await join()
	client.set_process(false)


func _ask_undrawn(step: String) -> Variant:
	var values := []
	client.send_message("Do", {"step": step}).connect(func(result: ReplicoreResult) -> void: values.append(result.value))
	await until(
		func() -> bool:
			client._link.poll()
			client._calls.deliver()
			return not values.is_empty()
	)
	return values[0]


## Returns what [param read] gives at each offset, in milliseconds, from the tick in which the step was taken.
func _watch(step: String, read: Callable, offsets: Array) -> Array:
	var tick: float = await _ask_undrawn(step)
	var seen := []
	for offset: int in offsets:
		client._mirror.draw(tick * 20.0 + offset)
		seen.append(rounded(read.call()))
	return seen
