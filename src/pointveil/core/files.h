#pragma once

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <set>
#include <string_view>
#include <vector>

#include "pointveil/core/error.h"

namespace pointveil {

using Path = std::filesystem::path;

/// Returns `work()`. If that fails, the error begins with the name of the file that it was about.
template <typename Work>
auto about(const Path& path, const Work& work) {
  try {
    return work();
  } catch (const JobError&) {
    throw;
  } catch (const Error& cause) {
    if (std::string_view(cause.what()).starts_with("cannot open " + path.string())) throw;
    throw Error("{}: {}", path.string(), cause.what());
  }
}

template <typename T>
std::string_view bytes_of(const std::vector<T>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)};
}

template <typename T>
std::vector<T> values_in(std::string_view bytes) {
  std::vector<T> values(bytes.size() / sizeof(T));
  std::copy_n(bytes.data(), values.size() * sizeof(T), reinterpret_cast<char*>(values.data()));
  return values;
}

/// What came of trying to lock a file. Some Lustre and NFS mounts do not support locks.
enum class LockResult : uint8_t { kTaken, kHeldByAnother, kUnsupported };

/// An open file whose errors name it.
class File {
 public:
  /// `flags` are those of open(2). Messages call the file `shown_as`, if that is given.
  File(const Path& path, int flags, const Path& shown_as = {});
  ~File();
  File(const File&) = delete;
  File& operator=(const File&) = delete;

  int descriptor() const { return descriptor_; }
  void write(std::string_view bytes) const;
  /// Up to `size` bytes from `at` on. Safe on any thread.
  std::string read(size_t at, size_t size) const;
  size_t size() const;
  /// Returns once everything written is on the disk.
  void sync() const;
  /// Takes a lock that ends with this object or its process.
  LockResult try_lock() const;

  [[noreturn]] void fail(std::string_view action) const;

 private:
  Path shown_as_;
  int descriptor_;
};

/// Replaces a file all at once. Until `commit` returns, the old content stays whole, whatever
/// happens to the process or the disk. Several writers may replace one file; the last one wins.
class AtomicFile {
 public:
  explicit AtomicFile(Path path);
  ~AtomicFile();
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;

  void write(std::string_view bytes) const { draft_.write(bytes); }
  /// Replaces bytes that were written before.
  void overwrite(size_t at, std::string_view bytes) const;
  /// `finish` gets the path of the whole draft, before that takes the file's place.
  void commit(const std::function<void(const Path&)>& finish = {});

  /// Removes what killed processes left of their attempts to write `paths`. The drafts of jobs
  /// that are still running stay.
  static void remove_drafts_of(const std::set<Path>& paths);
  /// Does the same for every file in `folder`.
  static void remove_drafts_in(const Path& folder);

  /// Whether `path` is a draft, as a killed process leaves behind.
  static bool is_draft(const Path& path) { return path.extension() == kDraftExtension; }

 private:
  static constexpr std::string_view kDraftExtension = ".pointveil-draft";

  Path path_;
  Path draft_path_;
  File draft_;
};

/// An `AtomicFile` for many small writes.
class BufferedFile {
 public:
  explicit BufferedFile(Path path) : file_(std::move(path)) {}

  void write(std::string_view bytes) {
    pending_ += bytes;
    if (pending_.size() >= kBufferSize) flush();
  }
  void commit(const std::function<void(const Path&)>& finish = {}) {
    flush();
    file_.commit(finish);
  }

 private:
  static constexpr size_t kBufferSize = 1 << 20;

  void flush() {
    file_.write(pending_);
    pending_.clear();
  }

  AtomicFile file_;
  std::string pending_;
};

void write_atomically(const Path& path, std::string_view bytes);

/// A file's bytes, read on demand.
class MappedFile {
 public:
  explicit MappedFile(const Path& path);
  /// With `editable`, changes to its bytes are changes to the file.
  explicit MappedFile(const File& file, bool editable = false);
  ~MappedFile();
  MappedFile(const MappedFile&) = delete;
  MappedFile& operator=(const MappedFile&) = delete;

  std::string_view bytes() const { return {static_cast<const char*>(start_), size_}; }

  /// Stops counting the pages that were read as this process's memory. They can be read again.
  void release() const;

 private:
  void* start_ = nullptr;
  size_t size_ = 0;
};

}  // namespace pointveil
