// What the engine runs: the user's question, with a command's preset filled in around it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "plan/expression.h"
#include "plan/result_schema.h"
#include "query/parsed_query.h"
#include "query/ranking.h"
#include "query/syntax/aggregates.h"
#include "query/syntax/context.h"

namespace logmill {

// Defaults and rules, in the syntax of the options.
struct Preset {
  enum class Yields : std::uint8_t { kGroups, kGroupsOfWords, kGroupsOfPatterns, kContrast, kRecords };

  Yields yields = Yields::kGroups;
  std::string key{};  // unless --by or --every is given
  std::string agg = "count";
  std::string every{};
  std::optional<std::uint64_t> top{};

  std::vector<std::string> where{};
  std::string require{};
  std::size_t minFields = 0;
  std::optional<Role> role{};

  // For visits, whose page views are the records that meet the rules above.
  std::string visitor{};
  std::string page{};

  // These stand for its rules in stored results, so they never change. Both are 0 for one that only has defaults.
  std::uint8_t job = 0;
  std::uint8_t variant = 0;  // from 1, among the presets that one command picks from by the kind of log
};

// Each record counts once for each of several fields, under that field's title and its value.
struct Contrast {
  Expression when;
  std::vector<Key> suspects;  // with none, each file has its own
};

struct Query {
  ScanOptions records;
  FilterStage filter;

  std::vector<Expression> keys{};  // those of the shape, less the bucket and the word
  std::optional<WordOptions> words{};
  std::optional<Contrast> contrast{};  // which gives the last two keys
  std::size_t wordPlace = 0;           // among ResultSchema::keys
  std::vector<AggregateArgument> arguments{};
  ResultSchema schema{};  // with no aggregates if it yields records

  Ranking ranking{};                    // of the rows of `schema.printed()`
  std::vector<Expression> inSeconds{};  // those that an expression on the result takes to be

  // Equal for queries whose unfinished results may be merged.
  std::string identity{};
  // The same with --since and --until as typed, if one of them moves with the present; otherwise empty.
  std::string movingIdentity{};

  std::vector<Respelling> respellings{};

  std::vector<std::string> filesRead{};
};

// A mistake in the ranking is a usage error.
Query composeQuery(const ParsedQuery& question, const Preset& preset);

}  // namespace logmill
