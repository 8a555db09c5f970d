// Mistakes that a host can make: each must give its status, name its cause, and lose nothing.
#include "misuse.h"

int failures;

static FfQuat unturned[JOINTS];
static FfMatrix rest[JOINTS];
static FfVec3 positions[VERTICES], normals[VERTICES];
static uint16_t indices[3 * TRIANGLES];

// A field that is added must come out of `reserved`, or programs that are already built would break.
static void sizes_are_kept_for_good(void) {
    if (sizeof(void *) != 8) return;
    SIZE(FfAdjustSettings, 60); SIZE(FfBlinkSettings, 44); SIZE(FfBreathSettings, 40);
    SIZE(FfCapsule, 28); SIZE(FfCapsuleSettings, 44); SIZE(FfChainSettings, 52); SIZE(FfClip, 72);
    SIZE(FfCollider, 112); SIZE(FfDatabaseInfo, 120); SIZE(FfDatabaseSettings, 88);
    SIZE(FfDrive, 48); SIZE(FfEarSettings, 40); SIZE(FfFeature, 20); SIZE(FfFeetInput, 136);
    SIZE(FfFeetSettings, 104); SIZE(FfFound, 40); SIZE(FfFurBody, 168); SIZE(FfFurSettings, 136);
    SIZE(FfGroomInfo, 128); SIZE(FfGroomSettings, 168); SIZE(FfGroomSurface, 608);
    SIZE(FfGroundHit, 24); SIZE(FfHit, 56); SIZE(FfIdleEvent, 16); SIZE(FfIdleFrame, 392);
    SIZE(FfIdleRigSettings, 64); SIZE(FfIdleSettings, 328); SIZE(FfInput, 32);
    SIZE(FfJointLimit, 84); SIZE(FfLimbGoal, 64); SIZE(FfLookAtSettings, 80); SIZE(FfMatch, 160);
    SIZE(FfMatchGoal, 176); SIZE(FfMatcherSettings, 60); SIZE(FfMatrix, 64); SIZE(FfOutput, 32);
    SIZE(FfPhysicalInput, 144); SIZE(FfPhysicalSettings, 76); SIZE(FfPlayhead, 16);
    SIZE(FfQuat, 16); SIZE(FfRagdollSettings, 44); SIZE(FfRoot, 28); SIZE(FfScheduler, 24);
    SIZE(FfSchema, 2728); SIZE(FfShiftSettings, 40); SIZE(FfSkinMesh, 352); SIZE(FfSolveReport, 16);
    SIZE(FfSpace, 40); SIZE(FfSpan, 48); SIZE(FfSteeringSettings, 64); SIZE(FfTagFilter, 24);
    SIZE(FfTailSettings, 32); SIZE(FfTracker, 28); SIZE(FfUpperBodyJoints, 256);
    SIZE(FfUpperBodySettings, 104); SIZE(FfVec3, 12); SIZE(FfVertexLayout, 52);
}

