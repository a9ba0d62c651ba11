#include "pointveil/workflows/probe/linear_svm.h"

#include <svm.h>

#include <mutex>

#include "pointveil/core/random.h"
#include "pointveil/core/threads.h"

namespace pointveil {
namespace {

constexpr int64_t kFolds = 5;
constexpr int64_t kMaxValidationRows = 2000;

/// The grid runs from the middle outwards, so that a tie goes to the less extreme C.
constexpr auto kGridOfC = std::to_array({0.03, 0.01, 0.1, 0.003, 0.3, 0.001, 1.0});

/// A dense matrix in libsvm's sparse format.
class SvmMatrix {
 public:
  explicit SvmMatrix(const Tensor& matrix)
      : nodes_(matrix.size(0) * (matrix.size(1) + 1), {-1, 0}) {
    const auto values = matrix.accessor<float, 2>();
    for (int64_t row = 0; row < matrix.size(0); ++row) {
      starts.push_back(&nodes_[row * (matrix.size(1) + 1)]);
      for (int column = 0; column < matrix.size(1); ++column)
        starts.back()[column] = {column + 1, values[row][column]};
    }
  }

  std::vector<svm_node*> starts;

 private:
  std::vector<svm_node> nodes_;  // each row ends at index -1
};

}  // namespace

Tensor LinearSvm::classify(const Examples& train, const Tensor& queries) const {
  static std::once_flag silenced;
  std::call_once(silenced, svm_set_print_string_function, [](const char*) {});

  const Tensor mean = train.features.mean(0);
  const Tensor deviation = train.features.std(0, /*unbiased=*/false);
  const auto scaled = [&](const Tensor& features) {
    return standardise ? (features - mean) / at::where(deviation > 1e-6, deviation, 1) : features;
  };
  // libsvm gives a tied vote to the class that it met first.
  const Examples sorted = train.select(train.classes.argsort(/*stable=*/true, 0, false));
  SvmMatrix rows(scaled(sorted.features));
  const Tensor classes = sorted.classes.to(at::kDouble).contiguous();
  const svm_problem problem{static_cast<int>(classes.size(0)), classes.data_ptr<double>(),
                            rows.starts.data()};
  const svm_parameter parameters{.svm_type = C_SVC,
                                 .kernel_type = LINEAR,
                                 .cache_size = 200,
                                 .eps = 1e-3,
                                 .C = c,
                                 .shrinking = 1};
  const auto destroy = [](svm_model* fitted) { svm_free_and_destroy_model(&fitted); };
  const std::unique_ptr<svm_model, decltype(destroy)> model(svm_train(&problem, &parameters));

  const SvmMatrix inputs(scaled(queries));
  Tensor predicted = at::empty({queries.size(0)}, at::kLong);
  at::parallel_for(0, queries.size(0), 16, [&](int64_t begin, int64_t end) {
    for (int64_t row = begin; row < end; ++row)
      elements<int64_t>(predicted)[row] =
          std::llround(svm_predict(model.get(), inputs.starts[row]));
  });
  return predicted;
}

int64_t LinearSvm::cross_validate(const Examples& train, int64_t seed) const {
  const int64_t count = std::min(train.classes.size(0), kMaxValidationRows);
  const Examples shuffled =
      train.select(Random("folds", {seed}).choose(count, train.classes.size(0)));
  // Sorting by class and taking every fifth row stratifies the folds.
  const Examples sorted = shuffled.select(shuffled.classes.argsort(/*stable=*/true, 0, false));

  int64_t correct = 0;
  for (int64_t fold = 0; fold < std::min(kFolds, count); ++fold) {
    const Tensor held_out = at::arange(count) % kFolds == fold;
    const Examples validation = sorted.select(held_out.nonzero().flatten());
    const Examples fit = sorted.select(held_out.logical_not().nonzero().flatten());
    correct += classify(fit, validation.features).eq(validation.classes).sum().item<int64_t>();
  }
  return correct;
}

double LinearSvm::best_c(const Examples& train, int64_t seed, Monitor& monitor) {
  std::array<int64_t, kGridOfC.size()> correct{};
  for_each_with_progress(std::ssize(correct), "choosing C", monitor, [&](int64_t i) {
    correct.at(i) = LinearSvm{kGridOfC.at(i)}.cross_validate(train, seed);
  });
  return kGridOfC.at(std::ranges::max_element(correct) - correct.begin());
}

}  // namespace pointveil
