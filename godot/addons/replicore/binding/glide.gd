extends RefCounted
## Smooths a number, a vector, a colour or a quaternion that changes in steps. Each change is spread evenly over an
## interval and overlapping changes add up, so a steady run of them is drawn at a steady speed.

## More than any interval holds, unless a long backlog of frames is applied at once.
const MAX_CHANGES := 4096

var is_angle := false
var interval_ms := 0.0
## A longer step is a jump.
var snap_distance := INF
## Those that are not yet drawn to their end. Each is [start_ms, end_ms, by, to].
var changes: Array[Array] = []

## The value before every change that is still under way.
var _settled: Variant


func reset(value: Variant) -> void:
	_settled = value
	changes.clear()


## [param at_ms] is the moment of the tick that brought the value. It began to change one tick before.
func add(value: Variant, at_ms: float, tick_ms: float, jumps: bool) -> void:
	if changes.size() >= MAX_CHANGES:
		_settled = changes.pop_front()[3]
	var from: Variant = _settled if changes.is_empty() else changes[-1][3]
	# A quaternion and its negative are one rotation, and only the nearer is the short way round.
	if value is Quaternion and value.dot(from) < 0.0:
		value = -value
	var by: Variant = value - from
	if is_angle:
		by = _short_way(by)
	elif snap_distance < INF and _length_of(by) > snap_distance:
		jumps = true
	if jumps:
		changes.append([at_ms, at_ms, by, value])
	else:
		changes.append([at_ms - tick_ms, at_ms - tick_ms + maxf(interval_ms, tick_ms), by, value])


func at(ms: float) -> Variant:
	var shown: Variant = _settled
	var index := 0
	while index < changes.size():
		var change := changes[index]
		var start_ms: float = change[0]
		var end_ms: float = change[1]
		if end_ms <= ms + 1e-6:
			# A jump ends the changes before it too.
			_settled = change[3]
			shown = _settled
			for _ended in index + 1:
				changes.pop_front()
			index = 0
		elif start_ms < ms:
			shown += change[2] * ((ms - start_ms) / (end_ms - start_ms))
			index += 1
		else:
			break
	return shown.normalized() if shown is Quaternion else shown


static func _short_way(by: Variant) -> Variant:
	return wrapf(by, -PI, PI) if by is float else by - (by / TAU).round() * TAU


static func _length_of(by: Variant) -> float:
	if by is Vector2 or by is Vector3:
		return by.length()
	return absf(by) if by is float or by is int else 0.0
