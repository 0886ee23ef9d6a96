# paddle_module(<folder> [LINK libraries...])
#
# Makes the sources under paddle/<folder> the library paddle_<folder>, and those in its tests/ the
# program <folder>_test. Every object is linked, since layers and evaluators register themselves
# and nothing else refers to them.
function(paddle_module folder)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" LINK)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  file(GLOB tests CONFIGURE_DEPENDS ${folder}/tests/*.cpp)
  list(REMOVE_ITEM sources ${tests} ${CMAKE_CURRENT_SOURCE_DIR}/${folder}/main.cpp)

  add_library(paddle_${folder} OBJECT ${sources})
  target_include_directories(paddle_${folder} PUBLIC ${PROJECT_SOURCE_DIR})
  target_link_libraries(paddle_${folder} PUBLIC ${arg_LINK})
  target_sources(paddle_${folder} INTERFACE $<TARGET_OBJECTS:paddle_${folder}>)

  if(PADDLE_BUILD_TESTS AND tests)
    add_executable(${folder}_test ${tests})
    target_compile_options(${folder}_test PRIVATE -O0)
    target_link_libraries(${folder}_test PRIVATE paddle_${folder} GTest::gmock GTest::gtest_main)
    add_test(NAME ${folder} COMMAND ${folder}_test --gtest_brief=1
             WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/${folder}/tests)
    set_tests_properties(${folder} PROPERTIES
      LABELS "cpu;unit"
      ENVIRONMENT "GLOG_minloglevel=1;PADDLE_PYTHON=${Python_EXECUTABLE};PYTHONPATH=${PADDLE_PYTHON_ROOT}")
  endif()
endfunction()
