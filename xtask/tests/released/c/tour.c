// Every part of Furfiend from C99, in glTF's space. Each part stands alone, and those that play clips
// are in tour_clips.c. Usage: tour_c [FRAMES]
#include "tour.h"

#ifdef FF_HAS_IDLE
static void idle(int frames) {
    const char *names[JOINTS];
    FfMatrix rest[JOINTS];
    for (int joint = 0; joint < JOINTS; joint++) {
        names[joint] = skeleton[joint].name;
        rest[joint] = translation(rest_position(joint));
    }
    FfIdleRigSettings proportions = ff_idle_rig_settings_default(ff_space_gltf());
    proportions.size = 1.75f;
    FfIdleRig *rig;
    must(ff_idle_rig_create(names, PARENTS, IN(rest), &proportions, &rig));
    size_t tail_joints;
    must(ff_idle_rig_joints(rig, FF_ROLE_TAIL, SKIP, &tail_joints));
    printf("idle.tail_joints %d\n", (int)tail_joints);

    FfIdleSettings settings = ff_idle_settings_default();
    FfIdle *idle;
    must(ff_idle_create(7, &settings, &idle));
    settings.breath.period = 1.5f;
    must(ff_idle_retune(idle, &settings));

    FfIdleFrame frame;
    FfVec3 translations[JOINTS], scales[JOINTS];
    FfQuat rotations[JOINTS];
    for (int at = 0; at < frames; at++) {
        animate(translations, rotations);
        for (int joint = 0; joint < JOINTS; joint++) scales[joint] = (FfVec3){1, 1, 1};
        must(ff_idle_step(idle, dt, &frame));
        must(ff_idle_apply(idle, rig, &frame, OUT(translations), OUT(rotations), OUT(scales)));
    }
    show("idle.channels", frame.channels, FF_CHANNEL_TAIL_FOLLOW + 1);
    SHOW("idle.translations", translations);
    SHOW("idle.rotations", rotations);
    SHOW("idle.scales", scales);

    // A clone is a snapshot: this one goes on, while the original starts again.
    FfIdle *snapshot = ff_clone(idle);
    must(ff_reset(idle));
    must(ff_idle_step(snapshot, 6, &frame));
    for (uint32_t at = 0; at < frame.event_count; at++) {
        printf("idle.event %d at %.4f\n", (int)frame.events[at].kind, frame.events[at].time);
    }
    ff_destroy(snapshot), ff_destroy(idle), ff_destroy(rig);
}
#endif

#ifdef FF_HAS_KINEMATICS
// Poses the character from its animation, with the hips moved sideways.
static void pose_with_sway(FfPose *pose, float sway) {
    FfVec3 translations[JOINTS];
    FfQuat rotations[JOINTS];
    animate(translations, rotations);
    translations[HIPS].x = sway;
    must(ff_pose_set_local(pose, IN(translations), IN(rotations), NONE));
}

static FfPose *rest_pose(void) {
    FfPose *pose;
    must(ff_pose_create(PARENTS, &pose));
    pose_with_sway(pose, 0);
    return pose;
}

static void show_pose(const char *name, const FfPose *pose) {
    FfMatrix model[JOINTS];
    FfQuat rotations[JOINTS];
    must(ff_pose_get_model(pose, OUT(model)));
    must(ff_pose_get_local(pose, SKIP, OUT(rotations), SKIP));
    show(name, model, 16 * JOINTS - 1);
    SHOW(name, rotations);
}

