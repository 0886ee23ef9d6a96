#pragma once

#include "paddle/base/Files.h"
#include "paddle/proto/Manifest.pb.h"

// A checkpoint's manifest, in protobuf's text format. See doc/reference/file-formats.md.

namespace paddle {

/// Omits what the checkpoint stores in other files.
std::string serializeManifest(Manifest manifest);

/// Fails on a damaged text or a later version. `path` is for messages.
Manifest parseManifest(const std::string& text, const Path& path);

}  // namespace paddle
