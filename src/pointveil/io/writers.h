#pragma once

#include "pointveil/core/files.h"
#include "pointveil/io/column_map.h"
#include "pointveil/io/scalar_type.h"

// One writer for each format. Each is atomic. All but text need columns of numbers, x, y and z
// first, whose names are single words.

namespace pointveil::io {

void write_text(const Table& table, const Path& out, char separator);
/// float64 [rows, columns].
void write_npy(const Table& table, const Path& out);
void write_pcd(const Table& table, const Path& out);
/// `triangles` is int64 [F, 3], rows of the table, or undefined.
void write_ply(const Table& table, const Path& out, const Tensor& triangles = {});
/// LAS 1.4. The column `label` becomes the classification.
void write_las(const Table& table, const Path& out, size_t label, bool compress);

/// Each row's values in their columns' types, little-endian and without gaps.
inline void write_records(const Table& table, BufferedFile& file) {
  table.for_each([&](const Row& row) {
    for (size_t i = 0; i < row.values.size(); ++i)
      file.write(ScalarType{table.columns[i].type}.bytes_of(row.values[i]));
  });
}

}  // namespace pointveil::io
