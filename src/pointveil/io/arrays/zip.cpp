#include "pointveil/io/arrays/zip.h"

#include <zip.h>

#include "pointveil/core/text.h"
#include "pointveil/io/bytes.h"

namespace pointveil::io {

Zip::Zip(std::string_view bytes) : size_(bytes.size()) {
  zip_source_t* source = zip_source_buffer_create(bytes.data(), bytes.size(), 0, nullptr);
  zip_t* opened = source == nullptr ? nullptr : zip_open_from_source(source, ZIP_RDONLY, nullptr);
  if (opened == nullptr) {
    zip_source_free(source);
    throw Error("it is not a whole zip archive: is it cut short?");
  }
  archive_.reset(opened, zip_discard);
}

std::vector<std::string> Zip::names() const {
  std::vector<std::string> result;
  for (int64_t i = 0; i < zip_get_num_entries(archive_.get(), 0); ++i) {
    if (const char* name = zip_get_name(archive_.get(), i, 0)) result.emplace_back(name);
  }
  return result;
}

std::string Zip::read(const std::string& name) const {
  zip_stat_t member{};
  if (zip_stat(archive_.get(), name.c_str(), 0, &member) != 0)
    throw Error("it has no member {}", excerpt(name));
  check_unpacked_size(member.size);
  check_unpacked_size(unpacked_ += member.size);
  if (member.size > kBestDeflateRatio * size_)
    throw Error("it has no room for the {} bytes that it claims for {}", member.size,
                excerpt(name));

  const std::unique_ptr<zip_file_t, decltype(&zip_fclose)> file(
      zip_fopen(archive_.get(), name.c_str(), 0), zip_fclose);
  std::string bytes(member.size + 1, '\0');  // Reading past the end verifies the checksum.
  if (file == nullptr ||
      std::cmp_not_equal(zip_fread(file.get(), bytes.data(), bytes.size()), member.size) ||
      zip_fread(file.get(), &bytes.back(), 1) != 0) {
    throw Error("its member {} is damaged or encrypted", excerpt(name));
  }
  bytes.pop_back();
  return bytes;
}

}  // namespace pointveil::io
