extends Node3D
## Binds its colour in code, since the field depends on whether it lies or flies.

const Shapes := preload("shapes.gd")

const COLORS: Dictionary[String, Color] = {
	"tomato": Color("e0341f"),
	"apple": Color("8fc43a"),
	"coin": Color("f2c230"),
	"lantern": Color("ff9a3c"),
	"key": Color("9aa3ad"),
	"bread": Color("b9803f"),
	"gem": Color("35c4d8"),
}

@onready var _entity: ReplicoreEntity = $ReplicoreEntity


func _ready() -> void:
	_entity.register_field("Thrown.kind" if _entity.has_component("Thrown") else "Item.kind", Callable(), _set_kind)


func _set_kind(kind: String) -> void:
	$Ball.material_override = Shapes.paint(COLORS[kind])
