# Runs inside Godot 3: describe each imported GLB file of the project in a JSON file beside it.
extends SceneTree

const BALL_RADIUS = 0.2

var frame_count = 0
var results = {}


func _initialize():
	var directory = Directory.new()
	directory.open("res://assets/")
	directory.list_dir_begin()
	var file_name = directory.get_next()
	while file_name:
		if file_name.ends_with(".glb"):
			# Each scene has a physics world of its own.
			var viewport = Viewport.new()
			viewport.own_world = true
			viewport.add_child(load("res://assets/" + file_name).instance())
			root.add_child(viewport)
			results[file_name] = viewport.get_child(0)
		file_name = directory.get_next()


func _iteration(_delta):
	frame_count += 1
	if frame_count != 3:
		return
	for file_name in results:
		var nodes = {}
		for child in results[file_name].get_children():
			describe_node(child, nodes)
		var file = File.new()
		file.open("res://assets/%s.godot.json" % file_name, File.WRITE)
		file.store_string(to_json({"nodes": nodes, "travel": sweep_balls(results[file_name])}))
		file.close()
	quit()


func describe_node(node, nodes):
	var entry = {"type": node.get_class()}
	if node is MeshInstance:
		var box = node.global_transform.xform(node.mesh.get_aabb())
		entry["bounds"] = [to_array(box.position), to_array(box.end)]
		var material = node.mesh.surface_get_material(0)
		if material:
			entry["material"] = material.resource_name
			entry["texture"] = material.albedo_texture.resource_path
	if node is StaticBody:
		entry["shapes"] = []
		for child in node.get_children():
			entry["shapes"].append([child.shape.get_class(), child.shape.points.size()])
	else:
		for child in node.get_children():
			describe_node(child, nodes)
	nodes[node.name] = entry


# The fraction of its path that a ball covers: along x just above the ground, and down from above.
func sweep_balls(scene):
	var query = PhysicsShapeQueryParameters.new()
	var ball = SphereShape.new()
	ball.radius = BALL_RADIUS
	query.set_shape(ball)
	var space = scene.get_world().direct_space_state
	var fractions = []
	for start in [Vector3(-3, 1.1 * BALL_RADIUS, 0), Vector3(0, 3, 0)]:
		query.transform = Transform(Basis(), start)
		fractions.append(space.cast_motion(query, Vector3(-2 * start.x, -3 if start.x == 0 else 0, 0))[0])
	return fractions


func to_array(vector):
	return [vector.x, vector.y, vector.z]
