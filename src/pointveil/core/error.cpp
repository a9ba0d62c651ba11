#include "pointveil/core/error.h"

#include <c10/util/Exception.h>

#include <filesystem>

namespace pointveil {

bool is_out_of_memory(const std::exception& failure) {
  const auto* torch = dynamic_cast<const c10::Error*>(&failure);
  return dynamic_cast<const std::bad_alloc*>(&failure) != nullptr ||
         dynamic_cast<const c10::OutOfMemoryError*>(&failure) != nullptr ||
         (torch != nullptr && torch->msg().find("can't allocate") != std::string::npos);
}

std::string message_of(const std::exception& failure) {
  if (is_out_of_memory(failure))
    return "out of memory: lower --tile-points or --threads, or use --device cpu";
  if (const auto* file = dynamic_cast<const std::filesystem::filesystem_error*>(&failure))
    return file->path1().string() + ": " + file->code().message();
  if (const auto* torch = dynamic_cast<const c10::Error*>(&failure))
    return torch->what_without_backtrace();
  return failure.what();
}

}  // namespace pointveil
