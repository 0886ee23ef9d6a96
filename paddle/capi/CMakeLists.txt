# The C library, and the CMake package with which other projects find it.
include(CMakePackageConfigHelpers)

configure_file(capi.h ${PROJECT_BINARY_DIR}/include/paddle/capi.h COPYONLY)
add_library(paddle_capi_shared SHARED)
target_link_libraries(paddle_capi_shared PRIVATE paddle_capi)
target_link_options(paddle_capi_shared PRIVATE LINKER:--no-undefined)
target_include_directories(paddle_capi_shared INTERFACE
  $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/include> $<INSTALL_INTERFACE:include>)
paddle_export_only(paddle_capi_shared paddle_*)
set_target_properties(paddle_capi_shared PROPERTIES EXPORT_NAME capi)

set(package ${PROJECT_BINARY_DIR}/lib/cmake/paddle)
export(TARGETS paddle_capi_shared NAMESPACE paddle:: FILE ${package}/paddleConfig.cmake)
write_basic_package_version_file(${package}/paddleConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
