class_name ReplicoreError
extends RefCounted
## What went wrong, with the same codes as the server's errors.

## Such as [code]BAD_DEFINITION[/code] or [code]TIMEOUT[/code].
var code: String
## The cause, the place and the fix, for people.
var message: String


func _init(error_code: String = "", error_message: String = "") -> void:
	code = error_code
	message = error_message


func _to_string() -> String:
	return "%s: %s" % [code, message]
