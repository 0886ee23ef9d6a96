#include "paddle/checkpoint/ManifestFile.h"

#include <google/protobuf/text_format.h>

#include <algorithm>

#include "paddle/checkpoint/CheckpointFolders.h"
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

bool hasPlainNames(const PretrainedModel& model) {
  return std::ranges::none_of(model.files(), [](const PretrainedModel::File& file) {
    return file.name().empty() || file.name().starts_with('.') ||
           file.name().find('/') != std::string::npos;
  });
}

}  // namespace

std::map<std::string, PretrainedModel::File*> pretrainedFiles(ModelConfig& model) {
  std::map<std::string, PretrainedModel::File*> files;
  for (int i = 0; i < model.pretrained_size(); ++i) {
    if (!hasPlainNames(model.pretrained(i)))
      fail("a file of the pretrained model '{}' has no plain name", model.pretrained(i).source());
    for (PretrainedModel::File& file : *model.mutable_pretrained(i)->mutable_files())
      files[fmt::format("{}/{}/{}", kPretrainedFolder, i, file.name())] = &file;
  }
  return files;
}

std::string serializeManifest(Manifest manifest) {
  manifest.set_version(kManifestVersion);
  manifest.mutable_config()->clear_table_schema();
  manifest.mutable_config()->clear_imported_files();
  for (const auto& entry : pretrainedFiles(*manifest.mutable_config()->mutable_model_config()))
    entry.second->clear_content();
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
