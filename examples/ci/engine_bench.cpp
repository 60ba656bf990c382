// Stands for your own Google Benchmark program.
#include <benchmark/benchmark.h>

namespace
{

constexpr int bodies = 1000;

void integrate(benchmark::State &state)
{
    while (state.KeepRunning()) {
        double height = 0;
        for (int k = 0; k < bodies; k++) {
            height = 0.5 * height + k;
            benchmark::DoNotOptimize(height);
        }
    }
}

} // namespace

BENCHMARK(integrate);
BENCHMARK_MAIN();
