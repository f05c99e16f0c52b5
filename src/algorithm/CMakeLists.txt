yoke_room(algorithm
  axis/fold_lines.cpp axis/fold_lines_cpu.cl axis/fold_lines_gpu.cl axis/line_pass.cpp axis/line_tiles.cpp
  axis/reductions.cpp axis/rows.cpp
  histogram/bin_counts.cpp histogram/count_bins.cl histogram/histogram.cpp histogram/order_statistics.cpp
  histogram/bin_edges.cpp histogram/floating_bins.cl
  merge/merge.cpp merge/merge_cpu.cl merge/merge_gpu.cl merge/merge_path.cl merge/part_merger.cpp
  merge/partners.cl merge/partners.cpp
  runs/reduce_runs.cl runs/run_passes.cpp runs/runs.cpp runs/scan_runs.cl runs/fold_runs.cl
  scan/prefix_passes.cpp scan/scan.cpp scan/scan_cpu.cl scan/scan_gpu.cl scan/scan_totals.cl scan/tile_prefix.cl
  select/joining.cpp select/keeping.cl select/select.cpp select/select_cpu.cl select/select_gpu.cl
  sort/sort_layout.cpp sort/key_order.cl sort/onesweep.cl sort/radix_sort.cpp sort/sort.cpp sort/sort_common.cl
  sort/sort_cpu.cl sort/sort_gpu.cl sort/sort_tile.cl sort/splitters.cpp
  device/algorithm_form.cpp device/lone_item.cl device/look_back.cl device/pairwise.cl
  device/shaped_program.cpp device/tuning.cpp device/unrolled.cl device/warp.cl

  reduce/fold.cl reduce/partials.cpp reduce/reduce.cpp reduce/reduce_cpu.cl reduce/reduce_gpu.cl
  reduce/exact_sum.cl reduce/exact_sum.cpp reduce/in_order.cl reduce/in_order.cpp
  reduce/moments.cpp reduce/vectors.cpp
  move/binned_move.cpp move/binning.cl move/gather.cpp move/indirect_copy.cl move/scatter.cl
  move/checked_scatter.cl move/checked_scatter.cpp move/position_tiles.cl move/scatter_add.cl move/scatter_add.cpp
  random/random.cl random/random.cpp search/search.cpp
  device/kept_tuning.cpp tune/knob_groups.cpp tune/knob_search.cpp tune/tune.cpp tune/workloads.cpp
)

# The self-test's verdict holds for as long as no kernel of arrays or algorithms changes.
file(GLOB_RECURSE kernel_files RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cl ${PROJECT_SOURCE_DIR}/src/array/*.cl)
set(checksums ${PROJECT_BINARY_DIR}/embedded/algorithm/kernel_checksums)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/embedded/algorithm)
add_custom_command(OUTPUT ${checksums}.hpp DEPENDS ${kernel_files} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR} VERBATIM
  COMMAND ${CMAKE_COMMAND} -E sha1sum ${kernel_files} > ${checksums}
  COMMAND ${CMAKE_COMMAND} -DINPUT=${checksums} -DOUTPUT=${checksums}.hpp -P ${PROJECT_SOURCE_DIR}/cmake/embed_file.cmake)
target_sources(yoke_algorithm PRIVATE self_test.cpp ${checksums}.hpp)
