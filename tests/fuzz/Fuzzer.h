#pragma once

#include <glog/logging.h>
#include <google/protobuf/stubs/logging.h>
#include <google/protobuf/text_format.h>
#include <sys/mman.h>

#include "paddle/base/Error.h"
#include "paddle/base/Files.h"

namespace paddle {

/// Each target defines this. It may throw Error; any other failure is a bug.
void readFuzzed(const Path& path);

template <class Work>
void ignoringErrors(const Work& work) {
  try {
    work();
  } catch (const Error&) {
  }
}

template <class Message>
Message fromText(const std::string& text) {
  Message message;
  google::protobuf::TextFormat::Parser parser;
  parser.AllowPartialMessage(true);
  CHECK(parser.ParseFromString(text, &message));
  return message;
}

/// The path of a new file that lives in memory.
inline Path memoryFile() { return fmt::format("/proc/self/fd/{}", memfd_create("fuzzed", 0)); }

}  // namespace paddle

extern "C" int LLVMFuzzerTestOneInput(const char* bytes, size_t size) {
  static const paddle::Path path = paddle::memoryFile();
  const google::protobuf::LogSilencer silencer;
  FLAGS_minloglevel = google::GLOG_FATAL;
  paddle::writeFile(path, {bytes, size});
  paddle::ignoringErrors([] { paddle::readFuzzed(path); });
  return 0;
}
