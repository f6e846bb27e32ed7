extends RefCounted
## RPCs and messages on their way to the server. Each ends exactly once, in a later update than it began.

## A call failed, and nothing awaits it.
signal failed_unheard(error: ReplicoreError)

const Link := preload("link.gd")

## Calls that may wait for a lost link to come back.
const MAX_WAITING := 1024


class Call:
	signal finished(result: ReplicoreResult)
	var message: Dictionary
	var result := ReplicoreResult.new()


var _waiting: Array[Call] = []
var _asked: Dictionary[int, Call] = {}
var _done: Array[Call] = []
var _last_request := 0


func refuse(error: ReplicoreError) -> Signal:
	var refused := Call.new()
	_finish(refused, null, error)
	return refused.finished


func make(message: Dictionary, has_result: bool, link: Link) -> Signal:
	if _waiting.size() >= MAX_WAITING:
		return refuse(ReplicoreError.new("LIMIT_EXCEEDED", "%d calls already wait for the connection." % MAX_WAITING))
	var made := Call.new()
	made.message = message
	if has_result:
		_last_request += 1
		message["request"] = _last_request
	_waiting.append(made)
	flush(link)
	return made.finished


func flush(link: Link) -> void:
	while _waiting and link.is_open():
		var next: Call = _waiting.pop_front()
		if not link.send(next.message):
			_finish(next, null, ReplicoreError.new("CALL_DROPPED", "The socket's buffer is full. Send less."))
		elif next.message.has("request"):
			_asked[next.message["request"]] = next
		else:
			_finish(next, null, null)


## What was sent with that request, or an empty dictionary.
func message_of(request: int) -> Dictionary:
	return _asked[request].message if _asked.has(request) else {}


func answer(request: int, value: Variant, error: ReplicoreError) -> void:
	_finish(_asked[request], value, error)
	_asked.erase(request)


## The server does not repeat results that were on their way when a socket broke.
func fail_asked(error: ReplicoreError) -> void:
	for request: int in _asked.keys():
		answer(request, null, error)


func fail_all(error: ReplicoreError) -> void:
	fail_asked(error)
	for waiting in _waiting:
		_finish(waiting, null, error)
	_waiting.clear()


func deliver() -> void:
	var done := _done
	_done = []
	for one in done:
		if one.result.error and one.finished.get_connections().is_empty():
			failed_unheard.emit(one.result.error)
		one.finished.emit(one.result)


func _finish(one: Call, value: Variant, error: ReplicoreError) -> void:
	one.result.value = value
	one.result.error = error
	_done.append(one)