static void inverse_kinematics(int frames) {
    const FfSpace space = ff_space_gltf();
    FfPose *rest = rest_pose(), *pose = ff_clone(rest);

    const int left[] = {LEFT_THIGH, LEFT_SHIN, LEFT_FOOT}, thighs[] = {LEFT_THIGH, RIGHT_THIGH};
    const int right[] = {RIGHT_THIGH, RIGHT_SHIN, RIGHT_FOOT};
    const int wrist[] = {RIGHT_ARM, RIGHT_FOREARM, RIGHT_HAND};
    FfLimb *left_leg, *right_leg, *arm;
    must(ff_limb_create(rest, INDICES(left), space.forward, &left_leg));
    must(ff_limb_create(rest, INDICES(right), space.forward, &right_leg));
    must(ff_limb_create(rest, INDICES(wrist), (FfVec3){0, 0, -1}, &arm));

    const FfLimb *legs[] = {left_leg, right_leg};
    const FfFeetSettings footing = ff_feet_settings_default(space);
    FfFeet *feet;
    must(ff_feet_create(rest, HIPS, legs, COUNT(legs), NONE, &footing, &feet));

    const int neck[] = {NECK, HEAD};
    const FfLookAtSettings gaze = ff_look_at_settings_default(space);
    FfLookAt *look_at;
    must(ff_look_at_create(rest, INDICES(neck), NONE, &gaze, &look_at));

    const int tips[] = {TAIL_3};
    const FfJointLimit limit = {.joint = TAIL_2, .kind = FF_LIMIT_CONE, .max_angle = 1.2f};
    const FfChainSettings effort = ff_chain_settings_default(space);
    FfChain *tail;
    must(ff_chain_create(rest, TAIL_1, INDICES(tips), &limit, 1, &tail));

    FfSolveReport report;
    for (int at = 0; at < frames; at++) {
        const float time = (float)at / 60;
        pose_with_sway(pose, 0.01f * time);
        must(ff_pose_pin(pose, INDICES(thighs), rest));

        FfVec3 probes[2];
        FfGroundHit hits[2];
        must(ff_feet_probes(feet, NULL, pose, OUT(probes)));
        for (int leg = 0; leg < 2; leg++) { // Your ray casts go here. This ground is a slope.
            hits[leg] = (FfGroundHit){probes[leg], {-0.5f, 1, 0}};
            hits[leg].point.y = 0.5f * probes[leg].x;
        }
        const int planted[] = {1, 0};
        const FfFeetInput ground = {.hits = IN(hits), .contacts = INDICES(planted)};
        must(ff_feet_step(feet, &ground, 1, dt, pose, NULL));

        const FfVec3 toy = {-0.3f, 1.2f, 0.1f * time}, tail_tip[] = {{0.05f * time, 1.1f, -0.5f}};
        must(ff_limb_solve(arm, &(FfLimbGoal){.target = &toy}, 1, pose, NULL));
        must(ff_look_at_solve(look_at, toy, 1, pose, NULL));
        must(ff_chain_step(tail, &effort, IN(tail_tip), NONE, 1, dt, pose, &report));
    }
    show_pose("kinematics.ik", pose);
    printf("kinematics.arrived %d\n", (int)report.arrived);

    FfVec3 elbow;
    must(ff_two_bone_elbow((FfVec3){0, 0, 0}, 3, 4, (FfVec3){5, 0, 0}, space.up, &elbow));
    SHOW("kinematics.elbow", elbow);

    int lines = 0;
    must(ff_pose_draw(pose, (FfVec3){1, 1, 1}, count_line, &lines));
    must(ff_chain_draw(tail, pose, count_line, &lines));
    printf("kinematics.lines %d\n", lines);
    DESTROY(rest, pose, left_leg, right_leg, arm, feet, look_at, tail);
}

// A trunk that two branches pull, with no skeleton.
static void posture(int frames) {
    const FfVec3 trunk[] = {{0, 0, 0}, {0, 0.3f, 0}, {0, 0.6f, 0}};
    const FfVec3 left[] = {{0, 0.6f, 0}, {0.3f, 0.6f, 0}}, right[] = {{0, 0.6f, 0}, {-0.3f, 0.6f, 0}};
    const FfJointLimit limit = {.joint = 1, .kind = FF_LIMIT_CONE, .max_angle = 1};
    const FfChainShape chains[] = {{.points = IN(trunk), .limits = &limit, .limit_count = 1},
                                   {.points = IN(left), .base = FF_BASE_BRANCH, .host_bone = 1},
                                   {.points = IN(right), .base = FF_BASE_BRANCH, .host_bone = 1}};
    FfPosture *posture;
    must(ff_posture_create(chains, COUNT(chains), &posture));
    must(ff_posture_set_base(posture, 0, (FfVec3){0, 0.1f, 0}, (FfQuat){0, 0, 0, 1}));

    const FfChainSettings effort = ff_chain_settings_default(ff_space_gltf());
    const int active[] = {0, 1, 1};
    FfVec3 targets[] = {{0, 0, 0}, {0.3f, 0.6f, 0.2f}, {-0.2f, 0.7f, 0.3f}}, ends[4], aim = {1, 0, 0};
    for (int at = 0; at < frames; at++) {
        must(ff_posture_step(posture, &effort, IN(targets), INDICES(active), dt, NULL));
        must(ff_rotate_toward(aim, (FfVec3){0, 1, 0}, 0.01f, &aim));
    }
    int lines = 0;
    must(ff_posture_get(posture, SKIP, OUT(ends), SKIP));
    must(ff_posture_draw(posture, count_line, &lines));
    SHOW("kinematics.posture", ends);
    SHOW("kinematics.aim", aim);
    printf("kinematics.lines %d\n", lines);
    ff_destroy(posture);
}

