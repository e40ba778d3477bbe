// Include this before any Highway header. Every target compiles a file once more, so on x86 the
// decoders are built only for AVX2 and for the baseline.
#pragma once

#define HWY_DISABLED_TARGETS \
  (HWY_SSE2 | HWY_SSE4 | HWY_AVX3 | HWY_AVX3_DL | HWY_AVX3_ZEN4 | HWY_AVX3_SPR | HWY_AVX10_2)
