#pragma once

#include <map>
#include <span>
#include <string>

#include "pointveil/core/point_cloud.h"
#include "pointveil/core/tensor.h"

namespace pointveil {

/// One cloud, and the tensors that an encoder and a task prepared from it.
class Sample {
 public:
  explicit Sample(PointCloud points) : cloud(std::move(points)) {}

  /// Adds `values` [rows, ...]. Only the number of rows may differ between the samples of a batch.
  void add(const std::string& name, Tensor values);
  /// Like `add`, for indices into the rows of the tensor `target`, with -1 for none. Batching
  /// shifts them so that they still point to the same rows.
  void add_indices(const std::string& name, Tensor values, const std::string& target);

  /// Adds the tensors of another sample, such as a second view, under the prefix "name/".
  void nest(const std::string& name, const Sample& inner);

  PointCloud cloud;

 private:
  friend class Batch;
  NamedTensors tensors_;
  std::map<std::string, std::string> targets_;
};

/// A collated batch. The samples' tensors are concatenated along their rows, without padding, so
/// samples may differ in size. The values are on `context().device`; the offsets stay on the CPU.
class Batch {
 public:
  explicit Batch(std::span<const Sample> samples);

  int64_t size() const { return size_; }
  bool has(const std::string& name) const { return columns_.contains(name); }
  /// Returns the concatenated rows of all samples: [total rows, ...].
  const Tensor& packed(const std::string& name) const;
  /// Returns int64 [size + 1]: sample i has the packed rows from offsets[i] up to offsets[i + 1].
  const Tensor& offsets(const std::string& name) const;
  /// Returns a [size, rows, ...] view. Throws if the samples' row counts differ.
  Tensor stacked(const std::string& name) const;
  /// Returns the batch of the samples that `Sample::nest` added under this name.
  Batch nested(const std::string& name) const;

 private:
  struct Column {
    Tensor values;
    Tensor offsets;
  };
  explicit Batch(int64_t size) : size_(size) {}
  const Column& column(const std::string& name) const;

  int64_t size_;
  std::map<std::string, Column> columns_;
};

/// A source of batches in a deterministic order, such as a data loader.
class BatchSource {
 public:
  virtual ~BatchSource() = default;
  virtual Batch next() = 0;
};

}  // namespace pointveil
