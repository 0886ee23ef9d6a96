# The CUDA back end: a library that the trainer loads if the machine has a driver.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
file(GLOB kernels CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} *.cu)
if(PADDLE_UNITY)  # CMake joins CUDA files itself only from 3.31 on.
  list(TRANSFORM kernels REPLACE ".+" "#include \"\\0\"\n")
  string(JOIN "" includes ${kernels})
  set(kernels ${CMAKE_CURRENT_BINARY_DIR}/Kernels.cu)
  file(CONFIGURE OUTPUT ${kernels} CONTENT "${includes}")
else()
  list(TRANSFORM kernels PREPEND ${PROJECT_SOURCE_DIR}/)
endif()
add_library(paddle_cuda MODULE ${kernels} ${sources})
target_include_directories(paddle_cuda PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(paddle_cuda PRIVATE CUDA::cudart_static CUDA::cublas fmt::fmt)
target_link_options(paddle_cuda PRIVATE LINKER:--no-undefined)
target_compile_options(paddle_cuda PRIVATE
  $<$<COMPILE_LANGUAGE:CUDA>:--extended-lambda --expt-relaxed-constexpr --ftz=true
                             --Werror=all-warnings>)

