// The parser turns the options of a QuerySpec into expression trees. It runs before any log is opened, since the names
// that a query uses help to read a table's first row.
#pragma once

#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "functions/lookup.h"
#include "input/option_files.h"
#include "plan/expression.h"
#include "plan/plan.h"
#include "plan/result_schema.h"
#include "plan/scan_options.h"
#include "query/spec.h"
#include "query/syntax/context.h"
#include "query/syntax/lexer.h"
#include "query/syntax/value_list.h"
#include "value/calendar.h"

namespace logmill {

// How page views are joined into visits.
struct VisitOptions {
  ParseContext pageViewContext;  // In this context a name is a page view's field, and never a visit's.
  std::vector<Key> visitor{};
  std::optional<Expression> page{};
  std::optional<Instant> gap{};
  std::vector<Expression> steps{};
};

// The options for the rows of a result are not parsed yet, since they may name columns that a preset adds.
struct ParsedQuery {
  QuerySpec spec;
  ParseContext context;

  ScanOptions scan{};
  std::vector<ArrayItems> arrays{};  // One for each --each.
  FilterStage filter{};
  bool movesWithPresent = false;  // --since or --until depends on the present time.
  std::optional<Span> every{};
  std::optional<Span> compare{};
  std::vector<Key> per{};
  std::vector<Key> by{};  // The keys of --by, or the columns of --fields.
  std::optional<Key> pivot{};
  std::optional<Expression> when{};
  std::optional<VisitOptions> visits{};
  ValueList values{};
  std::vector<SortColumn> recordOrder{};  // The columns of --sort, if the query prints records.
  WordItems words{};

  [[nodiscard]] Period periodAt(Instant now) const;

  // Visits every part of every expression on records.
  void forEachExpression(const std::function<void(const Expression& part)>& visit) const;

  [[nodiscard]] bool usesOver() const;

  // The fields that the query takes from a file, by name or by number.
  [[nodiscard]] std::vector<std::string> fieldNames() const;
  // The fields that min, max or a percentile reads, and that may hold either numbers or times.
  [[nodiscard]] std::vector<std::string> rankedFieldNames() const;
  [[nodiscard]] std::set<const LookupTable*> lookupTables() const;

  // Says for each --set whether the filters or any of these other expressions need it.
  [[nodiscard]] std::vector<bool> setsUsedWith(std::vector<Expression> others) const;

  // Whether the query needs each file's format to say which field holds the time.
  [[nodiscard]] bool needsRecordTime() const;
};

// Throws a usage error for a mistake in the query. The files that the options name are read through `files`.
ParsedQuery parseQuery(QuerySpec spec, OptionFiles files = {});

// Turns a query on records into one on the visits whose first page view passes the same filters.
ParsedQuery withDefaultVisits(ParsedQuery query);

// Joins the conditions of all --when options into one.
std::string conditionOfWhen(const QuerySpec& spec);

std::vector<Key> parseKeys(Lexer lexer, ParseContext& context);

}  // namespace logmill
