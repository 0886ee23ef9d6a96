find_package(Threads REQUIRED)
find_package(Protobuf REQUIRED)
find_package(gflags REQUIRED)
find_package(glog REQUIRED)
find_package(fmt REQUIRED)
find_package(hwy REQUIRED)
find_package(LibArchive REQUIRED)
find_package(OpenMP REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(SWIG 4.1 REQUIRED COMPONENTS python)

find_package(PkgConfig REQUIRED)
pkg_check_modules(openblas REQUIRED IMPORTED_TARGET openblas)

# For CSV and LIBSVM files. libcsv comes with no package file.
find_package(FastFloat REQUIRED)
pkg_check_modules(text REQUIRED IMPORTED_TARGET zlib libutf8proc libxxhash)
find_library(CSV_LIBRARY csv REQUIRED)

# oneDNN's own package file demands the OpenCL SDK on Debian, which we do not use.
find_path(DNNL_INCLUDE_DIR dnnl.h REQUIRED)
find_library(DNNL_LIBRARY dnnl REQUIRED)
add_library(dnnl UNKNOWN IMPORTED)
set_target_properties(dnnl PROPERTIES IMPORTED_LOCATION ${DNNL_LIBRARY}
                                      INTERFACE_INCLUDE_DIRECTORIES ${DNNL_INCLUDE_DIR})

# Optional. Only its C interface is used.
set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI QUIET COMPONENTS CXX)

if(PADDLE_BUILD_TESTS)
  find_package(GTest REQUIRED)
endif()
