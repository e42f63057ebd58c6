// Clusters, and where their owners put their vertices.
//use stream tables

@group(1) @binding(BINDING_VERTICES) var<storage> vertices: array<VertexRecord>;
@group(1) @binding(BINDING_GRID_VERTICES) var<storage> grid_vertices: array<GridVertexRecord>;
@group(1) @binding(BINDING_TRIANGLES) var<storage> triangles: array<u32>;
@group(1) @binding(BINDING_MATRICES) var<storage> matrices: array<mat3x4f>;
// Each entry is an owner, then a cluster under its fade.
@group(1) @binding(BINDING_VISIBLE) var<storage> visible: array<vec2u>;

// Up to four rows of the pose bank, two from each clip, and their weights.
struct Pose {
    rows: vec4u,
    weights: vec4f,
}

// What moves a cluster: a prop's transform, or a figure's pose and then its transform.
// A transform's three rows are the columns of a `mat3x4f`, so it applies as `p * transform`.
struct Owner {
    transform: mat3x4f,
    pose: Pose,
    skinned: bool,
}

fn pose_of(figure: Figure) -> Pose {
    if figure.palette != 0u {
        return Pose(vec4(figure.palette), vec4(1.0, 0.0, 0.0, 0.0));
    }
    let a = clip_at(figure.kind, figure.cursors.x);
    let b = clip_at(figure.kind, figure.cursors.y);
    let in_a = frames_at(figure.cursors.x, a.frame_count, a.loops);
    let in_b = frames_at(figure.cursors.y, b.frame_count, b.loops);
    let frames = vec4(vec2(in_a.first, in_a.second) + a.first_frame, vec2(in_b.first, in_b.second) + b.first_frame);
    return Pose(
        kinds[figure.kind].first_matrix + frames * kinds[figure.kind].joint_count,
        vec4(vec2(1.0 - in_a.along, in_a.along) * (1.0 - figure.blend), vec2(1.0 - in_b.along, in_b.along) * figure.blend),
    );
}

fn figure_owner(figure: Figure) -> Owner {
    return Owner(figure_transform(figure), pose_of(figure), true);
}

fn owner_at(owner: u32) -> Owner {
    if owner >= TOP_BIT {
        return Owner(prop_transform(owner - TOP_BIT), Pose(), false);
    }
    return figure_owner(figure_at(owner));
}

fn joint_matrix(pose: Pose, joint: u32) -> mat3x4f {
    var blended = matrices[pose.rows.x + joint] * pose.weights.x + matrices[pose.rows.y + joint] * pose.weights.y;
    if pose.weights.z + pose.weights.w > 0.0 {
        blended += matrices[pose.rows.z + joint] * pose.weights.z + matrices[pose.rows.w + joint] * pose.weights.w;
    }
    return blended;
}

fn skin_matrix(owner: Owner, vertex: u32) -> mat3x4f {
    if !owner.skinned {
        return mat3x4(vec4(1.0, 0.0, 0.0, 0.0), vec4(0.0, 1.0, 0.0, 0.0), vec4(0.0, 0.0, 1.0, 0.0));
    }
    var joints = vertices[vertex].joints;
    var skin = mat3x4f();
    // The heaviest joint comes first, so the weights run out after the last that matters.
    for (var weights = vertices[vertex].weights; weights != 0u; weights >>= 8u) {
        skin += joint_matrix(owner.pose, joints.x & 0xffffu) * (f32(weights & 0xffu) / 255.0);
        joints = vec2((joints.x >> 16u) | (joints.y << 16u), joints.y >> 16u);
    }
    return skin;
}

// A vertex's position in its model.
fn own_position(vertex: u32) -> vec3f {
    if vertex >= GRID_VERTEX {
        let record = grid_vertices[vertex - GRID_VERTEX];
        return vec3(f32(record.point & 0xffffu), record.height, f32(record.point >> 16u));
    }
    return vertices[vertex].position;
}

fn moved_by(owner: Owner, skin: mat3x4f, vertex: u32) -> vec3f {
    return vec4(vec4(own_position(vertex), 1.0) * skin, 1.0) * owner.transform;
}

fn vertex_position(owner: Owner, vertex: u32) -> vec3f {
    return moved_by(owner, skin_matrix(owner, vertex), vertex);
}

// A triangle's three vertices, within its cluster.
fn corners_of(cluster: ClusterRecord, triangle: u32) -> vec3u {
    return (vec3(triangles[cluster.first_triangle + triangle]) >> vec3(0u, 8u, 16u)) & vec3(0xffu);
}
