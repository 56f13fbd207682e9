#include "commands/index_query.h"

#include <absl/time/time.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "base/bytes.h"
#include "base/error.h"
#include "base/limits.h"
#include "base/text/text.h"
#include "format/format.h"
#include "functions/geoip.h"
#include "index/value_test.h"
#include "plan/expression.h"
#include "plan/scan_options.h"
#include "value/calendar.h"

namespace logmill {
namespace {

// Opening the index takes about as long as reading a megabyte of plain text. An archive takes longer for each byte that
// it stores, and every file takes some time to open.
bool isWorthIndexing(std::span<const Split> splits) {
  constexpr auto kArchiveEndings = std::to_array<std::string_view>({".gz", ".zst", ".bz2", ".xz"});
  std::uint64_t work = 0;
  for (const Split& split : splits) {
    const InputPath& file = split.file;
    if (file.isStream()) continue;
    const bool isArchive =
        std::ranges::any_of(kArchiveEndings, [&](auto ending) { return file.path.ends_with(ending); });
    work += 16 * kKiB + static_cast<std::uint64_t>(file.status.st_size) * (isArchive ? 20 : 1);
  }
  return work >= 6 * kMiB;
}

// A zone's name can stay while its rules change, as that of `local` does on a laptop.
void appendRules(std::string& out, const Zone& zone) {
  const absl::Time end = absl::FromCivil(absl::CivilYear(2040), absl::UTCTimeZone());
  absl::TimeZone::CivilTransition change;
  for (absl::Time time = absl::UnixEpoch(); time < end; time = zone.rules().At(change.to).trans) {
    const absl::TimeZone::CivilInfo info = zone.rules().At(time);
    appendString(out, concat(absl::ToUnixSeconds(time), " ", info.offset, info.zone_abbr));
    if (!zone.rules().NextTransition(time, &change)) break;
  }
}

// Returns a text of all that decides a file's records. An index entry is used only by runs with the same text.
std::string identityOfRecords(const Plan& plan, const InputOptions& input) {
  const ScanOptions& scan = plan.scan;
  const FormatOptions& format = input.format;
  // Two builds of one version may read a line differently.
  struct stat program {};
  stat("/proc/self/exe", &program);
  std::string identity;
  for (const std::string& part :
       {concat(LOGMILL_VERSION, " ", program.st_size, " ", program.st_mtime), format.format,
        join(format.patterns, "\n"), join(format.columns, "\n"), input.reader.decoding.encoding, scan.timeFormat,
        scan.timeField ? scan.timeField->canonical : "", scan.extract ? scan.extract->pattern() : "",
        std::string(scan.alias ? scan.alias->name : "")})
    appendString(identity, part);
  for (const int number :
       {int{format.allowsOtherFormats}, format.delimiter ? *format.delimiter : -1,
        format.header ? int{*format.header} : -1, format.decimalMark ? static_cast<int>(*format.decimalMark) : -1,
        int{input.reader.decoding.splitsJsonArrays}, int{scan.needsWebLog}, int{scan.isTakenAsWebLog != nullptr},
        int{scan.inputZone.has_value()}})
    appendSigned(identity, number);
  for (const auto* expressions : {&plan.find<FilterStage>()->required, &scan.definitions.all()}) {
    appendVarint(identity, expressions->size());
    for (const Expression& expression : *expressions) appendString(identity, expression.canonical);
  }
  appendRules(identity, scan.inputZone ? *scan.inputZone : Zone::named("local"));
  appendRules(identity, scan.outputZone);
  return identity;
}

}  // namespace

std::optional<IndexQuery> indexQueryOf(const Plan& plan, const JobOptions& options, const InputOptions& input,
                                       std::span<const Split> splits, const ResourceBudget& budget) {
  // A chunk size is given only to test with small files, which must then be treated as large ones are.
  const bool isTest = input.reader.chunkBytes > 0;
  if (!options.usesIndex || (!isTest && !isWorthIndexing(splits))) return std::nullopt;
  const FilterStage& filter = *plan.find<FilterStage>();
  const auto* const aggregate = plan.find<AggregateStage>();
  // Without a window, a record's time is read only if the record has passed the filter.
  const bool readsAllTimes =
      aggregate != nullptr && aggregate->schema.every && filter.where.empty() && plan.arrayStages().empty();
  const auto* const project = plan.find<ProjectStage>();
  const RecordContext context = project != nullptr ? project->context.value_or(RecordContext()) : RecordContext();
  IndexQuery query{.readsTimes = filter.since || filter.until || readsAllTimes,
                   .since = filter.since,
                   .until = filter.until,
                   .earlier = filter.earlier,
                   .contextRecords = std::max(context.before, context.after),
                   .valueTests = options.needsAllLines ? std::vector<ValueTest>() : valueTestsOf(filter),
                   .needsDroppedLines = options.needsDroppedLines,
                   .mostFilterBytes = std::min(16 * kMiB, budget.memory / 16 / budget.threads),
                   .leastExtendedBytes = isTest ? 0 : 32 * kMiB};

  bool readsOtherFile = false;
  const auto examine = [&](const Expression& part) {
    const bool isField = part.kind == Expression::Kind::kField;
    query.dependsOnPath |= isField && sameName(part.name, "_file");
    readsOtherFile |= part.constants.table || (isField && geoIpFieldNamed(part.name));
  };
  if (plan.scan.timeField) plan.scan.timeField->forEach(examine);
  for (const Expression& expression : filter.required) expression.forEach(examine);
  if (readsOtherFile || (!query.readsTimes && query.valueTests.empty())) return std::nullopt;
  try {
    query.identity = identityOfRecords(plan, input);
  } catch (const Error&) {
    return std::nullopt;  // The local zone is not known, which is an error only for a run that needs it.
  }
  return query;
}

}  // namespace logmill
