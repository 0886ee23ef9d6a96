# Most of a file's compile time goes into parsing the same library headers as every other file's.

set(common_headers <algorithm> <cmath> <filesystem> <functional> <map> <memory> <numeric> <optional>
    <set> <span> <string> <variant> <vector> <fmt/format.h> <fmt/ranges.h> <glog/logging.h>)
set(library_headers ${common_headers} <google/protobuf/generated_message_reflection.h>
    <google/protobuf/message.h>)
set(test_headers ${common_headers} <gmock/gmock.h>)

# paddle_share_parsing(<target> library|test <sources>...)
#
# Precompiles those headers, or under PADDLE_UNITY joins the sources of each folder.
function(paddle_share_parsing target kind)
  if(PADDLE_UNITY)
    set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
    foreach(source ${ARGN})
      cmake_path(GET source PARENT_PATH folder)
      cmake_path(GET folder FILENAME folder)
      if(NOT folder STREQUAL cpu)  # Highway includes these again for each instruction set.
        set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${folder})
      endif()
    endforeach()
  elseif(NOT target MATCHES "^paddle_(utils|math)$")  # They have other flags.
    get_property(owner GLOBAL PROPERTY ${kind}_headers_owner)
    if(owner)
      target_precompile_headers(${target} REUSE_FROM ${owner})
    else()
      target_precompile_headers(${target} PRIVATE ${${kind}_headers})
      set_property(GLOBAL PROPERTY ${kind}_headers_owner ${target})
    endif()
    target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-fpch-preprocess>)
  endif()
endfunction()
