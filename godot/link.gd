extends Reference
# The body's end of the WebSocket: VEsNA's messages, to and from one mind.

signal received(type, data)

const NOBODY: int = -1

var _server := WebSocketServer.new()
var _mind: int = NOBODY


func listen(address: String, port: int) -> int:
	_server.bind_ip = address
	_server.connect("client_connected", self, "_on_connected")
	_server.connect("client_disconnected", self, "_on_disconnected")
	_server.connect("data_received", self, "_on_data")
	return _server.listen(port)


func poll() -> void:
	_server.poll()


func send(type: String, data: Dictionary) -> void:
	if _mind != NOBODY:
		var message := {"sender": "body", "receiver": "vesna", "type": type, "data": data}
		_server.get_peer(_mind).put_packet(JSON.print(message).to_utf8())


func _on_connected(id: int, _protocol: String) -> void:
	if _mind == NOBODY:
		_mind = id
		_server.get_peer(id).set_write_mode(WebSocketPeer.WRITE_MODE_TEXT)
	else:
		_server.disconnect_peer(id, 1008, "this body already has a mind")


func _on_disconnected(id: int, _was_clean: bool) -> void:
	if id == _mind:
		_mind = NOBODY


func _on_data(id: int) -> void:
	var text: String = _server.get_peer(id).get_packet().get_string_from_utf8()
	if id != _mind:
		return
	var parsed: JSONParseResult = JSON.parse(text)
	var message: Dictionary = parsed.result if parsed.result is Dictionary else {}
	if message.get("type") is String and message.get("data") is Dictionary:
		emit_signal("received", message["type"], message["data"])
	else:
		printerr("not a VEsNA message: ", text.left(200))
