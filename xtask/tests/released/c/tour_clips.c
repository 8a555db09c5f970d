// The parts of the C tour that play clips, alone and then with the other parts.
#include "tour.h"

#ifdef FF_HAS_RIG
// The creature, with its legs `stretch` times as long.
static FfSkeleton *make_skeleton(float stretch) {
    const char *names[JOINTS];
    FfVec3 translations[JOINTS];
    FfQuat rotations[JOINTS];
    animate(translations, rotations);
    for (int joint = 0; joint < JOINTS; joint++) {
        names[joint] = skeleton[joint].name;
        if (joint == HIPS || (joint >= LEFT_THIGH && joint <= RIGHT_FOOT)) translations[joint].y *= stretch;
    }
    const float belly[] = {0};
    const FfSkeletonJoints joints = {.names = names, .parents = PARENTS, .translations = IN(translations),
                                     .rotations = IN(rotations), .morph_weights = IN(belly)};
    FfSkeleton *made;
    must(ff_skeleton_create(&joints, &made));
    return made;
}

static FfAnimation *make_walk(void) {
    FfQuat turns[TURNED][KEYS];
    FfTrack tracks[2 + TURNED] = {
        {.target = HIPS, .kind = FF_TRACK_TRANSLATION, .times = IN(key_times), .values = IN(hip_keys)},
        {.target = 0, .kind = FF_TRACK_WEIGHT, .times = IN(key_times), .values = IN(belly_keys)}};
    for (int at = 0; at < TURNED; at++) {
        for (int key = 0; key < KEYS; key++) turns[at][key] = (FfQuat){pitch_keys[at][key], 0, 0, 1};
        tracks[2 + at] = (FfTrack){.target = turned_joints[at], .kind = FF_TRACK_ROTATION,
                                   .times = IN(key_times), .values = IN(turns[at])};
    }
    FfAnimation *walk;
    must(ff_animation_create("Walk", tracks, COUNT(tracks), 0, &walk));
    return walk;
}

static FfLocalPose *make_pose(const FfSkeleton *joints) {
    FfLocalPose *pose;
    must(ff_local_pose_create(joints, &pose));
    return pose;
}

static void show_local(const char *name, FfLocalPose *pose) {
    FfMatrix model[JOINTS];
    must(ff_local_pose_get_model(pose, OUT(model)));
    show(name, model, 16 * JOINTS - 1);
}

