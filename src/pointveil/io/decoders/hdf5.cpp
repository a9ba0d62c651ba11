// HDF5, through HighFive: the arrays of numbers at the top of a file.

#include <hdf5.h>
#include <hdf5_hl.h>

#include <highfive/highfive.hpp>

#include "pointveil/core/json.h"
#include "pointveil/io/bytes.h"
#include "pointveil/io/decoders/decoder.h"

namespace pointveil::io::decoders {
namespace {

/// HighFive opens files by name alone, and keeps this constructor for its own kind.
struct Image : HighFive::File {
  explicit Image(hid_t opened) : File(opened) {}
};

/// Links and data sets may point to other files, anywhere on the disk. Those are not followed.
std::optional<HighFive::DataSet> numbers_named(const HighFive::File& file,
                                               const std::string& name) {
  if (file.getLinkType(name) != HighFive::LinkType::Hard ||
      file.getObjectType(name) != HighFive::ObjectType::Dataset) {
    return std::nullopt;
  }
  HighFive::DataSet set = file.getDataSet(name);
  const auto kind = set.getDataType().getClass();
  if (kind != HighFive::DataTypeClass::Integer && kind != HighFive::DataTypeClass::Float)
    return std::nullopt;
  const auto storage = set.getCreatePropertyList();
  if (H5Pget_external_count(storage.getId()) != 0 || H5Pget_layout(storage.getId()) == H5D_VIRTUAL)
    throw Error("its array '{}' is kept in another file, which is not read", name);
  return set;
}

/// Whether float32 holds its values. The others are sent as float64.
bool is_single(const HighFive::DataSet& set) {
  const bool is_float = set.getDataType().getClass() == HighFive::DataTypeClass::Float;
  return set.getDataType().getSize() <= (is_float ? 4 : 2);
}

double unpacked_size(const HighFive::DataSet& set) {
  double size = is_single(set) ? 4 : 8;
  for (const size_t extent : set.getDimensions()) size *= static_cast<double>(extent);
  return size;
}

}  // namespace

/// Sends a list of the arrays as JSON and, if the job then asks, the values of each.
void decode(std::string_view input) try {
  H5PLset_loading_state(0);  // a file may name a filter, which would be loaded as code
  const hid_t opened =
      H5LTopen_file_image(const_cast<char*>(input.data()), input.size(),
                          H5LT_FILE_IMAGE_DONT_COPY | H5LT_FILE_IMAGE_DONT_RELEASE);
  if (opened < 0) throw Error("it is not a whole HDF5 file: is it cut short?");
  const Image file(opened);
  std::vector<HighFive::DataSet> sets;
  Json list = Json::array();
  double unpacked = 0;
  for (const std::string& name : file.listObjectNames()) {
    const std::optional<HighFive::DataSet> set = numbers_named(file, name);
    if (!set) continue;
    check_unpacked_size(static_cast<uint64_t>(std::min(unpacked += unpacked_size(*set), 1e18)));
    if (unpacked_size(*set) > 4 * kBestDeflateRatio * static_cast<double>(set->getStorageSize()))
      throw Error("its array '{}' holds less than it claims", name);
    sets.push_back(*set);
    list.push_back({{"name", name}, {"shape", set->getDimensions()}, {"single", is_single(*set)}});
  }
  send(to_text(list));

  receive();
  for (const HighFive::DataSet& set : sets) {
    std::string values(static_cast<size_t>(unpacked_size(set)), '\0');
    set.read_raw(values.data(), is_single(set) ? HighFive::create_datatype<float>()
                                               : HighFive::create_datatype<double>());
    send(values);
  }
} catch (const HighFive::Exception& cause) {
  if (errno == ENOMEM) report_out_of_memory();  // HDF5 allocates with malloc
  throw Error("it is damaged, or compressed otherwise than by gzip: {}", cause.what());
}

}  // namespace pointveil::io::decoders
