#include "format/scanner.h"

#include "base/bytes.h"
#include "base/text.h"

namespace logmill {
namespace {

using Kind = ScanStep::Kind;

const ScanStep* firstTest(const ScanSteps& steps) {
  const auto found = std::find_if(steps.begin(), steps.end(), [](const ScanStep& step) {
    return step.kind != Kind::kOpenGroup && step.kind != Kind::kCloseGroup;
  });
  return found == steps.end() ? nullptr : &*found;
}

// False only if no path through the step can match here.
bool canStart(const ScanStep* step, std::string_view text) {
  if (step == nullptr || step->kind == Kind::kLoop || step->kind == Kind::kGiveUp) return true;
  if (step->kind == Kind::kLiteral) return !text.empty() && text[0] == step->text[0] && text.starts_with(step->text);
  if (step->kind == Kind::kRun) return step->least == 0 || (!text.empty() && step->set.has(text[0]));
  if (step->kind == Kind::kEnd) return text.empty();
  return std::any_of(step->branches.begin(), step->branches.end(),
                     [text](const ScanSteps& branch) { return canStart(firstTest(branch), text); });
}

void addAll(const Selection& rows, Selection& to) {
  for (const Row row : rows) to.add(row);
}

}  // namespace

void Scanner::scan(const Column& texts, Selection& rows, std::span<Column* const> captures) {
  captures_ = captures;
  failedStep_ = nullptr;
  rest_ = texts;
  run(steps_, rows);
}

void Scanner::run(const ScanSteps& steps, Selection& rows) {
  for (const ScanStep& step : steps) {
    if (rows.empty()) return;
    run(step, rows);
    if (rows.empty() && failedStep_ == nullptr) failedStep_ = &step;
  }
}

void Scanner::run(const ScanStep& step, Selection& rows) {
  switch (step.kind) {
    case Kind::kLiteral:
      return matchLiteral(step.text, rows);
    case Kind::kRun:
      return matchRun(step, rows);
    case Kind::kChoice:
      return choose(step, rows);
    case Kind::kLoop:
      return repeat(step.branches.front(), rows);
    case Kind::kEnd:
      return rows.narrow([this](Row row) { return rest_[row].empty(); });
    case Kind::kGiveUp:
      return rows.clear();
    case Kind::kOpenGroup:
    case Kind::kCloseGroup:
      break;
  }
  Column* const capture = captures_[step.group];
  if (capture == nullptr) return;
  for (const Row row : rows) {
    std::string_view& value = (*capture)[row];
    value = between(step.kind == Kind::kOpenGroup ? rest_[row].data() : value.data(), rest_[row].data());
  }
}

void Scanner::matchLiteral(std::string_view literal, Selection& rows) {
  for (; !literal.empty(); literal.remove_prefix(std::min(literal.size(), sizeof(std::uint64_t)))) {
    std::uint64_t word = 0;
    const std::size_t size = literal.copy(reinterpret_cast<char*>(&word), sizeof word);
    const std::uint64_t mask = ~std::uint64_t{0} >> (64 - 8 * size);
    rows.narrow([this, word, size, mask](Row row) {
      std::string_view& text = rest_[row];
      if (text.size() < size || (load<std::uint64_t>(text.data()) & mask) != word) return false;
      text.remove_prefix(size);
      return true;
    });
  }
}

void Scanner::matchRun(const ScanStep& step, Selection& rows) {
  const bool unbounded = step.most == ScanStep::kUnbounded;
  // An unbounded run is only checked here for its least length, and then left to the kernel.
  const std::size_t most = unbounded ? step.least : step.most;
  if (most > 0) {
    rows.narrow([this, set = step.set, least = step.least, most](Row row) {
      std::string_view& text = rest_[row];
      std::size_t size = 0;
      while (size < most && size < text.size() && set.has(text[size])) ++size;
      text.remove_prefix(size);
      return size >= least;
    });
  }
  if (unbounded) kernels().skipRuns(step.set, rows, rest_);
}

// Moves the rows at which `steps` can start from `rows` to `starting`.
void Scanner::divide(const ScanSteps& steps, Selection& rows, Selection& starting) const {
  const ScanStep* const test = firstTest(steps);
  starting.clear();
  rows.narrow([&](Row row) {
    const bool starts = canStart(test, rest_[row]);
    if (starts) starting.add(row);
    return !starts;
  });
}

void Scanner::choose(const ScanStep& step, Selection& rows) {
  Selection undecided = rows;
  Selection starting;
  rows.clear();
  for (const ScanSteps& branch : step.branches) {
    divide(branch, undecided, starting);
    run(branch, starting);
    addAll(starting, rows);
  }
}

void Scanner::repeat(const ScanSteps& body, Selection& rows) {
  Selection looping;
  Selection starting;
  for (divide(body, rows, starting); !starting.empty(); addAll(looping, rows)) {
    run(body, starting);
    looping = starting;
    divide(body, looping, starting);
  }
}

}  // namespace logmill
