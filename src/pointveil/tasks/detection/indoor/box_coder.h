#pragma once

#include "pointveil/core/box.h"

namespace pointveil {

/// A heading as one of so many bins, and a residual in half bins. With one bin, it is always 0.
struct HeadingBins {
  int64_t count;

  /// In place of bins, with a count of 2: the axis and the facing of axis.h, both regressed. The
  /// errors are then the axis's squared, and the facing's.
  bool by_axis = false;

  struct Errors {
    Tensor bin;       ///< cross-entropy
    Tensor residual;  ///< predicted less true, at the true bin
  };

  /// `outputs` is [..., 2 * count]: logits, then residuals.
  Errors errors(const Tensor& outputs, const Tensor& yaws) const;
  Tensor decode(const Tensor& outputs) const;
};

/// What VoteNet and Group-Free say of a box, as the channels of one tensor: the offset to its
/// centre, its heading, its size, and its class.
class BoxCoder {
 public:
  /// `templates` is [classes, 3]. A size is a choice among them with a relative residual or,
  /// without `by_template`, three lengths.
  BoxCoder(Tensor templates, HeadingBins headings, bool by_template = true);

  int64_t width() const;

  /// Each has the leading dimensions of the outputs; `centre` and `size` have three more.
  struct Errors {
    Tensor centre;
    HeadingBins::Errors heading;
    Tensor size_class, size;
    Tensor semantic_class;
  };

  /// Of `outputs` [..., width] at `places` [..., 3], against their true `boxes` and `classes`.
  Errors errors(const Tensor& outputs, const Tensor& places, const Tensor& boxes,
                const Tensor& classes) const;

  Tensor boxes(const Tensor& outputs, const Tensor& places) const;
  Tensor class_logits(const Tensor& outputs) const { return split(outputs).back(); }

 private:
  /// Centre, heading, size logits, sizes, class logits.
  std::vector<Tensor> split(const Tensor& outputs) const { return outputs.split(widths_, -1); }

  Tensor templates_;
  HeadingBins headings_;
  bool by_template_;
  std::vector<int64_t> widths_;
};

}  // namespace pointveil
