#include "query/query.h"

#include "base/error.h"
#include "base/text.h"
#include "input/paths.h"
#include "query/aggregates.h"
#include "query/presets.h"

namespace logmill {
namespace {

struct Key {
  Expression expression;
  KeyColumn column;
};

class QueryBuilder {
 public:
  QueryBuilder(const QueryText& text, Variant variant)
      : text_(text), preset_(presetOf(text.job, variant)), surroundings_{Zone(), text.now} {
    query_.job = text.job;
    query_.variant = text.job == Job::kPv ? variant : Variant::kUnknown;
  }

  Query build() {
    readTimeOptions();
    readFilters();
    readKeys();
    if (text_.job != Job::kClean) {
      addAggregates(text_.agg.empty() ? preset_.agg : text_.agg, query_, surroundings_);
      if (text_.job != Job::kPv || query_.variant != Variant::kUnknown) readRanking();
    }
    query_.ranking.top = text_.ranking.top;
    describe();
    query_.filesRead = std::move(surroundings_.filesRead);
    return std::move(query_);
  }

 private:
  Expression wholeExpression(std::string_view option, std::string_view text) {
    Cursor cursor(option, text);
    Expression expression = parseExpression(cursor, surroundings_, true);
    cursor.expectEnd("one field");
    return expression;
  }

  void readTimeOptions() {
    // Loading the local zone costs time, and can fail, so a query with no time in it leaves it alone.
    const auto mayHoldTime = [](const std::string& text) {
      return contains(lowerCase(text), "time") || text.find_first_of("<>") != kNotFound;
    };
    const auto anyMay = [&](const std::vector<std::string>& texts) {
      return std::any_of(texts.begin(), texts.end(), mayHoldTime);
    };
    if (!(text_.tz + text_.since + text_.until + text_.every + text_.timeField).empty() || mayHoldTime(text_.agg) ||
        anyMay(text_.where) || anyMay(text_.ranking.having) || anyMay(text_.ranking.failIf)) {
      surroundings_.zone = query_.shape.zone = Zone::named(text_.tz.empty() ? "local" : text_.tz);
    }
    if (!text_.inputTz.empty()) query_.inputZone = Zone::named(text_.inputTz);
    if (!text_.timeField.empty()) query_.timeField = wholeExpression("--time-field", text_.timeField);
    query_.timeFormat = text_.timeFormat;
    if (!text_.every.empty()) query_.shape.every = parseSpan(text_.every);
    query_.since = typedTime("--since", text_.since);
    query_.until = typedTime("--until", text_.until);
    if (query_.since && query_.until && *query_.since >= *query_.until) {
      failUsage(concat("--since (", surroundings_.zone.format(*query_.since), ") is not before --until (",
                       surroundings_.zone.format(*query_.until), "), so no line could match"));
    }
  }

  std::optional<Instant> typedTime(std::string_view option, const std::string& text) {
    if (text.empty()) return std::nullopt;
    const TypedTime time = parseTypedTime(option, text, surroundings_.zone, text_.now);
    moves_ |= time.isRelative;
    return time.instant;
  }

  void readFilters() {
    query_.minFields = std::max(text_.minFields, preset_.minFields);
    if (!text_.extract.empty()) query_.extract = PatternLayout::ofUser(text_.extract);
    for (const std::string& item : listItems("--require", text_.require))
      query_.required.push_back(wholeExpression("--require", item));
    const auto addWhere = [this](const std::string& text) {
      query_.where.push_back(parseWholeCondition(
          {"--where", text}, surroundings_, [this](Cursor& c) { return parseExpression(c, surroundings_, false); }));
    };
    std::for_each(text_.where.begin(), text_.where.end(), addWhere);
    typedFilters_ = concat(" min-fields ", text_.minFields, " require ", canonicalOf(query_.required), " where ",
                           canonicalOf(query_.where));
    if (!preset_.require.empty()) query_.required.push_back(Expression::ofField(preset_.require));
    std::for_each(preset_.where.begin(), preset_.where.end(), addWhere);
  }

  // In any order they mean the same.
  template <typename Parsed>
  static std::string canonicalOf(const std::vector<Parsed>& items) {
    std::vector<std::string> texts;
    texts.reserve(items.size());
    for (const Parsed& item : items) texts.push_back(item.canonical);
    std::sort(texts.begin(), texts.end());
    return join(texts, ";");
  }

