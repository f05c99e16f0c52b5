yoke_benchmark(shapes cuda_peers.cpp main.cpp products.cpp sparse.cpp transforms.cpp views.cpp)
configure_file(peers.py ${PROJECT_BINARY_DIR}/bin/peers.py COPYONLY)

find_package(CUDAToolkit 12.4 QUIET)
if(TARGET CUDA::cublas AND TARGET CUDA::cufft AND TARGET CUDA::cusparse)
  target_link_libraries(shapes_bench PRIVATE CUDA::cublas CUDA::cufft CUDA::cusparse CUDA::cudart)
  target_compile_definitions(shapes_bench PRIVATE YOKE_HAS_CUDA=1)
endif()
