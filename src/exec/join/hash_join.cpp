// The operators of a join. Each kind is one way of using the matching pairs: giving them, judging
// each left row by them, or marking the right rows in them. Right rows that a join gives by their
// marks come from a source of their own, after the whole left input.
#include <algorithm>
#include <utility>

#include "exec/join/pair_finder.h"
#include "expr/traversal.h"
#include "vector/selection.h"

namespace tarn {
namespace {

/// What a join's operators share.
struct JoinSite {
  const PhysicalNode& node;
  const physical::Join& plan;
  const Settings& settings;
  std::shared_ptr<const JoinTable> table;

  size_t leftWidth() const { return node.inputs[0]->schema.size(); }

  /// The output for `rows` rows. `columnAt` gives an input column, or null for one that is all
  /// NULL.
  template <typename ColumnAt>
  Batch output(size_t rows, ColumnAt columnAt) const {
    Batch batch{.rows = rows};
    for (size_t i = 0; rows > 0 && i < plan.output.size(); ++i) {
      ColumnPtr column = columnAt(plan.output[i]);
      batch.columns.push_back(column ? std::move(column)
                                     : Column::constant(Value::null(node.schema[i].type), rows));
    }
    return batch;
  }
};

/// What is known of a left row. The order is that of a three-valued OR.
enum class Verdict : uint8_t { NoMatch, Unknown, Match };

class Probe : public Transform {
 public:
  explicit Probe(const JoinSite& site)
      : site_(site), finder_(site.node, *site.table, site.settings) {}

  bool isSatisfied() const final {
    const JoinKind kind = site_.plan.kind;
    return site_.table->size() == 0 && (kind == JoinKind::Inner || kind == JoinKind::LeftSemi ||
                                        (site_.table->keepsMarks() && kind != JoinKind::Full));
  }

 protected:
  const JoinSite& site() const { return site_; }
  PairFinder& finder() { return finder_; }

  void markRight(Rows rows) const {
    for (const uint32_t row : rows) {
      site_.table->setMark(row);
    }
  }

  /// The left rows with one verdict, beside NULLs.
  Batch leftRows(std::span<const Verdict> verdicts, Verdict wanted) const {
    const Buffer rows = Buffer::allocate<uint32_t>(verdicts.size());
    const size_t count = selectRows(verdicts.size(), rows.as<uint32_t>(),
                                    [&](size_t row) { return verdicts[row] == wanted; });
    const Pairs chosen{.left = {rows.as<uint32_t>(), count},
                       .wholeBatch = count == verdicts.size()};
    return site_.output(count, [&](ColumnId column) {
      return column < site_.leftWidth() ? finder_.gather(column, chosen) : nullptr;
    });
  }

 private:
  JoinSite site_;
  PairFinder finder_;
};

/// Inner, outer and single joins.
class PairProbe final : public Probe {
 public:
  using Probe::Probe;

  void push(Batch input) override {
    const JoinKind kind = site().plan.kind;
    const bool keepsLeft = kind != JoinKind::Inner && kind != JoinKind::Right;
    verdicts_.assign(keepsLeft ? input.rows : 0, Verdict::NoMatch);
    finder().start(std::move(input));
  }

  std::optional<Batch> pull() override {
    if (const std::optional<Pairs> pairs = finder().next()) {
      record(*pairs);
      return site().output(pairs->left.size(),
                           [&](ColumnId column) { return finder().gather(column, *pairs); });
    }
    if (verdicts_.empty()) {
      return std::nullopt;
    }
    Batch unmatched = leftRows(verdicts_, Verdict::NoMatch);
    verdicts_.clear();
    return unmatched;
  }

 private:
  void record(const Pairs& pairs) {
    const bool single = site().plan.kind == JoinKind::Single;
    for (const uint32_t row : verdicts_.empty() ? Rows() : pairs.left) {
      if (std::exchange(verdicts_[row], Verdict::Match) == Verdict::Match && single) {
        throwUser(ErrorCode::SubqueryRows, "Subquery returns more than 1 row");
      }
    }
    if (site().table->keepsMarks()) {
      markRight(pairs.right);
    }
  }

  /// Empty unless unmatched left rows are still to be given.
  std::vector<Verdict> verdicts_;
};

/// Left semi, left anti and mark joins.
class ExistenceProbe final : public Probe {
 public:
  explicit ExistenceProbe(const JoinSite& site) : Probe(site) {
    if (site.plan.markTest) {
      markTest_.emplace(std::span(&site.plan.markTest, 1), site.settings.enableDictionaryExecution);
      markColumns_ = columnsOf(*site.plan.markTest);
    }
  }

  void push(Batch input) override {
    verdicts_.assign(input.rows, Verdict::NoMatch);
    finder().start(std::move(input));
  }

