// Puts lines together into records, by a format's folding. The framer and the workers both use it, so they agree.
#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "base/text/text.h"
#include "format/framer.h"
#include "format/multiline.h"

namespace logmill {

// Records are numbered from 0 in the order of their first lines. The lines must outlive it, and so must the folding.
class RecordAssembler {
 public:
  explicit RecordAssembler(MultilineRules& multiline) : multiline_(multiline), reach_(multiline.reach()) {}

  // Takes the next line, without its newline, and returns the number of its record.
  std::size_t add(std::string_view line) {
    const bool isPlain = !line.empty() && static_cast<signed char>(line.front()) > ' ' && line.back() != '\r';
    if (!isPlain) return addOdd(line);
    const MultilineRules::Start start = multiline_.startOf(line);
    return start == MultilineRules::Start::kAlways ? startRecord(line, /*isSure=*/true)
                                                   : addDependent(line, line, start);
  }

  void addLines(std::string_view wholeLines);

  [[nodiscard]] std::size_t lineCount() const { return lineCount_; }
  [[nodiscard]] std::size_t size() const { return forgotten_ + records_.size(); }
  // The number of the first record that a later line could still continue.
  [[nodiscard]] std::size_t firstOpen() const;
  // Frees the records before that number, which must not be asked about again.
  void forgetBefore(std::size_t number);

  [[nodiscard]] std::size_t firstLineOf(std::size_t number) const { return at(number).firstLine; }
  // Its lines, without any blank ones at the end. The text has its padding, and lasts until the next `add`.
  [[nodiscard]] std::string_view textOf(std::size_t number) const { return at(number).text; }
  // True only if its first line would start a record anywhere.
  [[nodiscard]] bool startsSurely(std::size_t number) const { return at(number).isSure; }
  // Whether it is one line with a header of its own, so that the next two have nothing to tell.
  [[nodiscard]] bool isPlain(std::size_t number) const { return at(number).more == nullptr; }
  // Whether its text is a copy, since other records' lines stood between its own.
  [[nodiscard]] bool isCopied(std::size_t number) const;
  // For a record with no header of its own, the first line of the last one of its source that had. Otherwise empty.
  [[nodiscard]] std::string_view headerAbove(std::size_t number) const {
    return at(number).more == nullptr ? kEmpty : at(number).more->headerAbove;
  }

  // The rest are for the framer.

  // The start of the last record before which the lines can be cut, whatever follows them. Null if there is none.
  [[nodiscard]] const char* lastCut() const;
  // The record as whole lines, with the blank ones at its end.
  [[nodiscard]] std::string linesOf(std::size_t number) const;
  // Whole lines that, put before any later ones, give those the same records as all the lines so far would.
  std::string openRecords();

 private:
  // What only a record of several lines, or one with no header, needs.
  struct More {
    std::string_view header;  // the line with its level
    std::string_view headerAbove = kEmpty;
    const char* begin = nullptr;
    const char* end = nullptr;  // of its last line, even if that is blank
    std::size_t lastLine = 0;
    bool endsInBlank = false;
    std::string copy{};
  };

  struct Record {
    std::string_view text;
    std::uint32_t firstLine;
    bool isSure;
    More* more;
  };

  [[nodiscard]] const Record& at(std::size_t number) const { return records_[number - forgotten_]; }
  Record& at(std::size_t number) { return records_[number - forgotten_]; }

  std::size_t startRecord(std::string_view line, bool isSure = false) {
    records_.push_back({line, static_cast<std::uint32_t>(lineCount_++), isSure, nullptr});
    return current_ = size() - 1;
  }

  [[nodiscard]] static std::size_t lastLineOf(const Record& record) {
    return record.more != nullptr ? record.more->lastLine : record.firstLine;
  }

  std::size_t addOdd(std::string_view line);
  std::size_t addDependent(std::string_view line, std::string_view bare, MultilineRules::Start start);
  std::size_t extend(std::size_t number, std::string_view line, bool isBlank);
  More& moreOf(std::size_t number);
  std::size_t lastRecordOfSource(std::string_view line);  // or kNotFound
  void indexSources();

  MultilineRules& multiline_;
  std::size_t reach_;
  std::vector<Record> records_;
  std::deque<More> mores_;
  std::size_t forgotten_ = 0;
  std::size_t lineCount_ = 0;
  std::size_t current_ = 0;  // the record of the last line

  // Most lines start a record, so sources are looked at only when one does not.
  std::unordered_map<std::uint64_t, std::size_t> lastOfSource_;
  std::size_t indexed_ = 0;
};

}  // namespace logmill
