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
  /// Whether the file that was read had checksums. Release 0.1.0 wrote none.
  bool verified = false;

  /// An error names the file and what is wrong with it, such as a tensor that fails its checksum.
  static TensorFile read(const Path& path);
  /// Atomic. It adds the tensors' checksums to the metadata. Equal contents give equal bytes.
  void write(const Path& path) const;
};

}  // namespace pointveil
