#include "format/parquet/page_values.h"

#include "format/parquet/encoding/byte_stream_split.h"
#include "format/parquet/encoding/delta.h"
#include "format/parquet/encoding/delta_bytes.h"
#include "format/parquet/encoding/plain.h"
#include "format/parquet/encoding/rle.h"

namespace tarn::parquet {

void refuseEncoding(PageEncoding encoding, std::string_view use) {
  throwError(ErrorKind::Data, ErrorCode::NotSupported, "encoding {} is not supported for {}",
             nameOf(encoding), use);
}

ValueDecoderPtr decodeValues(const EncodedValues& page, PageEncoding encoding, PhysicalType type) {
  const bool isInteger = type == PhysicalType::Int32 || type == PhysicalType::Int64;
  const bool isByteArray = type == PhysicalType::ByteArray;
  if (encoding == PageEncoding::Plain) {
    return decodePlain(page, type);
  }
  if (encoding == PageEncoding::Rle && type == PhysicalType::Boolean) {
    return decodeRleBooleans(page);
  }
  if (encoding == PageEncoding::DeltaBinaryPacked && isInteger) {
    return decodeDeltas(page);
  }
  if (encoding == PageEncoding::DeltaLengthByteArray && isByteArray) {
    return decodeDeltaLengths(page);
  }
  if (encoding == PageEncoding::DeltaByteArray &&
      (isByteArray || type == PhysicalType::FixedBytes)) {
    return decodeDeltaPrefixes(page, type);
  }
  if (encoding == PageEncoding::ByteStreamSplit && !isByteArray && type != PhysicalType::Boolean) {
    return decodeByteStreams(page);
  }
  refuseEncoding(encoding, nameOf(type));
}

}  // namespace tarn::parquet
