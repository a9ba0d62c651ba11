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

/// Returns `work()`. If that throws an `Error` other than a `JobError`, its message is prefixed
/// with `path`.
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

/// The outcome of trying to lock a file. Some Lustre and NFS mounts do not support locks.
enum class LockResult : uint8_t { kTaken, kHeldByAnother, kUnsupported };

/// An open file. Its error messages include its path.
class File {
 public:
  /// `flags` are those of open(2). Messages call the file `shown_as`, if that is given.
  File(const Path& path, int flags, const Path& shown_as = {});
  ~File();
  File(const File&) = delete;
  File& operator=(const File&) = delete;

  int descriptor() const { return descriptor_; }
  void write(std::string_view bytes) const;
  /// Reads up to `size` bytes from the offset `at`. It is thread-safe.
  std::string read(size_t at, size_t size) const;
  size_t size() const;
  /// Returns once everything written is on the disk.
  void sync() const;
  /// Tries to take an exclusive lock, which lasts until this object or its process ends.
  LockResult try_lock() const;

  [[noreturn]] void fail(std::string_view action) const;

 private:
  Path shown_as_;
  int descriptor_;
};

/// Replaces a file atomically, by writing a temporary file beside it (the draft) and renaming that.
/// Until `commit` returns, the old content stays intact, even after a crash. If several writers
/// replace one file, the last one wins.
class AtomicFile {
 public:
  explicit AtomicFile(Path path);
  ~AtomicFile();
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;

  void write(std::string_view bytes) const { draft_.write(bytes); }
  /// Replaces bytes that were written before.
  void overwrite(size_t at, std::string_view bytes) const;
  /// Syncs the draft and renames it. `finish`, if given, is called with the complete draft's path
  /// before the rename.
  void commit(const std::function<void(const Path&)>& finish = {});

  /// Removes the drafts of `paths` that killed processes left behind. The drafts of jobs that are
  /// still running stay.
  static void remove_drafts_of(const std::set<Path>& paths);
  /// Does the same for every file in `folder`.
  static void remove_drafts_in(const Path& folder);

  /// Returns whether `path` is named like a draft.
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

/// A memory-mapped file.
class MappedFile {
 public:
  explicit MappedFile(const Path& path);
  /// With `editable`, changes to its bytes are changes to the file.
  explicit MappedFile(const File& file, bool editable = false);
  ~MappedFile();
  MappedFile(const MappedFile&) = delete;
  MappedFile& operator=(const MappedFile&) = delete;

  std::string_view bytes() const { return {static_cast<const char*>(start_), size_}; }

  /// Drops the mapped pages from this process's resident memory. They can still be read.
  void release() const;

 private:
  void* start_ = nullptr;
  size_t size_ = 0;
};

}  // namespace pointveil