  std::optional<Batch> pull() override {
    if (verdicts_.empty()) {
      return std::nullopt;
    }
    if (finder().chainsAreMatches() && !markTest_) {
      judge(finder().chains());
    } else if (const std::optional<Pairs> pairs = finder().next()) {
      judge(*pairs);
      finder().abandon([&](uint32_t row) { return verdicts_[row] == Verdict::Match; });
      return Batch();
    }
    const JoinKind kind = site().plan.kind;
    Batch output =
        kind == JoinKind::Mark
            ? markedRows()
            : leftRows(verdicts_, kind == JoinKind::LeftSemi ? Verdict::Match : Verdict::NoMatch);
    verdicts_.clear();
    return output;
  }

 private:
  void judge(const Pairs& pairs) {
    if (!markTest_ || pairs.left.empty()) {
      for (const uint32_t row : pairs.left) {
        verdicts_[row] = Verdict::Match;
      }
      return;
    }
    const ColumnPtr tests =
        decode(markTest_->evaluate(finder().gatherSparse(markColumns_, pairs)).columns[0]);
    for (size_t i = 0; i < pairs.left.size(); ++i) {
      const Verdict known = tests->values<int8_t>()[i] != 0 ? Verdict::Match : Verdict::NoMatch;
      Verdict& verdict = verdicts_[pairs.left[i]];
      verdict = std::max(verdict, tests->isNull(i) ? Verdict::Unknown : known);
    }
  }

  Batch markedRows() {
    const Batch& left = finder().left();
    if (site().plan.nullAware && site().table->size() > 0) {
      const Column& key = *left.columns[site().plan.keys[0].left];
      for (size_t row = 0; row < left.rows; ++row) {
        if (site().table->hasNullKey() || key.isNull(row)) {
          verdicts_[row] = std::max(verdicts_[row], Verdict::Unknown);
        }
      }
    }
    const Buffer truths = Buffer::allocate<bool>(left.rows);
    std::ranges::transform(verdicts_, truths.as<bool>(),
                           [](Verdict verdict) { return verdict == Verdict::Match; });
    Buffer validity;
    if (std::ranges::contains(verdicts_, Verdict::Unknown)) {
      validity =
          bits::generate(left.rows, [&](size_t row) { return verdicts_[row] != Verdict::Unknown; });
    }
    return site().output(left.rows, [&](ColumnId column) {
      return column < left.columns.size()
                 ? left.columns[column]
                 : Column::flat(TypeKind::Boolean, left.rows, truths, validity);
    });
  }

  std::optional<Evaluator> markTest_;
  std::vector<ColumnId> markColumns_;
  /// Empty once the batch's output has been given.
  std::vector<Verdict> verdicts_;
};

/// Right semi and right anti joins, which give nothing while they probe.
class MarkingProbe final : public Probe {
 public:
  using Probe::Probe;

  void push(Batch input) override { finder().start(std::move(input)); }

  std::optional<Batch> pull() override {
    if (finder().chainsAreMatches()) {
      markChains();
      return std::nullopt;
    }
    const std::optional<Pairs> pairs = finder().next();
    if (!pairs) {
      return std::nullopt;
    }
    markRight(pairs->right);
    return Batch();
  }

 private:
  /// Whoever marks a chain's head marks the rest, so each chain is walked about once.
  void markChains() {
    const JoinTable& table = *site().table;
    const uint32_t* links = table.index().links();
    for (const uint32_t head : finder().chains().right) {
      for (uint32_t row = head; row != JoinIndex::kNoRow && !table.isMarked(row);
           row = links[row]) {
        table.setMark(row);
      }
    }
  }
};

/// The right rows that matched, for a semi join, or else those that did not.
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
    const bool wanted = site_.plan.kind == JoinKind::RightSemi;
    const size_t count = selectRows(std::min(rows_.size(), table.size() - first), rows_.data(),
                                    [&](size_t i) { return table.isMarked(first + i) == wanted; });
    const std::span chosen(rows_.data(), count);
    for (uint32_t& row : chosen) {
      row += first;
    }
    return site_.output(count, [&](ColumnId column) {
      return column < site_.leftWidth() ? nullptr
                                        : table.gather(column - site_.leftWidth(), chosen);
    });
  }

 private:
  JoinSite site_;
  std::shared_ptr<std::atomic<size_t>> next_;
  std::vector<uint32_t> rows_;
};

Factory<Transform> probeFactory(const JoinSite& site) {
  switch (site.plan.kind) {
    case JoinKind::LeftSemi:
    case JoinKind::LeftAnti:
    case JoinKind::Mark:
      return factoryOf<ExistenceProbe>(site);
    case JoinKind::RightSemi:
    case JoinKind::RightAnti:
      return factoryOf<MarkingProbe>(site);
    default:
      return factoryOf<PairProbe>(site);
  }
}

}  // namespace

void compileNode(const physical::Join& join, const NodeSite& site) {
  const auto table = std::make_shared<JoinTable>(site.node, site.context());
  JoinTable::addBuildStages(table, site);
  const JoinSite shared{
      .node = site.node, .plan = join, .settings = site.context().settings(), .table = table};
  site.stream(0, probeFactory(shared));
  if (table->keepsMarks()) {
    site.produce(factoryOf<MarkedRowSource>(shared, std::make_shared<std::atomic<size_t>>()));
  }
}

}  // namespace tarn
