#include "exec/search_planner.h"

#include <algorithm>
#include <string>
#include <string_view>
#include <utility>

#include "base/text/text.h"
#include "base/text/utf8.h"
#include "format/structured/level_search.h"
#include "plan/comparison.h"
#include "plan/expression.h"
#include "simd/kernels.h"
#include "value/address.h"
#include "value/level.h"

namespace logmill {
namespace {

using MaybeClause = std::optional<Clause>;

// Returns the longest part of a value that is sure to stand in its record as it is. Formats double or escape quotes,
// backslashes and control characters, each in a way of its own.
std::string_view plainPartOf(std::string_view text, std::string_view joints) {
  const auto isPlain = [joints](char c) {
    return c >= ' ' && c <= '~' && c != '"' && c != '\\' && !isAmong(c, joints);
  };
  std::string_view longest;
  for (const char* at = text.data(); (at = std::find_if(at, endOf(text), isPlain)) != endOf(text);) {
    const std::string_view part = between(at, std::find_if_not(at, endOf(text), isPlain));
    if (part.size() > longest.size()) longest = part;
    at = endOf(part);
  }
  return longest;
}

MaybeClause searchable(const Clause& values, std::string_view joints) {
  constexpr std::size_t kShortestLiteral = 3;
  Clause literals;
  for (const std::string& value : values) {
    const std::string& literal = literals.emplace_back(plainPartOf(value, joints));
    // In logfmt, a key with no value stands for `true`.
    if (literal.size() < kShortestLiteral || contains("true", lowerCase(literal))) return std::nullopt;
  }
  std::ranges::sort(literals);
  literals.erase(std::unique(literals.begin(), literals.end()), literals.end());
  return literals.empty() || literals.size() > kMostLiterals ? std::nullopt : MaybeClause(literals);
}

// A longer literal is taken to be a rarer one.
void keepBetter(MaybeClause& best, MaybeClause other) {
  const auto shortest = [](const Clause& clause) { return std::ranges::min(clause, {}, &std::string::size).size(); };
  if (other && (!best || shortest(*other) > shortest(*best))) best = std::move(other);
}

MaybeClause literalsOfPattern(const std::string& pattern, std::string_view joints) {
  MaybeClause best;
  for (const Clause& clause : clausesOf(pattern)) keepBetter(best, searchable(clause, joints));
  return best;
}

// An IPv4 address has one spelling with dots, and others in hexadecimal within IPv6. An IPv6 address has too many.
MaybeClause literalsOfList(const Comparison& list, std::string_view joints) {
  if (!list.ranges.empty() || !list.periods.empty() || list.levels || list.texts.size() > kMostLiterals)
    return std::nullopt;
  Clause values;
  for (const std::string& text : list.texts) {
    const std::optional<Network> network = list.networks.empty() ? std::nullopt : parseNetwork(text);
    if (network && network->first.isV6) return std::nullopt;
    std::string& value = values.emplace_back(network ? "" : text);
    for (unsigned bits = 8; network && bits <= network->prefix; bits += 8)
      value += concat(static_cast<unsigned>(network->first.bits >> (32 - bits)) & 0xff, bits < 32 ? "." : "");
  }
  if (!list.networks.empty()) values.emplace_back("ffff:");
  return searchable(values, joints);
}

MaybeClause literalsOfCondition(const Expression& condition, Binder& binder) {
  MaybeClause best;
  if (condition.kind == Expression::Kind::kAll) {
    for (const Expression& part : condition.arguments) keepBetter(best, literalsOfCondition(part, binder));
  } else if (condition.kind == Expression::Kind::kAny) {
    Clause all;
    for (const Expression& part : condition.arguments) {
      const MaybeClause ofPart = literalsOfCondition(part, binder);
      if (!ofPart) return std::nullopt;
      all.insert(all.end(), ofPart->begin(), ofPart->end());
    }
    best = searchable(all, "");
  } else if (condition.kind == Expression::Kind::kComparison && condition.arguments.size() == 1) {
    const Comparison& comparison = *condition.comparison;
    const std::optional<std::string>& joints = binder.bind(condition.arguments[0]).traits().joints;
    if (!joints || comparison.matchesMissing) return std::nullopt;
    if (comparison.kind == Comparison::Kind::kMatches) best = literalsOfPattern(comparison.text, *joints);
    if (comparison.kind == Comparison::Kind::kAmong) best = literalsOfList(comparison, *joints);
  }
  return best;
}

const Expression* firstTestOf(std::span<const Expression> conditions) {
  return conditions[0].kind == Expression::Kind::kAll ? firstTestOf(conditions[0].arguments) : conditions.data();
}

// Returns a test that all records must pass, and that asks only whether the log's own level is among some levels.
const Expression* levelTestIn(std::span<const Expression> conditions) {
  for (const Expression& condition : conditions) {
    if (condition.kind == Expression::Kind::kAll) {
      if (const Expression* const part = levelTestIn(condition.arguments)) return part;
    } else if (condition.kind == Expression::Kind::kComparison && condition.comparison->levels) {
      const Expression& subject = condition.arguments[0];
      const Comparison& test = *condition.comparison;
      if (subject.kind == Expression::Kind::kField && sameName(subject.name, "level") &&
          std::ranges::all_of(test.texts, [](const std::string& text) { return levelOfWord(text).has_value(); }))
        return &condition;
    }
  }
  return nullptr;
}

}  // namespace

PlannedSearch planSearch(const FilterStage& filter, const ScanOptions& scan, const Schema& schema, RecordBinder& binder,
                         MultilineRules* multiline) {
  const bool hasWindow = filter.since || filter.until;
  MaybeClause ofFirst;
  if (scan.extract) {
    ofFirst = literalsOfPattern(scan.extract->pattern(), "");
  } else if (!filter.where.empty() && !hasWindow) {
    ofFirst = literalsOfCondition(*firstTestOf(filter.where), binder);
  }
  MaybeClause best = ofFirst;
  for (const Expression& condition : filter.where) keepBetter(best, literalsOfCondition(condition, binder));
  if (best) return {searchForLiterals(*best, multiline), best == ofFirst};

  // A search adds nothing to the index, and for a time range the index saves more than a search for levels.
  const Expression* const test = hasWindow || scan.provides("level") ? nullptr : levelTestIn(filter.where);
  if (test == nullptr) return {};
  return {searchForLevels(schema, test->comparison->levels.value_or(0), binder.levelStats()->known),
          !scan.extract && test == firstTestOf(filter.where)};
}

}  // namespace logmill