static void arrays(FfPose *pose) {
    FfPose *other = pose;
    const int32_t backward[] = {1, -1}, huge[] = {-1, 70000};
    REFUSED(INVALID, "joint 0", ff_pose_create(INDICES(backward, 2), &other));
    HOLDS(other == NULL);
    REFUSED(INVALID, "`parents[1]`", ff_pose_create(INDICES(huge, 2), &other));
    REFUSED(INVALID, "whole", ff_pose_create(IN(backward, 2), &other));
    REFUSED(NULL, "`parents`", ff_pose_create(INDICES(NULL, 2), &other));
    REFUSED(INVALID, "number_type", ff_pose_create((FfInput){backward, 2, 0, 0xdeadbeef}, &other));
    REFUSED(INVALID, "stride", ff_pose_create((FfInput){backward, 2, 3, FF_I32}, &other));
    REFUSED(INVALID, "memory", ff_pose_create(INDICES(backward, (size_t)-1), &other));

    FfQuat broken[JOINTS];
    memcpy(broken, unturned, sizeof broken);
    broken[NECK].x = NAN;
    REFUSED(INVALID, "joint 3", ff_pose_set_local(pose, OFFSETS, IN(broken, JOINTS), NONE));
    REFUSED(LENGTH, "`rotations` has 19", ff_pose_set_local(pose, OFFSETS, IN(unturned, 19), NONE));
    REFUSED(LENGTH, "`model`", ff_pose_set_model(pose, IN(rest, 3)));
    REFUSED(INVALID, "same object", ff_pose_pin(pose, NONE, pose));
    REFUSED(INVALID, "70000", ff_pose_pin(other = ff_clone(pose), INDICES(&huge[1], 1), pose));
    ff_destroy(other);

    // On the heap, so that valgrind sees a write beyond the end.
    FfMatrix *short_model = malloc((JOINTS - 1) * sizeof(FfMatrix)), model[JOINTS];
    REFUSED(LENGTH, "needs 20", ff_pose_get_model(pose, OUT(short_model, JOINTS - 1)));
    REFUSED(INVALID, "FF_F32", ff_pose_get_model(pose, (FfOutput){model, JOINTS, 0, FF_U8}));
    free(short_model);
    must(ff_pose_get_model(pose, OUT(model, JOINTS)));
    HOLDS(memcmp(model, rest, sizeof rest) == 0);

    // An odd address and stride will do, and the bytes between elements are left alone.
    unsigned char *packed = calloc(JOINTS, 13);
    memset(packed, 0xab, JOINTS * 13);
    must(ff_pose_get_local(pose, (FfOutput){packed + 1, JOINTS, 13, FF_F32}, OUT(0, 0), OUT(0, 0)));
    for (int joint = 0; joint < JOINTS; joint++) {
        HOLDS(packed[13 * joint] == 0xab && !memcmp(packed + 13 * joint + 1, &skeleton[joint].offset, 12));
    }
    free(packed);
}

static void idle(void) {
    FfIdleSettings settings = ff_idle_settings_default(), bad = settings;
    FfIdle *idle;
    bad.breath.period = -1;
    REFUSED(INVALID, "breath.period", ff_idle_create(1, &bad, &idle));
    memset(&bad, 0xff, sizeof bad);
    REFUSED(INVALID, "reserved", ff_idle_create(1, &bad, &idle));
    must(ff_idle_create(1, &settings, &idle));

    FfIdleFrame first, frame;
    must(ff_idle_step(idle, 1, &first));
    REFUSED(INVALID, "`seconds`", ff_idle_step(idle, -1, &frame));
    REFUSED(INVALID, "`seconds`", ff_idle_step(idle, NAN, &frame));
    REFUSED(NULL, "`frame`", ff_idle_step(idle, 1, NULL));
    must(ff_idle_step(idle, 0, &frame));
    HOLDS(memcmp(first.channels, frame.channels, sizeof frame.channels) == 0);
    must(ff_reset(idle));
    must(ff_idle_step(idle, 1, &frame));
    HOLDS(memcmp(&first, &frame, sizeof frame) == 0);

    const char *names[JOINTS] = {"Hips"};
    const FfIdleRigSettings proportions = ff_idle_rig_settings_default(ff_space_gltf());
    FfIdleRig *rig;
    REFUSED(NULL, "names[1]", ff_idle_rig_create(names, PARENTS, IN(rest, JOINTS), &proportions, &rig));
    for (int joint = 0; joint < JOINTS; joint++) names[joint] = skeleton[joint].name;
    names[LEFT_HAND] = "\xff not UTF-8";
    must(ff_idle_rig_create(names, PARENTS, IN(rest, JOINTS), &proportions, &rig));
    int32_t found[4];
    size_t count;
    REFUSED(INVALID, "FF_ROLE", ff_idle_rig_joints(rig, 99, OUT(0, 0), &count));
    REFUSED(LENGTH, "needs 3", ff_idle_rig_joints(rig, FF_ROLE_TAIL, (FfOutput){found, 2, 0, FF_I32}, &count));
    must(ff_idle_rig_joints(rig, FF_ROLE_LEG_ROOTS, (FfOutput){found, 4, 0, FF_I32}, &count));
    HOLDS(count == 2 && found[0] == LEFT_THIGH && found[1] == RIGHT_THIGH);

    // A frame of the host's own making: zero is the rest pose, and one channel moves only its joints.
    FfVec3 moved[JOINTS] = {{0, 0, 0}};
    FfQuat turned[JOINTS];
    memcpy(turned, unturned, sizeof turned);
    memset(&frame, 0, sizeof frame);
    frame.channels[FF_CHANNEL_TAIL] = NAN;
    REFUSED(INVALID, "tail", ff_idle_apply(idle, rig, &frame, OUT(moved, JOINTS), OUT(turned, JOINTS), OUT(0, 0)));
    frame.channels[FF_CHANNEL_TAIL] = 1;
    REFUSED(LENGTH, "`rotations`", ff_idle_apply(idle, rig, &frame, OUT(moved, JOINTS), OUT(turned, 3), OUT(0, 0)));
    must(ff_idle_apply(idle, rig, &frame, OUT(moved, JOINTS), OUT(turned, JOINTS), OUT(0, 0)));
    HOLDS(turned[TAIL_1].w < 1 && turned[CHEST].w == 1 && turned[HIPS].w == 1 && moved[HIPS].x == 0);
    ff_destroy(rig), ff_destroy(idle);
}

