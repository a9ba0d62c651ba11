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

  /// `values` is [rows, ...]. Only the number of rows may differ between the samples of a batch.
  void add(const std::string& name, Tensor values);
  /// Like `add`, for integers that name rows of the tensor `target`, or are -1. They name the
  /// same rows once the sample is in a batch.
  void add_indices(const std::string& name, Tensor values, const std::string& target);

  /// Adds the tensors of another cloud, such as a second view, apart from this one's.
  void nest(const std::string& name, const Sample& inner);

  PointCloud cloud;

 private:
  friend class Batch;
  NamedTensors tensors_;
  std::map<std::string, std::string> targets_;
};

/// Samples packed row after row, so that they may differ in size. The rows are put on
/// `context().device`; the offsets stay on the CPU.
class Batch {
 public:
  explicit Batch(std::span<const Sample> samples);

  int64_t size() const { return size_; }
  /// The rows of all samples: [total rows, ...].
  const Tensor& packed(const std::string& name) const;
  /// int64 [size + 1]: sample i owns the packed rows from offsets[i] up to offsets[i + 1].
  const Tensor& offsets(const std::string& name) const;
  /// A [size, rows, ...] view. An error if the samples' row counts differ.
  Tensor stacked(const std::string& name) const;
  /// The batch of the samples that were nested under this name.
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

/// Hands out batches in a fixed order.
class BatchSource {
 public:
  virtual ~BatchSource() = default;
  virtual Batch next() = 0;
};

}  // namespace pointveil
