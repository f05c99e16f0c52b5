find_path(YOKE_VKFFT_FOLDER vkFFT.h PATH_SUFFIXES vkFFT DOC "Where VkFFT's header is; OFF builds without FFTs")
if(YOKE_VKFFT_FOLDER)
  set(fft_plan fft_plan.cpp)
else()
  message(STATUS "VkFFT is left out, so FFTs will throw; install libvkfft-dev")
  set(fft_plan fft_missing.cpp)
endif()

yoke_room(linear
  block_product.cpp factors.cl factors.cpp matmul.cpp matmul_cpu.cl matmul_gpu.cl product_launch.cpp row_layout.cpp strided_matrices.cpp
  sparse.cl sparse_matrix.cpp sparse_product.cpp
  fft.cpp ${fft_plan}
)

if(YOKE_VKFFT_FOLDER)
  target_include_directories(yoke_linear SYSTEM PRIVATE ${YOKE_VKFFT_FOLDER})
  # VkFFT is one vast header that writes kernel text, which an optimiser takes minutes over for no gain.
  set_source_files_properties(fft_plan.cpp PROPERTIES
    SKIP_UNITY_BUILD_INCLUSION ON SKIP_PRECOMPILE_HEADERS ON COMPILE_OPTIONS "-O0;-U_FORTIFY_SOURCE")
endif()