static void blending(int frames) {
    // A tool would save the bytes of both, and the game would load them.
    FfSkeleton *built = make_skeleton(1), *joints;
    FfAnimation *plain = make_walk(), *packed, *walk;
    const FfPackSettings bounds = ff_pack_settings_default(ff_space_gltf());
    const float belly[] = {0};
    FfSkeletonInfo info;
    FfAnimationInfo clip;
    must(ff_animation_pack(plain, built, &bounds, &packed));
    must(ff_skeleton_info(built, &info));
    must(ff_animation_info(packed, &clip));
    must(ff_skeleton_load(info.bytes, info.byte_count, IN(belly), &joints));
    must(ff_animation_load(clip.bytes, clip.byte_count, &walk));
    show_bytes("rig.packed", clip.bytes, clip.byte_count);

    uint32_t chest;
    const char *above;
    float upper_body[JOINTS];
    must(ff_skeleton_find(joints, "Chest", &chest));
    must(ff_skeleton_name(joints, (uint32_t)info.parents[chest], &above));
    must(ff_skeleton_mask(joints, chest, OUT(upper_body)));
    printf("rig.chest %d on %s\n", (int)chest, above);

    // A pose from your own arrays, which also makes a layer.
    FfLocalPose *rest = make_pose(joints), *pose = ff_clone(rest), *bow = ff_clone(rest), *mixed = ff_clone(rest);
    FfVec3 translations[JOINTS];
    FfQuat rotations[JOINTS];
    animate(translations, rotations);
    rotations[NECK] = (FfQuat){0.6f, 0, 0, 0.8f};
    must(ff_local_pose_set(bow, IN(translations), IN(rotations), NONE, NONE));
    FfLocalPose *nod = ff_clone(bow);
    must(ff_local_pose_subtract(nod, rest));

    FfMirror *mirror;
    FfRootMotion *root;
    must(ff_mirror_create(joints, ff_space_gltf().left, NONE, NULL, &mirror));
    must(ff_root_motion_create(joints, HIPS, ff_space_gltf().up, 0, &root));
    const float shares[] = {3, 1};
    FfRoot moved;
    for (int at = 0; at < frames; at++) {
        const double time = (at + 10) / 64.0;
        must(ff_animation_sample(walk, time, 1, pose));
        must(ff_root_motion_extract(root, pose, NULL));
        must(ff_root_motion_travel(root, plain, time, 1, dt, &moved));
        must(ff_mirror_apply(mirror, pose));
        must(ff_local_pose_blend(pose, bow, 0.5f, IN(upper_body)));
        must(ff_local_pose_add(pose, nod, 0.25f, NONE));
        must(ff_local_pose_average(mixed, (const FfLocalPose *[]){pose, rest}, IN(shares)));
    }
    float weights[1];
    must(ff_local_pose_get(mixed, SKIP, SKIP, SKIP, OUT(weights)));
    show_local("rig.blended", mixed);
    SHOW("rig.travel", moved.position);
    printf("rig.belly %.4f\n", weights[0]);
    DESTROY(built, joints, plain, packed, walk, rest, pose, bow, mixed, nod, mirror, root);
}

#ifdef FF_HAS_MOTIONMATCH
typedef struct {
    FfAnimation *clips[2];
    FfLocalPose *pose;
} Library;

static int32_t sample(FfPlayhead at, FfMatrix *model, float *custom, void *user) {
    const Library *library = user;
    (void)custom;
    const FfStatus status = ff_animation_sample(library->clips[at.clip], at.time, 0, library->pose);
    return status ? status : ff_local_pose_get_model(library->pose, (FfOutput){model, JOINTS, 0, FF_F32});
}

static void sample_in_place(const Library *library, FfPlayhead at, FfRoot clip_root, FfLocalPose *pose) {
    must(ff_animation_sample(library->clips[at.clip], at.time, 0, pose));
    must(ff_local_pose_remove_root(pose, HIPS, clip_root));
}

