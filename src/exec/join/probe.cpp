#include "exec/join/probe.h"

#include <algorithm>
#include <utility>

#include "expr/traversal.h"
#include "vector/selection.h"

namespace tarn {
namespace {

/// The output for `rows` rows. `columnAt` gives an input column, or null for one that is all NULL.
template <typename ColumnAt>
Batch outputOf(const JoinSite& site, size_t rows, ColumnAt columnAt) {
  Batch batch{.rows = rows};
  for (size_t i = 0; rows > 0 && i < site.plan().output.size(); ++i) {
    ColumnPtr column = columnAt(site.plan().output[i]);
    batch.columns.push_back(column ? std::move(column)
                                   : Column::constant(Value::null(site.node.schema[i].type), rows));
  }
  return batch;
}

void markRight(const JoinTable& table, Rows rows) {
  for (const uint32_t row : rows) {
    table.setMark(row);
  }
}

/// Whether a join needs to know which left rows matched.
bool judgesLeft(JoinKind kind) {
  return kind == JoinKind::Full || (kind != JoinKind::Inner && !keepsMarks(kind));
}

/// Inner, outer and single joins.
class PairProbe final : public Probe {
 public:
  explicit PairProbe(const JoinSite& site) : Probe(site) {}

  std::optional<Batch> pull() override {
    if (const std::optional<Pairs> pairs = finder.next()) {
      record(*pairs);
      return outputOf(site, pairs->left.size(),
                      [&](ColumnId column) { return finder.gather(column, *pairs); });
    }
    return std::exchange(owesVerdicts, false) ? std::optional(leftRows(Verdict::NoMatch))
                                              : std::nullopt;
  }

 private:
  void record(const Pairs& pairs) {
    const JoinKind kind = site.plan().kind;
    for (const uint32_t row : judgesLeft(kind) ? pairs.left : Rows()) {
      if (std::exchange(verdicts[row], Verdict::Match) == Verdict::Match &&
          kind == JoinKind::Single) {
        throwUser(ErrorCode::SubqueryRows, "Subquery returns more than 1 row");
      }
    }
    if (keepsMarks(kind)) {
      markRight(*site.table, pairs.right);
    }
  }
};

/// Left semi, left anti and mark joins.
class ExistenceProbe final : public Probe {
 public:
  explicit ExistenceProbe(const JoinSite& site) : Probe(site) {
    if (site.plan().markTest) {
      markTest_.emplace(std::span(&site.plan().markTest, 1),
                        site.settings.enableDictionaryExecution);
      markColumns_ = columnsOf(*site.plan().markTest);
    }
  }

  std::optional<Batch> pull() override {
    if (finder.chainsAreMatches() && !markTest_) {
      judge(finder.takeChains());
    } else if (const std::optional<Pairs> pairs = finder.next()) {
      judge(*pairs);
      finder.abandon([&](uint32_t row) { return verdicts[row] == Verdict::Match; });
      return Batch();
    }
    if (!std::exchange(owesVerdicts, false)) {
      return std::nullopt;
    }
    const JoinKind kind = site.plan().kind;
    return kind == JoinKind::Mark
               ? markedRows()
               : leftRows(kind == JoinKind::LeftSemi ? Verdict::Match : Verdict::NoMatch);
  }

 private:
  void judge(const Pairs& pairs) {
    if (!markTest_ || pairs.left.empty()) {
      for (const uint32_t row : pairs.left) {
        verdicts[row] = Verdict::Match;
      }
      return;
    }
    const ColumnPtr tests =
        decode(markTest_->evaluate(finder.gatherSparse(markColumns_, pairs)).columns[0]);
    for (size_t i = 0; i < pairs.left.size(); ++i) {
      const Verdict known = tests->values<int8_t>()[i] != 0 ? Verdict::Match : Verdict::NoMatch;
      Verdict& verdict = verdicts[pairs.left[i]];
      verdict = std::max(verdict, tests->isNull(i) ? Verdict::Unknown : known);
    }
  }

  Batch markedRows() {
    const Batch& left = finder.left();
    if (site.plan().nullAware && site.right.hasRows) {
      const Column& key = *left.columns[site.plan().keys[0].left];
      for (size_t row = 0; row < left.rows; ++row) {
        if (site.right.hasNullKey || key.isNull(row)) {
          verdicts[row] = std::max(verdicts[row], Verdict::Unknown);
        }
      }
    }
    const Buffer truths = Buffer::allocate<bool>(left.rows);
    std::ranges::transform(verdicts, truths.as<bool>(),
                           [](Verdict verdict) { return verdict == Verdict::Match; });
    Buffer validity;
    if (std::ranges::contains(verdicts, Verdict::Unknown)) {
      validity =
          bits::generate(left.rows, [&](size_t row) { return verdicts[row] != Verdict::Unknown; });
    }
    return outputOf(site, left.rows, [&](ColumnId column) {
      return column < left.columns.size()
                 ? left.columns[column]
                 : Column::flat(TypeKind::Boolean, left.rows, truths, validity);
    });
  }

