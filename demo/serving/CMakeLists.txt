cmake_minimum_required(VERSION 3.16)
project(serving LANGUAGES C)

find_package(paddle REQUIRED)
add_executable(predict predict.c)
target_link_libraries(predict PRIVATE paddle::capi)
