#pragma once

#include "pointveil/core/files.h"
#include "pointveil/io/column_map.h"
#include "pointveil/io/scalar_type.h"

// The writers that the records of `formats()` name. Each replaces `out` atomically. Call them
// through `write_labelled`, which first adapts the table to what the format can hold.

namespace pointveil::io {

/// What a writer needs besides the table.
struct WriteOptions {
  size_t label_column = 0;  ///< The column that becomes the classification of a LAS file.
  Tensor triangles;         ///< int64 [F, 3], row indices into the table; undefined without faces.
  /// The writer passes this to the file's `commit`. It sets a stamp that is not in the header.
  std::function<void(const Path&)> before_commit;
};

void write_csv(const Table& table, const Path& out, const WriteOptions& options);
/// Separates the columns with spaces.
void write_xyz(const Table& table, const Path& out, const WriteOptions& options);
/// Writes a float64 array of shape [rows, columns].
void write_npy(const Table& table, const Path& out, const WriteOptions& options);
void write_pcd(const Table& table, const Path& out, const WriteOptions& options);
void write_ply(const Table& table, const Path& out, const WriteOptions& options);
/// Writes LAS 1.4, which is compressed if `out` ends in .laz.
void write_las(const Table& table, const Path& out, const WriteOptions& options);

/// Writes each row's values in their columns' types, little-endian and without padding.
inline void write_records(const Table& table, BufferedFile& file) {
  table.for_each([&](const Row& row) {
    for (size_t i = 0; i < row.values.size(); ++i)
      file.write(ScalarType{table.columns[i].type}.bytes_of(row.values[i]));
  });
}

}  // namespace pointveil::io
