#include "engine/findings.h"

#include "base/error.h"
#include "base/text.h"
#include "query/presets.h"

namespace logmill {
namespace {

bool keepIfFirst(Place& first, const Place& place) {
  if (place.fileNumber >= first.fileNumber) return false;
  first = place;
  return true;
}

bool usesField(const Query& query, const std::string& name) {
  bool uses = false;
  query.forEachExpression([&](const Expression& expression) { uses |= expression.baseField() == name; });
  return uses;
}

// Whether a command that reads a far column by default has been given a file with nowhere near that many.
bool isFarTooNarrow(const Query& query, const Layout& layout, const Counters& counters) {
  constexpr std::size_t kFewColumns = 3;
  const bool readsFarColumn =
      query.variant == Variant::kColumns ||
      (query.job == Job::kSitecount && !query.keys.empty() && query.keys.back().field == "site");
  return readsFarColumn && layout.columns <= kFewColumns && counters[Verdict::kTooFewFields] > 0 &&
         counters[Verdict::kTooFewFields] + counters[Verdict::kSkipped] == counters.lines();
}

}  // namespace

void Findings::add(const Place& place, const Evaluator& evaluator) {
  const std::lock_guard lock(mutex_);
  keepIfFirst(firstSuited_, place);
  const Evaluator::TimeTally& times = evaluator.timeTally();
  if (times_.ambiguous == 0) times_.ambiguousExample = times.ambiguousExample;
  times_.good += times.good;
  times_.ambiguous += times.ambiguous;
  if (!evaluator.sawRecord()) return;
  for (const auto& [name, presence, columns, seen] : evaluator.doubts()) {
    Doubt& doubt = doubts_[name];
    keepIfFirst(doubt.place, place);
    doubt.presence = std::max(doubt.presence, presence);
    doubt.seen |= seen;
  }
}

void Findings::addUnsuited(const Place& place, std::exception_ptr error) {
  const std::lock_guard lock(mutex_);
  if (keepIfFirst(firstUnsuited_, place)) unsuitedError_ = std::move(error);
}

void Findings::conclude(const Query& query, Scope scope, Account& account) const {
  if (unsuitedError_ && !firstSuited_.layout && !scope.hasHistory) std::rethrow_exception(unsuitedError_);
  if (firstSuited_.layout && !scope.seesOnlyAPart && isFarTooNarrow(query, *firstSuited_.layout, account.counters)) {
    failNoDefault(query.job, *firstSuited_.layout, firstSuited_.fileName);
  }
  concludeDoubts(query, scope, account);
  concludeTimes(account);
  if (firstSuited_.layout && firstSuited_.layout->decimalMark == DecimalMark::kComma &&
      account.counters[Verdict::kBadNumber] > 0) {
    account.warnings.push_back(concat("in ", printable(firstSuited_.fileName),
                                      ", a point as in 1.234 could mark thousands or a fraction, ",
                                      "so such a number is not read; save the file without thousands marks"));
  }
}

bool Findings::sawField(std::string_view name) const {
  const auto doubt = doubts_.find(std::string(name));
  return doubt != doubts_.end() && doubt->second.seen;
}

void Findings::concludeDoubts(const Query& query, Scope scope, Account& account) const {
  for (const auto& [name, doubt] : doubts_) {
    if (doubt.seen || (scope.typed != nullptr && !usesField(*scope.typed, name))) continue;
    const Layout& layout = *doubt.place.layout;
    if (isPresetField(query, name) && !scope.seesOnlyAPart) failNoDefault(query.job, layout, doubt.place.fileName);
    if (doubt.presence == Field::Presence::kIfLogged) {
      account.warnings.push_back(
          concat("no line logs ", quote(name), ", so it is missing in all of them",
                 layout.format == "access" ? "; --log-format reads fields beyond the combined format" : ""));
      continue;
    }
    const std::string message =
        concat("unknown field ", quote(name), ": no record holds it", suggestion(name, layout.fieldNames()));
    if (!scope.seesOnlyAPart) {
      failUsage(concat(message, "\n", printable(doubt.place.fileName), " is read as ", layout.format, ". ",
                       describeFields(layout)));
    }
    account.warnings.push_back(message);
  }
}

void Findings::concludeTimes(Account& account) const {
  if (times_.ambiguous == 0) return;
  const std::string message = concat("the time ", quote(times_.ambiguousExample),
                                     " could have its day or its month first; give its layout, as in ",
                                     "--time-format '%d/%m/%Y %H:%M' or --time-format '%m/%d/%Y %H:%M'");
  if (times_.ambiguous > times_.good) failUsage(message);
  account.warnings.push_back(message);
}

}  // namespace logmill
