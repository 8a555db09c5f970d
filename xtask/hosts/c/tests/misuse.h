// What the files of the misuse test share.
#include <math.h>

#include "creature.h"

extern int failures;

static inline void expect(int line, FfStatus status, FfStatus wanted, const char *cause) {
    if (status != wanted || !strstr(ff_error_message(), cause)) {
        fprintf(stderr, "line %d gave %d: %s\n", line, (int)status, ff_error_message());
        failures++;
    }
}

#define REFUSED(status, cause, call) expect(__LINE__, call, FF_ERROR_##status, cause)
#define HOLDS(claim) (failures += !(claim) && fprintf(stderr, "line %d: not %s\n", __LINE__, #claim))
#define IN(data, count) ((FfInput){data, count, 0, FF_F32})
#define OUT(data, count) ((FfOutput){data, count, 0, FF_F32})
#define INDICES(data, count) ((FfInput){data, count, 0, FF_I32})
#define PARENTS ((FfInput){&skeleton[0].parent, JOINTS, sizeof(Joint), FF_I32})
#define OFFSETS ((FfInput){&skeleton[0].offset, JOINTS, sizeof(Joint), FF_F32})
#define NONE ((FfInput){0})
#define SIZE(Type, bytes) HOLDS(sizeof(Type) == bytes)

// In misuse_characters.c.
void misuse_characters(void);
