// HDF5, through HighFive: the arrays of numbers at the top of a file.

#include <hdf5.h>
#include <hdf5_hl.h>

#include <highfive/highfive.hpp>

#include "pointveil/core/json.h"
#include "pointveil/io/arrays/npy.h"
#include "pointveil/io/bytes.h"
#include "pointveil/io/child_process.h"

namespace pointveil::io {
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

/// For each array, sends what it is as JSON and then its values. An empty message ends them.
void decode_hdf5(std::string_view bytes, const ChildProcess::Send& send) try {
  H5PLset_loading_state(0);  // a file may name a filter, which would be loaded as code
  const hid_t opened =
      H5LTopen_file_image(const_cast<char*>(bytes.data()), bytes.size(),
                          H5LT_FILE_IMAGE_DONT_COPY | H5LT_FILE_IMAGE_DONT_RELEASE);
  if (opened < 0) throw Error("it is not a whole HDF5 file: is it cut short?");
  const Image file(opened);
  double unpacked = 0;
  for (const std::string& name : file.listObjectNames()) {
    const std::optional<HighFive::DataSet> set = numbers_named(file, name);
    if (!set) continue;
    const bool is_float = set->getDataType().getClass() == HighFive::DataTypeClass::Float;
    const bool is_single = set->getDataType().getSize() <= (is_float ? 4 : 2);
    double size = is_single ? 4 : 8;
    for (const size_t extent : set->getDimensions()) size *= static_cast<double>(extent);
    check_unpacked_size(static_cast<uint64_t>(std::min(unpacked += size, 1e18)));
    if (size > 4 * kBestDeflateRatio * static_cast<double>(set->getStorageSize()))
      throw Error("its array '{}' holds less than it claims", name);

    std::string values(static_cast<size_t>(size), '\0');
    set->read_raw(values.data(), is_single ? HighFive::create_datatype<float>()
                                           : HighFive::create_datatype<double>());
    send(to_text({{"name", name}, {"shape", set->getDimensions()}, {"single", is_single}}));
    send(values);
  }
  send({});
} catch (const HighFive::Exception& cause) {
  throw Error("it is damaged, or compressed otherwise than by gzip: {}", cause.what());
}

}  // namespace

Arrays parse_hdf5(std::string_view bytes) {
  const ChildProcess decoder(bytes.size(), [&](const auto& send) { decode_hdf5(bytes, send); });
  Arrays arrays;
  for (std::string message = decoder.receive(); !message.empty(); message = decoder.receive()) {
    const Json facts = Json::parse(message);
    const auto values = std::make_shared<const std::string>(decoder.receive());
    Array& array = arrays[facts["name"]] =
        Array::dense({facts["single"] == true ? at::kFloat : at::kDouble}, facts["shape"], *values);
    array.owner = values;
  }
  return arrays;
}

}  // namespace pointveil::io
