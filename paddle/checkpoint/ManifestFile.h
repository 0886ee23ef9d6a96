#pragma once

#include <map>

#include "paddle/base/Files.h"
#include "paddle/proto/Manifest.pb.h"

// A checkpoint's manifest, in protobuf's text format. See doc/reference/file-formats.md.

namespace paddle {

/// The files of the model's pretrained models, by their names in a checkpoint.
std::map<std::string, PretrainedModel::File*> pretrainedFiles(ModelConfig& model);

/// Omits what the checkpoint stores in other files.
std::string serializeManifest(Manifest manifest);

/// Fails on a damaged text or a later version. `path` is for messages.
Manifest parseManifest(const std::string& text, const Path& path);

}  // namespace paddle
