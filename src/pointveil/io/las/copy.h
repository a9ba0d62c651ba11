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

/// The record that tells readers how to unpack points with so many extra bytes.
std::string laszip_record(int format, size_t point_size, size_t extra_size);
/// A field's part of the record of extra bytes.
std::string descriptor_of(const NewField& field);

/// Changes point number `row`. Its bytes are the original's, followed by room for the new fields.
using PointEditor = std::function<void(uint64_t row, std::span<char> point)>;

/// How a copy differs from its original.
struct CopyOptions {
  bool compress = false;
  std::vector<NewField> fields;
  size_t edited_at = 0;  ///< the place in a record of the field whose values change
};

/// Refuses what `write_copy` could not write.
void check_copy(const Layout& las, const CopyOptions& options);

/// Copies a file's own bytes, with more extra fields and edited points, as LAS or LAZ. Only the
/// header's sizes and places, and the records that describe extra bytes and compression, change.
/// COPC's index would be wrong for the new chunks, and is dropped.
void write_copy(const Layout& las, const Path& out, const CopyOptions& options,
                const PointEditor& edit);

}  // namespace pointveil::io::las
