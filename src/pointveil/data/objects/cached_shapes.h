#pragma once

#include "pointveil/data/cache/cache.h"
#include "pointveil/data/objects/shapes.h"

namespace pointveil::data {

/// The sampled shapes of one file. Their points live in the cache, and are read from the file again
/// if they are evicted. Errors do not name the file.
class CachedShapes : public std::enable_shared_from_this<CachedShapes> {
 public:
  /// What all the files of a job share.
  struct Job {
    ReadOptions reading;
    bool with_parts;
    Cache cache;

    CacheKey key_of(const FileRecord& entry) const;
  };

  struct Content {
    std::vector<Shape> shapes;   ///< their `label` is not set yet
    std::vector<double> labels;  ///< as in `ShapeFile`
    int64_t not_finite = 0;
  };

  CachedShapes(const FileRecord& entry, std::shared_ptr<Job> job);

  Content read();

 private:
  struct Record;

  CacheEntry build(const CacheKey& key) const;
  PointCloud points_of(const Record& record);

  FileRecord entry_;
  std::shared_ptr<Job> job_;
  CacheKey key_;
  bool is_stack_ = false;
  std::mutex mutex_;
  /// The points of an array of shapes or of a just-written file, if the cache does not keep them.
  std::shared_ptr<const MappedFile> held_;
};

}  // namespace pointveil::data
