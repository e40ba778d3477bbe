// BYTE_STREAM_SPLIT: the first byte of every value, then the second byte of every value, and so on.
#pragma once

#include "format/parquet/encoding/value_decoder.h"

namespace tarn::parquet {

ValueDecoderPtr decodeByteStreams(const EncodedValues& page);

}  // namespace tarn::parquet