// A tail with settings of your own, which the wind blows against a ball on the hips.
static void springs(int frames) {
    FfSpringJoint joints[] = {{.joint = TAIL_1, .tip = rest_position(TAIL_2)}, {.joint = TAIL_2, .tip = rest_position(TAIL_3)}};
    joints[0].settings = joints[1].settings = ff_spring_settings_default();
    joints[1].settings.drag = 0.5f;
    const FfCapsule ball[] = {{{0.2f, 0.9f, -0.6f}, {0.2f, 0.9f, -0.6f}, 0.15f}};
    const int carriers[] = {HIPS};
    FfPose *pose = rest_pose();
    FfSprings *tail;
    must(ff_springs_create(pose, joints, COUNT(joints), IN(ball), INDICES(carriers), &tail));
    for (int at = 0; at < frames; at++) {
        pose_with_sway(pose, 0);
        must(ff_springs_step(tail, &(FfSpringsInput){.wind = {3, 0, 0}}, dt, pose));
    }
    show_pose("kinematics.springs", pose);
    DESTROY(tail, pose);
}

static void upper_body(int frames) {
    const int spine[] = {SPINE, CHEST}, head[] = {HEAD};
    const int left[] = {LEFT_ARM, LEFT_FOREARM, LEFT_HAND};
    const int right[] = {RIGHT_ARM, RIGHT_FOREARM, RIGHT_HAND};
    const FfUpperBodyJoints joints = {.spine = INDICES(spine), .head = INDICES(head),
                                      .left_arm = INDICES(left), .right_arm = INDICES(right)};
    const FfUpperBodySettings player = ff_upper_body_settings_default(ff_space_gltf());
    FfPose *pose = rest_pose();
    FfUpperBody *body;
    must(ff_upper_body_create(pose, &joints, &player, &body));

    for (int at = 0; at < frames; at++) {
        const FfTracker headset = {{0, 1.65f, 0.05f}, {0, 0, 0, 1}};
        const FfTracker hand = {{0.2f, 1.2f, 0.2f + 0.001f * (float)at}, {0, 0, 0, 1}};
        pose_with_sway(pose, 0);
        must(ff_upper_body_step(body, &headset, &hand, NULL, 1, dt, pose, NULL));
    }
    show_pose("kinematics.upper_body", pose);
    FfUpperBodyInfo solved;
    int lines = 0;
    must(ff_upper_body_info(body, &solved));
    must(ff_upper_body_draw(body, count_line, &lines));
    const float measures[] = {solved.shoulder_height, solved.left.elbow_bend, solved.left.elbow_swivel};
    SHOW("kinematics.shoulders", measures);
    printf("kinematics.lines %d\n", lines);
    ff_destroy(body), ff_destroy(pose);
}

