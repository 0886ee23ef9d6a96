# py_paddle._native, the compiled part of python/py_paddle.
set(wrapper ${CMAKE_CURRENT_BINARY_DIR}/native_wrap.cpp)
add_custom_command(
  OUTPUT ${wrapper}
  COMMAND ${SWIG_EXECUTABLE} -c++ -python -builtin -Werror -o ${wrapper}
          ${CMAKE_CURRENT_SOURCE_DIR}/native.i
  DEPENDS native.i
  VERBATIM)
set_source_files_properties(${wrapper} PROPERTIES COMPILE_OPTIONS "-O0;-w" SKIP_UNITY_BUILD_INCLUSION ON)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
Python_add_library(py_paddle MODULE WITH_SOABI ${sources} ${wrapper})
paddle_join_sources(py_paddle ${sources})
target_link_libraries(py_paddle PRIVATE paddle_api paddle_cli)
paddle_export_only(py_paddle PyInit__native)
set_target_properties(py_paddle PROPERTIES
  OUTPUT_NAME _native
  LIBRARY_OUTPUT_DIRECTORY ${PADDLE_PYTHON_ROOT}/py_paddle
  BUILD_RPATH $ORIGIN/../../lib)