  std::optional<Evaluator> markTest_;
  std::vector<ColumnId> markColumns_;
};

/// Right semi and right anti joins, which give nothing while they probe.
class MarkingProbe final : public Probe {
 public:
  explicit MarkingProbe(const JoinSite& site) : Probe(site) {}

  std::optional<Batch> pull() override {
    if (finder.chainsAreMatches()) {
      markChains();
      return std::nullopt;
    }
    const std::optional<Pairs> pairs = finder.next();
    if (!pairs) {
      return std::nullopt;
    }
    markRight(*site.table, pairs->right);
    return Batch();
  }

 private:
  /// Whoever marks a chain's head marks the rest, so each chain is walked about once.
  void markChains() {
    const JoinTable& table = *site.table;
    const uint32_t* links = table.index().links();
    for (const uint32_t head : finder.takeChains().right) {
      for (uint32_t row = head; row != kNoRow && !table.isMarked(row); row = links[row]) {
        table.setMark(row);
      }
    }
  }
};

class MarkedRowSource final : public Source {
 public:
  MarkedRowSource(JoinSite site, std::shared_ptr<std::atomic<size_t>> next)
      : site_(std::move(site)), next_(std::move(next)), rows_(site_.settings.batchSize) {}

  SourceStep next() override {
    const JoinTable& table = *site_.table;
    const size_t first = next_->fetch_add(rows_.size());
    if (first >= table.size()) {
      return EndOfRows();
    }
    const bool wanted = site_.plan().kind == JoinKind::RightSemi;
    const size_t count = selectRows(std::min(rows_.size(), table.size() - first), rows_.data(),
                                    [&](size_t i) { return table.isMarked(first + i) == wanted; });
    const std::span chosen(rows_.data(), count);
    for (uint32_t& row : chosen) {
      row += first;
    }
    return outputOf(site_, count, [&](ColumnId column) {
      return column < site_.leftWidth() ? nullptr
                                        : table.gather(column - site_.leftWidth(), chosen);
    });
  }

 private:
  JoinSite site_;
  std::shared_ptr<std::atomic<size_t>> next_;
  std::vector<uint32_t> rows_;
};

}  // namespace

std::unique_ptr<Probe> Probe::make(const JoinSite& site) {
  switch (site.plan().kind) {
    case JoinKind::LeftSemi:
    case JoinKind::LeftAnti:
    case JoinKind::Mark:
      return std::make_unique<ExistenceProbe>(site);
    case JoinKind::RightSemi:
    case JoinKind::RightAnti:
      return std::make_unique<MarkingProbe>(site);
    default:
      return std::make_unique<PairProbe>(site);
  }
}

void Probe::push(Batch input) {
  ownVerdicts_.assign(judgesLeft(site.plan().kind) ? input.rows : 0, Verdict::NoMatch);
  pushPart(std::move(input), ownVerdicts_, true);
}

void Probe::pushPart(Batch input, std::span<Verdict> carried, bool isLastTable) {
  verdicts = carried;
  owesVerdicts = isLastTable && judgesLeft(site.plan().kind);
  finder.start(std::move(input));
}

bool Probe::isSatisfied() const {
  const JoinKind kind = site.plan().kind;
  return site.table->size() == 0 && (kind == JoinKind::LeftSemi || !judgesLeft(kind));
}

Batch Probe::leftRows(Verdict wanted) const {
  const Buffer rows = Buffer::allocate<uint32_t>(verdicts.size());
  const size_t count =
      selectRows(verdicts.size(), rows.as<uint32_t>(),
                 [known = verdicts, wanted](size_t row) { return known[row] == wanted; });
  const Pairs chosen{.left = {rows.as<uint32_t>(), count}, .wholeBatch = count == verdicts.size()};
  return outputOf(site, count, [&](ColumnId column) {
    return column < site.leftWidth() ? finder.gather(column, chosen) : nullptr;
  });
}

std::unique_ptr<Source> makeMarkedRowSource(JoinSite site,
                                            std::shared_ptr<std::atomic<size_t>> next) {
  return std::make_unique<MarkedRowSource>(std::move(site), std::move(next));
}

}  // namespace tarn
