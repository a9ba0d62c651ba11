#pragma once

#include "pointveil/core/box.h"

namespace pointveil {

/// Encodes a heading as a bin and a residual, in units of half a bin. With one bin, it is always 0.
struct HeadingBins {
  int64_t count;

  /// If set, `count` is 2, and the outputs regress the axis and the facing of axis.h instead. `bin`
  /// then holds the squared error of the axis, and `residual` the error of the facing.
  bool by_axis = false;

  struct Errors {
    Tensor bin;       ///< cross-entropy
    Tensor residual;  ///< predicted minus true, in the true bin
  };

  /// `outputs` is [..., 2 * count]: logits, then residuals.
  Errors errors(const Tensor& outputs, const Tensor& yaws) const;
  Tensor decode(const Tensor& outputs) const;
};

/// The box parameterisation of VoteNet and Group-Free. The channels of one tensor hold the offset
/// to the box's centre, its heading, its size and its class.
class BoxCoder {
 public:
  /// `templates` is [classes, 3]. A size is a size class among them with a relative residual or,
  /// without `by_template`, three regressed lengths.
  BoxCoder(Tensor templates, HeadingBins headings, bool by_template = true);

  int64_t width() const;

  /// Each has the leading dimensions of the outputs; `centre` and `size` add one of size 3.
  struct Errors {
    Tensor centre;
    HeadingBins::Errors heading;
    Tensor size_class, size;
    Tensor semantic_class;
  };

  /// Compares `outputs` [..., width], predicted at `positions` [..., 3], with the ground-truth
  /// `boxes`
  /// [..., 7] and `classes`.
  Errors errors(const Tensor& outputs, const Tensor& positions, const Tensor& boxes,
                const Tensor& classes) const;

  /// Decodes the boxes [..., 7] that `outputs` predict at `positions`.
  Tensor boxes(const Tensor& outputs, const Tensor& positions) const;
  Tensor class_logits(const Tensor& outputs) const { return split(outputs).back(); }

 private:
  /// Splits the channels into centre, heading, size logits, sizes and class logits.
  std::vector<Tensor> split(const Tensor& outputs) const { return outputs.split(widths_, -1); }

  Tensor templates_;
  HeadingBins headings_;
  bool by_template_;
  std::vector<int64_t> widths_;
};

}  // namespace pointveil
