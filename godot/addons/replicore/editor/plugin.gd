@tool
extends EditorPlugin
## Shows the Replication dock for the entity of the scene that is being edited.

const Dock := preload("dock.gd")

var _dock: Dock


func _enter_tree() -> void:
	_dock = Dock.new(get_undo_redo())
	add_control_to_bottom_panel(_dock, "Replicore")
	scene_changed.connect(_dock.show_scene)
	_dock.show_scene(EditorInterface.get_edited_scene_root())


func _exit_tree() -> void:
	scene_changed.disconnect(_dock.show_scene)
	remove_control_from_bottom_panel(_dock)
	_dock.free()


func _handles(object: Object) -> bool:
	return object is ReplicoreEntity


func _edit(object: Object) -> void:
	_dock.show_entity(object)


func _make_visible(visible: bool) -> void:
	if visible:
		make_bottom_panel_item_visible(_dock)
