# Sets PADDLE_WITH_CUDA if it is wanted and a toolkit of release 12 or later is found.
option(PADDLE_CUDA "Build the CUDA back end, if the toolkit is found" ON)
# Each gets machine code: T4, A100, L4 and H100. So do the other GPUs of their generations. For a
# later one the driver compiles the PTX of the first.
set(PADDLE_CUDA_ARCHITECTURES "75;80;89;90" CACHE STRING "Compute capabilities, the lowest first")

set(PADDLE_WITH_CUDA OFF)
if(PADDLE_CUDA AND NOT PADDLE_SANITIZE)
  find_package(CUDAToolkit 12 QUIET)
  if(CUDAToolkit_FOUND AND CUDAToolkit_NVCC_EXECUTABLE)
    set(CMAKE_CUDA_COMPILER ${CUDAToolkit_NVCC_EXECUTABLE})
    set(CMAKE_CUDA_ARCHITECTURES OFF)
    set(CMAKE_CUDA_COMPILER_LAUNCHER ${CMAKE_CXX_COMPILER_LAUNCHER})
    enable_language(CUDA)
    if(CMAKE_VERSION VERSION_LESS 3.25.2)  # Debian 12's does not know the flag yet.
      set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
    endif()
    set(PADDLE_WITH_CUDA ON)

    # One PTX serves them all, so the sources are compiled once. CMake's suffixes are ignored.
    string(REGEX MATCHALL "[0-9]+" capabilities "${PADDLE_CUDA_ARCHITECTURES}")
    list(GET capabilities 0 lowest)
    list(JOIN capabilities ",sm_" real)
    set(PADDLE_CUDA_CODE --gpu-architecture=compute_${lowest} --gpu-code=compute_${lowest},sm_${real})
  endif()
endif()

# paddle_join_cuda_files(<variable> <file>)
#
# Writes a file that includes all .cu files, and puts its name in the variable.
function(paddle_join_cuda_files variable joined)
  file(GLOB files CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/paddle/backend/cuda/*.cu)
  list(TRANSFORM files REPLACE ".+" "#include \"\\0\"\n")
  string(JOIN "" includes ${files})
  file(CONFIGURE OUTPUT ${joined} CONTENT "${includes}")
  set(${variable} ${joined} PARENT_SCOPE)
endfunction()
