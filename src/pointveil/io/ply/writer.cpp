#include "pointveil/io/stamp.h"
#include "pointveil/io/writers.h"

namespace pointveil::io {

void write_ply(const Table& table, const Path& out, const WriteOptions& options) {
  static const std::map<at::ScalarType, const char*> names{
      {at::kChar, "char"}, {at::kByte, "uchar"},  {at::kShort, "short"}, {at::kUInt16, "ushort"},
      {at::kInt, "int"},   {at::kUInt32, "uint"}, {at::kFloat, "float"}, {at::kDouble, "double"}};
  BufferedFile file(out);
  file.write(fmt::format("ply\nformat binary_little_endian 1.0\ncomment {}{}\nelement vertex {}\n",
                         kStampPrefix, table.stamp, table.rows));
  for (const Column& column : table.columns)
    file.write(fmt::format("property {} {}\n", names.at(column.type), column.name));
  const Tensor& triangles = options.triangles;
  const int64_t faces = triangles.defined() ? triangles.size(0) : 0;
  if (faces > 0)
    file.write(fmt::format("element face {}\nproperty list uchar int vertex_indices\n", faces));
  file.write("end_header\n");

  write_records(table, file);
  if (faces > 0) {
    const Tensor corners = triangles.to(at::kInt).contiguous().view(at::kByte);
    const Tensor rows = at::cat({at::full({faces, 1}, 3, at::kByte), corners}, 1);
    file.write(bytes_in(rows));
  }
  file.commit(options.before_commit);
}

}  // namespace pointveil::io
