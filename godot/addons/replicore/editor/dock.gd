@tool
extends VBoxContainer
## Edits the replication config of the open scene. Each change is checked first, and is one step of the scene's history.

const Access := preload("../binding/access.gd")
const Config := preload("../binding/config.gd")
const Table := preload("table.gd")

const NO_SCENE := "Open a scene to edit what it replicates."
const NO_ENTITY := "This scene has no ReplicoreEntity node, which holds the config."
const NO_ENTRIES := "Pick a node and a property, and add it. The root follows the entity's transform without an entry."
const HINT := "An entry with a field, such as Health.hp, shows that field. One without uses a key of Properties."
const FOLLOWS := "The root already follows the entity's transform, if it has one. Remove its %s, or switch off Follow Transform."

var _history: EditorUndoRedoManager
var _edited_scene: Node
## An entity that the user has selected, which may be that of a part of the scene.
var _selected: ReplicoreEntity
## Where the entity's paths start.
var _root: Node
var _entity: ReplicoreEntity
## What the table shows, to notice an undo or a change made elsewhere.
var _shown: Dictionary
var _is_stale := true

var _bar := HBoxContainer.new()
var _nodes := OptionButton.new()
var _property := LineEdit.new()
var _properties := MenuButton.new()
var _add := Button.new()
var _add_entity := Button.new()
var _table := Table.new()
var _message := Label.new()


func _init(history: EditorUndoRedoManager = null) -> void:
	_history = history
	name = "ReplicoreDock"
	var editor_scale := EditorInterface.get_editor_scale()
	custom_minimum_size.y = 220 * editor_scale
	_nodes.custom_minimum_size.x = 160 * editor_scale
	_nodes.tooltip_text = "The node that has the property"
	_property.custom_minimum_size.x = 260 * editor_scale
	_property.placeholder_text = "Property, such as scale.x"
	_property.keep_editing_on_text_submit = true
	_properties.text = "Pick..."
	_properties.flat = false
	_add.text = "Add"
	_add_entity.text = "Add a ReplicoreEntity"
	_add_entity.size_flags_horizontal = SIZE_SHRINK_BEGIN
	_table.size_flags_vertical = SIZE_EXPAND_FILL
	_message.autowrap_mode = TextServer.AUTOWRAP_WORD_SMART
	_message.custom_minimum_size.x = 400 * editor_scale
	_message.auto_translate_mode = AUTO_TRANSLATE_MODE_DISABLED
	_put(_bar, {"Nodes": _nodes, "Property": _property, "Properties": _properties, "Add": _add})
	_put(self, {"Bar": _bar, "Table": _table, "Message": _message, "AddEntity": _add_entity})

	_add.pressed.connect(_add_entry)
	_add_entity.pressed.connect(_add_entity_node)
	_property.text_submitted.connect(_add_entry.unbind(1))
	_properties.about_to_popup.connect(_list_properties)
	_properties.get_popup().index_pressed.connect(_pick_property)
	_table.entry_edited.connect(_edit_entry)
	_table.entry_removed.connect(_remove_entry)


func _enter_tree() -> void:
	_history.version_changed.connect(_mark_stale)
	_history.history_changed.connect(_mark_stale)


func _exit_tree() -> void:
	_history.version_changed.disconnect(_mark_stale)
	_history.history_changed.disconnect(_mark_stale)


func _process(_delta: float) -> void:
	if _is_stale or (is_instance_valid(_entity) and _entity.config != _shown):
		_refresh()


func show_scene(scene: Node) -> void:
	_edited_scene = scene
	_mark_stale()


func show_entity(entity: ReplicoreEntity) -> void:
	_selected = entity
	_mark_stale()


func _mark_stale() -> void:
	_is_stale = true


func _put(parent: Node, children: Dictionary) -> void:
	for title: String in children:
		children[title].name = title
		parent.add_child(children[title])


func _refresh() -> void:
	_is_stale = false
	var has_scene := is_instance_valid(_edited_scene)
	_root = _edited_scene if has_scene else null
	if has_scene and is_instance_valid(_selected) and _edited_scene.is_ancestor_of(_selected):
		_root = _selected.root
	_entity = ReplicoreEntity.of(_root) if has_scene else null
	_bar.visible = _entity != null
	_table.visible = _entity != null
	_add_entity.visible = has_scene and not _entity
	if not _entity:
		_say(NO_ENTITY if has_scene else NO_SCENE)
		return
	_shown = _entity.config
	var problems := Config.problems_of(_shown, _root)
	# An edit would write this version's format over one that it cannot read.
	_bar.visible = not problems.has(Config.WHOLE)
	_table.show_entries(Config.entries_of(_shown) if _bar.visible else [], problems)
	_list_nodes()
	_entity.update_configuration_warnings()
	if problems:
		_say(problems.values()[0], "error_color")
		return
	var entries := Config.entries_of(_shown)
	var doubled := entries.filter(Config.binds_transform)
	if doubled and _entity.follow_transform:
		_say(FOLLOWS % doubled[0]["property"], "warning_color")
	else:
		_say(HINT if entries else NO_ENTRIES)


