#include "plan/scan_options.h"

#include <vector>

#include "format/field.h"
#include "format/formats.h"
#include "input/folder_fields.h"

namespace logmill {

bool ScanOptions::provides(std::string_view name) const {
  return sameName(name, "_line") || sameName(name, "_file") ||
         (extract && fieldNamed(extract->fields(), name) != nullptr);
}

bool ScanOptions::hasPlace(std::string_view name, const Schema& schema) const {
  return placeFieldNamed(name) && !schema.logs(name) && (schema.logs("ip") || provides("ip")) && places &&
         !places->empty();
}

Schema ScanOptions::schemaFor(const FileFormat& fileFormat, std::string_view path) const {
  Schema schema = schemaOf(fileFormat);
  schema.addFolders(folderNamesIn(path));
  if (needsWebLog && !schema.isWeb()) schema.closePairs();
  if (isTakenAsWebLog && isTakenAsWebLog(schema)) schema.addWebWords();
  std::vector<std::string> made = definitions.names();
  if (timeField || provides("time")) made.emplace_back("time");
  schema.addMade(made);
  return schema;
}

}  // namespace logmill
