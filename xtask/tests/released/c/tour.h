// What the files of the C tour share.
#ifndef TOUR_H
#define TOUR_H

#include "creature.h"

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))
// Whole packed arrays of floats and of ints, and an empty one.
#define IN(array) ((FfInput){array, COUNT(array), 0, FF_F32})
#define OUT(array) ((FfOutput){array, COUNT(array), 0, FF_F32})
#define INDICES(array) ((FfInput){array, COUNT(array), 0, FF_I32})
#define NONE ((FfInput){0})
#define SKIP ((FfOutput){0})
#define DESTROY(...) destroy_all((void *[]){__VA_ARGS__}, COUNT(((void *[]){__VA_ARGS__})))
// One field of an array of structs.
#define PARENTS ((FfInput){&skeleton[0].parent, JOINTS, sizeof(Joint), FF_I32})
#define SHOW(name, values) show(name, &values, sizeof(values) / (sizeof(float)))

static const double dt = 1.0 / 60;

static inline FfMatrix translation(FfVec3 by) {
    return (FfMatrix){{1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, by.x, by.y, by.z, 1}};
}

// Stands in for sampling your animation.
static inline void animate(FfVec3 *translations, FfQuat *rotations) {
    for (int joint = 0; joint < JOINTS; joint++) {
        translations[joint] = skeleton[joint].offset;
        rotations[joint] = (FfQuat){0, 0, 0, 1};
    }
}

static inline void destroy_all(void **objects, size_t count) {
    for (size_t at = 0; at < count; at++) ff_destroy(objects[at]);
}

// In tour_clips.c.
void tour_clips(int frames);

#endif
