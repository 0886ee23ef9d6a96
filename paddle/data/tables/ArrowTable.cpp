#include "paddle/data/tables/ArrowTable.h"

#include <unistd.h>

#include <atomic>
#include <cstring>
#include <filesystem>
#include <fstream>

#include "paddle/data/PythonHost.h"
#include "paddle/data/tables/TextNormalization.h"

namespace paddle {
namespace {

/// All of a process's tables share one child, since starting it takes longer than a small file.
std::shared_ptr<PythonHost> arrowChild() {
  static std::mutex mutex;
  static std::shared_ptr<PythonHost> child;
  static pid_t parent = 0;
  const std::scoped_lock lock(mutex);
  if (parent == getpid() && !child->hasExited()) return child;
  // A forked copy of this process must leave the child alone.
  const auto endIfOwn = [owner = getpid()](const PythonHost* host) {
    if (owner == getpid()) delete host;
  };
  child.reset(new PythonHost("paddle.arrow", "reading Parquet or Arrow"), endIfOwn);
  parent = getpid();
  return child;
}

bool isArrowFile(const std::string& path) {
  using namespace std::string_view_literals;
  std::array<char, 8> bytes{};
  std::ifstream file(path, std::ios::binary);
  const std::string_view top(bytes.data(), file.read(bytes.data(), bytes.size()).gcount());
  // A CSV's first column may be called PAR1. In Parquet, a Thrift field follows.
  return top.starts_with("PAR1\x15") || (top.starts_with("PAR") && path.ends_with(".parquet")) ||
         top.starts_with("ARROW1\0"sv) || top.starts_with("\xFF\xFF\xFF\xFF");
}

host::DescribeTable tableRequestFor(const ArrowTable& table) {
  host::DescribeTable description;
  description.set_path(table.path);
  std::error_code deleted;
  description.set_folder(std::filesystem::current_path(deleted));
  description.mutable_wanted()->Add(table.wanted.begin(), table.wanted.end());
  return description;
}

std::string_view cellAt(const host::Rows::Column& column, int32_t row) {
  std::array<int32_t, 2> ends{};
  std::memcpy(ends.data(), &column.offsets()[row * sizeof(int32_t)], sizeof(ends));
  return trimBlanks(std::string_view(column.text()).substr(ends[0], ends[1] - ends[0]));
}

class ArrowRowReader : public RowReader {
 public:
  ArrowRowReader(const ArrowTable& table, int32_t width, std::span<const int32_t> positions)
      : width_(width), positions_(positions.begin(), positions.end()) {
    static std::atomic<int64_t> cursors;
    cursor_ = cursors++;
    host::Request request = requestForRows();
    *request.mutable_read_rows()->mutable_table() = tableRequestFor(table);
    request.mutable_read_rows()->mutable_positions()->Add(positions.begin(), positions.end());
    coming_ = child_->ask(request);
  }
  ~ArrowRowReader() override {
    host::Request request;
    request.set_close_cursor(cursor_);
    child_->ask(request);
  }
  ArrowRowReader(const ArrowRowReader&) = delete;
  ArrowRowReader& operator=(const ArrowRowReader&) = delete;

  bool next(Cells& cells) override {
    if (row_ == reply_.rows().count() && !receive()) return false;
    cells.assign(width_, {});
    size_t size = 0;
    auto position = positions_.begin();
    for (const host::Rows::Column& column : reply_.rows().columns())
      size += (cells[*position++] = cellAt(column, row_)).size();
    // Callers expect a row's cells to lie in order in one buffer.
    if (text_.size() < size) text_.resize(size);
    char* end = text_.data();
    for (const int32_t at : positions_) {
      cells[at] = {end, cells[at].copy(end, cells[at].size())};
      end += cells[at].size();
    }
    ++row_;
    ++location_.line;
    return true;
  }

 private:
  host::Request requestForRows() const {
    host::Request request;
    request.mutable_read_rows()->set_cursor(cursor_);
    return request;
  }

  bool receive() {
    if (!coming_.valid()) coming_ = child_->ask(requestForRows());
    reply_ = child_->await(std::move(coming_));
    row_ = 0;
    const bool hasRows = reply_.rows().count() > 0;
    // The child reads ahead, once it is clear that more than the first rows are wanted.
    if (hasRows && location_.line > 0) coming_ = child_->ask(requestForRows());
    return hasRows;
  }

  std::shared_ptr<PythonHost> child_ = arrowChild();
  int32_t width_;
  std::vector<int32_t> positions_;
  int64_t cursor_ = 0;
  std::future<host::Reply> coming_;
  host::Reply reply_;
  int32_t row_ = 0;
  std::string text_;
};

}  // namespace

bool ArrowTable::isAt(const std::string& path) {
  if (path.starts_with('<') && path.ends_with("frame>")) return true;
  std::error_code unreadable;
  if (!std::filesystem::is_directory(path, unreadable)) return isArrowFile(path);
  for (const auto& entry : std::filesystem::recursive_directory_iterator(path, unreadable)) {
    if (entry.is_regular_file(unreadable) && isArrowFile(entry.path())) return true;
  }
  return false;
}

std::vector<std::string> ArrowTable::columnNames() const {
  host::Request request;
  *request.mutable_describe_table() = tableRequestFor(*this);
  const host::Reply reply = arrowChild()->call(request);
  std::vector<std::string> names;
  for (const std::string& name : reply.table_columns().texts())
    names.emplace_back(trimBlanks(name));
  return names;
}

std::unique_ptr<RowReader> ArrowTable::rows(int32_t width,
                                            std::span<const int32_t> positions) const {
  return std::make_unique<ArrowRowReader>(*this, width, positions);
}

}  // namespace paddle
