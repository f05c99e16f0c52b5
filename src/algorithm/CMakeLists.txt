yoke_room(algorithm
  device/kernel_form.cpp device/tuning.cpp device/warp.cl
  reduce/fold.cl reduce/partials.cpp reduce/reduce.cpp reduce/reduce_cpu.cl reduce/reduce_gpu.cl
)
