// The counting commands as defaults for `query`.
#pragma once

#include <optional>
#include <string>

#include "query/query.h"

namespace logmill {

struct Preset {
  std::string key{};  // unless --by or --every is given
  std::string agg = "count";
  std::vector<std::string> where{};
  std::string require{};
  std::size_t minFields = 0;
};

Preset presetOf(Job job, Variant variant);

// Which `pv` suits a layout, if either does.
std::optional<Variant> pvVariantFor(const Layout& layout);

// What `site` means to `sitecount` in a layout: a field's name, or nothing.
std::optional<std::string> siteFieldIn(const Layout& layout);

// Whether the query uses the field because its command does by default.
bool isPresetField(const Query& query, std::string_view name);

// The usage error for a command whose default does not suit a file, with a query to try instead.
[[noreturn]] void failNoDefault(Job job, const Layout& layout, std::string_view fileName);

// "Its fields are: ...", cut to a readable length.
std::string describeFields(const Layout& layout);

}  // namespace logmill
