# Sets PADDLE_WITH_CUDA if it is wanted and a toolkit of release 12 or later is found.
option(PADDLE_CUDA "Build the CUDA back end, if the toolkit is found" ON)
# The driver compiles the first of these for any GPU from Turing on that is not listed.
set(PADDLE_CUDA_ARCHITECTURES "75-virtual;90-real" CACHE STRING "GPUs to build for")

set(PADDLE_WITH_CUDA OFF)
if(PADDLE_CUDA AND NOT PADDLE_SANITIZE)
  find_package(CUDAToolkit 12 QUIET)
  if(CUDAToolkit_FOUND AND CUDAToolkit_NVCC_EXECUTABLE)
    set(CMAKE_CUDA_COMPILER ${CUDAToolkit_NVCC_EXECUTABLE})
    set(CMAKE_CUDA_ARCHITECTURES ${PADDLE_CUDA_ARCHITECTURES})
    set(CMAKE_CUDA_COMPILER_LAUNCHER ${CMAKE_CXX_COMPILER_LAUNCHER})
    enable_language(CUDA)
    if(CMAKE_VERSION VERSION_LESS 3.25.2)  # Debian 12's does not know the flag yet.
      set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
    endif()
    set(PADDLE_WITH_CUDA ON)
  endif()
endif()
