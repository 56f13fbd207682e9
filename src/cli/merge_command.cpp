#include "base/error.h"
#include "cli/commands.h"
#include "cli/inputs.h"
#include "cli/options/settings.h"
#include "cli/outputs.h"
#include "input/paths.h"
#include "query/ranking.h"
#include "query/syntax/context.h"
#include "query/syntax/value_list.h"
#include "store/partial.h"
#include "store/stored_query.h"

namespace logmill {
namespace {

// A part may come from a machine that should not be able to name our files.
void checkReadsNoFiles(const StoredQuery& query, const RankingText& typed, ParseContext context) {
  RankingText kept;
  kept.pivot = typed.pivot.empty() ? query.ranking.pivot : typed.pivot;
  if (typed.sort.empty()) kept.sort = query.ranking.sort;
  if (typed.having.empty()) kept.having = query.ranking.having;
  if (typed.failIf.empty()) kept.failIf = query.ranking.failIf;
  context.mayReadFiles = false;
  buildRanking(kept, query.schema.printed(), context);
}

}  // namespace

ExitCode runMerge(const Settings& settings) {
  const Listing inputs = checkedInputs(settings);
  Outputs outputs(settings);
  MergedParts parts(settings.budget);
  for (const InputPath& file : inputs.files) parts.add(file.path);
  if (!parts.query) throw Error(ExitCode::kIo, "there is no partial result to merge");
  StoredQuery& query = *parts.query;
  if (!query.schema.visits) resolveValues(query.schema);
  ParseContext context{query.schema.printed().zone, settings.query.now};
  if (!settings.isPartial) checkReadsNoFiles(query, settings.query.ranking, context);
  query.ranking.overrideWith(settings.query.ranking);
  const Ranking ranking = settings.isPartial ? Ranking() : buildRanking(query.ranking, query.schema.printed(), context);
  checkNotOverwritten(settings, context.files.pathsRead);
  outputs.writeResult(*parts.aggregation, query, ranking, parts.account);
  return outputs.finish(parts.account, {});
}

}  // namespace logmill
