// Strings lie end to end in one stream, and their sizes in another. With a dictionary, those two
// hold its entries, and a third the indices.
#include <algorithm>
#include <numeric>

#include "format/orc/column_decoder.h"
#include "vector/reshape.h"

namespace tarn::orc {
namespace {

using enum IntegerRuns::Sign;

class DirectDecoder final : public ValueDecoder {
 public:
  DirectDecoder(const ColumnLayout& column, StreamKind text, StripeReader& stripe)
      : column_(column),
        text_(stripe.open(column.id, text)),
        sizes_(stripe.openIntegers(column.id, StreamKind::Length, Unsigned)) {}

  ColumnPtr read(size_t count, Rows wanted) override {
    const Buffer sizeBuffer = Buffer::allocate<int64_t>(count);
    sizes_.read(count, sizeBuffer.as<int64_t>());
    requireWithin(sizeBuffer, 0, INT32_MAX, column_.field.type);
    const auto* sizes = sizeBuffer.as<uint64_t>();
    const auto skipBetween = [&](size_t begin, size_t end) {
      text_.skip(std::reduce(sizes + begin, sizes + end));
    };

    const Buffer views = Buffer::allocate<StringView>(wanted.size());
    StringView* __restrict out = views.as<StringView>();
    std::vector<Buffer> owners;
    size_t position = 0;
    for (size_t i = 0; i < wanted.size();) {
      skipBetween(position, wanted[i]);
      position = wanted[i];
      if (sizes[position] >= text_.atHand()) {
        owners.push_back(text_.takeShared(sizes[position++]));
        out[i++] = StringView::fromPadded(owners.back().as<char>(), owners.back().size());
        continue;
      }
      // Those that lie within the block stay there.
      owners.push_back(text_.block());
      const auto* text = reinterpret_cast<const char*>(text_.peek());
      size_t used = 0;
      for (const size_t room = text_.atHand(); i < wanted.size() && sizes[position] < room - used;
           used += sizes[position++]) {
        out[i] = StringView::fromPadded(text + used, sizes[position]);
        i += wanted[i] == position ? 1 : 0;
      }
      text_.skip(used);
    }
    skipBetween(position, count);
    if (column_.kind == Kind::Char) {
      std::transform(out, out + wanted.size(), out, withoutPadding);
    }
    return Column::flat(column_.field.type, wanted.size(), views, {},
                        ownStrings(std::move(owners)));
  }

  void seek(Positions& own, const IndexPositions& /*others*/) override {
    text_.seek(own);
    sizes_.seek(own);
  }

 private:
  static StringView withoutPadding(const StringView& padded) {
    const std::string_view text = padded.view();
    return StringView(text.substr(0, text.find_last_not_of(' ') + 1));
  }

  const ColumnLayout& column_;
  Stream text_;
  IntegerRuns sizes_;
};

class DictionaryDecoder final : public ValueDecoder {
 public:
  DictionaryDecoder(const ColumnLayout& column, StripeReader& stripe)
      : column_(column),
        stripe_(stripe),
        size_(stripe.stripe().columns[column.id].encoding.dictionarySize),
        indices_(stripe.openIntegers(column.id, StreamKind::Data, Unsigned)),
        memory_(stripe.context().memory, "an ORC dictionary") {}

  ColumnPtr read(size_t count, Rows wanted) override {
    const Buffer stored = indices_.pick(count, wanted);
    if (wanted.empty()) {
      return Column::constant(Value::null(column_.field.type), 0);
    }
    const Buffer indices = Buffer::allocate<uint32_t>(wanted.size());
    uint32_t* __restrict out = indices.as<uint32_t>();
    const uint64_t last = std::min<uint64_t>(size_, UINT32_MAX) - 1;
    uint64_t outside = 0;
    for (size_t i = 0; i < wanted.size(); ++i) {
      const uint64_t index = stored.as<uint64_t>()[i];
      outside |= index | (last - index);
      out[i] = index;
    }
    if (static_cast<int64_t>(outside) < 0) {
      throwData("it refers to an entry that its dictionary lacks");
    }
    return Column::dictionary(dictionary(), wanted.size(), indices);
  }

  void seek(Positions& own, const IndexPositions& /*others*/) override { indices_.seek(own); }

  ColumnPtr dictionary() override {
    if (!entries_ && size_ > 0) {
      DirectDecoder decoder(column_, StreamKind::DictionaryData, stripe_);
      const std::vector<uint32_t> all = sequence(0, std::min(size_, kMostDecodedRows));
      std::vector<ColumnPtr> parts;
      for (uint64_t left = size_; left > 0; left -= parts.back()->size()) {
        const size_t count = std::min(left, kMostDecodedRows);
        parts.push_back(decoder.read(count, Rows(all).first(count)));
        memory_.grow(parts.back()->retainedBytes());
      }
      entries_ = concatenate(column_.field.type, parts);
    }
    return entries_;
  }

 private:
  const ColumnLayout& column_;
  StripeReader& stripe_;
  uint64_t size_;
  IntegerRuns indices_;
  MemoryReservation memory_;
  ColumnPtr entries_;
};

}  // namespace

ValueDecoderPtr decodeStrings(const ColumnLayout& column, StripeReader& stripe) {
  const EncodingKind encoding = stripe.stripe().columns[column.id].encoding.kind;
  if (encoding == EncodingKind::Dictionary || encoding == EncodingKind::DictionaryV2) {
    return std::make_unique<DictionaryDecoder>(column, stripe);
  }
  return std::make_unique<DirectDecoder>(column, StreamKind::Data, stripe);
}

}  // namespace tarn::orc
