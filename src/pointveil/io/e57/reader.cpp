// Reads E57 through its decoder program: all scans of the file, each transformed by its pose.

#include "pointveil/core/files.h"
#include "pointveil/core/json.h"
#include "pointveil/io/child_process.h"
#include "pointveil/io/readers.h"

namespace pointveil::io {

Table read_e57(std::string_view bytes, const FieldOptions& options) {
  if (!bytes.starts_with("ASTM-E57")) throw Error("it is not E57: it lacks that signature");
  const Json header = Json::parse(ChildProcess("e57", bytes).receive());
  Table table{.rows = header["points"]};
  for (const Json& column : header["columns"]) {
    const int bits = column["bits"];
    table.columns.push_back({column["name"], bits == 8    ? at::kByte
                                             : bits == 16 ? at::kUInt16
                                                          : at::kDouble});
  }
  // E57 coordinates are in metres, whatever the CRS says.
  const std::string wkt = header["crs"];
  table.crs = (wkt.empty() ? std::nullopt : Crs::from_wkt(wkt)).value_or(Crs());
  table.crs->horizontal = table.crs->vertical = metres_in(options.unit).value_or(1);

  table.for_each = [bytes, rows = table.rows,
                    width = table.columns.size()](const Table::Visitor& visit) {
    ChildProcess decoder("e57", bytes);
    decoder.receive();
    decoder.send("rows");
    for (int64_t done = 0; done < rows;) {
      const auto values = values_in<double>(decoder.receive());
      for (size_t at = 0; at + width <= values.size(); at += width, ++done)
        visit({std::span(values).subspan(at, width)});
    }
  };
  return table;
}

}  // namespace pointveil::io
