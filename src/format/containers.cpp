// Docker's json-file logs, and the CRI logs of Kubernetes nodes.
#include "format/json.h"
#include "format/wrapper.h"

namespace logmill {
namespace {

bool isStream(std::string_view name) { return name == "stdout" || name == "stderr"; }

class DockerUnwrapper final : public Unwrapper {
 public:
  DockerUnwrapper() { values_.columns.resize(3); }

  std::optional<Wrapped> unwrap(std::string_view line) override {
    values_.scratch.clear();
    collector_.startRecord(values_, 0);
    if (syntax_.read(line, collector_, values_.scratch)) return std::nullopt;
    Wrapped wrapped{values_.columns[0][0], values_.columns[1][0], values_.columns[2][0]};
    if (!isStream(wrapped.stream) || wrapped.content.data() == kMissing.data()) return std::nullopt;
    wrapped.isContinued = !wrapped.content.ends_with('\n');
    return wrapped;
  }

 private:
  JsonSyntax syntax_;
  FieldCollector collector_{{"time", "stream", "log"}};
  Batch values_;
};

bool isDockerLine(std::string_view line) {
  return line.starts_with('{') && contains(line, "\"log\"") && contains(line, "\"stream\"") && contains(line, "\"std");
}

// TIME STREAM TAGS CONTENT, where the first tag is P for a piece or F for a full line.
std::optional<Wrapped> unwrapCri(std::string_view line) {
  const std::string_view time = takeUntil(line, ' ');
  const std::string_view stream = takeUntil(line, ' ');
  std::string_view tags = takeUntil(line, ' ');
  const std::string_view tag = takeUntil(tags, ':');
  if (time.empty() || !isDigit(time.front()) || !isStream(stream) || (tag != "P" && tag != "F")) return std::nullopt;
  return Wrapped{time, stream, line, tag == "P"};
}

class CriUnwrapper final : public Unwrapper {
 public:
  std::optional<Wrapped> unwrap(std::string_view line) override { return unwrapCri(line); }
};

bool isCriLine(std::string_view line) { return unwrapCri(line).has_value(); }

template <typename Kind>
std::unique_ptr<Unwrapper> make() {
  return std::make_unique<Kind>();
}

constexpr Wrapper kDocker{"docker", R"({"log":...,"stream":...,"time":...})", true, make<DockerUnwrapper>};
constexpr Wrapper kCri{"cri", "TIME STREAM F CONTENT", false, make<CriUnwrapper>};

template <const Wrapper& kWrapper>
Reading open(const Sample& sample, const FormatOptions& options) {
  return openWrapped(kWrapper, sample, options);
}

}  // namespace

const Format kDockerFormat{countLines<isDockerLine>, open<kDocker>};
const Format kCriFormat{countLines<isCriLine>, open<kCri>};

}  // namespace logmill