func _say(text: String, color := "font_color") -> void:
	_message.text = text
	_message.add_theme_color_override("font_color", get_theme_color(color, "Editor"))


func _list_nodes() -> void:
	var chosen := _chosen_path()
	_nodes.clear()
	for node: Node in [_root] + _root.find_children("*"):
		if node is ReplicoreEntity:
			continue
		var path := "" if node == _root else str(_root.get_path_to(node))
		_nodes.add_item(path if path else "%s (root)" % node.name)
		_nodes.set_item_metadata(-1, path)
		if path == chosen:
			_nodes.select(_nodes.item_count - 1)


func _chosen_path() -> String:
	return _nodes.get_selected_metadata() if _nodes.selected >= 0 else ""


func _list_properties() -> void:
	var node := Access.node_of({"path": _chosen_path()}, _root)
	if not node:
		node = _root
	var types := Access.properties_of(node)
	var built_in := ClassDB.class_get_property_list(node.get_class()).map(func(one: Dictionary) -> String: return one["name"])
	var names := types.keys()
	# The script's own come first, since they are what a game usually replicates.
	names.sort_custom(func(a: String, b: String) -> bool: return [built_in.has(a), a] < [built_in.has(b), b])
	var menu := _properties.get_popup()
	menu.clear()
	menu.auto_translate_mode = AUTO_TRANSLATE_MODE_DISABLED
	for property: String in names:
		if Access.TYPE_NAMES.has(types[property]) and not property.begins_with("_"):
			menu.add_icon_item(get_theme_icon(type_string(types[property]), "EditorIcons"), property)


func _pick_property(index: int) -> void:
	_property.text = _properties.get_popup().get_item_text(index)
	_add_entry()


func _add_entry() -> void:
	var entry := {"path": _chosen_path()} if _chosen_path() else {}
	entry["property"] = _property.text.strip_edges()
	var node := Access.node_of(entry, _root)
	if node and entry["property"]:
		entry["type"] = Access.TYPE_NAMES.get(Access.type_at(node, entry["property"]), "json")
	if entry["property"].get_slice(".", 0) == "rotation" and Config.ANGLE_TYPES.has(entry.get("type", "")):
		entry["isAngle"] = true
	var entries := Config.entries_of(_entity.config)
	if _commit("Add a replicated property", entries + [entry], entries.size()):
		_property.clear()
		_refresh()
		_table.scroll_to_item(_table.get_root().get_child(-1))


## A null value takes the key out.
func _edit_entry(index: int, key: String, value: Variant) -> void:
	var entries := Config.entries_of(_entity.config)
	if value == null:
		entries[index].erase(key)
	else:
		entries[index][key] = value
	if entries != Config.entries_of(_shown):
		_commit("Edit a replicated property", entries, index)


func _remove_entry(index: int) -> void:
	var entries := Config.entries_of(_entity.config)
	entries.remove_at(index)
	_commit("Remove a replicated property", entries)


## Entries that were already wrong, as after a node is renamed, do not block a change to another.
func _commit(title: String, entries: Array, changed := Config.WHOLE) -> bool:
	var config := Config.with_entries(entries)
	var before := Config.problems_of(_entity.config, _root)
	var after := Config.problems_of(config, _root)
	for index in after:
		if changed != Config.WHOLE and (index == changed or not before.has(index)):
			# Not at once: the table may be in the middle of an edit.
			_refuse.call_deferred(after[index])
			return false
	_history.create_action(title, UndoRedo.MERGE_DISABLE, _entity)
	_history.add_do_property(_entity, "config", config)
	_history.add_undo_property(_entity, "config", _entity.config)
	_history.commit_action()
	return true


func _refuse(problem: String) -> void:
	_refresh()
	_say("Not changed. " + problem, "error_color")


func _add_entity_node() -> void:
	var entity := ReplicoreEntity.new()
	entity.name = "ReplicoreEntity"
	_history.create_action("Add a ReplicoreEntity", UndoRedo.MERGE_DISABLE, _root)
	_history.add_do_method(_root, "add_child", entity, true)
	_history.add_do_property(entity, "owner", _root)
	_history.add_do_reference(entity)
	_history.add_undo_method(_root, "remove_child", entity)
	_history.commit_action()
