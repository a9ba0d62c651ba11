#include "pointveil/run/metrics_log.h"

#include <fcntl.h>

#include <fstream>

namespace pointveil {

MetricsLog::MetricsLog(const Path& path, int64_t steps_done)
    : file_(path, O_WRONLY | O_CREAT | O_APPEND) {
  std::filesystem::resize_file(path, read(path, steps_done, [](const Json&) {}));
}

size_t MetricsLog::read(const Path& path, int64_t last,
                        const std::function<void(const Json&)>& visit) {
  std::ifstream file(path);  // not mapped: a trainer in another process may cut it short
  size_t bytes = 0;
  for (std::string line; std::getline(file, line) && !file.eof(); bytes += line.size() + 1) {
    const Json row = Json::parse(line, nullptr, /*allow_exceptions=*/false);
    if (!row.contains("step") || !row["step"].is_number_integer() || row["step"] > last) break;
    visit(row);
  }
  return bytes;
}

}  // namespace pointveil
