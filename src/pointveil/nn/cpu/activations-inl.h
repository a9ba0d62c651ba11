// Highway includes this once for each target, hence the toggling guard.
#if defined(POINTVEIL_NN_CPU_ACTIVATIONS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef POINTVEIL_NN_CPU_ACTIVATIONS_INL_H
#undef POINTVEIL_NN_CPU_ACTIVATIONS_INL_H
#else
#define POINTVEIL_NN_CPU_ACTIVATIONS_INL_H
#endif

#include <numbers>

#include "pointveil/ops/cpu/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace pointveil::simd::HWY_NAMESPACE {

/// Evaluates a polynomial whose coefficients are given from the constant term up.
template <typename... Rest>
HWY_INLINE Floats polynomial(Floats x, float constant, Rest... rest) {
  if constexpr (sizeof...(rest) == 0) {
    return splat(constant);
  } else {
    return hn::MulAdd(polynomial(x, rest...), x, splat(constant));
  }
}

/// e^x for x <= 0, to float32's precision. x is clamped at -40: e^-40 is negligible beside 1, and
/// multiplying by anything smaller gives denormals, which are slow.
HWY_INLINE Floats exp_of_negative(Floats x) {
  x = hn::IfThenElse(x < splat(-40), splat(-40), x);  // unlike Max, this keeps a NaN
  const Ints exponent = hn::NearestInt(x * splat(std::numbers::log2e_v<float>));
  const Floats float_exponent = hn::ConvertTo(kF, exponent);
  // ln 2 in two parts, the first of which multiplies exactly.
  const Floats rest = hn::MulAdd(float_exponent, splat(2.12194440e-4F),
                                 hn::NegMulAdd(float_exponent, splat(0.693359375F), x));
  const Floats power = hn::BitCast(kF, hn::ShiftLeft<23>(exponent + splat_index(127)));
  return power *
         polynomial(rest, 1.F, 1.F, 1.F / 2, 1.F / 6, 1.F / 24, 1.F / 120, 1.F / 720, 1.F / 5040);
}

struct ValueAndDerivative {
  Floats value;
  Floats derivative;
};

/// GELU, x Φ(x), and its derivative. Φ is from Abramowitz and Stegun 26.2.17, whose error is below
/// 7.5e-8.
HWY_INLINE ValueAndDerivative gelu(Floats x) {
  constexpr float kPeakDensity = std::numbers::inv_sqrtpi_v<float> / std::numbers::sqrt2_v<float>;
  const Floats density = splat(kPeakDensity) * exp_of_negative(splat(-0.5F) * x * x);
  const Floats t = splat(1) / hn::MulAdd(hn::Abs(x), splat(0.2316419F), splat(1));
  const Floats tail =
      density * t *
      polynomial(t, 0.319381530F, -0.356563782F, 1.781477937F, -1.821255978F, 1.330274429F);
  const Floats cdf = hn::IfThenElse(x < splat(0), tail, splat(1) - tail);
  return {x * cdf, hn::MulAdd(x, density, cdf)};
}

}  // namespace pointveil::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
