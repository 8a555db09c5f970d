// Mistakes with clips, models and whole characters.
#include "misuse.h"

static FfModel *model;
static FfSkeleton *joints;
static FfAnimation *walk;
static FfLocalPose *local;

static void sizes_are_kept_for_good(void) {
    if (sizeof(void *) != 8) return;
    SIZE(FfAnatomyInfo, 200); SIZE(FfAnimationInfo, 56); SIZE(FfArmInfo, 80);
    SIZE(FfBalanceRig, 128); SIZE(FfBalanceSettings, 128); SIZE(FfBalanceStep, 128);
    SIZE(FfBone, 20); SIZE(FfChainShape, 96); SIZE(FfCharacterEvent, 32);
    SIZE(FfCharacterFrame, 208); SIZE(FfCharacterInput, 216); SIZE(FfCoatInfo, 120);
    SIZE(FfCorrections, 280); SIZE(FfEvidence, 104); SIZE(FfFootstep, 24); SIZE(FfFrameTable, 48);
    SIZE(FfGaitInput, 72); SIZE(FfJump, 264); SIZE(FfLeg, 56); SIZE(FfLegsRig, 120);
    SIZE(FfLegsSettings, 68); SIZE(FfLimbInfo, 112); SIZE(FfLooseJoints, 232);
    SIZE(FfModelClipInfo, 48); SIZE(FfModelInfo, 192); SIZE(FfModelSettings, 208);
    SIZE(FfModelSource, 192); SIZE(FfMorph, 136); SIZE(FfNames, 16); SIZE(FfPackSettings, 72);
    SIZE(FfPartInfo, 136); SIZE(FfPlaySettings, 48); SIZE(FfRestingSkin, 224);
    SIZE(FfSkeletonInfo, 72); SIZE(FfSkeletonJoints, 232); SIZE(FfSpringJoint, 96);
    SIZE(FfSpringSettings, 64); SIZE(FfSpringsInput, 72); SIZE(FfTrack, 96); SIZE(FfTransition, 80);
    SIZE(FfUpperBodyInfo, 224);
}

static void clips(void) {
    const char *names[] = {"Hips", NULL};
    const int32_t parents[] = {-1, 0};
    const FfVec3 offsets[2] = {{0, 1, 0}, {0, 1, 0}};
    const FfQuat unturned[] = {{0, 0, 0, 1}, {0, 0, 0, 1}};
    const FfSkeletonJoints two = {.names = names, .parents = INDICES(parents, 2), .translations = IN(offsets, 2),
                                  .rotations = IN(unturned, 2)};
    FfSkeleton *small, *loaded;
    REFUSED(NULL, "names[1]", ff_skeleton_create(&two, &small));
    names[1] = "Chest";
    must(ff_skeleton_create(&two, &small));
    uint32_t joint;
    const char *name;
    FfSkeletonInfo info;
    REFUSED(INVALID, "Chest", ff_skeleton_find(small, "chest", &joint));
    REFUSED(INVALID, "2", ff_skeleton_name(small, 2, &name));
    must(ff_skeleton_info(small, &info));
    REFUSED(INVALID, "ff_skeleton_load", ff_skeleton_load(info.bytes, info.byte_count - 1, NONE, &loaded));

    const float backward[] = {1, 0}, times[] = {0, 1};
    FfTrack track = {.kind = 9, .times = IN(backward, 2), .values = IN(offsets, 2)};
    FfAnimation *made, *packed;
    REFUSED(INVALID, "FF_TRACK", ff_animation_create(NULL, &track, 1, 0, &made));
    track.kind = FF_TRACK_TRANSLATION;
    REFUSED(INVALID, "time", ff_animation_create(NULL, &track, 1, 0, &made));
    track.times = IN(times, 2), track.target = 70000;
    must(ff_animation_create(NULL, &track, 1, 0, &made));
    REFUSED(INVALID, "70000", ff_animation_sample(made, 0, 1, local));
    ff_destroy(made);
    REFUSED(INVALID, "ff_animation_load", ff_animation_load(info.bytes, info.byte_count, &made));
    const FfPackSettings bounds = ff_pack_settings_default(ff_space_gltf());
    must(ff_animation_pack(walk, joints, &bounds, &packed));
    REFUSED(INVALID, "packed", ff_animation_pack(packed, joints, &bounds, &made));

    FfLocalPose *other;
    FfInertializer *inertializer;
    must(ff_local_pose_create(small, &other));
    must(ff_inertializer_create(small, &inertializer));
    REFUSED(INVALID, "morph weight 0", ff_animation_sample(walk, 0, 1, other));
    REFUSED(INVALID, "morph weight 0", ff_animation_sample(packed, 0, 1, other));
    REFUSED(INVALID, "`time`", ff_animation_sample(walk, NAN, 1, local));
    REFUSED(LENGTH, "`target`", ff_local_pose_blend(local, other, 0.5f, NONE));
    REFUSED(INVALID, "same object", ff_local_pose_blend(local, local, 0.5f, NONE));
    REFUSED(INVALID, "among `poses`", ff_local_pose_average(local, (const FfLocalPose *[]){local}, IN(times, 1)));
    REFUSED(INVALID, "for 2 joints", ff_inertializer_step(inertializer, 0.1f, 0.01, local));
    REFUSED(NULL, "poses[1]", ff_inertializer_transition(inertializer, &(FfTransition){.poses = {other}, .span = 0.01}));

    FfAnatomy *biped, *stick;
    FfLimbInfo limb;
    FfRetarget *retarget;
    REFUSED(INVALID, "Hips", ff_anatomy_find(joints, &(FfEvidence){.corrections = &(FfCorrections){.hips = "hips"}}, &biped));
    must(ff_anatomy_find(joints, NULL, &biped));
    must(ff_anatomy_find(small, NULL, &stick));
    REFUSED(INVALID, "2", ff_anatomy_limb(biped, FF_LIMB_LEG, 2, &limb));
    REFUSED(INVALID, "leg", ff_retarget_create(biped, stick, &retarget));
    void *objects[] = {small, packed, other, inertializer, biped, stick};
    for (int at = 0; at < 6; at++) ff_destroy(objects[at]);
}

