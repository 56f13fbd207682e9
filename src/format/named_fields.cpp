#include "format/named_fields.h"

namespace logmill {

FieldCollector::FieldCollector(std::vector<std::string> names) {
  for (std::string& name : names) {
    sizes_ |= std::uint64_t{1} << (name.size() % 64) | std::uint64_t{1} << (trim(name).size() % 64);
    wanted_.push_back({std::move(name)});
  }
}

void NameCollector::add(std::string_view name) {
  constexpr std::size_t kMostNames = 500;
  std::vector<Field>& fields = layout_.fields;
  const auto isIt = [name](const Field& field) { return field.name == name; };
  if (name.empty() || fields.size() >= kMostNames || std::any_of(fields.begin(), fields.end(), isIt)) return;
  fields.push_back({std::string(name), std::string(name)});
}

}  // namespace logmill
