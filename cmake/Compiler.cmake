set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
# Only the kernels gain from -O3, and they ask for it. Nothing uses -march=native or -ffast-math.
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")

# Kernels take their arguments as designated initializers, and leave out what they do not need.
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wno-missing-field-initializers>"
                    $<$<COMPILE_LANGUAGE:CXX>:-fno-semantic-interposition>)

if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  # GCC is a tenth faster if it collects no garbage below 1 GB.
  add_compile_options($<$<COMPILE_LANGUAGE:CXX>:--param=ggc-min-heapsize=1000000>)
endif()

if(PADDLE_SANITIZE)
  add_compile_options(-fsanitize=${PADDLE_SANITIZE} -fno-sanitize-recover=all -g1)
  set(CMAKE_CXX_FLAGS_RELEASE "-O0")  # Builds faster, and the tests are tiny.
  add_link_options(-fsanitize=${PADDLE_SANITIZE})
  if(PADDLE_SANITIZE STREQUAL thread)
    add_compile_definitions(PADDLE_TSAN)
  endif()
endif()

if(PADDLE_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link)
endif()

find_program(CCACHE ccache)
if(CCACHE)
  # Relative paths let two checkouts share the cache.
  set(CMAKE_CXX_COMPILER_LAUNCHER
      env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR} CCACHE_NOHASHDIR=1 ${CCACHE})
endif()
