#pragma once

#include <functional>
#include <string>
#include <vector>

#include "pointveil/core/picture.h"

namespace pointveil {

/// The three directions in which the rows of `features` [N, C] differ most, as coordinates: [N, 3].
Tensor principal_components(const Tensor& features);

/// Points coloured by the principal components of their `features`, so that alike ones look alike.
Picture feature_picture(const Tensor& xyz, const Tensor& features);

/// A layer for each of `names` with the points whose `labels` (int64 [N]) are its row, and one for
/// those with -1.
Picture label_picture(std::string title, const Tensor& xyz, const Tensor& labels,
                      const std::vector<std::string>& names);

/// Truth, prediction and features, side by side. A large cloud is cut to its first points.
std::vector<Picture> labelling_pictures(const Tensor& xyz, const Tensor& truth,
                                        const Tensor& predicted, const Tensor& features,
                                        const std::vector<std::string>& names);

/// The pictures that `of_sample(i)` gives for each of so many samples, a row for each.
std::vector<Picture> in_rows(int64_t samples,
                             const std::function<std::vector<Picture>(int64_t)>& of_sample);

/// The row that explains a masking objective, from its pictures of one sample.
std::vector<Picture> input_mask_prediction(const Tensor& input,
                                           const std::vector<Picture>& of_sample);

/// Layer names that a report replaces by the user's own: "class 2", or "part 2".
std::vector<std::string> layer_names(std::string_view kind, const std::vector<int64_t>& codes);

}  // namespace pointveil
