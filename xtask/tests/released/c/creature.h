// What both tours share: a biped with a tail, standing in for your assets, and some printing.
// It is in glTF's space: metres, Y up, facing +Z.
#ifndef CREATURE_H
#define CREATURE_H

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "furfiend.h"

enum {
    HIPS, SPINE, CHEST, NECK, HEAD,
    LEFT_ARM, LEFT_FOREARM, LEFT_HAND, RIGHT_ARM, RIGHT_FOREARM, RIGHT_HAND,
    LEFT_THIGH, LEFT_SHIN, LEFT_FOOT, RIGHT_THIGH, RIGHT_SHIN, RIGHT_FOOT,
    TAIL_1, TAIL_2, TAIL_3, JOINTS
};

typedef struct {
    const char *name;
    int32_t parent;
    FfVec3 offset; // From the parent. No joint is turned at rest.
} Joint;

static const Joint skeleton[JOINTS] = {
    {"Hips", -1, {0, 0.95f, 0}},
    {"Spine", HIPS, {0, 0.15f, 0}},
    {"Chest", SPINE, {0, 0.25f, 0}},
    {"Neck", CHEST, {0, 0.15f, 0}},
    {"Head", NECK, {0, 0.1f, 0}},
    {"LeftArm", CHEST, {0.17f, 0.1f, 0}},
    {"LeftForeArm", LEFT_ARM, {0.28f, 0, -0.02f}},
    {"LeftHand", LEFT_FOREARM, {0.26f, 0, 0.02f}},
    {"RightArm", CHEST, {-0.17f, 0.1f, 0}},
    {"RightForeArm", RIGHT_ARM, {-0.28f, 0, -0.02f}},
    {"RightHand", RIGHT_FOREARM, {-0.26f, 0, 0.02f}},
    {"LeftUpLeg", HIPS, {0.1f, -0.05f, 0}},
    {"LeftLeg", LEFT_THIGH, {0, -0.42f, 0.05f}},
    {"LeftFoot", LEFT_SHIN, {0, -0.42f, -0.05f}},
    {"RightUpLeg", HIPS, {-0.1f, -0.05f, 0}},
    {"RightLeg", RIGHT_THIGH, {0, -0.42f, 0.05f}},
    {"RightFoot", RIGHT_SHIN, {0, -0.42f, -0.05f}},
    {"Tail1", HIPS, {0, 0, -0.12f}},
    {"Tail2", TAIL_1, {0, -0.02f, -0.25f}},
    {"Tail3", TAIL_2, {0, -0.02f, -0.25f}},
};

// Where a joint is at rest, in model space.
static inline FfVec3 rest_position(int joint) {
    FfVec3 sum = {0, 0, 0};
    for (; joint >= 0; joint = skeleton[joint].parent) {
        sum.x += skeleton[joint].offset.x;
        sum.y += skeleton[joint].offset.y;
        sum.z += skeleton[joint].offset.z;
    }
    return sum;
}

#ifdef FF_HAS_MOTIONMATCH
// Stands in for your clips: 0 stands still and 1 walks, in a loop of one second.
static inline FfVec3 clip_position(FfPlayhead at, int joint) {
    float time = (float)at.time, speed = 1.3f * (float)at.clip;
    float swing = (time < 0.5f ? time - 0.25f : 0.75f - time) * speed;
    FfVec3 position = rest_position(joint);
    position.z += speed * time;
    if (joint == LEFT_FOOT || joint == RIGHT_HAND) position.z += swing;
    if (joint == RIGHT_FOOT || joint == LEFT_HAND) position.z -= swing;
    return position;
}
#endif

// The torso is a tube of rings, from the hips to the chest.
enum { SIDES = 8, RINGS = 5, VERTICES = SIDES * RINGS, TRIANGLES = 2 * SIDES * (RINGS - 1) };

static inline FfVec3 torso_normal(int vertex) {
    static const float sines[SIDES] = {0, 0.7071f, 1, 0.7071f, 0, -0.7071f, -1, -0.7071f};
    FfVec3 normal = {sines[vertex % SIDES], 0, sines[(vertex + 2) % SIDES]};
    return normal;
}

static inline FfVec3 torso_position(int vertex) {
    FfVec3 normal = torso_normal(vertex);
    FfVec3 position = {0.15f * normal.x, 0.9f + 0.14f * (float)(vertex / SIDES), 0.15f * normal.z};
    return position;
}

