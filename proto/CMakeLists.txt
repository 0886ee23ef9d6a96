# protoc sees this folder as paddle/proto, which is where C++ and Python import the messages from.
file(GLOB protos CONFIGURE_DEPENDS *.proto)
set(cpp_root ${PROJECT_BINARY_DIR}/generated)

foreach(proto ${protos})
  cmake_path(GET proto STEM name)
  set(cpp ${cpp_root}/paddle/proto/${name}.pb)
  set(python ${PADDLE_PYTHON_ROOT}/paddle/proto/${name}_pb2)
  add_custom_command(
    OUTPUT ${cpp}.cc ${cpp}.h ${python}.py
    COMMAND ${CMAKE_COMMAND} -E make_directory ${cpp_root} ${PADDLE_PYTHON_ROOT}
    COMMAND protobuf::protoc -Ipaddle/proto=${CMAKE_CURRENT_SOURCE_DIR} --cpp_out=${cpp_root}
            --python_out=${PADDLE_PYTHON_ROOT} paddle/proto/${name}.proto
    DEPENDS ${protos}
    VERBATIM)
  list(APPEND sources ${cpp}.cc)
endforeach()

add_custom_target(paddle_generated DEPENDS ${sources})
add_library(paddle_proto STATIC ${sources})
add_dependencies(paddle_proto paddle_generated)
target_compile_options(paddle_proto PRIVATE -O1 -w)
if(PADDLE_SANITIZE)  # Checking generated code would only slow the build.
  target_compile_options(paddle_proto PRIVATE -O0 -g0 -fno-sanitize=all)
endif()
target_include_directories(paddle_proto SYSTEM PUBLIC ${cpp_root})
target_link_libraries(paddle_proto PUBLIC protobuf::libprotobuf)
