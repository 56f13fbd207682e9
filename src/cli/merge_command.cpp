#include <algorithm>

#include "base/error.h"
#include "cli/inputs.h"
#include "cli/options/settings.h"
#include "cli/outputs.h"
#include "input/paths.h"
#include "plan/plan.h"
#include "plan/result_schema.h"
#include "query/planner.h"
#include "query/spec.h"
#include "query/syntax/context.h"
#include "store/partial.h"
#include "store/stored_plan.h"

namespace logmill {
namespace {

// A partial result may come from a machine that must not be able to name our files. So the stored options that the user
// has not replaced are first parsed alone, without permission to read files.
void checkReadsNoFiles(const StoredPlan& stored, const ResultSchema& schema, const QuerySpec& typed,
                       ParseContext context) {
  QuerySpec kept{.pivot = typed.pivot.empty() ? stored.sortOptions.pivot : typed.pivot};
  if (typed.sort.empty()) kept.sort = stored.sortOptions.sort;
  if (typed.having.empty()) kept.having = stored.sortOptions.having;
  if (typed.failIf.empty()) kept.failIf = stored.sortOptions.failIf;
  context.mayReadFiles = false;
  planRows(schema, kept, stored.scores, context);
}

}  // namespace

ExitCode runMerge(const Settings& settings) {
  const Listing inputs = checkedInputs(settings);
  Outputs outputs(settings);
  MergedParts parts(settings.job.budget);
  for (const InputPath& file : inputs.files) parts.add(file.path);
  if (!parts.stored) throw Error(ExitCode::kIo, "there is no partial result to merge");

  StoredPlan& stored = *parts.stored;
  Plan& plan = parts.plan;
  const bool printsRows = !settings.job.isPartial;
  ParseContext context{plan.schema().zone, settings.spec.now};
  if (printsRows) checkReadsNoFiles(stored, plan.schema(), settings.spec, context);
  stored.sortOptions.overrideWith(settings.spec);
  if (printsRows)
    std::ranges::move(planRows(plan.schema(), stored.sortOptions, stored.scores, context),
                      std::back_inserter(plan.stages));
  checkNotOverwritten(settings, context.files.pathsRead);
  outputs.writeResult(*parts.aggregation, plan, stored, parts.account);
  return outputs.finish(parts.account, {});
}

}  // namespace logmill
