#include "format/web/w3c_directives.h"

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "base/arena.h"
#include "base/bytes.h"
#include "base/text/text.h"
#include "format/delimited/columns.h"
#include "format/envelope/envelope.h"
#include "format/field.h"

namespace logmill {
namespace {

constexpr std::string_view kUsualCloudfrontFields =
    "date time x-edge-location sc-bytes c-ip cs-method cs(Host) cs-uri-stem sc-status cs(Referer) cs(User-Agent) "
    "cs-uri-query cs(Cookie) x-edge-result-type x-edge-request-id x-host-header cs-protocol cs-bytes time-taken";

class W3cFramer final : public Framer {
 public:
  explicit W3cFramer(const FileFormat& first)
      : first_(first),
        unwrapper_(first.envelopes),
        fields_(first.format == "cloudfront" ? kUsualCloudfrontFields : "") {}

  [[nodiscard]] bool passesOverLines() const override { return true; }

  [[nodiscard]] std::size_t plainSize(std::string_view lines) const override {
    const std::size_t hash = lines.find('#');
    return hash == kNotFound ? lines.size() : lines.rfind('\n', hash) + 1;
  }

  // Takes the directives at the start of `lines`, and the rows up to the next directive.
  Frame frame(std::string_view lines, std::size_t knownPlain, Ending /*ending*/) override {
    std::string_view rest = lines;
    while (isDirective(rest)) applyDirective(contentOf(takeUntil(rest, '\n')));
    std::size_t end = lines.size();
    for (std::size_t at = lines.find('#', std::max(knownPlain, lines.size() - rest.size())); at != kNotFound;
         at = lines.find('#', at)) {
      const std::size_t start = lines.rfind('\n', at) + 1;
      if (isDirective(lines.substr(start))) {
        end = start;
        break;
      }
      at = lines.find('\n', at);
    }
    if (!current_) current_ = std::make_shared<FileFormat>(currentFormat());
    return {.size = end, .fileFormat = current_};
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
    current_ = nullptr;
  }

  [[nodiscard]] bool knowsFields() const { return sawFields_; }

 private:
  std::string_view contentOf(std::string_view line) {
    scratch_.clear();
    const Wrapped* const wrapped = unwrapper_.unwrap(scratch_.copy(bareLine(line)), scratch_);
    return wrapped != nullptr ? wrapped->content() : "";
  }

  bool isDirective(std::string_view lines) { return contentOf(takeUntil(lines, '\n')).starts_with('#'); }

  [[nodiscard]] FileFormat currentFormat() const {
    if (first_.dialect.delimiter != Dialect::kBlanks) return currentTable();
    FileFormat fileFormat = first_;
    std::vector<std::string_view> names;
    Arena unused;
    if (!fields_.empty()) splitCells(fields_, {Dialect::kBlanks}, names, unused);
    fileFormat.names.assign(names.begin(), names.end());
    fileFormat.header = fields_.empty() ? "" : concat(kW3cFields, " ", fields_);
    fileFormat.width = std::max<std::size_t>(names.size(), 1);
    fileFormat.mostColumns = fields_ == kUsualCloudfrontFields || names.size() == 1 ? 0 : names.size();
    const bool hasDates =
        std::any_of(names.begin(), names.end(), [](std::string_view name) { return sameName(name, "date"); });
    fileFormat.day = hasDates ? "" : day_;
    return fileFormat;
  }

  // Returns the file format of a delimited table. If the names changed, what detection learned of each column is
  // dropped.
  [[nodiscard]] FileFormat currentTable() const {
    FileFormat fileFormat = first_;
    std::vector<std::string_view> names;
    Arena scratch;
    if (fields_.empty() || splitCells(fields_, first_.dialect, names, scratch) ||
        std::ranges::equal(names, first_.names))
      return fileFormat;
    fileFormat.names.assign(names.begin(), names.end());
    fileFormat.width = fileFormat.mostColumns = names.size();
    fileFormat.columnMarks.clear();
    fileFormat.hasClockColumn = false;
    fileFormat.timeSlot.reset();
    if (first_.timeSlot && first_.timeSlot->number < first_.names.size()) {
      const auto time = std::ranges::find(names, first_.names[first_.timeSlot->number]);
      if (time != names.end() && !first_.hasClockColumn)
        fileFormat.timeSlot = Slot{Slot::Kind::kNumbered, static_cast<std::size_t>(time - names.begin())};
    }
    return fileFormat;
  }

  void applyDirective(std::string_view line) {
    if (const std::optional<std::string_view> names = namesInFieldsLine(line)) {
      fields_ = *names;
      sawFields_ = true;
    } else if (consume(line, kW3cDate)) {
      line = trim(line);
      day_ = takeUntil(line, ' ');
    } else {
      return;
    }
    current_ = nullptr;
  }

  FileFormat first_;
  Unwrapper unwrapper_;
  Arena scratch_;
  bool sawFields_ = false;
  std::string fields_;
  std::string day_;
  std::shared_ptr<const FileFormat> current_;
};

}  // namespace

std::unique_ptr<Framer> makeW3cFramer(const FileFormat& first) { return std::make_unique<W3cFramer>(first); }

FileFormat firstW3cFormat(const FileFormat& first, std::string_view lines) {
  W3cFramer framer(first);
  Framer::Frame frame;
  std::string_view rest = lines;
  do {
    frame = framer.frame(rest, 0, Framer::Ending::kFinal);
    rest.remove_prefix(frame.size);
  } while (!rest.empty() && !framer.knowsFields());
  return *frame.fileFormat;
}

}  // namespace logmill