static void solvers(FfPose *pose) {
    const int32_t leg[] = {LEFT_THIGH, LEFT_SHIN, LEFT_FOOT}, tip = TAIL_3, negative[] = {-1, 0, 1};
    const FfSpace space = ff_space_gltf();
    FfLimb *limb;
    REFUSED(LENGTH, "3 or 4", ff_limb_create(pose, INDICES(leg, 2), space.forward, &limb));
    REFUSED(INVALID, "`joints[0]`", ff_limb_create(pose, INDICES(negative, 3), space.forward, &limb));
    must(ff_limb_create(pose, INDICES(leg, 3), space.forward, &limb));
    const FfLimbGoal goal = {.target = &space.up};
    REFUSED(INVALID, "weight", ff_limb_solve(limb, &goal, NAN, pose, NULL));
    FfPose *tiny;
    must(ff_pose_create(INDICES(negative, 2), &tiny));
    REFUSED(INVALID, "joint", ff_limb_solve(limb, &goal, 1, tiny, NULL));

    const FfLimb *legs[] = {limb, NULL};
    const FfFeetSettings footing = ff_feet_settings_default(space);
    FfFeet *feet;
    REFUSED(NULL, "legs[1]", ff_feet_create(pose, HIPS, legs, 2, NONE, &footing, &feet));

    const FfJointLimit limit = {.joint = TAIL_2, .kind = 0xffffffff};
    FfChain *chain;
    REFUSED(INVALID, "FF_LIMIT", ff_chain_create(pose, TAIL_1, INDICES(&tip, 1), &limit, 1, &chain));
    REFUSED(NULL, "`limits`", ff_chain_create(pose, TAIL_1, INDICES(&tip, 1), NULL, 1, &chain));

    FfRagdollSettings build = ff_ragdoll_settings_default();
    build.hinges = 0xabababab; // Any bits are a truth value.
    const FfCapsule capsule = {rest_position(LEFT_THIGH), rest_position(LEFT_SHIN), 0.05f};
    FfRagdoll *ragdoll;
    must(ff_ragdoll_create(pose, INDICES(leg, 1), IN(&capsule, 1), &build, &ragdoll));
    FfDrive drive = ff_drive_default();
    drive.space = 2;
    REFUSED(INVALID, "FF_DRIVE", ff_ragdoll_set_drive(ragdoll, LEFT_THIGH, &drive));
    REFUSED(INVALID, "FF_PROFILE", ff_ragdoll_set_profile(ragdoll, 77, 0, 0));
    const FfPhysicalSettings settings = ff_physical_settings_default(space);
    const FfCollider collider = {.kind = 9};
    FfPhysicalInput world = {.colliders = &collider, .collider_count = 1};
    REFUSED(INVALID, "FF_COLLIDER", ff_ragdoll_step(ragdoll, &settings, &world, 0.01, pose));
    world.collider_count = 0;
    REFUSED(INVALID, "20", ff_ragdoll_step(ragdoll, &settings, &world, 0.01, tiny));
    ff_destroy(ragdoll), ff_destroy(tiny), ff_destroy(limb);
}

