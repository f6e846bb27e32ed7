extends RefCounted
## One session's WebSocket: it greets the server, follows referrals, and resumes after a loss.

signal received(message: Dictionary)
## The socket is gone, and the link is trying to resume.
signal lost
signal ended(reason: ReplicoreError)

const VERSION := 1
const ROOM_KEYS: Array[String] = ["room", "id", "seat", "create", "options"]
const CLOSED_WITH_REASON := 4000
const REFERRED := 4307
const TOO_BIG := 1009
const MAX_HOPS := 3
const MAX_QUEUED_MESSAGES := 16384
const OUTBOUND_BYTES := 4 << 20
const PING_MS := 1000
## A longer frame is the game's own stall, as when it compiles shaders, and the rest of it is not the server's silence.
const MAX_FRAME_MS := 500
const FIRST_RETRY_MS := 100
const LAST_RETRY_MS := 2000

var silence_ms := 10000
var inbound_bytes := 16 << 20
var round_trip_ms := 0.0
var is_over := false

var _address: String
var _options: Dictionary
var _socket: WebSocketPeer
## Where the socket leads, which after a referral is not the first address.
var _dialled: String
var _is_greeted := false
var _is_welcomed := false
var _hops := 0
var _silent_ms := 0
var _polled_at_ms := 0
var _pinged_at_ms := 0
## The newest welcome.
var _session := {}
var _retry_ms := FIRST_RETRY_MS
var _retry_at_ms := 0
var _give_up_at_ms := 0


func _init(address: String, options: Dictionary) -> void:
	_address = "ws" + address.trim_prefix("http") if address.begins_with("http") else address
	_options = options


func poll() -> void:
	if is_over:
		# The last message may not have left yet.
		if _socket:
			_socket.poll()
		return
	if not _socket:
		if Time.get_ticks_msec() >= _retry_at_ms:
			_dial(_address)
		return
	var now_ms := Time.get_ticks_msec()
	_silent_ms += mini(now_ms - _polled_at_ms, MAX_FRAME_MS)
	_polled_at_ms = now_ms
	_socket.poll()
	if _socket.get_ready_state() == WebSocketPeer.STATE_OPEN and not _is_greeted:
		_greet()
	while not is_over and _socket.get_available_packet_count() > 0:
		_read(_socket.get_packet().get_string_from_utf8())
	if is_over:
		return
	if _socket.get_ready_state() == WebSocketPeer.STATE_CLOSED:
		_on_closed(_socket.get_close_code(), _socket.get_close_reason())
	elif _silent_ms > silence_ms:
		_lose("TIMEOUT", "The server at %s was silent for %d ms." % [_dialled, silence_ms])
	elif _is_welcomed and now_ms - _pinged_at_ms >= PING_MS:
		_pinged_at_ms = now_ms
		send({"type": "ping", "id": Time.get_ticks_msec()})


func is_open() -> bool:
	return _is_welcomed and not is_over and _socket.get_ready_state() == WebSocketPeer.STATE_OPEN


## Returns false if the message could not be queued.
func send(message: Dictionary) -> bool:
	return is_open() and _write(message)


func leave() -> void:
	send({"type": "leave"})
	_end("DISCONNECTION", "The client closed the connection.")


func _write(message: Dictionary) -> bool:
	var bytes := JSON.stringify(message, "", false, true).to_utf8_buffer()
	if _socket.get_current_outbound_buffered_amount() + bytes.size() > OUTBOUND_BYTES:
		return false
	return _socket.send(bytes, WebSocketPeer.WRITE_MODE_TEXT) == OK


func _dial(address: String) -> void:
	if not address.match("ws://?*") and not address.match("wss://?*"):
		_end("CONNECTION_FAILURE", 'The address "%s" must start with ws://, wss://, http:// or https://.' % address)
		return
	_dialled = address
	_is_greeted = false
	_silent_ms = 0
	_polled_at_ms = Time.get_ticks_msec()
	_socket = WebSocketPeer.new()
	_socket.inbound_buffer_size = inbound_bytes
	_socket.outbound_buffer_size = OUTBOUND_BYTES
	_socket.max_queued_packets = MAX_QUEUED_MESSAGES
	if _socket.connect_to_url(_with_query(address), _options.get("tls")) != OK:
		_lose("CONNECTION_FAILURE", 'Could not connect to "%s". Check the address.' % address)


