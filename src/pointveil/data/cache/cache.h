#pragma once

#include <mutex>
#include <optional>
#include <span>

#include "pointveil/core/files.h"
#include "pointveil/core/json.h"

// What was read from the user's files, kept on the disk in a form that is quick to read again.
// Failures to write it are `CacheError`s.

namespace pointveil::data {

/// A folder of this user's alone, within POINTVEIL_CACHE, TMPDIR or else /var/tmp, as /tmp is often
/// memory. It is made if need be.
Path cache_folder();

/// In bytes, from POINTVEIL_CACHE_GB.
uint64_t cache_cap();

/// Which entry holds what some files gave, and whether they have changed since.
struct CacheKey {
  uint64_t name = 0;   ///< of their paths, and of how they were read
  uint64_t stamp = 0;  ///< of their sizes and times
  bool lasts = false;  ///< false for files so new that a change might not show in their times

  static CacheKey of(std::span<const Path> files, std::string_view how);
};

/// An entry: bytes, and a description of them. It stays readable even if it is evicted.
struct Cached {
  std::shared_ptr<const MappedFile> file;
  std::string_view payload;
  Json index;
  bool kept = false;  ///< otherwise it is gone with `file`
};

/// Keeps entries up to the cap. Safe on any thread.
class Cache {
 public:
  Cache();

  /// Nothing if the entry is missing, stale or damaged.
  std::optional<Cached> find(const CacheKey& key) const;

  /// Whether `find` is likely to succeed, without reading the entry.
  bool holds(const CacheKey& key) const { return read(key, 0, 0).has_value(); }

  /// A part of an entry's payload, if the entry is still there.
  std::optional<std::string> read(const CacheKey& key, size_t at, size_t size) const;

 private:
  friend class CacheDraft;

  Path path_of(const CacheKey& key) const;

  /// Evicts the entries that have gone unused longest, but none that was used since this was made.
  /// False if that would not do.
  bool make_room(uint64_t bytes, const Path& replaced);
  void take_stock();

  Path folder_;
  uint64_t cap_;
  std::filesystem::file_time_type began_;
  std::mutex mutex_;
  std::optional<uint64_t> used_;
  std::vector<Path> evictable_;  ///< the last goes first
};

/// An entry that is being written.
class CacheDraft {
 public:
  /// Without a cache, or with a key that does not last, the file has no name, so that nothing is
  /// left behind however the process ends.
  explicit CacheDraft(Cache* cache = nullptr, const CacheKey& key = {});
  ~CacheDraft();
  CacheDraft(const CacheDraft&) = delete;
  CacheDraft& operator=(const CacheDraft&) = delete;

  /// Returns where the bytes are in the payload.
  size_t append(std::string_view bytes);

  const File& file() const { return *file_; }

  Cached finish(Json index);

 private:
  Cache* cache_;
  CacheKey key_;
  std::string name_;
  std::optional<File> file_;
  size_t size_ = 0;
};

}  // namespace pointveil::data
