// The planner fills in a preset around a parsed query, and compiles the two to a plan.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "plan/plan.h"
#include "plan/result_schema.h"
#include "plan/scan_options.h"
#include "query/identity.h"
#include "query/parsed_query.h"
#include "query/spec.h"
#include "query/syntax/context.h"

namespace logmill {

// A command's defaults and rules for one kind of log.
struct Preset {
  // `by` and `agg` apply unless the user gives them. `where`, `require` and `minFields` are added to the user's.
  // `every` and `top` replace the user's.
  QuerySpec defaults{};
  std::optional<FieldAlias> alias{};

  std::optional<SchemaTest> suits{};  // If set, the first few files are opened to find a preset whose test holds.
  // If set, these replace `suits` in a query that names its visitor, and in one that also names its page.
  std::optional<SchemaTest> suitsWithVisitor{};
  std::optional<SchemaTest> suitsWithPage{};
  bool needsVisitor = false;
  std::vector<std::string> fields{};  // A file that lacks one of these does not suit the command.
  bool needsWebLog = false;
  // The preset is used only if no file suits an earlier one, as when an error.log lies beside an access.log.
  bool isFallback = false;

  // Stored results hold these two numbers in place of the rules, so they never change.
  std::uint8_t id = 0;       // 0 if the preset has defaults and no rules.
  std::uint8_t variant = 0;  // From 1, among the presets of one command that has several.
};

struct PlannedQuery {
  Plan plan;
  QueryIdentity identity;
  std::vector<std::string> filesRead;  // The files that options name, which no output may overwrite.
};

// Throws a usage error for a mistake in the query.
PlannedQuery planQuery(const ParsedQuery& query, const Preset& preset);

// Plans the stages that turn final groups into rows. `options` gives --sort, --top, --per, --pivot and the tests of
// rows. A name that is no output column is a usage error. `scores` asks for a Score stage.
std::vector<Stage> planRows(const ResultSchema& schema, const QuerySpec& options, bool scores, ParseContext& context);

// Returns the Sort stage, preceded by the Fill, Window and Pivot stages that it needs.
std::vector<Stage> stagesEndingIn(SortStage sort, const ResultSchema& schema);

// Plans a query on visits as two groupings: one of page views into fragments, and one of the visits that a Session
// stage makes from those. `filter` and `aggregate` are the query as it would be if each visit were a record. Returns
// the stages from the page views' filter to that aggregate.
std::vector<Stage> planVisits(const ParsedQuery& query, const Preset& preset, FilterStage filter,
                              AggregateStage aggregate);

// Takes a plan that starts with its only Filter stage on records, and adds the stages for --each and `over`.
void addArraysAndSeries(Plan& plan, const ParsedQuery& query);

}  // namespace logmill
