cmake_minimum_required(VERSION 3.25)
project(paddle VERSION 0.13.0 LANGUAGES CXX)

option(PADDLE_BUILD_TESTS "Build the tests" ON)
option(PADDLE_UNITY "Compile each folder as one file: quick from scratch, slower after an edit" ON)
option(PADDLE_FUZZ "Build the libFuzzer programs; needs clang" OFF)
set(PADDLE_SANITIZE "" CACHE STRING "Sanitizers to build with: thread, or address,undefined")

include(cmake/Compiler.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Cuda.cmake)
include(cmake/Targets.cmake)

set(PADDLE_PYTHON_ROOT ${PROJECT_BINARY_DIR}/python)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
# Programs find the GPU back ends in ../lib, and in a bundle their other libraries too. Unlike a
# RUNPATH, an RPATH also serves the libraries' own needs.
set(CMAKE_BUILD_RPATH $ORIGIN/../lib)
set(CMAKE_INSTALL_RPATH ${CMAKE_BUILD_RPATH})
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)
add_link_options(LINKER:--disable-new-dtags)
enable_testing()

add_subdirectory(proto)
add_subdirectory(python)
add_subdirectory(paddle)
if(NOT PADDLE_SANITIZE)
  include(cmake/Install.cmake)
endif()
if(PADDLE_BUILD_TESTS)
  add_subdirectory(tests)
  add_subdirectory(tests/fuzz)
endif()
