// Every part of Furfiend from C++17, in Unreal's conventions and on two threads. It is the same tour
// as tour.c, with doubles and interleaved arrays. The parts that play clips are in
// tour_unreal_clips.cpp. Usage: tour_unreal [FRAMES]
#include <cstddef>

#include "tour_unreal.hpp"

namespace {

void idle(int frames) {
    std::vector<const char *> names;
    for (const Joint &joint : skeleton) names.push_back(joint.name);
    FfIdleRigSettings proportions = ff_idle_rig_settings_default(space);
    proportions.size = 175;
    Owned<FfIdleRig> rig;
    must(ff_idle_rig_create(names.data(), parents, in(rest_model()), &proportions, &rig));
    int32_t tail[JOINTS];
    size_t tail_joints;
    must(ff_idle_rig_joints(rig, FF_ROLE_TAIL, out(tail), &tail_joints));
    printf("idle.tail_joints %d\n", int(tail_joints));

    FfIdleSettings settings = ff_idle_settings_default();
    Owned<FfIdle> idle;
    must(ff_idle_create(7, &settings, &idle));
    settings.breath.period = 1.5f;
    must(ff_idle_retune(idle, &settings));

    FfIdleFrame frame;
    FTransform bones[JOINTS];
    for (int at = 0; at < frames; at++) {
        animate(bones);
        must(ff_idle_step(idle, dt, &frame));
        must(ff_idle_apply(idle, rig, &frame, out(bones, &FTransform::Translation),
                           out(bones, &FTransform::Rotation), out(bones, &FTransform::Scale3D)));
    }
    show("idle.channels", frame.channels, FF_CHANNEL_TAIL_FOLLOW + 1);
    show_array("idle.translations", in(bones, &FTransform::Translation), 3);
    show_array("idle.rotations", in(bones, &FTransform::Rotation), 4);
    show_array("idle.scales", in(bones, &FTransform::Scale3D), 3);

    // A copy is a snapshot: this one goes on, while the original starts again.
    Owned<FfIdle> snapshot = idle;
    must(ff_reset(idle));
    must(ff_idle_step(snapshot, 6, &frame));
    for (uint32_t at = 0; at < frame.event_count; at++) {
        printf("idle.event %d at %.4f\n", int(frame.events[at].kind), frame.events[at].time);
    }
}

void inverse_kinematics(int frames) {
    Pose rest, pose;
    const int32_t left[] = {LEFT_THIGH, LEFT_SHIN, LEFT_FOOT}, thighs[] = {LEFT_THIGH, RIGHT_THIGH};
    const int32_t right[] = {RIGHT_THIGH, RIGHT_SHIN, RIGHT_FOOT};
    const int32_t wrist[] = {RIGHT_ARM, RIGHT_FOREARM, RIGHT_HAND};
    Owned<FfLimb> left_leg, right_leg, arm;
    must(ff_limb_create(rest, in(left), space.forward, &left_leg));
    must(ff_limb_create(rest, in(right), space.forward, &right_leg));
    must(ff_limb_create(rest, in(wrist), {0, -1, 0}, &arm));

    const FfLimb *legs[] = {left_leg, right_leg};
    const FfFeetSettings footing = ff_feet_settings_default(space);
    Owned<FfFeet> feet;
    must(ff_feet_create(rest, HIPS, legs, 2, {}, &footing, &feet));

    const int32_t neck[] = {NECK, HEAD};
    const FfLookAtSettings gaze = ff_look_at_settings_default(space);
    Owned<FfLookAt> look_at;
    must(ff_look_at_create(rest, in(neck), {}, &gaze, &look_at));

    const int32_t tips[] = {TAIL_3};
    FfJointLimit limit{};
    limit.joint = TAIL_2, limit.kind = FF_LIMIT_CONE, limit.max_angle = 1.2f;
    const FfChainSettings effort = ff_chain_settings_default(space);
    Owned<FfChain> tail;
    must(ff_chain_create(rest, TAIL_1, in(tips), &limit, 1, &tail));

    FfSolveReport report;
    for (int at = 0; at < frames; at++) {
        const float time = float(at) / 60;
        pose.animate_with(0.01f * time);
        must(ff_pose_pin(pose, in(thighs), rest));

        FVector probes[2];
        struct { FVector ImpactPoint, ImpactNormal; } hits[2];
        must(ff_feet_probes(feet, nullptr, pose, out(probes)));
        for (int leg = 0; leg < 2; leg++) { // Your line traces go here. This ground is a slope.
            hits[leg] = {{probes[leg].X, probes[leg].Y, 0.5 * probes[leg].X}, {-0.5, 0, 1}};
        }
        const uint8_t planted[] = {true, false};
        FfFeetInput ground{};
        ground.hits = in(hits), ground.contacts = in(planted);
        must(ff_feet_step(feet, &ground, 1, dt, pose, nullptr));

        const FfVec3 toy = place({-0.3f, 1.2f, 0.1f * time});
        const FVector tail_tip[] = {widen(place({0.05f * time, 1.1f, -0.5f}))};
        FfLimbGoal goal{};
        goal.target = &toy;
        must(ff_limb_solve(arm, &goal, 1, pose, nullptr));
        must(ff_look_at_solve(look_at, toy, 1, pose, nullptr));
        must(ff_chain_step(tail, &effort, in(tail_tip), {}, 1, dt, pose, &report));
    }
    pose.print("kinematics.ik");
    printf("kinematics.arrived %d\n", int(report.arrived));

    FfVec3 elbow;
    must(ff_two_bone_elbow({0, 0, 0}, 300, 400, {500, 0, 0}, space.up, &elbow));
    show("kinematics.elbow", &elbow, 3);

    int lines = 0;
    must(ff_pose_draw(pose, {1, 1, 1}, count_line, &lines));
    must(ff_chain_draw(tail, pose, count_line, &lines));
    printf("kinematics.lines %d\n", lines);
}

// A trunk that two branches pull, with no skeleton.
void posture(int frames) {
    const FfVec3 top = place({0, 0.6f, 0}), trunk[] = {{}, place({0, 0.3f, 0}), top};
    const FfVec3 left[] = {top, place({0.3f, 0.6f, 0})}, right[] = {top, place({-0.3f, 0.6f, 0})};
    FfJointLimit limit{};
    limit.joint = 1, limit.kind = FF_LIMIT_CONE, limit.max_angle = 1;
    FfChainShape chains[3]{};
    chains[0].points = in(trunk), chains[0].limits = &limit, chains[0].limit_count = 1;
    chains[1].points = in(left), chains[2].points = in(right);
    for (int branch : {1, 2}) chains[branch].base = FF_BASE_BRANCH, chains[branch].host_bone = 1;
    Owned<FfPosture> posture;
    must(ff_posture_create(chains, 3, &posture));
    must(ff_posture_set_base(posture, 0, place({0, 0.1f, 0}), {0, 0, 0, 1}));

    const FfChainSettings effort = ff_chain_settings_default(space);
    const uint8_t active[] = {false, true, true};
    const FfVec3 targets[] = {{}, place({0.3f, 0.6f, 0.2f}), place({-0.2f, 0.7f, 0.3f})};
    FfVec3 aim = place({1, 0, 0});
    for (int at = 0; at < frames; at++) {
        must(ff_posture_step(posture, &effort, in(targets), in(active), dt, nullptr));
        must(ff_rotate_toward(aim, space.up, 0.01f, &aim));
    }
    FVector ends[4];
    int lines = 0;
    must(ff_posture_get(posture, {}, out(ends), {}));
    must(ff_posture_draw(posture, count_line, &lines));
    show_array("kinematics.posture", in(ends), 3);
    show("kinematics.aim", &aim, 3);
    printf("kinematics.lines %d\n", lines);
}

// A tail with settings of your own, which the wind blows against a ball on the hips.
void springs(int frames) {
    FfSpringJoint joints[2]{};
    for (int at : {0, 1}) {
        joints[at].joint = uint32_t(TAIL_1 + at), joints[at].tip = place(rest_position(TAIL_2 + at));
        joints[at].settings = ff_spring_settings_default();
    }
    joints[1].settings.drag = 0.5f;
    const FfVec3 centre = place({0.2f, 0.9f, -0.6f});
    const FfCapsule ball[] = {{centre, centre, 100 * 0.15f}};
    const int32_t carriers[] = {HIPS};
    Pose pose;
    Owned<FfSprings> tail;
    must(ff_springs_create(pose, joints, 2, in(ball), in(carriers), &tail));
    FfSpringsInput air{};
    air.wind = {300, 0, 0};
    for (int at = 0; at < frames; at++) {
        pose.animate_with(0);
        must(ff_springs_step(tail, &air, dt, pose));
    }
    pose.print("kinematics.springs");
}

void upper_body(int frames) {
    const int32_t spine[] = {SPINE, CHEST}, head[] = {HEAD};
    const int32_t left[] = {LEFT_ARM, LEFT_FOREARM, LEFT_HAND};
    const int32_t right[] = {RIGHT_ARM, RIGHT_FOREARM, RIGHT_HAND};
    FfUpperBodyJoints joints{};
    joints.spine = in(spine), joints.head = in(head);
    joints.left_arm = in(left), joints.right_arm = in(right);
    const FfUpperBodySettings player = ff_upper_body_settings_default(space);
    Pose pose;
    Owned<FfUpperBody> body;
    must(ff_upper_body_create(pose, &joints, &player, &body));

    for (int at = 0; at < frames; at++) {
        const FfTracker headset = {place({0, 1.65f, 0.05f}), {0, 0, 0, 1}};
        const FfTracker hand = {place({0.2f, 1.2f, 0.2f + 0.001f * float(at)}), {0, 0, 0, 1}};
        pose.animate_with(0);
        must(ff_upper_body_step(body, &headset, &hand, nullptr, 1, dt, pose, nullptr));
    }
    pose.print("kinematics.upper_body");
    FfUpperBodyInfo solved;
    int lines = 0;
    must(ff_upper_body_info(body, &solved));
    must(ff_upper_body_draw(body, count_line, &lines));
    const float measures[] = {solved.shoulder_height, solved.left.elbow_bend, solved.left.elbow_swivel};
    show("kinematics.shoulders", measures, 3);
    printf("kinematics.lines %d\n", lines);
}

void physical_animation(int frames) {
    // A capsule from each joint to the next, where that is its child.
    std::vector<int32_t> joints;
    std::vector<FfCapsule> capsules;
    for (int joint = 0; joint + 1 < JOINTS; joint++) {
        if (skeleton[joint + 1].parent != joint) continue;
        joints.push_back(joint);
        capsules.push_back({place(rest_position(joint)), place(rest_position(joint + 1)), 5});
    }
    const FfRagdollSettings build = ff_ragdoll_settings_default();
    Pose pose;
    Owned<FfRagdoll> ragdoll;
    must(ff_ragdoll_create(pose, in(joints), in(capsules), &build, &ragdoll));

    // Jiggle everywhere, with a tail that hangs almost limp.
    FfDrive slack = ff_drive_default();
    slack.angular_velocity = 5;
    must(ff_ragdoll_set_profile(ragdoll, FF_PROFILE_SECONDARY_MOTION, 0, 0));
    must(ff_ragdoll_set_drive(ragdoll, TAIL_2, &slack));
    must(ff_ragdoll_set_weight(ragdoll, NECK, 0.5f, 0.25));
    must(ff_ragdoll_set_strength(ragdoll, 0.8f));

    const FfPhysicalSettings settings = ff_physical_settings_default(space);
    FfCollider wall{};
    wall.kind = FF_COLLIDER_PLANE, wall.centre = {77, 0, 0}, wall.normal = {-1, 0, 0};
    FfPhysicalInput world{};
    world.ground.normal = space.up, world.colliders = &wall, world.collider_count = 1;
    const std::vector<FMatrix> animated = rest_model();
    for (int at = 0; at < frames; at++) {
        if (at == frames * 3 / 4) {
            FfHit hit = ff_hit_default();
            hit.joint = CHEST, hit.point = place(rest_position(CHEST)), hit.impulse = {2000, 0, 0};
            must(ff_ragdoll_hit(ragdoll, &hit));
        }
        must(ff_pose_set_model(pose, in(animated)));
        must(ff_ragdoll_step(ragdoll, &settings, &world, dt, pose));
    }
    pose.print("kinematics.physical");
}

void motion_matching(int frames) {
    const FfSampler sample = [](FfPlayhead at, FfMatrix *model, float *, void *) {
        for (int joint = 0; joint < JOINTS; joint++) {
            model[joint] = float_translation(place(clip_position(at, joint)));
        }
        return 0;
    };
    const FfDatabaseSettings sampling = ff_database_settings_default(space);
    FfClip clips[2]{};
    for (FfClip &clip : clips) clip.duration = 1, clip.looping = true;
    clips[1].tags = 1;
    const FfSchema crawling =
        ff_schema_quadruped(JOINTS, HIPS, CHEST, LEFT_HAND, RIGHT_HAND, LEFT_FOOT, RIGHT_FOOT);
    FfSchema schema = ff_schema_biped(JOINTS, HIPS, LEFT_FOOT, RIGHT_FOOT, LEFT_HAND, RIGHT_HAND);
    printf("motionmatch.features %d %d\n", int(crawling.feature_count), int(schema.feature_count));
    schema.root_joints[1] = LEFT_THIGH, schema.root_joints[2] = RIGHT_THIGH;

    // The editor would save the bytes in an asset, and the game would load them.
    Owned<FfDatabase> built, database;
    FfDatabaseInfo info;
    must(ff_database_build(&schema, clips, 2, &sampling, sample, nullptr, &built));
    must(ff_database_info(built, &info));
    must(ff_database_load(info.bytes, info.byte_count, &database));

    // The row of the tagged clip that is most like standing.
    std::vector<float> row(info.column_count);
    FfFound best;
    const FfPlayhead standing = {0.5, 0, false};
    must(ff_database_row(database, standing, out(row)));
    must(ff_database_search(database, in(row), {1, 0, 0}, &best));
    printf("motionmatch.found %d at %.4f for %.4f\n",
           int(best.playhead.clip), best.playhead.time, best.cost);

    const FfSteeringSettings response = ff_steering_settings_default(space);
    const FfMatcherSettings eagerness = ff_matcher_settings_default();
    const FfAdjustSettings leash = ff_adjust_settings_default(space);
    const std::vector<float> times(info.trajectory_times,
                                   info.trajectory_times + info.trajectory_count);
    std::vector<FfRoot> trajectory(times.size());
    FfMatchGoal goal{};
    goal.trajectory = in(trajectory), goal.root.rotation.w = 1;
    Owned<FfSteering> steering;
    Owned<FfMatcher> matcher;
    FfMatch match;
    must(ff_steering_create(&response, goal.root, &steering));
    must(ff_matcher_create(database, &matcher));
    must(ff_matcher_play(matcher, standing));
    must(ff_steering_correct(steering, goal.root.position, place({0, 0, 0.2f})));

    for (int at = 0; at < frames; at++) {
        FfRoot wanted;
        must(ff_steering_step(steering, place({0.2f, 0, 1.3f}), nullptr, dt, &wanted));
        must(ff_steering_predict(steering, in(times), out(trajectory)));
        must(ff_matcher_step(matcher, &eagerness, &goal, dt, &match));
        goal.root = match.root;
        must(ff_root_adjust(&goal.root, &leash, wanted, match.motion, dt));
    }
    printf("motionmatch.playing %d at %.4f\n", int(match.playhead.clip), match.playhead.time);
    show("motionmatch.root", &goal.root.position, 3);
}

struct Torso {
    FVertex vertices[VERTICES];
    uint16_t triangles[TRIANGLES][3];