  std::vector<Key> parseKeys(std::string_view option, std::string_view list) {
    std::vector<Key> keys;
    Cursor cursor(option, list);
    if (cursor.atEnd()) return keys;
    do {
      const std::size_t start = cursor.offset();
      Key& key = keys.emplace_back(Key{parseExpression(cursor, surroundings_, true), {}});
      const std::string typed(cursor.since(start));
      const bool isBackquoted = typed.starts_with('`');
      key.column = {isBackquoted ? key.expression.field : typed, typed, key.expression.type};
      if (cursor.acceptWord("as")) key.column.title = parseName(cursor);
    } while (cursor.accept(","));
    cursor.expectEnd("',' or 'as NAME'");
    return keys;
  }

  void readKeys() {
    const std::vector<Key> defaults = parseKeys("--by", preset_.key);
    std::vector<Key> by = parseKeys(text_.job == Job::kClean ? "--fields" : "--by", text_.by);
    std::vector<Key> keys = parseKeys("--per", text_.ranking.per);
    for (const std::vector<Key>* typed : {&keys, &by}) {
      for (const Key& key : *typed) typedKeys_ += key.expression.canonical + ",";
    }
    if (by.empty() && !query_.shape.every) by = defaults;
    if (text_.job == Job::kWordcount && std::none_of(by.begin(), by.end(), isWord))
      by.push_back(parseKeys("--by", "word")[0]);

    // A key may be named by the title that the command or --by gives it.
    const auto resolve = [](Key& key, const std::vector<Key>& titled) {
      const auto found = std::find_if(titled.begin(), titled.end(), [&](const Key& other) {
        return other.column.title != other.column.typed && other.column.title == key.column.typed;
      });
      if (found != titled.end()) key = *found;
    };
    for (Key& key : by) resolve(key, defaults);
    for (Key& key : keys) {
      resolve(key, by);
      resolve(key, defaults);
    }
    if (query_.shape.every) std::erase_if(keys, [](const Key& key) { return key.column.typed == "time"; });
    const auto perCount = std::ssize(keys);
    for (const Key& key : by) {
      const auto same = std::find_if(keys.begin(), keys.begin() + perCount, [&](const Key& other) {
        return other.expression.canonical == key.expression.canonical;
      });
      if (same == keys.begin() + perCount) {
        keys.push_back(key);
      } else if (key.column.title != key.column.typed) {
        same->column.title = key.column.title;
      }
    }
    addKeys(keys);
  }

  static bool isWord(const Key& key) { return sameName(key.expression.field, "word"); }

  void addKeys(const std::vector<Key>& keys) {
    if (query_.shape.every) query_.shape.keys.push_back({"time", "time", ValueType::kBucket});
    for (const Key& key : keys) {
      if (text_.job == Job::kWordcount && isWord(key)) {
        if (query_.words) continue;
        query_.words = wordOptions();
      } else {
        query_.keys.push_back(key.expression);
      }
      query_.shape.keys.push_back(key.column);
    }
  }

  WordOptions wordOptions() {
    WordOptions options{wholeExpression("--field", text_.wordField.empty() ? "_line" : text_.wordField), text_.lower,
                        text_.words};
    options.keyPlace = query_.shape.keys.size();
    std::vector<std::string> stopwords;
    if (!text_.stopwords.empty()) {
      surroundings_.filesRead.push_back(text_.stopwords);
      for (std::string& line : readLines(text_.stopwords)) {
        std::replace_if(line.begin(), line.end(), isSpace, ' ');
        for (const std::string_view word : split(line, ' '))
          stopwords.emplace_back(text_.lower ? lowerCase(word) : word);
      }
      options.stopwords = std::make_shared<TextSet>(stopwords.begin(), stopwords.end());
    }
    typedKeys_ += concat(" words ", options.source.canonical, text_.lower, text_.words, checksum(join(stopwords, " ")));
    return options;
  }

