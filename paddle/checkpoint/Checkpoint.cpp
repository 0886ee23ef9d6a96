#include "paddle/checkpoint/Checkpoint.h"

#include <glog/logging.h>

#include <algorithm>
#include <set>

#include "paddle/checkpoint/CheckpointLookup.h"
#include "paddle/checkpoint/ManifestFile.h"
#include "paddle/checkpoint/ResumeFile.h"
#include "paddle/checkpoint/TarReader.h"
#include "paddle/data/tables/SchemaFile.h"
#include "paddle/parameter/ParameterFile.h"

namespace paddle {
namespace {

/// The size limit of a file that is not a parameter's.
constexpr size_t kMaxMemberBytes = 1 << 30;

size_t maxFileSize(const Parameter& parameter) {
  constexpr size_t kRoomForHeader = 64 << 10;
  return kRoomForHeader + sizeof(double) * parameter.config().size();
}

/// Chooses among the checkpoint folders in a tar file: the only one, `best`, or the newest.
Path chooseFolder(const Path& tar, const std::set<Path>& folders) {
  if (folders.size() == 1) return *folders.begin();
  std::vector<PassFolder> passes;
  const Path saveDir = std::ranges::min(folders, {}, [](const Path& folder) {
                         return std::distance(folder.begin(), folder.end());
                       }).parent_path();
  for (const Path& folder : folders) {
    if (folder == saveDir / kBestFolder) return folder;
    const std::optional<PassFolder> pass = PassFolder::parse(folder);
    if (pass && folder.parent_path() == saveDir) passes.push_back(*pass);
  }
  const auto isElsewhere = [&](const Path& folder) {
    return !folder.native().starts_with(saveDir.native());
  };
  if (passes.empty() || std::ranges::any_of(folders, isElsewhere))
    fail("{} holds several checkpoints, and is not one save_dir; pack only one", tar.string());
  return std::ranges::max(passes, std::less()).path;
}

}  // namespace

Checkpoint Checkpoint::find(const Path& path) {
  const bool isTar = is_regular_file(path);
  Checkpoint checkpoint(isTar ? path : resolveCheckpoint(path));
  isTar ? checkpoint.openTar() : checkpoint.openFolder();
  if (!checkpoint.state_) return checkpoint;
  for (const FileChecksum& file : checkpoint.state_->files())
    checkpoint.checksums_[file.name()] = file.checksum();
  return checkpoint;
}

void Checkpoint::openFolder() {
  if (!is_directory(path_)) fail("cannot load parameters: there is no folder {}", path_.string());
  if (!exists(path_ / kResumeFile)) return;
  File file = File::open(path_ / kResumeFile);
  state_ = readResumeHeader(file);
}

void Checkpoint::openTar() {
  std::vector<Path> paths;
  std::set<Path> folders;
  TarReader tar(path_);
  while (const std::optional<Path> member = tar.next()) {
    paths.push_back(*member);
    if (member->filename() == kDoneFile || member->filename() == kResumeFile)
      folders.insert(member->parent_path());
  }
  for (const Path& link : tar.links()) {
    if (link.filename() != kBestFolder && link.filename() != kDoneFile) continue;
    fail("{} holds only a link for {}; pack it with `tar --dereference --hard-dereference`",
         path_.string(), link.string());
  }

  auto& members = members_.emplace();
  const std::optional<Path> root =
      folders.empty() ? std::nullopt : std::optional(chooseFolder(path_, folders));
  for (const Path& member : paths) {
    const Path name = root ? member.lexically_relative(*root) : member.filename();
    members.emplace(name, member);
    // In v2's archives a parameter's name is the whole path.
    if (!root && name != member) members.emplace(fileNameOf(member.string()), member);
  }

  const auto resumeFile = members.find(kResumeFile);
  if (resumeFile == members.end()) return;
  for (tar = TarReader(path_); tar.next().value_or(resumeFile->second) != resumeFile->second;) {
  }
  std::string header = tar.read(kResumePreambleBytes);
  header += tar.read(std::min(resumeHeaderBytes(header), kMaxMemberBytes) - header.size());
  File file = File::inMemory(path_ / resumeFile->second, header);
  state_ = readResumeHeader(file);
}

bool Checkpoint::isVersion1() const {
  if (state_) return paddle::isVersion1(*state_);
  return contains(kDoneFile) && read(kDoneFile).starts_with("PaddlePaddle 0.12.");
}

bool Checkpoint::hasInsertionOrder() const {
  return isVersion1() || manifest().value_or(Manifest()).insertion_order();
}

bool Checkpoint::contains(const std::string& name) const {
  return members_ ? members_->contains(name) : exists(path_ / name);
}

bool Checkpoint::has(const std::string& name) const {
  if (contains(name)) return true;
  if (checksums_.contains(name)) {
    fail("{} is missing. To go on without it, delete {} too", (path_ / name).string(),
         (path_ / kResumeFile).string());
  }
  return false;
}

void Checkpoint::forEach(const SizeLimits& files,
                         const std::function<void(const std::string&, File&)>& visit) const {
  if (!members_) {
    for (const auto& entry : files) {
      File file = File::open(path_ / entry.first);
      visit(entry.first, file);
    }
    return;
  }
  std::map<Path, std::string> names;
  for (const auto& entry : files) {
    if (members_->count(entry.first) != 1) {
      fail("{} has {} called '{}'", path_.string(),
           members_->contains(entry.first) ? "several files" : "no file", entry.first);
    }
    names[members_->find(entry.first)->second] = entry.first;
  }
  TarReader tar(path_);
  for (std::optional<Path> member; !names.empty() && (member = tar.next());) {
    const auto name = names.extract(*member);
    if (!name) continue;
    const std::string bytes = tar.read(files.at(name.mapped()));
    File file = File::inMemory(path_ / *member, bytes);
    visit(name.mapped(), file);
  }
}

void Checkpoint::verify(const std::string& name, uint64_t checksum) const {
  const auto saved = checksums_.find(name);
  if (saved == checksums_.end() || saved->second == checksum) return;
  const std::optional<ResumeState> now = readableStateIn(path_);
  if (now && now->SerializeAsString() != state_->SerializeAsString())
    fail("training replaced {} while it was being read; try again", path_.string());
  fail(
      "{} fails its checksum, so it was damaged or edited after it was saved. Deleting {} accepts "
      "an edit",
      (path_ / name).string(), (path_ / kResumeFile).string());
}

std::map<std::string, std::string> Checkpoint::readAll(
    const std::vector<std::string>& names) const {
  SizeLimits files;
  for (const std::string& name : names) files[name] = kMaxMemberBytes;
  std::map<std::string, std::string> texts;
  forEach(files, [&](const std::string& name, File& file) {
    if (file.bytesLeft() >= kMaxMemberBytes)
      fail("{} is larger than the limit of 1 GiB", file.path().string());
    std::string& text = texts[name] = std::string(file.bytesLeft(), '\0');
    file.read(std::span(text));
    verify(name, checksumOf(text));
  });
  return texts;
}

std::string Checkpoint::read(const std::string& name) const { return readAll({name}).at(name); }

std::optional<Manifest> Checkpoint::manifest() const {
  if (!has(kManifestFile)) return std::nullopt;
  Manifest manifest = parseManifest(read(kManifestFile), path_ / kManifestFile);
  std::vector<std::string> copies;
  for (const PythonFile& file : manifest.python_files()) {
    if (file.has_copy() && has(file.copy())) copies.push_back(file.copy());
  }
  const auto pretrained = pretrainedFiles(*manifest.mutable_config()->mutable_model_config());
  for (const auto& entry : pretrained) copies.push_back(entry.first);
  const std::map<std::string, std::string> texts = readAll(copies);
  for (const auto& [name, file] : pretrained) file->set_content(texts.at(name));
  for (PythonFile& file : *manifest.mutable_python_files()) {
    if (texts.contains(file.copy())) file.set_text(texts.at(file.copy()));
  }
  return manifest;
}

std::optional<TableSchema> Checkpoint::schema() const {
  if (!has(kSchemaFile)) return std::nullopt;
  return parseSchema(read(kSchemaFile), path_ / kSchemaFile);
}

std::vector<Parameter*> Checkpoint::load(Parameters& parameters,
                                         const std::function<bool(const Parameter&)>& skips) const {
  SizeLimits files;
  std::map<std::string, Parameter*> owners;
  std::vector<Parameter*> missing;
  for (Parameter& parameter : parameters) {
    if (skips && skips(parameter)) continue;
    const std::string name = fileNameOf(parameter);
    if (contains(name)) {
      files[name] = maxFileSize(parameter);
      owners[name] = &parameter;
    } else {
      missing.push_back(&parameter);
    }
  }
  // Parse before verifying, since the parser's errors say more than a checksum mismatch.
  forEach(files, [&](const std::string& name, File& file) {
    const auto size = static_cast<int64_t>(file.bytesLeft());
    readValues(file, *owners.at(name));
    const auto surplus = static_cast<int64_t>(file.bytesLeft());
    if (checksums_.contains(name)) {
      file.skip(surplus - size);
      verify(name, file.readChecksum());
    }
    LOG_IF(WARNING, surplus > 0) << file.path().string() << " has " << surplus
                                 << " bytes after its values";
  });
  return missing;
}

}  // namespace paddle
