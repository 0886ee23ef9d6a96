find_package(Threads REQUIRED)
find_package(Protobuf)
find_package(gflags QUIET)
find_package(glog QUIET)
find_package(fmt QUIET)
find_package(hwy QUIET)
find_package(LibArchive)
find_package(OpenMP)
find_package(nlohmann_json QUIET)
find_package(Python 3.11 COMPONENTS Interpreter Development.Module)
find_package(SWIG 4.1 COMPONENTS python)

find_package(PkgConfig)
pkg_check_modules(openblas IMPORTED_TARGET openblas)
pkg_check_modules(xxhash IMPORTED_TARGET libxxhash)

# For CSV and LIBSVM files.
find_package(FastFloat QUIET)
pkg_check_modules(text IMPORTED_TARGET zlib libutf8proc)

# oneDNN's own package file demands the OpenCL SDK on Debian, which we do not use.
find_path(DNNL_INCLUDE_DIR dnnl.h)
find_library(DNNL_LIBRARY dnnl)
add_library(dnnl UNKNOWN IMPORTED)
set_target_properties(dnnl PROPERTIES IMPORTED_LOCATION ${DNNL_LIBRARY}
                                      INTERFACE_INCLUDE_DIRECTORIES ${DNNL_INCLUDE_DIR})

# Optional. Only its C interface is used.
set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI QUIET COMPONENTS CXX)

# Each Debian package, with the variable that says whether it was found.
set(needs
  libprotobuf-dev:Protobuf_FOUND
  protobuf-compiler:Protobuf_PROTOC_EXECUTABLE
  libgflags-dev:gflags_FOUND
  libgoogle-glog-dev:glog_FOUND
  libfmt-dev:fmt_FOUND
  libhwy-dev:hwy_FOUND
  libarchive-dev:LibArchive_FOUND
  libomp-dev:OpenMP_FOUND
  nlohmann-json3-dev:nlohmann_json_FOUND
  python3-dev:Python_FOUND
  swig:SWIG_FOUND
  pkg-config:PKG_CONFIG_FOUND
  libopenblas-dev:openblas_FOUND
  libfast-float-dev:FastFloat_FOUND
  zlib1g-dev:text_FOUND
  libutf8proc-dev:text_FOUND
  libxxhash-dev:xxhash_FOUND
  libdnnl-dev:DNNL_LIBRARY)

if(PADDLE_BUILD_TESTS)
  find_package(GTest)
  list(APPEND needs libgmock-dev:GTest_FOUND)
endif()

set(missing "")
foreach(need ${needs})
  string(REGEX MATCH "(.*):(.*)" need ${need})
  if(NOT ${CMAKE_MATCH_2})
    string(APPEND missing " ${CMAKE_MATCH_1}")
  endif()
endforeach()
if(missing)
  message(FATAL_ERROR "Some system packages are missing. On Debian or Ubuntu:\n"
                      "  apt install${missing}")
endif()