  void readRanking() {
    query_.ranking = buildRanking(text_.ranking, query_.shape, surroundings_);
    const auto note = [this](const Expression& subject, const Test& test) {
      if (!test.usesSeconds()) return;
      const std::size_t column = std::stoul(subject.field);
      const Shape& shape = query_.shape;
      query_.inSeconds.push_back(
          column < shape.keys.size()
              ? Expression::ofField("duration")
              : query_.arguments[shape.aggregates[column - shape.keys.size()].spec.argument].expressions[0]);
    };
    for (const Condition& condition : query_.ranking.having) condition.forEachTest(note);
    for (const Condition& condition : query_.ranking.failIf) condition.forEachTest(note);
  }

  // What a preset adds to `pv` is left out, since a run over no input cannot know it; the variant stands for it.
  void describe() {
    const bool isPv = text_.job == Job::kPv;
    std::string keys = typedKeys_;
    if (!isPv && text_.job != Job::kWordcount) {
      keys.clear();
      for (const Expression& key : query_.keys) keys += key.canonical + ",";
    }
    const bool hasOwnMeaning = isPv || text_.job == Job::kSitecount || text_.job == Job::kClean;
    std::string text =
        concat("job ", hasOwnMeaning ? static_cast<int>(text_.job) : 0, " by ", keys, typedFilters_, " agg ");
    for (const auto& [title, typed, spec, unit, mayBeTime] : query_.shape.aggregates) {
      text += concat(static_cast<int>(spec.kind), ":", decimalText(spec.percent),
                     query_.arguments[spec.argument].canonical, ",");
    }
    if (const std::optional<Span> every = query_.shape.every) {
      text += concat(" every ", every->count, ":", static_cast<int>(every->unit), " ", query_.shape.zone.name());
    }
    for (const std::string& part : {text_.regex, text_.extract, query_.timeField ? query_.timeField->canonical : "",
                                    text_.timeFormat, query_.inputZone ? query_.inputZone->name() : ""}) {
      text += concat(" ", part.size(), ":", part);
    }
    if (!text_.columns.empty()) text += concat(" columns ", text_.columns);
    const auto instant = [](std::optional<Instant> time) { return time ? concat(*time) : ""; };
    query_.identity = concat(text, " since ", instant(query_.since), " until ", instant(query_.until));
    if (moves_) query_.movingIdentity = concat(text, " since ", text_.since, " until ", text_.until);
  }

  const QueryText& text_;
  Preset preset_;
  Surroundings surroundings_;
  Query query_;
  std::string typedFilters_;
  std::string typedKeys_;
  bool moves_ = false;
};

}  // namespace

Query buildQuery(const QueryText& text, Variant variant) { return QueryBuilder(text, variant).build(); }

void Query::forEachExpression(const std::function<void(const Expression&)>& visit) const {
  const auto visitSubject = [&](const Expression& subject, const Test&) { visit(subject); };
  std::for_each(required.begin(), required.end(), visit);
  for (const Condition& condition : where) condition.forEachTest(visitSubject);
  if (timeField && usesTime()) visit(*timeField);
  std::for_each(keys.begin(), keys.end(), visit);
  if (words) visit(words->source);
  for (const ArgumentSource& argument : arguments) {
    std::for_each(argument.expressions.begin(), argument.expressions.end(), visit);
    if (argument.condition) argument.condition->forEachTest(visitSubject);
  }
}

bool isProvidedField(const Query& query, std::string_view name) {
  return sameName(name, "_line") || sameName(name, "_file") || (query.extract && query.extract->findLogged(name));
}

void addNeeds(const Query& query, FormatOptions& options) {
  options.highestColumn = std::max(options.highestColumn, query.minFields);
  options.needsTime |= query.usesTime() && !query.timeField && !isProvidedField(query, "time");
  bool usesField = options.needsTime || query.minFields > 0;
  query.forEachExpression([&](const Expression& expression) {
    const std::string& name = expression.baseField();
    if (isProvidedField(query, name)) return;
    usesField = true;
    if (query.job == Job::kSitecount && sameName(name, "site")) {
      options.wishes = {name};
    } else if (columnNumber(name) > 0) {
      options.highestColumn = std::max(options.highestColumn, columnNumber(name));
    } else {
      options.names.push_back(name);
    }
  });
  if (query.job == Job::kPv) options.wishes = {"page", "status"};
  if (query.job == Job::kWordcount && !usesField && options.format.empty() && !options.delimiter)
    options.format = "text";
}

}  // namespace logmill
