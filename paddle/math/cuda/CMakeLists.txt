# The CUDA back end: a library that the trainer loads if the machine has a driver.
file(GLOB sources CONFIGURE_DEPENDS *.cpp *.cu)
add_library(paddle_cuda MODULE ${sources})
target_include_directories(paddle_cuda PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(paddle_cuda PRIVATE CUDA::cudart_static CUDA::cublas fmt::fmt)
target_link_options(paddle_cuda PRIVATE LINKER:--no-undefined)
target_compile_options(paddle_cuda PRIVATE
  $<$<COMPILE_LANGUAGE:CUDA>:--extended-lambda --expt-relaxed-constexpr --ftz=true
                             --Werror=all-warnings>)

