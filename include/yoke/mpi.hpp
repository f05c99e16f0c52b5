/// Launches and arrays over several processes and machines. Link `yoke::mpi`, and start the program with
/// `mpirun`.
#pragma once

#include "yoke/mpi/algorithm.hpp"
#include "yoke/mpi/array.hpp"
#include "yoke/mpi/cluster.hpp"
#include "yoke/mpi/run.hpp"
#include "yoke/mpi/trace.hpp"
#include "yoke/yoke.hpp"
