// The parts of the C++ tour that play clips, alone and then with the other parts.
#include <fstream>

#include "tour_unreal.hpp"

namespace {

// A turn about X. Swapping Y and Z reverses it.
FQuat pitch(float sine, float cosine) { return {-sine, 0, 0, cosine}; }

// The creature, with its legs `stretch` times as long.
struct Skeleton : Owned<FfSkeleton> {
    explicit Skeleton(float stretch = 1) {
        std::vector<const char *> names;
        FTransform bones[JOINTS];
        animate(bones);
        for (int joint = 0; joint < JOINTS; joint++) {
            names.push_back(skeleton[joint].name);
            if (joint == HIPS || (joint >= LEFT_THIGH && joint <= RIGHT_FOOT)) bones[joint].Translation.Z *= stretch;
        }
        const float belly[] = {0};
        FfSkeletonJoints joints{};
        joints.names = names.data(), joints.parents = parents, joints.morph_weights = in(belly);
        joints.translations = in(bones, &FTransform::Translation), joints.rotations = in(bones, &FTransform::Rotation);
        must(ff_skeleton_create(&joints, &*this));
    }
};

struct Walk : Owned<FfAnimation> {
    Walk() {
        std::vector<FfTrack> tracks;
        const auto add = [&](uint32_t target, uint32_t kind, FfInput values) {
            tracks.push_back({target, kind, FF_KEYS_LINEAR, in(key_times), values, {}});
        };
        FVector hips[KEYS];
        FQuat turns[TURNED][KEYS];
        for (int key = 0; key < KEYS; key++) {
            hips[key] = widen(place(hip_keys[key]));
            for (int at = 0; at < TURNED; at++) turns[at][key] = pitch(pitch_keys[at][key], 1);
        }
        add(HIPS, FF_TRACK_TRANSLATION, in(hips));
        add(0, FF_TRACK_WEIGHT, in(belly_keys));
        for (int at = 0; at < TURNED; at++) add(turned_joints[at], FF_TRACK_ROTATION, in(turns[at]));
        must(ff_animation_create("Walk", tracks.data(), tracks.size(), 0, &*this));
    }
};

struct LocalPose : Owned<FfLocalPose> {
    explicit LocalPose(const FfSkeleton *joints) { must(ff_local_pose_create(joints, &*this)); }

    void hand_over(FfPose *pose) const {
        FTransform bones[JOINTS];
        must(ff_local_pose_get(*this, out(bones, &FTransform::Translation), out(bones, &FTransform::Rotation), {}, {}));
        must(ff_pose_set_local(pose, in(bones, &FTransform::Translation), in(bones, &FTransform::Rotation), {}));
    }

