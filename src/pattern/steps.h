// A regular expression as steps, which the scanner runs and JitRegex compiles.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "pattern/regex.h"
#include "simd/kernels.h"

namespace logmill {

struct ScanStep;
using ScanSteps = std::vector<ScanStep>;

struct ScanStep {
  enum class Kind : std::uint8_t { kLiteral, kRun, kOpenGroup, kCloseGroup, kChoice, kLoop, kEnd, kWordBoundary };
  static constexpr std::size_t kUnbounded = SIZE_MAX;

  Kind kind = Kind::kLiteral;
  std::string text{};  // The literal, or the pattern's text for a run's character class.
  ByteSet set{};
  std::size_t least = 1;
  std::size_t most = 1;
  bool lazy = false;
  std::size_t group = 0;              // The group's number, from 0.
  std::vector<ScanSteps> branches{};  // The alternatives of a choice, or the one body of a loop.

  // The scanner sets these when it fuses a run with the literal before it or the group around it.
  std::string prefix{};
  bool isGroup = false;
};

struct StepPattern {
  ScanSteps steps;
  std::size_t groups = 0;
  bool isAnchored = false;   // True if the pattern starts with ^.
  bool ignoresCase = false;  // If true, the literals are in lower case.
};

// Compiles a pattern that RE2 accepts. Returns nullopt if it uses anything beyond ASCII literals, classes, groups,
// choices, repetition, $, \b, and a leading (?i) or ^.
std::optional<StepPattern> compileSteps(std::string_view pattern, Regex::Reads reads);

// Returns the first step that examines the text, or null if there is none.
const ScanStep* firstTest(std::span<const ScanStep> steps);

// Returns the bytes that a step starts with: a literal's text or a run's prefix. It is empty for other steps and null.
inline std::string_view literalOf(const ScanStep* step) {
  if (step == nullptr) return "";
  return step->kind == ScanStep::Kind::kLiteral ? step->text : step->prefix;
}

}  // namespace logmill
