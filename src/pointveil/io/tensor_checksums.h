#pragma once

#include <optional>
#include <string>

#include "pointveil/core/tensor.h"

// Tells a damaged checkpoint from a sound one. Each search gives the name of a damaged tensor.

namespace pointveil {

/// Hashes of the tensors' bytes, each under a key made of the tensor's name, type and shape.
using Checksums = std::map<std::string, std::string>;

Checksums checksums_of(const NamedTensors& tensors);

/// Finds a tensor that differs from its checksum. Those without one are passed over, so that
/// loading can name what is missing, unexpected or misshapen.
std::optional<std::string> find_changed_tensor(const NamedTensors& tensors,
                                               const Checksums& stored);

/// For files without checksums: finds a layer's weight with a run of zeros, which neither
/// initialisation nor training leaves.
std::optional<std::string> find_zeroed_weight(const NamedTensors& tensors);

/// For a trainer's state without checksums: finds a second moment of Adam that is zero where its
/// first moment is not. It finds none if `beta2` is so low that training can leave that.
std::optional<std::string> find_zeroed_moment(const NamedTensors& state, double beta2);

}  // namespace pointveil
