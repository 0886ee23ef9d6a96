cmake_minimum_required(VERSION 3.25)
project(paddle VERSION 0.12.0 LANGUAGES CXX)

option(PADDLE_BUILD_TESTS "Build the tests" ON)
set(PADDLE_SANITIZE "" CACHE STRING "Sanitizers to build with: thread, or address,undefined")

include(cmake/Compiler.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Targets.cmake)

set(PADDLE_PYTHON_ROOT ${PROJECT_BINARY_DIR}/python)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
enable_testing()

add_subdirectory(proto)
add_subdirectory(python)
add_subdirectory(paddle)
if(PADDLE_BUILD_TESTS)
  add_subdirectory(tests)
endif()
