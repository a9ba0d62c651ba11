#include "pointveil/train/safetensors.h"

#include "support/support.h"

namespace pointveil::test {
namespace {

TEST(TensorFile, ReadsWhatItWroteAndRefusesEveryTruncation) {
  const Scratch scratch;
  const Path path = scratch.path / "a.safetensors";
  const TensorFile written{
      {{"matrix", at::arange(6.0).view({2, 3}).t()}, {"count", at::ones({}, at::kLong)}},
      {{"note", "é"}}};
  written.write(path);
  const TensorFile read = TensorFile::read(path);
  EXPECT_EQ(read.metadata, written.metadata);
  for (const auto& [name, tensor] : written.tensors)
    EXPECT_TRUE(read.tensors.at(name).equal(tensor));

  for (size_t size = std::filesystem::file_size(path); size-- > 0;) {
    std::filesystem::resize_file(path, size);
    EXPECT_THAT([&] { TensorFile::read(path); }, fails_with("not a whole safetensors file"));
  }
}

}  // namespace
}  // namespace pointveil::test