static void models(void) {
    FfModel *other;
    FfModelSettings settings = ff_model_settings_default();
    REFUSED(INVALID, "no such.glb", ff_model_open("no such.glb", NULL, &other));
    REFUSED(INVALID, "ff_model_load", ff_model_load("glTF", 4, NULL, &other));
    REFUSED(NULL, "`skin`", ff_model_create(&(FfModelSource){.skeleton = joints}, NULL, &other));
    settings.fur = NAN;
    REFUSED(INVALID, "`fur`", ff_model_open(CREATURE_FILE, &settings, &other));
    settings.fur = 0, settings.groom_file = CREATURE_FILE;
    REFUSED(INVALID, "creature.glb", ff_model_open(CREATURE_FILE, &settings, &other));
    settings.groom_file = NULL, settings.clip_file_count = 1;
    REFUSED(NULL, "`clip_files`", ff_model_open(CREATURE_FILE, &settings, &other));
    HOLDS(other == NULL);
    uint32_t clip;
    FfCoatInfo coat;
    REFUSED(INVALID, "Walk", ff_model_find_clip(model, "Gallop", &clip));
    REFUSED(INVALID, "coat 1", ff_model_coat(model, 1, &coat));
}

// A frame that is refused leaves no trace: the character goes on as its twin does.
static void characters(void) {
    FfCharacter *character, *twin;
    FfVec3 box[2][2], lost = {0, NAN, 0};
    must(ff_character_create(model, 1, &character));
    REFUSED(INVALID, "stepped", ff_character_hit(character, NULL, ff_space_gltf().up));
    REFUSED(INVALID, "no clip 5", ff_character_play(character, 5, NULL));
    must(ff_character_play(character, 0, NULL));
    must(ff_character_step(character, NULL, 0.1, NULL));
    twin = ff_clone(character);

    FfCharacterInput input = ff_character_input_default();
    REFUSED(INVALID, "`seconds`", ff_character_step(character, &input, -1, NULL));
    input.look_at = &lost;
    REFUSED(INVALID, "`look_at`", ff_character_step(character, &input, 0.1, NULL));
    input.look_at = NULL, input.reserved[31] = 1;
    REFUSED(INVALID, "reserved", ff_character_step(character, &input, 0.1, NULL));
    REFUSED(INVALID, "finite", ff_character_hit(character, NULL, lost));
    const FfVertexLayout layout = ff_vertex_layout_default();
    uint32_t *room = malloc(16);
    FfFrameTable table;
    REFUSED(LENGTH, "`vertices`", ff_character_write_strands(character, 0, &layout, NULL, room, 16, NULL));
    REFUSED(LENGTH, "`texels`", ff_character_write_frame_table(character, 0, FF_TABLES_STORAGE, room, 1, &table));
    REFUSED(INVALID, "FF_TABLES", ff_character_write_frame_table(character, 0, 7, room, 1, &table));
    REFUSED(LENGTH, "`positions`", ff_character_get_skin(character, OUT(room, 1), OUT(0, 0)));
    free(room);

    FfCharacter *both[] = {character, twin};
    for (int at = 0; at < 2; at++) {
        must(ff_character_step(both[at], NULL, 0.1, NULL));
        must(ff_character_bounds(both[at], &box[at][0], &box[at][1]));
        ff_destroy(both[at]);
    }
    HOLDS(memcmp(box[0], box[1], sizeof box[0]) == 0);
}

