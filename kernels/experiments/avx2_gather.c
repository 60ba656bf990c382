/* avx2, fetching bodies with the gather instruction instead of load-and-transpose. */
#include "isa/avx2.h"

INLINE struct quad hardware_gather(const float *base, const uint32_t *offsets, size_t step)
{
    __m256i at =
        _mm256_setr_epi32((int)offsets[0], (int)offsets[step], (int)offsets[2 * step],
                          (int)offsets[3 * step], (int)offsets[4 * step], (int)offsets[5 * step],
                          (int)offsets[6 * step], (int)offsets[7 * step]);
    return (struct quad){_mm256_i32gather_ps(base, at, 4), _mm256_i32gather_ps(base + 1, at, 4),
                         _mm256_i32gather_ps(base + 2, at, 4),
                         _mm256_i32gather_ps(base + 3, at, 4)};
}

#define KERNEL avx2_gather
#define KERNEL_SUMMARY "avx2 with hardware gathers"
#define KERNEL_GATHER hardware_gather
#include "kernel.h"