// It rises like a plank, by a clip, and must be given that clip's poses.
static void getting_up(FfPose *standing) {
    const FfSpace space = ff_space_gltf();
    const int32_t bones[] = {HIPS, CHEST, LEFT_THIGH, LEFT_SHIN, RIGHT_THIGH, RIGHT_SHIN};
    FfCapsule capsules[6];
    for (int at = 0; at < 6; at++) capsules[at] = (FfCapsule){rest_position(bones[at]), rest_position(bones[at] + 1), 0.08f};
    const FfRagdollSettings build = ff_ragdoll_settings_default();
    const FfBalanceSettings settings = ff_balance_settings_default(space);
    FfBalanceRig rig = {.chest = 99, .head = -1, .up = space.up, .forward = space.forward};
    FfRagdoll *ragdoll;
    FfBalance *balance;
    must(ff_ragdoll_create(standing, INDICES(bones, 6), IN(capsules, 6), &build, &ragdoll));
    REFUSED(INVALID, "99", ff_balance_create(ragdoll, standing, &rig, &balance));
    rig.chest = CHEST;
    must(ff_balance_create(ragdoll, standing, &rig, &balance));

    FfPose *lying = ff_clone(standing), *pose = ff_clone(standing);
    FfVec3 translations[JOINTS];
    FfQuat rotations[JOINTS];
    must(ff_pose_get_local(standing, OUT(translations, JOINTS), OUT(rotations, JOINTS), OUT(0, 0)));
    translations[HIPS].y = 0.1f, rotations[HIPS] = (FfQuat){-0.7071f, 0, 0, 0.7071f};
    must(ff_pose_set_local(lying, IN(translations, JOINTS), IN(rotations, JOINTS), NONE));
    int32_t get_up;
    must(ff_balance_add_get_up(balance, lying, standing, 1, &get_up));
    HOLDS(get_up == 0);

    must(ff_balance_shove(balance, &settings, standing, (FfVec3){0, 0, -4}));
    FfBalanceStep step;
    int sampled = 0;
    for (int frame = 0; frame < 300; frame++) {
        double time;
        must(ff_balance_wanted_clip(balance, &settings, 0.03, &get_up, &time));
        must(ff_pose_set_model(pose, IN(rest, JOINTS)));
        const FfPhysicalInput input = {0};
        if (get_up == 0 && sampled++ == 5) {
            REFUSED(INVALID, "clip_pose", ff_balance_step(balance, &settings, &input, NULL, 0.03, pose, &step));
        }
        const FfPose *clip_pose = get_up < 0 ? NULL : time < 0.5 ? lying : standing;
        must(ff_balance_step(balance, &settings, &input, clip_pose, 0.03, pose, &step));
    }
    HOLDS(sampled > 30 && step.phase == FF_PHASE_STEADY);
    ff_destroy(ragdoll), ff_destroy(balance), ff_destroy(lying), ff_destroy(pose);
}

static int32_t sample(FfPlayhead at, FfMatrix *model, float *custom, void *fails) {
    memcpy(model, rest, sizeof rest);
    *custom = (float)at.time;
    return fails && at.time > 0.1 ? 42 : 0;
}

