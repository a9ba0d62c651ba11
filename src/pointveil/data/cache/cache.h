#pragma once

#include <mutex>
#include <optional>
#include <span>

#include "pointveil/core/files.h"
#include "pointveil/core/json.h"

// A disk cache of what was read from the user's files, in a form that is fast to read again.
// A failure to write it is a `CacheError`.

namespace pointveil::data {

/// Returns this user's private cache folder, which it creates if necessary. It lies in
/// POINTVEIL_CACHE, TMPDIR or else /var/tmp, as /tmp is often held in memory.
Path cache_folder();

/// Returns the cache's size limit in bytes, from POINTVEIL_CACHE_GB.
uint64_t cache_cap();

/// Identifies the entry for some files, and tells whether they have changed since it was written.
struct CacheKey {
  uint64_t name = 0;   ///< A hash of the paths, and of the options that the files were read with.
  uint64_t stamp = 0;  ///< A hash of the files' sizes and modification times.
  bool is_cacheable = false;  ///< False for files so new that an edit might keep their times.

  static CacheKey of(std::span<const Path> files, std::string_view options);
};

/// A memory-mapped entry: its payload and metadata. It stays readable even if it is evicted.
struct CacheEntry {
  std::shared_ptr<const MappedFile> file;
  std::string_view payload;
  Json index;
  bool kept = false;  ///< Whether it is in the cache. Otherwise it is deleted along with `file`.
};

/// A size-limited cache with least-recently-used (LRU) eviction. It is thread-safe.
class Cache {
 public:
  Cache();

  /// Returns nothing if the entry is missing, stale or damaged.
  std::optional<CacheEntry> find(const CacheKey& key) const;

  /// Whether `find` is likely to succeed. It does not verify the checksum.
  bool holds(const CacheKey& key) const { return read(key, 0, 0).has_value(); }

  /// Returns a part of an entry's payload, or nothing if the entry is gone.
  std::optional<std::string> read(const CacheKey& key, size_t offset, size_t size) const;

 private:
  friend class CacheDraft;

  Path path_of(const CacheKey& key) const;

  /// Evicts old entries until `bytes` fit, but none that was used since this object was created.
  /// Returns whether they fit.
  bool make_room(uint64_t bytes, const Path& replaced);
  void list_entries();

  Path folder_;
  uint64_t max_bytes_;
  std::filesystem::file_time_type created_at_;
  std::mutex mutex_;
  std::optional<uint64_t> used_bytes_;
  std::vector<Path> evictable_;  ///< The oldest is last.
};

/// An entry that is being written.
class CacheDraft {
 public:
  /// Without a cache, or if `key.is_cacheable` is false, the file is unlinked at once, so that
  /// nothing is left behind however the process ends.
  explicit CacheDraft(Cache* cache = nullptr, const CacheKey& key = {});
  ~CacheDraft();
  CacheDraft(const CacheDraft&) = delete;
  CacheDraft& operator=(const CacheDraft&) = delete;

  /// Returns the offset of the bytes in the payload.
  size_t append(std::string_view bytes);

  const File& file() const { return *file_; }

  /// Adds the entry to the cache if it fits, and maps it into memory.
  CacheEntry finish(Json index);

 private:
  Cache* cache_;
  CacheKey key_;
  std::string name_;
  std::optional<File> file_;
  size_t size_ = 0;
};

}  // namespace pointveil::data
