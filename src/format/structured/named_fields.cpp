#include "format/structured/named_fields.h"

#include <utility>

#include "format/structured/common_fields.h"
#include "format/vocabulary.h"

namespace logmill {

Schema namedSchema(const FileFormat& fileFormat) {
  Fields fields;
  fields.reserve(fileFormat.names.size());
  for (const std::string& name : fileFormat.names) fields.push_back(namedField(name));
  return {fileFormat, std::move(fields), {.isOpen = true}};
}

Schema logSchema(const FileFormat& fileFormat) {
  return withCommonFields(withVocabularyIfNginx(namedSchema(fileFormat)));
}

}  // namespace logmill