// Shows what a matcher picks, and smooths its jumps.
static void matched_clips(int frames) {
    FfSkeleton *joints = make_skeleton(1);
    FfLocalPose *pose = make_pose(joints), *samples[4];
    Library library = {{NULL, make_walk()}, pose};
    must(ff_animation_from_poses((const FfLocalPose *[]){pose, pose}, 2, 1, &library.clips[0]));
    for (int at = 0; at < 4; at++) samples[at] = ff_clone(pose);

    FfSchema schema = ff_schema_biped(JOINTS, HIPS, LEFT_FOOT, RIGHT_FOOT, LEFT_HAND, RIGHT_HAND);
    schema.root_joints[1] = LEFT_THIGH, schema.root_joints[2] = RIGHT_THIGH;
    const FfDatabaseSettings sampling = ff_database_settings_default(ff_space_gltf());
    const FfClip clips[] = {{.duration = 1, .looping = 1, .tags = 1}, {.duration = 1, .looping = 1, .tags = 2}};
    FfDatabase *database;
    FfDatabaseInfo info;
    FfMatcher *matcher;
    FfInertializer *inertializer;
    must(ff_database_build(&schema, clips, COUNT(clips), &sampling, sample, &library, &database));
    must(ff_database_info(database, &info));
    must(ff_matcher_create(database, &matcher));
    must(ff_inertializer_create(joints, &inertializer));

    const FfMatcherSettings eagerness = ff_matcher_settings_default();
    FfRoot here[16];
    for (size_t at = 0; at < COUNT(here); at++) here[at] = (FfRoot){{0, 0, 0}, {0, 0, 0, 1}};
    FfMatchGoal goal = {.trajectory = {here, info.trajectory_count, 0, FF_F32}, .root = here[0]};
    for (int at = -1; at < frames; at++) {
        goal.filter.all = at < frames * 9 / 10 ? 1 : 2; // It must stand, and then walk.
        FfMatch match;
        must(ff_matcher_step(matcher, &eagerness, &goal, dt, &match));
        // A transition that begins now starts from the old clip.
        FfRoot clip_root;
        must(ff_database_clip_root(database, match.jumped_from, &clip_root));
        sample_in_place(&library, match.jumped_from, clip_root, pose);
        must(ff_inertializer_step(inertializer, FF_TRANSITION_HALF_LIFE, dt, pose));
        if (!match.jumped) continue;

        FfJump jump;
        must(ff_matcher_last_jump(matcher, FF_TRANSITION_SPAN, &jump));
        FfTransition cut = {.span = FF_TRANSITION_SPAN, .motions = jump.motions, .hips = HIPS};
        for (int side = 0; side < 4; side++) {
            sample_in_place(&library, jump.playheads[side], jump.clip_roots[side], samples[side]);
            cut.poses[side] = samples[side];
        }
        must(ff_inertializer_transition(inertializer, &cut));
    }
    show_local("rig.matched", pose);
    for (int at = 0; at < 4; at++) ff_destroy(samples[at]);
    DESTROY(joints, pose, library.clips[0], library.clips[1], database, matcher, inertializer);
}
#endif

static struct {
    FfVec3 positions[BODY_VERTICES], normals[BODY_VERTICES];
    uint16_t triangles[BODY_TRIANGLES][3], joints[BODY_VERTICES][4];
    float weights[BODY_VERTICES][4];
} body;

static FfRestingSkin make_body(void) {
    for (int at = 0; at < BODY_VERTICES; at++) {
        body.positions[at] = body_position(at), body.normals[at] = body_normal(at);
        body.joints[at][0] = (uint16_t)(at / 8), body.weights[at][0] = 1;
    }
    for (int at = 0; at < 3 * BODY_TRIANGLES; at++) body.triangles[at / 3][at % 3] = body_index(at);
    return (FfRestingSkin){.positions = IN(body.positions), .triangles = {body.triangles, BODY_TRIANGLES, 0, FF_U16},
                           .joints = {body.joints, BODY_VERTICES, 0, FF_U16}, .weights = IN(body.weights)};
}

static FfAnatomy *find_anatomy(const FfSkeleton *joints, const FfRestingSkin *skin) {
    const FfSpace space = ff_space_gltf();
    FfAnatomy *anatomy;
    must(ff_anatomy_find(joints, &(FfEvidence){.skin = skin, .corrections = &(FfCorrections){.space = &space}}, &anatomy));
    return anatomy;
}

// Finds what the creature is, and takes a pose to the skeleton that solvers need and back.
static void anatomy(void) {
    const FfRestingSkin skin = make_body();
    FfSkeleton *joints = make_skeleton(1), *rearranged;
    FfAnatomy *found = find_anatomy(joints, &skin), *solvable;
    FfAnatomyInfo info;
    must(ff_anatomy_info(found, &info));
    printf("rig.anatomy %d legs, %d arms, head %d\n", (int)info.leg_count, (int)info.arm_count, (int)info.head);
    show_bytes("rig.description", info.description, strlen(info.description));

    must(ff_anatomy_for_solvers(found, &solvable));
    must(ff_anatomy_skeleton(solvable, &rearranged));
    FfAnimation *walk = make_walk();
    FfLocalPose *own = make_pose(joints), *solved = make_pose(rearranged), *back = make_pose(joints);
    must(ff_animation_sample(walk, 0.375, 1, own));
    must(ff_anatomy_to_solvers(found, own, solved));
    must(ff_anatomy_from_solvers(found, solved, back));
    show_local("rig.solved", back);
    DESTROY(joints, rearranged, found, solvable, walk, own, solved, back);
}