static uint32_t draw(void) {
    static uint32_t state = 1;
    return (state = state * 1664525u + 1013904223u) >> 12;
}

// Mostly a sound number, so that a call gets past its first check.
static float hostile(void) {
    const float edges[] = {NAN, INFINITY, -INFINITY, 3e38f, -1e20f, 1e9f, 1e-40f, 0, -1};
    return draw() % 6 ? (float)(draw() % 1000) / 1000 : edges[draw() % 9];
}

static FfVec3 hostile_vector(void) {
    FfVec3 vector;
    vector.x = hostile(), vector.y = hostile(), vector.z = hostile();
    return vector;
}

static FfGroundHit hostile_ground(FfVec3 origin, FfVec3 direction, float length, void *user) {
    (void)origin, (void)direction, (void)length, (void)user;
    return (FfGroundHit){hostile_vector(), hostile_vector()};
}

static void survives(int line, FfStatus status) {
    if (status != FF_OK) expect(line, status, FF_ERROR_INVALID, "ff_");
}

#define SURVIVES(call) survives(__LINE__, call)

static int is_finite(FfLocalPose *pose, size_t joint_count) {
    float numbers[2 * JOINTS][16];
    must(ff_local_pose_get_model(pose, OUT(numbers, joint_count)));
    for (size_t at = 0; at < 16 * joint_count; at++) {
        if (!isfinite(numbers[at / 16][at % 16])) return 0;
    }
    return 1;
}

// No numbers make a whole character panic, and the next sound frame is whole again.
static void hostile_frames(void) {
    FfModelInfo info;
    FfCharacter *character;
    must(ff_model_info(model, &info));
    must(ff_character_create(model, 1, &character));
    must(ff_character_step(character, NULL, 0, NULL));
    FfMatrix home = {{1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1}};
    for (int round = 0; round < 300; round++) {
        const FfVec3 vectors[] = {hostile_vector(), hostile_vector(), hostile_vector()};
        const FfPlaySettings playing = {.fade = hostile(), .speed = hostile(), .looping = draw() % 2, .root_motion = draw() % 2};
        FfMatrix place = home;
        place.m[draw() % 15] = hostile();
        FfCharacterInput input = ff_character_input_default();
        if (draw() % 3 == 0) input.velocity = &vectors[0];
        if (draw() % 3 == 0) input.facing = &vectors[1];
        if (draw() % 3 == 0) input.look_at = &vectors[2];
        if (draw() % 3 == 0) input.to_world = &place;
        if (draw() % 3 == 0) input.cast_ray = hostile_ground;
        if (draw() % 3 == 0) input.wind = hostile_vector();
        input.pixel = hostile(), input.limp = draw() % 9 == 0, input.hidden = draw() % 2;
        if (draw() % 9 == 0) SURVIVES(ff_character_play(character, (int32_t)(draw() % 3) - 1, &playing));
        if (draw() % 9 == 0) SURVIVES(ff_character_hit(character, input.look_at, vectors[0]));
        SURVIVES(ff_character_step(character, &input, hostile(), NULL));

        input = ff_character_input_default();
        input.to_world = &home;
        must(ff_character_step(character, &input, 0.01, NULL));
        must(ff_character_get_pose(character, local));
        HOLDS(is_finite(local, info.joint_count));
    }
    ff_destroy(character);
}

void misuse_characters(void) {
    FfModelSettings settings = ff_model_settings_default();
    settings.fur = 0.001f;
    must(ff_model_open(CREATURE_FILE, &settings, &model));
    must(ff_model_skeleton(model, &joints));
    must(ff_model_animation(model, 0, &walk));
    must(ff_local_pose_create(joints, &local));

    sizes_are_kept_for_good();
    clips();
    models();
    characters();
    hostile_frames();
    ff_destroy(model), ff_destroy(joints), ff_destroy(walk), ff_destroy(local);
}
