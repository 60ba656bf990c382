// Stands for an engine's own Google Benchmark program. Its variables set what it does and reports.
#include <benchmark/benchmark.h>

#include <cstdlib>
#include <string>

namespace
{

double setting(const char *name, double otherwise)
{
    const char *text = std::getenv(name);
    return text ? std::strtod(text, nullptr) : otherwise;
}

// The time is stated, not measured, so that no test hangs on the machine's noise.
void step(benchmark::State &state)
{
    const double factor = setting("FACTOR", 1);
    if (setting("REFUSES", 0) != 0)
        state.SkipWithError("the world is <empty>");
    if (setting("CRASHES", 0) != 0)
        std::_Exit(7);
    while (state.KeepRunning()) {
        for (int k = 0; k < static_cast<int>(20000 * factor); k++)
            benchmark::DoNotOptimize(k);
        state.SetIterationTime(1e-3 * factor);
    }
    state.counters["checksum"] = setting("CHECKSUM", 1);
    state.counters["share"] = std::stod("nan");
}

void steady(benchmark::State &state)
{
    while (state.KeepRunning())
        state.SetIterationTime(2e-3);
}

} // namespace

int main(int argc, char **argv)
{
    // NOLINTBEGIN(clang-analyzer-cplusplus.NewDeleteLeaks): the registry owns them
    benchmark::RegisterBenchmark("step<int[2], (a|b)*>", step)->UseManualTime();
    if (setting("DROPS", 0) == 0)
        benchmark::RegisterBenchmark("steady", steady)->UseManualTime();
    // NOLINTEND(clang-analyzer-cplusplus.NewDeleteLeaks)
    benchmark::Initialize(&argc, argv);
    benchmark::RunSpecifiedBenchmarks();
    benchmark::Shutdown();
}
