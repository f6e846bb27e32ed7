@tool
extends Tree
## Shows a config's entries, one to a row, and says what the user would change. It changes nothing itself.

signal entry_edited(index: int, key: String, value: Variant)
signal entry_removed(index: int)

const Config := preload("../binding/config.gd")

## The key, the title and the share of the width.
const COLUMNS: Array[Array] = [
	["path", "Node", 3],
	["property", "Property", 4],
	["type", "Type", 2],
	["field", "Field", 3],
	["name", "Key", 2],
	["isAngle", "Angle", 1],
	["interpolate", "Interpolate", 2],
	["intervalMs", "Interval (ms)", 2],
	["getter", "Getter", 2],
	["setter", "Setter", 3],
]
const DEFAULT := "default"


func _init() -> void:
	columns = COLUMNS.size() + 1
	hide_root = true
	hide_folding = true
	column_titles_visible = true
	auto_translate_mode = AUTO_TRANSLATE_MODE_DISABLED
	for column in COLUMNS.size():
		set_column_title(column, COLUMNS[column][1])
		set_column_title_alignment(column, HORIZONTAL_ALIGNMENT_LEFT)
		set_column_expand_ratio(column, COLUMNS[column][2])
	set_column_expand(COLUMNS.size(), false)
	item_edited.connect(func() -> void: _read_cell(get_edited(), get_edited_column()))
	button_clicked.connect(_remove_row.unbind(3))


func show_entries(entries: Array, problems: Dictionary[int, String]) -> void:
	clear()
	create_item()
	for index in entries.size():
		var row := create_item()
		for column in COLUMNS.size():
			if entries[index] is Dictionary:
				_fill_cell(row, column, entries[index])
			if problems.has(index):
				row.set_custom_color(column, get_theme_color("error_color", "Editor"))
				row.set_tooltip_text(column, problems[index])
		row.add_button(COLUMNS.size(), get_theme_icon("Remove", "EditorIcons"), 0, false, "Remove")


## The values of a key that is chosen from a list. Null leaves it out.
func _choices_of(key: String) -> Array:
	match key:
		"type":
			return [null] + Array(Config.TYPES)
		"interpolate":
			return [null, true, false]
	return []


func _fill_cell(row: TreeItem, column: int, entry: Dictionary) -> void:
	var key: String = COLUMNS[column][0]
	var choices := _choices_of(key)
	if choices:
		row.set_cell_mode(column, TreeItem.CELL_MODE_RANGE)
		row.set_text(column, ",".join(choices.map(_title_of)))
		row.set_range(column, maxi(0, choices.find(entry.get(key))))
	elif key == "isAngle":
		row.set_cell_mode(column, TreeItem.CELL_MODE_CHECK)
		row.set_checked(column, is_same(entry.get(key), true))
	else:
		row.set_text(column, str(entry.get(key, "." if key == "path" else "")))
	row.set_editable(column, true)


func _title_of(choice: Variant) -> String:
	if choice is bool:
		return "yes" if choice else "no"
	return DEFAULT if choice == null else choice


func _read_cell(row: TreeItem, column: int) -> void:
	var key: String = COLUMNS[column][0]
	var text := row.get_text(column).strip_edges()
	var value: Variant = null
	if _choices_of(key):
		value = _choices_of(key)[int(row.get_range(column))]
	elif key == "isAngle":
		if row.is_checked(column):
			value = true
	elif key == "intervalMs" and text.is_valid_float():
		value = text.to_float()
		if text.is_valid_int():
			value = text.to_int()
	elif text and not (key == "path" and text == "."):
		value = text
	entry_edited.emit(row.get_index(), key, value)


func _remove_row(row: TreeItem) -> void:
	entry_removed.emit(row.get_index())
