extends RefCounted
## The moment of the server's world that is being drawn. It runs evenly, however unevenly frames arrive.

## How far from real speed it goes to catch up or fall back.
const MAX_SKEW := 0.08
## The time in which it means to make up a difference.
const SETTLE_MS := 500.0
## Beyond this it jumps.
const MAX_ERROR_MS := 400.0

var drawn_ms := 0.0

## The newest frame's moment, plus the time since it came.
var _server_ms := 0.0


func hear(frame_ms: float) -> void:
	_server_ms = frame_ms


func advance(elapsed_ms: float) -> void:
	_server_ms += elapsed_ms
	drawn_ms += elapsed_ms


func steer(elapsed_ms: float, delay_ms: float) -> void:
	var error_ms := _server_ms - delay_ms - drawn_ms
	if absf(error_ms) > MAX_ERROR_MS:
		drawn_ms += error_ms
	else:
		drawn_ms += minf(elapsed_ms, SETTLE_MS) * clampf(error_ms / SETTLE_MS, -MAX_SKEW, MAX_SKEW)


func restart(frame_ms: float, delay_ms: float) -> void:
	_server_ms = frame_ms
	drawn_ms = frame_ms - delay_ms