static void motion_matching(void) {
    FfSchema schema = ff_schema_biped(JOINTS, HIPS, LEFT_FOOT, RIGHT_FOOT, LEFT_HAND, RIGHT_HAND);
    const FfDatabaseSettings settings = ff_database_settings_default(ff_space_gltf());
    const FfClip clip = {.duration = 1};
    FfDatabase *database, *loaded;
    FfFeature *last = &schema.features[schema.feature_count++];
    *last = (FfFeature){.kind = 5, .columns = 1, .weight = 1};
    REFUSED(INVALID, "FF_FEATURE", ff_database_build(&schema, &clip, 1, &settings, sample, NULL, &database));
    last->kind = FF_FEATURE_CUSTOM;
    REFUSED(NULL, "`sample`", ff_database_build(&schema, &clip, 1, &settings, NULL, NULL, &database));
    REFUSED(CALLBACK, "42", ff_database_build(&schema, &clip, 1, &settings, sample, last, &database));
    must(ff_database_build(&schema, &clip, 1, &settings, sample, NULL, &database));
    schema.feature_count = 129;
    REFUSED(INVALID, "feature_count", ff_database_build(&schema, &clip, 1, &settings, sample, NULL, &loaded));

    FfDatabaseInfo info;
    FfFound best;
    float row[256];
    must(ff_database_info(database, &info));
    REFUSED(INVALID, "ff_database_load", ff_database_load(info.bytes, info.byte_count - 1, &loaded));
    REFUSED(LENGTH, "`row`", ff_database_row(database, (FfPlayhead){0.5, 0, 0}, OUT(row, 3)));
    REFUSED(INVALID, "clip", ff_database_row(database, (FfPlayhead){0.5, 1, 0}, OUT(row, 256)));
    must(ff_database_row(database, (FfPlayhead){0.5, 0, 0}, OUT(row, 256)));
    HOLDS(row[info.column_count - 1] == 0.5f);
    REFUSED(LENGTH, "`query`", ff_database_search(database, IN(row, 3), (FfTagFilter){0, 0, 0}, &best));
    must(ff_database_search(database, IN(row, info.column_count), (FfTagFilter){0, 0, 0}, &best));
    HOLDS(best.found && best.playhead.time == 0.5);
    must(ff_database_search(database, IN(row, info.column_count), (FfTagFilter){1, 0, 0}, &best));
    HOLDS(!best.found);

    FfMatcher *matcher;
    must(ff_matcher_create(database, &matcher));
    ff_destroy(database);
    REFUSED(INVALID, "clip", ff_matcher_play(matcher, (FfPlayhead){0, 1, 0}));
    ff_destroy(matcher);
}

