yoke_room(algorithm
  device/kernel_form.cpp device/tuning.cpp device/warp.cl
)
