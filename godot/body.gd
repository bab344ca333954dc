extends Spatial
# A body for a mind that speaks VEsNA's protocol. It walks in straight lines, and prints what it
# does. On the command line, --port=N and --speed=N override its settings.

const Link := preload("res://link.gd")
const TURNS := {"forward": 0.0, "left": PI / 2, "backward": PI, "right": -PI / 2}
const STEP_LENGTH: float = 1.0
const JUMP_SPEED: float = 4.0
const GRAVITY: float = 9.8

export var address: String = "127.0.0.1"
export var port: int = 9080
# In metres a second.
export var speed: float = 3.0
# After a walk, it sees the nodes of the group "things" that are this near.
export var sight_range: float = 3.0
# Targets and artifacts are sought under this node.
export var places: NodePath = @"../Places"

var _link := Link.new()
var _is_walking: bool = false
var _destination := Vector3.ZERO
var _rising: float = 0.0
var _held: Array = []


func _ready() -> void:
	for argument in OS.get_cmdline_args():
		if argument.begins_with("--port="):
			port = int(argument.trim_prefix("--port="))
		elif argument.begins_with("--speed="):
			speed = float(argument.trim_prefix("--speed="))
	_link.connect("received", self, "_on_received")
	if _link.listen(address, port) == OK:
		print("listening on ws://%s:%d" % [address, port])
	else:
		printerr("cannot listen on %s:%d: choose another port with --port=N" % [address, port])
		get_tree().quit(1)


func _physics_process(delta: float) -> void:
	_link.poll()
	_rising = _rising - GRAVITY * delta if translation.y > 0 or _rising > 0 else 0.0
	translation.y = max(0, translation.y + _rising * delta)
	if _is_walking:
		_advance(speed * delta)
	for thing in _held:
		thing.global_transform.origin = translation + Vector3.UP


func _on_received(type: String, data: Dictionary) -> void:
	var form: String = str(data.get("type"))
	match [type, form]:
		["walk", "goto"]:
			_walk_to(_find(data.get("target"), data.get("id")))
		["walk", "step"]:
			_set_out(translation - transform.basis.z * float(data.get("length", STEP_LENGTH)))
		["walk", _]:
			_end_walk("failed", "unknown_walk")
		["rotate", "direction"]:
			rotate_y(TURNS.get(data.get("direction"), 0.0))
			_report("facing", -transform.basis.z)
		["rotate", "lookat"]:
			_face_node(_find(data.get("target"), data.get("id")))
		["jump", _]:
			_rising = JUMP_SPEED
			_report("jumped at", translation)
		["interact", _]:
			_interact(form, _find(data.get("art_name"), null))
		_:
			printerr("unknown message: %s %s" % [type, form])


# Godot reads a JSON number as a float.
func _find(node_name, id) -> Spatial:
	var found: Object = (
		instance_from_id(int(id))
		if id is float
		else get_node(places).find_node(str(node_name))
	)
	if found is Spatial and found.name == str(node_name):
		return found as Spatial
	printerr("the scene has no %s" % str(node_name))
	return null


func _walk_to(target: Spatial) -> void:
	if target == null:
		_end_walk("failed", "unknown_target")
	else:
		_set_out(target.global_transform.origin)


func _set_out(destination: Vector3) -> void:
	_destination = destination
	_is_walking = true
	_face(destination)


func _advance(distance: float) -> void:
	_destination.y = translation.y
	translation = translation.move_toward(_destination, distance)
	if translation.is_equal_approx(_destination):
		_report("arrived at", translation)
		_look_around()
		_end_walk("completed", "destination_reached")


func _end_walk(status: String, reason: String) -> void:
	_is_walking = false
	_link.send("signal", {"type": "movement", "status": status, "reason": reason})


func _look_around() -> void:
	for thing in get_tree().get_nodes_in_group("things"):
		if thing.global_transform.origin.distance_to(translation) <= sight_range:
			_link.send("sight", {"sight": thing.name, "id": thing.get_instance_id()})


func _face_node(target: Spatial) -> void:
	if target != null:
		_face(target.global_transform.origin)
		_report("facing", -transform.basis.z)


func _face(point: Vector3) -> void:
	point.y = translation.y
	if not point.is_equal_approx(translation):
		look_at(point, Vector3.UP)


func _interact(how: String, thing: Spatial) -> void:
	if thing == null:
		return
	if how == "grab" and not thing in _held:
		_held.append(thing)
	elif how == "release" and thing in _held:
		_held.erase(thing)
		thing.global_transform.origin = Vector3(translation.x, 0, translation.z)
	_report("%s %s at" % [how, thing.name], thing.global_transform.origin)


# Adding zero turns a negative zero into a plain one.
func _report(event: String, point: Vector3) -> void:
	print("%s x=%.1f z=%.1f" % [event, stepify(point.x, 0.1) + 0.0, stepify(point.z, 0.1) + 0.0])