// The vertex at one of the 3 * TRIANGLES corners.
static inline uint16_t torso_index(int corner) {
    static const int around[6] = {0, 1, 1, 0, 1, 0}, up[6] = {0, 0, 1, 0, 1, 1};
    int quad = corner / 6, ring = quad / SIDES + up[corner % 6];
    return (uint16_t)(ring * SIDES + (quad + around[corner % 6]) % SIDES);
}

// The whole body is a box around each bone, which follows that bone alone.
enum { BODY_VERTICES = 8 * JOINTS, BODY_TRIANGLES = 12 * JOINTS };

static inline FfVec3 body_normal(int vertex) {
    const float third = 0.57735f;
    FfVec3 normal = {vertex & 1 ? third : -third, vertex & 2 ? third : -third, vertex & 4 ? third : -third};
    return normal;
}

static inline float box_side(float start, float length, float radius, int is_high) {
    return is_high ? start + (length > 0 ? length : 0) + radius : start + (length < 0 ? length : 0) - radius;
}

static inline FfVec3 body_position(int vertex) {
    const int joint = vertex / 8, is_last = joint + 1 == JOINTS || skeleton[joint + 1].parent != joint;
    const FfVec3 start = rest_position(joint), toes = {0, 0, 0.12f}, own = skeleton[joint].offset;
    const FfVec3 tip = {0.25f * own.x, 0.25f * own.y, 0.25f * own.z};
    const FfVec3 bone = !is_last ? skeleton[joint + 1].offset : start.y < 0.1f ? toes : tip;
    const float radius = joint <= CHEST || joint == HEAD ? 0.1f : 0.06f;
    FfVec3 position = {box_side(start.x, bone.x, 1.25f * radius, vertex & 1),
                       box_side(start.y, bone.y, radius, vertex & 2),
                       box_side(start.z, bone.z, 0.75f * radius, vertex & 4)};
    return position;
}

// The vertex at one of the 3 * BODY_TRIANGLES corners.
static inline uint16_t body_index(int corner) {
    static const char box[] = "046062137175015054267273023031457476";
    return (uint16_t)(corner / 36 * 8 + box[corner % 36] - '0');
}

// A walk of one second, which goes 1.28 m. The hips move, four joints turn, and the belly swells.
enum { KEYS = 5, TURNED = 4 };
static const float key_times[KEYS] = {0, 0.25f, 0.5f, 0.75f, 1}, belly_keys[KEYS] = {0, 1, 0, 1, 0};
static const FfVec3 hip_keys[KEYS] = {{0, 0.89f, 0}, {0, 0.95f, 0.32f}, {0, 0.89f, 0.64f}, {0, 0.95f, 0.96f}, {0, 0.89f, 1.28f}};
static const uint32_t turned_joints[TURNED] = {LEFT_THIGH, LEFT_SHIN, RIGHT_THIGH, RIGHT_SHIN};
// The tangent of half of each angle about X, which makes the quaternion {pitch, 0, 0, 1}.
static const float pitch_keys[TURNED][KEYS] = {
    {-0.2f, 0, 0.2f, -0.2f, -0.2f}, {0, 0, 0, 0.5f, 0}, {0.2f, -0.2f, -0.2f, 0, 0.2f}, {0, 0.5f, 0, 0, 0}};

// Stands in for your debug renderer.
static inline void count_line(FfVec3 from, FfVec3 to, FfVec3 colour, void *count) {
    (void)from, (void)to, (void)colour;
    ++*(int *)count;
}

// A program can end on failure. A game would log the message, and carry on with what it had.
static inline void must(FfStatus status) {
    if (status != FF_OK) {
        fprintf(stderr, "%s\n", ff_error_message());
        exit(1);
    }
}

static inline unsigned long hash_of(const void *data, size_t byte_count) {
    uint32_t hash = 2166136261u;
    for (size_t at = 0; at < byte_count; at++) hash = (hash ^ ((const unsigned char *)data)[at]) * 16777619u;
    return hash;
}

static inline void show_bytes(const char *name, const void *bytes, size_t count) {
    printf("%-22s %08lx of %d bytes\n", name, hash_of(bytes, count), (int)count);
}

// Prints the last three of some floats, and a hash of all their bits.
static inline void show(const char *name, const void *floats, size_t count) {
    float last[3];
    memcpy(last, (const float *)floats + count - 3, sizeof last);
    printf("%-22s %08lx %9.3f %9.3f %9.3f\n", name, hash_of(floats, count * sizeof(float)), last[0], last[1], last[2]);
}

#endif