    void print(const char *name) const {
        FMatrix model[JOINTS];
        must(ff_local_pose_get_model(*this, out(model)));
        show_array(name, in(model), 16, 1);
    }
};

void show_solved(const char *name, const FfPose *pose) {
    FMatrix model[JOINTS];
    must(ff_pose_get_model(pose, out(model)));
    show_array(name, in(model), 16, 1);
}

void blending(int frames) {
    // The editor would save the bytes of both in assets, and the game would load them.
    const Skeleton built;
    const Walk plain;
    const FfPackSettings bounds = ff_pack_settings_default(space);
    const float belly[] = {0};
    Owned<FfSkeleton> joints;
    Owned<FfAnimation> packed, walk;
    FfSkeletonInfo info;
    FfAnimationInfo clip;
    must(ff_animation_pack(plain, built, &bounds, &packed));
    must(ff_skeleton_info(built, &info));
    must(ff_animation_info(packed, &clip));
    must(ff_skeleton_load(info.bytes, info.byte_count, in(belly), &joints));
    must(ff_animation_load(clip.bytes, clip.byte_count, &walk));
    show_bytes("rig.packed", clip.bytes, clip.byte_count);

    uint32_t chest;
    const char *above;
    float upper_body[JOINTS];
    must(ff_skeleton_find(joints, "Chest", &chest));
    must(ff_skeleton_name(joints, uint32_t(info.parents[chest]), &above));
    must(ff_skeleton_mask(joints, chest, out(upper_body)));
    printf("rig.chest %d on %s\n", int(chest), above);

    // A pose from your own arrays, which also makes a layer.
    const LocalPose rest(joints), pose(joints), bow(joints), mixed(joints);
    FTransform bones[JOINTS];
    animate(bones);
    bones[NECK].Rotation = pitch(0.6f, 0.8f);
    must(ff_local_pose_set(bow, in(bones, &FTransform::Translation), in(bones, &FTransform::Rotation), {}, {}));
    const LocalPose nod = bow;
    must(ff_local_pose_subtract(nod, rest));

    Owned<FfMirror> mirror;
    Owned<FfRootMotion> root;
    must(ff_mirror_create(joints, space.left, {}, nullptr, &mirror));
    must(ff_root_motion_create(joints, HIPS, space.up, false, &root));
    const FfLocalPose *both[] = {pose, rest};
    const double shares[] = {3, 1};
    FfRoot moved;
    for (int at = 0; at < frames; at++) {
        const double time = (at + 10) / 64.0;
        must(ff_animation_sample(walk, time, true, pose));
        must(ff_root_motion_extract(root, pose, nullptr));
        must(ff_root_motion_travel(root, plain, time, true, dt, &moved));
        must(ff_mirror_apply(mirror, pose));
        must(ff_local_pose_blend(pose, bow, 0.5f, in(upper_body)));
        must(ff_local_pose_add(pose, nod, 0.25f, {}));
        must(ff_local_pose_average(mixed, both, in(shares)));
    }
    float weights[1];
    must(ff_local_pose_get(mixed, {}, {}, {}, out(weights)));
    mixed.print("rig.blended");
    show("rig.travel", &moved.position, 3);
    printf("rig.belly %.4f\n", weights[0]);
}

// Shows what a matcher picks, and smooths its jumps.
void matched_clips(int frames) {
    const Skeleton joints;
    const Walk walk;
    const LocalPose pose(joints), samples[] = {pose, pose, pose, pose};
    const FfLocalPose *still[] = {pose, pose};
    Owned<FfAnimation> stand;
    must(ff_animation_from_poses(still, 2, 1, &stand));
    struct Library { const FfAnimation *clips[2]; FfLocalPose *pose; } library = {{stand, walk}, pose};
    const FfSampler sample = [](FfPlayhead at, FfMatrix *model, float *, void *user) {
        const auto &[clips, pose] = *static_cast<Library *>(user);
        const FfStatus status = ff_animation_sample(clips[at.clip], at.time, false, pose);
        return status ? status : ff_local_pose_get_model(pose, {model, JOINTS, 0, FF_F32});
    };
    const auto sample_in_place = [&](FfPlayhead at, FfRoot clip_root, FfLocalPose *sampled) {
        must(ff_animation_sample(library.clips[at.clip], at.time, false, sampled));
        must(ff_local_pose_remove_root(sampled, HIPS, clip_root));
    };

    FfSchema schema = ff_schema_biped(JOINTS, HIPS, LEFT_FOOT, RIGHT_FOOT, LEFT_HAND, RIGHT_HAND);
    schema.root_joints[1] = LEFT_THIGH, schema.root_joints[2] = RIGHT_THIGH;
    const FfDatabaseSettings sampling = ff_database_settings_default(space);
    FfClip clips[2]{};
    for (uint32_t at : {0u, 1u}) clips[at].duration = 1, clips[at].looping = true, clips[at].tags = at + 1;
    Owned<FfDatabase> database;
    Owned<FfMatcher> matcher;
    Owned<FfInertializer> inertializer;
    FfDatabaseInfo info;
    must(ff_database_build(&schema, clips, 2, &sampling, sample, &library, &database));
    must(ff_database_info(database, &info));
    must(ff_matcher_create(database, &matcher));
    must(ff_inertializer_create(joints, &inertializer));

    const FfMatcherSettings eagerness = ff_matcher_settings_default();
    const std::vector<FfRoot> here(info.trajectory_count, FfRoot{{}, {0, 0, 0, 1}});
    FfMatchGoal goal{};
    goal.trajectory = in(here), goal.root = here[0];
    for (int at = -1; at < frames; at++) {
        goal.filter.all = at < frames * 9 / 10 ? 1 : 2; // It must stand, and then walk.
        FfMatch match;
        must(ff_matcher_step(matcher, &eagerness, &goal, dt, &match));
        // A transition that begins now starts from the old clip.
        FfRoot clip_root;
        must(ff_database_clip_root(database, match.jumped_from, &clip_root));
        sample_in_place(match.jumped_from, clip_root, pose);
        must(ff_inertializer_step(inertializer, FF_TRANSITION_HALF_LIFE, dt, pose));
        if (!match.jumped) continue;

        FfJump jump;
        must(ff_matcher_last_jump(matcher, FF_TRANSITION_SPAN, &jump));
        FfTransition cut{};
        cut.span = FF_TRANSITION_SPAN, cut.motions = jump.motions, cut.hips = HIPS;
        for (int side = 0; side < 4; side++) {
            sample_in_place(jump.playheads[side], jump.clip_roots[side], samples[side]);
            cut.poses[side] = samples[side];
        }
        must(ff_inertializer_transition(inertializer, &cut));
    }
    pose.print("rig.matched");
}

struct Body {
    FVertex vertices[BODY_VERTICES];
    uint16_t triangles[BODY_TRIANGLES][3];
    FfRestingSkin skin{};

