#include "simd/kernels.h"

#include <catch2/catch.hpp>
#include <deque>

#include "base/text/text.h"
#include "format/delimited/csv.h"
#include "format/detect.h"
#include "format/formats.h"
#include "random.h"
#include "simd/select_bit.h"

namespace logmill {
namespace {

using namespace std::string_view_literals;
using Strings = std::vector<std::string>;

constexpr std::size_t kWidestVector = 64;
constexpr std::size_t kLongestText = 2 * kWidestVector + 2;

// The bytes that kernels look for, with their neighbours and their twins above ASCII.
constexpr std::string_view kTrickyBytes = "\t\n\v\r ,\"[]\\\0\x08\x0e\x1f!\x7f\x80\x89\x8a\xa0\xac\xff"sv;

// Texts that all start at one offset from a vector's boundary, with bytes between them that a kernel must ignore.
class PlacedTexts {
 public:
  PlacedTexts(const Strings& texts, std::size_t alignment, std::string_view noise) {
    for (const std::string& text : texts) {
      const auto next = reinterpret_cast<std::uintptr_t>(arena_.allocate(0));
      arena_.allocate((alignment - next) % kWidestVector);
      batch.lines[batch.size++] = arena_.copy(text);
      arena_.copy(noise.substr(text.size() % kPadding, kPadding));
    }
    reset();
  }

  // Puts most rows in play.
  void reset() {
    batch.reset(batch.size);
    batch.rows.narrow([this](Row row) { return row != batch.size / 2; });
  }

  Batch batch;

