#pragma once

#include <functional>
#include <map>

#include "paddle/base/Files.h"
#include "paddle/parameter/Parameter.h"
#include "paddle/proto/Manifest.pb.h"
#include "paddle/proto/ResumeState.pb.h"

namespace paddle {

/// A saved model to read from: a folder or a tar file, of v1's or ours. Where it has checksums,
/// each file is verified as it is read.
class Checkpoint {
 public:
  /// `path` is a checkpoint, or a save_dir for its best one or else its newest.
  static Checkpoint find(const Path& path);

  const Path& path() const { return path_; }
  /// The header of its resume file, if it has one.
  const std::optional<ResumeState>& state() const { return state_; }
  /// Whether our first release wrote it, which had neither manifests nor checksums.
  bool isVersion1() const;
  /// Whether its parameters go back to that release, where Python 2's dicts kept insertion order.
  bool hasInsertionOrder() const;

  /// Refuses if the checkpoint has lost that file.
  bool has(const std::string& name) const;
  /// A file other than a parameter's.
  std::string read(const std::string& name) const;

  /// With the text of each Python file that has a copy here.
  std::optional<Manifest> manifest() const;
  std::optional<TableSchema> schema() const;

  /// Fills each parameter that has a file here, and returns the others.
  std::vector<Parameter*> load(Parameters& parameters) const;

 private:
  /// By the names of files: the most bytes that each can rightly have.
  using Wanted = std::map<std::string, size_t>;

  explicit Checkpoint(Path path) : path_(std::move(path)) {}
  void openFolder();
  void openTar();

  bool holds(const std::string& name) const;
  /// In no particular order. All must be there.
  void forEach(const Wanted& files,
               const std::function<void(const std::string&, File&)>& visit) const;
  std::map<std::string, std::string> readAll(const std::vector<std::string>& names) const;
  void verify(const std::string& name, uint64_t checksum) const;

  Path path_;
  std::optional<ResumeState> state_;
  std::map<std::string, uint64_t> checksums_;
  std::optional<std::multimap<std::string, Path>> members_;  // Of a tar file, by their names here.
};

}  // namespace paddle