static void physical_animation(int frames) {
    // A capsule from each joint to the next, where that is its child.
    int joints[JOINTS];
    FfCapsule capsules[JOINTS];
    FfMatrix animated[JOINTS];
    size_t count = 0;
    for (int joint = 0; joint < JOINTS; joint++) {
        animated[joint] = translation(rest_position(joint));
        if (joint + 1 == JOINTS || skeleton[joint + 1].parent != joint) continue;
        joints[count] = joint;
        capsules[count++] = (FfCapsule){rest_position(joint), rest_position(joint + 1), 0.05f};
    }
    const FfRagdollSettings build = ff_ragdoll_settings_default();
    FfPose *pose = rest_pose();
    FfRagdoll *ragdoll;
    must(ff_ragdoll_create(pose, (FfInput){joints, count, 0, FF_I32},
                           (FfInput){capsules, count, 0, FF_F32}, &build, &ragdoll));

    // Jiggle everywhere, with a tail that hangs almost limp.
    FfDrive slack = ff_drive_default();
    slack.angular_velocity = 5;
    must(ff_ragdoll_set_profile(ragdoll, FF_PROFILE_SECONDARY_MOTION, 0, 0));
    must(ff_ragdoll_set_drive(ragdoll, TAIL_2, &slack));
    must(ff_ragdoll_set_weight(ragdoll, NECK, 0.5f, 0.25));
    must(ff_ragdoll_set_strength(ragdoll, 0.8f));

    const FfPhysicalSettings settings = ff_physical_settings_default(ff_space_gltf());
    const FfCollider wall = {.kind = FF_COLLIDER_PLANE, .centre = {0.77f, 0, 0}, .normal = {-1, 0, 0}};
    const FfPhysicalInput world = {.ground.normal = {0, 1, 0}, .colliders = &wall, .collider_count = 1};
    for (int at = 0; at < frames; at++) {
        if (at == frames * 3 / 4) {
            FfHit hit = ff_hit_default();
            hit.joint = CHEST, hit.point = rest_position(CHEST), hit.impulse = (FfVec3){20, 0, 0};
            must(ff_ragdoll_hit(ragdoll, &hit));
        }
        must(ff_pose_set_model(pose, IN(animated)));
        must(ff_ragdoll_step(ragdoll, &settings, &world, dt, pose));
    }
    show_pose("kinematics.physical", pose);
    ff_destroy(ragdoll), ff_destroy(pose);
}
#endif

#ifdef FF_HAS_MOTIONMATCH
static int32_t sample(FfPlayhead at, FfMatrix *model, float *custom, void *user) {
    (void)custom, (void)user;
    for (int joint = 0; joint < JOINTS; joint++) model[joint] = translation(clip_position(at, joint));
    return 0;
}

static void motion_matching(int frames) {
    const FfSpace space = ff_space_gltf();
    const FfDatabaseSettings sampling = ff_database_settings_default(space);
    const FfClip clips[] = {{.duration = 1, .looping = 1}, {.duration = 1, .looping = 1, .tags = 1}};
    FfSchema schemas[] = {
        ff_schema_quadruped(JOINTS, HIPS, CHEST, LEFT_HAND, RIGHT_HAND, LEFT_FOOT, RIGHT_FOOT),
        ff_schema_biped(JOINTS, HIPS, LEFT_FOOT, RIGHT_FOOT, LEFT_HAND, RIGHT_HAND),
    };
    printf("motionmatch.features %d %d\n",
           (int)schemas[0].feature_count, (int)schemas[1].feature_count);
    schemas[1].root_joints[1] = LEFT_THIGH, schemas[1].root_joints[2] = RIGHT_THIGH;

    // A tool would save the bytes, and the game would load them.
    FfDatabase *built, *database;
    FfDatabaseInfo info;
    must(ff_database_build(&schemas[1], clips, COUNT(clips), &sampling, sample, NULL, &built));
    must(ff_database_info(built, &info));
    must(ff_database_load(info.bytes, info.byte_count, &database));
    ff_destroy(built);
    must(ff_database_info(database, &info));

    // The row of the tagged clip that is most like standing.
    float row[256];
    FfFound best;
    const FfPlayhead standing = {0.5, 0, 0};
    must(ff_database_row(database, standing, OUT(row)));
    must(ff_database_search(database, (FfInput){row, info.column_count, 0, FF_F32},
                            (FfTagFilter){.all = 1}, &best));
    printf("motionmatch.found %d at %.4f for %.4f\n",
           (int)best.playhead.clip, best.playhead.time, best.cost);

    const FfSteeringSettings response = ff_steering_settings_default(space);
    const FfMatcherSettings eagerness = ff_matcher_settings_default();
    const FfAdjustSettings leash = ff_adjust_settings_default(space);
    FfRoot root = {{0, 0, 0}, {0, 0, 0, 1}}, wanted, trajectory[16];
    FfSteering *steering;
    FfMatcher *matcher;
    FfMatch match;
    must(ff_steering_create(&response, root, &steering));
    must(ff_matcher_create(database, &matcher));
    must(ff_matcher_play(matcher, standing));
    must(ff_steering_correct(steering, root.position, (FfVec3){0, 0, 0.2f}));

    for (int at = 0; at < frames; at++) {
        const FfInput times = {info.trajectory_times, info.trajectory_count, 0, FF_F32};
        must(ff_steering_step(steering, (FfVec3){0.2f, 0, 1.3f}, NULL, dt, &wanted));
        must(ff_steering_predict(steering, times, OUT(trajectory)));
        const FfMatchGoal goal = {.trajectory = {trajectory, times.count, 0, FF_F32}, .root = root};
        must(ff_matcher_step(matcher, &eagerness, &goal, dt, &match));
        root = match.root;
        must(ff_root_adjust(&root, &leash, wanted, match.motion, dt));
    }
    printf("motionmatch.playing %d at %.4f\n", (int)match.playhead.clip, match.playhead.time);
    SHOW("motionmatch.root", root.position);
    ff_destroy(matcher), ff_destroy(steering), ff_destroy(database);
}
#endif

