#include "shim.h"

#include <benchmark/benchmark.h>

#include <exception>
#include <string>
#include <vector>

namespace
{

// Keeps the run instead of printing it. The default reporter is not safe to use twice.
class Collector : public benchmark::BenchmarkReporter
{
  public:
    std::vector<Run> runs;

    bool ReportContext(const Context & /*context*/) override
    {
        return true;
    }

    void ReportRuns(const std::vector<Run> &reports) override
    {
        runs.insert(runs.end(), reports.begin(), reports.end());
    }
};

// Every flag also has a BENCHMARK_* variable, so each is set here, and none comes from the user.
// The minimum time, whose syntax differs by version, yields to a fixed count of iterations.
bool initialise()
{
    // The library keeps a pointer to the program's name.
    static std::vector<std::string> flags = {"carom",
                                             "--benchmark_list_tests=false",
                                             "--benchmark_filter=",
                                             "--benchmark_min_warmup_time=0",
                                             "--benchmark_repetitions=1",
                                             "--benchmark_enable_random_interleaving=false",
                                             "--benchmark_report_aggregates_only=false",
                                             "--benchmark_display_aggregates_only=false",
                                             "--benchmark_format=console",
                                             "--benchmark_out=",
                                             "--benchmark_out_format=json",
                                             "--benchmark_color=false",
                                             "--benchmark_perf_counters=",
                                             "--benchmark_time_unit=s",
                                             "--benchmark_dry_run=false",
                                             "--v=0"};
    std::vector<char *> arguments;
    arguments.reserve(flags.size());
    for (std::string &flag : flags)
        arguments.push_back(flag.data());
    int count = static_cast<int>(arguments.size());
    benchmark::Initialize(&count, arguments.data());
    return true;
}

} // namespace

bool shim_measure(const char *name, shim_body *body, void *context, int64_t iterations,
                  shim_result *result)
try {
    static const bool ready = initialise();
    bool failed = !ready;
    auto loop = [&](benchmark::State &state) {
        while (state.KeepRunning()) {
            double seconds = failed ? 0 : body(context);
            failed = failed || seconds < 0;
            state.SetIterationTime(failed ? 0 : seconds);
        }
    };
    // Manual time has no cap on the wall clock, so the caller sets the iterations.
    // NOLINTNEXTLINE(clang-analyzer-cplusplus.NewDeleteLeaks): the registry owns it
    benchmark::RegisterBenchmark(name, loop)->UseManualTime()->Iterations(iterations);
    Collector collector;
    benchmark::RunSpecifiedBenchmarks(&collector, ".");
    benchmark::ClearRegisteredBenchmarks();
    if (failed || collector.runs.size() != 1)
        return false;
    const auto &run = collector.runs.front();
    const auto count = static_cast<double>(run.iterations);
    *result = {static_cast<int64_t>(run.iterations), run.real_accumulated_time / count,
               run.cpu_accumulated_time / count};
    return true;
} catch (const std::exception &) {
    return false;
}
