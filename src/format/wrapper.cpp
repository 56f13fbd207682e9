// The framer rewrites each line as "+TIME STREAM CONTENT", as "!LINE" if its wrapping is bad, or as nothing if it is
// a piece that a later line completes. Any worker can then take off the prefix and parse the content.
#include "format/wrapper.h"

#include <map>

#include "base/text.h"
#include "format/detect.h"
#include "format/records.h"

namespace logmill {
namespace {

// Natives that no wrapped format can have, since no name holds a newline.
constexpr std::array<std::string_view, 3> kOwnNatives = {"\ntime", "\nstream", "\nlog"};

class WrapperFramer final : public Framer {
 public:
  explicit WrapperFramer(const Wrapper& wrapper) : wrapper_(wrapper), unwrapper_(wrapper.makeUnwrapper()) {}

  Frame frame(std::string_view lines, Ending /*ending*/) override {
    std::string out;
    out.reserve(lines.size() + kPadding);
    for (std::string_view rest = lines; !rest.empty(); out += '\n') {
      const std::string_view line = withoutDebris(takeUntil(rest, '\n'));
      if (trim(line).empty()) continue;
      const std::optional<Wrapped> wrapped = unwrapper_->unwrap(line);
      if (wrapped && !contains(wrapped->time, " ") && !contains(wrapped->time, "\n")) {
        add(*wrapped, out);
      } else {
        out.append("!").append(line);
      }
    }
    return {.size = lines.size(), .rewritten = std::move(out)};
  }

  std::optional<std::string> remainder() override {
    if (open_.empty()) return std::nullopt;
    std::string line = std::move(open_.extract(open_.begin()).mapped());
    if (!wrapper_.lastPieceIsWhole) line.front() = '!';
    return line;
  }

  [[nodiscard]] std::string state() const override {
    std::string bytes;
    for (const auto& [stream, line] : open_) {
      appendString(bytes, stream);
      appendString(bytes, line);
    }
    return bytes;
  }

  void restore(ByteReader state) override {
    while (!state.done()) {
      const std::string stream(state.string());
      open_[stream] = state.string();
    }
  }

 private:
  void add(const Wrapped& wrapped, std::string& out) {
    auto begun = open_.find(wrapped.stream);
    const bool isNew = begun == open_.end();
    if (isNew && wrapped.isContinued) begun = open_.emplace(wrapped.stream, "").first;
    std::string& line = begun == open_.end() ? out : begun->second;
    if (isNew) line.append("+").append(wrapped.time).append(" ").append(wrapped.stream).append(" ");
    // Past the limit, the record is dropped whatever else comes.
    for (std::string_view rest = wrapped.content; !rest.empty() && (isNew || line.size() <= kMaxLineBytes);) {
      line += takeUntil(rest, '\n');
      if (!rest.empty()) line += "\\n";
    }
    if (!isNew && !wrapped.isContinued) out += open_.extract(begun).mapped();
  }

  const Wrapper& wrapper_;
  std::unique_ptr<Unwrapper> unwrapper_;
  std::map<std::string, std::string, std::less<>> open_;  // by stream
};

class WrapperParser final : public Parser {
 public:
  WrapperParser(const Layout& inner, const ParseRequest& request) : natives_(request.natives) {
    ParseRequest innerRequest = request;
    std::erase_if(innerRequest.natives, isOwn);
    inner_ = inner.parser(innerRequest);
    innerCount_ = innerRequest.natives.size();
  }

  void parse(Batch& batch) override {
    for (const Row row : batch.rows) {
      std::string_view& line = batch.lines[row];
      const bool isWrapped = line.starts_with('+');
      line.remove_prefix(1);
      if (!isWrapped) {
        batch.verdicts[row] = Verdict::kMalformed;
        continue;
      }
      own_[0][row] = takeUntil(line, ' ');
      own_[1][row] = takeUntil(line, ' ');
      own_[2][row] = line;
      if (trim(line).empty()) batch.verdicts[row] = Verdict::kSkipped;
    }
    batch.keepUsed();
    inner_->parse(batch);
    // The inner parser has filled the first columns; they move up to make room for ours.
    for (std::size_t column = natives_.size(), inner = innerCount_; column > inner;) {
      const auto* own = std::find(kOwnNatives.begin(), kOwnNatives.end(), natives_[--column]);
      batch.columns[column] = own != kOwnNatives.end() ? own_[own - kOwnNatives.begin()] : batch.columns[--inner];
    }
  }

 private:
  static bool isOwn(const std::string& native) {
    return std::find(kOwnNatives.begin(), kOwnNatives.end(), native) != kOwnNatives.end();
  }

  std::vector<std::string> natives_;
  std::unique_ptr<Parser> inner_;
  std::size_t innerCount_ = 0;
  std::array<Column, kOwnNatives.size()> own_;
};

class WrapperLayout final : public Layout {
 public:
  WrapperLayout(const Wrapper& wrapper, std::shared_ptr<const Layout> inner)
      : Layout(*inner), wrapper_(wrapper), inner_(std::move(inner)) {
    format = concat(wrapper.format, ", holding ", inner_->format);
    const std::optional<Field> time = timeField();
    if (!time || time->isNeverLogged() || time->presence == Field::Presence::kIfSpelt) {
      fields.insert(fields.begin(), {.name = "time", .native = std::string(kOwnNatives[0]), .isTime = true});
    }
    fields.push_back({"stream", std::string(kOwnNatives[1])});
    fields.push_back({"log", std::string(kOwnNatives[2])});
  }

  [[nodiscard]] std::unique_ptr<Parser> parser(const ParseRequest& request) const override {
    return std::make_unique<WrapperParser>(*inner_, request);
  }

  [[nodiscard]] Mismatch explain(std::string_view line) const override {
    Mismatch mismatch = inner_->explain(line);
    mismatch.expected += concat(mismatch.expected.empty() ? "" : ", inside ", wrapper_.expected);
    return mismatch;
  }

 private:
  const Wrapper& wrapper_;
  std::shared_ptr<const Layout> inner_;
};

}  // namespace

Reading openWrapped(const Wrapper& wrapper, const Sample& sample, const FormatOptions& options) {
  WrapperFramer scout(wrapper);
  std::string lines = scout.frame(sample.text, Framer::Ending::kFinal).rewritten.value_or("");
  while (const std::optional<std::string> line = scout.remainder()) lines += *line + '\n';
  std::string contents;
  for (std::string_view rest = lines; !rest.empty();) {
    std::string_view line = takeUntil(rest, '\n');
    if (!consume(line, "+")) continue;
    takeUntil(line, ' ');
    takeUntil(line, ' ');
    contents.append(line).append("\n");
  }
  const Reading inner = detectWrapped(Sample(contents), options);
  return {std::make_shared<WrapperLayout>(wrapper, inner.layout), std::make_unique<WrapperFramer>(wrapper)};
}

}  // namespace logmill
