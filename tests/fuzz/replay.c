/* Runs a fuzz target without libFuzzer: on each file in a folder, and on seeded changes to it. */
#include "target.h"

#include "suite/util/random.h"

#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

enum { MOST_BYTES = 4096, ROUNDS = 600 };

static size_t draw(uint64_t *count, size_t below)
{
    return (size_t)(scramble(++*count) % below);
}

/* Replaces a few bytes with some from elsewhere in the input, or with one that parsers mind. */
static size_t change(uint8_t data[MOST_BYTES], size_t size, uint64_t *count)
{
    static const char marks[] = ",;\"\n\r\t #-.e09\xff";
    uint8_t piece[32];
    const size_t at = draw(count, size + 1), from = draw(count, size + 1);
    size_t lost = draw(count, 16) ? draw(count, 3) : size, added = draw(count, sizeof piece);
    lost = lost < size - at ? lost : size - at;
    added = added < size - from ? added : size - from;
    memcpy(piece, data + from, added);
    if (draw(count, 3)) {
        added = draw(count, 2);
        piece[0] = (uint8_t)marks[draw(count, sizeof marks)];
    }
    memmove(data + at + added, data + at + lost, size - at - lost);
    memcpy(data + at, piece, added);
    return size + added - lost;
}

int main(int argc, char **argv)
{
    char pattern[PATH_MAX];
    glob_t seeds;
    uint64_t count = 0;
    require(argc == 2, "the one argument is a folder of seeds");
    snprintf(pattern, sizeof pattern, "%s/*", argv[1]);
    require(glob(pattern, 0, NULL, &seeds) == 0, "the folder has seeds");
    for (size_t k = 0; k < seeds.gl_pathc; k++) {
        uint8_t seed[MOST_BYTES / 2], data[MOST_BYTES];
        FILE *file = fopen(seeds.gl_pathv[k], "rb");
        require(file != NULL, "a seed can be read");
        const size_t seed_size = fread(seed, 1, sizeof seed, file);
        fclose(file);
        for (size_t round = 0; round < ROUNDS; round++) {
            size_t size = seed_size;
            memcpy(data, seed, size);
            for (size_t changes = round ? 1 + round % 3 : 0; changes > 0; changes--)
                size = change(data, size, &count);
            LLVMFuzzerTestOneInput(data, size);
        }
    }
    globfree(&seeds);
    printf("%zu inputs were read, and %zu refused\n", accepted, refused);
    return accepted < refused / 50 || refused < accepted / 50; /* or it tested one side only */
}
