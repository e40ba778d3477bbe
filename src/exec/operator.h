// The operator protocol.
//
// A pipeline is a source, some transforms and a sink. Each of its tasks has its own instance of
// each, so an instance is used by one thread at a time, and what they share lies behind them. Every
// call does about a batch's worth of work, and never blocks: to wait, a source or sink returns an
// event, and its task is parked. Any call may throw, which ends the query, and an instance may be
// destroyed between any two calls. Operators are never given a batch without rows, but may return
// one.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <variant>

#include "base/event.h"
#include "vector/column.h"

namespace tarn {

struct EndOfRows {};

/// A batch, or an event after which to ask again, or the end.
using SourceStep = std::variant<Batch, EventPtr, EndOfRows>;

class Source {
 public:
  virtual ~Source() = default;

  virtual SourceStep next() = 0;
};

class Transform {
 public:
  virtual ~Transform() = default;

  /// Only called once pull() has given nothing.
  virtual void push(Batch input) = 0;
  /// The next output of the last input, or nothing when there is no more.
  virtual std::optional<Batch> pull() = 0;
  /// True if no further input could give output, which ends the pipeline early.
  virtual bool isSatisfied() const { return false; }
};

/// A transform that gives one batch for each.
class MappingTransform : public Transform {
 public:
  void push(Batch input) final { output_ = apply(input); }
  std::optional<Batch> pull() final { return std::exchange(output_, std::nullopt); }

 private:
  virtual Batch apply(const Batch& input) = 0;

  std::optional<Batch> output_;
};

/// Passes rows on, so that they count in its node's profile.
class PassThrough final : public MappingTransform {
  Batch apply(const Batch& input) override { return input; }
};

class Sink {
 public:
  virtual ~Sink() = default;

  /// Always takes the batch. If it returns an event, it wants no other until that has happened.
  virtual EventPtr consume(const Batch& input) = 0;
  /// After this task's last batch, unless the query has failed.
  virtual void finish() {}
};

/// Makes one task's instance of an operator. Called by one thread at a time.
template <typename Operator>
using Factory = std::function<std::unique_ptr<Operator>()>;

/// A factory that constructs Concrete from copies of the arguments.
template <typename Concrete, typename... Arguments>
auto factoryOf(Arguments... arguments) {
  return [=] { return std::make_unique<Concrete>(arguments...); };
}

}  // namespace tarn
