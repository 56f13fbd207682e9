// The accounting of input lines. Every line gets one verdict, so lines = used + filtered + skipped + dropped.
#pragma once

#include <array>
#include <cstdint>
#include <numeric>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace logmill {

// What happened to a line. The values before kUsed are reasons for dropping it; if several apply, the first one wins.
enum class Verdict : std::uint8_t {
  kLineTooLong,
  kMalformed,
  kTooManyFields,
  kTooFewFields,
  kBlankField,
  kBadNumber,
  kBadTime,
  kBadText,
  kUsed,      // The line went into the result.
  kFiltered,  // A filter of the query rejected the line.
  kSkipped,   // The line starts no record: it is blank or continues one, for example.
};

inline constexpr auto kVerdictNames =
    std::to_array<std::string_view>({"line_too_long", "malformed", "too_many_fields", "too_few_fields", "blank_field",
                                     "bad_number", "bad_time", "bad_text", "used", "filtered", "skipped"});

constexpr std::size_t indexOf(Verdict verdict) { return static_cast<std::size_t>(verdict); }
constexpr bool isDropped(Verdict verdict) { return verdict < Verdict::kUsed; }
// This needs only one comparison, whose result is the same for nearly all lines.
constexpr bool isUsedOrFiltered(Verdict verdict) {
  return static_cast<std::uint8_t>(indexOf(verdict) - indexOf(Verdict::kUsed)) <= 1;
}

inline constexpr std::size_t kDropReasons = indexOf(Verdict::kUsed);

// A line goes through up to this many steps: parsing, each filter in turn, and the reading of its keys and values. If
// there are more filters than fit, the last ones share a step.
inline constexpr std::size_t kFilterSteps = 16;
inline constexpr std::size_t kParsingStep = 0;    // Parsing includes --extract.
inline constexpr std::size_t kRequiringStep = 1;  // The fields of --require are tested.
inline constexpr std::size_t kFirstConditionStep = 2;

// The numbers of files, bytes and lines that were read. Each worker keeps its own, and they are added up at the end.
struct Counters {
  // The numbers of lines that stopped at one step.
  struct Step {
    std::uint64_t filtered = 0;
    std::uint64_t dropped = 0;
  };

  std::uint64_t files = 0;
  std::uint64_t bytes = 0;
  std::array<std::uint64_t, kVerdictNames.size()> byVerdict{};
  std::array<Step, kFilterSteps> byStep{};

  std::uint64_t& operator[](Verdict verdict) { return byVerdict[indexOf(verdict)]; }
  std::uint64_t operator[](Verdict verdict) const { return byVerdict[indexOf(verdict)]; }
  [[nodiscard]] std::uint64_t lines() const {
    return std::accumulate(byVerdict.begin(), byVerdict.end(), std::uint64_t{0});
  }
  [[nodiscard]] std::uint64_t dropped() const {
    return std::accumulate(byVerdict.begin(), byVerdict.begin() + kDropReasons, std::uint64_t{0});
  }

  Counters& operator+=(const Counters& other) {
    files += other.files;
    bytes += other.bytes;
    for (std::size_t i = 0; i < byVerdict.size(); ++i) byVerdict[i] += other.byVerdict[i];
    for (std::size_t i = 0; i < kFilterSteps; ++i) {
      byStep[i].filtered += other.byStep[i].filtered;
      byStep[i].dropped += other.byStep[i].dropped;
    }
    return *this;
  }
};

// A line that was dropped, kept so that a message can show it.
struct DroppedLine {
  Verdict reason = Verdict::kMalformed;
  std::uint64_t line = 0;  // Counts from 1 in its file, or in its chunk until the chunk's start is known.
  std::string text;        // Only the start of a line that is too long.
  std::string cause{};     // An explanation, if `reason` does not say enough. It is not stored.
};

// The first line that was dropped for some reason, and the file that holds it.
struct FirstDrop {
  std::size_t fileNumber = 0;
  std::string file;
  DroppedLine dropped;
};

// What a run did with its input: the counts, an example of each kind of dropped line, and the files that failed.
struct Account {
  Counters counters;
  std::array<std::optional<FirstDrop>, kDropReasons> firstDrops;  // Indexed by the reason's Verdict.
  std::vector<std::string> failures;                              // A message for each file that --keep-going skipped.
  bool isOfFirstLines = false;  // --top ended the run before the rest of the input was read.

  // Keeps those of a chunk's first drops that are the earliest of their kind. Each file's chunks must come in order.
  void addFirstDrops(const std::vector<DroppedLine>& drops, std::size_t fileNumber, std::string_view file,
                     std::uint64_t linesBefore) {
    for (const DroppedLine& dropped : drops) {
      std::optional<FirstDrop>& first = firstDrops[indexOf(dropped.reason)];
      if (first && first->fileNumber <= fileNumber) continue;
      first = {fileNumber, std::string(file), dropped};
      first->dropped.line += linesBefore;
    }
  }

  // Adds the counters of input that comes after this account's, and its first drops where this account has none.
  void addLater(const Account& later) {
    counters += later.counters;
    for (std::size_t reason = 0; reason < kDropReasons; ++reason) {
      if (!firstDrops[reason]) firstDrops[reason] = later.firstDrops[reason];
    }
  }
};

}  // namespace logmill
