#pragma once

#include <map>
#include <string>

#include "pointveil/core/files.h"
#include "pointveil/core/tensor.h"

namespace pointveil {

/// The content of a .safetensors file: a JSON index and raw values, so reading runs no code.
struct TensorFile {
  NamedTensors tensors;
  std::map<std::string, std::string> metadata;

  /// An error names the file and what is wrong with it.
  static TensorFile read(const Path& path);
  /// Atomic. Equal contents give equal bytes.
  void write(const Path& path) const;
};

}  // namespace pointveil