func _with_query(address: String) -> String:
	var query := {"format": "json"}
	if _session:
		query["id"] = _session["roomId"]
	else:
		for key in ROOM_KEYS:
			if _options.has(key):
				var value: Variant = _options[key]
				query[key] = JSON.stringify(value) if key == "options" else (int(value) if key == "create" else value)
	if _hops > 0:
		query["hops"] = _hops
	var pairs := PackedStringArray()
	for pair in address.get_slice("?", 1).split("&", false) if address.contains("?") else PackedStringArray():
		var key := pair.get_slice("=", 0)
		if not query.has(key) and not (_session and ROOM_KEYS.has(key)):
			pairs.append(pair)
	for key: String in query:
		pairs.append("%s=%s" % [key, str(query[key]).uri_encode()])
	var base := address.get_slice("?", 0)
	return "%s%s?%s" % [base, "" if base.count("/") > 2 else "/", "&".join(pairs)]


func _greet() -> void:
	_is_greeted = true
	# A browser has no such setting, and Godot logs an error there.
	if not OS.has_feature("web"):
		_socket.set_no_delay(true)
	var hello := {"type": "hello", "version": VERSION}
	var resume: Variant = _session.get("resumeToken", _options.get("resume"))
	hello.merge({"resume": resume} if resume else {"token": _options.get("token"), "join": _options.get("join")})
	_write(hello)


func _read(text: String) -> void:
	_silent_ms = 0
	var json := JSON.new()
	if json.parse(text) != OK or not json.data is Dictionary or not json.data.has("type"):
		_end("SYSTEM_FAILURE", "The server at %s does not speak Replicore's JSON protocol." % _dialled)
		return
	var message: Dictionary = json.data
	match message["type"]:
		"close":
			_end(message["code"], message["message"])
		"pong":
			var sample_ms: float = Time.get_ticks_msec() - message["id"]
			round_trip_ms = lerpf(round_trip_ms, sample_ms, 0.25) if round_trip_ms else sample_ms
		"welcome":
			_session = message
			_is_welcomed = true
			_hops = 0
			received.emit(message)
		_:
			received.emit(message)


func _on_closed(code: int, reason: String) -> void:
	if code == CLOSED_WITH_REASON:
		var session_code := reason.get_slice(": ", 0)
		_end(session_code, reason.trim_prefix(session_code + ": "))
	elif code == TOO_BIG:
		_end("FLOODED", "A message was too large. If it was the server's, raise the client's buffer_bytes.")
	elif code == REFERRED and _hops < MAX_HOPS:
		_hops += 1
		_unwelcome()
		if not is_over:
			_dial(reason)
	elif _session:
		_lose("DISCONNECTION", "The connection to %s was lost." % _dialled)
	else:
		_lose("CONNECTION_FAILURE", "No server answered at %s. Check the address, and that it runs and has room." % _dialled)


func _lose(code: String, message: String) -> void:
	_socket = null
	_hops = 0
	if _session.get("resumeToken"):
		_unwelcome()
	var now_ms := Time.get_ticks_msec()
	if now_ms >= _give_up_at_ms:
		_end(code, message)
		return
	_retry_at_ms = mini(now_ms + _retry_ms, _give_up_at_ms)
	_retry_ms = mini(_retry_ms * 2, LAST_RETRY_MS)


func _unwelcome() -> void:
	if _is_welcomed:
		_is_welcomed = false
		_retry_ms = FIRST_RETRY_MS
		_give_up_at_ms = Time.get_ticks_msec() + int(_session["reconnectMs"])
		lost.emit()


func _end(code: String, message: String) -> void:
	if is_over:
		return
	is_over = true
	if _socket:
		_socket.close()
	ended.emit(ReplicoreError.new(code, message))
