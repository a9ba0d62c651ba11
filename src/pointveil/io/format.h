#pragma once

#include <string>

#include "pointveil/core/files.h"
#include "pointveil/io/arrays/array.h"
#include "pointveil/io/column_map.h"
#include "pointveil/io/geometry.h"

// The file formats of points and meshes. A file's extension decides its format. Errors give the
// cause without the path, which the caller adds with `about`.

namespace pointveil::io {

class ScanFile;
struct WriteOptions;

/// All that the library knows about one file format. To add a format, put its code in a folder of
/// io/, declare its functions in readers.h and writers.h, and add its record to `formats()`.
///
/// A format that the build leaves out keeps its record. Its reader throws an error that names the
/// CMake option, so its files are reported and never skipped as unknown.
struct Format {
  /// How a labelled table is written as a new file, and what such a file can hold.
  struct Writer {
    /// Null if the format can only be read.
    void (*write)(const Table& table, const Path& out, const WriteOptions& options) = nullptr;
    /// Whether it takes any table as it is. Other writers get only the numeric columns, with x, y
    /// and z first and with names that are single words.
    bool keeps_text = false;
    bool keeps_column_names = true;
    bool keeps_crs = false;  ///< Only a CRS that has a WKT can be kept.
    bool keeps_faces = false;
    bool needs_8_bit_colour = false;
    std::string_view label_field;  ///< The name of the labels, if the format prescribes one.
    int64_t max_code = std::numeric_limits<int32_t>::max();  ///< The largest class code it holds.
  };

  /// Where an output of `predict` has its stamp: see stamp.h.
  enum class StampLocation : uint8_t {
    kExtendedAttribute,  ///< `stamper` sets it on the file.
    kHeader              ///< The writer stores `Table::stamp`, and the reader restores it.
  };

  std::string_view name;
  std::vector<std::string_view> extensions;  ///< They are in lower case, with the dot.

  bool is_text = false;          ///< It has one point on each line, in columns that may be unnamed.
  bool is_scanner_only = false;  ///< It holds scans, and never shapes.
  double bytes_per_point = 24;   ///< The typical figure, from which a file's points are estimated.
  /// Reads the number of points from the header. Null if the estimate has to serve.
  int64_t (*count_points)(std::string_view bytes) = nullptr;

  // Each format has one of these three readers. PLY has the first two. `bytes` is the whole file.
  Table (*read_table)(std::string_view bytes, const FieldOptions& options) = nullptr;
  Geometry (*read_mesh)(std::string_view bytes) = nullptr;
  Arrays (*read_arrays)(std::string_view bytes) = nullptr;

  /// Opens a file as a `ScanFile` whose `write` makes a copy with labels that keeps more than the
  /// table: the file's own bytes, or its faces. Null if such a copy is just the table written anew.
  std::unique_ptr<ScanFile> (*open_scan)(const Path& path, const FieldOptions& options) = nullptr;

  Writer writer;
  StampLocation stamp_location = StampLocation::kExtendedAttribute;
};

/// Returns the records of all formats.
const std::vector<Format>& formats();

/// Returns the record for the extension of `path`. An unknown extension gives a record with no
/// name, no extensions and no functions.
const Format& format_of(const Path& path);

/// Returns the extension in lower case, with its dot.
std::string extension_of(const Path& path);

/// Whether a format has the extension of `path`, even one that this build leaves out.
bool is_supported(const Path& path);
/// These return ".las, .laz, ...", for messages.
std::string supported_formats();
std::string writable_formats();

/// Whether the format is LAS or LAZ.
bool is_las(const Path& path);
/// Whether the format is only for meshes: OFF, OBJ, STL or GLB. PLY is for point clouds too.
bool is_mesh_format(const Path& path);
/// Whether the format has one point on each line: PTS, XYZ, TXT, CSV, TSV or ASC.
bool is_text_format(const Path& path);
/// Whether the format is NPY, NPZ or HDF5, in which one file may hold many shapes.
bool is_array_format(const Path& path);
/// Whether the format holds only scans: LAS, LAZ, E57, PTX or KITTI's BIN.
bool is_scanner_format(const Path& path);

/// Estimates a file's number of points from its header or its size. Returns 0 if that fails.
double estimate_points(const Path& path);

/// Memory-maps a file, and throws if it is empty.
std::shared_ptr<const MappedFile> map_nonempty(const Path& path);

/// Reads the points of a file of any format. A mesh gives its vertices.
Table read_table(const Path& path, const FieldOptions& options);

/// Reads a PLY, OFF, OBJ, STL or GLB file.
Geometry read_mesh(const Path& path);

/// Reads an NPY, NPZ or HDF5 file. The arrays keep their bytes alive.
Arrays read_arrays(const Path& path);

/// Reads the array of an NPY file.
Array read_array(const Path& path);

}  // namespace pointveil::io
