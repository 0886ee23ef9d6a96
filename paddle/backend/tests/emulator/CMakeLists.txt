# The CUDA back end, with its kernels compiled as C++ and stand-ins for NVIDIA's libraries.
find_package(Boost 1.69 REQUIRED COMPONENTS context)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
paddle_join_cuda_files(kernels ${CMAKE_CURRENT_BINARY_DIR}/Kernels.cpp)
set_source_files_properties(${kernels} PROPERTIES
  INCLUDE_DIRECTORIES ${CMAKE_CURRENT_SOURCE_DIR}/include COMPILE_OPTIONS -Wno-unknown-pragmas)

add_library(paddle_emulator MODULE ${sources} ${kernels})
paddle_join_sources(paddle_emulator ${sources})
target_compile_options(paddle_emulator PRIVATE -O1)
target_link_libraries(paddle_emulator PRIVATE paddle_cuda_host Boost::context PkgConfig::openblas)
target_link_options(paddle_emulator PRIVATE LINKER:--no-undefined,-Bsymbolic)

# The back end loads cuDNN and NCCL by name, and finds these links first.
set_target_properties(paddle_emulator PROPERTIES BUILD_RPATH $ORIGIN/emulated)
file(MAKE_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/emulated)
foreach(library libcudnn.so.8 libcudnn.so.9 libnccl.so.2)
  file(CREATE_LINK ../libpaddle_emulator.so ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/emulated/${library} SYMBOLIC)
endforeach()
