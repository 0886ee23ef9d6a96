# A folder may include only those that come before it here. tools/check_includes.py reads this list.
paddle_module(utils LINK fmt::fmt glog::glog PkgConfig::xxhash Threads::Threads ${CMAKE_DL_LIBS})
paddle_module(math ON_GPUS * LINK paddle_utils hwy::hwy dnnl PkgConfig::openblas OpenMP::OpenMP_CXX)
paddle_module(parameter LINK paddle_math paddle_proto)
paddle_module(optimizer ON_GPUS * LINK paddle_parameter)
paddle_module(graph ON_GPUS * LINK paddle_parameter)
paddle_module(layers LINK paddle_graph)
paddle_module(evaluators LINK paddle_layers)
paddle_module(machine LINK paddle_evaluators)
paddle_module(data LINK paddle_math paddle_proto FastFloat::fast_float PkgConfig::text
              LibArchive::LibArchive)
paddle_module(checkpoint LINK paddle_parameter paddle_data LibArchive::LibArchive)
paddle_module(cluster LINK paddle_machine paddle_optimizer paddle_data)
paddle_module(trainer ON_GPUS Gpu* LINK paddle_checkpoint paddle_cluster paddle_machine
              paddle_optimizer paddle_data gflags nlohmann_json::nlohmann_json)
paddle_module(api LINK paddle_checkpoint paddle_machine paddle_data)
paddle_module(capi LINK paddle_api)

# Kernels are built for AVX-512, AVX2, NEON and plain C++. Vec cannot wrap SVE's sizeless vectors.
target_compile_definitions(paddle_math PUBLIC
  "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_SSE4|HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128)")
if(NOT PADDLE_SANITIZE)
  target_compile_options(paddle_math PRIVATE $<$<CONFIG:Release>:-O3> -ffp-contract=fast)
endif()
set_source_files_properties(math/gpu/Gpus.cpp trainer/Version.cpp PROPERTIES COMPILE_DEFINITIONS
  "PADDLE_WITH_CUDA=$<BOOL:${PADDLE_WITH_CUDA}>;PADDLE_VERSION=\"${PROJECT_VERSION}\"")

add_executable(paddle_trainer_main trainer/main.cpp)
set_target_properties(paddle_trainer_main PROPERTIES OUTPUT_NAME paddle_trainer)
target_link_libraries(paddle_trainer_main PRIVATE paddle_trainer)
add_dependencies(paddle_trainer_main paddle_bytecode)

# A sanitized library cannot be loaded by an ordinary program.
if(PADDLE_SANITIZE)
  set_target_properties(paddle_api paddle_capi PROPERTIES EXCLUDE_FROM_ALL ON)
else()
  add_subdirectory(api/swig)
  add_subdirectory(capi)
endif()

if(PADDLE_WITH_CUDA)
  add_subdirectory(math/cuda)
  add_dependencies(paddle_trainer_main paddle_cuda)
endif()

if(MPI_FOUND)
  add_subdirectory(cluster/mpi)
  add_dependencies(paddle_trainer_main paddle_mpi)
endif()

if(PADDLE_BUILD_TESTS)
  add_library(paddle_test_gpu MODULE math/tests/backend/TestGpu.cpp)
  add_executable(with_gpus math/tests/backend/WithGpus.cpp)
  target_link_libraries(paddle_test_gpu PRIVATE paddle_math)
  target_link_libraries(with_gpus PRIVATE paddle_math)
endif()
