# The CUDA back end: a library that the trainer loads if the machine has a driver. The emulator
# shares its host code.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(paddle_cuda_host OBJECT ${sources})
paddle_join_sources(paddle_cuda_host ${sources})
target_include_directories(paddle_cuda_host PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(paddle_cuda_host PUBLIC CUDA::toolkit fmt::fmt)

paddle_join_cuda_files(kernels ${CMAKE_CURRENT_BINARY_DIR}/Kernels.cu)
add_library(paddle_cuda MODULE ${kernels})
target_link_libraries(paddle_cuda PRIVATE paddle_cuda_host CUDA::cudart_static CUDA::cublas CUDA::cublasLt)
target_link_options(paddle_cuda PRIVATE LINKER:--no-undefined)
# Without contraction, a kernel rounds alike by itself and inside the persistent kernel.
target_compile_options(paddle_cuda PRIVATE
  $<$<COMPILE_LANGUAGE:CUDA>:--extended-lambda --expt-relaxed-constexpr --ftz=true --fmad=false
                             --Werror=all-warnings ${PADDLE_CUDA_CODE}>)
