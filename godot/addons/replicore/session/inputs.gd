extends RefCounted
## The input of each simulation. Values hold until they are replaced, and a press holds until it has been sent.

const Link := preload("link.gd")

var _held: Dictionary[String, Dictionary] = {}


func hold(simulation: String, input: Dictionary, types: Dictionary) -> void:
	_keep_presses(_held.get(simulation, {}), input, types)
	_held[simulation] = input


## Presses that cannot be sent are dropped: they would come far too late.
func send(link: Link, simulations: Dictionary, drawn_tick: float) -> void:
	for simulation in _held:
		link.send({"type": "input", "simulation": simulation, "input": _held[simulation], "drawnTick": drawn_tick})
		_release(_held[simulation], simulations[simulation]["input"])


static func _keep_presses(old: Dictionary, input: Dictionary, types: Dictionary) -> void:
	for name: String in old:
		if types[name]["type"] == "button" and old[name]:
			input[name] = true
		elif types[name]["type"] == "struct":
			var members: Dictionary = input.get(name, {})
			_keep_presses(old[name], members, types[name]["members"])
			if members:
				input[name] = members


static func _release(input: Dictionary, types: Dictionary) -> void:
	for name: String in input:
		if types[name]["type"] == "button":
			input[name] = false
		elif types[name]["type"] == "struct":
			_release(input[name], types[name]["members"])