#ifdef FF_HAS_KINEMATICS
// Hands a local pose to the solvers.
static void hand_over(const FfLocalPose *local, FfPose *pose) {
    FfVec3 translations[JOINTS];
    FfQuat rotations[JOINTS];
    must(ff_local_pose_get(local, OUT(translations), OUT(rotations), SKIP, SKIP));
    must(ff_pose_set_local(pose, IN(translations), IN(rotations), NONE));
}

static void show_solved(const char *name, const FfPose *pose) {
    FfMatrix model[JOINTS];
    must(ff_pose_get_model(pose, OUT(model)));
    show(name, model, 16 * JOINTS - 1);
}

static FfLimb *make_limb(const FfAnatomy *anatomy, uint32_t kind, uint32_t index, const FfPose *rest, FfLimbInfo *info) {
    FfLimb *limb;
    must(ff_anatomy_limb(anatomy, kind, index, info));
    must(ff_limb_create(rest, (FfInput){info->joints, info->joint_count, 0, FF_I32}, info->bend, &limb));
    return limb;
}

// The walk on a creature with longer legs, whose strides are then warped.
static void retargeting(int frames) {
    FfSkeleton *small = make_skeleton(1), *tall = make_skeleton(1.25f);
    FfAnatomy *source = find_anatomy(small, NULL), *target = find_anatomy(tall, NULL);
    FfLocalPose *sampled = make_pose(small), *local = make_pose(tall);
    FfAnimation *walk = make_walk();
    FfRetarget *retarget;
    FfPose *pose;
    must(ff_retarget_create(source, target, &retarget));
    must(ff_pose_create(PARENTS, &pose));
    hand_over(local, pose);

    FfLimb *limbs[2];
    FfLeg found[2];
    for (uint32_t at = 0; at < 2; at++) {
        FfLimbInfo leg;
        limbs[at] = make_limb(target, FF_LIMB_LEG, at, pose, &leg);
        found[at] = (FfLeg){.limb = limbs[at], .sole = {leg.sole[0], leg.sole[1]}, .toe = leg.toe};
    }
    const FfLegsSettings stepping = ff_legs_settings_default(ff_space_gltf());
    FfLegs *legs;
    must(ff_legs_create(pose, &(FfLegsRig){.legs = found, .leg_count = 2, .pelvis = HIPS}, &stepping, &legs));

    int footfalls = 0;
    FfVec3 goals[2];
    for (int at = 0; at < frames; at++) {
        const int contacts[] = {at % 64 < 32, at % 64 >= 32};
        uint32_t landed;
        must(ff_animation_sample(walk, at / 64.0, 1, sampled));
        must(ff_retarget_pose(retarget, sampled, local, OUT(goals)));
        hand_over(local, pose);
        must(ff_legs_hold(legs, IN(goals), INDICES(contacts), NULL, dt, pose, NULL));
        must(ff_legs_footfalls(legs, pose, &landed));
        footfalls += landed != 0;
    }
    show_solved("rig.held", pose);
    FfRoot stride = {{0, 0, 1.28f}, {0, 0, 0, 1}};
    must(ff_retarget_root(retarget, &stride));
    printf("rig.footfalls %d, %.2f apart\n", footfalls, stride.position.z);

    hand_over(local, pose);
    must(ff_legs_reach(legs, IN(goals), pose, NULL));
    must(ff_legs_scale_strides(legs, 0.8f, ff_space_gltf().forward, pose, NULL));
    show_solved("rig.warped", pose);

    // A step to the side, with the left foot planted.
    must(ff_reset(local));
    for (int at = 0; at < frames; at++) {
        const float swing = (float)at / (float)frames;
        const FfFootstep feet[] = {{{0.1f, 0, 0}, 1, 0, 0}, {{-0.1f, 0, 0}, 0, swing, 0.5f}};
        hand_over(local, pose);
        must(ff_legs_step(legs, &(FfGaitInput){.feet = feet, .velocity = {-0.4f, 0, 0}, .twist = 0.2f, .stride = 1}, dt, pose, NULL));
    }
    show_solved("rig.stepped", pose);
    DESTROY(small, tall, source, target, sampled, local, walk, retarget, pose, limbs[0], limbs[1], legs);
}

