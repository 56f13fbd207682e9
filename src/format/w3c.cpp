// The W3C extended format of IIS and CloudFront. A #Fields line names the columns, and may come again with others.
#include "base/text.h"
#include "format/columns.h"
#include "format/derived.h"
#include "format/format.h"
#include "format/records.h"
#include "format/vocabulary.h"

namespace logmill {
namespace {

constexpr std::string_view kFields = "#Fields:";
constexpr std::string_view kDate = "#Date:";

constexpr std::string_view kUsualCloudfrontFields =
    "date time x-edge-location sc-bytes c-ip cs-method cs(Host) cs-uri-stem sc-status cs(Referer) cs(User-Agent) "
    "cs-uri-query cs(Cookie) x-edge-result-type x-edge-request-id x-host-header cs-protocol cs-bytes time-taken";

// A row with a tab is cut at tabs. Any other is cut at blanks, except inside a quoted value.
void splitRow(std::string_view line, std::vector<std::string_view>& cells) {
  const char delimiter = contains(line, "\t") ? '\t' : ' ';
  cells.clear();
  for (std::string_view rest = line; !rest.empty() && cells.size() <= kMaxColumns;) {
    if (delimiter == ' ' && consume(rest, " ")) continue;
    std::size_t close = rest.starts_with('"') ? rest.find('"', 1) : kNotFound;
    while (close != kNotFound && rest.substr(close).starts_with("\"\"")) close = rest.find('"', close + 2);
    if (close != kNotFound && (close + 1 == rest.size() || rest[close + 1] == delimiter)) {
      cells.push_back(rest.substr(1, close - 1));
      rest.remove_prefix(std::min(close + 2, rest.size()));
    } else {
      cells.push_back(takeUntil(rest, delimiter));
    }
  }
  if (line.ends_with('\t')) cells.push_back(kMissing);
}

class W3cParser final : public Parser {
 public:
  W3cParser(const ParseRequest& request, bool knowsFields) : picker_(request), knowsFields_(knowsFields) {}

  void parse(Batch& batch) override {
    for (const Row row : batch.rows) {
      splitRow(batch.lines[row], cells_);
      if (batch.lines[row].starts_with('#')) {
        batch.verdicts[row] = Verdict::kSkipped;
      } else if (!knowsFields_ || cells_.size() > kMaxColumns) {
        batch.verdicts[row] = Verdict::kMalformed;
      } else {
        picker_.pick(cells_, batch, row);
      }
    }
  }

 private:
  CellPicker picker_;
  bool knowsFields_;
  std::vector<std::string_view> cells_;
};

class W3cLayout final : public Layout {
 public:
  // `day` is from the #Date line, for rows that hold only the time of day.
  W3cLayout(bool isCloudfront, std::string_view fieldList, const std::string& day) : knowsFields_(!fieldList.empty()) {
    format = isCloudfront ? "cloudfront" : "w3c";
    std::vector<std::string_view> names;
    Arena unused;
    if (knowsFields_) splitCells(fieldList, {Dialect::kBlanks}, names, unused);
    for (const std::string_view name : names) fields.push_back({std::string(name), concat(fields.size() + 1)});
    if (knowsFields_) header = concat(kFields, " ", fieldList);
    columns = std::max<std::size_t>(names.size(), 1);
    addTime(day);
    addWebVocabulary(*this, {{{"ip", "c-ip"},
                              {"user", "cs-username"},
                              {"method", "cs-method"},
                              {"url", "cs-uri"},
                              {"stem", "cs-uri-stem"},
                              {"args", "cs-uri-query"},
                              {"protocol", "cs-protocol-version"},
                              {"protocol", "cs-version"},
                              {"status", "sc-status"},
                              {"bytes", "sc-bytes"},
                              {"referer", "cs(Referer)"},
                              {"referer", "cs(Referrer)"},
                              {"ua", "cs(User-Agent)"},
                              {"host", "x-host-header"},
                              {"host", "cs-host"},
                              {"host", "cs(Host)"},
                              {"duration", "time-taken", isCloudfront ? 0 : -3},
                              {"duration", "TimeTakenMS", -3}}});
    isOpen = true;  // a later #Fields line may bring any name
  }

  [[nodiscard]] std::unique_ptr<Parser> parser(const ParseRequest& request) const override {
    return std::make_unique<W3cParser>(request, knowsFields_);
  }

