# paddle_test(<name> [LABELS labels...] [GPUS n | TEST_GPU | EMULATOR settings...] [FOLDER folder]
#             COMMAND command...)
#
# With GPUS the test runs on so many real GPUs, and is skipped without them. With TEST_GPU it runs
# on the test device. With EMULATOR it runs on the CUDA emulator, if there is a toolkit to build
# that with. Otherwise it sees no GPU.
function(paddle_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "TEST_GPU" "GPUS;FOLDER" "EMULATOR;LABELS;COMMAND")
  if(arg_EMULATOR AND NOT PADDLE_WITH_CUDA)
    return()
  endif()
  set(environment PADDLE=${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/paddle PADDLE_PYTHON=${Python_EXECUTABLE}
                  PYTHONPATH=${PADDLE_PYTHON_ROOT})
  if(PADDLE_SANITIZE STREQUAL thread)
    list(APPEND environment TSAN_OPTIONS=suppressions=${PROJECT_SOURCE_DIR}/tests/tsan_suppressions.txt)
  endif()
  set(hardware cpu)
  if(arg_GPUS)
    list(PREPEND arg_COMMAND $<TARGET_FILE:with_gpus> ${arg_GPUS})
    list(APPEND environment PADDLE_TEST_ON_GPU=1)
    set(hardware gpu)
    if(arg_GPUS GREATER 1)
      set(hardware multi-gpu)
    endif()
  elseif(arg_TEST_GPU)
    list(APPEND environment PADDLE_TEST_ON_GPU=1 PADDLE_GPU_BACKEND=libpaddle_test_gpu.so)
  elseif(arg_EMULATOR)
    list(TRANSFORM arg_EMULATOR PREPEND PADDLE_EMULATOR_)
    list(APPEND environment PADDLE_TEST_ON_GPU=1 PADDLE_GPU_BACKEND=libpaddle_emulator.so
                            OPENBLAS_NUM_THREADS=1 ${arg_EMULATOR})
    list(APPEND arg_LABELS emulator)
  else()
    list(APPEND environment CUDA_VISIBLE_DEVICES=-1)
  endif()
  if(NOT arg_FOLDER)
    set(arg_FOLDER ${PROJECT_SOURCE_DIR})
  endif()

  add_test(NAME ${name} COMMAND ${arg_COMMAND} WORKING_DIRECTORY ${arg_FOLDER})
  set_tests_properties(${name} PROPERTIES
    LABELS "${hardware};${arg_LABELS}" ENVIRONMENT "${environment}" SKIP_RETURN_CODE 77)
endfunction()

# paddle_join_sources(<target> [ONE_UNIT] <sources>...)
#
# A unity build. Most of a file's compile time goes into library headers and their templates, so each
# folder is compiled as one file, or with ONE_UNIT the whole target is.
function(paddle_join_sources target)
  cmake_parse_arguments(PARSE_ARGV 1 arg ONE_UNIT "" "")
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${PADDLE_UNITY} UNITY_BUILD_MODE GROUP)
  # It includes by absolute paths, which in __FILE__ would keep two checkouts from sharing ccache.
  target_compile_options(${target} PRIVATE -fmacro-prefix-map=${PROJECT_SOURCE_DIR}/=)
  foreach(source ${arg_UNPARSED_ARGUMENTS})
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(GET folder FILENAME folder)
    if(arg_ONE_UNIT)
      set_source_files_properties(${source} PROPERTIES UNITY_GROUP all)
    elseif(NOT folder STREQUAL cpu)  # Highway includes these again for each instruction set.
      set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${folder})
    endif()
  endforeach()
endfunction()

# paddle_module(<folder> [ONE_UNIT] [ON_GPUS filter] [TESTS_IN folder]
#               [TESTS_LINK libraries...] [LINK libraries...])
#
# Makes the sources under paddle/<folder> the library paddle_<folder>, and those in its tests/ the
# program <folder>_test. Every object is linked, since layers and evaluators register themselves
# and nothing else refers to them. The tests that match the filter also run on GPUs. They run in
# their own folder, unless TESTS_IN names another.
function(paddle_module folder)
  cmake_parse_arguments(PARSE_ARGV 1 arg ONE_UNIT "ON_GPUS;TESTS_IN" "LINK;TESTS_LINK")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} ${folder}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "/tests/|/cuda/|/mpi/|/swig/|/main.cpp")
  add_library(paddle_${folder} OBJECT ${sources})
  target_include_directories(paddle_${folder} PUBLIC ${PROJECT_SOURCE_DIR})
  target_link_libraries(paddle_${folder} PUBLIC ${arg_LINK})
  target_sources(paddle_${folder} INTERFACE $<TARGET_OBJECTS:paddle_${folder}>)
  if(arg_ONE_UNIT)
    list(PREPEND sources ONE_UNIT)
  endif()
  paddle_join_sources(paddle_${folder} ${sources})

  file(GLOB tests CONFIGURE_DEPENDS ${folder}/tests/*.cpp)
  if(NOT PADDLE_BUILD_TESTS OR NOT tests)
    return()
  endif()
  add_executable(${folder}_test ${tests})
  target_compile_options(${folder}_test PRIVATE -O0)
  target_link_libraries(${folder}_test
                        PRIVATE paddle_${folder} ${arg_TESTS_LINK} GTest::gmock GTest::gtest_main)
  paddle_join_sources(${folder}_test ${tests})
  if(NOT arg_TESTS_IN)
    set(arg_TESTS_IN ${folder}/tests)
  endif()
  set(run FOLDER ${CMAKE_CURRENT_SOURCE_DIR}/${arg_TESTS_IN}
          COMMAND $<TARGET_FILE:${folder}_test> --gtest_brief=1)
  paddle_test(${folder} LABELS unit ${run})
  if(arg_ON_GPUS)
    add_dependencies(${folder}_test paddle_test_gpu with_gpus)
    list(APPEND run --gtest_filter=${arg_ON_GPUS})
    paddle_test(${folder}_on_test_gpu TEST_GPU ${run})
    paddle_test(${folder}_on_gpu GPUS 1 ${run})
    paddle_test(${folder}_emulated_forward EMULATOR ORDER=forward CUDNN=present ${run})
    paddle_test(${folder}_emulated_backward EMULATOR ORDER=backward CUDNN=missing ${run})
  endif()
endfunction()

# paddle_export_only(<target> <pattern>)
#
# Hides every other symbol of a shared library, so that it cannot clash with the program's own.
function(paddle_export_only target pattern)
  set(script ${CMAKE_CURRENT_BINARY_DIR}/${target}.exports)
  file(CONFIGURE OUTPUT ${script} CONTENT "{ global: ${pattern}; local: *; };\n")
  target_link_options(${target} PRIVATE LINKER:--version-script=${script})
endfunction()
