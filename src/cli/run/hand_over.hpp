/// `yoke run --mpi` is a program of its own, so that `yoke` starts fast and needs no MPI.
#pragma once

#include <string>

namespace yoke::cli {

/// Where that program is or would be: beside this one.
std::string mpi_program();

/// Replaces this process by that program, with the same `words`. Returns only if it is not installed.
void hand_over_to_mpi(char** words);

/// How many ranks a launcher such as mpirun has started, if this process is the first of them; else 0.
unsigned long ranks_led_by_this_process();

} // namespace yoke::cli
