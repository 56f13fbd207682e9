// The limits that the manual states, and the tuning numbers that more than one part depends on.
#pragma once

#include <cstddef>

namespace logmill {

inline constexpr std::size_t kKiB = 1024;
inline constexpr std::size_t kMiB = 1024 * kKiB;

inline constexpr std::size_t kMaxLineBytes = 16 * kMiB;
inline constexpr std::size_t kMaxColumns = 65536;
inline constexpr std::size_t kMaxNesting = 256;
inline constexpr std::size_t kMaxExpressionHeight = 1024;
inline constexpr std::size_t kMaxArrays = 16;
inline constexpr std::size_t kMaxOverNesting = 4;
inline constexpr std::size_t kMaxPivotColumns = 1000;
inline constexpr std::size_t kMaxThreads = 1024;
inline constexpr std::size_t kMaxContextRecords = 100'000;
inline constexpr std::size_t kMaxPartitions = 512;
inline constexpr std::size_t kLeastMemory = 1'000'000;
inline constexpr std::size_t kLeastReportMemory = 32'000'000;

// Every line and every value in a batch is followed by this many readable bytes, called its padding. The padding lets
// SIMD kernels load whole vectors.
inline constexpr std::size_t kPadding = 64;

// A batch is small enough that its lines stay in cache between passes, and large enough to hide a lookup's latency.
inline constexpr std::size_t kBatchRows = 256;

}  // namespace logmill