static void skin_and_fur(void) {
    static uint8_t joints[VERTICES][4], weights[VERTICES][4];
    FfSkinMesh mesh = {.positions = IN(positions, VERTICES), .joints = {joints, VERTICES, 0, FF_U8},
                       .weights = {weights, VERTICES, 0, FF_U8}, .inverse_binds = IN(rest, 2)};
    FfSkin *skin;
    REFUSED(INVALID, "vertex 0", ff_skin_create(&mesh, &skin));
    memset(weights, 1, sizeof weights);
    must(ff_skin_create(&mesh, &skin));
    FfVec3 *out = malloc(sizeof positions);
    const FfScheduler unset = {NULL, NULL, 4};
    REFUSED(LENGTH, "`model`", ff_skin_apply(skin, IN(rest, 1), NULL, OUT(out, VERTICES), OUT(0, 0)));
    REFUSED(LENGTH, "`positions`", ff_skin_apply(skin, IN(rest, 2), NULL, OUT(out, 3), OUT(0, 0)));
    REFUSED(NULL, "`positions`", ff_skin_apply(skin, IN(rest, 2), NULL, OUT(0, VERTICES), OUT(0, 0)));
    REFUSED(INVALID, "has none", ff_skin_apply(skin, IN(rest, 2), NULL, OUT(out, VERTICES), OUT(out, VERTICES)));
    REFUSED(NULL, "parallel_for", ff_skin_apply(skin, IN(rest, 2), &unset, OUT(out, VERTICES), OUT(0, 0)));
    free(out), ff_destroy(skin);

    FfGroomSurface surface = {.positions = IN(positions, VERTICES), .normals = IN(normals, VERTICES),
                              .triangles = {indices, TRIANGLES, 0, FF_U16}, .length = IN(positions, 3)};
    FfGroomSettings look = ff_groom_settings_default(ff_space_gltf());
    look.guide_count = 8, look.strand_count = 16, look.points_per_guide = 4;
    FfGroom *groom, *loaded;
    REFUSED(LENGTH, "`length`", ff_groom_grow(&surface, &look, &groom));
    surface.length = NONE;
    must(ff_groom_grow(&surface, &look, &groom));
    FfGroomInfo info;
    must(ff_groom_info(groom, &info));
    HOLDS(info.vertex_count == VERTICES && !memcmp(info.rest_positions, positions, sizeof positions));
    REFUSED(INVALID, "ff_groom_load", ff_groom_load(info.bytes, info.byte_count / 2, &loaded));
    REFUSED(INVALID, "groom", ff_groom_load(positions, sizeof positions, &loaded));
    REFUSED(NULL, "`bytes`", ff_groom_load(NULL, 100, &loaded));

    FfFur *fur;
    must(ff_fur_create(groom, &fur));
    const FfFurSettings weather = ff_fur_settings_default(ff_space_gltf());
    FfFurBody body = {.positions = surface.positions, .normals = surface.normals};
    FfVertexLayout layout = ff_vertex_layout_default();
    FfVec3 before[64], after[64];
    REFUSED(INVALID, "stepped", ff_fur_write_strands(fur, &layout, NULL, before, sizeof before));
    must(ff_fur_step(fur, &weather, &body, 0.01, NULL));
    must(ff_fur_write_strands(fur, &layout, NULL, before, sizeof before));
    positions[5].y = INFINITY;
    REFUSED(INVALID, "5", ff_fur_step(fur, &weather, &body, 0.01, NULL));
    body.normals.count--;
    REFUSED(LENGTH, "`normals`", ff_fur_step(fur, &weather, &body, 0.01, NULL));
    REFUSED(INVALID, "ff_fur_set_detail", ff_fur_set_detail(fur, 2, 1, NULL));
    REFUSED(LENGTH, "needs 768", ff_fur_write_strands(fur, &layout, NULL, after, sizeof after - 1));
    REFUSED(NULL, "`vertices`", ff_fur_write_strands(fur, &layout, NULL, NULL, sizeof after));
    must(ff_fur_write_strands(fur, &layout, NULL, after, sizeof after));
    HOLDS(memcmp(before, after, sizeof after) == 0);
    layout.width = 8;
    REFUSED(INVALID, "ff_fur_write_strands", ff_fur_write_strands(fur, &layout, NULL, after, sizeof after));
    ff_destroy(groom), ff_destroy(fur);
}

int main(void) {
    for (int joint = 0; joint < JOINTS; joint++) unturned[joint].w = 1;
    for (int at = 0; at < VERTICES; at++) positions[at] = torso_position(at), normals[at] = torso_normal(at);
    for (int at = 0; at < 3 * TRIANGLES; at++) indices[at] = torso_index(at);
    FfPose *pose;
    must(ff_pose_create(PARENTS, &pose));
    must(ff_pose_set_local(pose, OFFSETS, IN(unturned, JOINTS), NONE));
    must(ff_pose_get_model(pose, OUT(rest, JOINTS)));

    sizes_are_kept_for_good();
    arrays(pose);
    idle();
    solvers(pose);
    getting_up(pose);
    motion_matching();
    skin_and_fur();
    misuse_characters();
    ff_destroy(pose);
    return failures > 0;
}
