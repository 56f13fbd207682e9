// The options that say what a command computes, as the user typed them. The command line fills a QuerySpec through
// `kSpecOptions`, a preset is a partly filled one, and stored results hold the parts that finishing them needs.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "base/limits.h"
#include "value/calendar.h"

namespace logmill {

// The kind of plan that a command compiles to. No stage depends on it.
enum class Operation : std::uint8_t { kGroup, kCountWords, kCountPatterns, kExplain, kCountVisits, kPrintRecords };

// An empty member is an option that was not given.
struct QuerySpec {
  Operation operation = Operation::kGroup;
  Instant now = 0;  // Ages count back from this.

  std::vector<std::string> set{};
  std::vector<std::string> each{};
  std::string by{};
  std::string fields{};
  std::string agg{};
  std::vector<std::string> when{};

  std::vector<std::string> where{};
  std::string since{};
  std::string until{};
  std::string require{};
  std::optional<std::uint64_t> minFields{};

  std::string compare{};
  std::string every{};
  std::string tz{};
  std::string inputTz{};
  std::string timeField{};
  std::string timeFormat{};

  // These two decide how a file is read. They are here too because they give the query's names their meaning.
  std::string regex{};
  std::string columns{};
  std::string extract{};
  std::vector<std::string> geoip{};

  std::string field{};
  std::string stopwords{};
  bool lower = false;
  bool words = false;

  std::string visitor{};
  std::string page{};  // The field that gives `entry` and `exit`.
  std::string gap{};
  std::vector<std::string> steps{};
  bool sumsFirstPages = false;  // Results of format version 2 hold the sums of each visit's first page view alone.

  std::string site{};

  std::optional<std::string> match{};  // The pattern of `search`.
  std::optional<std::uint64_t> context{};
  std::optional<std::uint64_t> beforeContext{};
  std::optional<std::uint64_t> afterContext{};
  bool redact = false;
  bool namesFiles = false;

  std::string per{};
  std::string pivot{};
  std::string sort{};
  std::optional<std::uint64_t> top{};
  std::optional<std::uint64_t> topGroups{};
  bool reverse = false;
  std::vector<std::string> having{};
  std::vector<std::string> failIf{};

  // Replaces each option with that of `other`, if `other` has it.
  void overrideWith(const QuerySpec& other);
};

// Ties an option's long name to its member of QuerySpec.
struct SpecOption {
  // A stored result keeps an option if its Session or Sort stage must be planned again from it. These bits say which.
  enum StoredFor : std::uint8_t { kNotStored = 0, kSession = 1, kSort = 2, kBoth = kSession | kSort };

  std::string_view name;
  std::variant<std::string QuerySpec::*, std::vector<std::string> QuerySpec::*,
               std::optional<std::uint64_t> QuerySpec::*, bool QuerySpec::*>
      member;
  StoredFor storedFor = kNotStored;
  std::uint64_t most = UINT64_MAX;  // The largest value of a numeric option.

  // The option's values as typed, or nothing if it was not given. A switch has no values.
  [[nodiscard]] std::optional<std::vector<std::string>> get(const QuerySpec& spec) const;
  // An option that takes one value takes the last. A bad number is a usage error.
  void set(QuerySpec& spec, std::vector<std::string> values) const;
};

inline constexpr auto kSpecOptions = std::to_array<SpecOption>({
    {"set", &QuerySpec::set, SpecOption::kSession},
    {"each", &QuerySpec::each, SpecOption::kSession},
    {"by", &QuerySpec::by, SpecOption::kSession},
    {"fields", &QuerySpec::fields},
    {"agg", &QuerySpec::agg, SpecOption::kSession},
    {"when", &QuerySpec::when},
    {"where", &QuerySpec::where, SpecOption::kSession},
    {"since", &QuerySpec::since},
    {"until", &QuerySpec::until},
    {"require", &QuerySpec::require},
    {"min-fields", &QuerySpec::minFields, SpecOption::kNotStored, kMaxColumns},
    {"compare", &QuerySpec::compare, SpecOption::kSession},
    {"every", &QuerySpec::every, SpecOption::kSession},
    {"tz", &QuerySpec::tz, SpecOption::kSession},
    {"input-tz", &QuerySpec::inputTz},
    {"time-field", &QuerySpec::timeField, SpecOption::kSession},
    {"time-format", &QuerySpec::timeFormat},
    {"regex", &QuerySpec::regex},
    {"columns", &QuerySpec::columns},
    {"extract", &QuerySpec::extract},
    {"geoip", &QuerySpec::geoip},
    {"field", &QuerySpec::field},
    {"stopwords", &QuerySpec::stopwords},
    {"lower", &QuerySpec::lower},
    {"words", &QuerySpec::words},
    {"visitor", &QuerySpec::visitor},
    {"page", &QuerySpec::page},
    {"gap", &QuerySpec::gap, SpecOption::kSession},
    {"step", &QuerySpec::steps, SpecOption::kSession},
    {"site", &QuerySpec::site},
    {"context", &QuerySpec::context, SpecOption::kNotStored, kMaxContextRecords},
    {"before-context", &QuerySpec::beforeContext, SpecOption::kNotStored, kMaxContextRecords},
    {"after-context", &QuerySpec::afterContext, SpecOption::kNotStored, kMaxContextRecords},
    {"redact", &QuerySpec::redact},
    {"per", &QuerySpec::per, SpecOption::kBoth},
    {"pivot", &QuerySpec::pivot, SpecOption::kBoth},
    {"sort", &QuerySpec::sort, SpecOption::kSort},
    {"top", &QuerySpec::top, SpecOption::kSort},
    {"top-groups", &QuerySpec::topGroups, SpecOption::kSort},
    {"reverse", &QuerySpec::reverse, SpecOption::kSort},
    {"having", &QuerySpec::having, SpecOption::kSort},
    {"fail-if", &QuerySpec::failIf, SpecOption::kSort},
});

// Any text but a whole number in the range is a usage error, which starts with `label`.
std::uint64_t wholeNumberOption(std::string_view label, std::string_view text, std::uint64_t least,
                                std::uint64_t most = UINT64_MAX);

}  // namespace logmill
