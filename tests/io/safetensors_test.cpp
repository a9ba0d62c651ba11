#include "pointveil/io/safetensors.h"

#include "pointveil/io/tensor_checksums.h"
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

TEST(TensorFile, RefusesAChangeToAnyByteOfItsTensors) {
  const Scratch scratch;
  const Path path = scratch.path / "a.safetensors";
  TensorFile{{{"values", at::arange(5, at::kFloat)}}}.write(path);
  const std::string whole(MappedFile(path).bytes());
  for (size_t back = 1; back <= 5 * sizeof(float); ++back) {
    std::string changed = whole;
    changed[whole.size() - back] ^= 1;
    EXPECT_THAT([&] { TensorFile::read(scratch.write("b.safetensors", changed)); },
                fails_with("values does not match its checksum"));
  }
}

TEST(CheckpointDamage, IsNotReportedForZerosThatTrainingProduces) {
  const Tensor stem = at::ones({27, 8, 16});
  stem.slice(1, 0, 7).zero_();  // inputs that a pre-trained encoder has never seen
  NamedTensors state{{"model.stem.weight", stem},
                     {"model.norm.bias", at::zeros({64})},
                     {"model.norm.running_var", at::zeros({64})},
                     {"optimiser.first_moment.stem.weight", at::zeros({64})},
                     {"optimiser.second_moment.stem.weight", at::zeros({64})}};
  EXPECT_EQ(find_zeroed_weight(state), std::nullopt);
  EXPECT_EQ(find_zeroed_moment(state, 0.999), std::nullopt);

  stem[26].zero_();
  state["optimiser.first_moment.stem.weight"].fill_(1e-3);
  EXPECT_EQ(find_zeroed_weight(state), "model.stem.weight");
  EXPECT_EQ(find_zeroed_moment(state, 0.999), "optimiser.second_moment.stem.weight");
  EXPECT_EQ(find_zeroed_moment(state, 0), std::nullopt);
}

}  // namespace
}  // namespace pointveil::test