// Springs, a ragdoll and balance, all set up from the anatomy. It staggers, and is then knocked down.
static void balancing(int frames) {
    const FfSpace space = ff_space_gltf();
    const FfRestingSkin skin = make_body();
    FfSkeleton *joints = make_skeleton(1);
    FfAnatomy *found = find_anatomy(joints, &skin);
    FfLocalPose *local = make_pose(joints);
    FfAnatomyInfo info;
    FfPose *pose;
    must(ff_anatomy_info(found, &info));
    must(ff_pose_create(PARENTS, &pose));
    hand_over(local, pose);

    int tail[JOINTS];
    size_t count;
    FfSprings *springs;
    must(ff_anatomy_joints(found, FF_BODY_LOOSE_TAIL, (FfOutput){tail, JOINTS, 0, FF_I32}, &count));
    must(ff_springs_fit(pose, &(FfLooseJoints){.tail = {tail, count, 0, FF_I32}, .skin = &skin}, space.up, &springs));

    const FfRagdollSettings build = ff_ragdoll_settings_default();
    FfLimbInfo unused;
    FfLimb *left = make_limb(found, FF_LIMB_LEG, 0, pose, &unused), *right = make_limb(found, FF_LIMB_LEG, 1, pose, &unused);
    const FfBalanceRig rig = {.legs = (const FfLimb *[]){left, right}, .leg_count = 2, .chest = (uint32_t)info.chest,
                              .head = info.head, .up = space.up, .forward = space.forward, .floor = info.floor};
    FfRagdoll *ragdoll;
    FfBalance *balance;
    must(ff_ragdoll_fit(pose, info.bones, info.bone_count, &skin, &build, &ragdoll));
    must(ff_balance_create(ragdoll, pose, &rig, &balance));
    // Offer each of your animations. One that only stands is not taken.
    int32_t get_up;
    must(ff_balance_add_get_up(balance, pose, pose, 1, &get_up));

    const FfBalanceSettings settings = ff_balance_settings_default(space);
    FfBalanceStep step;
    int footsteps = 0;
    for (int at = 0; at < 2 * frames; at++) {
        if (at == 0) must(ff_balance_shove(balance, &settings, pose, (FfVec3){0.4f, 0, 1.1f}));
        if (at == frames) {
            FfHit hit = ff_hit_default();
            hit.joint = HEAD, hit.point = rest_position(HEAD), hit.impulse = (FfVec3){20, 0, 0};
            must(ff_balance_hit(balance, &hit));
            must(ff_balance_knock_down(balance));
        }
        double time; // If `get_up` were not -1, you would sample that animation at this time.
        must(ff_balance_wanted_clip(balance, &settings, dt, &get_up, &time));
        hand_over(local, pose);
        must(ff_balance_step(balance, &settings, &(FfPhysicalInput){0}, NULL, dt, pose, &step));
        must(ff_springs_step(springs, &(FfSpringsInput){.motion = &step.motion}, dt, pose));
        footsteps += step.footsteps != 0;
    }
    show_solved("rig.fallen", pose);
    printf("rig.balance %d footsteps, up %d, get-up %d\n", footsteps, step.phase < FF_PHASE_FALL, (int)get_up);
    DESTROY(joints, found, local, pose, springs, left, right, ragdoll, balance);
}
#endif

