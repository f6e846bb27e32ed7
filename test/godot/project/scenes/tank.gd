extends Node3D

var label := ""
var health := 0
var calls := 0


func set_hp(hp: int) -> void:
	health = hp
	calls += 1


func get_hp() -> int:
	return health