    Body() {
        for (int at = 0; at < BODY_VERTICES; at++) {
            vertices[at] = {place(body_position(at)), direction(body_normal(at)), {uint8_t(at / 8)}, {1}, 0};
        }
        for (int at = 0; at < 3 * BODY_TRIANGLES; at++) triangles[at / 3][at % 3] = body_index(at);
        skin.positions = in(vertices, &FVertex::Position), skin.triangles = in(triangles);
        skin.joints = in(vertices, &FVertex::Bones), skin.weights = in(vertices, &FVertex::Weights);
    }
};

// No shape can show that a space is left-handed, so it is told.
FfCorrections known_space() {
    FfCorrections corrections{};
    corrections.space = &space;
    return corrections;
}

struct Anatomy : Owned<FfAnatomy> {
    Anatomy(const FfSkeleton *joints, const FfRestingSkin *skin) {
        const FfCorrections corrections = known_space();
        FfEvidence evidence{};
        evidence.skin = skin, evidence.corrections = &corrections;
        must(ff_anatomy_find(joints, &evidence, &*this));
    }
};

struct Leg : Owned<FfLimb> {
    FfLimbInfo info;

    Leg(const FfAnatomy *anatomy, uint32_t index, const FfPose *rest) {
        must(ff_anatomy_limb(anatomy, FF_LIMB_LEG, index, &info));
        must(ff_limb_create(rest, {info.joints, info.joint_count, 0, FF_I32}, info.bend, &*this));
    }

