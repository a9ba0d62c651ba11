// Decodes HDF5 with HighFive: the numeric datasets in the root group.

#include <hdf5.h>
#include <hdf5_hl.h>

#include <highfive/highfive.hpp>

#include "pointveil/core/json.h"
#include "pointveil/io/bytes.h"
#include "pointveil/io/decoders/decoder.h"

namespace pointveil::io::decoders {
namespace {

/// HighFive opens files only by name, and its constructor from a handle is protected.
struct InMemoryFile : HighFive::File {
  explicit InMemoryFile(hid_t opened) : File(opened) {}
};

/// Links and datasets may point to other files anywhere on the disk, so those are not followed.
std::optional<HighFive::DataSet> numeric_dataset(const HighFive::File& file,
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

/// Whether float32 holds the dataset's values exactly. Other datasets are sent as float64.
bool fits_float32(const HighFive::DataSet& set) {
  const bool is_float = set.getDataType().getClass() == HighFive::DataTypeClass::Float;
  return set.getDataType().getSize() <= (is_float ? 4 : 2);
}

double unpacked_size(const HighFive::DataSet& set) {
  double size = fits_float32(set) ? 4 : 8;
  for (const size_t extent : set.getDimensions()) size *= static_cast<double>(extent);
  return size;
}

}  // namespace

/// Sends a JSON list of the datasets and, if the job then asks for them, the values of each.
void decode(std::string_view input) try {
  H5PLset_loading_state(0);  // A filter that the file names would be loaded as a plug-in.
  const hid_t opened =
      H5LTopen_file_image(const_cast<char*>(input.data()), input.size(),
                          H5LT_FILE_IMAGE_DONT_COPY | H5LT_FILE_IMAGE_DONT_RELEASE);
  if (opened < 0) throw Error("it is not a whole HDF5 file: is it cut short?");
  const InMemoryFile file(opened);
  std::vector<HighFive::DataSet> sets;
  Json list = Json::array();
  double unpacked = 0;
  for (const std::string& name : file.listObjectNames()) {
    const std::optional<HighFive::DataSet> set = numeric_dataset(file, name);
    if (!set) continue;
    check_unpacked_size(static_cast<uint64_t>(std::min(unpacked += unpacked_size(*set), 1e18)));
    if (unpacked_size(*set) > 4 * kBestDeflateRatio * static_cast<double>(set->getStorageSize()))
      throw Error("its array '{}' holds less than it claims", name);
    sets.push_back(*set);
    list.push_back(
        {{"name", name}, {"shape", set->getDimensions()}, {"single", fits_float32(*set)}});
  }
  send(to_text(list));

  receive();
  for (const HighFive::DataSet& set : sets) {
    std::string values(static_cast<size_t>(unpacked_size(set)), '\0');
    set.read_raw(values.data(), fits_float32(set) ? HighFive::create_datatype<float>()
                                                  : HighFive::create_datatype<double>());
    send(values);
  }
} catch (const HighFive::Exception& cause) {
  if (errno == ENOMEM) report_out_of_memory();  // HDF5 allocates with malloc
  throw Error("it is damaged, or uses a compression other than gzip: {}", cause.what());
}

}  // namespace pointveil::io::decoders
