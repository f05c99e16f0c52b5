#include "reliability/jobs.hpp"

/// Returns whether the jobs were right, and leaves work queued on an array that lives until the unloading.
extern "C" bool plugin_work() {
    static yoke::array<int> kept;
    const yoke::team all = yoke::team::all();
    const bool is_right = yoke::test::jobs::split_launch(all, 1);
    kept = yoke::array<int>::filled(all, 1 << 20, 1);
    for (int round = 0; round < 20; ++round) kept = (kept ^ round) & 0xffff;
    return is_right;
}
