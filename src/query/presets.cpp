#include "query/presets.h"

#include "base/error.h"
#include "base/text.h"

namespace logmill {
namespace {

constexpr std::size_t kTrackColumns = 31;
constexpr std::size_t kSiteColumn = 13;

bool isHeaderless(const Layout& layout) { return layout.columns > 0 && layout.header.empty() && layout.fields.empty(); }

}  // namespace

Preset presetOf(Job job, Variant variant) {
  if (job == Job::kRespsize) return {.key = "ip", .agg = "sum(bytes) as bytes"};
  if (job == Job::kSitecount) return {.key = "site"};
  if (job != Job::kPv || variant == Variant::kUnknown) return {};
  if (variant == Variant::kWeb) return {.key = "path", .where = {"page", "status in (2xx,304)"}};
  return {.key = "int(c24) as province", .require = "c2", .minFields = kTrackColumns};
}

std::optional<Variant> pvVariantFor(const Layout& layout) {
  if (layout.findLogged("page") && layout.findLogged("status")) return Variant::kWeb;
  const bool hasColumns = layout.columns >= kTrackColumns || (isHeaderless(layout) && !layout.isUnstructured);
  return hasColumns && !layout.isWeb ? std::optional(Variant::kColumns) : std::nullopt;
}

std::optional<std::string> siteFieldIn(const Layout& layout) {
  if (layout.findLogged("site")) return "site";
  if (layout.isWeb || layout.findLogged("host")) return "host";
  if (layout.columns == 1) return "c1";
  const bool hasColumns = layout.columns >= kSiteColumn || (isHeaderless(layout) && !layout.isUnstructured);
  return hasColumns ? std::optional(concat("c", kSiteColumn)) : std::nullopt;
}

bool isPresetField(const Query& query, std::string_view name) {
  if (query.job == Job::kRespsize) return name == "ip" || name == "bytes";
  if (query.job == Job::kSitecount) return name == "site";
  return query.variant == Variant::kWeb && (name == "path" || name == "page" || name == "status");
}

std::string describeFields(const Layout& layout) {
  constexpr std::size_t kMostNames = 60;
  if (layout.fields.empty() && layout.columns > 2) return concat("Its fields are: c1 to c", layout.columns);
  std::vector<std::string> names = layout.fieldNames();
  if (names.size() > kMostNames) {
    names.resize(kMostNames);
    names.emplace_back("...");
  }
  for (std::string& name : names) name = fitWidth(printable(name), kMostNames);
  return concat("Its fields are: ", names.empty() ? "_line" : join(names, ", "));
}

void failNoDefault(Job job, const Layout& layout, std::string_view fileName) {
  const std::vector<std::string> names = layout.fieldNames();
  const auto isPlainName = [](const std::string& name) {
    return std::all_of(name.begin(), name.end(),
                       [](char c) { return isLetter(c) || isDigit(c) || c == '_' || c == '.'; });
  };
  const auto plain = std::find_if(names.begin(), names.end(), isPlainName);
  std::string advice = concat("logmill query --by ", plain == names.end() ? "c1" : *plain);
  std::string_view need = "pv needs a web log, or a track log of over 30 columns";
  if (job == Job::kPv && pvVariantFor(layout)) {
    need = "pv cannot count web logs and track logs together";
  } else if (job == Job::kRespsize) {
    need = "respsize needs a web log that has the client and the size";
    advice += " --agg 'sum(FIELD)'";
  } else if (job == Job::kSitecount) {
    need = "sitecount needs a logged host, a site in column 13, or a single column";
    if (layout.findLogged("referer")) advice = "logmill sitecount --by 'host(referer)'";
  }
  failUsage(concat(printable(fileName), ", read as ", layout.format, ", does not suit this command: ", need, "\n",
                   describeFields(layout), "\nTry: ", advice, "\n`logmill inspect` shows how the file is read"));
}

}  // namespace logmill