#ifdef FF_HAS_KIT
// Your ray casts go here. This ground is a slope.
static FfGroundHit cast_ray(FfVec3 origin, FfVec3 direction, float length, void *user) {
    (void)direction, (void)length, (void)user;
    return (FfGroundHit){{origin.x, 0.125f * origin.z, origin.z}, {0, 1, -0.125f}};
}

static FfModel *model_from_arrays(const FfModelSettings *settings) {
    const FfRestingSkin resting = make_body();
    FfMatrix inverse_binds[JOINTS];
    for (int joint = 0; joint < JOINTS; joint++) {
        const FfVec3 place = rest_position(joint);
        inverse_binds[joint] = translation((FfVec3){-place.x, -place.y, -place.z});
    }
    const FfSkinMesh mesh = {.positions = resting.positions, .normals = IN(body.normals), .joints = resting.joints,
                             .weights = resting.weights, .triangles = resting.triangles, .inverse_binds = IN(inverse_binds)};
    const int moved[] = {8 * SPINE + 4};
    const FfVec3 bulge[] = {{0, 0, 0.1f}};
    FfSkin *skin;
    must(ff_skin_create(&mesh, &skin));
    must(ff_skin_add_morph(skin, &(FfMorph){.name = "Belly", .vertices = INDICES(moved), .positions = IN(bulge)}));

    FfSkeleton *joints = make_skeleton(1);
    FfAnimation *walk = make_walk();
    const FfModelSource source = {.skeleton = joints, .skin = skin, .animations = (const FfAnimation *[]){walk}, .animation_count = 1};
    FfModel *model;
    must(ff_model_create(&source, settings, &model));
    DESTROY(skin, joints, walk);
    return model;
}

// It plays its clip, is steered up a slope, and is shoved.
static void whole_character(int frames) {
    const FfSpace space = ff_space_gltf();
    FfModelSettings settings = ff_model_settings_default();
    settings.fur = 0.002f, settings.corrections = &(FfCorrections){.space = &space};
    FfModel *model = model_from_arrays(&settings);
    FfModelInfo info;
    FfCoatInfo coat;
    FfCharacter *character;
    must(ff_model_info(model, &info));
    must(ff_model_coat(model, 0, &coat));
    must(ff_character_create(model, 7, &character));
    printf("kit.model %d strands, walks at %.2f\n", (int)coat.strand_count, info.walk_speed);

    uint32_t walk;
    FfPlaySettings playing = ff_play_settings_default();
    FfIdleSettings mood = ff_idle_settings_default();
    playing.root_motion = 1, mood.breath.period = 1.5f, mood.shift.weight = mood.tail.weight = 0;
    must(ff_model_find_clip(model, "walk", &walk));
    must(ff_character_play(character, (int32_t)walk, &playing));
    must(ff_character_retune_idle(character, &mood));

    const FfVec3 velocity = {0.3f, 0, 1}, toy = {1, 1.5f, 9};
    FfCharacterInput input = ff_character_input_default();
    input.cast_ray = cast_ray, input.look_at = &toy, input.wind = (FfVec3){1, 0, 0};
    FfCharacterFrame frame;
    int events[2] = {0, 0};
    for (int at = 0; at < 3 * frames; at++) {
        if (at == frames) input.velocity = &velocity;
        if (at == 2 * frames) must(ff_character_hit(character, NULL, (FfVec3){4, 0, 0}));
        must(ff_character_step(character, &input, dt, &frame));
        for (size_t each = 0; each < frame.event_count; each++) {
            if (frame.events[each].kind <= FF_CHARACTER_FELL) events[frame.events[each].kind]++;
        }
    }
    printf("kit.events %d footsteps, %d falls\n", events[FF_CHARACTER_FOOTSTEP], events[FF_CHARACTER_FELL]);
    show("kit.place", frame.to_world.m, 15);

    // Take its pose, for your engine to skin by, or its skin and strands as they are.
    FfSkeleton *joints;
    must(ff_model_skeleton(model, &joints));
    FfLocalPose *pose = make_pose(joints);
    FfVec3 positions[BODY_VERTICES], box[2];
    const FfVertexLayout layout = ff_vertex_layout_default();
    const size_t point_count = coat.strand_count * coat.points_per_strand;
    FfVec3 *points = malloc(point_count * sizeof(FfVec3));
    must(ff_character_get_pose(character, pose));
    must(ff_character_get_skin(character, OUT(positions), SKIP));
    must(ff_character_bounds(character, &box[0], &box[1]));
    must(ff_character_write_strands(character, 0, &layout, NULL, points, point_count * sizeof(FfVec3), NULL));
    show_local("kit.pose", pose);
    SHOW("kit.skin", positions);
    SHOW("kit.bounds", box);
    show("kit.strands", points, 3 * point_count);

    // Or let a GPU build the strands.
    FfStrandTables *tables;
    FfFrameTable table;
    const void *texels;
    size_t texel_count;
    must(ff_model_strand_tables(model, FF_TABLES_TEXTURE, &tables));
    must(ff_strand_tables_get(tables, 0, &texels, &texel_count));
    must(ff_character_write_frame_table(character, 0, FF_TABLES_TEXTURE, NULL, 0, &table));
    uint32_t *room = calloc(table.max_texel_count, 16);
    must(ff_character_write_frame_table(character, 0, FF_TABLES_TEXTURE, room, table.max_texel_count, &table));
    show_bytes("kit.table", texels, 16 * texel_count);
    show_bytes("kit.frame", room, 16 * table.texel_count);
    free(points), free(room);
    DESTROY(model, character, joints, pose, tables);
}

