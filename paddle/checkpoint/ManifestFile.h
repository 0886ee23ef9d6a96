#pragma once

#include "paddle/base/Files.h"
#include "paddle/proto/Manifest.pb.h"

// A checkpoint's manifest, in protobuf's text format. See doc/reference/file-formats.md.

namespace paddle {

/// Leaves out what the checkpoint holds as other files.
std::string serializeManifest(Manifest manifest);

/// Refuses a damaged text, and one of a later version. `path` is for messages.
Manifest parseManifest(const std::string& text, const Path& path);

}  // namespace paddle
