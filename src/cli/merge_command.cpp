#include "cli/commands.h"
#include "cli/delivery.h"
#include "cli/inputs.h"
#include "engine/partial.h"

namespace logmill {

ExitCode runMerge(const Settings& settings) {
  const Listing inputs = checkedInputs(settings, {});
  Delivery delivery(settings);
  MergedParts parts(settings.workspace);
  for (const InputPath& file : inputs.files) parts.add(file.path);
  if (!parts.query) throw Error(ExitCode::kIo, "there is no partial result to merge");
  StoredQuery& query = *parts.query;
  query.ranking.overrideWith(settings.query.ranking);
  Surroundings surroundings{query.shape.zone, settings.query.now};
  const Ranking ranking = settings.isPartial ? Ranking() : buildRanking(query.ranking, query.shape, surroundings);
  delivery.writeResult(*parts.aggregation, query, ranking, parts.account);
  return delivery.finish(parts.account);
}

}  // namespace logmill