 private:
  Arena arena_;
};

// One of each length, from dense in tricky bytes to nearly without.
Strings textsOfEachLength(Random& random) {
  Strings texts;
  for (std::size_t size = 0; size <= kLongestText; ++size) {
    std::string& text = texts.emplace_back(size, 'a');
    const std::size_t rarity = std::size_t{1} << random.below(6);
    for (char& byte : text) {
      if (random.oneIn(rarity)) byte = kTrickyBytes[random.below(kTrickyBytes.size())];
    }
  }
  return texts;
}

// `results` gives what one set of kernels makes of a batch.
template <typename MakeTexts, typename Results>
void compareKernels(MakeTexts makeTexts, Results results) {
  Random random;
  for (std::size_t alignment = 0; alignment < kWidestVector; ++alignment) {
    PlacedTexts placed(makeTexts(random), alignment, random.text(2 * kPadding, kTrickyBytes));
    const Random choices = random;
    const std::string expected = results(scalarKernels(), placed.batch, choices);
    REQUIRE(!expected.empty());
    for (const Kernels* candidate : vectorKernels()) {
      CAPTURE(candidate->name, alignment);
      placed.reset();
      REQUIRE(results(*candidate, placed.batch, choices) == expected);
    }
  }
}

std::string accessLine(Random& random) {
  std::string line =
      concat(random.text(1 + random.below(40), "0123456789.:"), random.among({" - - ", " - - ", " - u "}),
             "[04/Mar/2024:05:09:46 +0000] \"GET /", random.text(random.below(150), "abc/?"), " HTTP/1.1\" ",
             random.among({"200", "404", "-"}), " ");
  line += random.oneIn(5) ? "-" : random.text(1 + random.below(12), "0123456789");
  if (random.oneIn(2)) line += concat(" \"", random.text(random.below(70), "ab "), "\" \"curl\"");
  for (std::size_t flaws = random.below(3); flaws > 0; --flaws) {
    line[random.below(line.size())] = random.text(1, " ,\"[]\\-x\xa2")[0];
  }
  if (random.oneIn(8)) line.resize(1 + random.below(line.size()));
  return line;
}

TEST_CASE("every kernel splits lines as the scalar one does") {
  const auto makeTexts = [](Random& random) {
    Strings texts = textsOfEachLength(random);
    texts.push_back(random.text(3 * kBatchRows, "\n\na"));
    return texts;
  };
  compareKernels(makeTexts, [](const Kernels& set, const Batch& batch, const Random&) {
    std::string out;
    Texts lines;
    for (const Row row : batch.rows) {
      std::string_view text = batch.lines[row];
      while (const std::size_t count = set.splitLines(text, lines)) {
        for (std::size_t i = 0; i < count; ++i) out.append(lines[i]).push_back('\n');
      }
      out += '|';
    }
    return out;
  });
}

// Rows of CSV, some with a flaw.
Strings csvRows(Random& random) {
  Strings rows(96);
  for (std::string& row : rows) {
    for (std::size_t cells = 1 + random.below(7); cells > 0; --cells) {
      const bool isQuoted = random.oneIn(2);
      row += isQuoted ? "\"" : "";
      for (std::size_t size = random.below(30); size > 0; --size)
        row += isQuoted ? random.among({"a", "b", " ", ",", "\"\""}) : "a";
      row += concat(isQuoted ? "\"" : "", cells > 1 ? "," : "");
    }
    if (random.oneIn(3)) row = random.edited(row, {"\"", " ", ",", "\n", "x"});
  }
  return rows;
}

TEST_CASE("every kernel finds odd quoting as the scalar one does") {
  compareKernels(csvRows, [](const Kernels& set, const Batch& batch, const Random&) {
    std::string out;
    for (const Row row : batch.rows) appendVarint(out, set.findOddQuoting(batch.lines[row], ','));
    return out;
  });
}

TEST_CASE("a row of CSV that a kernel takes has the cells of the slow way") {
  Random random;
  std::size_t taken = 0;
  for (const Kernels* set : availableKernels()) {
    PlacedTexts placed(csvRows(random), 0, random.text(2 * kPadding, kTrickyBytes));
    Texts second;
    set->splitColumns({',', {1}, {&second}, 2, 0, 2, /*hasQuotes=*/true}, placed.batch);
    placed.batch.keepUsed();
    for (const Row row : placed.batch.rows) {
      std::vector<std::string_view> cells;
      Arena scratch;
      REQUIRE_FALSE(splitCsv(placed.batch.lines[row], {',', true}, cells, scratch).has_value());
      const std::string_view cell = second[row];
      REQUIRE(cells.at(1) ==
              (cell.starts_with('"') ? undoubled(cell.substr(1, cell.size() - 2), scratch) : trim(cell)));
      ++taken;
    }
  }
  CHECK(taken > 40);
}

TEST_CASE("every kernel finds bytes, runs and literals as the scalar one does") {
  compareKernels(textsOfEachLength, [](const Kernels& set, Batch& batch, Random random) {
    ByteSet bytes(random.text(random.below(12), "\t\n ,\"[]\\a"));
    if (random.oneIn(2)) bytes.addNonAscii();
    std::string out;
    for (const Row row : batch.rows) {
      std::vector<std::uint32_t> places(batch.lines[row].size() + kPadding);
      places.resize(set.findBytes(bytes, batch.lines[row], places.data()));
      for (const std::uint32_t place : places) appendVarint(out, place);
      out += concat("|", set.runSize(bytes, batch.lines[row]), "|");
    }
    std::vector<std::string> literals(1 + random.below(kMostLiterals));
    for (std::string& literal : literals) literal = random.text(1 + random.below(4), "aaAA {\x01");
    for (const Row row : batch.rows) {
      std::uint64_t lines = 0;
      appendVarint(out, set.findLiterals(batch.lines[row], literals, lines));
      appendVarint(out, lines);
    }
    Selection kept = batch.rows;
    PerRow<std::uint32_t> offsets;
    set.keepLiterals(batch.lines, literals, kept, offsets);
    for (const Row row : kept) out += concat(row, ":", offsets[row], " ");
    return out;
  });
}

TEST_CASE("every kernel finds a literal at any place in a block, and not across the end") {
  for (const Kernels* set : availableKernels()) {
    for (std::size_t place = 0; place <= kLongestText; ++place) {
      for (const std::string_view found : {"WaRn", "\\u", "\\/", "\x1b", "\xe2"}) {
        const std::string padded = concat(std::string(place, '\n'), found, std::string(kPadding, '\n'));
        const std::vector<std::string> literals = {"warn"};
        std::uint64_t lines = 0;
        REQUIRE(set->findLiterals({padded.data(), place + found.size()}, literals, lines) == place);
        REQUIRE(set->findLiterals({padded.data(), place + found.size() - 1}, literals, lines) == kNotFound);
        REQUIRE(lines == 2 * place);
      }
    }
  }
}

TEST_CASE("every kernel finds a literal far into a text, after bytes that only look as if they hid one") {
  const std::vector<std::string> literals = {"warn"};
  for (const Kernels* set : availableKernels()) {
    for (const std::string_view found : {"WaRn"sv, "\\u"sv, "\x1b"sv, "\0"sv, "\xc2"sv, "\xc5"sv, "\xe2"sv}) {
      for (const std::string_view harmless : {"", "\\\"", "\xc3\xa9"}) {
        for (std::size_t after = 0; after < 9000; after += 127) {
          const std::string start = concat(std::string(5000, '\n'), harmless, std::string(after, '\n'));
          const std::string padded = concat(start, found, std::string(kLongestText + kPadding, '\n'));
          std::uint64_t lines = 0;
          REQUIRE(set->findLiterals({padded.data(), padded.size() - kPadding}, literals, lines) == start.size());
          REQUIRE(set->findLiterals({padded.data(), start.size()}, literals, lines) == kNotFound);
          REQUIRE(lines == 2 * (5000 + after));
        }
      }
    }
  }
}

TEST_CASE("a set bit is found by its rank, however dense the bits are") {
  Random random;
  for (int round = 0; round < 2000; ++round) {
    const std::size_t rarity = 1 + random.below(20);
    std::uint64_t word = 0;
    for (unsigned bit = 0; bit < 64; ++bit) word |= std::uint64_t{random.oneIn(rarity)} << bit;
    for (std::uint64_t rest = word, rank = 0; rest != 0; rest &= rest - 1)
      REQUIRE(selectBit(word, static_cast<std::uint32_t>(rank++)) ==
              static_cast<std::uint32_t>(std::countr_zero(rest)));
  }
}

TEST_CASE("every kernel splits columns as the scalar one does") {
  const bool hasQuotes = GENERATE(false, true);
  compareKernels(hasQuotes ? csvRows : textsOfEachLength, [hasQuotes](const Kernels& set, Batch& batch, Random random) {
    ColumnRequest request;
    request.hasQuotes = hasQuotes;
    request.delimiter = hasQuotes ? ',' : random.text(1, "\t,aa")[0];
    std::vector<Texts> columns(random.below(4));
    std::size_t next = 0;
    for (Texts& column : columns) {
      next += random.below(request.delimiter == 'a' ? 30 : 2);
      request.wanted.push_back(static_cast<std::uint32_t>(next++));
      request.outputs.push_back(&column);
    }
    request.leastColumns = static_cast<std::uint32_t>(std::max<std::size_t>(1, next + random.below(3)));
    if (random.oneIn(2)) request.mostColumns = request.leastColumns + static_cast<std::uint32_t>(random.below(8));
    set.splitColumns(request, batch);
    std::string out;
    for (const Row row : batch.rows) {
      appendVarint(out, indexOf(batch.verdicts[row]));
      if (batch.verdicts[row] != Verdict::kUsed) continue;
      for (const Texts& column : columns) appendString(out, column[row]);
    }
    return out;
  });
}

TEST_CASE("every kernel finds the far columns of long rows, be they neighbours, far apart or out of order") {
  Random random;
  for (int round = 0; round < 200; ++round) {
    const std::size_t width = 2 + random.below(60);
    std::vector<Strings> rows(1 + random.below(kBatchRows));
    Strings lines;
    for (Strings& cells : rows) {
      cells.resize(random.oneIn(8) ? 1 + random.below(width + 3) : width);
      for (std::string& cell : cells) cell = random.text(random.below(random.oneIn(40) ? 1000 : 20), "ab");
      lines.push_back(join(cells, ","));
    }
    Arena arena;
    Batch batch;
    for (std::size_t row = 0; row < rows.size(); ++row) {
      arena.copy(std::string(random.oneIn(20) ? random.below(2 * kPadding) : 1, ','));
      batch.lines[row] = arena.copy(lines[row]);
    }
    if (random.oneIn(4)) batch.lines[0] = arena.copy(lines[0]);
    Texts near;
    Texts far;
    const auto last = static_cast<std::uint32_t>(width - 1);
    const auto first = static_cast<std::uint32_t>(random.below(last));
    const auto least = static_cast<std::uint32_t>(width + (random.oneIn(8) ? 1 : 0));
    const ColumnRequest request{',', {first, last}, {&near, &far}, least, random.oneIn(2) ? least : 0};
    for (const Kernels* set : availableKernels()) {
      batch.reset(batch.size = rows.size());
      batch.rows.narrow([&](Row) { return !random.oneIn(30); });
      set->splitColumns(request, batch);
      for (const Row row : batch.rows) {
        const Strings& cells = rows[row];
        CAPTURE(set->name, round, row);
        const bool isShort = cells.size() < least;
        const bool isLong =
            !isShort && request.mostColumns > 0 &&
            std::any_of(cells.begin() + least, cells.end(), [](const auto& cell) { return !cell.empty(); });
        REQUIRE(batch.verdicts[row] ==
                (isShort ? Verdict::kTooFewFields : (isLong ? Verdict::kTooManyFields : Verdict::kUsed)));
        if (!isShort) REQUIRE((near[row] == cells[first] && far[row] == cells[last]));
      }
    }
  }
}

TEST_CASE("every kernel splits words as the scalar one does") {
  compareKernels(textsOfEachLength, [](const Kernels& set, const Batch& batch, const Random&) {
    std::string out;
    Words words;
    do {
      set.splitWords(batch.lines, batch.rows, words);
      for (std::size_t i = 0; i < words.size; ++i) {
        appendVarint(out, words.owners[i]);
        appendString(out, words.texts[i]);
      }
    } while (words.size > 0);
    return out;
  });
}

TEST_CASE("every kernel takes runs as the scalar one does") {
  const auto makeTexts = [](Random& random) {
    Strings texts = textsOfEachLength(random);
    // The first text is the prefix, and most of the others start with as much of it as fits.
    const std::string prefix =
        random.text(random.oneIn(3) ? 0 : random.below(ByteRun::kLongestPrefix + 1), kTrickyBytes);
    for (std::string& text : texts) {
      prefix.copy(text.data(), text.size());
      if (!text.empty() && random.oneIn(4)) text[random.below(text.size())] = 'x';
    }
    texts.front() = prefix;
    return texts;
  };
  compareKernels(makeTexts, [](const Kernels& set, Batch& batch, Random random) {
    ByteRun run{.prefix = batch.lines[0], .least = random.below(3)};
    run.most = random.oneIn(2) ? SIZE_MAX : run.least + random.below(kWidestVector + 2);
    const std::size_t rarityOfGaps = 2 + random.below(20);
    for (int code = 0; code < 0x80; ++code) {
      if (code == 'a' || !random.oneIn(rarityOfGaps)) run.set.add(static_cast<char>(code));
    }
    if (random.oneIn(2)) run.set.addNonAscii();
    Texts rests = batch.lines;
    Texts taken;
    set.takeRuns(run, batch.rows, rests, random.oneIn(4) ? nullptr : &taken);
    std::string out = concat(batch.rows.size(), " rows");
    for (const Row row : batch.rows) {
      appendVarint(out, row);
      appendString(out, taken[row]);
      appendString(out, rests[row]);
    }
    return out;
  });
}

// The bytes taken, and their copy. There is just the room that a kernel is promised, so that ASan sees any more.
std::string copyOfJsonText(const Kernels& set, std::string_view text) {
  std::vector<char> room(text.size() + kPadding);
  char* end = room.data();
  const std::size_t taken = set.copyJsonText(text, end);
  return concat(taken, ":", between(room.data(), end));
}

TEST_CASE("every kernel copies JSON text as the scalar one does") {
  const auto makeTexts = [](Random& random) {
    Strings texts = textsOfEachLength(random);
    // Half of them have nothing to stop at.
    for (std::string& text : texts) {
      if (random.oneIn(2)) continue;
      const std::size_t size = text.size();
      for (text.clear(); text.size() < size;) text += random.among({"a", "b", "é", R"(\")"});
    }
    return texts;
  };
  compareKernels(makeTexts, [](const Kernels& set, const Batch& batch, const Random&) {
    std::string out;
    for (const Row row : batch.rows) appendString(out, copyOfJsonText(set, batch.lines[row]));
    return out;
  });
}

TEST_CASE("every kernel sees an escape at any place in a block") {
  struct Case {
    std::string_view text;
    std::size_t taken;
    std::string_view copy;
  };
  const std::vector<Case> cases = {{"", 0, ""},
                                   {R"(\")", 2, "\""},
                                   {R"(\"\"b)", 5, "\"\"b"},
                                   {R"(\""b)", 2, "\""},
                                   {R"(\\"b)", 0, ""},
                                   {R"(\"\nb)", 2, "\""},
                                   {"\\", 0, ""},
                                   {"\"b", 0, ""},
                                   {"\x1f!", 0, ""},
                                   {" \x7f\x80", 3, " \x7f\x80"}};
  for (const Kernels* set : availableKernels()) {
    for (std::size_t place = 0; place <= kLongestText; ++place) {
      const std::string before(place, 'a');
      for (const auto& [text, taken, copy] : cases) {
        CAPTURE(set->name, place, text);
        // A quote in the padding must not complete an escape.
        const std::string padded = concat(before, text, std::string(kPadding, '"'));
        REQUIRE(copyOfJsonText(*set, {padded.data(), place + text.size()}) == concat(place + taken, ":", before, copy));
      }
    }
  }
}

// The scalar kernel marks nothing, so it is the parser's two roads that are compared.
TEST_CASE("an access log reads the same with every kernel") {
  const FileFormat fileFormat =
      detect(Sample("::1 - - [04/Mar/2024:05:09:46 +0000] \"-\" 200 1 \"-\" \"-\"\n"), {}).fileFormat;
  REQUIRE(fileFormat.format == "access");
  const Schema schema = schemaOf(fileFormat);
  ParseRequest request;
  std::deque<Texts> columns;
  for (const Field& field : schema.fields()) {
    const auto hasItsSlot = [&field](const Capture& capture) { return capture.slot == field.slot; };
    if (field.slot.kind != Slot::Kind::kNone &&
        std::none_of(request.captures.begin(), request.captures.end(), hasItsSlot)) {
      request.captures.push_back({field.slot, &columns.emplace_back()});
    }
  }
  REQUIRE(!columns.empty());
  const auto makeLines = [](Random& random) {
    Strings lines(48);
    for (std::string& line : lines) line = accessLine(random);
    return lines;
  };
  compareKernels(makeLines, [&](const Kernels& set, Batch& batch, const Random&) {
    for (Texts& column : columns) column.fill(kEmpty);
    const std::string_view usual = kernels().name;
    useKernels(set.name);
    parserOf(fileFormat, request)->parse(batch);
    useKernels(usual);
    batch.keepUsed();
    std::string out;
    for (const Row row : batch.rows) {
      appendVarint(out, row);
      for (const Texts& column : columns) appendString(out, column[row]);
    }
    return out;
  });
}

TEST_CASE("what follows a JSON line does not close its brackets") {
  for (const std::string_view line : {R"({"o":{"b":1})", "{\"o\":{\"b\":\"\xff\"}"}) {
    Batch batch;
    const std::string braces(2 * kPadding, '}');
    batch.scratch.copy(braces);
    batch.scratch.clear();
    const std::string text = concat(line, braces);
    batch.size = 1;
    batch.lines[0] = {text.data(), line.size()};
    batch.reset(1);
    parserOf({.format = "jsonl"}, {})->parse(batch);
    CHECK(batch.verdicts[0] == Verdict::kMalformed);
  }
}

}  // namespace
}  // namespace logmill
