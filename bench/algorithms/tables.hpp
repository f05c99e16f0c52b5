#pragma once

#include "algorithms/contest.hpp"

namespace yoke::bench {

/// Each prints Markdown tables, with every size divided by 2 to the power of `shrink`.
void print_core_tables(contest& rivals, int shrink);
void print_breadth_table(contest& rivals, int shrink);
void print_move_table(contest& rivals, int shrink);
void print_portable_table(contest& rivals, int shrink);
void print_cpu_table(contest& rivals, int shrink);

} // namespace yoke::bench
