extends Node3D

const OPEN_ANGLE := -1.9
const SWING_SECONDS := 0.4


func set_open(open: bool) -> void:
	create_tween().tween_property($Hinge, "rotation:y", OPEN_ANGLE if open else 0.0, SWING_SECONDS)