  [[nodiscard]] Mismatch explain(std::string_view /*line*/) const override {
    return {0, knowsFields_ ? "at most 65,536 columns" : "a #Fields line above this one"};
  }

 private:
  void addTime(const std::string& day) {
    timesAreUtc = findLogged("time") || !findLogged("time-local");
    const std::optional<Field> date = findLogged(timesAreUtc ? "date" : "date-local");
    const std::optional<Field> clock = findLogged(timesAreUtc ? "time" : "time-local");
    if (date) {
      fields.insert(fields.begin(),
                    derive("time", clock ? joinDateAndClock() : firstPresent(), {*date, clock.value_or(*date)}));
    } else if (clock && !day.empty()) {
      details = day;
      const auto onDay = [day](std::string_view time, Arena& scratch) { return scratch.copy(concat(day, " ", time)); };
      fields.insert(fields.begin(), derive("time", eachValue(onDay), {*clock}));
    }
  }

  bool knowsFields_;
};

class W3cFramer final : public Framer {
 public:
  explicit W3cFramer(bool isCloudfront)
      : isCloudfront_(isCloudfront), fields_(isCloudfront ? kUsualCloudfrontFields : "") {}

  // Takes the directives at the start, and the rows up to the next one.
  Frame frame(std::string_view lines, Ending /*ending*/) override {
    std::string_view rest = lines;
    while (isDirective(rest)) obey(withoutDebris(takeUntil(rest, '\n')));
    std::size_t end = lines.size();
    for (std::size_t at = lines.find('#', lines.size() - rest.size()); at != kNotFound; at = lines.find('#', at)) {
      const std::size_t start = lines.rfind('\n', at) + 1;
      if (isDirective(lines.substr(start))) {
        end = start;
        break;
      }
      at = lines.find('\n', at);
    }
    if (!layout_) layout_ = std::make_shared<W3cLayout>(isCloudfront_, fields_, day_);
    return {.size = end, .layout = layout_};
  }

  [[nodiscard]] std::string state() const override {
    std::string bytes;
    appendString(bytes, fields_);
    appendString(bytes, day_);
    return bytes;
  }

  void restore(ByteReader state) override {
    fields_ = state.string();
    day_ = state.string();
    layout_ = nullptr;
  }

  [[nodiscard]] bool knowsFields() const { return sawFields_; }

 private:
  static bool isDirective(std::string_view lines) { return withoutDebris(lines).starts_with('#'); }

  void obey(std::string_view line) {
    if (consume(line, kFields)) {
      fields_ = trim(line);
      sawFields_ = true;
    } else if (consume(line, kDate)) {
      line = trim(line);
      day_ = takeUntil(line, ' ');
    } else {
      return;
    }
    layout_ = nullptr;
  }

  bool isCloudfront_;
  bool sawFields_ = false;
  std::string fields_;
  std::string day_;
  std::shared_ptr<const Layout> layout_;
};

template <bool kIsCloudfront>
std::size_t count(const Sample& sample) {
  const bool fits = std::any_of(sample.lines.begin(), sample.lines.end(), [](std::string_view line) {
    return line.starts_with(kFields) &&
           (!kIsCloudfront || contains(line, "x-edge-") || contains(line, "x-host-header"));
  });
  const bool isAllRemarks = std::all_of(sample.lines.begin(), sample.lines.end(), [](std::string_view line) {
    return line.starts_with("#Remark:") || line.starts_with("#Software:") || line.starts_with("#Version:") ||
           line.starts_with(kDate);
  });
  return fits || (isAllRemarks && !kIsCloudfront) ? sample.lines.size() : 0;
}

template <bool kIsCloudfront>
Reading open(const Sample& sample, const FormatOptions& /*options*/) {
  W3cFramer scout(kIsCloudfront);
  Framer::Frame frame;
  std::string_view rest = sample.text;
  do {
    frame = scout.frame(rest, Framer::Ending::kFinal);
    rest.remove_prefix(frame.size);
  } while (!rest.empty() && !scout.knowsFields());
  return {frame.layout, std::make_unique<W3cFramer>(kIsCloudfront)};
}

}  // namespace

const Format kW3cFormat{count<false>, open<false>};
const Format kCloudfrontFormat{count<true>, open<true>};

}  // namespace logmill
