# A folder may include only those that come before it here. tools/check_includes.py reads this list.
paddle_module(base LINK fmt::fmt glog::glog PkgConfig::xxhash Threads::Threads ${CMAKE_DL_LIBS})
paddle_module(tensor TESTS_LINK paddle_backend LINK paddle_base)
paddle_module(kernels LINK paddle_tensor)
paddle_module(backend ON_GPUS *
              LINK paddle_kernels hwy::hwy dnnl PkgConfig::openblas OpenMP::OpenMP_CXX)
paddle_module(parameter LINK paddle_backend paddle_proto)
paddle_module(optimizer ON_GPUS * LINK paddle_parameter)
paddle_module(graph LINK paddle_parameter)
paddle_module(ops ON_GPUS * TESTS_LINK paddle_passes LINK paddle_graph)
paddle_module(passes ON_GPUS * LINK paddle_ops)
paddle_module(layers ONE_UNIT TESTS_LINK paddle_passes LINK paddle_ops)
paddle_module(evaluators LINK paddle_layers)
paddle_module(data LINK paddle_backend paddle_proto FastFloat::fast_float PkgConfig::text
              LibArchive::LibArchive)
paddle_module(checkpoint LINK paddle_parameter paddle_data LibArchive::LibArchive)
paddle_module(machine LINK paddle_evaluators paddle_passes)
paddle_module(generation LINK paddle_machine)
paddle_module(distributed LINK paddle_machine paddle_optimizer paddle_data)
paddle_module(trainer ONE_UNIT ON_GPUS Gpu*
              LINK paddle_checkpoint paddle_distributed nlohmann_json::nlohmann_json)
paddle_module(cli ONE_UNIT TESTS_IN trainer/tests LINK paddle_trainer paddle_generation gflags)
paddle_module(api LINK paddle_checkpoint paddle_machine)
paddle_module(capi LINK paddle_api)

# Kernels are built for AVX-512, AVX2, NEON and plain C++. Vec cannot wrap SVE's sizeless vectors.
target_compile_definitions(paddle_backend PUBLIC
  "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_SSE4|HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128)")
if(NOT PADDLE_SANITIZE)
  target_compile_options(paddle_backend PRIVATE $<$<CONFIG:Release>:-O3>)
endif()
# A compiler would fuse multiplications and additions differently in a loop and in its tail. An
# element's bits would then depend on where the threads cut the work.
target_compile_options(paddle_backend PRIVATE -ffp-contract=off)
set_source_files_properties(backend/gpu/Gpus.cpp trainer/Version.cpp PROPERTIES COMPILE_DEFINITIONS
  "PADDLE_WITH_CUDA=$<BOOL:${PADDLE_WITH_CUDA}>;PADDLE_VERSION=\"${PROJECT_VERSION}\"")

add_executable(paddle_trainer_main cli/main.cpp)
set_target_properties(paddle_trainer_main PROPERTIES OUTPUT_NAME paddle_trainer)
target_link_libraries(paddle_trainer_main PRIVATE paddle_cli)
add_dependencies(paddle_trainer_main paddle_bytecode)

# A sanitized library cannot be loaded by an ordinary program.
if(PADDLE_SANITIZE)
  set_target_properties(paddle_api paddle_capi PROPERTIES EXCLUDE_FROM_ALL ON)
else()
  add_subdirectory(api/swig)
  add_subdirectory(capi)
  # What `make` builds.
  add_custom_target(product DEPENDS paddle_trainer_main py_paddle paddle_capi_shared)
endif()

if(PADDLE_WITH_CUDA)
  add_subdirectory(backend/cuda)
  add_dependencies(product paddle_cuda)
endif()

if(MPI_FOUND AND NOT PADDLE_SANITIZE)
  add_subdirectory(distributed/mpi)
  add_dependencies(paddle_trainer_main paddle_mpi)
endif()

if(PADDLE_BUILD_TESTS)
  add_library(paddle_test_gpu MODULE backend/tests/test_gpu/TestGpu.cpp)
  add_executable(with_gpus backend/tests/test_gpu/WithGpus.cpp)
  target_link_libraries(paddle_test_gpu PRIVATE paddle_backend)
  target_link_libraries(with_gpus PRIVATE paddle_backend)

  if(PADDLE_WITH_CUDA)
    add_subdirectory(backend/tests/emulator)
    paddle_test(backend_emulated_refusals EMULATOR CUDNN=refusing NO_COOPERATION=1
                COMMAND $<TARGET_FILE:backend_test> --gtest_brief=1)
  endif()

  # What `make tsan` builds and runs.
  add_custom_target(threaded_tests DEPENDS paddle_trainer_main)
  foreach(folder base tensor backend optimizer data machine distributed trainer)
    add_dependencies(threaded_tests ${folder}_test)
    set_property(TEST ${folder} APPEND PROPERTY LABELS threads)
  endforeach()
endif()
