#pragma once

#include <optional>
#include <string>

#include "pointveil/core/tensor.h"

// Detects damaged checkpoints. Each `find_` function returns the name of a damaged tensor, if any.

namespace pointveil {

/// These are hashes of the tensors' bytes, keyed by each tensor's name, dtype and shape.
using Checksums = std::map<std::string, std::string>;

Checksums checksums_of(const NamedTensors& tensors);

/// Finds a tensor that does not match its checksum. A tensor without one is skipped, so that
/// loading the state dict can report missing keys, unexpected keys and wrong shapes.
std::optional<std::string> find_changed_tensor(const NamedTensors& tensors,
                                               const Checksums& stored);

/// Finds a weight with a run of zeros, which neither initialisation nor training produces. It
/// serves for files without checksums.
std::optional<std::string> find_zeroed_weight(const NamedTensors& tensors);

/// Finds an Adam second moment that is zero where its first moment is not. It serves for an
/// optimiser state without checksums, and finds nothing if `beta2` is low enough for training to
/// cause that.
std::optional<std::string> find_zeroed_moment(const NamedTensors& state, double beta2);

}  // namespace pointveil
