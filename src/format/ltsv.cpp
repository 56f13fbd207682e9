// Labelled tab-separated values: label:value, a tab, label:value.
#include "format/named_fields.h"
#include "format/vocabulary.h"

namespace logmill {
namespace {

struct LtsvSyntax {
  using Shapes = NoShapes;

  template <typename Collector>
  std::optional<Mismatch> read(std::string_view line, Collector& collector, Arena& /*scratch*/) {
    const auto inLabel = [](char c) { return isLetter(c) || isDigit(c) || c == '_' || c == '.' || c == '-'; };
    for (std::string_view rest = line; !rest.empty();) {
      std::string_view cell = takeUntil(rest, '\t');
      if (cell.empty()) continue;
      const std::string_view label = between(cell.data(), std::find_if_not(cell.data(), endOf(cell), inLabel));
      cell.remove_prefix(label.size());
      if (label.empty() || !consume(cell, ":"))
        return Mismatch{between(line.data(), cell.data()).size(), "label:value"};
      collector.offer(label, [cell] { return cell; });
    }
    return std::nullopt;
  }
};

using LtsvLayout = NamedFieldLayout<LtsvSyntax>;

// Columns of URLs and times have colons too.
bool isLtsvLine(std::string_view line) {
  return contains(trim(line), "\t") && isLetter(line.front()) && !line.substr(line.find(':') + 1).starts_with("//") &&
         !LtsvLayout::check(line);
}

Reading open(const Sample& sample, const FormatOptions& /*options*/) {
  auto layout = std::make_shared<LtsvLayout>("ltsv", sample);
  if (layout->findLogged("status") && (layout->findLogged("req") || layout->findLogged("uri")) &&
      !layout->findLogged("remote_addr")) {
    // The labels that LTSV recommends for web logs, where `host` is the client.
    addWebVocabulary(*layout, {{{"ip", "ip"},
                                {"ip", "host"},
                                {"request", "req"},
                                {"url", "uri"},
                                {"bytes", "size"},
                                {"host", "vhost"},
                                {"duration", "reqtime_microsec", -6},
                                {"duration", "reqtime", 0},
                                {"duration", "request_time", 0}}});
  } else {
    addVocabularyIfNginx(*layout);
  }
  return {layout};
}

}  // namespace

const Format kLtsvFormat{countLines<isLtsvLine>, open};

}  // namespace logmill
