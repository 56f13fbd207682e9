// The account of every line: lines = used + filtered + skipped + dropped.
#pragma once

#include <array>
#include <cstdint>
#include <numeric>
#include <string_view>

namespace logmill {

// What became of a line. Reasons for dropping come first, in the order in which they apply.
enum class Verdict : std::uint8_t {
  kLineTooLong,
  kMalformed,
  kTooFewFields,
  kBlankField,
  kBadNumber,
  kBadTime,
  kUsed,
  kFiltered,
  kSkipped,
};

inline constexpr std::array<std::string_view, 6> kDropReasons = {"line_too_long", "malformed",  "too_few_fields",
                                                                 "blank_field",   "bad_number", "bad_time"};

constexpr std::size_t indexOf(Verdict verdict) { return static_cast<std::size_t>(verdict); }
constexpr bool isDropped(Verdict verdict) { return verdict < Verdict::kUsed; }

// Each worker keeps its own, and they are added at the end.
struct Counters {
  std::uint64_t files = 0;
  std::uint64_t bytes = 0;
  std::array<std::uint64_t, indexOf(Verdict::kSkipped) + 1> byVerdict{};

  std::uint64_t& operator[](Verdict verdict) { return byVerdict[indexOf(verdict)]; }
  std::uint64_t operator[](Verdict verdict) const { return byVerdict[indexOf(verdict)]; }

  [[nodiscard]] std::uint64_t lines() const {
    return std::accumulate(byVerdict.begin(), byVerdict.end(), std::uint64_t{0});
  }
  [[nodiscard]] std::uint64_t dropped() const {
    return std::accumulate(byVerdict.begin(), byVerdict.begin() + kDropReasons.size(), std::uint64_t{0});
  }

  Counters& operator+=(const Counters& other) {
    files += other.files;
    bytes += other.bytes;
    for (std::size_t i = 0; i < byVerdict.size(); ++i) byVerdict[i] += other.byVerdict[i];
    return *this;
  }
};

}  // namespace logmill
