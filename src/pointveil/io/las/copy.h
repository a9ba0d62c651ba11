#pragma once

#include <functional>
#include <span>

#include "pointveil/core/files.h"
#include "pointveil/io/las/layout.h"

namespace pointveil::io::las {

struct NewField {
  std::string name;
  std::string description;
  ExtraField::Type type;
  size_t size;
};

/// Returns the LASzip VLR, with its header, for points with `extra_size` extra bytes.
std::string laszip_record(int format, size_t point_size, size_t extra_size);
/// Returns a field's descriptor for the Extra Bytes VLR.
std::string descriptor_of(const NewField& field);

/// Edits the point at index `row`. `point` is the original record, followed by the new fields'
/// bytes.
using PointEditor = std::function<void(uint64_t row, std::span<char> point)>;

/// How a copy differs from its original.
struct CopyOptions {
  bool compress = false;
  std::vector<NewField> fields;
  size_t edited_at = 0;  ///< The offset, within a point record, of the field that is edited.
};

/// Throws if `write_copy` would fail to lay out this copy.
void check_copy(const Layout& las, const CopyOptions& options);

/// Copies a file byte for byte as LAS or LAZ, with added extra fields and edited points. Besides
/// the points, only the header's sizes and offsets, the Extra Bytes VLR and the LASzip VLR change.
/// A COPC index would be wrong for the new chunks, so it is dropped.
void write_copy(const Layout& las, const Path& out, const CopyOptions& options,
                const PointEditor& edit);

}  // namespace pointveil::io::las