    Torso() {
        for (int at = 0; at < VERTICES; at++) {
            const uint8_t ring = uint8_t(at / SIDES), rest = uint8_t(RINGS - 1 - ring);
            vertices[at] = {place(torso_position(at)), direction(torso_normal(at)),
                            {0, 1, 0, 0}, {rest, ring, 0, 0}, 1 + float(ring)};
        }
        for (int at = 0; at < 3 * TRIANGLES; at++) triangles[at / 3][at % 3] = torso_index(at);
    }
};

void skinning(int frames) {
    Torso torso;
    const int32_t bone_map[] = {HIPS, CHEST};
    const FMatrix inverse_binds[] = {translation(place({0, -rest_position(HIPS).y, 0})),
                                     translation(place({0, -rest_position(CHEST).y, 0}))};
    const FfOutput positions = out(torso.vertices, &FVertex::Position);
    const FfOutput normals = out(torso.vertices, &FVertex::Normal);
    FfSkinMesh mesh{};
    mesh.positions = in(torso.vertices, &FVertex::Position);
    mesh.normals = in(torso.vertices, &FVertex::Normal);
    mesh.joints = in(torso.vertices, &FVertex::Bones);
    mesh.weights = in(torso.vertices, &FVertex::Weights);
    mesh.triangles = in(torso.triangles);
    mesh.inverse_binds = in(inverse_binds), mesh.pose_indices = in(bone_map);
    Owned<FfSkin> skin;
    must(ff_skin_create(&mesh, &skin));
    const FfCapsuleSettings fit = ff_capsule_settings_default();
    int32_t capsule_bones[JOINTS];
    size_t capsule_count;
    must(ff_skin_fit_capsules(skin, &fit, out(capsule_bones), &capsule_count));

    const int32_t moved[] = {3 * SIDES};
    const FfVec3 bulge[] = {place({0, 0, 0.1f})};
    const double half[] = {0.5};
    FfMorph morph{};
    morph.vertices = in(moved), morph.positions = in(bulge);
    must(ff_skin_add_morph(skin, &morph));
    must(ff_skin_set_morph_weights(skin, in(half)));

    std::vector<FMatrix> model = rest_model();
    std::vector<FfCapsule> capsules(capsule_count);
    for (int at = 0; at < frames; at++) {
        model[CHEST].M[3][0] = place({0.001f * float(at), 0, 0}).x;
        must(ff_skin_apply(skin, in(model), &scheduler, positions, normals));
        must(ff_skin_pose_capsules(skin, in(model), out(capsules)));
    }
    show_array("mesh.positions", mesh.positions, 3);
    show_array("mesh.normals", mesh.normals, 3);
    show_array("mesh.capsules", in(capsules), 7);
}

void fur(int frames) {
    const Torso torso;
    FfGroomSurface surface{};
    surface.positions = in(torso.vertices, &FVertex::Position);
    surface.normals = in(torso.vertices, &FVertex::Normal);
    surface.length = in(torso.vertices, &FVertex::FurLength);
    surface.triangles = in(torso.triangles);
    FfGroomSettings look = ff_groom_settings_default(space);
    look.guide_count = 40, look.strand_count = 300, look.points_per_guide = 6;

    // The editor would save the bytes in an asset, and the game would load them.
    // Importing splits and reorders vertices, so it rebinds the groom to its own.
    Owned<FfGroom> grown, loaded, groom;
    FfGroomInfo info;
    must(ff_groom_grow(&surface, &look, &grown));
    must(ff_groom_info(grown, &info));
    must(ff_groom_load(info.bytes, info.byte_count, &loaded));
    must(ff_groom_rebind(loaded, &surface, &groom));
    Owned<FfFur> fur;
    must(ff_fur_create(groom, &fur));

    struct FHairVertex { FfVec3 Colour, Tangent; float Width; FfVec3 Position; };
    FfVertexLayout layout = ff_vertex_layout_default();
    layout.stride = sizeof(FHairVertex);
    layout.position = offsetof(FHairVertex, Position), layout.tangent = offsetof(FHairVertex, Tangent);
    layout.width = offsetof(FHairVertex, Width), layout.colour = offsetof(FHairVertex, Colour);
    size_t drawn;
    must(ff_fur_set_detail(fur, 0.5f, 1, &drawn));
    must(ff_fur_trim(fur));
    std::vector<FHairVertex> hair(drawn * info.points_per_guide);

    FfFurSettings weather = ff_fur_settings_default(space);
    weather.wind = {200, 0, 0};
    const FfMatrix motion = float_translation(place({0, 0, 0.02f}));
    const FfCapsule hand[] = {{place({0.2f, 1, 0}), place({0.2f, 1.3f, 0}), 4}};
    FfFurBody body{};
    body.positions = surface.positions, body.normals = surface.normals;
    body.capsules = in(hand), body.motion = &motion;
    for (int at = 0; at < frames; at++) {
        if (at == frames * 3 / 4) must(ff_teleport(fur));
        must(ff_fur_step(fur, &weather, &body, dt, &scheduler));
        must(ff_fur_write_strands(fur, &layout, &scheduler, hair.data(), hair.size() * sizeof hair[0]));
    }
    std::vector<FVector> guides(info.guide_count * info.points_per_guide);
    must(ff_fur_read_guides(fur, out(guides)));
    show_array("strands.guides", in(guides), 3);
    show_array("strands.points", in(hair, &FHairVertex::Position), 3);
    show_array("strands.vertices", in(hair), 10);

    struct FAxes { FVector Across[2]; };
    std::vector<FAxes> axes(info.guide_count);
    must(ff_fur_read_guide_axes(fur, out(axes)));
    must(ff_fur_read_previous_guides(fur, out(guides), {}));
    show_array("strands.axes", in(axes), 6);
    show_array("strands.previous", in(guides), 3);

    // For a GPU to build the strands: a shader and a table once, and a small table in each frame.
    const char *shader;
    const void *texels;
    size_t texel_count;
    const FfGroom *grooms[] = {groom};
    Owned<FfStrandTables> tables;
    must(ff_fur_shader(FF_SHADER_WGSL_STORAGE, &shader));
    must(ff_strand_tables_create(grooms, 1, FF_TABLES_STORAGE, &body, &tables));
    must(ff_strand_tables_get(tables, 0, &texels, &texel_count));
    FfFrameTable table;
    must(ff_fur_write_frame_table(fur, FF_TABLES_STORAGE, nullptr, 0, &table));
    std::vector<uint32_t> room(4 * table.max_texel_count);
    must(ff_fur_write_frame_table(fur, FF_TABLES_STORAGE, room.data(), table.max_texel_count, &table));
    show_bytes("strands.shader", shader, strlen(shader));
    show_bytes("strands.table", texels, 16 * texel_count);
    show_bytes("strands.frame", room.data(), 16 * table.texel_count);
    printf("strands.drawn %d\n", int(table.vertex_count));
}

} // namespace

int main(int argc, char **argv) {
    const int frames = argc > 1 ? atoi(argv[1]) : 120;
    if (frames < 1 || ff_version() < FF_VERSION) {
        fprintf(stderr, "FRAMES must be positive, and the library as new as its header\n");
        return 1;
    }
    printf("units per metre: %.0f, %.0f\n", ff_space_gltf().units_per_metre, space.units_per_metre);
    if (ff_reset(nullptr) != FF_OK) printf("a mistake: %s\n", ff_error_message());
    for (auto part : {idle, inverse_kinematics, posture, springs, upper_body, physical_animation,
                      motion_matching, skinning, fur, tour_clips}) {
        part(frames);
    }
}
