// Every function that can fail must refuse null pointers, and put its own name in the message.
#include <stdio.h>
#include <string.h>

#include "furfiend.h"

static const double zeros[16];
static int calls, failures;

static void expect_refusal(const char *prefix, FfStatus status) {
    calls++;
    if (status != FF_ERROR_NULL || strncmp(ff_error_message(), prefix, strlen(prefix)) != 0) {
        fprintf(stderr, "%s gave %d: %s\n", prefix, (int)status, ff_error_message());
        failures++;
    }
}

#define ZERO(Type) (*(const Type *)(const void *)zeros)
#define CALL(function, ...) expect_refusal(#function ": ", function(__VA_ARGS__))

int main(void) {
#include "null_calls.h" // Written from furfiend.h by the test.
    ff_destroy(NULL);
    return failures > 0 || calls == 0 || ff_clone(NULL) != NULL;
}
