#pragma once

#include <generator>
#include <optional>
#include <utility>

#include "exec/operator.h"

namespace tarn {

/// A source that never waits, written as a coroutine. Each yield ends one step of its task.
class GeneratorSource final : public Source {
 public:
  explicit GeneratorSource(std::generator<Batch> batches) : batches_(std::move(batches)) {}

  SourceStep next() override {
    if (position_) {
      ++*position_;
    } else {
      position_ = batches_.begin();
    }
    return *position_ == batches_.end() ? SourceStep(EndOfRows()) : **position_;
  }

 private:
  std::generator<Batch> batches_;
  std::optional<std::ranges::iterator_t<std::generator<Batch>>> position_;
};

}  // namespace tarn
