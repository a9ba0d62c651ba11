#pragma once

#include <sys/stat.h>

#include <cstdint>
#include <filesystem>
#include <string_view>

#include "pointveil/core/error.h"

namespace pointveil {

using Path = std::filesystem::path;

/// Returns `work()`. If that fails, the error begins with the name of the file that it was about.
template <typename Work>
auto about(const Path& path, const Work& work) {
  try {
    return work();
  } catch (const Interrupted&) {
    throw;
  } catch (const Error& cause) {
    if (std::string_view(cause.what()).starts_with("cannot open " + path.string())) throw;
    throw Error("{}: {}", path.string(), cause.what());
  }
}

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
  /// Returns once everything written is on the disk.
  void sync() const;
  /// Takes a lock that ends with this object or its process. False if another holds it.
  bool try_lock() const;

 private:
  [[noreturn]] void fail(std::string_view action) const;

  Path shown_as_;
  int descriptor_;
};

/// Replaces a file all at once. Until `commit` returns, the old content stays whole, whatever
/// happens to the process or the disk.
class AtomicFile {
 public:
  explicit AtomicFile(Path path);
  ~AtomicFile();
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;

  void write(std::string_view bytes) const { draft_.write(bytes); }
  /// Replaces bytes that were written before.
  void overwrite(size_t at, std::string_view bytes) const;
  void commit();

  /// Removes what killed processes left of their attempts to write `path`.
  static void remove_drafts_of(const Path& path);

  /// Whether `path` is a draft, as a killed process leaves behind.
  static bool is_draft(const Path& path) { return path.extension() == kDraftExtension; }

 private:
  static constexpr std::string_view kDraftExtension = ".pointveil-draft";

  Path path_;
  Path draft_path_;
  File draft_;
};

void write_atomically(const Path& path, std::string_view bytes);

/// A file's bytes, read on demand.
class MappedFile {
 public:
  explicit MappedFile(const Path& path);
  ~MappedFile();
  MappedFile(const MappedFile&) = delete;
  MappedFile& operator=(const MappedFile&) = delete;

  std::string_view bytes() const { return {static_cast<const char*>(start_), size_}; }

  /// An error if the file was written to since it was opened: its bytes are then others, or gone.
  void check_unchanged() const;

 private:
  Path path_;
  struct stat status_{};
  void* start_ = nullptr;
  size_t size_ = 0;
};

}  // namespace pointveil