typedef struct {
    FfVec3 positions[VERTICES], normals[VERTICES];
    uint16_t triangles[TRIANGLES][3];
} Torso;

static inline void make_torso(Torso *torso) {
    for (int at = 0; at < VERTICES; at++) {
        torso->positions[at] = torso_position(at), torso->normals[at] = torso_normal(at);
    }
    for (int at = 0; at < 3 * TRIANGLES; at++) torso->triangles[at / 3][at % 3] = torso_index(at);
}

// A real scheduler would hand ranges to its threads, and wait for them.
static inline void run_here(FfTask task, void *context, uint32_t count, void *user) {
    (void)user;
    task(0, count, context);
}

#ifdef FF_HAS_MESH
static void skinning(int frames) {
    Torso torso, skinned;
    make_torso(&torso);
    const int pose_indices[] = {HIPS, CHEST};
    const FfMatrix inverse_binds[] = {translation((FfVec3){0, -rest_position(HIPS).y, 0}),
                                      translation((FfVec3){0, -rest_position(CHEST).y, 0})};
    uint16_t joints[VERTICES][4] = {{0}};
    float weights[VERTICES][4] = {{0}};
    for (int at = 0; at < VERTICES; at++) {
        joints[at][1] = 1;
        weights[at][0] = (float)(RINGS - 1 - at / SIDES), weights[at][1] = (float)(at / SIDES);
    }
    const FfSkinMesh mesh = {
        .positions = IN(torso.positions), .normals = IN(torso.normals),
        .joints = {joints, VERTICES, 0, FF_U16}, .weights = IN(weights),
        .triangles = {torso.triangles, TRIANGLES, 0, FF_U16},
        .inverse_binds = IN(inverse_binds), .pose_indices = INDICES(pose_indices),
    };
    FfSkin *skin;
    must(ff_skin_create(&mesh, &skin));
    const FfCapsuleSettings fit = ff_capsule_settings_default();
    size_t capsule_count;
    must(ff_skin_fit_capsules(skin, &fit, SKIP, &capsule_count));

    const int moved[] = {3 * SIDES};
    const FfVec3 bulge[] = {{0, 0, 0.1f}};
    const float half[] = {0.5f};
    must(ff_skin_add_morph(skin, &(FfMorph){.vertices = INDICES(moved), .positions = IN(bulge)}));
    must(ff_skin_set_morph_weights(skin, IN(half)));

    FfMatrix model[JOINTS];
    FfCapsule capsules[JOINTS];
    for (int at = 0; at < frames; at++) {
        for (int joint = 0; joint < JOINTS; joint++) model[joint] = translation(rest_position(joint));
        model[CHEST].m[12] = 0.001f * (float)at;
        must(ff_skin_apply(skin, IN(model), NULL, OUT(skinned.positions), OUT(skinned.normals)));
        must(ff_skin_pose_capsules(skin, IN(model), OUT(capsules)));
    }
    SHOW("mesh.positions", skinned.positions);
    SHOW("mesh.normals", skinned.normals);
    show("mesh.capsules", capsules, 7 * capsule_count);
    ff_destroy(skin);
}
#endif

