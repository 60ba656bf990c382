// Stands for an engine's own Google Benchmark program, in calibrate.py. An iteration is 100 equal
// pieces of work. In a copy named new-program, the case that SLOWED names does PERCENT more.
#include <benchmark/benchmark.h>

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <cstdlib>
#include <map>
#include <numeric>
#include <random>
#include <string>
#include <vector>

namespace
{

template <class Work> void repeat(benchmark::State &state, const std::string &name, Work work)
{
    const char *slowed = std::getenv("SLOWED"), *percent = std::getenv("PERCENT");
    const bool is_new = std::string(program_invocation_short_name) == "new-program";
    const long pieces =
        100 +
        (is_new && slowed && percent && name == slowed ? std::strtol(percent, nullptr, 10) : 0);
    while (state.KeepRunning()) {
        for (long piece = 0; piece < pieces; piece++) {
            work();
            benchmark::ClobberMemory();
        }
    }
}

std::vector<unsigned> shuffled(size_t count)
{
    std::vector<unsigned> values(count);
    std::iota(values.begin(), values.end(), 0U);
    std::shuffle(values.begin(), values.end(), std::mt19937(count));
    return values;
}

void arithmetic(benchmark::State &state)
{
    std::vector<float> x(128, 3), y(128, 4), length(128);
    benchmark::DoNotOptimize(length.data());
    repeat(state, "arithmetic", [&] {
        for (size_t k = 0; k < x.size(); k++)
            length[k] = std::sqrt(x[k] * x[k] + y[k] * y[k]);
    });
}

void sorting(benchmark::State &state)
{
    const std::vector<unsigned> keys = shuffled(64);
    std::vector<unsigned> sorted;
    repeat(state, "sorting", [&] {
        sorted = keys;
        std::sort(sorted.begin(), sorted.end());
        benchmark::DoNotOptimize(sorted.data());
    });
}

void allocating(benchmark::State &state)
{
    const std::vector<unsigned> keys = shuffled(16);
    repeat(state, "allocating", [&] {
        std::map<unsigned, unsigned> tree;
        for (const unsigned key : keys)
            tree[key]++;
        benchmark::DoNotOptimize(tree);
    });
}

// Through 256 KB, which is past the first cache.
void gathering(benchmark::State &state)
{
    const std::vector<unsigned> values(1 << 16, 1);
    unsigned at = 1, sum = 0;
    repeat(state, "gathering", [&] {
        for (int k = 0; k < 256; k++) {
            at = at * 1664525 + 1013904223;
            sum += values[at >> 16];
        }
        benchmark::DoNotOptimize(sum);
    });
}

// Through 4 MB, which is past the core's own caches.
void streaming(benchmark::State &state)
{
    const size_t piece = 4096;
    std::vector<float> values(256 * piece, 1);
    benchmark::DoNotOptimize(values.data());
    size_t at = 0;
    repeat(state, "streaming", [&] {
        for (size_t k = 0; k < piece; k++)
            values[at + k] += 1;
        at = (at + piece) % values.size();
    });
}

} // namespace

BENCHMARK(arithmetic);
BENCHMARK(sorting);
BENCHMARK(allocating);
BENCHMARK(gathering);
BENCHMARK(streaming);
BENCHMARK_MAIN();
