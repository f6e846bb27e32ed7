@tool
extends EditorPlugin

const SCENE := "res://scenes/made_tank.tscn"
const NEWER_SCENE := "res://scenes/newer_tank.tscn"
const TITLES: Array[String] = ["Node", "Property", "Type", "Field", "Key", "Angle", "Interpolate", "Interval (ms)", "Getter", "Setter"]

var _dock: Control
var _table: Tree


func _enter_tree() -> void:
	DirAccess.copy_absolute("res://scenes/blank_tank.tscn", SCENE)
	_run.call_deferred()


func _run() -> void:
	await _frames()
	while EditorInterface.get_resource_filesystem().is_scanning():
		await _frames()
	_dock = EditorInterface.get_base_control().find_child("ReplicoreDock", true, false)
	_table = _dock.get_node("Table")
	await _open()
	_see("empty", _message())
	_dock.get_node("AddEntity").pressed.emit()
	await _frames()
	EditorInterface.edit_node(_entity())
	await _frames()
	_see("shown", _dock.is_visible_in_tree())

	await _add("Turret", "rotation.y")
	await _fill(0, "Interval (ms)", "100")
	await _pick("Turret", "position")
	await _pick("", "label")
	await _add("", "health")
	await _fill(3, "Field", "Health.hp")
	await _fill(3, "Getter", "get_hp")
	await _fill(3, "Setter", "set_hp")
	await _fill(3, "Interpolate", "no")
	var made := _entity().config
	_see("made", made)

	var refusals: Array[String] = []
	for wrong: Array in [[1, "Type", "bool"], [2, "Angle", true], [0, "Interval (ms)", "soon"], [0, "Node", "Turet"], [3, "Setter", "set_hq"]]:
		await _fill(wrong[0], wrong[1], wrong[2])
		refusals.append(_message())
	for property: String in ["lable", "label"]:
		await _add("", property)
		refusals.append(_message())
	_see("refusals", {"messages": refusals, "kept": _entity().config == made, "cell": _table.get_root().get_child(0).get_text(0)})

	var history := get_undo_redo().get_history_undo_redo(get_undo_redo().get_object_history_id(_entity()))
	var rows: Array[int] = []
	_table.button_clicked.emit(_table.get_root().get_child(1), TITLES.size(), 0, MOUSE_BUTTON_LEFT)
	for step: Callable in [history.undo, history.redo, history.undo, _entity]:
		await _frames()
		rows.append(_table.get_root().get_child_count())
		step.call()
	_see("undo", {"rows": rows, "restored": _entity().config == made})

	var before := _entity().get_instance_id()
	EditorInterface.get_edited_scene_root().get_node("Turret").name = "Tower"
	await _fill(2, "Key", "title")
	_see("renamed", {"message": _message(), "key": _entity().config["entries"][2].get("name")})
	history.undo()
	EditorInterface.get_edited_scene_root().get_node("Tower").name = "Turret"

	EditorInterface.save_scene_as(SCENE, false)
	await _frames()
	EditorInterface.close_scene()
	await _open()
	_see("reopened", {"config": _entity().config, "isNew": _entity().get_instance_id() != before, "rows": _table.get_root().get_child_count()})

	await _pick("", "global_position")
	var menu: PopupMenu = _dock.get_node("Bar/Properties").get_popup()
	_see("picked", {"message": _message(), "first": range(3).map(menu.get_item_text)})

	_entity().config = {"version": 2, "rules": [1]}
	EditorInterface.save_scene_as(NEWER_SCENE, false)
	await _frames()
	_see("newer", {"message": _message(), "canAdd": _dock.get_node("Bar").visible, "isSaved": FileAccess.get_file_as_string(NEWER_SCENE).contains('"rules": [1]')})
	get_tree().quit()


func _see(title: String, value: Variant) -> void:
	print("SEEN %s %s" % [title, JSON.stringify(value)])


func _frames() -> void:
	for frame in 3:
		await get_tree().process_frame


func _open() -> void:
	await _frames()
	EditorInterface.open_scene_from_path(SCENE)
	await _frames()


func _entity() -> ReplicoreEntity:
	return ReplicoreEntity.of(EditorInterface.get_edited_scene_root())


func _message() -> String:
	return _dock.get_node("Message").text


func _choose(path: String) -> void:
	var nodes: OptionButton = _dock.get_node("Bar/Nodes")
	for index in nodes.item_count:
		if nodes.get_item_metadata(index) == path:
			nodes.select(index)


func _add(path: String, property: String) -> void:
	_choose(path)
	_dock.get_node("Bar/Property").text = property
	_dock.get_node("Bar/Add").pressed.emit()
	await _frames()


func _pick(path: String, property: String) -> void:
	_choose(path)
	var button: MenuButton = _dock.get_node("Bar/Properties")
	button.about_to_popup.emit()
	for index in button.get_popup().item_count:
		if button.get_popup().get_item_text(index) == property:
			button.get_popup().index_pressed.emit(index)
	await _frames()


## A script cannot type into a Tree, so this fills the cell and does what the Tree's signal would.
func _fill(index: int, title: String, value: Variant) -> void:
	var row := _table.get_root().get_child(index)
	var column := TITLES.find(title)
	match row.get_cell_mode(column):
		TreeItem.CELL_MODE_CHECK:
			row.set_checked(column, value)
		TreeItem.CELL_MODE_RANGE:
			row.set_range(column, _table._choices_of(_table.COLUMNS[column][0]).map(_table._title_of).find(value))
		_:
			row.set_text(column, value)
	_table._read_cell(row, column)
	await _frames()
