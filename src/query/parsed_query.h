// What the user asked, parsed. A command's preset makes a query of it.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "base/text/text_map.h"
#include "functions/lookup.h"
#include "plan/expression.h"
#include "plan/result_schema.h"
#include "plan/scan_options.h"
#include "query/ranking.h"
#include "query/spec.h"
#include "query/syntax/context.h"
#include "query/syntax/lexer.h"
#include "query/syntax/value_list.h"
#include "value/calendar.h"

namespace logmill {

// What --since and --until come to at some moment.
struct TimeWindow {
  std::optional<Instant> since{};
  std::optional<Instant> until{};
  bool sinceMoves = false;
  bool untilMoves = false;
  Instant present = 0;

  [[nodiscard]] Period period() const { return {since, until, present, sinceMoves}; }

  bool operator==(const TimeWindow&) const = default;
};

// Which records count.
struct FilterStage {
  std::vector<Expression> required{};
  std::optional<Instant> since{};
  std::optional<Instant> until{};
  std::vector<Expression> where{};
  std::vector<Expression> requiredOfKept{};  // as `required`, but only of the records that pass the rest
};

struct WordOptions {
  Expression source;
  bool lower = false;
  bool unicodeWords = false;
  std::shared_ptr<const TextSet> stopwords{};
  bool needsUtf8 = false;
  std::string canonical{};
};

struct Key {
  Expression expression;
  KeyColumn column;
};

// How page views are put together into visits.
struct VisitOptions {
  ParseContext ofPageViews;  // in which a name is never a visit's
  std::vector<Key> visitor{};
  std::optional<Instant> gap{};
  std::vector<Expression> steps{};
};

struct ParsedQuery {
  QuerySpec text;
  ParseContext context;

  ScanOptions records{};
  FilterStage filter{};
  bool movesWithPresent = false;  // --since or --until does
  std::optional<Span> every{};
  std::vector<Key> per{};
  std::vector<Key> by{};  // or the fields of `clean`
  std::optional<Key> pivot{};
  std::optional<Expression> when{};
  std::optional<VisitOptions> visits{};
  ValueList values{};
  std::vector<SortColumn> recordOrder{};  // of `clean`
  WordOptions words{};

  [[nodiscard]] TimeWindow windowAt(Instant now) const;

  // The fields that it takes from a file by name or number.
  [[nodiscard]] std::vector<std::string> fieldNames() const;
  [[nodiscard]] std::set<const LookupTable*> lookupTables() const;

  // Whether it needs a file to say which field holds the time.
  [[nodiscard]] bool needsRecordTime() const;

 private:
  void forEachExpression(const std::function<void(const Expression& part)>& visit) const;
};

// A mistake is a usage error. Ranking is left as text, since it speaks of columns that a preset may add.
ParsedQuery parseQuery(QuerySpec text);

// For a question on records: the visits whose first page view passes its filters.
ParsedQuery withDefaultVisits(ParsedQuery question);

std::vector<Key> parseKeys(Lexer lexer, ParseContext& context);

}  // namespace logmill
