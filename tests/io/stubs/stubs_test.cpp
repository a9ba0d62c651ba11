// The files that a build compiles in place of E57, GLB, HDF5 and PROJ when it leaves those out.

#include <gmock/gmock.h>

#include "pointveil/core/files.h"
#include "pointveil/io/arrays/hdf5.h"
#include "pointveil/io/geo_keys.h"
#include "pointveil/io/readers.h"

namespace pointveil::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;
using testing::ThrowsMessage;

TEST(MissingFormat, NamesItsCMakeOption) {
  EXPECT_THAT([] { io::read_e57("ASTM-E57", {}); },
              ThrowsMessage<Error>(HasSubstr("-DPOINTVEIL_E57=ON")));
  EXPECT_THAT([] { io::parse_glb("glTF"); }, ThrowsMessage<Error>(HasSubstr("-DPOINTVEIL_GLB=ON")));
  for (const auto parse : {io::parse_hdf5, io::parse_hdf5_shapes}) {
    EXPECT_THAT([&] { parse("\x89HDF"); }, ThrowsMessage<Error>(HasSubstr("-DPOINTVEIL_HDF5=ON")));
  }
}

void expect_refused(const std::optional<io::Crs>& crs, const std::string& name) {
  ASSERT_TRUE(crs);
  EXPECT_THAT([&] { crs->check_usable(); },
              ThrowsMessage<Error>(AllOf(HasSubstr("-DPOINTVEIL_PROJ=ON"), HasSubstr("--unit"),
                                         HasSubstr(name), Not(HasSubstr("Reproject")))));
}

TEST(MissingProj, RefusesAWktButKeepsItForOutputs) {
  const std::string wkt = R"wkt(PROJCS["Oregon GIC Lambert (ft)",UNIT["foot",0.3048]])wkt";
  const std::optional<io::Crs> crs = io::Crs::from_wkt(wkt);
  expect_refused(crs, "Oregon GIC Lambert (ft)");
  EXPECT_EQ(crs.value().wkt1(), wkt);
}

TEST(MissingProj, RefusesGeoTiffKeys) {
  const auto crs_with = [](uint16_t key, uint16_t value) {
    const std::vector<uint16_t> directory{1, 1, 0, 1, key, 0, 1, value};
    return io::Crs::from_geo_keys({bytes_of(directory), "", ""});
  };
  expect_refused(crs_with(io::GeoKeys::kProjected, 2992), "EPSG:2992");
  expect_refused(crs_with(io::GeoKeys::kGeographic, 4326), "EPSG:4326");
  expect_refused(crs_with(io::GeoKeys::kVerticalUnit, 9002), "user-defined");
}

TEST(MissingProj, AcceptsAFileThatStatesNoCrs) {
  const io::GeoKeys no_keys("", "", "");
  EXPECT_FALSE(io::Crs::from_geo_keys(no_keys));
  EXPECT_FALSE(io::Crs::hints_at_other_unit(no_keys));
  EXPECT_FALSE(io::Crs::from_wkt("''"));
}

}  // namespace
}  // namespace pointveil::test
