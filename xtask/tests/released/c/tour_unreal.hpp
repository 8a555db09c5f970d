// What the files of the C++ tour share.
#pragma once

#include "engine.hpp"

const double dt = 1.0 / 60;
const FfSpace space = ff_space_unreal();
const FfInput parents = in(skeleton, &Joint::parent);
const FfScheduler scheduler = {parallel_for, nullptr, 4};

// Stands in for sampling your animation, with the hips moved sideways.
inline void animate(FTransform (&bones)[JOINTS], float sway = 0) {
    for (int joint = 0; joint < JOINTS; joint++) {
        bones[joint] = FTransform{};
        bones[joint].Translation = widen(place(skeleton[joint].offset));
    }
    bones[HIPS].Translation.X = place({sway, 0, 0}).x;
}

inline std::vector<FMatrix> rest_model() {
    std::vector<FMatrix> model;
    for (int joint = 0; joint < JOINTS; joint++) {
        model.push_back(translation(place(rest_position(joint))));
    }
    return model;
}

// Shows an array of floats or doubles that has `numbers` in each element, less any last few.
inline void show_array(const char *name, FfInput array, size_t numbers, size_t left_out = 0) {
    std::vector<float> floats;
    for (size_t at = 0; at < array.count * numbers; at++) {
        const void *element = static_cast<const char *>(array.data) + at / numbers * array.stride;
        floats.push_back(array.number_type == FF_F32
                             ? static_cast<const float *>(element)[at % numbers]
                             : float(static_cast<const double *>(element)[at % numbers]));
    }
    show(name, floats.data(), floats.size() - left_out);
}

struct Pose : Owned<FfPose> {
    Pose() {
        must(ff_pose_create(parents, &*this));
        animate_with(0);
    }

    void animate_with(float sway) {
        FTransform bones[JOINTS];
        animate(bones, sway);
        must(ff_pose_set_local(*this, in(bones, &FTransform::Translation),
                               in(bones, &FTransform::Rotation), {}));
    }

    void print(const char *name) const {
        FMatrix model[JOINTS];
        FTransform bones[JOINTS];
        must(ff_pose_get_model(*this, out(model)));
        must(ff_pose_get_local(*this, out(bones, &FTransform::Translation),
                               out(bones, &FTransform::Rotation), out(bones, &FTransform::Scale3D)));
        show_array(name, in(model), 16, 1);
        show_array(name, in(bones, &FTransform::Rotation), 4);
    }
};

inline FfMatrix float_translation(FfVec3 by) {
    return {{1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, by.x, by.y, by.z, 1}};
}

// In tour_unreal_clips.cpp.
void tour_clips(int frames);
