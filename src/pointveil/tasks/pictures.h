#pragma once

#include <functional>
#include <string>
#include <vector>

#include "pointveil/core/picture.h"

namespace pointveil {

/// Projects `features` [N, C] on their first three principal components (PCA): [N, 3], on the CPU.
Tensor principal_components(const Tensor& features);

/// Colours the points by the PCA of their `features`, so that similar features look alike.
Picture feature_picture(const Tensor& xyz, const Tensor& features);

/// Draws one layer for each of `names`, with the points whose label (int64 [N]) is its index, and
/// one for the unlabelled points, whose label is -1.
Picture label_picture(std::string title, const Tensor& xyz, const Tensor& labels,
                      const std::vector<std::string>& names);

/// Draws the ground truth, the prediction and the features. A large cloud is cut to its first
/// points.
std::vector<Picture> labelling_pictures(const Tensor& xyz, const Tensor& truth,
                                        const Tensor& predicted, const Tensor& features,
                                        const std::vector<std::string>& names);

/// Collects the pictures that `of_sample(i)` returns for each of `samples`, one row for each
/// sample.
std::vector<Picture> in_rows(int64_t samples,
                             const std::function<std::vector<Picture>(int64_t)>& of_sample);

/// Makes the row of input, mask and prediction for a masking objective. The last two are the first
/// pictures of `of_sample`.
std::vector<Picture> input_mask_prediction(const Tensor& input,
                                           const std::vector<Picture>& of_sample);

/// Names a layer for each code, such as "class 2" or "part 2". A report replaces these names by the
/// user's class names.
std::vector<std::string> layer_names(std::string_view kind, const std::vector<int64_t>& codes);

}  // namespace pointveil
