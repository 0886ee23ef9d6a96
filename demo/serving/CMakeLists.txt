cmake_minimum_required(VERSION 3.16)
project(serving LANGUAGES C)

find_package(paddle REQUIRED)
foreach(program predict predict_csv)
  add_executable(${program} ${program}.c)
  target_link_libraries(${program} PRIVATE paddle::capi)
endforeach()
