#include "plan/scan_options.h"

#include <algorithm>

#include "format/field.h"
#include "format/formats.h"
#include "input/paths.h"

namespace logmill {

bool SchemaTest::holdsFor(const Schema& schema) const {
  const FileFormat& format = schema.fileFormat();
  const auto surelyLogs = [&](std::string_view name) {
    return schema.logs(name) && schema.find(name).value_or(Field()).presence != Field::Presence::kUnverified;
  };
  const auto timesAllRecords = [&] {
    const Field time = schema.timeField().value_or(Field());
    return schema.isUserDefined("time") ||
           (!time.isNeverLogged() && time.presence == Field::Presence::kAlways && !format.hasUndatedTimes);
  };
  // A table with no header may have wider rows further down.
  const bool mayBeWider = format.isTable() && format.names.empty() && !schema.isUnstructured();
  return std::ranges::all_of(fields, [&](std::string_view name) { return schema.logs(name); }) &&
         (!isWebLog || *isWebLog == schema.isWeb()) && (!hasTime || *hasTime == timesAllRecords()) &&
         (!hasMessages || surelyLogs("level") || surelyLogs("message")) &&
         (format.width >= leastColumns || (mayBeWider && !isSurelyWide)) && (!isSurelyWide || format.header.empty()) &&
         (!columns || format.width == *columns);
}

std::optional<std::string> FieldAlias::fieldIn(const Schema& schema) const {
  const auto choice = std::ranges::find_if(choices, [&](const Choice& each) { return each.test.holdsFor(schema); });
  return choice == choices.end() ? std::nullopt : std::optional<std::string>(choice->field);
}

bool ScanOptions::provides(std::string_view name) const {
  return sameName(name, "_line") || sameName(name, "_file") || sameName(name, "_pattern") ||
         name == kLoggedExceptionField || (extract && fieldNamed(extract->fields(), name) != nullptr);
}

bool ScanOptions::hasGeoIpField(std::string_view name, const Schema& schema) const {
  return geoIpFieldNamed(name) && !schema.logs(name) && (schema.logs("ip") || provides("ip")) && geoIp &&
         !geoIp->empty();
}

Schema ScanOptions::schemaFor(const FileFormat& fileFormat, std::string_view path) const {
  Schema schema = schemaOf(fileFormat);
  schema.addFolders(folderNamesIn(path));
  if (needsWebLog && !schema.isWeb()) schema.closePairs();
  if (isTakenAsWebLog && isTakenAsWebLog(schema)) schema.addWebWords();
  std::vector<std::string> made = definitions.names();
  if (timeField || provides("time")) made.emplace_back("time");
  schema.addUserDefined(made);
  return schema;
}

}  // namespace logmill
