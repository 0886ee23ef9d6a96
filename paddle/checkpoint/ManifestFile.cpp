#include "paddle/checkpoint/ManifestFile.h"

#include <google/protobuf/text_format.h>

#include <algorithm>

#include "paddle/tensor/TensorType.h"

namespace paddle {
namespace {

constexpr uint32_t kManifestVersion = 1;
constexpr int kMaxMessageDepth = 32;

bool isKnownType(const InputType& type) {
  return type.kind() >= 0 && type.kind() <= static_cast<int>(TensorKind::kId) &&
         type.level() >= 0 && type.level() <= static_cast<int>(SequenceLevel::kNested);
}

bool staysInside(const PythonFile& file) {
  const Path copy(file.copy());
  return copy.is_relative() && std::ranges::count(copy, "..") == 0;
}

}  // namespace

std::string serializeManifest(Manifest manifest) {
  manifest.set_version(kManifestVersion);
  manifest.mutable_config()->clear_table_schema();
  manifest.mutable_config()->clear_imported_files();
  for (PythonFile& file : *manifest.mutable_python_files()) {
    file.set_checksum(checksumOf(file.text()));
    file.clear_text();
  }
  std::string text;
  google::protobuf::TextFormat::PrintToString(manifest, &text);
  return text;
}

Manifest parseManifest(const std::string& text, const Path& path) {
  google::protobuf::TextFormat::Parser parser;
  parser.SetRecursionLimit(kMaxMessageDepth);
  Manifest manifest;
  const bool parses = parser.ParseFromString(text, &manifest);
  // The version comes first, so it is read even if a later one has fields that are unknown here.
  if (manifest.version() > kManifestVersion) {
    fail("{} has format version {}, and this release reads up to version {}", path.string(),
         manifest.version(), kManifestVersion);
  }
  if (!parses || !manifest.has_version() || !manifest.has_config() ||
      !std::ranges::all_of(manifest.inputs(), isKnownType) ||
      !std::ranges::all_of(manifest.python_files(), staysInside))
    fail("{} is damaged", path.string());
  return manifest;
}

}  // namespace paddle
