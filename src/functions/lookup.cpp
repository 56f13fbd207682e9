#include "functions/lookup.h"

#include "base/arena.h"
#include "base/rows.h"
#include "base/text/text.h"
#include "base/text/utf8.h"
#include "value/column.h"

namespace logmill {

std::string_view LookupTable::add(std::string_view key, std::string_view value) {
  const std::string& kept = rows_.emplace(key, value).first->second;
  needsUtf8_ |= isNonAsciiUtf8(key);
  const std::optional<Network> network = contains(key, "/") ? parseNetwork(trim(key)) : std::nullopt;
  return network ? *networksByPrefix_[network->prefix].emplace(network->first, &kept).first->second : kept;
}

const std::string* LookupTable::find(std::string_view key) const {
  if (const auto row = rows_.find(key); row != rows_.end()) return &row->second;
  const std::optional<Address> address = networksByPrefix_.empty() ? std::nullopt : parseAddress(key);
  if (!address) return nullptr;
  for (const auto& [prefix, networks] : networksByPrefix_) {
    if (const auto row = networks.find(Network::around(*address, prefix).first); row != networks.end())
      return row->second;
  }
  return nullptr;
}

Transform lookUp(const std::shared_ptr<const LookupTable>& table, const std::optional<std::string>& otherwise) {
  return [table, otherwise](Columns arguments, Rows rows, Column& out, Arena& scratch) {
    const Column& in = *arguments[0];
    const std::string_view fallback = scratch.copy(otherwise.value_or(""));
    std::uint64_t misses = 0;
    for (const Row row : rows) {
      if (isBad(in.tags[row])) {
        out.set(row, in.tags[row]);
      } else if (const std::string* found = in.tags[row] == Tag::kText ? table->find(in.texts[row]) : nullptr) {
        out.setText(row, scratch.copy(*found));
      } else {
        out.setText(row, otherwise ? fallback : in.texts[row]);
        misses += in.tags[row] == Tag::kText ? 1 : 0;
      }
    }
    if (misses > 0 && fallback.empty()) table->addMisses(misses, /*areOfTexts=*/!otherwise);
  };
}

}  // namespace logmill