// The same creature from a file, by its path and by its bytes.
static void model_from_file(void) {
    static char bytes[1 << 16];
    FILE *file = fopen(CREATURE_FILE, "rb");
    const size_t byte_count = file ? fread(bytes, 1, sizeof bytes, file) : 0;
    if (file) fclose(file);
    FfModelSettings settings = ff_model_settings_default();
    settings.fur = 0;
    FfModel *opened, *loaded;
    must(ff_model_open(CREATURE_FILE, &settings, &opened));
    must(ff_model_load(bytes, byte_count, &settings, &loaded));

    FfPartInfo part;
    FfModelClipInfo clip;
    const char *morph;
    must(ff_model_part(opened, 0, &part));
    must(ff_model_clip(opened, 0, &clip));
    must(ff_model_morph_name(loaded, 0, &morph));
    printf("kit.file %d triangles, %s of %.2f s, %s\n", (int)part.triangle_count, clip.name, clip.duration, morph);

    FfSkeleton *joints;
    FfAnimation *walk;
    FfQuat rotations[2 * JOINTS] = {{0, 0, 0, 0}};
    must(ff_model_skeleton(loaded, &joints));
    must(ff_model_animation(loaded, 0, &walk));
    FfLocalPose *pose = make_pose(joints);
    must(ff_animation_sample(walk, 0.375, 0, pose));
    must(ff_local_pose_get(pose, SKIP, OUT(rotations), SKIP, SKIP));
    show("kit.sampled", rotations, 4 * RIGHT_FOOT);
    DESTROY(opened, loaded, joints, walk, pose);
}
#endif
#endif

void tour_clips(int frames) {
    (void)frames;
#ifdef FF_HAS_RIG
    blending(frames);
#ifdef FF_HAS_MOTIONMATCH
    matched_clips(frames);
#endif
    anatomy();
#ifdef FF_HAS_KINEMATICS
    retargeting(frames);
    balancing(frames);
#endif
#endif
#ifdef FF_HAS_KIT
    whole_character(frames);
    model_from_file();
#endif
}
