#include <sys/xattr.h>

#include "pointveil/io/format.h"
#include "pointveil/io/stamp.h"
#include "support/tables.h"

namespace pointveil::test {
namespace {

constexpr auto kTypes = std::to_array(
    {at::kChar, at::kByte, at::kShort, at::kUInt16, at::kInt, at::kFloat, at::kDouble});

/// Returns a table of projected coordinates rounded to millimetres, a label, and fields of any
/// type.
io::Table random_table(Random& random) {
  io::Table table{{{"x"}, {"y"}, {"z"}, {"label", at::kByte}}, 1 + random.below(300)};
  for (int64_t i = random.below(5); i > 0; --i)
    table.columns.push_back({fmt::format("field{}", i), kTypes.at(random.below(kTypes.size()))});
  std::vector<std::vector<double>> rows(table.rows);
  for (std::vector<double>& row : rows) {
    for (const double origin : {5e5, -5e6, 0.0})
      row.push_back((origin * 1000 + static_cast<double>(random.below(1'000'000))) / 1000);
    while (row.size() < table.columns.size()) {
      const bool is_float = c10::isFloatingType(table.columns[row.size()].type);
      row.push_back(static_cast<double>(random.below(128)) / (is_float ? -8 : 1));
    }
  }
  table.for_each = [rows](const io::Table::Visitor& visit) {
    for (const std::vector<double>& row : rows) visit({row});
  };
  return table;
}

TEST(Formats, ReadBackWhatWasWritten) {
  const Scratch scratch;
  Random random("round trip");
  for (int trial = 0; trial < 12; ++trial) {
    const io::Table table = random_table(random);
    const Tensor before = values_of(table);
    std::vector<int32_t> new_codes;
    std::vector<float> confidence;
    for (int64_t row = 0; row < table.rows; ++row) {
      new_codes.push_back(static_cast<int32_t>(random.below(200)) - 1);
      confidence.push_back(static_cast<float>(random.below(64)) / 64);
    }
    const io::PointLabels labelling{new_codes, confidence, "0123456789abcdef"};
    const Tensor codes = at::tensor(new_codes).to(at::kDouble);

    for (const std::string format : {"las", "laz", "ply", "pcd", "csv", "xyz", "npy"}) {
      SCOPED_TRACE(fmt::format("{}, trial {}", format, trial));
      const Path path = scratch.path / ("a é." + format);
      EXPECT_THAT(io::write_labelled(table, io::ColumnMap::of(table, {}), labelling, path),
                  testing::SizeIs(format == "npy" ? 1 : 0));
      io::FieldOptions options;
      if (format == "npy") {
        options.columns = table.names();
        options.columns.insert(options.columns.end(), {"confidence", "original_class"});
      }
      const io::Table read = io::read_table(path, options);
      const Tensor after = values_of(read);
      const auto column = [&](const std::string& name) {
        return after.select(1, io::find_column(read, name).value());
      };
      for (int64_t i = 0; const std::string& name : table.names()) {
        const Tensor expected = before.select(1, i++);
        EXPECT_LT((column(name == "label" ? "original_class" : name) - expected)
                      .abs()
                      .max()
                      .item<double>(),
                  1e-8)
            << name;
      }
      EXPECT_TRUE(after.select(1, io::ColumnMap::of(read, {}).label.value())
                      .equal(at::where(codes < 0, before.select(1, 3), codes)));
      EXPECT_TRUE(column("confidence").equal(at::tensor(confidence).to(at::kDouble)));
      if (format[0] == 'l' || format[0] == 'p') EXPECT_EQ(read.stamp, labelling.stamp);
    }
  }
}

TEST(Formats, EachHaveAReaderAndTheirOwnExtensions) {
  for (const io::Format& format : io::formats()) {
    EXPECT_TRUE(format.read_table || format.read_mesh || format.read_arrays) << format.name;
    for (const std::string_view extension : format.extensions)
      EXPECT_EQ(&io::format_of(fmt::format("a{}", extension)), &format) << extension;
  }
  EXPECT_FALSE(io::is_supported("a.docx") || io::is_writable("a.docx") || io::is_supported("a"));
}

TEST(Formats, KeepTheStampWhereTheirRecordSays) {
  const Scratch scratch;
  Random random("stamps");
  const io::Table table = random_table(random);
  const std::vector<int32_t> codes(table.rows, 2);
  const std::vector<float> confidence(table.rows, 1);
  const io::PointLabels labels{codes, confidence, "0123456789abcdef"};
  const bool has_attributes = ::setxattr(scratch.path.c_str(), "user.test", "", 0, 0) == 0;
  for (const io::Format& format : io::formats()) {
    if (format.writer.write == nullptr) continue;
    SCOPED_TRACE(format.name);
    const bool is_in_header = format.stamp_location == io::Format::StampLocation::kHeader;
    const Path path = scratch.path / fmt::format("a{}", format.extensions[0]);
    io::write_labelled(table, io::ColumnMap::of(table, {}), labels, path);
    EXPECT_EQ(io::stamp_of(path), is_in_header || has_attributes ? labels.stamp : "");

    const Path copy = scratch.path / fmt::format("b{}", format.extensions[0]);
    write_atomically(copy, MappedFile(path).bytes());
    EXPECT_EQ(io::stamp_of(copy), is_in_header ? labels.stamp : "");
  }
}

}  // namespace
}  // namespace pointveil::test
