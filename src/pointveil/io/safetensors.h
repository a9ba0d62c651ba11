#pragma once

#include <map>
#include <string>

#include "pointveil/core/files.h"
#include "pointveil/core/tensor.h"

namespace pointveil {

/// The content of a .safetensors file, which is a JSON header and raw values. Loading runs no code.
struct TensorFile {
  NamedTensors tensors;
  std::map<std::string, std::string> metadata;
  /// Whether the file that was read had checksums. Files from other programs have none.
  bool verified = false;

  /// Loads the tensors onto the CPU. An error names the file and the fault, such as a wrong
  /// checksum.
  static TensorFile read(const Path& path);
  /// Writes the file atomically, with the tensors' checksums added to the metadata. Equal contents
  /// give identical bytes.
  void write(const Path& path) const;
};

}  // namespace pointveil