#ifdef FF_HAS_STRANDS
static void fur(int frames) {
    enum { GUIDES = 40, STRANDS = 300, POINTS = 6 };
    Torso torso;
    make_torso(&torso);
    float lengths[VERTICES];
    for (int at = 0; at < VERTICES; at++) lengths[at] = 1 + (float)(at / SIDES);
    const FfGroomSurface surface = {
        .positions = IN(torso.positions), .normals = IN(torso.normals),
        .triangles = {torso.triangles, TRIANGLES, 0, FF_U16}, .length = IN(lengths),
    };
    FfGroomSettings look = ff_groom_settings_default(ff_space_gltf());
    look.guide_count = GUIDES, look.strand_count = STRANDS, look.points_per_guide = POINTS;

    // A tool would save the bytes, and the game would load them.
    // If its importer has other vertices, it rebinds the groom to those.
    FfGroom *grown, *loaded, *groom;
    FfGroomInfo info;
    must(ff_groom_grow(&surface, &look, &grown));
    must(ff_groom_info(grown, &info));
    must(ff_groom_load(info.bytes, info.byte_count, &loaded));
    must(ff_groom_rebind(loaded, &surface, &groom));
    FfFur *fur;
    must(ff_fur_create(groom, &fur));

    FfFurSettings weather = ff_fur_settings_default(ff_space_gltf());
    weather.wind = (FfVec3){2, 0, 0};
    const FfScheduler scheduler = {run_here, NULL, 4};
    const FfVertexLayout layout = ff_vertex_layout_default();
    const FfMatrix motion = translation((FfVec3){0, 0, 0.02f});
    const FfCapsule hand[] = {{{0.2f, 1, 0}, {0.2f, 1.3f, 0}, 0.04f}};
    const FfFurBody body = {.positions = IN(torso.positions), .normals = IN(torso.normals),
                            .capsules = IN(hand), .motion = &motion};
    static FfVec3 points[STRANDS * POINTS], guides[GUIDES * POINTS];
    size_t drawn;
    must(ff_fur_set_detail(fur, 0.5f, 1, &drawn));
    must(ff_fur_trim(fur));
    for (int at = 0; at < frames; at++) {
        if (at == frames * 3 / 4) must(ff_teleport(fur));
        must(ff_fur_step(fur, &weather, &body, dt, &scheduler));
        must(ff_fur_write_strands(fur, &layout, &scheduler, points, sizeof points));
    }
    must(ff_fur_read_guides(fur, OUT(guides)));
    SHOW("strands.guides", guides);
    show("strands.points", points, 3 * drawn * POINTS);

    static FfVec3 axes[GUIDES][2];
    must(ff_fur_read_guide_axes(fur, OUT(axes)));
    must(ff_fur_read_previous_guides(fur, OUT(guides), SKIP));
    SHOW("strands.axes", axes);
    SHOW("strands.previous", guides);

    // For a GPU to build the strands: a shader and a table once, and a small table in each frame.
    const char *shader;
    const void *texels;
    size_t texel_count;
    FfStrandTables *tables;
    must(ff_fur_shader(FF_SHADER_WGSL_STORAGE, &shader));
    must(ff_strand_tables_create((const FfGroom *[]){groom}, 1, FF_TABLES_STORAGE, &body, &tables));
    must(ff_strand_tables_get(tables, 0, &texels, &texel_count));
    static uint32_t room[512][4];
    FfFrameTable table;
    must(ff_fur_write_frame_table(fur, FF_TABLES_STORAGE, room, COUNT(room), &table));
    show_bytes("strands.shader", shader, strlen(shader));
    show_bytes("strands.table", texels, 16 * texel_count);
    show_bytes("strands.frame", room, 16 * table.texel_count);
    printf("strands.drawn %d\n", (int)table.vertex_count);
    DESTROY(fur, tables, groom, loaded, grown);
}
#endif

int main(int argc, char **argv) {
    const int frames = argc > 1 ? atoi(argv[1]) : 120;
    if (frames < 1 || ff_version() < FF_VERSION) {
        fprintf(stderr, "FRAMES must be positive, and the library as new as its header\n");
        return 1;
    }
    printf("units per metre: %.0f, %.0f\n",
           ff_space_gltf().units_per_metre, ff_space_unreal().units_per_metre);
    if (ff_reset(NULL) != FF_OK) printf("a mistake: %s\n", ff_error_message());
#ifdef FF_HAS_IDLE
    idle(frames);
#endif
#ifdef FF_HAS_KINEMATICS
    inverse_kinematics(frames);
    posture(frames);
    springs(frames);
    upper_body(frames);
    physical_animation(frames);
#endif
#ifdef FF_HAS_MOTIONMATCH
    motion_matching(frames);
#endif
#ifdef FF_HAS_MESH
    skinning(frames);
#endif
#ifdef FF_HAS_STRANDS
    fur(frames);
#endif
    tour_clips(frames);
    return 0;
}