    FfLeg with_sole() const { return {*this, {info.sole[0], info.sole[1]}, info.toe, {}}; }
};

// Finds what the creature is, and takes a pose to the skeleton that solvers need and back.
void anatomy(int) {
    const Body body;
    const Skeleton joints;
    const Anatomy found(joints, &body.skin);
    FfAnatomyInfo info;
    must(ff_anatomy_info(found, &info));
    printf("rig.anatomy %d legs, %d arms, head %d\n", int(info.leg_count), int(info.arm_count), int(info.head));
    show_bytes("rig.description", info.description, strlen(info.description));

    Owned<FfAnatomy> solvable;
    Owned<FfSkeleton> rearranged;
    must(ff_anatomy_for_solvers(found, &solvable));
    must(ff_anatomy_skeleton(solvable, &rearranged));
    const LocalPose own(joints), solved(rearranged), back(joints);
    must(ff_animation_sample(Walk(), 0.375, true, own));
    must(ff_anatomy_to_solvers(found, own, solved));
    must(ff_anatomy_from_solvers(found, solved, back));
    back.print("rig.solved");
}

// The walk on a creature with longer legs, whose strides are then warped.
void retargeting(int frames) {
    const Skeleton small, tall(1.25f);
    const Anatomy source(small, nullptr), target(tall, nullptr);
    const LocalPose sampled(small), local(tall);
    const Walk walk;
    const Pose pose;
    Owned<FfRetarget> retarget;
    must(ff_retarget_create(source, target, &retarget));
    local.hand_over(pose);

    const Leg left(target, 0, pose), right(target, 1, pose);
    const FfLeg found[] = {left.with_sole(), right.with_sole()};
    const FfLegsSettings stepping = ff_legs_settings_default(space);
    FfLegsRig rig{};
    rig.legs = found, rig.leg_count = 2, rig.pelvis = HIPS;
    Owned<FfLegs> legs;
    must(ff_legs_create(pose, &rig, &stepping, &legs));

    int footfalls = 0;
    FVector goals[2];
    for (int at = 0; at < frames; at++) {
        const uint8_t contacts[] = {at % 64 < 32, at % 64 >= 32};
        uint32_t landed;
        must(ff_animation_sample(walk, at / 64.0, true, sampled));
        must(ff_retarget_pose(retarget, sampled, local, out(goals)));
        local.hand_over(pose);
        must(ff_legs_hold(legs, in(goals), in(contacts), nullptr, dt, pose, nullptr));
        must(ff_legs_footfalls(legs, pose, &landed));
        footfalls += landed != 0;
    }
    show_solved("rig.held", pose);
    FfRoot stride = {place({0, 0, 1.28f}), {0, 0, 0, 1}};
    must(ff_retarget_root(retarget, &stride));
    printf("rig.footfalls %d, %.2f apart\n", footfalls, stride.position.y);

    local.hand_over(pose);
    must(ff_legs_reach(legs, in(goals), pose, nullptr));
    must(ff_legs_scale_strides(legs, 0.8f, space.forward, pose, nullptr));
    show_solved("rig.warped", pose);

    // A step to the side, with the left foot planted. Angles about up are reversed in this space.
    must(ff_reset(local));
    for (int at = 0; at < frames; at++) {
        const float swing = float(at) / float(frames);
        const FfFootstep feet[] = {{place({0.1f, 0, 0}), true, 0, 0}, {place({-0.1f, 0, 0}), false, swing, 0.5f}};
        FfGaitInput gait{};
        gait.feet = feet, gait.velocity = place({-0.4f, 0, 0}), gait.twist = -0.2f, gait.stride = 1;
        local.hand_over(pose);
        must(ff_legs_step(legs, &gait, dt, pose, nullptr));
    }
    show_solved("rig.stepped", pose);
}

// Springs, a ragdoll and balance, all set up from the anatomy. It staggers, and is then knocked down.
void balancing(int frames) {
    const Body body;
    const Skeleton joints;
    const Anatomy found(joints, &body.skin);
    const LocalPose local(joints);
    const Pose pose;
    FfAnatomyInfo info;
    must(ff_anatomy_info(found, &info));

    std::vector<int32_t> tail(JOINTS);
    size_t count;
    must(ff_anatomy_joints(found, FF_BODY_LOOSE_TAIL, out(tail), &count));
    tail.resize(count);
    FfLooseJoints loose{};
    loose.tail = in(tail), loose.skin = &body.skin;
    Owned<FfSprings> springs;
    must(ff_springs_fit(pose, &loose, space.up, &springs));

    const FfRagdollSettings build = ff_ragdoll_settings_default();
    const Leg left(found, 0, pose), right(found, 1, pose);
    const FfLimb *legs[] = {left, right};
    FfBalanceRig rig{};
    rig.legs = legs, rig.leg_count = 2, rig.chest = uint32_t(info.chest), rig.head = info.head;
    rig.up = space.up, rig.forward = space.forward, rig.floor = info.floor;
    Owned<FfRagdoll> ragdoll;
    Owned<FfBalance> balance;
    must(ff_ragdoll_fit(pose, info.bones, info.bone_count, &body.skin, &build, &ragdoll));
    must(ff_balance_create(ragdoll, pose, &rig, &balance));
    // Offer each of your animations. One that only stands is not taken.
    int32_t get_up;
    must(ff_balance_add_get_up(balance, pose, pose, 1, &get_up));

    const FfBalanceSettings settings = ff_balance_settings_default(space);
    const FfPhysicalInput world{};
    FfBalanceStep step;
    FfSpringsInput air{};
    air.motion = &step.motion;
    int footsteps = 0;
    for (int at = 0; at < 2 * frames; at++) {
        if (at == 0) must(ff_balance_shove(balance, &settings, pose, direction({0.4f, 0, 1.1f})));
        if (at == frames) {
            FfHit hit = ff_hit_default();
            hit.joint = HEAD, hit.point = place(rest_position(HEAD)), hit.impulse = {2000, 0, 0};
            must(ff_balance_hit(balance, &hit));
            must(ff_balance_knock_down(balance));
        }
        double time; // If `get_up` were not -1, you would sample that animation at this time.
        must(ff_balance_wanted_clip(balance, &settings, dt, &get_up, &time));
        local.hand_over(pose);
        must(ff_balance_step(balance, &settings, &world, nullptr, dt, pose, &step));
        must(ff_springs_step(springs, &air, dt, pose));
        footsteps += step.footsteps != 0;
    }
    show_solved("rig.fallen", pose);
    printf("rig.balance %d footsteps, up %d, get-up %d\n", footsteps, step.phase < FF_PHASE_FALL, int(get_up));
}

struct Model : Owned<FfModel> {
    explicit Model(const FfModelSettings &settings) {
        const Body body;
        std::vector<FMatrix> inverse_binds;
        for (int joint = 0; joint < JOINTS; joint++) {
            const FfVec3 at = place(rest_position(joint));
            inverse_binds.push_back(translation({-at.x, -at.y, -at.z}));
        }
        FfSkinMesh mesh{};
        mesh.positions = body.skin.positions, mesh.normals = in(body.vertices, &FVertex::Normal);
        mesh.joints = body.skin.joints, mesh.weights = body.skin.weights;
        mesh.triangles = body.skin.triangles, mesh.inverse_binds = in(inverse_binds);
        const int32_t moved[] = {8 * SPINE + 4};
        const FfVec3 bulge[] = {place({0, 0, 0.1f})};
        FfMorph morph{};
        morph.name = "Belly", morph.vertices = in(moved), morph.positions = in(bulge);
        Owned<FfSkin> skin;
        must(ff_skin_create(&mesh, &skin));
        must(ff_skin_add_morph(skin, &morph));

        const Skeleton joints;
        const Walk walk;
        const FfAnimation *animations[] = {walk};
        FfModelSource source{};
        source.skeleton = joints, source.skin = skin, source.animations = animations, source.animation_count = 1;
        must(ff_model_create(&source, &settings, &*this));
    }
};

// It plays its clip, is steered up a slope, and is shoved.
void whole_character(int frames) {
    const FfCorrections corrections = known_space();
    FfModelSettings settings = ff_model_settings_default();
    settings.fur = 0.002f, settings.corrections = &corrections;
    const Model model(settings);
    FfModelInfo info;
    FfCoatInfo coat;
    Owned<FfCharacter> character;
    must(ff_model_info(model, &info));
    must(ff_model_coat(model, 0, &coat));
    must(ff_character_create(model, 7, &character));
    printf("kit.model %d strands, walks at %.2f\n", int(coat.strand_count), info.walk_speed);

    uint32_t walk;
    FfPlaySettings playing = ff_play_settings_default();
    FfIdleSettings mood = ff_idle_settings_default();
    playing.root_motion = true, mood.breath.period = 1.5f, mood.shift.weight = mood.tail.weight = 0;
    must(ff_model_find_clip(model, "walk", &walk));
    must(ff_character_play(character, int32_t(walk), &playing));
    must(ff_character_retune_idle(character, &mood));

    const FfVec3 velocity = place({0.3f, 0, 1}), toy = place({1, 1.5f, 9});
    FfCharacterInput input = ff_character_input_default();
    input.look_at = &toy, input.wind = {1, 0, 0};
    input.cast_ray = [](FfVec3 origin, FfVec3, float, void *) { // Your line trace. This ground is a slope.
        return FfGroundHit{{origin.x, origin.y, 0.125f * origin.y}, {0, -0.125f, 1}};
    };
    FfCharacterFrame frame;
    int events[2]{};
    for (int at = 0; at < 3 * frames; at++) {
        if (at == frames) input.velocity = &velocity;
        if (at == 2 * frames) must(ff_character_hit(character, nullptr, {4, 0, 0}));
        must(ff_character_step(character, &input, dt, &frame));
        for (size_t each = 0; each < frame.event_count; each++) {
            if (frame.events[each].kind <= FF_CHARACTER_FELL) events[frame.events[each].kind]++;
        }
    }
    printf("kit.events %d footsteps, %d falls\n", events[FF_CHARACTER_FOOTSTEP], events[FF_CHARACTER_FELL]);
    show("kit.place", frame.to_world.m, 15);

    // Take its pose, for the engine to skin by, or its skin and strands as they are.
    Owned<FfSkeleton> joints;
    must(ff_model_skeleton(model, &joints));
    const LocalPose pose(joints);
    std::vector<FVector> positions(info.vertex_count);
    std::vector<FfVec3> points(coat.strand_count * coat.points_per_strand);
    const FfVertexLayout layout = ff_vertex_layout_default();
    FfVec3 box[2];
    must(ff_character_get_pose(character, pose));
    must(ff_character_get_skin(character, out(positions), {}));
    must(ff_character_bounds(character, &box[0], &box[1]));
    must(ff_character_write_strands(character, 0, &layout, &scheduler, points.data(), points.size() * sizeof points[0], nullptr));
    pose.print("kit.pose");
    show_array("kit.skin", in(positions), 3);
    show_array("kit.bounds", in(box), 3);
    show_array("kit.strands", in(points), 3);

    // Or let a GPU build the strands.
    Owned<FfStrandTables> tables;
    FfFrameTable table;
    const void *texels;
    size_t texel_count;
    must(ff_model_strand_tables(model, FF_TABLES_TEXTURE, &tables));
    must(ff_strand_tables_get(tables, 0, &texels, &texel_count));
    must(ff_character_write_frame_table(character, 0, FF_TABLES_TEXTURE, nullptr, 0, &table));
    std::vector<uint32_t> room(4 * table.max_texel_count);
    must(ff_character_write_frame_table(character, 0, FF_TABLES_TEXTURE, room.data(), table.max_texel_count, &table));
    show_bytes("kit.table", texels, 16 * texel_count);
    show_bytes("kit.frame", room.data(), 16 * table.texel_count);
}

// The same creature from a file, by its path and by its bytes. It stays in the file's own space.
void model_from_file(int) {
    std::ifstream file(CREATURE_FILE, std::ios::binary);
    const std::vector<char> bytes(std::istreambuf_iterator<char>(file), {});
    FfModelSettings settings = ff_model_settings_default();
    settings.fur = 0;
    Owned<FfModel> opened, loaded;
    must(ff_model_open(CREATURE_FILE, &settings, &opened));
    must(ff_model_load(bytes.data(), bytes.size(), &settings, &loaded));

    FfPartInfo part;
    FfModelClipInfo clip;
    const char *morph;
    must(ff_model_part(opened, 0, &part));
    must(ff_model_clip(opened, 0, &clip));
    must(ff_model_morph_name(loaded, 0, &morph));
    printf("kit.file %d triangles, %s of %.2f s, %s\n", int(part.triangle_count), clip.name, clip.duration, morph);

    Owned<FfSkeleton> joints;
    Owned<FfAnimation> walk;
    must(ff_model_skeleton(loaded, &joints));
    must(ff_model_animation(loaded, 0, &walk));
    const LocalPose pose(joints);
    std::vector<FQuat> rotations(2 * JOINTS);
    must(ff_animation_sample(walk, 0.375, false, pose));
    must(ff_local_pose_get(pose, {}, out(rotations), {}, {}));
    rotations.resize(RIGHT_FOOT);
    show_array("kit.sampled", in(rotations), 4);
}

} // namespace

void tour_clips(int frames) {
    for (auto part : {blending, matched_clips, anatomy, retargeting, balancing, whole_character, model_from_file}) {
        part(frames);
    }
}
