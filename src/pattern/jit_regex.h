// A regular expression as machine code, made by PCRE2's JIT compiler. It is tried before RE2, and is several times as
// fast on short texts.
//
// PCRE2 gives some syntax another meaning than RE2 does, so it never sees the user's pattern. It gets the pattern's
// steps, with each class spelled out. It backtracks in order of priority, so the match that it finds is RE2's.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string_view>

#include "pattern/regex.h"
#include "pattern/steps.h"

namespace logmill {

// Not thread-safe: each thread needs its own.
class JitRegex {
 public:
  JitRegex(StepPattern pattern, Regex::Reads reads);
  ~JitRegex();

  // Works like Regex::search, but does not fill group 0. Returns nullopt if it gives up, as it does where backtracking
  // could take long, and on a system that lets no program generate code.
  std::optional<bool> search(std::string_view text, std::span<std::string_view> groups);

 private:
  class Program;

  StepPattern pattern_;
  bool dependsOnEncoding_;  // The pattern may match a text differently as bytes than as UTF-8.
  std::unique_ptr<Program> forBytes_;
  std::unique_ptr<Program> forUtf8_;  // Made when it is first needed.
};

}  // namespace logmill
