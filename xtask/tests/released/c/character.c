// Brings any skinned file to life: it grows fur, walks, is knocked down, and gets up.
// Usage: character FILE
#include <stdio.h>

#include "furfiend.h"

int main(int argc, char **argv) {
    FfModel *model = NULL;
    FfCharacter *animal = NULL;
    FfModelInfo info = {0};
    FfStatus status = ff_model_open(argc > 1 ? argv[1] : "Wolf.glb", NULL, &model);
    if (!status) status = ff_model_info(model, &info);
    if (!status) status = ff_character_create(model, 1, &animal);

    const FfVec3 forward = info.space.forward, left = info.space.left;
    const FfVec3 velocity = {forward.x * info.walk_speed, forward.y * info.walk_speed, forward.z * info.walk_speed};
    FfCharacterInput input = ff_character_input_default();
    if (info.walk_speed > 0) input.velocity = &velocity;
    for (int step = 0; step < 360 && !status; step++) {
        FfCharacterFrame frame;
        status = ff_character_step(animal, &input, 1.0 / 30, &frame);
        for (size_t at = 0; !status && at < frame.event_count; at++) {
            if (frame.events[at].kind == FF_CHARACTER_FELL) puts("It fell.");
            if (frame.events[at].kind == FF_CHARACTER_GOT_UP) puts("It got up.");
        }
        if (!status && step == 30) status = ff_character_hit(animal, NULL, (FfVec3){5 * left.x, 5 * left.y, 5 * left.z});
    }
    fputs(status ? ff_error_message() : info.warnings, stderr);
    ff_destroy(animal), ff_destroy(model);
    return status;
}
