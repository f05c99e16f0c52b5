yoke_room(algorithm
  axis/fold_lines.cpp axis/fold_lines_cpu.cl axis/fold_lines_gpu.cl axis/line_pass.cpp axis/line_tiles.cpp
  axis/reductions.cpp axis/rows.cpp
  device/algorithm_form.cpp device/built_in_operator.cpp device/counting.cl device/group_scan.cl
  device/kept_tuning.cpp device/lone_item.cl device/look_back.cl device/notes.cl device/pairwise.cl
  device/shaped_program.cpp device/single_pass.cl device/single_pass.cpp device/streaming.cl device/tuning.cpp
  device/unrolled.cl device/warp.cl
  histogram/bin_counts.cpp histogram/bin_edges.cpp histogram/count_bins.cl histogram/floating_bins.cl
  histogram/histogram.cpp histogram/order_statistics.cpp
  merge/merge.cpp merge/merge_cpu.cl merge/merge_gpu.cl merge/merge_path.cl merge/part_merger.cpp merge/partners.cl
  merge/partners.cpp
  move/binned_move.cpp move/binning.cl move/checked_scatter.cl move/checked_scatter.cpp move/gather.cpp
  move/indirect_copy.cl move/neighbours.cl move/neighbours.cpp move/position_tiles.cl move/scatter.cl
  move/scatter_add.cl move/scatter_add.cpp
  random/random.cl random/random.cpp
  reduce/exact_sum.cl reduce/exact_sum.cpp reduce/fold.cl reduce/moments.cpp reduce/partials.cpp reduce/reduce.cpp
  reduce/reduce_cpu.cl reduce/reduce_gpu.cl reduce/vectors.cpp
  runs/fold_runs.cl runs/prefix_sums.cpp runs/run_passes.cpp runs/runs.cpp runs/runs_cpu.cl runs/runs_gpu.cl
  runs/sums_cpu.cl
  search/search.cpp
  select/joining.cpp select/keeping.cl select/result_room.cpp select/select.cpp select/select_cpu.cl
  select/select_gpu.cl
  sort/key_order.cl sort/onesweep.cl sort/radix_sort.cpp sort/small_sort.cl sort/sort.cpp sort/sort_common.cl
  sort/sort_cpu.cl sort/sort_layout.cpp sort/sort_program.cpp sort/sort_tile.cl sort/splitters.cpp
  tune/knob_groups.cpp tune/knob_search.cpp tune/tune.cpp tune/workloads.cpp
)

# The self-test's verdict holds for as long as no kernel of arrays or algorithms changes.
file(GLOB_RECURSE kernel_files RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cl ${PROJECT_SOURCE_DIR}/src/array/*.cl)
set(checksums ${PROJECT_BINARY_DIR}/embedded/algorithm/kernel_checksums)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/embedded/algorithm)
add_custom_command(OUTPUT ${checksums}.hpp DEPENDS ${kernel_files} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR} VERBATIM
  COMMAND ${CMAKE_COMMAND} -E sha1sum ${kernel_files} > ${checksums}
  COMMAND ${CMAKE_COMMAND} -DINPUT=${checksums} -DOUTPUT=${checksums}.hpp -P ${PROJECT_SOURCE_DIR}/cmake/embed_file.cmake)
target_sources(yoke_algorithm PRIVATE self_test.cpp ${checksums}.hpp)
