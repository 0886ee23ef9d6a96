#pragma once

#include <functional>
#include <map>

#include "paddle/base/Files.h"
#include "paddle/parameter/Parameter.h"
#include "paddle/proto/Manifest.pb.h"
#include "paddle/proto/ResumeState.pb.h"

namespace paddle {

/// Loads a checkpoint: a folder or a tar file, written by v1 or by this trainer. If it has
/// checksums, each file is verified as it is read.
class Checkpoint {
 public:
  /// Opens a checkpoint. For a save_dir, that is its best one or else its newest.
  static Checkpoint find(const Path& path);

  const Path& path() const { return path_; }
  /// The header of its resume file, if it has one.
  const std::optional<ResumeState>& state() const { return state_; }
  /// Whether it has format version 1 (release 0.12), with neither manifest nor checksums.
  bool isVersion1() const;
  /// Whether its parameters descend from such a checkpoint, so that Python 2 dicts must keep
  /// insertion order.
  bool hasInsertionOrder() const;

  /// Whether the file exists. Fails if it has a checksum but is missing.
  bool has(const std::string& name) const;
  /// Reads a file that is not a parameter's.
  std::string read(const std::string& name) const;

  /// The manifest, with the text of each Python file that has a copy here, and the files of its
  /// pretrained models.
  std::optional<Manifest> manifest() const;
  std::optional<TableSchema> schema() const;

  /// Loads each parameter that has a file here, and returns the others. It leaves alone those that
  /// `skips` names.
  std::vector<Parameter*> load(Parameters& parameters,
                               const std::function<bool(const Parameter&)>& skips = nullptr) const;

 private:
  /// File names, each with the most bytes that a valid file can have.
  using SizeLimits = std::map<std::string, size_t>;

  explicit Checkpoint(Path path) : path_(std::move(path)) {}
  void openFolder();
  void openTar();

  bool contains(const std::string& name) const;
  /// Visits the files in no particular order. All must exist.
  void forEach(const SizeLimits& files,
               const std::function<void(const std::string&, File&)>& visit) const;
  std::map<std::string, std::string> readAll(const std::vector<std::string>& names) const;
  void verify(const std::string& name, uint64_t checksum) const;

  Path path_;
  std::optional<ResumeState> state_;
  std::map<std::string, uint64_t> checksums_;
  std::optional<std::multimap<std::string, Path>> members_;  // Of a tar file, by relative name.
};

}  // namespace paddle
