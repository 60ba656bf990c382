#include "shim.h"

#include <benchmark/benchmark.h>

#include <exception>
#include <iterator>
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
    const char *flags[] = {"carom",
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
    int count = std::size(flags);
    benchmark::Initialize(&count, const_cast<char **>(flags)); // it only reorders them
    return true;
}

} // namespace

bool shim_measure(shim_body *body, void *context, shim_result *result)
try {
    static const bool ready = initialise();
    // Manual time has no cap on the wall clock, so the body decides when to stop. One empty batch
    // then uses up the iterations that are left.
    static constexpr benchmark::IterationCount unlimited = 1LL << 60;
    auto loop = [&](benchmark::State &state) {
        for (bool more = ready; state.KeepRunningBatch(more ? 1 : unlimited);) {
            double seconds = 0;
            more = more && body(context, &seconds);
            state.SetIterationTime(seconds);
        }
    };
    // NOLINTNEXTLINE(clang-analyzer-cplusplus.NewDeleteLeaks): the registry owns it
    benchmark::RegisterBenchmark("turn", loop)->UseManualTime()->Iterations(unlimited);
    Collector collector;
    benchmark::RunSpecifiedBenchmarks(&collector, ".");
    benchmark::ClearRegisteredBenchmarks();
    const auto &run = collector.runs.at(0);
    *result = {run.real_accumulated_time, run.cpu_accumulated_time};
    return true;
} catch (const std::exception &) {
    return false;
}
