#include "pointveil/core/random.h"

#include <ATen/CPUGeneratorImpl.h>

#include <cmath>
#include <numbers>
#include <numeric>

#include "pointveil/core/error.h"
#include "pointveil/core/hash.h"

namespace pointveil {

Random::Random(std::string_view purpose, std::initializer_list<int64_t> key)
    : state_(hash_text(purpose)) {
  for (const int64_t part : key) state_ = hash_combine(state_, part);
}

uint64_t Random::bits() { return scramble(state_ += kGoldenRatio); }

double Random::uniform(double low, double high) {
  return low + (high - low) * (static_cast<double>(bits() >> 11) * 0x1p-53);
}

int64_t Random::below(int64_t count) {
  return static_cast<int64_t>((static_cast<unsigned __int128>(bits()) * count) >> 64);
}

double Random::normal() {
  const double radius = std::sqrt(-2 * std::log(1 - uniform()));
  return radius * std::cos(2 * std::numbers::pi * uniform());
}

Tensor Random::choose(int64_t count, int64_t range) {
  if (count < 0 || count > range)
    throw Error("choose: cannot sample {} of {} values without replacement", count, range);
  const Tensor values = at::empty({range}, at::kLong);
  const auto pool = elements<int64_t>(values);
  std::iota(pool.begin(), pool.end(), 0);
  for (int64_t i = 0; i < count; ++i) std::swap(pool[i], pool[i + below(range - i)]);
  return values.narrow(0, 0, count);
}

at::Generator Random::generator(at::Device device) {
  if (device.is_cpu()) return at::detail::createCPUGenerator(bits());
  at::Generator seeded = at::globalContext()
                             .getAcceleratorHooksInterface(device.type())
                             .getNewGenerator(device.index());
  seeded.set_current_seed(bits());
  return seeded;
}

}  // namespace pointveil
