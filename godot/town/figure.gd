extends Node3D

const Shapes := preload("shapes.gd")


func set_look(look: int) -> void:
	var is_player := has_node("Hat")
	var paint := Shapes.paint(Color.from_hsv(look * 9 % 16 / 16.0, 0.85 if is_player else 0.35, 0.7))
	$Body.material_override = paint
	if is_player:
		$Hat.material_override = paint
