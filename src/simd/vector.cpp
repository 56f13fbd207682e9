// The vector kernels. Highway includes this file, and so the headers in vector/, once for each instruction set, which
// is why those headers have no guards. Each kernel turns bytes into masks, and does the rest with bit arithmetic.
#include <bit>
#include <utility>

#include "base/bytes.h"
#include "base/text/text.h"
#include "simd/kernels.h"
#include "simd/select_bit.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/vector.cpp"
#if defined(__x86_64__)
#define HWY_WANT_AVX3_DL
#define HWY_DISABLED_TARGETS (~(HWY_AVX2 | HWY_AVX3 | HWY_AVX3_DL | HWY_SCALAR | HWY_EMU128))
#else
#define HWY_COMPILE_ONLY_STATIC
#endif
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#if (HWY_TARGET & (HWY_AVX2 | HWY_AVX3 | HWY_AVX3_DL)) || defined(__aarch64__)
HWY_BEFORE_NAMESPACE();
namespace logmill::HWY_NAMESPACE {
namespace {

#include "simd/vector/masks.h"
// Each group of headers depends on the groups above it, so the order matters.
#include "simd/vector/delimiters.h"
// The kernels.
#include "simd/vector/access.h"
#include "simd/vector/columns.h"
#include "simd/vector/json.h"
#include "simd/vector/lines.h"
#include "simd/vector/search.h"

constexpr Kernels named(std::string_view name) {
  return {name,     splitLines, splitColumns, findOddQuoting, splitWords,   markAccess,
          takeRuns, runSize,    findBytes,    findLiterals,   keepLiterals, copyJsonText};
}

}  // namespace
}  // namespace logmill::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

#if HWY_ONCE
namespace logmill {

std::vector<const Kernels*> vectorKernels() {
  std::vector<const Kernels*> available;
#if defined(__x86_64__)
  const bool hasAvx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") &&
                       __builtin_cpu_supports("bmi2") && __builtin_cpu_supports("fma") &&
                       __builtin_cpu_supports("pclmul");
  [[maybe_unused]] const bool hasAvx512 = hasAvx2 && __builtin_cpu_supports("avx512bw") &&
                                          __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512dq");
#if HWY_TARGETS & HWY_AVX3_DL
  static constexpr Kernels kVbmi2 = N_AVX3_DL::named("avx512vbmi2");
  if (hasAvx512 && __builtin_cpu_supports("avx512vbmi") && __builtin_cpu_supports("avx512vbmi2") &&
      __builtin_cpu_supports("avx512bitalg") && __builtin_cpu_supports("avx512vpopcntdq")) {
    available.push_back(&kVbmi2);
  }
#endif
#if HWY_TARGETS & HWY_AVX3
  static constexpr Kernels kAvx512 = N_AVX3::named("avx512");
  if (hasAvx512) available.push_back(&kAvx512);
#endif
#if HWY_TARGETS & HWY_AVX2
  static constexpr Kernels kAvx2 = N_AVX2::named("avx2");
  if (hasAvx2) available.push_back(&kAvx2);
#endif
#elif defined(__aarch64__)
  static constexpr Kernels kNeon = HWY_NAMESPACE::named("neon");
  available.push_back(&kNeon);
#endif
  return available;
}

}  // namespace logmill
#endif
